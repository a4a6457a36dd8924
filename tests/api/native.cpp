// Stands for a user's own SYCL library. It has no device code, so any C++ compiler builds it.
#include <sycl/sycl.hpp>

// Enqueues a rotation to the left by one place, and does not wait.
extern "C" void rotate(sycl::queue *queue, const unsigned *from, unsigned *to,
                       size_t len) noexcept {
  queue->copy(from + 1, to, len - 1);
  queue->copy(from, to + len - 1, 1);
}
