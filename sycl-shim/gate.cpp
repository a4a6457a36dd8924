// Steps that the host carries out, as OpenCL's user events between two markers. SYCL's own host
// tasks share one thread, and the commands behind one have no native events.
#include "opencl.hpp"

namespace {

std::unique_ptr<sycl_shim_event> own(cl_event event) {
  return std::make_unique<sycl_shim_event>(
      shim::opencl_ptr<cl_event>(event, OPENCL(clReleaseEvent)));
}

std::unique_ptr<sycl_shim_event> closed_gate(cl_context context) {
  cl_int status = CL_SUCCESS;
  cl_event event = OPENCL(clCreateUserEvent)(context, &status);
  shim::check_opencl(status, "clCreateUserEvent");
  return own(event);
}

void open_gate(const sycl_shim_event &gate) {
  OPENCL_CHECKED(clSetUserEventStatus, gate.opencl.get(), CL_COMPLETE);
}

std::unique_ptr<sycl_shim_event> marker(cl_command_queue queue,
                                        const std::vector<cl_event> &after) {
  cl_event event = nullptr;
  OPENCL_CHECKED(clEnqueueMarkerWithWaitList, queue, after.size(),
                 after.empty() ? nullptr : after.data(), &event);
  return own(event);
}

} // namespace

sycl_shim_result sycl_shim_queue_gate(sycl_shim_order order, sycl_shim_gated *out) noexcept {
  return shim::guard([&] {
    const sycl::queue &value = order.queue->value;
    auto queue = shim::native_of(value, OPENCL(clReleaseCommandQueue));
    auto context = shim::native_of(value.get_context(), OPENCL(clReleaseContext));
    std::vector<shim::opencl_ptr<cl_event>> owners;
    std::vector<cl_event> after;
    for (size_t i = 0; i < order.after_count; ++i)
      if (auto native = shim::flushed(*order.after[i]))
        after.push_back(owners.emplace_back(std::move(native)).get());
    // With an empty list, a marker would follow all earlier commands.
    std::unique_ptr<sycl_shim_event> nothing;
    if (after.empty() && !value.is_in_order()) {
      open_gate(*(nothing = closed_gate(context.get())));
      after.push_back(nothing->opencl.get());
    }
    auto start = marker(queue.get(), after), gate = closed_gate(context.get());
    try {
      out->end = marker(queue.get(), {gate->opencl.get()}).release();
    } catch (...) {
      open_gate(*gate);
      throw;
    }
    out->start = start.release();
    out->gate = gate.release();
  });
}

sycl_shim_result sycl_shim_gate_open(const sycl_shim_event *gate) noexcept {
  return shim::guard([&] { open_gate(*gate); });
}
