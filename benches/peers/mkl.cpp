// oneMKL's gemm, called from C++.
#include "contender.hpp"

#include <oneapi/mkl/blas.hpp>

int main() {
  constexpr size_t n = gemm_side;
  constexpr auto plain = oneapi::mkl::transpose::nontrans;
  sycl::queue queue{sycl::property::queue::in_order()};
  auto filled = [&](double value) {
    double *matrix = sycl::malloc_device<double>(n * n, queue);
    queue.fill(matrix, value, n * n).wait();
    return matrix;
  };
  double *a = filled(1), *b = filled(2), *c = filled(0), alpha = 0;
  auto product = [&](size_t) {
    oneapi::mkl::blas::column_major::gemm(queue, plain, plain, n, n, n, alpha, a, n, b, n, 0.0, c,
                                          n)
        .wait();
  };
  serve([&](const std::string &) {
    ++alpha;
    time(1, product);
    double seconds = time(4, product), last;
    queue.copy(c + n * n - 1, &last, 1).wait();
    check(last == alpha * 2 * n);
    return seconds;
  });
}
