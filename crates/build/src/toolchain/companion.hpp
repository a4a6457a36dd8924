// How the shim of a companion crate borrows the exception guard of the core's shim. It ends the
// core's translation unit, and a companion includes it.
#pragma once

#include <sycl/sycl.hpp>

#define SYCL_SHIM_EXPORT extern "C" __attribute__((visibility("default")))

namespace shim {

struct services {
  const void *(*current_error)() noexcept;
  // Only the core's shim hears of asynchronous errors, as the queues' handler is its own.
  void (*wait_and_throw)(sycl::event &);
};

} // namespace shim

#ifdef SYCL_SHIM_H

SYCL_SHIM_EXPORT void sycl_shim_lend(shim::services *out) noexcept {
  *out = {[]() noexcept -> const void * { return shim::current_error(); }, shim::wait_and_throw};
}

#else

// The loader fills it in.
extern "C" {
__attribute__((visibility("default"))) shim::services sycl_shim_borrowed;
}

namespace shim {

template <class Body> const void *guard(Body &&body) noexcept {
  try {
    body();
    return nullptr;
  } catch (...) {
    return sycl_shim_borrowed.current_error();
  }
}

inline void wait_and_throw(sycl::event &event) { sycl_shim_borrowed.wait_and_throw(event); }

} // namespace shim

#endif
