// The bodies of `groups.rs`, with no checks.
#include <sycl/ext/oneapi/work_group_static.hpp>
#include <sycl/sycl.hpp>

namespace syclx = sycl::ext::oneapi::experimental;
using sycl::ext::oneapi::this_work_item::get_nd_item;

#define KERNEL(dimensions)                                                                         \
  extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclx::nd_range_kernel<dimensions>))

constexpr size_t side = 16, group = 256;

struct four {
  float at[4];
};

syclx::work_group_static<float[side * side]> left, right, turned;
syclx::work_group_static<four[group]> bodies;

KERNEL(2) void product(float *out, const float *a, size_t n) {
  const auto item = get_nd_item<2>();
  const size_t y = item.get_global_id(0), x = item.get_global_id(1);
  const size_t row = item.get_local_id(0), column = item.get_local_id(1);
  const float *b = a + n * n;
  float sum = 0;
  for (size_t k = 0; k < n; k += side) {
    left[row * side + column] = a[y * n + k + column];
    right[row * side + column] = b[(k + row) * n + x];
    sycl::group_barrier(item.get_group());
#pragma unroll
    for (size_t j = 0; j < side; ++j)
      sum += left[row * side + j] * right[j * side + column];
    sycl::group_barrier(item.get_group());
  }
  out[y * n + x] = sum;
}

KERNEL(1) void n_body(float *out, const float *numbers, size_t n) {
  const auto item = get_nd_item<1>();
  const auto *all = reinterpret_cast<const four *>(numbers);
  const four on = all[item.get_global_id(0)];
  float x = 0, y = 0, z = 0;
  for (size_t start = 0; start < n; start += group) {
    bodies[item.get_local_id(0)] = all[start + item.get_local_id(0)];
    sycl::group_barrier(item.get_group());
    for (size_t j = 0; j < group; ++j) {
      const four other = bodies[j];
      const float dx = other.at[0] - on.at[0], dy = other.at[1] - on.at[1],
                  dz = other.at[2] - on.at[2];
      const float square = dx * dx + dy * dy + dz * dz + 0.01f;
      const float scale = other.at[3] / (square * sycl::sqrt(square));
      x += dx * scale, y += dy * scale, z += dz * scale;
    }
    sycl::group_barrier(item.get_group());
  }
  out[item.get_global_id(0)] = x * x + y * y + z * z;
}

KERNEL(2) void transpose(float *out, const float *a, size_t n) {
  const auto item = get_nd_item<2>();
  const size_t y = item.get_local_id(0), x = item.get_local_id(1);
  turned[y * side + x] = a[(item.get_group(1) * side + y) * n + item.get_group(0) * side + x];
  sycl::group_barrier(item.get_group());
  out[item.get_global_id(0) * n + item.get_global_id(1)] = turned[x * side + y];
}

KERNEL(1) void softmax(float *out, const float *a, size_t) {
  const auto item = get_nd_item<1>();
  const float *x = a + 4 * item.get_global_id(0);
  const float own = sycl::fmax(sycl::fmax(x[0], x[1]), sycl::fmax(x[2], x[3]));
  const float most = sycl::reduce_over_group(item.get_group(), own, sycl::maximum<>());
  float powers[4];
#pragma unroll
  for (int k = 0; k < 4; ++k)
    powers[k] = sycl::exp(x[k] - most);
  const float sum = sycl::reduce_over_group(
      item.get_group(), powers[0] + powers[1] + powers[2] + powers[3], sycl::plus<>());
#pragma unroll
  for (int k = 0; k < 4; ++k)
    out[4 * item.get_global_id(0) + k] = powers[k] / sum;
}
