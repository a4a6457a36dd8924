// The products of `algorithms`, by cuBLAS. Its default mode does not round `float` to TF32.
#include "cuda.hpp"

#include <cublas_v2.h>

#include <cmath>
#include <cstdio>
#include <limits>

__host__ __device__ double entry(size_t i) { return fraction(hash(i)) - 0.5f; }

template <class T> __global__ void fill(T *all, size_t first, size_t count) {
  if (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < count)
    all[i] = entry(first + i);
}

template <class T> T *matrix(size_t first, size_t count) {
  T *all;
  check(cudaMalloc(&all, count * sizeof(T)) == cudaSuccess);
  fill<<<count / 256 + 1, 256>>>(all, first, count);
  return all;
}

template <class T, class Gemm>
double product(cublasHandle_t handle, Gemm gemm, size_t m, size_t k, size_t n) {
  T *a = matrix<T>(0, m * k), *b = matrix<T>(m * k, k * n), *c = matrix<T>(0, m * n);
  const T one = 1, zero = 0;
  // cuBLAS goes by columns, and the transpose of a product is that of `b` times that of `a`.
  auto launch = [&] {
    check(gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n) ==
          CUBLAS_STATUS_SUCCESS);
  };
  launch(), finish();
  const double seconds = time(1, [&](size_t) { launch(), launch(), launch(), finish(); }) / 3;
  for (size_t i = 0; i < 16; ++i) {
    const size_t at = i ? hash(i) % (m * n) : m * n - 1;
    double sum = 0;
    for (size_t j = 0; j < k; ++j)
      sum += entry(at / n * k + j) * entry(m * k + j * n + at % n);
    check(std::abs(read(c + at) - sum) <= k * std::numeric_limits<T>::epsilon());
  }
  cudaFree(a), cudaFree(b), cudaFree(c);
  return seconds;
}

int main() {
  cublasHandle_t handle;
  check(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
  serve([&](const std::string &task) {
    size_t bits, m, k, n;
    check(std::sscanf(task.c_str(), "matmul-f%zu-%zu-%zu-%zu", &bits, &m, &k, &n) == 4);
    return bits == 32 ? product<float>(handle, cublasSgemm, m, k, n)
                      : product<double>(handle, cublasDgemm, m, k, n);
  });
}
