// Images and samplers, through sycl_ext_oneapi_bindless_images.
#include "image.hpp"

namespace {
namespace bindless {

constexpr auto opaque_memory = syclx::image_memory_handle_type::opaque_handle;

syclx::image_descriptor describe(uint32_t dimensions, const size_t *size, sycl_shim_format format) {
  using sycl::image_channel_type;
  constexpr image_channel_type types[] = {
      image_channel_type::unorm_int8, image_channel_type::unsigned_int32, image_channel_type::fp32};
  // A side of 0 is one that the image does not have.
  return {sycl::range<3>(size[0], dimensions > 1 ? size[1] : 0, dimensions > 2 ? size[2] : 0),
          format.channels, types[format.type]};
}

// An image's pixels, which its handles share.
struct memory {
  memory(const syclx::image_descriptor &shape, const sycl::device &device,
         const sycl::context &context)
      : shape(shape), device(device), context(context),
        pixels(syclx::alloc_image_mem(shape, device, context)) {}
  memory(const memory &) = delete;

  ~memory() {
    try {
      syclx::free_image_mem(pixels, shape.type, device, context);
    } catch (...) {
      // Nothing is left to do but to leak it.
    }
  }

  syclx::image_descriptor shape;
  sycl::device device;
  sycl::context context;
  syclx::image_mem_handle pixels;
};

template <class Handle> struct view {
  // Takes a sampler or nothing.
  template <class... Sampler>
  explicit view(std::shared_ptr<memory> shared, const Sampler &...sampler)
      : of(std::move(shared)),
        handle(syclx::create_image(of->pixels, sampler..., of->shape, of->device, of->context)) {}
  view(const view &) = delete;

  ~view() {
    try {
      // The CUDA adapter of 2025.3 destroys a handle in whichever CUDA context the thread has, and
      // a new thread has none. This query gives it the device's.
      syclx::is_image_handle_supported<Handle>(of->shape, opaque_memory, of->device, of->context);
      syclx::destroy_image_handle(handle, of->device, of->context);
    } catch (...) {
      // Nothing is left to do but to leak it.
    }
  }

  std::shared_ptr<memory> of;
  Handle handle;
};

template <class Handle, class... Arguments> sycl_shim_opaque *make(const Arguments &...arguments) {
  auto made = std::make_shared<view<Handle>>(arguments...);
  return new sycl_shim_opaque(reinterpret_cast<void *>(made->handle.raw_handle), made);
}

const std::shared_ptr<memory> &memory_of(const sycl_shim_opaque *image) {
  return static_cast<view<syclx::unsampled_image_handle> *>(image->owner.get())->of;
}

sycl::range<3> range_of(const size_t *numbers) { return {numbers[0], numbers[1], numbers[2]}; }

} // namespace bindless
} // namespace

sycl_shim_result sycl_shim_bindless_supported(const sycl_shim_context *context,
                                              const sycl_shim_device *device, uint32_t dimensions,
                                              sycl_shim_format format, bool *out) noexcept {
  return shim::guard([&] {
    constexpr size_t size[] = {1, 1, 1};
    auto shape = bindless::describe(dimensions, size, format);
    *out = syclx::is_image_handle_supported<syclx::unsampled_image_handle>(
               shape, bindless::opaque_memory, device->value, context->value) &&
           syclx::is_image_handle_supported<syclx::sampled_image_handle>(
               shape, bindless::opaque_memory, device->value, context->value);
  });
}

sycl_shim_result sycl_shim_bindless_create(const sycl_shim_context *context,
                                           const sycl_shim_device *device, uint32_t dimensions,
                                           const size_t *size, sycl_shim_format format,
                                           sycl_shim_opaque **out) noexcept {
  return shim::guard([&] {
    *out = bindless::make<syclx::unsampled_image_handle>(std::make_shared<bindless::memory>(
        bindless::describe(dimensions, size, format), device->value, context->value));
  });
}

sycl_shim_result sycl_shim_bindless_sample(const sycl_shim_opaque *image, bool normalized,
                                           sycl_shim_addressing addressing, bool linear,
                                           sycl_shim_opaque **out) noexcept {
  using sycl::addressing_mode;
  using coordinates = sycl::coordinate_normalization_mode;
  return shim::guard([&] {
    constexpr addressing_mode modes[] = {addressing_mode::none, addressing_mode::clamp_to_edge,
                                         addressing_mode::clamp, addressing_mode::repeat,
                                         addressing_mode::mirrored_repeat};
    syclx::bindless_image_sampler sampler(
        modes[addressing], normalized ? coordinates::normalized : coordinates::unnormalized,
        linear ? sycl::filtering_mode::linear : sycl::filtering_mode::nearest);
    *out = bindless::make<syclx::sampled_image_handle>(bindless::memory_of(image), sampler);
  });
}

sycl_shim_result sycl_shim_queue_bindless(sycl_shim_queue *queue,
                                          const sycl_shim_image_command *command) noexcept {
  return shim::guard([&] {
    if (command->operation == SYCL_SHIM_IMAGE_FILL)
      throw sycl::exception(sycl::errc::feature_not_supported, "bindless images have no fill");
    const bindless::memory &image = *bindless::memory_of(command->image);
    const sycl::range<3> zero(0, 0, 0), origin = bindless::range_of(command->origin),
                                        size = bindless::range_of(command->size);
    queue->value.submit([&](sycl::handler &handler) {
      if (command->operation == SYCL_SHIM_IMAGE_READ) {
        handler.ext_oneapi_copy(image.pixels, origin, image.shape, command->host, zero, size, size);
      } else if (command->operation == SYCL_SHIM_IMAGE_WRITE) {
        handler.ext_oneapi_copy(command->host, zero, size, image.pixels, origin, image.shape, size);
      } else {
        const bindless::memory &target = *bindless::memory_of(command->target);
        handler.ext_oneapi_copy(image.pixels, origin, image.shape, target.pixels,
                                bindless::range_of(command->target_origin), target.shape, size);
      }
    });
  });
}
