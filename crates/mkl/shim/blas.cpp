#include "common.hpp"

#include <oneapi/mkl/blas.hpp>

namespace blas = mkl::blas::column_major;

// Each matrix that is written is stored by columns.

SYCL_SHIM_EXPORT const void *mkl_shim_gemm(call on, scalar alpha, const matrix *a, const matrix *b,
                                           scalar beta, const matrix *c, int64_t count) noexcept {
  return shim::run(on, [&](auto zero) {
    using T = decltype(zero);
    if (count == 1)
      return blas::gemm(*on.queue, a->operation(), b->operation(), c->rows, c->columns, a->columns,
                        alpha.as<T>(), a->as<T>(), a->leading, b->as<T>(), b->leading, beta.as<T>(),
                        c->as<T>(), c->leading);
    return blas::gemm_batch(*on.queue, a->operation(), b->operation(), c->rows, c->columns,
                            a->columns, alpha.as<T>(), a->as<T>(), a->leading, a->stride,
                            b->as<T>(), b->leading, b->stride, beta.as<T>(), c->as<T>(), c->leading,
                            c->stride, count);
  });
}

SYCL_SHIM_EXPORT const void *mkl_shim_gemv(call on, scalar alpha, const matrix *a, const void *x,
                                           scalar beta, void *y) noexcept {
  return shim::run(on, [&](auto zero) {
    using T = decltype(zero);
    return blas::gemv(*on.queue, a->operation(), a->stored_rows(), a->stored_columns(),
                      alpha.as<T>(), a->as<T>(), a->leading, static_cast<const T *>(x), 1,
                      beta.as<T>(), static_cast<T *>(y), 1);
  });
}

SYCL_SHIM_EXPORT const void *mkl_shim_trsm(call on, bool left, bool lower, bool unit, scalar alpha,
                                           const matrix *a, const matrix *b) noexcept {
  return shim::run(on, [&](auto zero) {
    using T = decltype(zero);
    return blas::trsm(*on.queue, left ? mkl::side::left : mkl::side::right,
                      a->stored_triangle(lower), a->operation(),
                      unit ? mkl::diag::unit : mkl::diag::nonunit, b->rows, b->columns,
                      alpha.as<T>(), a->as<T>(), a->leading, b->as<T>(), b->leading);
  });
}

SYCL_SHIM_EXPORT const void *mkl_shim_rank_k(call on, bool hermitian, bool lower, scalar alpha,
                                             const matrix *a, scalar beta,
                                             const matrix *c) noexcept {
  return shim::run(on, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (shim::is_complex<T>)
      if (hermitian)
        return blas::herk(*on.queue, c->stored_triangle(lower), a->operation(), a->rows, a->columns,
                          alpha.as<shim::real<T>>(), a->as<T>(), a->leading,
                          beta.as<shim::real<T>>(), c->as<T>(), c->leading);
    return blas::syrk(*on.queue, c->stored_triangle(lower), a->operation(), a->rows, a->columns,
                      alpha.as<T>(), a->as<T>(), a->leading, beta.as<T>(), c->as<T>(), c->leading);
  });
}

SYCL_SHIM_EXPORT const void *mkl_shim_axpy(call on, int64_t len, scalar alpha, const void *x,
                                           void *y) noexcept {
  return shim::run(on, [&](auto zero) {
    using T = decltype(zero);
    return blas::axpy(*on.queue, len, alpha.as<T>(), static_cast<const T *>(x), 1,
                      static_cast<T *>(y), 1);
  });
}

SYCL_SHIM_EXPORT const void *mkl_shim_dot(call on, bool conjugate, int64_t len, const void *x,
                                          const void *y, void *out) noexcept {
  return shim::run(on, [&](auto zero) {
    using T = decltype(zero);
    const T *left = static_cast<const T *>(x), *right = static_cast<const T *>(y);
    T *result = static_cast<T *>(out);
    if constexpr (shim::is_complex<T>)
      return conjugate ? blas::dotc(*on.queue, len, left, 1, right, 1, result)
                       : blas::dotu(*on.queue, len, left, 1, right, 1, result);
    else
      return blas::dot(*on.queue, len, left, 1, right, 1, result);
  });
}

SYCL_SHIM_EXPORT const void *mkl_shim_nrm2(call on, int64_t len, const void *x,
                                           void *out) noexcept {
  return shim::run(on, [&](auto zero) {
    using T = decltype(zero);
    return blas::nrm2(*on.queue, len, static_cast<const T *>(x), 1,
                      static_cast<shim::real<T> *>(out));
  });
}

// Copies matrices between the two layouts.
SYCL_SHIM_EXPORT const void *mkl_shim_flip(call on, const matrix *from, const matrix *to,
                                           int64_t count) noexcept {
  return shim::run(on, [&](auto zero) {
    using T = decltype(zero);
    auto operation =
        from->conjugate == to->conjugate ? mkl::transpose::trans : mkl::transpose::conjtrans;
    sycl::event event;
    for (int64_t i = 0; i < count; ++i)
      event = blas::omatcopy(*on.queue, operation, from->stored_rows(), from->stored_columns(),
                             T(1), from->as<T>() + i * from->stride, from->leading,
                             to->as<T>() + i * to->stride, to->leading);
    return event;
  });
}

// Gathers the `len` elements of the diagonal in `scratch`, and copies them to `out` on the host.
SYCL_SHIM_EXPORT const void *mkl_shim_diagonal(call on, const matrix *a, int64_t len, void *scratch,
                                               void *out) noexcept {
  return shim::run(on, [&](auto zero) {
    using T = decltype(zero);
    blas::copy(*on.queue, len, a->as<T>(), a->leading + 1, static_cast<T *>(scratch), 1).wait();
    return on.queue->memcpy(out, scratch, len * sizeof(T));
  });
}

// Multiplies `a`, or with `symmetric` one triangle of it, by zeros, and copies the product to `out`
// on the host. `scratch` takes both vectors.
SYCL_SHIM_EXPORT const void *mkl_shim_times_zero(call on, bool symmetric, bool lower,
                                                 const matrix *a, void *scratch,
                                                 void *out) noexcept {
  return shim::run(on, [&](auto zero) {
    using T = decltype(zero);
    T *x = static_cast<T *>(scratch), *y = x + a->columns;
    on.queue->memset(x, 0, a->columns * sizeof(T));
    if (!symmetric)
      blas::gemv(*on.queue, a->operation(), a->rows, a->columns, T(1), a->as<T>(), a->leading, x, 1,
                 zero, y, 1)
          .wait();
    else if constexpr (shim::is_complex<T>)
      blas::hemv(*on.queue, a->stored_triangle(lower), a->rows, T(1), a->as<T>(), a->leading, x, 1,
                 zero, y, 1)
          .wait();
    else
      blas::symv(*on.queue, a->stored_triangle(lower), a->rows, T(1), a->as<T>(), a->leading, x, 1,
                 zero, y, 1)
          .wait();
    return on.queue->memcpy(out, y, a->rows * sizeof(T));
  });
}

// With no source, sets the bytes to zero.
SYCL_SHIM_EXPORT const void *mkl_shim_copy(call on, void *to, const void *from,
                                           size_t size) noexcept {
  return shim::run(on.queue, [&] {
    return from ? on.queue->memcpy(to, from, size) : on.queue->memset(to, 0, size);
  });
}
