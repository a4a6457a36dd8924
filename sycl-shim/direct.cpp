// Launching straight through OpenCL, which saves the cost of SYCL's handler and events. An in-order
// SYCL queue is one in-order OpenCL queue, so both kinds of command keep their order.
#include "opencl.hpp"

#include <CL/cl_ext.h>

#include <mutex>

struct shim::direct_kernel {
  // A copy, so that SYCL never sees its arguments change.
  opencl_ptr<cl_kernel> native{nullptr, nullptr};
  clSetKernelArgMemPointerINTEL_fn set_pointer = nullptr;
  std::mutex arguments;
};

sycl_shim_result sycl_shim_kernel_make_direct(sycl_shim_kernel *kernel) noexcept {
  return shim::guard([&] {
    if (kernel->value.get_backend() != sycl::backend::opencl)
      return;
    auto platform =
        sycl::get_native<sycl::backend::opencl>(kernel->value.get_context().get_platform());
    auto direct = std::make_shared<shim::direct_kernel>();
    direct->set_pointer = reinterpret_cast<clSetKernelArgMemPointerINTEL_fn>(OPENCL(
        clGetExtensionFunctionAddressForPlatform)(platform, "clSetKernelArgMemPointerINTEL"));
    auto original = shim::native_of(kernel->value, OPENCL(clReleaseKernel));
    cl_int status = CL_SUCCESS;
    direct->native = {OPENCL(clCloneKernel)(original.get(), &status), OPENCL(clReleaseKernel)};
    if (direct->native && direct->set_pointer)
      kernel->direct = std::move(direct);
  });
}

shim::opencl_ptr<cl_event> shim::launch_directly(cl_command_queue queue, direct_kernel &kernel,
                                                 const sycl_shim_range &range,
                                                 const sycl_shim_argument *arguments,
                                                 size_t count) {
  // OpenCL puts the fastest dimension first.
  size_t global[3], local[3], offset[3];
  std::reverse_copy(range.global, range.global + range.dimensions, global);
  std::reverse_copy(range.local, range.local + range.dimensions, local);
  std::reverse_copy(range.offset, range.offset + range.dimensions, offset);
  auto release = OPENCL(clReleaseEvent);

  std::lock_guard lock(kernel.arguments);
  for (cl_uint i = 0; i < count; ++i) {
    const auto &[kind, data, size] = arguments[i];
    if (kind == SYCL_SHIM_ARGUMENT_POINTER)
      check_opencl(kernel.set_pointer(kernel.native.get(), i, data), "setting a pointer");
    else
      OPENCL_CHECKED(clSetKernelArg, kernel.native.get(), i, size, data);
  }
  cl_event event = nullptr;
  OPENCL_CHECKED(clEnqueueNDRangeKernel, queue, kernel.native.get(), range.dimensions, offset,
                 global, local, 0, nullptr, &event);
  return {event, release};
}
