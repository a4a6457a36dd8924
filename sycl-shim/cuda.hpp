// Launching straight through NVIDIA's driver, which saves the cost of SYCL's handler and events. An
// in-order SYCL queue is one CUDA stream, so both kinds of command keep their order.
#pragma once

#include "common.hpp"

namespace shim::cuda {

struct error : std::runtime_error {
  error(int status, const char *call);
  bool lacks_memory;
};

// The stream behind an in-order queue.
class stream : public std::enable_shared_from_this<stream> {
public:
  explicit stream(const sycl::queue &queue);
  ~stream();

  // Whether the driver can be given this launch as it is.
  static bool takes(const sycl_shim_range &range, const sycl_shim_argument *arguments,
                    size_t count);
  marker launch(function kernel, const sycl_shim_range &range, const sycl_shim_argument *arguments,
                size_t count);
  // Has all later work follow `other`.
  void follow(const marker &other);
  void finish();

private:
  friend class marker;
  static constexpr size_t most_arguments = 256;

  void make_current() const;
  CUevent take_event();

  sycl::queue queue;
  CUstream native;
  CUcontext context = nullptr;
  std::mutex lock;
  // Making an event takes longer than recording one.
  std::vector<CUevent> spare;
  std::optional<sycl::queue> bridge;
};

// Null if the kernel cannot be launched directly.
function function_of(const sycl::kernel &kernel);

// Whether the event has happened. Throws if the GPU has failed.
bool has_happened(CUevent event);

} // namespace shim::cuda
