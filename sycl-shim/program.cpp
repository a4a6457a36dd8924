#include "program.hpp"

sycl_shim_result sycl_shim_program_load(const sycl_shim_context *context,
                                        const sycl_shim_bytes *binaries, size_t count,
                                        sycl_shim_program **out) noexcept {
  return shim::guard([&] {
    const bool opencl = context->value.get_backend() == sycl::backend::opencl;
    *out = (opencl ? shim::load_for_opencl
                   : shim::load_for_level_zero)(context->value, {binaries, binaries + count});
  });
}

sycl_shim_result sycl_shim_program_of_kernel(const sycl_shim_kernel *kernel,
                                             sycl_shim_program **out) noexcept {
  return shim::guard([&] {
    const bool opencl = kernel->value.get_backend() == sycl::backend::opencl;
    *out = (opencl ? shim::opencl_program_of : shim::level_zero_program_of)(kernel->value);
  });
}

sycl_shim_result sycl_shim_program_binaries(const sycl_shim_program *program,
                                            sycl_shim_sink out) noexcept {
  return shim::guard([&] { shim::push(out, program->binaries()); });
}

sycl_shim_result sycl_shim_program_symbols(const sycl_shim_program *program,
                                           sycl_shim_sink out) noexcept {
  return shim::guard([&] { shim::push(out, program->symbols()); });
}

sycl_shim_result sycl_shim_program_kernel(const sycl_shim_program *program, const char *symbol,
                                          sycl_shim_kernel **out) noexcept {
  return shim::guard([&] { *out = program->kernel(symbol); });
}
