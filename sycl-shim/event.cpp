#include "cuda.hpp"
#include "level_zero.hpp"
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

// A driver may hold commands back until a flush, and nobody may be about to wait.
void flush(cl_event event) {
  auto queue =
      shim::opencl_value<cl_command_queue>(OPENCL(clGetEventInfo), event, CL_EVENT_COMMAND_QUEUE);
  if (queue)
    OPENCL_CHECKED(clFlush, queue);
}

sycl_shim_event_state state_of(const sycl::event &event, bool ask_cuda) {
  using sycl::info::event_command_status;
  auto status = event.get_info<sycl::info::event::command_execution_status>();
  if (status == event_command_status::complete)
    return SYCL_SHIM_EVENT_COMPLETE;
  if (ask_cuda)
    shim::cuda::has_happened(sycl::get_native<sycl::backend::ext_oneapi_cuda>(event));
  return status == event_command_status::running ? SYCL_SHIM_EVENT_RUNNING
                                                 : SYCL_SHIM_EVENT_SUBMITTED;
}

// Negative for a command that failed.
cl_int status_of(cl_event event) {
  return shim::opencl_value<cl_int>(OPENCL(clGetEventInfo), event,
                                    CL_EVENT_COMMAND_EXECUTION_STATUS);
}

} // namespace

shim::opencl_ptr<cl_event> shim::flushed(const sycl_shim_event &event) {
  opencl_ptr<cl_event> native(nullptr, nullptr);
  if (event.opencl) {
    OPENCL_CHECKED(clRetainEvent, event.opencl.get());
    native = {event.opencl.get(), OPENCL(clReleaseEvent)};
  } else if (event.value && event.value->get_backend() == sycl::backend::opencl) {
    // The barrier of an idle queue may have no native event.
    if (auto natives = sycl::get_native<sycl::backend::opencl>(*event.value); !natives.empty())
      native = {natives.front(), OPENCL(clReleaseEvent)};
  }
  if (native)
    flush(native.get());
  return native;
}

sycl::event sycl_shim_event::for_queue(const sycl::queue &queue) const {
  if (value)
    return *value;
  if (cuda)
    return cuda->for_sycl();
  flush(opencl.get());
  return sycl::make_event<sycl::backend::opencl>({opencl.get()}, queue.get_context());
}

sycl_shim_result sycl_shim_event_wait(sycl_shim_event *event) noexcept {
  return shim::guard([&] {
    if (event->value)
      shim::wait_and_throw(*event->value);
    else if (event->cuda)
      event->cuda->wait();
    // Asking is several times as fast as waiting for what has ended.
    else if (cl_event native = event->opencl.get(); status_of(native) != CL_COMPLETE)
      OPENCL_CHECKED(clWaitForEvents, 1, &native);
  });
}

sycl_shim_result sycl_shim_event_status(const sycl_shim_event *event, bool ask_cuda,
                                        sycl_shim_event_state *out) noexcept {
  return shim::guard([&] {
    if (event->value) {
      *out = state_of(*event->value, ask_cuda);
      return;
    }
    if (event->cuda) {
      // CUDA does not tell whether it has started, and the adapter too says that it has.
      *out = event->cuda->has_happened() ? SYCL_SHIM_EVENT_COMPLETE : SYCL_SHIM_EVENT_RUNNING;
      return;
    }
    cl_int status = status_of(event->opencl.get());
    *out = status <= CL_COMPLETE  ? SYCL_SHIM_EVENT_COMPLETE
           : status == CL_RUNNING ? SYCL_SHIM_EVENT_RUNNING
                                  : SYCL_SHIM_EVENT_SUBMITTED;
  });
}

sycl_shim_result sycl_shim_event_outlasts(const sycl_shim_event *event, uint64_t nanoseconds,
                                          bool *out) noexcept {
  constexpr uint32_t not_ready = 1;
  return shim::guard([&] {
    auto native = sycl::get_native<shim::level_zero>(event->value.value());
    *out = shim::level_zero_status("zeEventHostSynchronize", native, nanoseconds) == not_ready;
  });
}

sycl_shim_result sycl_shim_event_times(const sycl_shim_event *event,
                                       sycl_shim_times *out) noexcept {
  namespace profiling = sycl::info::event_profiling;
  return shim::guard([&] {
    if (cl_event native = event->opencl.get()) {
      auto time = [&](cl_profiling_info which) {
        return shim::opencl_value<cl_ulong>(OPENCL(clGetEventProfilingInfo), native, which);
      };
      *out = {time(CL_PROFILING_COMMAND_QUEUED), time(CL_PROFILING_COMMAND_START),
              time(CL_PROFILING_COMMAND_END)};
      return;
    }
    const sycl::event &timed = event->value.value();
    *out = {timed.get_profiling_info<profiling::command_submit>(),
            timed.get_profiling_info<profiling::command_start>(),
            timed.get_profiling_info<profiling::command_end>()};
  });
}

sycl_shim_result sycl_shim_event_notify(const sycl_shim_event *event, void (*callback)(void *),
                                        void *state, bool *out) noexcept {
  return shim::guard([&] {
    *out = false;
    auto native = shim::flushed(*event);
    if (!native)
      return;
    auto pending = std::make_unique<notification>(notification{callback, state});
    OPENCL_CHECKED(clSetEventCallback, native.get(), CL_COMPLETE, deliver, pending.get());
    pending.release();
    *out = true;
  });
}
