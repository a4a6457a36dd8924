// Rust's operators and methods in C++, for the kernels of `each!` and `reduce!`.
//
// Each keeps its operands' type, where C++ would promote it, and none has undefined behaviour.
// Integers wrap, as in a release build.
#pragma once

#include <limits>
#include <type_traits>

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

// As in the `half` crate, each operation is done in f32 and rounded to nearest.
template <class Storage> struct half_float {
  Storage stored;

  half_float() = default;
  constexpr half_float(f32 value) : stored(round(value)) {}
  constexpr operator f32() const {
    if constexpr (std::is_integral_v<Storage>)
      return __builtin_bit_cast(f32, u32(stored) << 16);
    else
      return stored;
  }

  static constexpr Storage round(f32 value) {
    const u32 word = __builtin_bit_cast(u32, value);
    if constexpr (std::is_integral_v<Storage>)
      return value != value ? word >> 16 | 0x40 : (word + 0x7fff + (word >> 16 & 1)) >> 16;
    else
      return Storage(value);
  }
};
using f16 = half_float<_Float16>;
using bf16 = half_float<u16>;

template <class T> constexpr bool is_half = std::is_same_v<T, f16> || std::is_same_v<T, bf16>;
template <class T> constexpr bool is_float = std::is_floating_point_v<T> || is_half<T>;
template <class T> using native = std::conditional_t<is_half<T>, f32, T>;
template <class T> using limits = std::numeric_limits<native<T>>;
template <class T> constexpr u32 width = 8 * sizeof(T);
// The unsigned type of the same width.
template <class T>
using bits = std::conditional_t<
    sizeof(T) == 1, u8,
    std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>>;
// A type in which arithmetic on T cannot overflow or be promoted to a signed one.
template <class T>
using wide =
    std::conditional_t<is_float<T>, native<T>, std::conditional_t<sizeof(T) == 8, u64, u32>>;

template <class T> constexpr T from_bits(bits<T> value) { return __builtin_bit_cast(T, value); }

// NVIDIA's assembler takes the 16-bit negation of -32768 for 32768, so 16-bit results are hidden
// from the optimiser until they have been computed in 32 bits.
template <class T> T narrow(wide<T> value) {
#ifdef __NVPTX__
  if constexpr (sizeof(T) == 2 && !is_half<T>)
    asm("" : "+r"(value));
#endif
  return T(value);
}

// The value of a statement. It converts to anything, for a branch that ends in `break`.
struct unit {
  template <class T> operator T() const { return T(); }
  friend bool operator==(unit, unit) { return true; }
  friend bool operator<(unit, unit) { return false; }
  friend bool operator!=(unit, unit) { return false; }
  friend bool operator>(unit, unit) { return false; }
  friend bool operator<=(unit, unit) { return true; }
  friend bool operator>=(unit, unit) { return true; }
};

// Stands for an operation that is never reached, because one of its operands jumps.
template <class... Operands> unit discard(Operands...) { return {}; }

// The result of an operation at which Rust may panic.
template <class T> struct checked {
  bool ok;
  T value;
};

inline void report(u32 *flags, int hazard) {
  __atomic_store_n(flags + hazard, 1, __ATOMIC_RELAXED);
}
inline void report(decltype(nullptr), int) {}

// A fault ends the body, so that no made-up value can steer a loop or reach memory.
#define TRY(hazard, ...)                                                                           \
  ({                                                                                               \
    auto result = __VA_ARGS__;                                                                     \
    if (!result.ok) {                                                                              \
      report(flags, hazard);                                                                       \
      return {};                                                                                   \
    }                                                                                              \
    result.value;                                                                                  \
  })

template <class T> checked<T> at(const T *buffer, u64 len, u64 index) {
  if (index < len)
    return {true, buffer[index]};
  return {};
}

template <class T, bool Inclusive, bool Reversed> struct counter {
  T low, high;
  bool done;

  bool more() const { return Inclusive ? !done : low < high; }
  T take() {
    if constexpr (!Inclusive)
      return Reversed ? --high : low++;
    done = low == high;
    return done ? low : Reversed ? high-- : low++;
  }
};

template <bool Inclusive, bool Reversed, class T>
counter<T, Inclusive, Reversed> range(T low, T high) {
  static_assert(std::is_integral_v<T>);
  return {low, high, low > high};
}

// Whether a loop has another step. `carried` are the outer variables that it assigns.
//
// Intel's CPU driver vectorises a loop that it can count, and so reorders its sums and products of
// floats, whatever the options. It cannot count one with a second exit, which is never taken
// because the kernel's `len` is less than 2 to the 56th.
template <class Counter, class... T>
bool goes_on(const Counter &steps, [[maybe_unused]] u64 len, const T &...) {
#ifdef REORDERS_FLOAT_LOOPS
  const u64 zero = (len >> 56) * 0x0101010101010101;
  if ((is_float<T> || ...) && ((u64(steps.low) ^ u64(steps.high)) & zero))
    return false;
#endif
  return steps.more();
}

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

template <class T> T neg(T a) { return narrow<T>(-wide<T>(a)); }
// By the bits, as a GPU's conversion loses the sign of a NaN.
template <class S> half_float<S> neg(half_float<S> a) {
  return from_bits<half_float<S>>(__builtin_bit_cast(u16, a) ^ 0x8000);
}
template <class T> T bit_not(T a) { return T(~a); }
inline bool bit_not(bool a) { return !a; }
template <class T, class N> T shl(T a, N n) { return T(wide<T>(a) << (n & (width<T> - 1))); }
template <class T, class N> T shr(T a, N n) { return T(a >> (n & (width<T> - 1))); }

template <class T> bool overflows(T a, T b) {
  return std::is_signed_v<T> && a == limits<T>::min() && b == T(-1);
}

// The maths functions are those that SYCL's own call. Its header for them doubles the build time.
#define MATH(name) __spirv_ocl_##name

template <class T> checked<T> divide(T a, T b) {
  if (!is_float<T> && (b == 0 || overflows(a, b)))
    return {};
  return {true, T(a / b)};
}

template <class T> checked<T> modulo(T a, T b) {
  if constexpr (is_float<T>)
    return {true, MATH(fmod)(a, b)};
  else
    return b == 0 || overflows(a, b) ? checked<T>{} : checked<T>{true, T(a % b)};
}

// From a float to an integer it saturates, and NaN gives 0.
template <class To, class From> To cast(From a) {
  if constexpr (is_float<From> && !is_float<To>) {
    constexpr To low = limits<To>::min(), high = limits<To>::max();
    return a != a ? To(0) : a <= From(low) ? low : a >= From(high) ? high : To(a);
  } else {
    return To(a);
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
UNARY_MATH(sqrt, sqrt);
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

// The result of every method is cast to the type that Rust gives it, which is all that these do.
UNARY(to_f32, native<T>, a);
UNARY(to_f64, native<T>, a);
UNARY(from_f32, T, a);

UNARY(to_bits, bits<T>, __builtin_bit_cast(bits<T>, a));
UNARY(is_sign_negative, bool, to_bits(a) >> (width<T> - 1));
UNARY(is_sign_positive, bool, !is_sign_negative(a));
UNARY(abs, T, is_sign_negative(a) && std::is_signed_v<native<T>> ? neg(a) : a);
template <class S> half_float<S> copysign(half_float<S> a, half_float<S> b) {
  return is_sign_negative(a) == is_sign_negative(b) ? a : neg(a);
}
UNARY(is_nan, bool, a != a);
UNARY(is_infinite, bool, abs(a) == limits<T>::infinity());
UNARY(is_finite, bool, abs(a) < limits<T>::infinity());
UNARY(fract, T, a - trunc(a));
UNARY(recip, T, T(1) / a);
UNARY(signum, T,
      is_float<T> ? (is_nan(a)             ? a
                     : is_sign_negative(a) ? T(-1)
                                           : T(1))
                  : T((a > 0) - (a < 0)));
// Of a number and NaN, both give the number.
BINARY(min, T, b < a || is_nan(a) ? b : a);
BINARY(max, T, b > a || is_nan(a) ? b : a);

template <class T> checked<T> clamp(T a, T low, T high) {
  return {low <= high, a < low ? low : a > high ? high : a};
}

template <class T> checked<T> rem_euclid(T a, T b) {
  auto [ok, r] = modulo(a, b);
  return {ok, r < 0 ? add(r, abs(b)) : r};
}

template <class T> checked<T> div_euclid(T a, T b) {
  auto [ok, q] = divide(a, b);
  if constexpr (is_float<T>)
    q = trunc(q);
  return {ok, modulo(a, b).value < 0 ? (b > 0 ? sub(q, T(1)) : add(q, T(1))) : q};
}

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
       b > 0 && add(a, b) < a   ? T(limits<T>::max())
       : b < 0 && add(a, b) > a ? T(limits<T>::min())
                                : add(a, b));
BINARY(saturating_sub, T,
       b > 0 && sub(a, b) > a   ? T(limits<T>::min())
       : b < 0 && sub(a, b) < a ? T(limits<T>::max())
                                : sub(a, b));

UNARY(count_ones, u32, __builtin_popcountl(bits<T>(a)));
UNARY(count_zeros, u32, width<T> - count_ones(a));
UNARY(leading_zeros, u32, a == 0 ? width<T> : __builtin_clzl(bits<T>(a)) - (64 - width<T>));
UNARY(trailing_zeros, u32, count_ones(bit_and(bit_not(a), sub(a, T(1)))));
template <class T> T rotate_left(T a, u32 n) { return T(shl(bits<T>(a), n) | shr(bits<T>(a), -n)); }
template <class T> T rotate_right(T a, u32 n) { return rotate_left(a, -n); }

UNARY(wrapping_abs, T, abs(a));
UNARY(wrapping_neg, T, neg(a));
BINARY(wrapping_add, T, add(a, b));
BINARY(wrapping_sub, T, sub(a, b));
BINARY(wrapping_mul, T, mul(a, b));
BINARY(wrapping_div, checked<T>, overflows(a, b) ? checked<T>{true, a} : divide(a, b));
BINARY(wrapping_rem, checked<T>, overflows(a, b) ? checked<T>{true, 0} : modulo(a, b));
template <class T, class N> T wrapping_pow(T a, N n) { return pow(a, n); }
template <class T> T wrapping_shl(T a, u32 n) { return shl(a, n); }
template <class T> T wrapping_shr(T a, u32 n) { return shr(a, n); }

} // namespace rust
