// How a kernel spreads its body over work-items. The source defines the macros that this uses; see
// `kernels.rs`. No SYCL header is included: they double a build's time, and need the system's
// headers.
#pragma once

#include "oneapi_rs_atomics.hpp"

// What a kernel writes, no other parameter reaches. Told so, NVIDIA's assembler moves loads freely.
#ifdef __NVPTX__
#define DISTINCT [[intel::kernel_args_restrict]]
#else
#define DISTINCT
#endif
#define ATTRIBUTES(...) [[__sycl_detail__::add_ir_attributes_function(__VA_ARGS__)]]
#define KERNEL(dimensions) extern "C" DISTINCT ATTRIBUTES("sycl-nd-range-kernel", dimensions)
// For groups of one. Even for those, a CPU's driver would otherwise run a vector of work-items,
// with all lanes but one masked off.
#define SCALAR_KERNEL KERNEL(1) [[sycl::reqd_work_group_size(1)]]

// The work-item's place in the whole range. Axis 0 is the fastest.
#ifdef __NVPTX__
#define ALONG(axis)                                                                                \
  u64(u32(__nvvm_read_ptx_sreg_ctaid_##axis())) * u32(__nvvm_read_ptx_sreg_ntid_##axis()) +        \
      u32(__nvvm_read_ptx_sreg_tid_##axis())
inline u64 global_id(int axis) { return axis == 0 ? ALONG(x) : axis == 1 ? ALONG(y) : ALONG(z); }
#else
__attribute__((const, sycl_device)) u64 __spirv_BuiltInGlobalInvocationId(int);
inline u64 global_id(int axis) { return __spirv_BuiltInGlobalInvocationId(axis); }
#endif

struct item {
  u64 index, position[3];
};

template <int Dimensions> struct shape {
  u64 items, extents[3], starts[3];

  INLINE item at(u64 index) const {
    item result{index, {}};
    for (int axis = Dimensions - 1; axis > 0; --axis) {
      const u64 rest =
          items < u64(1) << 31 ? divide_quickly(index, extents[axis]) : index / extents[axis];
      result.position[axis] = starts[axis] + index - rest * extents[axis];
      index = rest;
    }
    result.position[0] = starts[0] + index;
    return result;
  }

  INLINE void advance(item &at) const {
    ++at.index;
    bool carry = true;
    for (int axis = Dimensions - 1; axis > 0; --axis) {
      at.position[axis] += carry;
      carry = at.position[axis] - starts[axis] == extents[axis];
      at.position[axis] = carry ? starts[axis] : at.position[axis];
    }
    at.position[0] += carry;
  }
};

template <bool Value> struct known {
  constexpr operator bool() const { return Value; }
};

template <class Body> auto checked(Body body) {
  return [=](item at) INLINE { return body(known<false>(), at); };
}

template <class Body> auto either(u64 proved, Body body) {
  return [=](item at)
             INLINE { return proved ? body(known<true>(), at) : body(known<false>(), at); };
}

template <class T, class Body> auto storing(T *out, Body body) {
  return [=](auto proved, item at) INLINE { out[at.index] = body(proved, at); };
}

// The item ends after this, so that no made-up value can steer a loop or reach memory.
inline void report(u64 *flag, item at) { atomic::store(flag, at.index + 1); }
constexpr item no_item{~u64(0) - 1};

// `items` is less than 2 to the 56th, but no optimiser can tell.
//
// As a second exit, `never` keeps C++ from deleting a loop that never ends, and a check after it.
inline bool never(u64 items, u32 round) { return round & (items >> 56) * 0x01010101; }
// As a step, `one` keeps Intel's CPU driver from counting a loop, which it would vectorise and so
// reorder its sums of floats.
inline u64 one(u64 items) { return 1 - (items >> 56); }

// The arguments of a function for some rounds of a loop, and then its results; see `rows.rs`.
constexpr u64 STRIP = 256;
template <class T> struct strip {
  static constexpr u64 lanes = 64 / sizeof(T);
  using vector = T __attribute__((ext_vector_type(lanes)));
  alignas(vector) T at[STRIP];

  INLINE strip(u64 rounds) {
    for (u64 first = 0; first < rounds; first += lanes)
      *reinterpret_cast<vector *>(at + first) = 1;
  }

  template <class Function> INLINE void apply(u64 rounds, Function function) {
    for (u64 first = 0; first < rounds; first += lanes) {
      vector &part = *reinterpret_cast<vector *>(at + first);
      part = function(part);
    }
  }
};

// Intel's CPU driver (2025.3, 2026.2) turns each leading test that skips the rest of a kernel into
// the bounds of a work-group's loop. It ignores wrapping, casts and the tests before, so the body
// would run for the wrong ids, negative ones too. With a store after the body, no test of the
// body's skips the rest. The store never happens, as no count has its top bit set, and the only
// tests left to the driver compare an id itself with such a count, which it gets right.
inline INLINE void end_of_kernel(u64 items) {
#ifndef __NVPTX__
  if (i64(items) < 0)
    *reinterpret_cast<volatile char __attribute__((opencl_global)) *>(items) = 0;
#endif
}

// The driver would also compile a SCALAR_KERNEL for vectors of work-items, which takes five times
// as long and never runs. It gives up at a loop with two entries, which is never reached.
inline INLINE void stay_scalar(u64 items) {
  if (i64(items) >= 0)
    return;
  auto *nowhere = reinterpret_cast<volatile char __attribute__((opencl_global)) *>(items);
  if (nowhere[0])
    goto second;
first:
  nowhere[1] = 0;
second:
  if (nowhere[2])
    goto first;
}

// One item for each work-item. If the range is EXACT, there are no others.
template <int Dimensions, class Body> INLINE void for_each(shape<Dimensions> all, Body body) {
  item at{};
  if constexpr (GRID == 1) {
    if (!EXACT && global_id(0) >= all.items)
      return;
    at = all.at(global_id(0));
  } else {
    // As one test, or the driver would mask every instruction instead.
    bool outside =
        (global_id(0) >= all.extents[GRID - 1]) | (global_id(1) >= all.extents[Dimensions - 2]);
    if constexpr (GRID == 3)
      outside |= global_id(2) >= all.extents[0];
    if (!EXACT && outside)
      return;
#pragma unroll
    for (int axis = 0; axis < GRID; ++axis) {
      const u64 id = global_id(GRID - 1 - axis);
      at.index = at.index * all.extents[axis] + id;
      at.position[axis] = all.starts[axis] + id;
    }
  }
  body(at);
  end_of_kernel(all.items);
}

// `team` items for each work-item, one after another.
template <int Dimensions, class Body>
INLINE void for_runs(shape<Dimensions> all, u64 team, Body body) {
  const u64 first = global_id(0) * team;
  for (u64 index = first; index < rust::min(first + team, all.items); index += one(all.items))
    body(all.at(index));
  end_of_kernel(all.items);
}

// PACK items for each work-item, which are neighbours along the slowest axis and so read much the
// same.
template <bool Proved, int Dimensions, class Body>
INLINE void for_stacks(shape<Dimensions> all, Body body) {
  const u64 first = global_id(Dimensions - 1) * PACK, x = global_id(0);
  const u64 y = Dimensions == 3 ? global_id(1) : 0, height = Dimensions == 3 ? all.extents[1] : 1;
  if ((x >= all.extents[Dimensions - 1]) | (y >= height))
    return;
#pragma unroll
  for (u64 step = 0; step < PACK; ++step) {
    if (first + step >= all.extents[0])
      break;
    item at{((first + step) * height + y) * all.extents[Dimensions - 1] + x,
            {all.starts[0] + first + step, all.starts[1] + y}};
    at.position[Dimensions - 1] = all.starts[Dimensions - 1] + x;
    body(known<Proved>(), at);
  }
  end_of_kernel(all.items);
}
