// One pass of a reduction, which gives a total for each piece of each run.
#pragma once

#include "oneapi_rs_folds.hpp"

// See `words.rs`. On a CPU, `team` is how many pieces a work-item takes.
struct runs {
  u64 items, run, cuts, piece, pieces, team;

  struct span {
    u64 first, end;
  };

  // It is empty past the last piece.
  INLINE span at(u64 number) const {
    const u64 row = cuts == 1 ? number : cuts == pieces ? 0 : number / cuts;
    const u64 skipped = (number - row * cuts) * piece, first = row * run + skipped;
    return {first, number < pieces ? first + rust::min(piece, run - skipped) : first};
  }
};

#if CPU
// A CPU's driver makes vectors of neighbouring work-items, whatever loops and branches they have.
// Here there is one run, and `piece` values for each work-item.
template <class T, class Fold, class Source>
INLINE void reduce_lanes(runs all, T *out, Fold by, Source values) {
  // In this form the driver sees that neighbours read neighbours.
  const u64 id = global_id(0), first = group_id(0) * LANES * all.piece + local_id(0);
  T total = by.identity();
  for (u64 step = 0; step != all.piece; step += one(all.items))
    if (const u64 index = first + step * LANES; index < all.items)
      total = by.combine(total, values.one(index));
  out[id] = total;
}

template <class T, class Fold, class Source>
INLINE void reduce_pieces(runs all, T *out, Fold by, Source values) {
  const auto [first, end] = all.at(global_id(0));
  T total = by.identity();
  for (u64 step = 0; step != all.piece; step += one(all.items))
    if (first + step < end)
      total = by.combine(total, values.one(first + step));
  if (global_id(0) < all.pieces)
    out[global_id(0)] = total;
  end_of_kernel(all.items);
}

// For a light body, a CPU wants each work-item to run along memory. Separate totals fill its vector
// registers.
template <class Fold, class Source>
INLINE auto total_of(u64 index, u64 end, Fold by, Source values) {
  using T = typename Fold::value;
  constexpr u64 lanes = ORDERED || sizeof(T) > 16 ? 1 : sizeof(T) > 4 ? 16 : 32;
  T total = by.identity();
  if (lanes > 1 && end - index >= 2 * lanes) {
    T totals[lanes];
    for (T &own : totals)
      own = total;
    for (; index + lanes <= end; index += lanes)
      for (u64 lane = 0; lane < lanes; ++lane)
        totals[lane] = by.combine(totals[lane], values.one(index + lane));
    for (u64 half = lanes / 2; half > 0; half /= 2)
      for (u64 lane = 0; lane < half; ++lane)
        totals[lane] = by.combine(totals[lane], totals[lane + half]);
    total = totals[0];
  }
  // Where the order matters, a core can still work on four quarters at once.
  if (const u64 quarter = (end - index) / 4; ORDERED && sizeof(T) <= 16 && quarter >= 16) {
    T totals[] = {total, total, total, total};
    for (const u64 stop = index + quarter; index < stop; ++index)
#pragma unroll
      for (u64 part = 0; part < 4; ++part)
        totals[part] = by.combine(totals[part], values.one(index + part * quarter));
    total = by.combine(by.combine(totals[0], totals[1]), by.combine(totals[2], totals[3]));
    index += 3 * quarter;
  }
  for (; index < end; ++index)
    total = by.combine(total, values.one(index));
  return total;
}

template <class T, class Fold, class Source>
INLINE void reduce(runs all, T *out, Fold by, Source values) {
  const u64 start = global_id(0) * all.team;
  for (u64 piece = start; piece < rust::min(start + all.team, all.pieces); ++piece) {
    const auto [first, end] = all.at(piece);
    out[piece] = total_of(first, end, by, values);
  }
  end_of_kernel(all.items);
}
#else
// A team is a warp, or a part of one whose size is a power of two. It takes a piece in rounds, in
// which neighbouring lanes read neighbouring packs unless the order forbids it.
template <class T, class Fold, class Source>
INLINE void reduce(runs all, T *out, Fold by, Source values) {
  constexpr u32 each = DEPTH * PACK;
  const u32 team = all.team, lane = local_id(0) & (team - 1), round = team * each;
  const u64 piece = global_id(0) >> rust::count_ones(team - 1);
  auto across = [&](T own) INLINE {
    for (u32 step = 1; step < team; step *= 2)
      if (const T next = shuffle(own, local_id(0) + step); (lane & (2 * step - 1)) == 0)
        own = by.combine(own, next);
    return own;
  };
  const auto span = all.at(piece);
  T total = by.identity();
  for (u32 done = 0; done < all.piece; done += round) {
    const u64 start = span.first + done;
    T own = ORDERED ? by.identity() : total;
    if (values.is_fast && start + round <= span.end) {
#pragma unroll
      for (u32 step = 0; step < DEPTH; ++step)
        values.many(start + (ORDERED ? lane * DEPTH + step : step * team + lane) * PACK,
                    [&](u32, T value) INLINE { own = by.combine(own, value); });
    } else {
      const u64 first = start + (ORDERED ? lane * each : lane);
      const u64 end = rust::min(span.end, ORDERED ? first + each : start + round);
#pragma unroll 1
      for (u64 index = first; index < end; index += ORDERED ? 1 : team)
        own = by.combine(own, values.one(index));
    }
    if constexpr (ORDERED) {
      if (own = across(own); lane == 0)
        total = by.combine(total, own);
    } else {
      total = own;
    }
  }
  if constexpr (!ORDERED)
    total = across(total);
  if (lane == 0 && piece < all.pieces)
    out[piece] = total;
  end_of_kernel(all.items);
}
#endif
