// A driver's own program, whose binaries can be had and loaded again. SYCL offers neither.
#pragma once

#include "common.hpp"

struct sycl_shim_program : shim::object {
  // One for each device of the context.
  virtual std::vector<std::string> binaries() const = 0;
  // Separated by semicolons.
  virtual std::string symbols() const = 0;
  virtual sycl_shim_kernel *kernel(const char *symbol) const = 0;
};

namespace shim {

using binaries = std::vector<sycl_shim_bytes>;

sycl_shim_program *load_for_opencl(const sycl::context &context, const binaries &all);
sycl_shim_program *load_for_level_zero(const sycl::context &context, const binaries &all);
sycl_shim_program *opencl_program_of(const sycl::kernel &kernel);
sycl_shim_program *level_zero_program_of(const sycl::kernel &kernel);

} // namespace shim
