// What the CUDA contenders share.
#pragma once

#include "contender.hpp"

void finish() {
  check(cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess);
}

template <class T> T read(const T *element) {
  T value;
  check(cudaMemcpy(&value, element, sizeof value, cudaMemcpyDeviceToHost) == cudaSuccess);
  return value;
}
