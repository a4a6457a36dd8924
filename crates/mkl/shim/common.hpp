// What every file of the shims shares. They translate and hold no policy; `src/sys.rs` has the Rust
// side of each function. LAPACK and the sparse routines have shims of their own, in subfolders,
// since a program may be without their libraries.
#pragma once

#include "companion.hpp" // Written by build.rs.

#include <oneapi/mkl/exceptions.hpp>
#include <oneapi/mkl/types.hpp>

#include <complex>
#include <cstdint>

namespace mkl = oneapi::mkl;

namespace shim {

template <class T> struct real_of { using type = T; };
template <class T> struct real_of<std::complex<T>> { using type = T; };
template <class T> using real = typename real_of<T>::type;
template <class T> constexpr bool is_complex = !std::is_same_v<T, real<T>>;

// Where a call runs, and on what type of element.
struct call {
  sycl::queue *queue;
  bool is_double, is_complex;
};

struct scalar {
  double re, im;

  template <class T> T as() const {
    if constexpr (is_complex<T>)
      return T(re, im);
    else
      return T(re);
  }
};

// `rows` by `columns` as the operation sees it, and stored by rows or by columns. BLAS can take the
// conjugate only of one that is stored by rows.
struct matrix {
  void *data;
  int64_t rows, columns, leading, stride;
  bool by_rows, conjugate;

  template <class T> T *as() const { return static_cast<T *>(data); }
  int64_t stored_rows() const { return by_rows ? columns : rows; }
  int64_t stored_columns() const { return by_rows ? rows : columns; }

  mkl::transpose operation() const {
    using mkl::transpose;
    return !by_rows ? transpose::nontrans : conjugate ? transpose::conjtrans : transpose::trans;
  }

  mkl::uplo stored_triangle(bool lower) const {
    return lower != by_rows ? mkl::uplo::lower : mkl::uplo::upper;
  }
};

// Runs `body`, which gives oneMKL's event, and waits until the queue is idle.
template <class Body> const void *run(sycl::queue *queue, Body &&body) noexcept {
  const void *error = guard([&] {
    try {
      sycl::event event = body();
      wait_and_throw(event);
    } catch (const mkl::unsupported_device &cause) {
      throw sycl::exception(sycl::errc::feature_not_supported, cause.what());
    } catch (const mkl::unimplemented &cause) {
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

// As `run`, and gives `body` a zero of the real type.
template <class Body> const void *run_real(call on, Body &&body) noexcept {
  return run(on.queue, [&] { return on.is_double ? body(0.0) : body(0.0f); });
}

// As `run`, and gives `body` a zero of the element type.
template <class Body> const void *run(call on, Body &&body) noexcept {
  return run_real(on, [&](auto zero) {
    return on.is_complex ? body(std::complex<decltype(zero)>()) : body(zero);
  });
}

} // namespace shim

using shim::call, shim::matrix, shim::scalar;
