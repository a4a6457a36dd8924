#include "common.hpp"

sycl_shim_result sycl_shim_draft_create(const sycl_shim_queue *queue,
                                        sycl_shim_draft **out) noexcept {
  return shim::guard([&] {
    *out = new sycl_shim_draft({{queue->value.get_context(), queue->value.get_device()}, {}, {}});
  });
}

sycl_shim_result sycl_shim_draft_finalize(const sycl_shim_draft *draft,
                                          sycl_shim_graph **out) noexcept {
  return shim::guard([&] {
    // In order of address.
    std::vector<std::unique_lock<std::mutex>> locks;
    for (std::mutex *lock : draft->value.kernel_locks)
      locks.emplace_back(*lock);
    *out = new sycl_shim_graph(draft->value.graph.finalize());
  });
}
