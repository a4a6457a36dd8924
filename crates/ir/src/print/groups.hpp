// A body's own work-groups, of SIZE_Z by SIZE_Y by SIZE_X items. `spine.rs` places the barriers
// around these calls, and `plan.rs` sizes their storage.
#pragma once

#include "oneapi_rs_local.hpp"
#include "oneapi_rs_packs.hpp"

#define GROUP_KERNEL SIZED_KERNEL(GRID, SIZE_Z, SIZE_Y, SIZE_X)

namespace group {

constexpr u32 items = SIZE_X * SIZE_Y * SIZE_Z;

// The item's row-major number in its group.
inline auto number() {
  return local_id(0) +
         (GRID > 1 ? SIZE_X * (local_id(1) + (GRID > 2 ? SIZE_Y * local_id(2) : 0)) : 0);
}

inline INLINE void barrier() { meet(); }

#ifdef __NVPTX__
inline INLINE bool any(bool holds) { return __nvvm_bar0_or(holds); }
inline INLINE bool vote(bool holds) { return any(holds); }
#else
inline INLINE bool any(bool holds) { return __spirv_GroupUMax(WORK_GROUP, 0, u32(holds)); }
inline INLINE bool vote(bool holds) { return barrier(), any(holds); }
#endif
inline INLINE bool all(bool holds) { return !any(!holds); }

// Gives each dead item the value of a living one, unless there is none.
inline INLINE bool agree(bool dead, u64 &value) {
  static local<u64, 1> told;
  if (!vote(dead))
    return true;
  if (!dead)
    atomic::store(told.all.at, value);
  const bool lives = vote(!dead);
  if (dead)
    value = told.all.at[0];
  return lives;
}

template <class T> INLINE auto share(array<T, items> *storage, T value) {
  storage->at[number()] = value;
  return storage;
}

template <class T> INLINE auto broadcast(array<T, 1> *storage, T value, u64 from) {
  if (number() == from)
    storage->at[0] = value;
  return storage;
}

template <class T, u64 N, class Element> INLINE auto tile(array<T, N> *storage, Element element) {
#pragma unroll N <= 16 * items ? 16 : 1
  for (u32 first = 0; first < N; first += items)
    if (const auto index = first + number(); N % items == 0 || index < N)
      storage->at[index] = element(index);
  return storage;
}

template <class Storage, class Element> INLINE auto atomics(Storage *storage, Element element) {
  return tile(storage, element);
}

// Narrow numbers are added and compared as wider ones.
template <class T>
using widened =
    choose<is_float<T>, native<T>, choose<(sizeof(T) > 4), T, choose<is_signed<T>, i32, u32>>>;

// Of a number and NaN, the least and the greatest are the number.
template <class T> T unless_nan(T value, T other) { return value != value ? other : value; }

#ifdef __NVPTX__
constexpr u32 warps = (items + WARP - 1) / WARP;

// Lane 0 gets the total of the first `count`.
template <class T, class Combine> INLINE T along_warp(T value, u32 count, Combine combine) {
#pragma unroll
  for (u32 lane = number() % WARP, step = 1; step < WARP; step *= 2)
    if (const T next = shuffle(value, lane + step); lane + step < count)
      value = combine(value, next);
  return value;
}

template <class T, class Combine>
INLINE T reduce(array<T, warps> *totals, T value, Combine combine) {
  const u32 warp = number() / WARP, lane = number() % WARP;
  value = along_warp(value, items % WARP ? rust::min(WARP, items - warp * WARP) : WARP, combine);
  if (lane == 0)
    totals->at[warp] = value;
  barrier();
  if constexpr (warps > 8 && items % WARP == 0)
    return shuffle(along_warp(totals->at[rust::min(lane, warps - 1)], warps, combine), 0);
  value = totals->at[0];
  for (u32 other = 1; other < warps; ++other)
    value = combine(value, totals->at[other]);
  return value;
}

template <class T> INLINE T sum(array<T, warps> *totals, T value) {
  return reduce(totals, value, [](T a, T b) INLINE { return add(a, b); });
}
template <class T> INLINE T min(array<T, warps> *totals, T value) {
  return reduce(totals, unless_nan(value, T(greatest<T>())),
                [](T a, T b) INLINE { return b < a ? b : a; });
}
template <class T> INLINE T max(array<T, warps> *totals, T value) {
  return reduce(totals, unless_nan(value, T(least<T>())),
                [](T a, T b) INLINE { return b > a ? b : a; });
}

template <class T> INLINE T prefix_sum(array<T, warps> *totals, T value) {
  const u32 warp = number() / WARP, lane = number() % WARP;
#pragma unroll
  for (u32 step = 1; step < WARP; step *= 2)
    if (const T earlier = shuffle(value, lane - step); lane >= step)
      value = add(earlier, value);
  if (lane == WARP - 1)
    totals->at[warp] = value;
  value = shuffle(value, lane - 1);
  barrier();
  T before = 0;
  for (u32 other = 0; other < warp; ++other)
    before = add(before, totals->at[other]);
  return lane ? add(before, value) : before;
}
#else
// Each of the first items takes a run of neighbours, and the very first then takes their totals.
template <class T, class Combine> INLINE T reduce(array<T, items> *all, T value, Combine combine) {
  constexpr u32 run = 16;
  all->at[number()] = value;
#pragma unroll
  for (u32 step = 1; step < items; step *= run) {
    barrier();
    if (const u64 first = number() * step * run; first < items) {
      T total = all->at[first];
      for (u64 next = first + step; next < rust::min<u64>(items, first + step * run); next += step)
        total = combine(total, all->at[next]);
      all->at[first] = total;
    }
  }
  barrier();
  return all->at[0];
}

enum Operation { Total = 0, Before = 2 };

template <Operation Wanted, class T> INLINE T added(T value) {
  if constexpr (is_float<T>)
    return __spirv_GroupFAdd(WORK_GROUP, Wanted, widened<T>(value));
  else
    return T(__spirv_GroupIAdd(WORK_GROUP, Wanted, wide<T>(value)));
}
template <class T> INLINE T sum(T value) { return added<Total>(value); }
template <class T> INLINE T prefix_sum(T value) { return added<Before>(value); }

#define EXTREME(name, Name, identity)                                                              \
  template <class T> INLINE T name(T value) {                                                      \
    if constexpr (is_float<T>)                                                                     \
      return __spirv_GroupF##Name(WORK_GROUP, Total, unless_nan<native<T>>(value, identity<T>())); \
    else if constexpr (is_signed<T>)                                                               \
      return T(__spirv_GroupS##Name(WORK_GROUP, Total, widened<T>(value)));                        \
    else                                                                                           \
      return T(__spirv_GroupU##Name(WORK_GROUP, Total, widened<T>(value)));                        \
  }
EXTREME(min, Min, greatest)
EXTREME(max, Max, least)
#endif

} // namespace group

// An extra item has a position past the shape, and an index past the items.
struct member : item {
  bool inside;
  u64 local[3], group[3];
  // Its index if the shape were filled up to whole groups.
  u64 padded;
};

inline void report(u64 *flag, member at) { report(flag, item{at.padded}); }

// PoCL gives each item its own copy of a variable only if that is named on both sides of a barrier,
// and not if its address is carried across. This names it once more when it goes out of scope.
struct apart {
  const void *variable;
  INLINE ~apart() { *(const volatile char __attribute__((opencl_private)) *)variable; }
};

// A copy of the item's element, or a zero for an extra item.
template <Use Using, class T> struct own {
  T *buffer, value;
  bool assigned;

  INLINE own(const T *buffer)
      : buffer(ALIGNED && sizeof(T) > alignof(T) ? aligned(buffer) : unqualified(buffer)), value{},
        assigned(false) {}

  INLINE place<T> load(member at) {
    if (Using != Assigns && at.inside)
      value = buffer[at.index];
    return {&value, &assigned};
  }

  INLINE void store(member at) {
    if (at.inside && (Using == Updates || assigned))
      buffer[at.index] = value;
  }
};

template <class T> own<Assigns, T> own_to(T *out) { return out; }

// If `Whole`, there are no extra items.
template <bool Proved, bool Whole, int Dimensions, class Body, class... Elements>
INLINE void for_groups(shape<Dimensions> all, Body body, Elements... elements) {
  constexpr u64 sizes[] = {SIZE_X, SIZE_Y, SIZE_Z};
  member at{};
  if constexpr (GRID == 1) {
    at.local[0] = local_id(0), at.group[0] = group_id(0);
    at.padded = CPU ? global_id(0) : at.group[0] * SIZE_X + at.local[0];
    at.inside = Whole || at.padded < all.items;
    shape<Dimensions> filled = all;
    filled.items += SIZE_X;
    static_cast<item &>(at) = filled.at(at.padded);
  } else {
    u64 counts[3];
    auto rest = group_id(0);
#pragma unroll
    for (int axis = GRID - 1; axis >= 0; --axis) {
      const int from_fastest = GRID - 1 - axis;
      counts[axis] = (all.extents[axis] + sizes[from_fastest] - 1) / sizes[from_fastest];
      at.local[axis] = local_id(from_fastest);
      if constexpr (IN_A_ROW) {
        const decltype(rest) count = counts[axis];
        at.group[axis] = axis ? rest % count : rest, rest /= count;
      } else {
        at.group[axis] = group_id(from_fastest);
      }
    }
    at.inside = true;
#pragma unroll
    for (int axis = 0; axis < GRID; ++axis) {
      const u64 size = sizes[GRID - 1 - axis], along = at.group[axis] * size + at.local[axis];
      at.inside &= Whole || along < all.extents[axis];
      at.index = at.index * all.extents[axis] + along;
      at.padded = at.padded * counts[axis] * size + along;
      at.position[axis] = all.starts[axis] + along;
    }
    at.index = at.inside ? at.index : all.items;
  }
  body(known<Proved>(), at, elements.load(at)...);
  (elements.store(at), ...);
#ifdef KEPT_APART
  (void(apart{&elements}), ...);
#endif
  end_of_kernel(all.items);
}
