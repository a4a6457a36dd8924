// OpenCL programs. SYCL compiles OpenCL C only where `ocloc` is installed, and reloads no binaries.
#include "opencl.hpp"

using program_ptr = shim::opencl_ptr<cl_program>;

struct sycl_shim_program final : shim::object {
  sycl_shim_program(program_ptr value, sycl::context context)
      : value(std::move(value)), context(std::move(context)) {}
  program_ptr value;
  sycl::context context;
};

namespace {

// The order of this list is the order of a program's binaries.
std::vector<cl_device_id> devices_of(cl_context context) {
  return shim::opencl_list<cl_device_id>(OPENCL(clGetContextInfo), context, CL_CONTEXT_DEVICES);
}

program_ptr own(cl_program program) { return {program, OPENCL(clReleaseProgram)}; }

program_ptr from_text(cl_context context, const char *text) {
  cl_int status = CL_SUCCESS;
  // An empty source is an error to some drivers.
  const char *parts[] = {text, "\n"};
  auto program = own(OPENCL(clCreateProgramWithSource)(context, 2, parts, nullptr, &status));
  shim::check_opencl(status, "clCreateProgramWithSource");
  return program;
}

// Adds the log of a step to `log`, and throws all of it if the step failed.
void check_step(cl_int status, cl_program program, cl_context context, std::string &log) {
  if (shim::is_out_of_memory(status))
    throw shim::opencl_error(status, "the compiler");
  for (cl_device_id device : program ? devices_of(context) : std::vector<cl_device_id>()) {
    auto text =
        shim::opencl_text(OPENCL(clGetProgramBuildInfo), program, device, CL_PROGRAM_BUILD_LOG);
    if (log.find(text) == std::string::npos)
      log += text;
  }
  if (status != CL_SUCCESS)
    throw sycl::exception(sycl::errc::build,
                          log + "\n(OpenCL error " + std::to_string(status) + ")");
}

} // namespace

sycl_shim_result sycl_shim_program_build(const sycl_shim_context *context,
                                         const sycl_shim_source *source, sycl_shim_sink log_sink,
                                         sycl_shim_program **out) noexcept {
  return shim::guard([&] {
    auto native = shim::native_of(context->value, OPENCL(clReleaseContext));
    std::string options, log;
    for (const std::string &option : shim::values_of(source->options))
      options += option + " ";
    auto program = from_text(native.get(), source->text);
    cl_program raw = program.get();
    if (source->header_names.count == 0) {
      check_step(OPENCL(clBuildProgram)(raw, 0, nullptr, options.c_str(), nullptr, nullptr), raw,
                 native.get(), log);
    } else {
      // Only a separate compilation takes headers from memory.
      std::vector<program_ptr> owners;
      std::vector<cl_program> headers;
      for (const std::string &text : shim::values_of(source->header_texts))
        headers.push_back(owners.emplace_back(from_text(native.get(), text.c_str())).get());
      auto names = const_cast<const char **>(source->header_names.items);
      cl_int status = OPENCL(clCompileProgram)(raw, 0, nullptr, options.c_str(), headers.size(),
                                               headers.data(), names, nullptr, nullptr);
      check_step(status, raw, native.get(), log);
      program = own(
          OPENCL(clLinkProgram)(native.get(), 0, nullptr, "", 1, &raw, nullptr, nullptr, &status));
      check_step(status, program.get(), native.get(), log);
    }
    shim::push(log_sink, log);
    *out = new sycl_shim_program(std::move(program), context->value);
  });
}

sycl_shim_result sycl_shim_program_binaries(const sycl_shim_program *program,
                                            sycl_shim_sink out) noexcept {
  return shim::guard([&] {
    auto info = OPENCL(clGetProgramInfo);
    cl_program raw = program->value.get();
    auto built_for = shim::opencl_list<cl_device_id>(info, raw, CL_PROGRAM_DEVICES);
    std::vector<std::string> binaries;
    for (size_t size : shim::opencl_list<size_t>(info, raw, CL_PROGRAM_BINARY_SIZES))
      binaries.emplace_back(size, '\0');
    std::vector<char *> pointers;
    for (std::string &binary : binaries)
      pointers.push_back(binary.data());
    OPENCL_CHECKED(clGetProgramInfo, raw, CL_PROGRAM_BINARIES, pointers.size() * sizeof(char *),
                   pointers.data(), nullptr);
    for (cl_device_id device :
         devices_of(shim::native_of(program->context, OPENCL(clReleaseContext)).get()))
      shim::push(out, binaries.at(std::find(built_for.begin(), built_for.end(), device) -
                                  built_for.begin()));
  });
}

sycl_shim_result sycl_shim_program_load(const sycl_shim_context *context,
                                        const sycl_shim_bytes *binaries, size_t count,
                                        sycl_shim_program **out) noexcept {
  return shim::guard([&] {
    auto native = shim::native_of(context->value, OPENCL(clReleaseContext));
    auto devices = devices_of(native.get());
    if (devices.size() != count)
      throw std::invalid_argument("the binaries are for another number of devices");
    std::vector<size_t> sizes;
    std::vector<const unsigned char *> pointers;
    for (size_t i = 0; i < count; ++i) {
      sizes.push_back(binaries[i].size);
      pointers.push_back(binaries[i].data);
    }
    cl_int status = CL_SUCCESS;
    auto program = own(OPENCL(clCreateProgramWithBinary)(
        native.get(), count, devices.data(), sizes.data(), pointers.data(), nullptr, &status));
    shim::check_opencl(status, "clCreateProgramWithBinary");
    OPENCL_CHECKED(clBuildProgram, program.get(), 0, nullptr, "", nullptr, nullptr);
    *out = new sycl_shim_program(std::move(program), context->value);
  });
}

sycl_shim_result sycl_shim_program_of_kernel(const sycl_shim_kernel *kernel,
                                             sycl_shim_program **out) noexcept {
  return shim::guard([&] {
    auto native = shim::native_of(kernel->value, OPENCL(clReleaseKernel));
    auto raw =
        shim::opencl_value<cl_program>(OPENCL(clGetKernelInfo), native.get(), CL_KERNEL_PROGRAM);
    OPENCL_CHECKED(clRetainProgram, raw);
    auto program = own(raw);
    *out = new sycl_shim_program(std::move(program), kernel->value.get_context());
  });
}

sycl_shim_result sycl_shim_program_symbols(const sycl_shim_program *program,
                                           sycl_shim_sink out) noexcept {
  return shim::guard([&] {
    // Intel's driver calls a built program with no kernels "not executable".
    size_t count = 0;
    if (OPENCL(clGetProgramInfo)(program->value.get(), CL_PROGRAM_NUM_KERNELS, sizeof count, &count,
                                 nullptr) != CL_INVALID_PROGRAM_EXECUTABLE &&
        count > 0)
      shim::push(out, shim::opencl_text(OPENCL(clGetProgramInfo), program->value.get(),
                                        CL_PROGRAM_KERNEL_NAMES));
  });
}

sycl_shim_result sycl_shim_program_kernel(const sycl_shim_program *program, const char *symbol,
                                          sycl_shim_kernel **out) noexcept {
  return shim::guard([&] {
    cl_int status = CL_SUCCESS;
    shim::opencl_ptr<cl_kernel> native(
        OPENCL(clCreateKernel)(program->value.get(), symbol, &status), OPENCL(clReleaseKernel));
    shim::check_opencl(status, "clCreateKernel");
    *out = new sycl_shim_kernel(
        sycl::make_kernel<sycl::backend::opencl>(native.get(), program->context));
  });
}
