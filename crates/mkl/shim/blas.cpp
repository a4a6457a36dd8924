#include "common.hpp"

#include <oneapi/mkl/blas.hpp>

namespace blas = oneapi::mkl::blas::column_major;

// `rows` by `columns` as the operation sees it, and stored by rows or by columns.
struct mkl_shim_matrix {
  void *data;
  int64_t rows, columns, leading, stride;
  bool by_rows;

  auto operation() const {
    return by_rows ? oneapi::mkl::transpose::trans : oneapi::mkl::transpose::nontrans;
  }
};

// `c` is stored by columns.
SYCL_SHIM_EXPORT const void *mkl_shim_gemm(sycl::queue *queue, bool is_double, double alpha,
                                           const mkl_shim_matrix *a, const mkl_shim_matrix *b,
                                           double beta, const mkl_shim_matrix *c,
                                           int64_t count) noexcept {
  return shim::run(queue, is_double, [&](auto zero) {
    using T = decltype(zero);
    const T *left = static_cast<T *>(a->data), *right = static_cast<T *>(b->data);
    T *out = static_cast<T *>(c->data);
    if (count == 1)
      return blas::gemm(*queue, a->operation(), b->operation(), c->rows, c->columns, a->columns,
                        T(alpha), left, a->leading, right, b->leading, T(beta), out, c->leading);
    return blas::gemm_batch(*queue, a->operation(), b->operation(), c->rows, c->columns, a->columns,
                            T(alpha), left, a->leading, a->stride, right, b->leading, b->stride,
                            T(beta), out, c->leading, c->stride, count);
  });
}

SYCL_SHIM_EXPORT const void *mkl_shim_gemv(sycl::queue *queue, bool is_double, double alpha,
                                           const mkl_shim_matrix *a, const void *x, double beta,
                                           void *y) noexcept {
  return shim::run(queue, is_double, [&](auto zero) {
    using T = decltype(zero);
    return blas::gemv(*queue, a->operation(), a->by_rows ? a->columns : a->rows,
                      a->by_rows ? a->rows : a->columns, T(alpha), static_cast<const T *>(a->data),
                      a->leading, static_cast<const T *>(x), 1, T(beta), static_cast<T *>(y), 1);
  });
}

SYCL_SHIM_EXPORT const void *mkl_shim_axpy(sycl::queue *queue, bool is_double, int64_t len,
                                           double alpha, const void *x, void *y) noexcept {
  return shim::run(queue, is_double, [&](auto zero) {
    using T = decltype(zero);
    return blas::axpy(*queue, len, T(alpha), static_cast<const T *>(x), 1, static_cast<T *>(y), 1);
  });
}

SYCL_SHIM_EXPORT const void *mkl_shim_dot(sycl::queue *queue, bool is_double, int64_t len,
                                          const void *x, const void *y, void *out) noexcept {
  return shim::run(queue, is_double, [&](auto zero) {
    using T = decltype(zero);
    return blas::dot(*queue, len, static_cast<const T *>(x), 1, static_cast<const T *>(y), 1,
                     static_cast<T *>(out));
  });
}

SYCL_SHIM_EXPORT const void *mkl_shim_nrm2(sycl::queue *queue, bool is_double, int64_t len,
                                           const void *x, void *out) noexcept {
  return shim::run(queue, is_double, [&](auto zero) {
    using T = decltype(zero);
    return blas::nrm2(*queue, len, static_cast<const T *>(x), 1, static_cast<T *>(out));
  });
}
