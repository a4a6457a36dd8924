// The handle that both kinds of image share.
#pragma once

#include "common.hpp"

struct sycl_shim_opaque final : shim::object {
  sycl_shim_opaque(void *native, std::shared_ptr<void> owner)
      : native(native), owner(std::move(owner)) {}
  // What a kernel takes.
  void *native;
  std::shared_ptr<void> owner;
};
