// A box blur, for bindless images if BINDLESS is 1, and otherwise for OpenCL's.
#include <sycl/sycl.hpp>

namespace syclx = sycl::ext::oneapi::experimental;

// This work-item's pixel. SYCL's last dimension is the fastest, so that one is x.
static sycl::int2 here() {
  auto item = sycl::ext::oneapi::this_work_item::get_nd_item<2>();
  return {int(item.get_global_id(1)), int(item.get_global_id(0))};
}

template <class Sample> sycl::float4 mean_around(sycl::int2 at, Sample sample) {
  sycl::float4 sum(0.0f);
  for (int y = -RADIUS; y <= RADIUS; ++y)
    for (int x = -RADIUS; x <= RADIUS; ++x)
      sum += sample(sycl::float2(at.x() + x + 0.5f, at.y() + y + 0.5f));
  return sum / float((2 * RADIUS + 1) * (2 * RADIUS + 1));
}

#if BINDLESS

extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclx::nd_range_kernel<2>))
void blur(syclx::sampled_image_handle from, syclx::unsampled_image_handle to) {
  sycl::float4 mean = mean_around(
      here(), [&](sycl::float2 at) { return syclx::sample_image<sycl::float4>(from, at); });
  // An unsampled handle converts nothing, so it takes the bytes themselves.
  syclx::write_image(to, here(),
                     (mean * 255.0f + 0.5f).convert<uint8_t, sycl::rounding_mode::rtz>());
}

#else

template <sycl::access::mode Mode>
using picture = sycl::accessor<sycl::float4, 2, Mode, sycl::access::target::image>;

extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclx::nd_range_kernel<2>))
void blur(picture<sycl::access::mode::read> from, sycl::sampler sampler,
          picture<sycl::access::mode::write> to) {
  to.write(here(), mean_around(here(), [&](sycl::float2 at) { return from.read(at, sampler); }));
}

#endif
