// Kernels that lean on SYCL's built-in functions.
#include <sycl/sycl.hpp>

namespace syclx = sycl::ext::oneapi::experimental;
using sycl::ext::oneapi::this_work_item::get_nd_item;

constexpr int group = 256, rounds = 64;

extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclx::nd_range_kernel<1>))
void n_body(float *out, const float *numbers, int len,
            syclx::work_group_memory<sycl::float4[group]> tile) {
  const auto item = get_nd_item<1>();
  const auto *all = reinterpret_cast<const sycl::float4 *>(numbers);
  const sycl::float4 on = all[item.get_global_id(0)];
  float x = 0, y = 0, z = 0;
  for (int start = 0; start < len; start += group) {
    tile[item.get_local_id(0)] = all[start + item.get_local_id(0)];
    sycl::group_barrier(item.get_group());
#pragma unroll 8
    for (int j = 0; j < group; ++j) {
      const sycl::float4 other = tile[j];
      const float dx = other.x() - on.x(), dy = other.y() - on.y(), dz = other.z() - on.z();
      const float inverse = sycl::rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      const float scale = other.w() * inverse * inverse * inverse;
      x += dx * scale, y += dy * scale, z += dz * scale;
    }
    sycl::group_barrier(item.get_group());
  }
  out[item.get_global_id(0)] = x * x + y * y + z * z;
}

// Each round replaces a number by the mean of its sub-group of 32.
extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclx::nd_range_kernel<1>))
void shuffles(float *out, const float *in) {
  const auto item = get_nd_item<1>();
  float value = in[item.get_global_id(0)];
  for (int round = 0; round < rounds; ++round) {
    for (int mask = 16; mask > 0; mask /= 2)
      value += sycl::permute_group_by_xor(item.get_sub_group(), value, mask);
    value /= 32;
  }
  out[item.get_global_id(0)] = value;
}
