// A stable radix sort by bytes, for NVIDIA GPUs. `sweep.rs` defines the macros.
//
// One kernel counts every byte's digits. Then, for each byte, a work-group sorts a tile in local
// memory and looks back at the tiles before it for where each digit goes, as in Adinets and
// Merrill's Onesweep. Tiles are drawn in order, so it waits only for groups that have started.
#define CPU 0
#define EXACT 0
#define GRID 1
#define PACK 1
#define LOG 0
#define VEILED 0
#include "oneapi_rs_local.hpp"

constexpr u32 DIGITS = 256, WARPS = GROUP / WARP, TILE = GROUP * EACH;

inline KEY flipped(KEY bits) { return bits >> (width<KEY> - 1) ? KEY(NEGATIVE) : 0; }
inline KEY rank_of(KEY bits) { return bits ^ KEY(ALWAYS) ^ flipped(bits); }
inline KEY key_of(KEY rank) { return rank ^ KEY(ALWAYS) ^ flipped(rank ^ KEY(ALWAYS)); }
inline u32 digit_of(KEY rank, u32 shift) { return u32(rank >> shift) % DIGITS; }

SIZED_KERNEL(1, 1, 1, GROUP) void count(const KEY *__restrict keys, u64 len, u64 *counts) {
  constexpr u32 all = sizeof(KEY) * DIGITS, batch = 8;
  static local<u32, all> own;
  for (u32 index = local_id(0); index < all; index += GROUP)
    own.all.at[index] = 0;
  meet();
  keys += u64(group_id(0)) * COUNTED;
  const u32 end = rust::min<u64>(len - u64(group_id(0)) * COUNTED, COUNTED);
  for (u32 first = local_id(0); first < end; first += batch * GROUP) {
    KEY ranks[batch];
#pragma unroll
    for (u32 step = 0; step < batch; ++step)
      ranks[step] = rank_of(keys[rust::min(first + step * GROUP, end - 1)]);
#pragma unroll
    for (u32 step = 0; step < batch; ++step)
      if (first + step * GROUP < end)
#pragma unroll
        for (u32 byte = 0; byte < sizeof(KEY); ++byte)
          atomic::fetch_add(&own.all.at[byte * DIGITS + digit_of(ranks[step], 8 * byte)], 1u);
  }
  meet();
  for (u32 index = local_id(0); index < all; index += GROUP)
    if (own.all.at[index])
      atomic::fetch_add(counts + index, u64(own.all.at[index]));
}

// The lanes of the warp that have the same digit.
inline INLINE u32 peers_of(u32 digit) {
  u32 peers = ~0u;
#pragma unroll
  for (u32 bit = 1; bit < DIGITS; bit *= 2) {
    u32 alike;
    asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                 "vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
                 : "=r"(alike)
                 : "r"(digit), "r"(bit));
    peers &= alike;
  }
  return peers;
}

// The sum of the values of the digits before this work-item's. The whole group must call it.
template <class T> INLINE T sum_before(T value) {
  static local<T, WARPS> warps;
  const u32 lane = local_id(0) % WARP, warp = local_id(0) / WARP;
  T sum = value;
#pragma unroll
  for (u32 step = 1; step < WARP; step *= 2)
    if (const T earlier = shuffle(sum, lane - step); lane >= step)
      sum += earlier;
  if (lane == WARP - 1)
    warps.all.at[warp] = sum;
  meet();
#pragma unroll
  for (u32 other = 0; other < DIGITS / WARP - 1; ++other)
    sum += other < warp ? warps.all.at[other] : 0;
  return sum - value;
}

// An entry has how many of a digit its tile holds, or else where the next tile's go.
constexpr ENTRY OWN = ENTRY(1) << (width<ENTRY> - 2), END = 2 * OWN;

// It reads a few entries at a time, as each is a trip to memory.
inline INLINE ENTRY look_back(ENTRY *entry, u32 tile) {
  constexpr u32 AHEAD = 4;
  for (ENTRY before = 0;; entry -= AHEAD * DIGITS, tile -= AHEAD) {
    ENTRY found[AHEAD];
#pragma unroll
    for (u32 step = 0; step < AHEAD; ++step)
      found[step] = step < tile ? atomic::load(entry - (step + 1) * DIGITS) : END;
#pragma unroll
    for (u32 step = 0; step < AHEAD; ++step) {
      while (!found[step])
        found[step] = atomic::load(entry - (step + 1) * DIGITS);
      before += found[step] % OWN;
      if (found[step] >= END)
        return before;
    }
  }
}

union stage {
  // For each warp and digit: how many it has, and then where they go in the tile.
  u32 counts[WARPS][DIGITS];
  KEY keys[TILE];
  VALUE values[MOVES_VALUES ? TILE : 1];
};

template <bool Full>
INLINE void sweep_tile(const KEY *keys, const VALUE *values, KEY *sorted, VALUE *moved, u32 len,
                       u32 shift, const u64 *totals, ENTRY *entries, u32 tile, stage &shared,
                       ENTRY *offsets) {
  const u32 id = local_id(0), lane = id % WARP, first = id / WARP * WARP * EACH + lane;
  u32 *counts = shared.counts[id / WARP];
  // What fills up the last tile stays at its end.
  KEY own[EACH];
#pragma unroll
  for (u32 step = 0; step < EACH; ++step)
    own[step] =
        Full || first + step * WARP < len ? rank_of(keys[first + step * WARP]) : KEY(~KEY(0));

    // Counting first lets later tiles go on while this one finds the places of its keys.
#pragma unroll
  for (KEY key : own)
    atomic::fetch_add(counts + digit_of(key, shift), 1u);
  meet();

  u32 total = 0;
  ENTRY *entry = entries + u64(tile) * DIGITS + id;
  if (id < DIGITS) {
#pragma unroll
    for (auto &warp : shared.counts)
      total += warp[id];
    if (tile > 0)
      atomic::store(entry, OWN | total);
  }
  const u32 start = sum_before(total);
  if (id < DIGITS) {
    u32 next = start;
#pragma unroll
    for (auto &warp : shared.counts) {
      const u32 count = warp[id];
      warp[id] = next, next += count;
    }
  }
  meet();
  u32 places[EACH];
#pragma unroll
  for (u32 step = 0; step < EACH; ++step) {
    const u32 digit = digit_of(own[step], shift), peers = peers_of(digit);
    const u32 before = __builtin_popcount(peers << (WARP - 1 - lane));
    u32 next = 0;
    if (peers >> lane == 1)
      next = atomic::fetch_add(counts + digit, before);
    places[step] = shuffle(next, WARP - 1 - __builtin_clz(peers)) + before - 1;
  }
  meet();
#pragma unroll
  for (u32 step = 0; step < EACH; ++step)
    shared.keys[places[step]] = own[step];

  VALUE carried[EACH];
#pragma unroll
  for (u32 step = 0; step < EACH; ++step)
    if (MOVES_VALUES && (Full || first + step * WARP < len))
      carried[step] = values[first + step * WARP];

  ENTRY before = tile == 0 ? sum_before(id < DIGITS ? totals[id] : 0) : 0;
  if (id < DIGITS) {
    before += look_back(entry, tile);
    atomic::store(entry, END | (before + total) % OWN);
    offsets[id] = before - start;
  }
  meet();

  ENTRY targets[EACH];
#pragma unroll
  for (u32 step = 0; step < EACH; ++step) {
    const u32 index = id + step * GROUP;
    const KEY key = shared.keys[index];
    targets[step] = offsets[digit_of(key, shift)] + index;
    if (Full || index < len)
      sorted[targets[step]] = key_of(key);
  }
  if constexpr (MOVES_VALUES) {
    meet();
#pragma unroll
    for (u32 step = 0; step < EACH; ++step)
      if (Full || first + step * WARP < len)
        shared.values[places[step]] = carried[step];
    meet();
#pragma unroll
    for (u32 step = 0; step < EACH; ++step)
      if (const u32 index = id + step * GROUP; Full || index < len)
        moved[targets[step]] = shared.values[index];
  }
}

// `state` starts as zeros: a counter, and then the entries. Inlined into the wrapper that the
// compiler makes, its pointers are known to be global.
SIZED_KERNEL(1, 1, 1, GROUP)
[[intel::min_work_groups_per_cu(RESIDENT)]] INLINE void
sweep(const KEY *__restrict keys, const VALUE *__restrict values, KEY *__restrict sorted,
      VALUE *__restrict moved, u64 len, u32 shift, const u64 *__restrict totals, u64 *state) {
  static local<stage, 1> shared;
  static local<ENTRY, DIGITS> offsets;
  static local<u32, 1> drawn;
  if (local_id(0) == 0)
    drawn.all.at[0] = atomic::fetch_add(reinterpret_cast<u32 *>(state), 1u);
#pragma unroll
  for (u32 digit = 0; digit < DIGITS; digit += WARP)
    shared.all.at[0].counts[local_id(0) / WARP][digit + local_id(0) % WARP] = 0;
  meet();
  const u32 tile = drawn.all.at[0];
  const u64 first = u64(tile) * TILE;
  auto *entries = reinterpret_cast<ENTRY *>(state + 1);
  if (len - first >= TILE)
    sweep_tile<true>(keys + first, values + first, sorted, moved, TILE, shift, totals, entries,
                     tile, shared.all.at[0], offsets.all.at);
  else
    sweep_tile<false>(keys + first, values + first, sorted, moved, len - first, shift, totals,
                      entries, tile, shared.all.at[0], offsets.all.at);
}
