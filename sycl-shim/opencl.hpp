// Calls into OpenCL, for what SYCL does not offer.
#pragma once

#include "common.hpp"

namespace shim {

struct opencl_error : std::runtime_error {
  opencl_error(cl_int status, const char *call)
      : runtime_error(std::string(call) + " gave OpenCL error " + std::to_string(status)),
        status(status) {}
  cl_int status;
};

// Drivers give CL_OUT_OF_RESOURCES for many other failures too, so it does not count.
inline bool is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
}

inline void check_opencl(cl_int status, const char *call) {
  if (status != CL_SUCCESS)
    throw opencl_error(status, call);
}

} // namespace shim

#define OPENCL(name)                                                                               \
  ([] {                                                                                            \
    static void *symbol = shim::symbol_of("libOpenCL.so.1", #name);                                \
    return reinterpret_cast<decltype(&name)>(symbol);                                              \
  }())

// Null if the platform of `context` lacks the function.
#define OPENCL_EXTENSION(context, name)                                                            \
  reinterpret_cast<name##_fn>(OPENCL(clGetExtensionFunctionAddressForPlatform)(                    \
      sycl::get_native<sycl::backend::opencl>((context).get_platform()), #name))

#define OPENCL_CHECKED(name, ...) shim::check_opencl(OPENCL(name)(__VA_ARGS__), #name)

namespace shim {

// The OpenCL event behind `event`, if it has one. Its command will run with nobody waiting for it.
opencl_ptr<cl_event> flushed(const sycl_shim_event &event);

// Null if the kernel cannot be launched directly.
std::shared_ptr<opencl_kernel> clone_for_opencl(const sycl::kernel &kernel);
opencl_ptr<cl_event> launch_directly(cl_command_queue queue, opencl_kernel &kernel,
                                     const sycl_shim_range &range,
                                     const sycl_shim_argument *arguments, size_t count);

template <class Handle, class Object>
opencl_ptr<Handle> native_of(const Object &object, cl_int (*release)(Handle)) {
  return {sycl::get_native<sycl::backend::opencl>(object), release};
}

// The answer to a query of variable size. `arguments` are those of `function` up to the size.
template <class T, class Function, class... Arguments>
std::vector<T> opencl_list(Function function, Arguments... arguments) {
  size_t size = 0;
  check_opencl(function(arguments..., 0, nullptr, &size), "a query");
  std::vector<T> list(size / sizeof(T));
  if (size > 0)
    check_opencl(function(arguments..., size, list.data(), nullptr), "a query");
  return list;
}

template <class... Arguments> std::string opencl_text(Arguments... arguments) {
  auto text = opencl_list<char>(arguments...);
  return {text.begin(), std::find(text.begin(), text.end(), '\0')};
}

template <class T, class Function, class... Arguments>
T opencl_value(Function function, Arguments... arguments) {
  T value{};
  check_opencl(function(arguments..., sizeof value, &value, nullptr), "a query");
  return value;
}

} // namespace shim
