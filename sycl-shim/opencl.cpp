// Launching straight through OpenCL, which saves the cost of SYCL's handler and events. An in-order
// SYCL queue is one in-order OpenCL queue, so both kinds of command keep their order.
#include "opencl.hpp"

#include <CL/cl_ext.h>

#include <mutex>
#include <utility>

struct shim::opencl_kernel {
  // A copy, so that SYCL never sees its arguments change.
  opencl_ptr<cl_kernel> native{nullptr, nullptr};
  clSetKernelArgMemPointerINTEL_fn set_pointer = nullptr;
  std::mutex arguments;
  // Setting a pointer takes the CPU driver microseconds, so one that the kernel has is not set
  // again. After a free, the same address may be other memory.
  std::vector<std::optional<const void *>> pointers;
  uint64_t frees_seen = 0;
};

std::shared_ptr<shim::opencl_kernel> shim::clone_for_opencl(const sycl::kernel &kernel) {
  auto clone = std::make_shared<opencl_kernel>();
  clone->set_pointer = OPENCL_EXTENSION(kernel.get_context(), clSetKernelArgMemPointerINTEL);
  auto original = native_of(kernel, OPENCL(clReleaseKernel));
  cl_int status = CL_SUCCESS;
  clone->native = {OPENCL(clCloneKernel)(original.get(), &status), OPENCL(clReleaseKernel)};
  return clone->native && clone->set_pointer ? clone : nullptr;
}

shim::opencl_ptr<cl_event> shim::launch_directly(cl_command_queue queue, opencl_kernel &kernel,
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
  if (const uint64_t now = frees; std::exchange(kernel.frees_seen, now) != now)
    kernel.pointers.clear();
  kernel.pointers.resize(count);
  for (cl_uint i = 0; i < count; ++i) {
    const auto &[kind, data, size] = arguments[i];
    const auto held = std::exchange(kernel.pointers[i], std::nullopt);
    if (kind != SYCL_SHIM_ARGUMENT_POINTER) {
      OPENCL_CHECKED(clSetKernelArg, kernel.native.get(), i, size, data);
      continue;
    }
    if (held != data)
      check_opencl(kernel.set_pointer(kernel.native.get(), i, data), "setting a pointer");
    kernel.pointers[i] = data;
  }
  cl_event event = nullptr;
  OPENCL_CHECKED(clEnqueueNDRangeKernel, queue, kernel.native.get(), range.dimensions, offset,
                 global, local, 0, nullptr, &event);
  return {event, release};
}
