#include "cuda.hpp"
#include "opencl.hpp"

namespace {

std::vector<sycl::event> events_before(const sycl_shim_order &order) {
  std::vector<sycl::event> events;
  for (size_t i = 0; i < order.after_count; ++i) {
    if (const sycl_shim_event &event = *order.after[i]; event.cuda && order.queue->cuda)
      order.queue->cuda->follow(*event.cuda);
    else
      events.push_back(event.for_queue(order.queue->value));
  }
  return events;
}

template <class Group>
sycl_shim_result submit(const sycl_shim_order &order, sycl_shim_event **out, Group &&group) {
  if (order.draft)
    return shim::guard([&] {
      auto &[graph, last, kernel_locks] = order.draft->value;
      last = last ? graph.add(group, {syclx::property::node::depends_on(*last)}) : graph.add(group);
    });
  return shim::enqueue(out, [&] {
    auto events = events_before(order);
    return order.queue->value.submit([&](sycl::handler &handler) {
      handler.depends_on(events);
      group(handler);
    });
  });
}

void set_argument(sycl::handler &handler, int index, const sycl_shim_argument &argument) {
  switch (argument.kind) {
  case SYCL_SHIM_ARGUMENT_VALUE:
    return handler.set_arg(index, syclx::raw_kernel_arg(argument.data, argument.size));
  case SYCL_SHIM_ARGUMENT_POINTER:
    // OpenCL rejects a pointer given as raw bytes.
    return handler.set_arg(index, const_cast<void *>(argument.data));
  case SYCL_SHIM_ARGUMENT_LOCAL:
    syclx::work_group_memory<char[]> memory(argument.size, handler);
    return handler.set_arg(index, memory);
  }
}

template <int Dimensions> sycl::nd_range<Dimensions> nd_range_of(const sycl_shim_range &range) {
  sycl::range<Dimensions> global, local;
  sycl::id<Dimensions> offset;
  for (int i = 0; i < Dimensions; ++i) {
    global[i] = range.global[i];
    local[i] = range.local[i];
    offset[i] = range.offset[i];
  }
  // SYCL 2020 deprecates offsets, but OpenCL C kernels have them.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  return {global, local, offset};
#pragma GCC diagnostic pop
}

} // namespace

sycl_shim_result sycl_shim_queue_create(const sycl_shim_context *context,
                                        const sycl_shim_device *device,
                                        sycl_shim_queue_options options,
                                        sycl_shim_queue **out) noexcept {
  return shim::guard([&] {
    const auto [in_order, profiling, direct, fills_for_barriers, immortal] = options;
    sycl::property::queue::in_order ordered;
    sycl::property::queue::enable_profiling profiled;
    sycl::property_list properties = in_order && profiling ? sycl::property_list{ordered, profiled}
                                     : in_order            ? sycl::property_list{ordered}
                                     : profiling           ? sycl::property_list{profiled}
                                                           : sycl::property_list{};
    auto queue = std::make_unique<sycl_shim_queue>(
        sycl::queue(context->value, device->value, shim::on_async_errors, properties));
    if (direct && queue->value.get_backend() == sycl::backend::ext_oneapi_cuda)
      queue->cuda = std::make_shared<shim::cuda::stream>(queue->value);
    else if (direct)
      queue->opencl = shim::native_of(queue->value, OPENCL(clReleaseCommandQueue));
    if (fills_for_barriers) {
      void *byte = sycl::malloc_device(1, queue->value);
      if (!byte)
        throw std::bad_alloc();
      queue->barrier_byte = {byte, [owner = context->value](void *own) {
                               sycl_shim_error_release(
                                   shim::guard([&] { sycl::free(own, owner); }));
                             }};
    }
    // This takes a reference, which is never given back.
    if (immortal)
      sycl::get_native<sycl::backend::opencl>(queue->value);
    *out = queue.release();
  });
}

sycl_shim_result sycl_shim_queue_wait(sycl_shim_queue *queue) noexcept {
  return shim::guard([&] {
    if (queue->opencl)
      OPENCL_CHECKED(clFinish, queue->opencl.get());
    if (queue->cuda)
      queue->cuda->finish();
    queue->value.wait();
  });
}

sycl_shim_result sycl_shim_queue_barrier(sycl_shim_order order, sycl_shim_event **out) noexcept {
  if (void *byte = order.queue->barrier_byte.get())
    return sycl_shim_queue_memset(order, byte, 0, 1, out);
  // Not the form with a wait list: given an empty one, 2026.2 completes it at once.
  return submit(order, out, [](sycl::handler &handler) { handler.ext_oneapi_barrier(); });
}

sycl_shim_result sycl_shim_queue_memcpy(sycl_shim_order order, void *destination,
                                        const void *source, size_t size,
                                        sycl_shim_event **out) noexcept {
  if (order.draft)
    return submit(order, out,
                  [&](sycl::handler &handler) { handler.memcpy(destination, source, size); });
  return shim::enqueue(out, [&] {
    return order.queue->value.memcpy(destination, source, size, events_before(order));
  });
}

sycl_shim_result sycl_shim_queue_memset(sycl_shim_order order, void *destination, uint8_t byte,
                                        size_t size, sycl_shim_event **out) noexcept {
  if (order.draft)
    return submit(order, out,
                  [&](sycl::handler &handler) { handler.memset(destination, byte, size); });
  return shim::enqueue(out, [&] {
    return order.queue->value.memset(destination, byte, size, events_before(order));
  });
}

sycl_shim_result sycl_shim_queue_launch(sycl_shim_order order, const sycl_shim_kernel *kernel,
                                        const sycl_shim_range *range,
                                        const sycl_shim_argument *arguments, size_t count,
                                        sycl_shim_event **out) noexcept {
  const sycl_shim_queue &queue = *order.queue;
  const bool plain = !order.draft && order.after_count == 0;
  if (plain && queue.opencl && kernel->opencl)
    return shim::enqueue(out, [&] {
      return shim::launch_directly(queue.opencl.get(), *kernel->opencl, *range, arguments, count);
    });
  if (plain && queue.cuda && kernel->cuda && queue.cuda->takes(*range, arguments, count))
    return shim::enqueue(
        out, [&] { return queue.cuda->launch(kernel->cuda, *range, arguments, count); });
  std::lock_guard lock(kernel->arguments);
  return submit(order, out, [&](sycl::handler &handler) {
    const sycl::kernel &chosen =
        kernel->elsewhere.empty() ? kernel->value : kernel->on(queue.value.get_device());
    if (order.draft)
      order.draft->value.kernel_locks.insert(&kernel->arguments);
    for (size_t i = 0; i < count; ++i)
      set_argument(handler, static_cast<int>(i), arguments[i]);
    if (range->dimensions == 1)
      handler.parallel_for(nd_range_of<1>(*range), chosen);
    else if (range->dimensions == 2)
      handler.parallel_for(nd_range_of<2>(*range), chosen);
    else
      handler.parallel_for(nd_range_of<3>(*range), chosen);
  });
}

sycl_shim_result sycl_shim_queue_hint(sycl_shim_order order, const void *start, size_t size,
                                      sycl_shim_hint hint, sycl_shim_event **out) noexcept {
  // SYCL leaves the numbers to the implementation. DPC++ takes Unified Runtime's flags.
  constexpr int advice[] = {
      0, UR_USM_ADVICE_FLAG_SET_READ_MOSTLY, UR_USM_ADVICE_FLAG_CLEAR_READ_MOSTLY,
      UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION, UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION};
  return submit(order, out, [&](sycl::handler &handler) {
    if (hint == SYCL_SHIM_HINT_PREFETCH)
      handler.prefetch(start, size);
    else
      handler.mem_advise(start, size, advice[hint]);
  });
}

sycl_shim_result sycl_shim_queue_graph(sycl_shim_order order, const sycl_shim_graph *graph,
                                       sycl_shim_event **out) noexcept {
  return submit(order, out,
                [&](sycl::handler &handler) { handler.ext_oneapi_graph(graph->value); });
}

sycl_shim_result sycl_shim_queue_call(sycl_shim_queue *queue,
                                      void (*function)(void *const *, void *), void **arguments,
                                      size_t queue_at, void *result, bool wait) noexcept {
  auto run = [](auto body) { return shim::guard([&] { shim::throwing_async_errors(body); }); };
  const sycl_shim_result called = run([&] {
    sycl::queue copy = queue->value;
    arguments[queue_at] = &copy;
    function(arguments, result);
  });
  // What it enqueued before it threw must end too.
  const sycl_shim_result waited = wait ? run([&] { queue->value.wait_and_throw(); }) : nullptr;
  if (called && waited)
    sycl_shim_error_release(waited);
  return called ? called : waited;
}

sycl_shim_result sycl_shim_queue_natives(sycl_shim_queue *queue, sycl_shim_natives *out) noexcept {
  return shim::guard([&] {
    sycl::queue &value = queue->value;
    *out = {&value, nullptr, nullptr, nullptr};
    if (value.get_backend() != sycl::backend::opencl)
      return;
    // The queue holds references of its own.
    auto context = shim::native_of(value.get_context(), OPENCL(clReleaseContext));
    auto device = shim::native_of(value.get_device(), OPENCL(clReleaseDevice));
    auto native = shim::native_of(value, OPENCL(clReleaseCommandQueue));
    *out = {&value, context.get(), device.get(), native.get()};
  });
}
