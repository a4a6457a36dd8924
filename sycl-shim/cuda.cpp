#include "cuda.hpp"

namespace shim::cuda {

namespace {

constexpr int success = 0, out_of_memory = 2, not_ready = 600;
constexpr unsigned without_timing = 2;
constexpr size_t most_spare_events = 2048;

// Without the driver's header, the arguments must have exactly the parameters' types.
#define STATUS(name, ...)                                                                          \
  [](auto... arguments) {                                                                          \
    static auto call =                                                                             \
        reinterpret_cast<int (*)(decltype(arguments)...)>(symbol_of("libcuda.so.1", #name));       \
    return call(arguments...);                                                                     \
  }(__VA_ARGS__)
#define CHECKED(name, ...) check(STATUS(name, __VA_ARGS__), #name)

void check(int status, const char *call) {
  if (status != success)
    throw error(status, call);
}

std::string name_of(int status) {
  const char *name = nullptr;
  return STATUS(cuGetErrorName, status, &name) == success && name
             ? name
             : "CUDA error " + std::to_string(status);
}

CUstream stream_of(const sycl::queue &queue) {
  return sycl::get_native<sycl::backend::ext_oneapi_cuda>(queue);
}

// `get_native` is not declared for CUDA's bundles, though the runtime answers it.
struct image : sycl::detail::device_image_plain {
  static CUmodule module_of(const device_image_plain &any) {
    return reinterpret_cast<CUmodule>((any.*&image::getNative)());
  }
};

} // namespace

error::error(int status, const char *call)
    : runtime_error(std::string(call) + " gave " + name_of(status)),
      lacks_memory(status == out_of_memory) {}

bool has_happened(CUevent event) {
  const int status = STATUS(cuEventQuery, event);
  if (status != success && status != not_ready)
    throw std::runtime_error("the GPU has failed with " + name_of(status));
  return status == success;
}

function function_of(const sycl::kernel &kernel) {
  // A module belongs to one GPU.
  if (kernel.get_context().get_devices().size() != 1)
    return nullptr;
  const std::string name = kernel.get_info<sycl::info::kernel::function_name>();
  for (const auto &part : kernel.get_kernel_bundle())
    if (function found = nullptr;
        STATUS(cuModuleGetFunction, &found, image::module_of(part), name.c_str()) == success)
      return found;
  return nullptr;
}

stream::stream(const sycl::queue &queue) : queue(queue), native(stream_of(queue)) {
  CHECKED(cuStreamGetCtx, native, &context);
  spare.reserve(most_spare_events);
}

stream::~stream() {
  for (CUevent event : spare)
    STATUS(cuEventDestroy_v2, event);
}

// As the adapter does, this leaves the context current.
void stream::make_current() const {
  CUcontext current = nullptr;
  CHECKED(cuCtxGetCurrent, &current);
  if (current != context)
    CHECKED(cuCtxSetCurrent, context);
}

CUevent stream::take_event() {
  CUevent event = nullptr;
  if (std::lock_guard guard(lock); !spare.empty()) {
    event = spare.back();
    spare.pop_back();
  }
  if (!event)
    CHECKED(cuEventCreate, &event, without_timing);
  return event;
}

// The adapter lays out local memory.
bool stream::takes(const sycl_shim_range &range, const sycl_shim_argument *arguments,
                   size_t count) {
  return count <= most_arguments && !(range.offset[0] | range.offset[1] | range.offset[2]) &&
         std::none_of(arguments, arguments + count, [](const sycl_shim_argument &argument) {
           return argument.kind == SYCL_SHIM_ARGUMENT_LOCAL;
         });
}

marker stream::launch(function kernel, const sycl_shim_range &range,
                      const sycl_shim_argument *arguments, size_t count) {
  // CUDA puts the fastest dimension first.
  unsigned groups[3] = {1, 1, 1}, local[3] = {1, 1, 1};
  for (size_t axis = 0; axis < range.dimensions; ++axis) {
    const size_t from = range.dimensions - 1 - axis, along = range.global[from] / range.local[from];
    groups[axis] = std::min<size_t>(along, UINT_MAX);
    local[axis] = std::min<size_t>(range.local[from], UINT_MAX);
  }
  const void *values[most_arguments];
  for (size_t i = 0; i < count; ++i)
    values[i] =
        arguments[i].kind == SYCL_SHIM_ARGUMENT_POINTER ? &arguments[i].data : arguments[i].data;

  make_current();
  marker end(shared_from_this(), take_event());
  CHECKED(cuLaunchKernel, kernel, groups[0], groups[1], groups[2], local[0], local[1], local[2], 0u,
          native, &values[0], static_cast<void **>(nullptr));
  if (const int status = STATUS(cuEventRecord, end.event, native); status != success) {
    // Nothing may be running of a command whose call fails.
    STATUS(cuStreamSynchronize, native);
    throw error(status, "cuEventRecord");
  }
  return end;
}

void stream::follow(const marker &other) {
  make_current();
  CHECKED(cuStreamWaitEvent, native, other.event, 0u);
}

void stream::finish() {
  make_current();
  CHECKED(cuStreamSynchronize, native);
}

marker::~marker() {
  if (!owner)
    return;
  if (std::lock_guard guard(owner->lock); owner->spare.size() < most_spare_events)
    owner->spare.push_back(event);
  else
    STATUS(cuEventDestroy_v2, event);
}

void marker::wait() const { CHECKED(cuEventSynchronize, event); }

bool marker::has_happened() const { return cuda::has_happened(event); }

// The adapter crashes on a barrier behind an event that `make_event` has wrapped. A barrier of the
// marker's own queue would also follow the commands since, so a second queue makes one.
sycl::event marker::for_sycl() const {
  std::lock_guard guard(owner->lock);
  if (!owner->bridge)
    owner->bridge.emplace(owner->queue.get_context(), owner->queue.get_device(), on_async_errors,
                          sycl::property_list{sycl::property::queue::in_order()});
  CHECKED(cuStreamWaitEvent, stream_of(*owner->bridge), event, 0u);
  return owner->bridge->submit([](sycl::handler &handler) { handler.ext_oneapi_barrier(); });
}

} // namespace shim::cuda
