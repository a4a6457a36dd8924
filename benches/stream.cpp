// The baseline in C++ SYCL. For each line of input it runs triad and dot once, checks the dot
// product, and prints the seconds that triad, dot by chunks and dot by `sycl::reduction` took.
#include <sycl/sycl.hpp>

#include <chrono>
#include <iostream>
#include <numeric>

template <class Work> double seconds(Work work) {
  auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main() {
  constexpr size_t len = 1 << 25, chunk = 1 << 14;
  sycl::queue queue{sycl::property::queue::in_order()};
  double *a = sycl::malloc_device<double>(len, queue), *b = sycl::malloc_device<double>(len, queue),
         *c = sycl::malloc_device<double>(len, queue);
  double *sums = sycl::malloc_host<double>(len / chunk, queue);
  queue.parallel_for(len, [=](sycl::id<1> i) { a[i] = 0, b[i] = 1, c[i] = 2; }).wait();
  const size_t group = queue.get_device().is_cpu() ? 2048 : 256;

  for (std::string line; std::getline(std::cin, line);) {
    double scalar = std::stod(line), by_chunks = 0;
    double triad = seconds([&] {
      queue
          .parallel_for(sycl::nd_range<1>(len, group),
                        [=](sycl::nd_item<1> item) {
                          size_t i = item.get_global_id(0);
                          a[i] = b[i] + scalar * c[i];
                        })
          .wait();
    });
    double chunks = seconds([&] {
      queue
          .parallel_for(sycl::nd_range<1>(len / chunk, 1),
                        [=](sycl::nd_item<1> item) {
                          size_t start = item.get_global_id(0) * chunk;
                          double sum = 0;
                          for (size_t i = start; i < start + chunk; ++i)
                            sum += a[i] * b[i];
                          sums[start / chunk] = sum;
                        })
          .wait();
      by_chunks = std::accumulate(sums, sums + len / chunk, 0.0);
    });
    *sums = 0;
    double reduction = seconds([&] {
      queue
          .parallel_for(sycl::range<1>(len), sycl::reduction(sums, sycl::plus<>()),
                        [=](sycl::id<1> i, auto &sum) { sum += a[i] * b[i]; })
          .wait();
    });
    if (by_chunks != (1 + 2 * scalar) * len || *sums != by_chunks)
      return 1;
    std::cout << triad << ' ' << chunks << ' ' << reduction << std::endl;
  }
}
