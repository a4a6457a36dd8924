// Images and samplers, through OpenCL. SYCL's own belong to its buffer model, whose destructors
// block and whose dependencies the caller cannot see.
#include "image.hpp"
#include "opencl.hpp"

namespace {

constexpr cl_mem_object_type image_types[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                              CL_MEM_OBJECT_IMAGE3D};

cl_image_format format_of(sycl_shim_format format) {
  constexpr cl_channel_type types[] = {CL_UNORM_INT8, CL_UNSIGNED_INT32, CL_FLOAT};
  return {format.channels == 1 ? cl_channel_order(CL_R) : cl_channel_order(CL_RGBA),
          types[format.type]};
}

template <class Handle> sycl_shim_opaque *own(Handle native, cl_int (*release)(Handle)) {
  return new sycl_shim_opaque(native, shim::opencl_ptr<Handle>(native, release));
}

cl_mem memory_of(const sycl_shim_opaque *image) { return static_cast<cl_mem>(image->native); }

} // namespace

sycl_shim_result sycl_shim_image_supported(const sycl_shim_context *context, uint32_t dimensions,
                                           sycl_shim_format format, bool *out) noexcept {
  return shim::guard([&] {
    auto native = shim::native_of(context->value, OPENCL(clReleaseContext));
    auto type = image_types[dimensions - 1];
    cl_uint count = 0;
    OPENCL_CHECKED(clGetSupportedImageFormats, native.get(), CL_MEM_READ_WRITE, type, 0, nullptr,
                   &count);
    std::vector<cl_image_format> formats(count);
    if (count > 0)
      OPENCL_CHECKED(clGetSupportedImageFormats, native.get(), CL_MEM_READ_WRITE, type, count,
                     formats.data(), nullptr);
    auto wanted = format_of(format);
    *out = std::any_of(formats.begin(), formats.end(), [&](cl_image_format known) {
      return known.image_channel_order == wanted.image_channel_order &&
             known.image_channel_data_type == wanted.image_channel_data_type;
    });
  });
}

sycl_shim_result sycl_shim_image_create(const sycl_shim_context *context, uint32_t dimensions,
                                        const size_t *size, sycl_shim_format format,
                                        sycl_shim_opaque **out) noexcept {
  return shim::guard([&] {
    cl_image_desc shape{};
    shape.image_type = image_types[dimensions - 1];
    shape.image_width = size[0];
    shape.image_height = size[1];
    shape.image_depth = size[2];
    auto native_format = format_of(format);
    cl_int status = CL_SUCCESS;
    cl_mem image =
        OPENCL(clCreateImage)(shim::native_of(context->value, OPENCL(clReleaseContext)).get(),
                              CL_MEM_READ_WRITE, &native_format, &shape, nullptr, &status);
    // Memory is the only resource that an image takes.
    if (status == CL_OUT_OF_RESOURCES)
      status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    shim::check_opencl(status, "clCreateImage");
    *out = own(image, OPENCL(clReleaseMemObject));
  });
}

sycl_shim_result sycl_shim_sampler_create(const sycl_shim_context *context, bool normalized,
                                          sycl_shim_addressing addressing, bool linear,
                                          sycl_shim_opaque **out) noexcept {
  return shim::guard([&] {
    constexpr cl_addressing_mode modes[] = {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                            CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                            CL_ADDRESS_MIRRORED_REPEAT};
    const cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                                normalized,
                                                CL_SAMPLER_ADDRESSING_MODE,
                                                modes[addressing],
                                                CL_SAMPLER_FILTER_MODE,
                                                linear ? cl_filter_mode(CL_FILTER_LINEAR)
                                                       : cl_filter_mode(CL_FILTER_NEAREST),
                                                0};
    cl_int status = CL_SUCCESS;
    cl_sampler sampler = OPENCL(clCreateSamplerWithProperties)(
        shim::native_of(context->value, OPENCL(clReleaseContext)).get(), properties, &status);
    shim::check_opencl(status, "clCreateSamplerWithProperties");
    *out = own(sampler, OPENCL(clReleaseSampler));
  });
}

void *sycl_shim_opaque_native(const sycl_shim_opaque *opaque) noexcept { return opaque->native; }

sycl_shim_result sycl_shim_queue_image(sycl_shim_queue *queue,
                                       const sycl_shim_image_command *command,
                                       sycl_shim_event **out) noexcept {
  return shim::enqueue(out, [&] {
    auto release = OPENCL(clReleaseEvent);
    auto owner = shim::native_of(queue->value, OPENCL(clReleaseCommandQueue));
    const auto &[operation, image, origin, size, host, target, target_origin] = *command;
    cl_command_queue native = owner.get();
    cl_event event = nullptr;
    switch (operation) {
    case SYCL_SHIM_IMAGE_READ:
      OPENCL_CHECKED(clEnqueueReadImage, native, memory_of(image), CL_FALSE, origin, size, 0, 0,
                     host, 0, nullptr, &event);
      break;
    case SYCL_SHIM_IMAGE_WRITE:
      OPENCL_CHECKED(clEnqueueWriteImage, native, memory_of(image), CL_FALSE, origin, size, 0, 0,
                     host, 0, nullptr, &event);
      break;
    case SYCL_SHIM_IMAGE_FILL:
      OPENCL_CHECKED(clEnqueueFillImage, native, memory_of(image), host, origin, size, 0, nullptr,
                     &event);
      break;
    case SYCL_SHIM_IMAGE_COPY:
      OPENCL_CHECKED(clEnqueueCopyImage, native, memory_of(image), memory_of(target), origin,
                     target_origin, size, 0, nullptr, &event);
      break;
    }
    return shim::opencl_ptr<cl_event>(event, release);
  });
}
