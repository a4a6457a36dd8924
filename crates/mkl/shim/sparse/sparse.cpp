#include "../common.hpp"

#include <oneapi/mkl/spblas.hpp>

namespace sparse = mkl::sparse;

struct csr {
  int64_t rows, columns, entries;
  void *row_starts, *indices, *values;
  // Whether the first two hold 64-bit numbers, and not 32-bit ones.
  bool wide;
};

// The caller owns what is written to `out`, even if there is an error.
SYCL_SHIM_EXPORT const void *mkl_shim_csr_create(call on, const csr *a,
                                                 sparse::matrix_handle_t *out) noexcept {
  return shim::run(on, [&](auto zero) {
    sparse::init_matrix_handle(out);
    auto set = [&](auto index) {
      using I = decltype(index);
      return sparse::set_csr_data(*on.queue, *out, a->rows, a->columns, a->entries,
                                  mkl::index_base::zero, static_cast<I *>(a->row_starts),
                                  static_cast<I *>(a->indices),
                                  static_cast<decltype(zero) *>(a->values));
    };
    return a->wide ? set(int64_t()) : set(int32_t());
  });
}

SYCL_SHIM_EXPORT const void *mkl_shim_csr_release(call on, sparse::matrix_handle_t a) noexcept {
  return shim::run(on.queue, [&] { return sparse::release_matrix_handle(*on.queue, &a); });
}

SYCL_SHIM_EXPORT const void *mkl_shim_csr_gemv(call on, scalar alpha, sparse::matrix_handle_t a,
                                               bool transposed, const void *x, scalar beta,
                                               void *y) noexcept {
  return shim::run(on, [&](auto zero) {
    using T = decltype(zero);
    return sparse::gemv(*on.queue, transposed ? mkl::transpose::trans : mkl::transpose::nontrans,
                        alpha.as<T>(), a, static_cast<const T *>(x), beta.as<T>(),
                        static_cast<T *>(y));
  });
}

// `b` and `c` have one layout.
SYCL_SHIM_EXPORT const void *mkl_shim_csr_gemm(call on, scalar alpha, sparse::matrix_handle_t a,
                                               bool transposed, const matrix *b, scalar beta,
                                               const matrix *c) noexcept {
  return shim::run(on, [&](auto zero) {
    using T = decltype(zero);
    return sparse::gemm(*on.queue, c->by_rows ? mkl::layout::row_major : mkl::layout::col_major,
                        transposed ? mkl::transpose::trans : mkl::transpose::nontrans,
                        mkl::transpose::nontrans, alpha.as<T>(), a, b->as<T>(), c->columns,
                        b->leading, beta.as<T>(), c->as<T>(), c->leading);
  });
}
