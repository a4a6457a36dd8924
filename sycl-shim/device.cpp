#include "common.hpp"

namespace {

using sycl::info::partition_property;

template <partition_property Property, class Argument>
void partition(const sycl_shim_device *device, const Argument &argument, sycl_shim_sink out) {
  shim::push_handles<sycl_shim_device>(out, device->value.create_sub_devices<Property>(argument));
}

} // namespace

sycl_shim_result sycl_shim_device_info(const sycl_shim_device *device, const char *query,
                                       sycl_shim_sink out) noexcept {
  return shim::guard([&] {
#define X(name)                                                                                    \
  if (std::string_view(query) == #name)                                                            \
    return shim::push(out, device->value.get_info<sycl::info::device::name>());
    SYCL_SHIM_QUERIES_device(X);
#undef X
    throw std::invalid_argument("unknown device query");
  });
}

sycl_shim_result sycl_shim_device_has(const sycl_shim_device *device, const char *aspect,
                                      bool *out) noexcept {
  return shim::guard([&] { *out = device->value.has(shim::value_of<sycl::aspect>(aspect)); });
}

sycl_shim_result sycl_shim_device_uuid(const sycl_shim_device *device,
                                       sycl_shim_sink out) noexcept {
  return shim::guard([&] {
    if (!device->value.has(sycl::aspect::ext_intel_device_info_uuid))
      return;
    const auto uuid = device->value.get_info<sycl::ext::intel::info::device::uuid>();
    out.push(out.state, uuid.data(), uuid.size());
  });
}

sycl_shim_result sycl_shim_device_partition_equally(const sycl_shim_device *device, size_t units,
                                                    sycl_shim_sink out) noexcept {
  return shim::guard([&] { partition<partition_property::partition_equally>(device, units, out); });
}

sycl_shim_result sycl_shim_device_partition_by_counts(const sycl_shim_device *device,
                                                      const size_t *units, size_t count,
                                                      sycl_shim_sink out) noexcept {
  return shim::guard([&] {
    partition<partition_property::partition_by_counts>(device, std::vector(units, units + count),
                                                       out);
  });
}

sycl_shim_result sycl_shim_device_partition_by_domain(const sycl_shim_device *device,
                                                      const char *domain,
                                                      sycl_shim_sink out) noexcept {
  return shim::guard([&] {
    partition<partition_property::partition_by_affinity_domain>(
        device, shim::value_of<sycl::info::partition_affinity_domain>(domain), out);
  });
}

sycl_shim_result sycl_shim_device_can_access_peer(sycl_shim_device *device,
                                                  const sycl_shim_device *peer, bool atomics,
                                                  bool *out) noexcept {
  using sycl::ext::oneapi::peer_access;
  return shim::guard([&] {
    *out = device->value.ext_oneapi_can_access_peer(
        peer->value, atomics ? peer_access::atomics_supported : peer_access::access_supported);
  });
}
