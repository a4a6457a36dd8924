#include "cuda.hpp"
#include "opencl.hpp"

namespace {

size_t local_memory_of(const sycl::kernel &kernel, const sycl::device &device) {
  if (kernel.get_backend() != sycl::backend::opencl)
    return SIZE_MAX;
  return shim::opencl_value<cl_ulong>(
      OPENCL(clGetKernelWorkGroupInfo), shim::native_of(kernel, OPENCL(clReleaseKernel)).get(),
      shim::native_of(device, OPENCL(clReleaseDevice)).get(), CL_KERNEL_LOCAL_MEM_SIZE);
}

// On OpenCL this is a query of Intel's, which other drivers refuse.
size_t required_sub_group_size(const sycl::kernel &kernel, const sycl::device &device) {
  try {
    return kernel.get_info<sycl::info::kernel_device_specific::compile_sub_group_size>(device);
  } catch (const sycl::exception &) {
    return 0;
  }
}

const char *passing_of(cl_kernel kernel, cl_uint index) {
  auto info = OPENCL(clGetKernelArgInfo);
  switch (shim::opencl_value<cl_kernel_arg_address_qualifier>(info, kernel, index,
                                                              CL_KERNEL_ARG_ADDRESS_QUALIFIER)) {
  case CL_KERNEL_ARG_ADDRESS_PRIVATE:
    return "value";
  case CL_KERNEL_ARG_ADDRESS_LOCAL:
    return "local";
  case CL_KERNEL_ARG_ADDRESS_CONSTANT:
    return "const";
  }
  if (shim::opencl_value<cl_kernel_arg_access_qualifier>(
          info, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER) == CL_KERNEL_ARG_ACCESS_READ_ONLY)
    return "const";
  auto qualifiers = shim::opencl_value<cl_kernel_arg_type_qualifier>(info, kernel, index,
                                                                     CL_KERNEL_ARG_TYPE_QUALIFIER);
  return qualifiers & CL_KERNEL_ARG_TYPE_CONST ? "const" : "mutable";
}

} // namespace

sycl_shim_result sycl_shim_kernel_make_direct(sycl_shim_kernel *kernel) noexcept {
  return shim::guard([&] {
    if (kernel->value.get_backend() == sycl::backend::opencl)
      kernel->opencl = shim::clone_for_opencl(kernel->value);
    if (kernel->value.get_backend() == sycl::backend::ext_oneapi_cuda)
      kernel->cuda = shim::cuda::function_of(kernel->value);
  });
}

sycl_shim_result sycl_shim_kernel_query(const sycl_shim_kernel *kernel,
                                        const sycl_shim_device *device,
                                        sycl_shim_kernel_limits *out) noexcept {
  namespace query = sycl::info::kernel_device_specific;
  return shim::guard([&] {
    const sycl::device &d = device->value;
    const sycl::kernel &k = kernel->on(d);
    auto required = k.get_info<query::compile_work_group_size>(d);
    size_t sub_group = required_sub_group_size(k, d);
    *out = {k.get_info<query::work_group_size>(d),
            k.get_info<query::preferred_work_group_size_multiple>(d),
            {required[0], required[1], required[2]},
            sub_group ? sub_group : k.get_info<query::max_sub_group_size>(d),
            local_memory_of(k, d),
            k.get_info<query::private_mem_size>(d)};
  });
}

sycl_shim_result sycl_shim_kernel_parameters(const sycl_shim_kernel *kernel,
                                             sycl_shim_sink out) noexcept {
  return shim::guard([&] {
    auto native = shim::native_of(kernel->value, OPENCL(clReleaseKernel));
    auto count =
        shim::opencl_value<cl_uint>(OPENCL(clGetKernelInfo), native.get(), CL_KERNEL_NUM_ARGS);
    for (cl_uint i = 0; i < count; ++i) {
      for (cl_uint query : {CL_KERNEL_ARG_NAME, CL_KERNEL_ARG_TYPE_NAME})
        shim::push(out, shim::opencl_text(OPENCL(clGetKernelArgInfo), native.get(), i, query));
      shim::push(out, passing_of(native.get(), i));
    }
  });
}
