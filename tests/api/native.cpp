// Stands for a user's own SYCL library. It has no device code, so any C++ compiler builds it.
#include <sycl/sycl.hpp>

// Enqueues a rotation to the left by one place, and does not wait.
extern "C" void rotate(sycl::queue *queue, const unsigned *from, unsigned *to,
                       size_t len) noexcept {
  queue->copy(from + 1, to, len - 1);
  queue->copy(from, to + len - 1, 1);
}

// Waits for a host task, as oneMKL does on a CPU.
extern "C" void visit_host(sycl::queue *queue) noexcept {
  queue->submit([](sycl::handler &handler) { handler.host_task([] {}); }).wait();
}

// Leaves an asynchronous error on the queue.
extern "C" void fail(sycl::queue *queue) noexcept {
  auto task = [] { throw std::runtime_error("a host task that fails on purpose"); };
  queue->submit([&](sycl::handler &handler) { handler.host_task(task); }).wait();
}
