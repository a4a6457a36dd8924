// Triad and dot, done in CUDA.
#include "contender.hpp"

#include <cub/block/block_reduce.cuh>

constexpr size_t len = stream_len(false);
constexpr int block = 256;

__global__ void prepare(double *b, double *c) {
  size_t i = size_t(blockIdx.x) * block + threadIdx.x;
  b[i] = 1;
  c[i] = 2;
}

__global__ void triad(double *a, const double *b, const double *c, double scalar) {
  size_t i = size_t(blockIdx.x) * block + threadIdx.x;
  a[i] = b[i] + scalar * c[i];
}

__global__ void dot(const double *b, const double *c, double *total) {
  double sum = 0;
  for (size_t i = size_t(blockIdx.x) * block + threadIdx.x; i < len; i += gridDim.x * block)
    sum += b[i] * c[i];
  sum = cub::BlockReduce<double, block>().Sum(sum);
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
}

double read(const double *element) {
  double value;
  check(cudaMemcpy(&value, element, sizeof value, cudaMemcpyDeviceToHost) == cudaSuccess);
  return value;
}

int main() {
  double *a, *b, *c, *total;
  for (double **array : {&a, &b, &c})
    check(cudaMalloc(array, len * sizeof(double)) == cudaSuccess);
  check(cudaMalloc(&total, sizeof(double)) == cudaSuccess);
  int processors;
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  prepare<<<len / block, block>>>(b, c);

  serve([&](const std::string &task) {
    if (task == "dot")
      return time(4, [&](size_t) {
        cudaMemsetAsync(total, 0, sizeof(double));
        dot<<<processors * 16, block>>>(b, c, total);
        check(read(total) == 2.0 * len);
      });
    cudaMemset(a + len - 1, 0, sizeof(double));
    check(read(a + len - 1) == 0);
    double seconds = time(4, [&](size_t) {
      triad<<<len / block, block>>>(a, b, c, 3);
      cudaDeviceSynchronize();
    });
    check(read(a + len - 1) == 7);
    return seconds;
  });
}
