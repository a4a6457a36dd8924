// In doubles, as the peers have it.
#include <sycl/ext/oneapi/free_function_queries.hpp>
#include <sycl/ext/oneapi/kernel_properties/properties.hpp>

namespace syclext = sycl::ext::oneapi;

extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclext::experimental::nd_range_kernel<1>))
void iota(double start, double *out) {
  size_t i = syclext::this_work_item::get_nd_item<1>().get_global_id(0);
  out[i] = start + i;
}
