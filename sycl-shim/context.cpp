#include "common.hpp"

sycl_shim_result sycl_shim_context_create(const sycl_shim_device *const *devices, size_t count,
                                          sycl_shim_context **out) noexcept {
  return shim::guard([&] {
    *out = new sycl_shim_context(
        sycl::context(shim::values_of(devices, count), shim::on_async_errors));
  });
}
