// Level Zero's modules.
#include "level_zero.hpp"
#include "program.hpp"

namespace {

using shim::call_level_zero, shim::level_zero;

constexpr auto transfer = sycl::ext::oneapi::level_zero::ownership::transfer;

struct module_description {
  uint32_t type = 0x1b;
  const void *next = nullptr;
  uint32_t native_format = 1;
  size_t size = 0;
  const uint8_t *data = nullptr;
  const char *options = "";
  const void *constants = nullptr;
};

struct kernel_description {
  uint32_t type = 0x1d;
  const void *next = nullptr;
  uint32_t flags = 0;
  const char *name = nullptr;
};

std::vector<const char *> kernels_in(ze_module_handle_t module) {
  uint32_t count = 0;
  call_level_zero("zeModuleGetKernelNames", module, &count, nullptr);
  std::vector<const char *> names(count);
  call_level_zero("zeModuleGetKernelNames", module, &count, names.data());
  return names;
}

// A module is for one device, and its bundle keeps it.
struct device_module {
  sycl::device device;
  ze_module_handle_t module;
  shim::executable bundle;
};

struct level_zero_program final : sycl_shim_program {
  explicit level_zero_program(std::vector<device_module> modules) : modules(std::move(modules)) {}

  std::vector<std::string> binaries() const override {
    const device_module &first = modules.at(0);
    size_t size = 0;
    call_level_zero("zeModuleGetNativeBinary", first.module, &size, nullptr);
    std::string binary(size, '\0');
    call_level_zero("zeModuleGetNativeBinary", first.module, &size, binary.data());
    return std::vector(first.bundle.get_context().get_devices().size(), binary);
  }

  std::string symbols() const override {
    std::string all;
    for (const char *name : kernels_in(modules.at(0).module))
      all += name + std::string(";");
    return all;
  }

  sycl_shim_kernel *kernel(const char *symbol) const override {
    kernel_description description;
    description.name = symbol;
    std::unordered_map<sycl::device, sycl::kernel> all;
    for (const auto &[device, module, bundle] : modules) {
      ze_kernel_handle_t native = nullptr;
      call_level_zero("zeKernelCreate", module, &description, &native);
      all.emplace(device,
                  sycl::make_kernel<level_zero>({bundle, native, transfer}, bundle.get_context()));
    }
    auto *kernel = new sycl_shim_kernel(all.extract(modules.at(0).device).mapped());
    kernel->elsewhere = std::move(all);
    return kernel;
  }

  std::vector<device_module> modules;
};

} // namespace

sycl_shim_program *shim::load_for_level_zero(const sycl::context &context, const binaries &all) {
  std::vector<device_module> modules;
  for (const sycl::device &device : context.get_devices()) {
    module_description description;
    description.data = all.at(modules.size()).data;
    description.size = all.at(modules.size()).size;
    ze_module_handle_t module = nullptr;
    call_level_zero("zeModuleCreate", sycl::get_native<level_zero>(context),
                    sycl::get_native<level_zero>(device), &description, &module, nullptr);
    modules.push_back({device, module,
                       sycl::make_kernel_bundle<level_zero, sycl::bundle_state::executable>(
                           {module, transfer}, context)});
  }
  return new level_zero_program(std::move(modules));
}

sycl_shim_program *shim::level_zero_program_of(const sycl::kernel &kernel) {
  const auto name = kernel.get_info<sycl::info::kernel::function_name>();
  const auto bundle = kernel.get_kernel_bundle();
  for (ze_module_handle_t module : sycl::get_native<level_zero>(bundle))
    if (auto names = kernels_in(module); std::count(names.begin(), names.end(), name))
      return new level_zero_program({{bundle.get_devices().at(0), module, bundle}});
  throw std::invalid_argument("no module has this kernel");
}
