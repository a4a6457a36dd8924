// The tasks, done in C++ SYCL.
#include "contender.hpp"

#include <sycl/sycl.hpp>

#include <future>
#include <numeric>

namespace {

namespace syclx = sycl::ext::oneapi::experimental;

struct tasks {
  sycl::queue queue{sycl::property::queue::in_order()};
  const bool cpu = queue.get_device().is_cpu();
  const size_t len = stream_len(cpu);
  double *const out = sycl::malloc_device<double>(small, queue);
  double *a = nullptr, *b = nullptr, *c = nullptr;
  double scalar = 0;

  template <class T> T last(const T *memory, size_t count) {
    T element;
    queue.copy(memory + count - 1, &element, 1).wait();
    return element;
  }

  sycl::event iota(double start) {
    return queue.parallel_for(sycl::nd_range<1>(small, small),
                              [start, out = out](sycl::nd_item<1> item) {
                                out[item.get_global_id(0)] = start + item.get_global_id(0);
                              });
  }

  template <class End> double launches(End end) {
    queue.memset(out, 0, small * sizeof(double)).wait();
    double seconds = time(calls, [&](size_t start) { end(iota(start)); });
    check(last(out, small) == calls + small - 2);
    return seconds;
  }

  // SYCL's one way to hear of an end without blocking in the runtime.
  void notified(sycl::event event) {
    auto done = std::make_shared<std::promise<void>>();
    queue.submit([&](sycl::handler &handler) {
      handler.depends_on(event);
      handler.host_task([done] { done->set_value(); });
    });
    done->get_future().wait();
  }

  template <class T> double fill(size_t bytes, T value) {
    const size_t count = bytes / sizeof(T);
    T *memory = sycl::malloc_device<T>(count, queue);
    queue.memset(memory, 0, bytes).wait();
    queue.fill(memory, value, 1 << 16).wait();
    double seconds = time(1, [&](size_t) { queue.fill(memory, value, count).wait(); });
    check(last(memory, count) == value);
    sycl::free(memory, queue);
    return seconds;
  }

  double transfer(bool up) {
    std::vector<double> host(gib / 8, scalar);
    double *memory = sycl::malloc_device<double>(host.size(), queue);
    queue.memset(memory, 0, gib).wait();
    double seconds = time(1, [&](size_t) {
      queue.copy(up ? host.data() : memory, up ? memory : host.data(), host.size()).wait();
    });
    check(last(memory, host.size()) == host.back());
    sycl::free(memory, queue);
    return seconds;
  }

  void make_arrays() {
    if (a)
      return;
    for (double **array : {&a, &b, &c})
      *array = sycl::malloc_device<double>(len, queue);
    queue.parallel_for(len, [a = a, b = b, c = c](sycl::id<1> i) { a[i] = 0, b[i] = 1, c[i] = 2; });
    queue.wait();
  }

  double triad() {
    make_arrays();
    auto kernel = [a = a, b = b, c = c, scalar = 3.0](sycl::nd_item<1> item) {
      size_t i = item.get_global_id(0);
      a[i] = b[i] + scalar * c[i];
    };
    queue.memset(a + len - 1, 0, sizeof(double)).wait();
    sycl::nd_range<1> range(len, cpu ? 2048 : 256);
    double seconds = time(4, [&](size_t) { queue.parallel_for(range, kernel).wait(); });
    check(last(a, len) == 7);
    return seconds;
  }

  // On the CPU, `sycl::reduction` is several times slower than a chunk for each work-item.
  double dot() {
    make_arrays();
    constexpr size_t chunk = 1 << 14;
    double *sums = sycl::malloc_host<double>(len / chunk, queue);
    auto kernel = [sums, b = b, c = c](sycl::nd_item<1> item) {
      const size_t start = item.get_global_id(0) * chunk;
      double sum = 0;
      for (size_t i = start; i < start + chunk; ++i)
        sum += b[i] * c[i];
      sums[start / chunk] = sum;
    };
    double seconds = time(4, [&](size_t) {
      queue.parallel_for(sycl::nd_range<1>(len / chunk, 1), kernel).wait();
      check(std::accumulate(sums, sums + len / chunk, 0.0) == 2.0 * len);
    });
    sycl::free(sums, queue);
    return seconds;
  }

  double graph() {
    syclx::command_graph draft(queue.get_context(), queue.get_device());
    draft.begin_recording(queue);
    for (int start = 0; start < 100; ++start)
      iota(start);
    draft.end_recording();
    auto graph = draft.finalize();
    auto replay = [&](size_t) { queue.ext_oneapi_graph(graph).wait(); };
    time(3, replay);
    double seconds = time(50, replay);
    check(last(out, small) == 98 + small);
    return seconds;
  }

  double run(const std::string &task) {
    ++scalar;
    if (task == "submit")
      return launches([](sycl::event) {});
    if (task == "burst")
      return time(1, [&](size_t) { launches([](sycl::event) {}); }) / calls;
    if (task == "launch-wait")
      return launches([](sycl::event event) { event.wait(); });
    if (task == "launch-await")
      return launches([&](sycl::event event) { notified(event); });
    if (task == "allocate-zeroed")
      return time(4, [&](size_t) {
        char *memory = sycl::malloc_device<char>(mib_64, queue);
        queue.memset(memory, 0, mib_64).wait();
        check(last(memory, mib_64) == 0);
        queue.memset(memory + mib_64 - 1, 1, 1).wait();
        sycl::free(memory, queue);
      });
    if (task == "allocate")
      return time(20, [&](size_t) {
        void *memory = sycl::malloc_device(mib_64, queue);
        check(memory);
        sycl::free(memory, queue);
      });
    if (task == "fill-float")
      return fill<float>(mib_64, scalar + 0.1);
    if (task == "upload" || task == "read")
      return transfer(task == "upload");
    if (task == "triad")
      return triad();
    if (task == "dot")
      return dot();
    if (task == "graph")
      return graph();
    throw std::invalid_argument("no task " + task);
  }
};

} // namespace

int main() {
  tasks all;
  serve([&](const std::string &task) { return all.run(task); });
}
