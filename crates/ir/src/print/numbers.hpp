// Rust's numbers as C++ types.
#pragma once

// The probes of a body's methods see to its types. Should one slip through, the build must fail,
// because a float that becomes an index or a counter could escape a bounds check or never end.
#pragma clang diagnostic error "-Wfloat-conversion"

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;
using f32 = float;
using f64 = double;

template <class A, class B> constexpr bool is_same = __is_same(A, B);
template <bool First, class A, class B> struct choice { using type = A; };
template <class A, class B> struct choice<false, A, B> { using type = B; };
template <bool First, class A, class B> using choose = typename choice<First, A, B>::type;

// As in the `half` crate, each operation is done in f32 and rounded to nearest.
template <class Storage> struct half_float {
  Storage stored;

  half_float() = default;
  constexpr half_float(f32 value) : stored(round(value)) {}
  constexpr operator f32() const {
    if constexpr (is_same<Storage, u16>)
      return __builtin_bit_cast(f32, u32(stored) << 16);
    else
      return stored;
  }

  static constexpr Storage round(f32 value) {
    const u32 word = __builtin_bit_cast(u32, value);
    if constexpr (is_same<Storage, u16>)
      return value != value ? word >> 16 | 0x40 : (word + 0x7fff + (word >> 16 & 1)) >> 16;
    else
      return Storage(value);
  }
};
using f16 = half_float<_Float16>;
using bf16 = half_float<u16>;

template <class T> constexpr bool is_half = is_same<T, f16> || is_same<T, bf16>;
template <class T> constexpr bool is_float = is_same<T, f32> || is_same<T, f64> || is_half<T>;
template <class T> using native = choose<is_half<T>, f32, T>;
template <class T> constexpr bool is_signed = __is_signed(native<T>);
template <class T> constexpr u32 width = 8 * sizeof(T);
// The unsigned type of the same width.
template <class T>
using bits =
    choose<sizeof(T) == 1, u8, choose<sizeof(T) == 2, u16, choose<sizeof(T) == 4, u32, u64>>>;
// A type in which arithmetic on T cannot overflow or be promoted to a signed one.
template <class T> using wide = choose<is_float<T>, native<T>, choose<sizeof(T) == 8, u64, u32>>;

template <class T> constexpr native<T> greatest() {
  if constexpr (is_float<T>)
    return __builtin_inff();
  else
    return T(~u64(0) >> (64 - width<T> + is_signed<T>));
}
template <class T> constexpr native<T> least() {
  return is_float<T> ? -greatest<T>() : is_signed<T> ? -greatest<T>() - 1 : 0;
}

// Intel's CPU driver (2025.3, 2026.2) takes a negated float for the same in all work-items, and so
// keeps only the last one's across a barrier. Its optimiser makes negations of much else, such as a
// product with -1 or a flipped sign bit. So if VEILED, it is shown no constant float and none of a
// float's bits.
#if VEILED
__attribute__((const, sycl_device)) u64 __spirv_BuiltInGlobalOffset(int);
template <class T> constexpr T veiled(T value) {
  return __builtin_is_constant_evaluated() ? value : T(value + __spirv_BuiltInGlobalOffset(0));
}
#else
template <class T> constexpr T veiled(T value) { return value; }
#endif

template <class T> constexpr T from_bits(bits<T> value) {
  return __builtin_bit_cast(T, is_float<T> ? veiled(value) : value);
}
template <class T> bits<T> bits_of(T value) {
  const auto all = __builtin_bit_cast(bits<T>, value);
  return is_float<T> ? veiled(all) : all;
}
// A float that may have been worked out from constants.
template <class T> T unknown(T value) { return VEILED ? from_bits<T>(bits_of(value)) : value; }

// NVIDIA's assembler takes the 16-bit negation of -32768 for 32768, so 16-bit results are hidden
// from the optimiser until they have been computed in 32 bits.
template <class T> T narrow(wide<T> value) {
#ifdef __NVPTX__
  if constexpr (sizeof(T) == 2 && !is_half<T>)
    asm("" : "+r"(value));
#endif
  return T(value);
}
