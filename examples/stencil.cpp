#include <sycl/sycl.hpp>

namespace syclext = sycl::ext::oneapi;
namespace syclexp = sycl::ext::oneapi::experimental;

// Sets each inner cell to the mean of its four neighbours. The range covers the inner cells.
extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclexp::nd_range_kernel<2>))
void relax(const float *from, float *to) {
  auto item = syclext::this_work_item::get_nd_item<2>();
  size_t width = item.get_global_range(1) + 2;
  size_t i = (item.get_global_id(0) + 1) * width + item.get_global_id(1) + 1;
  to[i] = (from[i - width] + from[i + width] + from[i - 1] + from[i + 1]) / 4;
}
