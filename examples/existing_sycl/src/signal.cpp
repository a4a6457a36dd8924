// Ordinary SYCL, which knows nothing of Rust.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <stdexcept>

sycl::event subtract(sycl::queue &queue, float *data, size_t len, float offset) {
  return queue.parallel_for(len, [=](sycl::id<1> i) { data[i] -= offset; });
}

float mean(sycl::queue &queue, const float *data, size_t len) {
  if (len == 0)
    throw std::invalid_argument("no samples have no mean");
  float total = 0;
  {
    sycl::buffer result(&total, sycl::range(1));
    queue.submit([&](sycl::handler &handler) {
      handler.parallel_for(sycl::range(len), sycl::reduction(result, handler, sycl::plus<>()),
                           [=](sycl::id<1> i, auto &sum) { sum += data[i]; });
    });
  }
  return total / len;
}

// The mean of each sample and its two neighbours. Past the ends, the first and last samples repeat.
void smooth(sycl::queue &queue, const float *input, float *output, size_t len) {
  constexpr size_t group = 64;
  queue.submit([&](sycl::handler &handler) {
    sycl::local_accessor<float> tile(group + 2, handler);
    sycl::nd_range<1> range((len + group - 1) / group * group, group);
    handler.parallel_for(range, [=](sycl::nd_item<1> item) {
      const size_t own = item.get_local_id(0), first = item.get_group(0) * group;
      for (size_t at = own; at < group + 2; at += group)
        tile[at] = input[std::clamp<size_t>(first + at, 1, len) - 1];
      sycl::group_barrier(item.get_group());
      if (first + own < len)
        output[first + own] = (tile[own] + tile[own + 1] + tile[own + 2]) / 3;
    });
  });
}
