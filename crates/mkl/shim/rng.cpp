#include "common.hpp"

#include <oneapi/mkl/rng.hpp>

namespace rng = mkl::rng;

// The parameters are the bounds, or if `normal` the mean and the standard deviation.
SYCL_SHIM_EXPORT const void *mkl_shim_random(call on, uint64_t key, bool normal, double first,
                                             double second, int64_t len, void *out) noexcept {
  // On the CPU, 2025.3 gives the Philox stream of `key` for a list of three words, though it
  // ignores the third. A plain seed followed by `skip_ahead` gives some other stream.
  const std::initializer_list<uint64_t> seed{key, 0, 0};
  // Outside `run`, so as to outlive what that waits for.
  std::optional<rng::philox4x32x10> engine;
  return shim::run_real(on, [&](auto zero) {
    using T = decltype(zero);
    engine.emplace(*on.queue, seed);
    auto generate = [&](auto distribution) {
      // On the CPU, one call for about 2^31 numbers hangs or crashes.
      constexpr int64_t part = 1 << 24;
      sycl::event event;
      for (int64_t done = 0; done < len; done += part) {
        event = rng::generate(distribution, *engine, std::min(part, len - done),
                              static_cast<T *>(out) + done);
        // The distribution is passed by reference, and must last as long.
        event.wait();
      }
      return event;
    };
    // The standard method rounds to values outside the bounds.
    return normal ? generate(rng::gaussian<T>(T(first), T(second)))
                  : generate(rng::uniform<T, rng::uniform_method::accurate>(T(first), T(second)));
  });
}
