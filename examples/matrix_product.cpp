#include <sycl/sycl.hpp>

namespace syclext = sycl::ext::oneapi;
namespace syclexp = sycl::ext::oneapi::experimental;

// c = a * b for n x n matrices. A work-group has TILE x TILE items and computes one tile of c.
extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclexp::nd_range_kernel<2>))
void product(size_t n, const float *a, const float *b, float *c,
             syclexp::work_group_memory<float[]> a_tile,
             syclexp::work_group_memory<float[]> b_tile) {
  auto item = syclext::this_work_item::get_nd_item<2>();
  size_t row = item.get_global_id(0), column = item.get_global_id(1);
  size_t y = item.get_local_id(0), x = item.get_local_id(1);
  float sum = 0;
  for (size_t start = 0; start < n; start += TILE) {
    a_tile[y * TILE + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    b_tile[y * TILE + x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    sycl::group_barrier(item.get_group());
    for (size_t k = 0; k < TILE; ++k)
      sum += a_tile[y * TILE + k] * b_tile[k * TILE + x];
    sycl::group_barrier(item.get_group());
  }
  if (row < n && column < n)
    c[row * n + column] = sum;
}
