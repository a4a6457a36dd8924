// Calls into OpenCL, for what SYCL does not offer.
#pragma once

#include "common.hpp"

#include <sycl/backend/opencl.hpp>

#include <dlfcn.h>

namespace shim {

// The shim does not link OpenCL, which a machine with only another backend lacks. Whenever an
// OpenCL object exists, the runtime has loaded the library already.
inline void *opencl_symbol(const char *name) {
  void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD);
  void *symbol = library ? dlsym(library, name) : nullptr;
  if (!symbol)
    throw sycl::exception(sycl::errc::feature_not_supported, std::string(name) + " is missing");
  return symbol;
}

inline void check_opencl(cl_int status, const char *call) {
  if (status != CL_SUCCESS)
    throw std::runtime_error(std::string(call) + " gave OpenCL error " + std::to_string(status));
}

} // namespace shim

#define OPENCL(name)                                                                               \
  ([] {                                                                                            \
    static void *symbol = shim::opencl_symbol(#name);                                              \
    return reinterpret_cast<decltype(&name)>(symbol);                                              \
  }())

#define OPENCL_CHECKED(name, ...) shim::check_opencl(OPENCL(name)(__VA_ARGS__), #name)

namespace shim {

// Owns one reference to an OpenCL object.
template <class Handle>
using opencl_ptr = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

} // namespace shim
