// What every file of the shim shares. The shim translates and holds no policy; `src/sys.rs` has
// the Rust side of each function.
#pragma once

#include "companion.hpp" // Written by build.rs.

#include <oneapi/mkl/exceptions.hpp>

#include <cstdint>

namespace shim {

// Runs `call`, which gives oneMKL's event, with nothing else on the queue before or after it.
//
// oneMKL works in host tasks. The runtime holds later commands back behind those, where they
// cannot be watched, and may not order them behind work that it did not enqueue itself.
template <class Call> const void *run(sycl::queue *queue, Call &&call) noexcept {
  const void *error = guard([&] {
    queue->wait();
    try {
      sycl::event event = call();
      wait_and_throw(event);
    } catch (const oneapi::mkl::unsupported_device &cause) {
      throw sycl::exception(sycl::errc::feature_not_supported, cause.what());
    } catch (const oneapi::mkl::unimplemented &cause) {
      throw sycl::exception(sycl::errc::feature_not_supported, cause.what());
    }
  });
  // What it enqueued before it threw, or behind its event to clean up, must end too.
  if (!error)
    return guard([&] { queue->wait(); });
  try {
    queue->wait();
  } catch (...) {
    // The first error is the one to report.
  }
  return error;
}

// As `run`, and gives `call` a zero of the element type.
template <class Call> const void *run(sycl::queue *queue, bool is_double, Call &&call) noexcept {
  return run(queue, [&] { return is_double ? call(0.0) : call(0.0f); });
}

} // namespace shim
