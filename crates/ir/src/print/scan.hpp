// Scans and filters. A work-group takes a tile of values, and needs the total of the tiles before
// it.
//
// If it LOOKS_BACK it waits for those tiles, which have all started, as tiles are drawn in order.
// Totals are combined in the same way whichever are ready first, so floats give the same on every
// run. Otherwise no group waits: each leaves its total, and two more kernels finish the job.
#pragma once

#include "oneapi_rs_folds.hpp"

inline auto counting() {
  return fold{[]() INLINE { return u64(0); }, [](u64 a, u64 b) INLINE { return a + b; }};
}

inline u64 tiles_of(u64 items) { return (items + TILE - 1) / TILE; }

// Copies of the code for a large value would take minutes to compile.
template <class T> constexpr u32 unrolled(u32 times) { return sizeof(T) <= 64 ? times : 1; }

// What is known of a tile: its own total, or that of all up to its end.
enum Status : u32 { Unknown, Own, Prefix };

// `totals` start as zeros: a counter, and then entries. Each word of an entry holds the status and
// 32 bits of the value, so no fence is needed between them.
template <class T> struct entry {
  Status status;
  T value;

  static INLINE u64 *at(u64 *totals, u64 number) { return totals + 1 + number * words_of<T>::len; }

  static INLINE entry peek(u64 *totals, u64 number) {
    words_of<T> all;
    u32 status = Own | Prefix;
#pragma unroll unrolled < T>(16)
    for (u32 index = 0; index < all.len; ++index) {
      const u64 word = atomic::load(at(totals, number) + index);
      all.at[index] = u32(word), status &= word >> 32;
    }
    return {Status(status), all.value()};
  }

  static INLINE entry await(u64 *totals, u64 number) {
    entry found;
    do
      found = peek(totals, number);
    while (found.status == Unknown);
    return found;
  }

  INLINE void publish(u64 *totals, u64 number) const {
    const words_of<T> all = value;
#pragma unroll unrolled < T>(16)
    for (u32 index = 0; index < all.len; ++index)
      atomic::store(at(totals, number) + index, u64(status) << 32 | all.at[index]);
  }
};

#if CPU
inline INLINE u64 draw_tile(u64 *totals) {
  return LOOKS_BACK ? atomic::fetch_add(totals, u64(1)) : global_id(0);
}

// A thread that has lost its core holds up no other once it has published its own total.
template <class T, class Fold> INLINE T total_before(u64, u64 *totals, u64 tile, T own, Fold by) {
  T before = by.identity();
  entry<T>{Own, own}.publish(totals, tile);
  if constexpr (LOOKS_BACK) {
    u64 other = tile;
    while (other > 0 && entry<T>::await(totals, --other).status != Prefix) {
    }
    for (; other < tile; ++other) {
      const entry<T> found = entry<T>::await(totals, other);
      before = found.status == Prefix ? found.value : by.combine(before, found.value);
    }
    entry<T>{Prefix, by.combine(before, own)}.publish(totals, tile);
  }
  return before;
}

// The tile is still in the cache for the second loop, which becomes vectors.
template <bool Inclusive, class T, class Fold, class Source>
INLINE void scan(u64 items, T *out, u64 *totals, Fold by, Source values) {
  const u64 tile = draw_tile(totals), first = tile * TILE, end = rust::min(first + TILE, items);
  T total = by.identity();
#pragma unroll unrolled < T>(4)
  for (u64 index = first; index < end; ++index) {
    const T next = by.combine(total, values.one(index));
    out[index] = Inclusive ? next : total, total = next;
  }
  const T before = total_before(items, totals, tile, total, by);
  for (u64 index = first; LOOKS_BACK && index < end; ++index)
    out[index] = by.combine(before, out[index]);
  end_of_kernel(items);
}

// Leaves the values that are kept in `chosen`, and counts them.
template <class T, class Source>
INLINE u32 choose_from(u64 items, u64 tile, T *chosen, Source values) {
  u64 count = 0;
#pragma unroll unrolled < T>(4)
  for (u64 index = tile * TILE; index < rust::min((tile + 1) * TILE, items); ++index) {
    const flagged<T> value = values.one(index);
    chosen[count] = value.f1, count += value.f0;
  }
  return count;
}
#else
constexpr u32 WARPS = GROUP / WARP;

inline INLINE u64 draw_tile(u64 *totals) {
  if constexpr (!LOOKS_BACK)
    return group_id(0);
  static local<u64, 1> drawn;
  if (local_id(0) == 0)
    drawn.all.at[0] = atomic::fetch_add(totals, u64(1));
  meet();
  return drawn.all.at[0];
}

// The total of the lanes up to this one.
template <class T, class Fold> INLINE T along_warp(T value, Fold by) {
#pragma unroll
  for (u32 lane = local_id(0) % WARP, step = 1; step < WARP; step *= 2)
    if (const T earlier = shuffle(value, lane - step); lane >= step)
      value = by.combine(earlier, value);
  return value;
}

#if LOOKS_BACK
// For one warp. A section is as many tiles as that has lanes, and its last tile publishes its
// entry.
template <class T, class Fold>
INLINE T look_back(u64 items, u64 *totals, u64 tile, T own, Fold by) {
  const u32 lane = local_id(0), place = tile % WARP;
  const u64 section = tile / WARP, sections = tiles_of(items);
  const bool speaks = place == WARP - 1 && lane == 0;
  auto earlier_section = [&]() INLINE {
    return lane < section ? entry<T>::peek(totals, sections + section - 1 - lane)
                          : entry<T>{Prefix, by.identity()};
  };
  if (lane == 0)
    entry<T>{Own, own}.publish(totals, tile);
  entry<T> earlier = earlier_section(), beside{Own, lane == place ? own : by.identity()};
  do
    if (lane < place)
      beside = entry<T>::peek(totals, tile - place + lane);
  while (ballot(beside.status == Unknown));
  const T running = along_warp(beside.value, by);
  const T whole = shuffle(running, place), within = shuffle(running, place - 1);
  if (speaks)
    entry<T>{Own, whole}.publish(totals, sections + section);

  u32 nearest;
  for (;; earlier = earlier_section()) {
    const u32 known = ballot(earlier.status == Prefix);
    nearest = rust::trailing_zeros(known);
    if (nearest < rust::trailing_zeros(ballot(earlier.status == Unknown)))
      break;
  }
  T before = shuffle(earlier.value, nearest);
  while (nearest-- > 0)
    before = by.combine(before, shuffle(earlier.value, nearest));
  if (speaks)
    entry<T>{Prefix, by.combine(before, whole)}.publish(totals, sections + section);
  return place ? by.combine(before, within) : before;
}
#endif

// It is a barrier too.
template <class T, class Fold>
INLINE T total_before(u64 items, u64 *totals, u64 tile, T own, Fold by) {
#if LOOKS_BACK
  static local<T, 1> found;
  if (local_id(0) < WARP)
    if (const T before = look_back(items, totals, tile, own, by); local_id(0) == 0)
      found.all.at[0] = before;
  meet();
  return found.all.at[0];
#else
  if (local_id(0) == 0)
    entry<T>{Own, own}.publish(totals, tile);
  meet();
  return by.identity();
#endif
}

// Where one of the work-item's packs starts in the tile. Neighbouring lanes have neighbouring
// packs.
inline u32 start_of(u32 step) {
  return ((local_id(0) / WARP * DEPTH + step) * WARP + local_id(0) % WARP) * PACK;
}

// Shows `see` the step, the place and the value of each that this work-item has.
template <class T, class Source, class See>
INLINE void take(u64 items, u64 tile, T none, Source values, See see) {
  if (values.is_fast && (tile + 1) * TILE <= items) {
#pragma unroll
    for (u32 step = 0; step < DEPTH; ++step)
      values.many(tile * TILE + start_of(step),
                  [&](u32 place, T value) INLINE { see(step, place, value); });
    return;
  }
  // An array of its own, so that the caller's can stay in registers.
  T slow[DEPTH * PACK];
#pragma unroll 1
  for (u32 next = 0; next < DEPTH * PACK; ++next) {
    const u64 index = tile * TILE + start_of(next / PACK) + next % PACK;
    slow[next] = index < items ? values.one(index) : none;
  }
#pragma unroll
  for (u32 next = 0; next < DEPTH * PACK; ++next)
    see(next / PACK, next % PACK, slow[next]);
}

// Replaces the total of each pack by that of the tile's packs before it, and gives the tile's.
template <class T, class Fold> INLINE T scan_packs(T (&packs)[DEPTH], Fold by) {
  static local<T, WARPS> warps;
  const u32 lane = local_id(0) % WARP, warp = local_id(0) / WARP;
  T total = by.identity();
#pragma unroll
  for (T &pack : packs) {
    const T running = along_warp(pack, by), earlier = shuffle(running, lane - 1);
    pack = lane ? by.combine(total, earlier) : total;
    total = by.combine(total, shuffle(running, WARP - 1));
  }
  if (lane == 0)
    warps.all.at[warp] = total;
  meet();
  T before = total = by.identity();
  for (u32 other = 0; other < WARPS; ++other) {
    before = other == warp ? total : before;
    total = by.combine(total, warps.all.at[other]);
  }
#pragma unroll
  for (T &pack : packs)
    pack = by.combine(before, pack);
  return total;
}

template <bool Inclusive, class T, class Fold, class Source>
INLINE void scan(u64 items, T *out, u64 *totals, Fold by, Source values) {
  const u64 tile = draw_tile(totals);
  T own[DEPTH][PACK], packs[DEPTH];
  take(items, tile, by.identity(), values,
       [&](u32 step, u32 place, T value) INLINE { own[step][place] = value; });
#pragma unroll
  for (u32 step = 0; step < DEPTH; ++step) {
    packs[step] = by.identity();
#pragma unroll
    for (T value : own[step])
      packs[step] = by.combine(packs[step], value);
  }
  const T before = total_before(items, totals, tile, scan_packs(packs, by), by);
#pragma unroll
  for (u32 step = 0; step < DEPTH; ++step) {
    const u64 first = tile * TILE + start_of(step);
    T total = by.combine(before, packs[step]);
#pragma unroll
    for (T &value : own[step]) {
      const T next = by.combine(total, value);
      value = Inclusive ? next : total, total = next;
    }
    if constexpr (ALIGNED && 16 % (PACK * sizeof(T)) == 0) {
      if (first + PACK <= items) {
        pack<Updates, T> whole(out);
        __builtin_memcpy(whole.at, own[step], sizeof whole.at);
        whole.store(first);
        continue;
      }
    }
#pragma unroll
    for (u32 place = 0; place < PACK; ++place)
      if (first + place < items)
        out[first + place] = own[step][place];
  }
  end_of_kernel(items);
}

// The values that are kept go through local memory, so that neighbouring lanes write neighbours.
template <class T, class Source>
INLINE u32 choose_from(u64 items, u64 tile, T *chosen, Source values) {
  T own[DEPTH][PACK];
  // One bit for each saves the registers that another group needs.
  u32 kept = 0, packs[DEPTH];
  static_assert(DEPTH * PACK <= 32);
  take(items, tile, flagged<T>{}, values, [&](u32 step, u32 place, flagged<T> value) INLINE {
    own[step][place] = value.f1, kept |= u32(value.f0) << (step * PACK + place);
  });
#pragma unroll
  for (u32 step = 0; step < DEPTH; ++step)
    packs[step] = rust::count_ones(kept >> step * PACK & ~0u >> (32 - PACK));
  const u32 count = scan_packs(
      packs, fold{[]() INLINE { return 0u; }, [](u32 a, u32 b) INLINE { return a + b; }});
#pragma unroll
  for (u32 step = 0; step < DEPTH; ++step)
#pragma unroll
    for (u32 place = 0; place < PACK; ++place)
      if (kept >> (step * PACK + place) & 1)
        chosen[packs[step]++] = own[step][place];
  return count;
}
#endif

// If it does not look back, each tile's values stay at the start of the tile.
template <class T, class Source>
INLINE void filter(u64 items, T *out, u64 *totals, u64 *kept, Source values) {
  static local<T, TILE> chosen;
  const u64 tile = draw_tile(totals);
  const u32 count = choose_from(items, tile, chosen.all.at, values);
  const u64 before = total_before(items, totals, tile, u64(count), counting());
  T *to = out + (LOOKS_BACK ? before : tile * TILE);
#if !CPU
#pragma unroll 4
#endif
  for (u32 index = CPU ? 0 : local_id(0); index < count; index += GROUP)
    to[index] = chosen.all.at[index];
  if (LOOKS_BACK && tile + 1 == tiles_of(items) && local_id(0) == 0)
    *kept = before + count;
  end_of_kernel(items);
}

// For one work-item. It replaces each total by that of the tiles up to its end.
template <class Fold>
INLINE void scan_totals(u64 items, u64 *totals, Fold by, typename Fold::value *last = nullptr) {
  using T = typename Fold::value;
  T total = by.identity();
  for (u64 tile = 0; tile < tiles_of(items); ++tile) {
    total = by.combine(total, entry<T>::peek(totals, tile).value);
    entry<T>{Prefix, total}.publish(totals, tile);
  }
  if (last)
    *last = total;
}

template <class T, class Fold> INLINE void offset_tiles(u64 items, T *out, u64 *totals, Fold by) {
  const u64 tile = group_id(0), end = rust::min((tile + 1) * TILE, items);
  const T before = tile ? entry<T>::peek(totals, tile - 1).value : by.identity();
  for (u64 index = tile * TILE + local_id(0); index < end; index += GROUP)
    out[index] = by.combine(before, out[index]);
  end_of_kernel(items);
}

template <class T> INLINE void gather_tiles(u64 items, T *out, u64 *totals, const void *tiles) {
  const u64 tile = group_id(0), before = tile ? entry<u64>::peek(totals, tile - 1).value : 0;
  const u64 count = entry<u64>::peek(totals, tile).value - before;
  for (u64 index = local_id(0); index < count; index += GROUP)
    out[before + index] = static_cast<const T *>(tiles)[tile * TILE + index];
  end_of_kernel(items);
}
