// What reductions, scans and filters share: an operator, and a source of values.
#pragma once

#include "oneapi_rs_local.hpp"
#include "oneapi_rs_packs.hpp"

#define FOLD_KERNEL SIZED_KERNEL(1, 1, 1, GROUP)

// If ORDERED, its operands may not be exchanged. Every total starts from the identity.
template <class Identity, class Combine> struct fold {
  Identity identity;
  Combine combine;
  using value = decltype(identity());
};
template <class Identity, class Combine> fold(Identity, Combine) -> fold<Identity, Combine>;

// `one(index)` gives a value. If `is_fast`, `many(first, see)` shows the place and value of each in
// a pack. Each value must be taken exactly once, as that runs the body.
template <class One, class Many> struct source {
  bool is_fast;
  One one;
  Many many;
};
template <class One, class Many> source(bool, One, Many) -> source<One, Many>;

template <bool Twice, int Dimensions, class Body, class... Packs>
INLINE auto values_of(shape<Dimensions> all, u64 proved, Body body, Packs... packs) {
  auto one = [=](u64 index) INLINE {
    if (CPU && Twice && proved)
      return body(known<true>(), all.at(index), Packs(packs).in_buffer(index)...);
    return body(known<false>(), all.at(index), Packs(packs).in_buffer(index)...);
  };
  auto many = [=](u64 first, auto see) INLINE {
    [&](Packs... own) INLINE {
      (own.load(first), ...);
      item at = all.at(first);
#pragma unroll
      for (u32 place = 0; place < PACK; ++place, all.advance(at))
        see(place, body(known<Twice>(), at, own.in_pack(place)...));
      (own.store(first), ...);
    }(packs...);
  };
  return source{proved != 0, one, many};
}

template <class T> INLINE auto values_in(const T *stored) {
  auto many = [=](u64 first, auto see) INLINE {
#pragma unroll
    for (u32 place = 0; place < PACK; ++place)
      see(place, stored[first + place]);
  };
  return source{true, [=](u64 index) INLINE { return stored[index]; }, many};
}

#if !CPU
// How many packs a work-item takes at a time.
constexpr u32 DEPTH = TILE / GROUP / PACK;

#ifndef __NVPTX__
// Sub-groups differ in size, so warps are played through local memory. The whole group must call
// it.
template <class T> INLINE T shuffle(T value, u32 from) {
  static local<T, GROUP> values;
  meet();
  values.all.at[local_id(0)] = value;
  meet();
  return values.all.at[local_id(0) / WARP * WARP + from % WARP];
}
#endif
#endif
