// Tasks of `algorithms`, done with oneDPL on a CPU device.
#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/execution>
#include <oneapi/dpl/iterator>
#include <oneapi/dpl/numeric>

#include "contender.hpp"

constexpr size_t len = 1 << 24;

int main() {
  sycl::queue queue{sycl::property::queue::in_order()};
  auto policy = dpl::execution::make_device_policy(queue);
  void *from = sycl::malloc_shared(8 * len, queue), *to = sycl::malloc_shared(8 * len, queue);
  auto numbers = [&](auto number) {
    auto *all = static_cast<decltype(number(0)) *>(from);
    for (size_t i = 0; i < len; ++i)
      all[i] = number(hash(i));
    return all;
  };
  auto scan = [&](auto *x) {
    auto *sums = static_cast<decltype(x)>(to);
    const double seconds = time(3, [&](size_t) { dpl::inclusive_scan(policy, x, x + len, sums); });
    for (size_t i = 1; i < len; ++i)
      check(sums[i] == sums[i - 1] + x[i]);
    return seconds;
  };
  auto sort = [&](auto *keys) {
    const double seconds = time(1, [&](size_t) { dpl::sort(policy, keys, keys + len); });
    check(std::is_sorted(keys, keys + len));
    return seconds;
  };
  serve([&](const std::string &task) {
    if (task == "scan-u32")
      return scan(numbers([](size_t hash) { return unsigned(hash % 4); }));
    if (task == "scan-f32")
      return scan(numbers([](size_t hash) { return hash % 3 - 1.0f; }));
    if (task == "sort-u32")
      return sort(numbers([](size_t hash) { return unsigned(hash); }));
    if (task == "sort-u64")
      return sort(numbers([](size_t hash) { return hash; }));
    if (task != "filter")
      throw std::invalid_argument("no task " + task);
    int *x = numbers([](size_t hash) { return int(hash); }), *kept = static_cast<int *>(to), *end;
    auto positive = [](int x) { return x > 0; };
    const double seconds =
        time(3, [&](size_t) { end = dpl::copy_if(policy, x, x + len, kept, positive); });
    check(end - kept == std::count_if(x, x + len, positive) && std::all_of(kept, end, positive));
    return seconds;
  });
}
