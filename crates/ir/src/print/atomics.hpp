// The methods of an element that all items share. All are relaxed.
#pragma once

#include "oneapi_rs_support.hpp"
#include "oneapi_rs_values.hpp"

namespace atomic {

// An element is moved in pieces as large as its alignment allows. Devices do not tear those, and
// have no atomic instructions for the smallest.
template <class T> using piece = choose<alignof(T) >= 8, u64, bits<char[alignof(T)]>>;
template <class T> using pieces = array<piece<T>, sizeof(T) / sizeof(piece<T>)>;

template <class T> T load(T *cell) {
  pieces<T> value;
  auto *from = reinterpret_cast<volatile piece<T> *>(cell);
  for (auto &part : value.at)
    part = *from++;
  return __builtin_bit_cast(T, value);
}

template <class T> unit store(T *cell, T value) {
  auto *to = reinterpret_cast<volatile piece<T> *>(cell);
  for (auto part : __builtin_bit_cast(pieces<T>, value).at)
    *to++ = part;
  return {};
}

template <class T> unit __store_in_a_run(T *cell, T value) {
#if CPU
  constexpr u64 cache_line = 64;
  using global = const u8 __attribute__((opencl_global));
  __spirv_ocl_prefetch(reinterpret_cast<global *>(reinterpret_cast<u64>(cell) + cache_line),
                       u64(1));
#endif
  return store(cell, value);
}

template <class T> bits<T> *word(T *cell) { return reinterpret_cast<bits<T> *>(cell); }

template <class T> T swap(T *cell, T value) {
  return from_bits<T>(__atomic_exchange_n(word(cell), rust::to_bits(value), __ATOMIC_RELAXED));
}

// Floats are compared by their bits.
template <class T> flagged<T> compare_exchange(T *cell, T current, T value) {
  bits<T> seen = rust::to_bits(current);
  __atomic_compare_exchange_n(word(cell), &seen, rust::to_bits(value), false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
  return {seen == rust::to_bits(current), from_bits<T>(seen)};
}

template <class T, class Change> T update(T *cell, Change change) {
  flagged<T> last{false, load(cell)};
  while (!last.f0)
    last = compare_exchange(cell, last.f1, change(last.f1));
  return last.f1;
}

template <class T> T fetch_add(T *cell, T value) {
  if constexpr (is_float<T>) {
#ifdef __NVPTX__
    // The instruction takes a subnormal `f32` for zero, which so large a term would absorb anyway.
    if (sizeof(T) == 8 || rust::abs(value) >= T(0x1p-100f))
      return __atomic_fetch_add(cell, value, __ATOMIC_RELAXED);
#endif
    return update(cell, [=](T old) { return old + value; });
  } else {
    return __atomic_fetch_add(cell, value, __ATOMIC_RELAXED);
  }
}

template <class T> T fetch_sub(T *cell, T value) { return fetch_add(cell, neg(value)); }

#define FETCH(name, function)                                                                      \
  template <class T> T fetch_##name(T *cell, T value) {                                            \
    if constexpr (is_float<T>)                                                                     \
      return update(cell, [=](T old) { return function(old, value); });                            \
    else                                                                                           \
      return __atomic_fetch_##name(cell, value, __ATOMIC_RELAXED);                                 \
  }
FETCH(and, bit_and)
FETCH(or, bit_or)
FETCH(xor, bit_xor)
FETCH(min, rust::min)
FETCH(max, rust::max)

template <class T> T fetch_nand(T *cell, T value) {
  return update(cell, [=](T old) { return T(~(old & value)); });
}

} // namespace atomic

// Appends a line to the log, whose first word counts the words that lines have asked for.
template <class... T> void print(u64 *log, u64 printer, T... values) {
  u64 at = 1 + atomic::fetch_add(log, u64(1 + sizeof...(T)));
  if (at + sizeof...(T) <= LOG) {
    log[at] = printer + 1;
    ((log[++at] = rust::to_bits(values)), ...);
  }
}
