// Calls into Level Zero. No toolchain has its header, so its numbers and layouts are written out as
// its specification has them.
#pragma once

#include "common.hpp"

#include <sycl/ext/oneapi/backend/level_zero.hpp>

namespace shim {

constexpr auto level_zero = sycl::backend::ext_oneapi_level_zero;

// The arguments must have exactly the parameters' types.
template <class... Arguments> uint32_t level_zero_status(const char *name, Arguments... arguments) {
  return reinterpret_cast<uint32_t (*)(Arguments...)>(symbol_of("libze_loader.so.1", name))(
      arguments...);
}

template <class... Arguments> void call_level_zero(const char *name, Arguments... arguments) {
  if (const uint32_t status = level_zero_status(name, arguments...))
    throw std::runtime_error(std::string(name) + " gave Level Zero error " +
                             std::to_string(status));
}

} // namespace shim
