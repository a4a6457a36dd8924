// How the kernels of `each!` and `reduce!` spread a body over work-items. The source defines CHUNK,
// the values that a work-group of a reduction combines, and GROUP, its number of work-items.
#pragma once

// Not <sycl/sycl.hpp>, which takes three times as long to compile.
#include <sycl/ext/oneapi/free_function_queries.hpp>
#include <sycl/ext/oneapi/kernel_properties/properties.hpp>
#if GROUP > 1
#include <sycl/ext/oneapi/work_group_static.hpp>
#endif

#include "oneapi_rs_support.hpp"

#define KERNEL                                                                                     \
  extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(                                                    \
      (sycl::ext::oneapi::experimental::nd_range_kernel<1>))

inline auto this_item() { return sycl::ext::oneapi::this_work_item::get_nd_item<1>(); }

// One element for each work-item is the fastest on CPUs and GPUs alike.
//
// Intel's CPU driver (2025.3, 2026.2) turns each leading test that skips the rest of a kernel into
// the bounds of a work-group's loop. It ignores wrapping, casts and the tests before, so the body
// would run for the wrong ids, negative ones too. With a store after the body, no test of the
// body's skips the rest. The store never happens, as no length has its top bit set, and the one
// test left to the driver compares the id itself with such a length, which it gets right.
template <class Body> void for_each(u64 len, const void *any_buffer, Body body) {
  if (u64 index = this_item().get_global_id(0); index < len) {
    body(index);
    if (i64(len) < 0)
      *static_cast<volatile char *>(const_cast<void *>(any_buffer)) = 0;
  }
}

struct Sum {
  template <class T> static constexpr T identity = 0;
  template <class T> static T combine(T a, T b) { return add(a, b); }
};

// The left side is never NaN, so a comparison ignores a NaN on the right.
struct Min {
  template <class T>
  static constexpr T identity = is_float<T> ? limits<T>::infinity() : limits<T>::max();
  template <class T> static T combine(T a, T b) { return b < a ? b : a; }
};

struct Max {
  template <class T>
  static constexpr T identity = is_float<T> ? T(-limits<T>::infinity()) : T(limits<T>::min());
  template <class T> static T combine(T a, T b) { return b > a ? b : a; }
};

#if GROUP == 1
// A CPU wants each work-item to run along memory. Separate totals fill its vector registers.
template <class Operator, class T, class Body> void reduce(u64 len, T *partial, Body body) {
  constexpr int lanes = sizeof(T) == 8 ? 16 : 32;
  const u64 chunk = this_item().get_global_id(0), end = rust::min(len, (chunk + 1) * CHUNK);
  T totals[lanes];
  for (T &total : totals)
    total = Operator::template identity<T>;
  u64 index = chunk * CHUNK;
  for (; index + lanes <= end; index += lanes)
    for (int lane = 0; lane < lanes; ++lane)
      totals[lane] = Operator::combine(totals[lane], body(index + lane));
  for (int lane = 0; index + lane < end; ++lane)
    totals[lane] = Operator::combine(totals[lane], body(index + lane));
  for (int half = lanes / 2; half > 0; half /= 2)
    for (int lane = 0; lane < half; ++lane)
      totals[lane] = Operator::combine(totals[lane], totals[lane + half]);
  partial[chunk] = totals[0];
}
#else
// A GPU wants neighbouring work-items to read neighbouring elements.
template <class Operator, class T, class Body> void reduce(u64 len, T *partial, Body body) {
  static sycl::ext::oneapi::experimental::work_group_static<T[GROUP]> totals;
  const auto item = this_item();
  const u64 chunk = item.get_group(0), lane = item.get_local_id(0), start = chunk * CHUNK + lane;
  T total = Operator::template identity<T>;
  if ((chunk + 1) * CHUNK <= len) {
    // With no test of the length between them, the loads overlap.
    for (u64 step = 0; step < CHUNK; step += GROUP)
      total = Operator::combine(total, body(start + step));
  } else {
    for (u64 index = start; index < len; index += GROUP)
      total = Operator::combine(total, body(index));
  }
  totals[lane] = total;
  for (u64 half = GROUP / 2; half > 0; half /= 2) {
    item.barrier(sycl::access::fence_space::local_space);
    if (lane < half)
      totals[lane] = Operator::template combine<T>(totals[lane], totals[lane + half]);
  }
  if (lane == 0)
    partial[chunk] = totals[0];
}
#endif
