#include "common.hpp"

sycl_shim_result sycl_shim_kernel_query(const sycl_shim_kernel *kernel,
                                        const sycl_shim_device *device,
                                        sycl_shim_kernel_limits *out) noexcept {
  namespace query = sycl::info::kernel_device_specific;
  return shim::guard([&] {
    auto required = kernel->value.get_info<query::compile_work_group_size>(device->value);
    *out = {kernel->value.get_info<query::work_group_size>(device->value),
            {required[0], required[1], required[2]}};
  });
}
