#include "opencl.hpp"

#include <CL/cl_ext.h>

sycl_shim_result sycl_shim_usm_allocate(const sycl_shim_context *context,
                                        const sycl_shim_device *device, sycl_shim_usm_kind kind,
                                        size_t alignment, size_t size, void **out) noexcept {
  using sycl::usm::alloc;
  return shim::guard([&] {
    alloc native = kind == SYCL_SHIM_USM_DEVICE ? alloc::device
                   : kind == SYCL_SHIM_USM_HOST ? alloc::host
                                                : alloc::shared;
    *out = sycl::aligned_alloc(alignment, size, device->value, context->value, native);
  });
}

sycl_shim_result sycl_shim_usm_free(const sycl_shim_context *context, void *pointer,
                                    bool at_once) noexcept {
  ++shim::frees;
  return shim::guard([&] {
    const sycl::context &owner = context->value;
    if (!at_once)
      return sycl::free(pointer, owner);
    auto free = OPENCL_EXTENSION(owner, clMemFreeINTEL);
    if (!free)
      return sycl::free(pointer, owner);
    shim::check_opencl(free(shim::native_of(owner, OPENCL(clReleaseContext)).get(), pointer),
                       "clMemFreeINTEL");
  });
}
