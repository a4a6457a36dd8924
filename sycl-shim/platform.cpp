#include "common.hpp"

sycl_shim_result sycl_shim_platforms(sycl_shim_sink out) noexcept {
  return shim::guard(
      [&] { shim::push_handles<sycl_shim_platform>(out, sycl::platform::get_platforms()); });
}

sycl_shim_result sycl_shim_platform_backend(const sycl_shim_platform *platform,
                                            sycl_shim_sink out) noexcept {
  return shim::guard([&] { shim::push(out, platform->value.get_backend()); });
}

sycl_shim_result sycl_shim_platform_devices(const sycl_shim_platform *platform,
                                            sycl_shim_sink out) noexcept {
  return shim::guard(
      [&] { shim::push_handles<sycl_shim_device>(out, platform->value.get_devices()); });
}

sycl_shim_result sycl_shim_platform_info(const sycl_shim_platform *platform, const char *query,
                                         sycl_shim_sink out) noexcept {
  return shim::guard([&] {
#define X(name)                                                                                    \
  if (std::string_view(query) == #name)                                                            \
    return shim::push(out, platform->value.get_info<sycl::info::platform::name>());
    SYCL_SHIM_QUERIES_platform(X);
#undef X
    throw std::invalid_argument("unknown platform query");
  });
}

sycl_shim_result sycl_shim_platform_default_context(const sycl_shim_platform *platform,
                                                    sycl_shim_context **out) noexcept {
  return shim::guard(
      [&] { *out = new sycl_shim_context(platform->value.khr_get_default_context()); });
}
