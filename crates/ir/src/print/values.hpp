// Arrays, slices and the other values that are more than a number. References carry no `const`, as
// the compiler has already refused any write through one that only reads.
#pragma once

#include "oneapi_rs_numbers.hpp"

#define INLINE __attribute__((always_inline))

template <class T> using same = T;
template <class T> T *unqualified(const T *address) { return const_cast<T *>(address); }

// Knowing the alignment, a GPU reads the fields of an element at once.
template <class T> T *aligned(const T *address) {
#ifdef __NVPTX__
  return static_cast<T *>(__builtin_assume_aligned(address, 16));
#else
  return unqualified(address);
#endif
}

struct unit {};

// An `Option`, or the `Result` of an exchange.
template <class T> struct flagged {
  bool f0;
  T f1;
};

// It fills an array in place, as one that a function returns takes minutes to compile for NVIDIA.
template <class T> struct repeated { T value; };
template <class T> repeated(T) -> repeated<T>;

template <class T, u64 N> struct array {
  T at[N > 0 ? N : 1];

  INLINE void operator=(const repeated<T> &all) {
    for (T &element : at)
      element = all.value;
  }
};

template <class T> struct slice {
  T *first;
  u64 len;

  slice() = default;
  slice(T *first, u64 len) : first(first), len(len) {}
  template <u64 N> slice(array<T, N> *whole) : first(whole->at), len(N) {}
};

template <class T> struct column {
  T *first;
  u64 len, stride;
};

template <class T, u64 N> T *element(array<T, N> *all, u64 index) { return all->at + index; }
template <class T> T *element(slice<T> all, u64 index) { return all.first + index; }
template <class T> T *element(column<T> all, u64 index) { return all.first + index * all.stride; }
