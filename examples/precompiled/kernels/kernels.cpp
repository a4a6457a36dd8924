#include "bias.hpp"

#include <sycl/sycl.hpp>

namespace syclext = sycl::ext::oneapi;

extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclext::experimental::nd_range_kernel<1>))
void saxpy(float a, const float *x, float *y) {
  size_t i = syclext::this_work_item::get_nd_item<1>().get_global_id(0);
  y[i] = sycl::fma(a, x[i], y[i]) + bias;
}
