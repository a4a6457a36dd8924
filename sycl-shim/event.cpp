#include "opencl.hpp"

namespace {

struct notification {
  void (*callback)(void *);
  void *state;
};

void CL_CALLBACK deliver(cl_event, cl_int, void *pointer) noexcept {
  std::unique_ptr<notification> owned(static_cast<notification *>(pointer));
  owned->callback(owned->state);
}

// After a fault on the GPU, the CUDA adapter reports every event as unfinished for ever.
void throw_cuda_fault(const sycl::event &event) {
  constexpr int success = 0, not_ready = 600;
  static auto query = reinterpret_cast<int (*)(CUevent)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), "cuEventQuery"));
  int status = query ? query(sycl::get_native<sycl::backend::ext_oneapi_cuda>(event)) : success;
  if (status != success && status != not_ready)
    throw std::runtime_error("the GPU has failed with CUDA error " + std::to_string(status));
}

} // namespace

sycl_shim_result sycl_shim_event_wait(sycl_shim_event *event) noexcept {
  return shim::guard([&] { shim::wait_and_throw(event->value); });
}

sycl_shim_result sycl_shim_event_status(const sycl_shim_event *event,
                                        sycl_shim_event_state *out) noexcept {
  using sycl::info::event_command_status;
  return shim::guard([&] {
    auto status = event->value.get_info<sycl::info::event::command_execution_status>();
    if (status != event_command_status::complete &&
        event->value.get_backend() == sycl::backend::ext_oneapi_cuda)
      throw_cuda_fault(event->value);
    *out = status == event_command_status::complete  ? SYCL_SHIM_EVENT_COMPLETE
           : status == event_command_status::running ? SYCL_SHIM_EVENT_RUNNING
                                                     : SYCL_SHIM_EVENT_SUBMITTED;
  });
}

sycl_shim_result sycl_shim_event_times(const sycl_shim_event *event,
                                       sycl_shim_times *out) noexcept {
  namespace profiling = sycl::info::event_profiling;
  return shim::guard([&] {
    *out = {event->value.get_profiling_info<profiling::command_submit>(),
            event->value.get_profiling_info<profiling::command_start>(),
            event->value.get_profiling_info<profiling::command_end>()};
  });
}

sycl_shim_result sycl_shim_event_notify(const sycl_shim_event *event, void (*callback)(void *),
                                        void *state, bool *out) noexcept {
  return shim::guard([&] {
    *out = false;
    if (event->value.get_backend() != sycl::backend::opencl)
      return;
    auto release = OPENCL(clReleaseEvent);
    auto natives = sycl::get_native<sycl::backend::opencl>(event->value);
    // The barrier of an idle queue may have no native event.
    if (natives.empty() || !natives.front())
      return;
    shim::opencl_ptr<cl_event> native(natives.front(), release);
    // A driver may hold commands back until a flush, and nobody may be about to wait.
    auto queue = shim::opencl_value<cl_command_queue>(OPENCL(clGetEventInfo), native.get(),
                                                      CL_EVENT_COMMAND_QUEUE);
    if (queue)
      OPENCL_CHECKED(clFlush, queue);
    auto pending = std::make_unique<notification>(notification{callback, state});
    OPENCL_CHECKED(clSetEventCallback, native.get(), CL_COMPLETE, deliver, pending.get());
    pending.release();
    *out = true;
  });
}
