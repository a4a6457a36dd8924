#include "../common.hpp"

#include <oneapi/mkl/lapack.hpp>

namespace lapack = mkl::lapack;

// Every matrix but potrf's is stored by columns.

// Without `data`, a call only sets `len`, in elements. `info` gets LAPACK's own number if the
// computation fails.
struct workspace {
  void *data;
  int64_t len, info;
};

namespace {

// `size` gives the length of the scratchpad, and `routine` takes it.
template <class Size, class Routine>
const void *run(call on, workspace *work, Size size, Routine routine) noexcept {
  return shim::run(on, [&](auto zero) {
    if (!work->data) {
      work->len = size(zero);
      return sycl::event();
    }
    try {
      sycl::event event = routine(static_cast<decltype(zero) *>(work->data));
      shim::wait_and_throw(event);
    } catch (const lapack::exception &cause) {
      work->info = cause.info();
      throw;
    }
    return sycl::event();
  });
}

template <class Pointer> using element = std::remove_pointer_t<Pointer>;

} // namespace

SYCL_SHIM_EXPORT const void *mkl_shim_getrf(call on, workspace *work, const matrix *a,
                                            int64_t *pivots) noexcept {
  const int64_t n = a->rows;
  return run(
      on, work,
      [&](auto zero) {
        return lapack::getrf_scratchpad_size<decltype(zero)>(*on.queue, n, n, a->leading);
      },
      [&](auto *pad) {
        return lapack::getrf(*on.queue, n, n, a->as<element<decltype(pad)>>(), a->leading, pivots,
                             pad, work->len);
      });
}

SYCL_SHIM_EXPORT const void *mkl_shim_getrs(call on, workspace *work, const matrix *a,
                                            int64_t *pivots, const matrix *b) noexcept {
  constexpr auto plain = mkl::transpose::nontrans;
  return run(
      on, work,
      [&](auto zero) {
        return lapack::getrs_scratchpad_size<decltype(zero)>(*on.queue, plain, b->rows, b->columns,
                                                             a->leading, b->leading);
      },
      [&](auto *pad) {
        using T = element<decltype(pad)>;
        return lapack::getrs(*on.queue, plain, b->rows, b->columns, a->as<T>(), a->leading, pivots,
                             b->as<T>(), b->leading, pad, work->len);
      });
}

// Stored by rows, a Hermitian matrix is its own conjugate, and so is its factor.
SYCL_SHIM_EXPORT const void *mkl_shim_potrf(call on, workspace *work, bool lower,
                                            const matrix *a) noexcept {
  const auto triangle = a->stored_triangle(lower);
  return run(
      on, work,
      [&](auto zero) {
        return lapack::potrf_scratchpad_size<decltype(zero)>(*on.queue, triangle, a->rows,
                                                             a->leading);
      },
      [&](auto *pad) {
        return lapack::potrf(*on.queue, triangle, a->rows, a->as<element<decltype(pad)>>(),
                             a->leading, pad, work->len);
      });
}

SYCL_SHIM_EXPORT const void *mkl_shim_geqrf(call on, workspace *work, const matrix *a,
                                            void *tau) noexcept {
  return run(
      on, work,
      [&](auto zero) {
        return lapack::geqrf_scratchpad_size<decltype(zero)>(*on.queue, a->rows, a->columns,
                                                             a->leading);
      },
      [&](auto *pad) {
        using T = element<decltype(pad)>;
        return lapack::geqrf(*on.queue, a->rows, a->columns, a->as<T>(), a->leading,
                             static_cast<T *>(tau), pad, work->len);
      });
}

// Replaces the reflectors with the first columns of Q.
SYCL_SHIM_EXPORT const void *mkl_shim_orgqr(call on, workspace *work, const matrix *a,
                                            void *tau) noexcept {
  const int64_t m = a->rows, n = a->columns;
  return run(
      on, work,
      [&](auto zero) {
        using T = decltype(zero);
        if constexpr (shim::is_complex<T>)
          return lapack::ungqr_scratchpad_size<T>(*on.queue, m, n, n, a->leading);
        else
          return lapack::orgqr_scratchpad_size<T>(*on.queue, m, n, n, a->leading);
      },
      [&](auto *pad) {
        using T = element<decltype(pad)>;
        if constexpr (shim::is_complex<T>)
          return lapack::ungqr(*on.queue, m, n, n, a->as<T>(), a->leading, static_cast<T *>(tau),
                               pad, work->len);
        else
          return lapack::orgqr(*on.queue, m, n, n, a->as<T>(), a->leading, static_cast<T *>(tau),
                               pad, work->len);
      });
}

// Multiplies `b` by the adjoint of Q.
SYCL_SHIM_EXPORT const void *mkl_shim_ormqr(call on, workspace *work, const matrix *a, void *tau,
                                            const matrix *b) noexcept {
  constexpr auto left = mkl::side::left;
  const auto adjoint = on.is_complex ? mkl::transpose::conjtrans : mkl::transpose::trans;
  const int64_t m = b->rows, n = b->columns, k = a->columns;
  return run(
      on, work,
      [&](auto zero) {
        using T = decltype(zero);
        if constexpr (shim::is_complex<T>)
          return lapack::unmqr_scratchpad_size<T>(*on.queue, left, adjoint, m, n, k, a->leading,
                                                  b->leading);
        else
          return lapack::ormqr_scratchpad_size<T>(*on.queue, left, adjoint, m, n, k, a->leading,
                                                  b->leading);
      },
      [&](auto *pad) {
        using T = element<decltype(pad)>;
        if constexpr (shim::is_complex<T>)
          return lapack::unmqr(*on.queue, left, adjoint, m, n, k, a->as<T>(), a->leading,
                               static_cast<T *>(tau), b->as<T>(), b->leading, pad, work->len);
        else
          return lapack::ormqr(*on.queue, left, adjoint, m, n, k, a->as<T>(), a->leading,
                               static_cast<T *>(tau), b->as<T>(), b->leading, pad, work->len);
      });
}

SYCL_SHIM_EXPORT const void *mkl_shim_syevd(call on, workspace *work, bool vectors, bool lower,
                                            const matrix *a, void *values) noexcept {
  const auto job = vectors ? mkl::job::vec : mkl::job::novec;
  const auto triangle = a->stored_triangle(lower);
  return run(
      on, work,
      [&](auto zero) {
        using T = decltype(zero);
        if constexpr (shim::is_complex<T>)
          return lapack::heevd_scratchpad_size<T>(*on.queue, job, triangle, a->rows, a->leading);
        else
          return lapack::syevd_scratchpad_size<T>(*on.queue, job, triangle, a->rows, a->leading);
      },
      [&](auto *pad) {
        using T = element<decltype(pad)>;
        auto *out = static_cast<shim::real<T> *>(values);
        if constexpr (shim::is_complex<T>)
          return lapack::heevd(*on.queue, job, triangle, a->rows, a->as<T>(), a->leading, out, pad,
                               work->len);
        else
          return lapack::syevd(*on.queue, job, triangle, a->rows, a->as<T>(), a->leading, out, pad,
                               work->len);
      });
}

// Without `vectors`, `u` and `vt` are not touched.
SYCL_SHIM_EXPORT const void *mkl_shim_gesvd(call on, workspace *work, bool vectors, const matrix *a,
                                            void *values, const matrix *u,
                                            const matrix *vt) noexcept {
  const auto job = vectors ? mkl::jobsvd::somevec : mkl::jobsvd::novec;
  return run(
      on, work,
      [&](auto zero) {
        return lapack::gesvd_scratchpad_size<decltype(zero)>(
            *on.queue, job, job, a->rows, a->columns, a->leading, u->leading, vt->leading);
      },
      [&](auto *pad) {
        using T = element<decltype(pad)>;
        return lapack::gesvd(*on.queue, job, job, a->rows, a->columns, a->as<T>(), a->leading,
                             static_cast<shim::real<T> *>(values), u->as<T>(), u->leading,
                             vt->as<T>(), vt->leading, pad, work->len);
      });
}
