// Rust's operators and methods in C++.
//
// Each keeps its operands' type, where C++ would promote it, and none has undefined behaviour.
// Integers wrap, as in a release build. Where Rust would panic, the caller has checked.
#pragma once

#include "oneapi_rs_numbers.hpp"

// Operators

#define BINARY(name, result, ...)                                                                  \
  template <class T> result name(T a, T b) { return __VA_ARGS__; }
BINARY(add, T, T(wide<T>(a) + wide<T>(b)));
BINARY(sub, T, narrow<T>(wide<T>(a) - wide<T>(b)));
BINARY(mul, T, narrow<T>(wide<T>(a) * wide<T>(b)));
BINARY(bit_and, T, T(a &b));
BINARY(bit_or, T, T(a | b));
BINARY(bit_xor, T, T(a ^ b));
BINARY(eq, bool, a == b);
BINARY(ne, bool, a != b);
BINARY(lt, bool, a < b);
BINARY(le, bool, a <= b);
BINARY(gt, bool, a > b);
BINARY(ge, bool, a >= b);

template <class T> T neg(T a) {
  // A GPU's conversion of a half loses the sign of a NaN.
  if constexpr (is_half<T> || (VEILED && is_float<T>))
    return from_bits<T>(bits_of(a) ^ bits<T>(1) << (width<T> - 1));
  else
    return narrow<T>(-wide<T>(a));
}
template <class T> T bit_not(T a) { return T(~a); }
inline bool bit_not(bool a) { return !a; }
template <class T, class N> T shl(T a, N n) { return T(wide<T>(a) << (n & (width<T> - 1))); }
template <class T, class N> T shr(T a, N n) { return T(a >> (n & (width<T> - 1))); }

template <class T> bool overflows(T a, T b) {
  return is_signed<T> && a == least<T>() && b == T(-1);
}

// The maths functions are those that SYCL's own call. Its header for them doubles the build time.
#define MATH(name) __spirv_ocl_##name

BINARY(divide, T, T(a / b));

template <class T> T modulo(T a, T b) {
  if constexpr (is_float<T>)
    return MATH(fmod)(a, b);
  else
    return T(a % b);
}

// The operands and the results of these four are in 0..2^31; see `narrow.rs`.
inline i32 narrow_word(u64 a) {
  i32 low = a;
#ifdef __NVPTX__
  // Or the optimiser would see 64 bits go in and come out, and stay with those.
  asm("" : "+r"(low));
#endif
  return low;
}
inline i32 narrow_add(i32 a, i32 b) { return a + b; }
inline i32 narrow_sub(i32 a, i32 b) { return a - b; }
inline i32 narrow_mul(i32 a, i32 b) { return a * b; }

// These four take operands in 0..2^31.
BINARY(divide_narrowly, T, T(u32(a) / u32(b)));
BINARY(modulo_narrowly, T, T(u32(a) % u32(b)));
// A CPU has no vector division of integers. The half keeps the exact product at least 1 / 2b from a
// whole number, which is far more than two roundings can move it.
#if CPU
BINARY(divide_quickly, T, T(i32((f64(i32(a)) + 0.5) * (1 / f64(i32(b))))));
#else
BINARY(divide_quickly, T, divide_narrowly(a, b));
#endif
BINARY(modulo_quickly, T, T(u32(a) - u32(divide_quickly(a, b)) * u32(b)));

// From a float to an integer it saturates, and NaN gives 0.
template <class To, class From> To cast(From a) {
  if constexpr (is_float<From> && !is_float<To>) {
    constexpr To low = least<To>(), high = greatest<To>();
    return a != a ? To(0) : a <= From(low) ? low : a >= From(high) ? high : To(a);
  } else {
    return is_float<From> ? To(a) : unknown(To(a));
  }
}

// Methods

namespace rust {

#define UNARY(name, result, ...)                                                                   \
  template <class T> result name(T a) { return __VA_ARGS__; }
#define UNARY_MATH(name, function) UNARY(name, T, MATH(function)(a))
UNARY_MATH(acos, acos);
UNARY_MATH(acosh, acosh);
UNARY_MATH(asin, asin);
UNARY_MATH(asinh, asinh);
UNARY_MATH(atan, atan);
UNARY_MATH(atanh, atanh);
UNARY_MATH(cbrt, cbrt);
UNARY_MATH(ceil, ceil);
UNARY_MATH(cos, cos);
UNARY_MATH(cosh, cosh);
UNARY_MATH(exp, exp);
UNARY_MATH(exp2, exp2);
UNARY_MATH(exp_m1, expm1);
UNARY_MATH(floor, floor);
UNARY_MATH(ln, log);
UNARY_MATH(ln_1p, log1p);
UNARY_MATH(log10, log10);
UNARY_MATH(log2, log2);
UNARY_MATH(round, round);
UNARY_MATH(round_ties_even, rint);
UNARY_MATH(sin, sin);
UNARY_MATH(sinh, sinh);
#ifdef __NVPTX__
// SYCL's is not rounded correctly there.
template <class T> T sqrt(T a) {
  if constexpr (sizeof(T) == 8)
    return __nvvm_sqrt_rn_d(a);
  else
    return __nvvm_sqrt_rn_f(a);
}
#else
UNARY_MATH(sqrt, sqrt);
#endif
UNARY_MATH(tan, tan);
UNARY_MATH(tanh, tanh);
UNARY_MATH(trunc, trunc);
BINARY(atan2, T, MATH(atan2)(a, b));
BINARY(copysign, T, MATH(copysign)(a, b));
BINARY(hypot, T, MATH(hypot)(a, b));
BINARY(powf, T, MATH(pow)(a, b));
template <class T> T powi(T a, i32 n) { return MATH(pown)(a, n); }
template <class T> T mul_add(T a, T b, T c) {
  if constexpr (is_float<T>)
    return MATH(fma)(a, b, c);
  else
    return add(mul(a, b), c);
}

UNARY(to_degrees, T, a *native<T>(57.295779513082320876798154814105170));
UNARY(to_radians, T, a *(native<T>(3.14159265358979323846264338327950288) / 180));

UNARY(to_bits, bits<T>, bits_of(a));
UNARY(is_sign_negative, bool, to_bits(a) >> (width<T> - 1));
UNARY(is_sign_positive, bool, !is_sign_negative(a));
UNARY(abs, T, is_sign_negative(a) && is_signed<T> ? neg(a) : a);
template <class S> half_float<S> copysign(half_float<S> a, half_float<S> b) {
  return is_sign_negative(a) == is_sign_negative(b) ? a : neg(a);
}
UNARY(is_nan, bool, a != a);
UNARY(is_infinite, bool, abs(a) == greatest<T>());
UNARY(is_finite, bool, abs(a) < greatest<T>());
UNARY(fract, T, a - trunc(a));
UNARY(recip, T, T(1) / a);
UNARY(signum, T,
      is_float<T> ? (is_nan(a) ? a : unknown(is_sign_negative(a) ? T(-1) : T(1)))
                  : T((a > 0) - (a < 0)));
// Of a number and NaN, both give the number.
BINARY(min, T, b < a || is_nan(a) ? b : a);
BINARY(max, T, b > a || is_nan(a) ? b : a);

template <class T> T clamp(T a, T low, T high) { return a < low ? low : a > high ? high : a; }

template <class T> T rem_euclid(T a, T b) {
  const T r = modulo(a, b);
  return r < 0 ? add(r, abs(b)) : r;
}

template <class T> T div_euclid(T a, T b) {
  T q = divide(a, b);
  if constexpr (is_float<T>)
    q = trunc(q);
  return modulo(a, b) < 0 ? (b > 0 ? sub(q, T(1)) : add(q, T(1))) : q;
}

BINARY(div_ceil, T, T(a / b + (a % b != 0 && (a < 0) == (b < 0))));
BINARY(is_multiple_of, bool, b == 0 ? a == 0 : overflows(a, b) || a % b == 0);

// With the exponents that `num_traits::Pow` adds: any integer, and for a float another float.
template <class T, class N> T pow(T a, N n) {
  if constexpr (is_float<N>) {
    return powf(a, n);
  } else {
    const bool inverse = is_float<T> && n < 0;
    native<T> result = 1, base = a;
    for (bits<N> left = inverse ? neg(n) : n; left != 0; left /= 2, base = mul(base, base))
      if (left % 2)
        result = mul(result, base);
    return inverse ? native<T>(1 / result) : result;
  }
}

UNARY(unsigned_abs, bits<T>, bits<T>(abs(a)));
BINARY(abs_diff, bits<T>, bits<T>(a < b ? sub(b, a) : sub(a, b)));
BINARY(saturating_add, T,
       b > 0 && add(a, b) < a   ? T(greatest<T>())
       : b < 0 && add(a, b) > a ? T(least<T>())
                                : add(a, b));
BINARY(saturating_sub, T,
       b > 0 && sub(a, b) > a   ? T(least<T>())
       : b < 0 && sub(a, b) < a ? T(greatest<T>())
                                : sub(a, b));

UNARY(count_ones, u32, __builtin_popcountl(bits<T>(a)));
UNARY(count_zeros, u32, width<T> - count_ones(a));
UNARY(leading_zeros, u32, a == 0 ? width<T> : __builtin_clzl(bits<T>(a)) - (64 - width<T>));
UNARY(ilog2, u32, width<T> - 1 - leading_zeros(a));
UNARY(trailing_zeros, u32, count_ones(bit_and(bit_not(a), sub(a, T(1)))));
template <class T> T rotate_left(T a, u32 n) { return T(shl(bits<T>(a), n) | shr(bits<T>(a), -n)); }
template <class T> T rotate_right(T a, u32 n) { return rotate_left(a, -n); }

UNARY(is_power_of_two, bool, a > 0 && count_ones(a) == 1);

// By shifts, as not every driver takes the instructions for these.
template <u32 Piece, class T> T reversed(T a) {
  u64 word = bits<T>(a);
  for (u32 shift = Piece; shift < width<T>; shift *= 2) {
    const u64 mask = ~u64(0) / ((u64(1) << shift) + 1);
    word = (word & mask) << shift | (word >> shift & mask);
  }
  return T(word);
}
UNARY(reverse_bits, T, reversed<1>(a));
UNARY(swap_bytes, T, reversed<8>(a));

UNARY(wrapping_abs, T, abs(a));
UNARY(wrapping_neg, T, neg(a));
BINARY(wrapping_div, T, overflows(a, b) && !is_float<T> ? a : divide(a, b));
BINARY(wrapping_rem, T, overflows(a, b) && !is_float<T> ? T(0) : modulo(a, b));
template <class T, class N> T wrapping_pow(T a, N n) { return pow(a, n); }

// Whether the result fits the integer type.
BINARY(add_fits, bool, (add(a, b) < a) == (b < 0));
BINARY(sub_fits, bool, (sub(a, b) > a) == (b < 0));
UNARY(neg_fits, bool, sub_fits(T(0), a));
UNARY(abs_fits, bool, a >= 0 || neg_fits(a));
template <class T, class N> bool add_signed_fits(T a, N b) { return (add(a, T(b)) < a) == (b < 0); }

template <class T> bool mul_fits(T a, T b) {
  const u64 x = unsigned_abs(a), y = unsigned_abs(b);
  const u64 most = u64(greatest<T>()) + ((a < 0) != (b < 0));
  return (sizeof(T) < 8 || MATH(u_mul_hi)(x, y) == 0) && x * y <= most;
}

template <class T> bool pow_fits(T a, u32 n) {
  T result = 1;
  // Only 0, 1 and -1 have a 65th power.
  for (u32 step = 0; step < n && step <= width<T>; ++step) {
    if (!mul_fits(result, a))
      return false;
    result = mul(result, a);
  }
  return true;
}

BINARY(saturating_mul, T,
       mul_fits(a, b)       ? mul(a, b)
       : (a < 0) != (b < 0) ? T(least<T>())
                            : T(greatest<T>()));

} // namespace rust
