// A work-item that takes PACK neighbouring items, and moves their elements at once; see `gpu.rs`.
// If ALIGNED, every buffer starts at a multiple of 16 bytes.
#pragma once

#include "oneapi_rs_shapes.hpp"

enum Use { Reads, Assigns, Updates };

// Where a body finds its element, and notes that it has assigned it.
template <class T> struct place {
  T *address;
  bool *assigned;
};

// A body whose value goes to one more place, which comes first.
template <class Body> auto assigning(Body body) {
  return [=](auto proved, auto at, auto out, auto... others) INLINE {
    *out.address = body(proved, at, others...);
    *out.assigned = true;
  };
}

// The elements of one buffer.
template <Use Using, class T> struct pack {
  static constexpr u64 bytes = PACK * sizeof(T), words = (bytes + 3) / 4;
  typedef u32 vector __attribute__((ext_vector_type(words)));
  using whole = choose<(bytes > 4), vector, bits<char[bytes]>>;

  T *buffer;
  T at[PACK];
  bool assigned[PACK];

  INLINE pack(const T *buffer) : buffer(unqualified(buffer)), assigned{} {}

  INLINE place<T> in_buffer(u64 index) { return {buffer + index, assigned}; }
  INLINE place<T> in_pack(u64 lane) { return {at + lane, assigned + lane}; }
  INLINE bool is_aligned(u64 first) const { return ALIGNED || u64(buffer + first) % bytes == 0; }

  // It may read 4 bytes past each end of the pack.
  INLINE void load(u64 first) {
    if constexpr (Using == Reads && bytes >= 4 && alignof(T) < 4) {
      u32 all[words];
      if (is_aligned(first))
        copy(all, *reinterpret_cast<whole *>(buffer + first));
      else
        shift_into(all, reinterpret_cast<char *>(buffer + first));
      copy(at, all);
    } else if constexpr (Using != Assigns) {
      if (is_aligned(first))
        return copy(at, *reinterpret_cast<whole *>(buffer + first));
#pragma unroll
      for (u64 lane = 0; lane < PACK; ++lane)
        at[lane] = buffer[first + lane];
    }
  }

  INLINE void store(u64 first) {
    if constexpr (Using != Reads) {
      bool all = true;
#pragma unroll
      for (bool one : assigned)
        all &= one;
      if ((all || Using == Updates) && is_aligned(first)) {
        whole value;
        copy(value, at);
        *reinterpret_cast<whole *>(buffer + first) = value;
        return;
      }
#pragma unroll
      for (u64 lane = 0; lane < PACK; ++lane)
        if (assigned[lane] || Using == Updates)
          buffer[first + lane] = at[lane];
    }
  }

private:
  template <class To, class From> static INLINE void copy(To &to, const From &from) {
    const From value = from;
    __builtin_memcpy(&to, &value, bytes);
  }
  template <class To, class From, u64 N> static INLINE void copy(To &to, const From (&from)[N]) {
    __builtin_memcpy(&to, from, bytes);
  }

  static INLINE void shift_into(u32 *all, const char *start) {
    const u32 past = u64(start) % 4;
    const u32 *around = reinterpret_cast<const u32 *>(start - past);
#pragma unroll
    for (u64 word = 0; word < words; ++word)
      all[word] = (u64(around[word + 1]) << 32 | around[word]) >> 8 * past;
  }
};

template <class T> pack<Assigns, T> pack_to(T *out) { return out; }

// The packs are cut where those of `anchor` are aligned. The items at the two ends run one by one,
// as do all of a launch that is not `proved`.
template <bool Twice, int Dimensions, class Body, class Anchor, class... Others>
INLINE void for_packs(shape<Dimensions> all, u64 proved, Body body, Anchor anchor,
                      Others... others) {
  constexpr u64 margin = ALIGNED ? 0 : 4;
  const u64 skew = ALIGNED ? 0 : u64(anchor.buffer) / sizeof(*anchor.buffer) % PACK;
  const u64 start = global_id(0) * PACK, first = start - skew;
  if (proved && start >= skew + margin && first + PACK + margin <= all.items) {
    anchor.load(first), (others.load(first), ...);
    item at = all.at(first);
#pragma unroll
    for (u64 lane = 0; lane < PACK; ++lane, all.advance(at))
      body(known<Twice>(), at, anchor.in_pack(lane), others.in_pack(lane)...);
    anchor.store(first), (others.store(first), ...);
  } else {
    // A loop takes more registers, and so lets fewer work-items run at once.
#pragma unroll PACK <= 4 ? PACK : 1
    for (u64 lane = 0; lane < PACK; ++lane)
      if (const u64 index = first + lane; index < all.items)
        body(known<false>(), all.at(index), anchor.in_buffer(index), others.in_buffer(index)...);
  }
  end_of_kernel(all.items);
}
