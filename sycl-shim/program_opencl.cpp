// OpenCL programs. SYCL compiles OpenCL C only where `ocloc` is installed.
#include "opencl.hpp"
#include "program.hpp"

namespace {

using program_ptr = shim::opencl_ptr<cl_program>;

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

struct opencl_program final : sycl_shim_program {
  opencl_program(program_ptr value, sycl::context context)
      : value(std::move(value)), context(std::move(context)) {}

  std::vector<std::string> binaries() const override {
    auto info = OPENCL(clGetProgramInfo);
    auto built_for = shim::opencl_list<cl_device_id>(info, value.get(), CL_PROGRAM_DEVICES);
    std::vector<std::string> built, ordered;
    for (size_t size : shim::opencl_list<size_t>(info, value.get(), CL_PROGRAM_BINARY_SIZES))
      built.emplace_back(size, '\0');
    std::vector<char *> pointers;
    for (std::string &binary : built)
      pointers.push_back(binary.data());
    OPENCL_CHECKED(clGetProgramInfo, value.get(), CL_PROGRAM_BINARIES,
                   pointers.size() * sizeof(char *), pointers.data(), nullptr);
    for (cl_device_id device : devices_of(shim::native_of(context, OPENCL(clReleaseContext)).get()))
      ordered.push_back(
          built.at(std::find(built_for.begin(), built_for.end(), device) - built_for.begin()));
    return ordered;
  }

  std::string symbols() const override {
    // Intel's driver calls a built program with no kernels "not executable".
    auto info = OPENCL(clGetProgramInfo);
    size_t count = 0;
    if (info(value.get(), CL_PROGRAM_NUM_KERNELS, sizeof count, &count, nullptr) ==
            CL_INVALID_PROGRAM_EXECUTABLE ||
        count == 0)
      return {};
    return shim::opencl_text(info, value.get(), CL_PROGRAM_KERNEL_NAMES);
  }

  sycl_shim_kernel *kernel(const char *symbol) const override {
    cl_int status = CL_SUCCESS;
    shim::opencl_ptr<cl_kernel> native(OPENCL(clCreateKernel)(value.get(), symbol, &status),
                                       OPENCL(clReleaseKernel));
    shim::check_opencl(status, "clCreateKernel");
    return new sycl_shim_kernel(sycl::make_kernel<sycl::backend::opencl>(native.get(), context));
  }

  program_ptr value;
  sycl::context context;
};

} // namespace

sycl_shim_result sycl_shim_program_build(const sycl_shim_context *context,
                                         const sycl_shim_source *source, const char *link_options,
                                         sycl_shim_sink log_sink,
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
      program = own(OPENCL(clLinkProgram)(native.get(), 0, nullptr, link_options, 1, &raw, nullptr,
                                          nullptr, &status));
      check_step(status, program.get(), native.get(), log);
    }
    shim::push(log_sink, log);
    *out = new opencl_program(std::move(program), context->value);
  });
}

sycl_shim_program *shim::load_for_opencl(const sycl::context &context, const binaries &all) {
  auto native = native_of(context, OPENCL(clReleaseContext));
  auto devices = devices_of(native.get());
  if (devices.size() != all.size())
    throw std::invalid_argument("the binaries are for another number of devices");
  std::vector<size_t> sizes;
  std::vector<const unsigned char *> pointers;
  for (const auto &[data, size] : all) {
    sizes.push_back(size);
    pointers.push_back(data);
  }
  cl_int status = CL_SUCCESS;
  auto program = own(OPENCL(clCreateProgramWithBinary)(
      native.get(), all.size(), devices.data(), sizes.data(), pointers.data(), nullptr, &status));
  check_opencl(status, "clCreateProgramWithBinary");
  OPENCL_CHECKED(clBuildProgram, program.get(), 0, nullptr, "", nullptr, nullptr);
  return new opencl_program(std::move(program), context);
}

sycl_shim_program *shim::opencl_program_of(const sycl::kernel &kernel) {
  auto native = native_of(kernel, OPENCL(clReleaseKernel));
  auto raw = opencl_value<cl_program>(OPENCL(clGetKernelInfo), native.get(), CL_KERNEL_PROGRAM);
  OPENCL_CHECKED(clRetainProgram, raw);
  return new opencl_program(own(raw), kernel.get_context());
}
