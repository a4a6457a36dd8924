#include "common.hpp"

namespace {

using image = std::vector<std::byte>;

template <sycl::bundle_state State>
std::vector<image> images_of(const sycl::kernel_bundle<State> &bundle) {
  std::vector<image> images;
  for (const auto &each : bundle)
    images.push_back(
        each.template ext_oneapi_get_backend_content<sycl::bundle_state::executable>());
  return images;
}

sycl_shim_bundle *build(sycl::kernel_bundle<sycl::bundle_state::ext_oneapi_source> &source,
                        sycl_shim_strings options, sycl_shim_strings names, sycl_shim_sink log) {
  std::string text;
  auto built =
      syclx::build(source, syclx::properties{syclx::build_options(shim::values_of(options)),
                                             syclx::registered_names(shim::values_of(names)),
                                             syclx::save_log(&text)});
  shim::push(log, text);
  return new sycl_shim_bundle(std::move(built));
}

} // namespace

sycl_shim_result sycl_shim_bundle_build(const sycl_shim_context *context,
                                        const sycl_shim_source *source, sycl_shim_sink log,
                                        sycl_shim_bundle **out) noexcept {
  return shim::guard([&] {
    syclx::include_files headers;
    for (size_t i = 0; i < source->header_names.count; ++i)
      headers.add(source->header_names.items[i], source->header_texts.items[i]);
    auto bundle = syclx::create_kernel_bundle_from_source(
        context->value, syclx::source_language::sycl, source->text, syclx::properties{headers});
    std::unique_ptr<sycl_shim_bundle> built(
        build(bundle, source->options, source->registered_names, log));
    // So it is with `bfloat16`, whose conversions are an image of their own.
    if (auto images = images_of(built->value); std::count(images.begin(), images.end(), image()))
      built->parts = syclx::compile(
          bundle,
          syclx::properties{syclx::build_options(shim::values_of(source->options)),
                            syclx::registered_names(shim::values_of(source->registered_names))});
    *out = built.release();
  });
}

sycl_shim_result sycl_shim_bundle_build_spirv(const sycl_shim_context *context,
                                              sycl_shim_bytes spirv, sycl_shim_strings options,
                                              sycl_shim_sink log, sycl_shim_bundle **out) noexcept {
  return shim::guard([&] {
    auto *start = reinterpret_cast<const std::byte *>(spirv.data);
    auto bundle = syclx::create_kernel_bundle_from_source(
        context->value, syclx::source_language::spirv, std::vector(start, start + spirv.size));
    *out = build(bundle, options, {}, log);
  });
}

sycl_shim_result sycl_shim_bundle_load(const sycl_shim_context *context, sycl_shim_bytes syclbin,
                                       sycl_shim_bundle **out) noexcept {
  return shim::guard([&] {
    std::vector<char> bytes(syclbin.data, syclbin.data + syclbin.size);
    *out = new sycl_shim_bundle(syclx::get_kernel_bundle<sycl::bundle_state::executable>(
        context->value, context->value.get_devices(), sycl::span<char>(bytes)));
  });
}

sycl_shim_result sycl_shim_bundle_images(const sycl_shim_bundle *bundle,
                                         sycl_shim_sink out) noexcept {
  return shim::guard([&] {
    for (const image &bytes : bundle->parts ? images_of(*bundle->parts) : images_of(bundle->value))
      out.push(out.state, bytes.data(), bytes.size());
  });
}

sycl_shim_result sycl_shim_bundle_symbol(sycl_shim_bundle *bundle, const char *name,
                                         sycl_shim_sink out) noexcept {
  return shim::guard([&] {
    if (bundle->value.ext_oneapi_has_kernel(std::string(name)))
      shim::push(out, bundle->value.ext_oneapi_get_raw_kernel_name(std::string(name)));
  });
}

sycl_shim_result sycl_shim_bundle_kernel(sycl_shim_bundle *bundle, const char *name,
                                         sycl_shim_kernel **out) noexcept {
  return shim::guard(
      [&] { *out = new sycl_shim_kernel(bundle->value.ext_oneapi_get_kernel(std::string(name))); });
}
