// Local memory, barriers, and the warps of NVIDIA GPUs.
#pragma once

#include "oneapi_rs_shapes.hpp"

// A static object of this class lies in the work-group's local memory.
template <class T, u64 N> struct [[__sycl_detail__::wg_scope]] alignas(16) alignas(T) local {
  array<T, N> all;
};

constexpr u32 WARP = 32;

#ifdef __NVPTX__
// The assembler then leaves registers for so many work-items.
#define SIZED_KERNEL(dimensions, z, y, x) KERNEL(dimensions) [[intel::max_work_group_size(z, y, x)]]

inline u32 local_id(int axis) {
  return axis == 0   ? __nvvm_read_ptx_sreg_tid_x()
         : axis == 1 ? __nvvm_read_ptx_sreg_tid_y()
                     : __nvvm_read_ptx_sreg_tid_z();
}
inline u32 group_id(int axis) {
  return axis == 0   ? __nvvm_read_ptx_sreg_ctaid_x()
         : axis == 1 ? __nvvm_read_ptx_sreg_ctaid_y()
                     : __nvvm_read_ptx_sreg_ctaid_z();
}

inline INLINE void meet() { __syncthreads(); }

// A bit for each lane of the warp for which it holds.
inline INLINE u32 ballot(bool holds) {
  u32 lanes;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
               : "=r"(lanes)
               : "r"(u32(holds)));
  return lanes;
}
#else
#define SIZED_KERNEL(dimensions, z, y, x) KERNEL(dimensions)

__attribute__((const, sycl_device)) u64 __spirv_BuiltInLocalInvocationId(int);
__attribute__((const, sycl_device)) u64 __spirv_BuiltInWorkgroupId(int);
inline u64 local_id(int axis) { return __spirv_BuiltInLocalInvocationId(axis); }
inline u64 group_id(int axis) { return __spirv_BuiltInWorkgroupId(axis); }

constexpr u32 WORK_GROUP = 2;
inline INLINE void meet() {
  constexpr u32 all_memory_in_order = 0x310;
  __spirv_ControlBarrier(WORK_GROUP, WORK_GROUP, all_memory_in_order);
}
#endif

// Any value, as 32-bit words.
template <class T> struct words_of {
  static constexpr u32 len = (sizeof(T) + 3) / 4;
  u32 at[len];

  words_of() = default;
  INLINE words_of(T value) : at{} { __builtin_memcpy(at, &value, sizeof(T)); }
  INLINE T value() const {
    T result;
    __builtin_memcpy(&result, at, sizeof(T));
    return result;
  }
};

#ifdef __NVPTX__
// The value of the lane `from`, modulo 32.
template <class T> INLINE T shuffle(T value, u32 from) {
  words_of<T> all = value;
#pragma unroll
  for (u32 &word : all.at)
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(from));
  return all.value();
}
#endif
