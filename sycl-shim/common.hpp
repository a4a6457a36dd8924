// What every file of the shim shares: the handles, the exception guard and the sinks.
#pragma once

#include "sycl_shim.h"
#include "table.hpp" // Written by build.rs from src/info/table.rs.

#include <sycl/sycl.hpp>

#include <sycl/backend/opencl.hpp>

#include <dlfcn.h>

#include <atomic>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace syclx = sycl::ext::oneapi::experimental;

namespace shim {

// The first base of every handle, so that one function releases them all.
struct object {
  virtual ~object() = default;
};

template <class T> struct handle : object {
  explicit handle(T value) : value(std::move(value)) {}
  T value;
};

// A chain of commands.
struct draft {
  syclx::command_graph<> graph;
  std::optional<syclx::node> last;
  std::set<std::mutex *> kernel_locks;
};

// Owns one reference to an OpenCL object.
template <class Handle>
using opencl_ptr = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

struct opencl_kernel;

namespace cuda {

class stream;
using function = struct function_handle *;

// The end of a launch on a stream; see cuda.hpp.
class marker {
public:
  marker(std::shared_ptr<stream> owner, CUevent event) : owner(std::move(owner)), event(event) {}
  marker(marker &&) = default;
  ~marker();

  void wait() const;
  bool has_happened() const;
  sycl::event for_sycl() const;

private:
  friend class stream;
  std::shared_ptr<stream> owner;
  CUevent event;
};

} // namespace cuda

using executable = sycl::kernel_bundle<sycl::bundle_state::executable>;

} // namespace shim

#define SYCL_SHIM_HANDLE(name, type)                                                               \
  struct sycl_shim_##name final : shim::handle<type> {                                             \
    using handle::handle;                                                                          \
  }
SYCL_SHIM_HANDLE(platform, sycl::platform);
SYCL_SHIM_HANDLE(device, sycl::device);
SYCL_SHIM_HANDLE(context, sycl::context);
SYCL_SHIM_HANDLE(draft, shim::draft);
SYCL_SHIM_HANDLE(graph, syclx::command_graph<syclx::graph_state::executable>);

struct sycl_shim_bundle final : shim::handle<shim::executable> {
  using handle::handle;
  // What it was linked from, if that is more than one image. Only those have contents.
  std::optional<sycl::kernel_bundle<sycl::bundle_state::object>> parts;
};

// A launch bypasses SYCL if both its queue and its kernel have a driver's object.
struct sycl_shim_queue final : shim::handle<sycl::queue> {
  using handle::handle;
  shim::opencl_ptr<cl_command_queue> opencl{nullptr, nullptr};
  std::shared_ptr<shim::cuda::stream> cuda;
  // If there is one, a barrier is a fill of this byte.
  std::shared_ptr<void> barrier_byte;
};

struct sycl_shim_kernel final : shim::handle<sycl::kernel> {
  using handle::handle;

  const sycl::kernel &on(const sycl::device &device) const {
    auto found = elsewhere.find(device);
    return found == elsewhere.end() ? value : found->second;
  }

  // A kernel that is loaded on Level Zero is for one device, so the context's others have their
  // own.
  std::unordered_map<sycl::device, sycl::kernel> elsewhere;
  std::shared_ptr<shim::opencl_kernel> opencl;
  shim::cuda::function cuda = nullptr;
  // Held while SYCL sets the arguments. It takes no lock of its own when it finalizes a graph, so
  // that graph and another thread's launch would get each other's.
  mutable std::mutex arguments;
};

// Has one of the three.
struct sycl_shim_event final : shim::object {
  explicit sycl_shim_event(sycl::event value) : value(std::move(value)) {}
  explicit sycl_shim_event(shim::opencl_ptr<cl_event> opencl) : opencl(std::move(opencl)) {}
  explicit sycl_shim_event(shim::cuda::marker cuda) : cuda(std::move(cuda)) {}

  // What a command of `queue` can depend on.
  sycl::event for_queue(const sycl::queue &queue) const;

  std::optional<sycl::event> value;
  shim::opencl_ptr<cl_event> opencl{nullptr, nullptr};
  std::optional<shim::cuda::marker> cuda;
};

namespace shim {

// How often USM memory was about to be freed.
inline std::atomic<uint64_t> frees;

// The shim links no driver, as a machine has only some. Whenever a backend's object exists, the
// runtime has loaded its library.
inline void *symbol_of(const char *library, const char *name) {
  void *loaded = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
  void *symbol = loaded ? dlsym(loaded, name) : nullptr;
  if (!symbol)
    throw sycl::exception(sycl::errc::feature_not_supported, std::string(name) + " is missing");
  return symbol;
}

// Describes the exception being handled.
sycl_shim_result current_error() noexcept;

template <class Body> sycl_shim_result guard(Body &&body) noexcept {
  try {
    body();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

// The asynchronous handler of every queue and of the contexts made here; without one the runtime
// aborts. It has no state of its own to outlive: it hands the first error to the `wait_and_throw`
// that called it. A device's own failures are thrown by that call directly, for the event that they
// belong to.
void on_async_errors(sycl::exception_list errors);
void wait_and_throw(sycl::event &event);

// A plain pointer, because a thread-local with a destructor could be gone when it is needed.
inline thread_local std::exception_ptr *async_error = nullptr;

// Runs `body`, and throws the first error that the handler was given meanwhile.
template <class Body> void throwing_async_errors(Body &&body) {
  struct slot {
    std::exception_ptr error;
    slot() { async_error = &error; }
    ~slot() { async_error = nullptr; }
  } slot;
  body();
  if (slot.error)
    std::rethrow_exception(slot.error);
}

// `new` allocates before it evaluates `command()`, so an enqueued command never loses its event.
template <class Command> sycl_shim_result enqueue(sycl_shim_event **out, Command &&command) {
  return guard([&] { *out = new sycl_shim_event(command()); });
}

// The table's name for an enumerator, or nothing if the table lacks it.
template <class Enum> std::string_view name_of(Enum value) {
#define X(type, name)                                                                              \
  if constexpr (std::is_same_v<Enum, sycl::type>)                                                  \
    if (value == sycl::type::name)                                                                 \
      return #name;
  SYCL_SHIM_ENUM_VALUES(X)
#undef X
  return {};
}

template <class Enum> Enum value_of(std::string_view wanted) {
#define X(type, name)                                                                              \
  if constexpr (std::is_same_v<Enum, sycl::type>)                                                  \
    if (wanted == #name)                                                                           \
      return sycl::type::name;
  SYCL_SHIM_ENUM_VALUES(X)
#undef X
  throw std::invalid_argument("unknown enumerator");
}

template <class T> void push(sycl_shim_sink sink, const T &value) {
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    std::string_view text = value;
    sink.push(sink.state, text.data(), text.size());
  } else if constexpr (std::is_integral_v<T>) {
    push(sink, std::to_string(value));
  } else if constexpr (std::is_enum_v<T>) {
    if (auto name = name_of(value); !name.empty())
      push(sink, name);
  } else if constexpr (std::is_same_v<T, sycl::kernel_id>) {
    push(sink, value.get_name());
  } else if constexpr (std::is_same_v<T, sycl::range<3>> || std::is_same_v<T, sycl::id<3>>) {
    for (int i = 0; i < 3; ++i)
      push(sink, value[i]);
  } else {
    for (const auto &item : value)
      push(sink, item);
  }
}

template <class Handle, class T> void push_handles(sycl_shim_sink sink, const std::vector<T> &all) {
  for (const T &value : all) {
    Handle *handle = new Handle(value);
    sink.push(sink.state, &handle, sizeof handle);
  }
}

template <class Handle> auto values_of(const Handle *const *handles, size_t count) {
  std::vector<decltype(Handle::value)> values;
  values.reserve(count);
  for (size_t i = 0; i < count; ++i)
    values.push_back(handles[i]->value);
  return values;
}

inline std::vector<std::string> values_of(sycl_shim_strings strings) {
  return {strings.items, strings.items + strings.count};
}

} // namespace shim
