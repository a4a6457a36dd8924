#include "common.hpp"

#include <oneapi/mkl/dft.hpp>

namespace dft = mkl::dft;

struct mkl_shim_plan {
  virtual ~mkl_shim_plan() = default;
  // A complex plan works in place, on `to`.
  virtual sycl::event compute(bool forward, void *from, void *to) = 0;
};

namespace {

// Of a packed row-major array, in oneMKL's form: an offset, then one for each dimension.
std::vector<int64_t> strides_of(const std::vector<int64_t> &shape) {
  std::vector<int64_t> strides(shape.size() + 1, 1);
  for (size_t i = shape.size() - 1; i > 0; --i)
    strides[i] = strides[i + 1] * shape[i];
  strides[0] = 0;
  return strides;
}

template <class T, dft::domain Domain> struct plan final : mkl_shim_plan {
  static constexpr bool real = Domain == dft::domain::REAL;
  using complex = std::complex<T>;

  dft::descriptor<sizeof(T) == 8 ? dft::precision::DOUBLE : dft::precision::SINGLE, Domain> value;

  plan(sycl::queue &queue, std::vector<int64_t> shape, double inverse_scale) : value(shape) {
    value.set_value(dft::config_param::BACKWARD_SCALE, T(inverse_scale));
    if (real) {
      value.set_value(dft::config_param::PLACEMENT, dft::config_value::NOT_INPLACE);
      value.set_value(dft::config_param::FWD_STRIDES, strides_of(shape));
      shape.back() = shape.back() / 2 + 1;
      value.set_value(dft::config_param::BWD_STRIDES, strides_of(shape));
    }
    value.commit(queue);
  }

  sycl::event compute(bool forward, [[maybe_unused]] void *from, void *to) override {
    auto *out = static_cast<complex *>(to);
    if constexpr (real)
      return forward
                 ? dft::compute_forward(value, static_cast<T *>(from), out)
                 : dft::compute_backward(value, static_cast<complex *>(from), static_cast<T *>(to));
    else
      return forward ? dft::compute_forward(value, out) : dft::compute_backward(value, out);
  }
};

} // namespace

// The caller owns what is written to `out`, even if there is an error.
SYCL_SHIM_EXPORT const void *mkl_shim_plan_create(call on, bool real, const int64_t *shape,
                                                  size_t dimensions, double inverse_scale,
                                                  mkl_shim_plan **out) noexcept {
  return shim::run_real(on, [&](auto zero) {
    using T = decltype(zero);
    std::vector<int64_t> lengths(shape, shape + dimensions);
    if (real)
      *out = new plan<T, dft::domain::REAL>(*on.queue, lengths, inverse_scale);
    else
      *out = new plan<T, dft::domain::COMPLEX>(*on.queue, lengths, inverse_scale);
    return sycl::event();
  });
}

SYCL_SHIM_EXPORT const void *mkl_shim_plan_compute(call on, mkl_shim_plan *plan, bool forward,
                                                   void *from, void *to) noexcept {
  return shim::run(on.queue, [&] { return plan->compute(forward, from, to); });
}

SYCL_SHIM_EXPORT const void *mkl_shim_plan_release(call, mkl_shim_plan *plan) noexcept {
  return shim::guard([&] { delete plan; });
}
