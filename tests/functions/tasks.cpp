// Leaves host tasks running.
#include <sycl/sycl.hpp>

#include <thread>

void append(sycl::queue &queue, unsigned *shared, unsigned digit) {
  queue.submit([&](sycl::handler &handler) {
    handler.host_task([=] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      *shared = *shared * 10 + digit;
    });
  });
  queue.single_task([=] { *shared *= 10; });
}

void fail_later(sycl::queue &queue) {
  queue.submit([&](sycl::handler &handler) {
    handler.host_task([] { throw std::runtime_error("in a task"); });
  });
}
