#include "cuda.hpp"
#include "opencl.hpp"

namespace {

struct owned_error : sycl_shim_error {
  std::string text;
};

constexpr sycl_shim_error no_memory{SYCL_SHIM_ERROR_OUT_OF_MEMORY, "the host is out of memory"};

sycl_shim_result make_error(sycl_shim_error_kind kind, const char *message) noexcept {
  try {
    auto *error = new owned_error{{kind, nullptr}, message};
    error->message = error->text.c_str();
    return error;
  } catch (...) {
    return &no_memory;
  }
}

// SYCL's code tells which call failed, and the adapter's tells why. CUDA's adapter says
// "host memory" for the device's too. "Out of resources" also stands for a kernel that needs too
// many registers, so it does not count.
bool lacks_memory(const sycl::exception &error) noexcept {
  switch (sycl::detail::get_ur_error(error)) {
  case UR_RESULT_ERROR_OUT_OF_HOST_MEMORY:
  case UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY:
  case UR_RESULT_ERROR_MEM_OBJECT_ALLOCATION_FAILURE:
    return true;
  default:
    return false;
  }
}

sycl_shim_error_kind kind_of(const sycl::exception &error) noexcept {
  const std::error_code &code = error.code();
  if (lacks_memory(error))
    return SYCL_SHIM_ERROR_OUT_OF_MEMORY;
  if (code == sycl::errc::build)
    return SYCL_SHIM_ERROR_BUILD;
  if (code == sycl::errc::feature_not_supported || code == sycl::errc::kernel_not_supported ||
      sycl::detail::get_ur_error(error) == UR_RESULT_ERROR_UNSUPPORTED_FEATURE)
    return SYCL_SHIM_ERROR_UNSUPPORTED;
  return SYCL_SHIM_ERROR_OTHER;
}

} // namespace

sycl_shim_result shim::current_error() noexcept {
  try {
    throw;
  } catch (const sycl::exception &error) {
    return make_error(kind_of(error), error.what());
  } catch (const opencl_error &error) {
    return make_error(is_out_of_memory(error.status) ? SYCL_SHIM_ERROR_OUT_OF_MEMORY
                                                     : SYCL_SHIM_ERROR_OTHER,
                      error.what());
  } catch (const cuda::error &error) {
    return make_error(error.lacks_memory ? SYCL_SHIM_ERROR_OUT_OF_MEMORY : SYCL_SHIM_ERROR_OTHER,
                      error.what());
  } catch (const std::bad_alloc &) {
    return &no_memory;
  } catch (const std::exception &error) {
    return make_error(SYCL_SHIM_ERROR_OTHER, error.what());
  } catch (const char *text) {
    return make_error(SYCL_SHIM_ERROR_OTHER, text ? text : "");
  } catch (...) {
    return make_error(SYCL_SHIM_ERROR_OTHER, "an exception of unknown type");
  }
}

void shim::on_async_errors(sycl::exception_list errors) {
  if (async_error && !*async_error && errors.size() > 0)
    *async_error = *errors.begin();
}

void shim::wait_and_throw(sycl::event &event) {
  throwing_async_errors([&] { event.wait_and_throw(); });
}

void sycl_shim_error_release(const sycl_shim_error *error) noexcept {
  if (error != &no_memory)
    delete static_cast<const owned_error *>(error);
}

void sycl_shim_release(void *handle) noexcept { delete static_cast<shim::object *>(handle); }
