#include <sycl/sycl.hpp>

namespace syclext = sycl::ext::oneapi;
namespace syclexp = sycl::ext::oneapi::experimental;

template <sycl::memory_scope Scope>
using counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, Scope>;

// Each work-group of 256 items counts in local memory, then adds its counts to the total.
extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclexp::nd_range_kernel<1>))
void histogram(const unsigned char *bytes, size_t len, unsigned *total,
               syclexp::work_group_memory<unsigned[256]> counts) {
  auto item = syclext::this_work_item::get_nd_item<1>();
  size_t bin = item.get_local_id(0);
  counts[bin] = 0;
  sycl::group_barrier(item.get_group());
  for (size_t i = item.get_global_id(0); i < len; i += item.get_global_range(0))
    counter<sycl::memory_scope::work_group>(counts[bytes[i]]).fetch_add(1u);
  sycl::group_barrier(item.get_group());
  counter<sycl::memory_scope::device>(total[bin]).fetch_add(counts[bin]);
}
