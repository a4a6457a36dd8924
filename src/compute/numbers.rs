//! The bounds for generic code that computes with numbers.

use super::value::Plain;
use bytemuck::Pod;
use std::fmt::Debug;
use std::iter::{Product, Sum};
use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign,
    Mul, MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

/// A number that kernel bodies compute with: a float, or an integer of up to 64 bits.
///
/// Use it as the bound of a generic function that calls [`each!`](crate::each).
#[diagnostic::on_unimplemented(
    message = "kernel bodies cannot compute with `{Self}`",
    note = "they take floats, and integers of up to 64 bits"
)]
pub trait Scalar:
    Plain
    + Pod
    + Debug
    + Send
    + Sync
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
{
}

/// A [`Scalar`] with a zero and a one.
pub trait Number: Scalar + Sum + Product {
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;

    /// These wrap.
    #[doc(hidden)]
    fn __add(self, other: Self) -> Self;
    #[doc(hidden)]
    fn __sub(self, other: Self) -> Self;
}

/// Declares methods that the primitive type `$like` has too.
macro_rules! declare {
    ($like:ident: $([$($name:ident)*] $parameters:tt -> $result:ty;)*) => {
        $($(declare!(@ $like $name $parameters $result);)*)*
    };
    (@ $like:ident $name:ident ($($parameter:ident: $type:ty),*) $result:ty) => {
        #[doc = concat!("As [`", stringify!($like), "::", stringify!($name), "`].")]
        #[must_use]
        fn $name(self $(, $parameter: $type)*) -> $result;
    };
}

/// Defines those methods as `$like`'s. Operands and results go through [`Via`].
macro_rules! define {
    ($like:ident: $([$($name:ident)*] $parameters:tt -> $result:ty;)*) => {
        $($(define!(@ $like $name $parameters $result);)*)*
    };
    (@ $like:ident $name:ident ($($parameter:ident: $type:ty),*) $result:ty) => {
        #[inline]
        fn $name(self $(, $parameter: $type)*) -> $result {
            $like::$name(self.via() $(, $parameter.via())*).via()
        }
    };
}

macro_rules! float_methods {
    ($then:ident $like:ident) => {
        $then! { $like:
            [abs acos acosh asin asinh atan atanh cbrt ceil cos cosh exp exp2 exp_m1 floor fract ln ln_1p log10 log2
             recip round round_ties_even signum sin sinh sqrt tan tanh to_degrees to_radians trunc] () -> Self;
            [is_finite is_infinite is_nan is_sign_negative is_sign_positive] () -> bool;
            [atan2 copysign hypot max min powf rem_euclid] (other: Self) -> Self;
            [powi] (exponent: i32) -> Self;
            [clamp] (low: Self, high: Self) -> Self;
            [mul_add] (factor: Self, term: Self) -> Self;
        }
    };
}

macro_rules! integer_methods {
    ($then:ident $like:ident) => {
        $then! { $like:
            [reverse_bits swap_bytes wrapping_neg] () -> Self;
            [count_ones count_zeros leading_zeros trailing_zeros] () -> u32;
            [div_euclid rem_euclid saturating_add saturating_mul saturating_sub wrapping_add wrapping_mul wrapping_sub] (other: Self) -> Self;
            [checked_add checked_div checked_mul checked_rem checked_sub] (other: Self) -> Option<Self>;
            [pow rotate_left rotate_right wrapping_pow wrapping_shl wrapping_shr] (count: u32) -> Self;
        }
    };
}

/// A float. The 16-bit ones compute in `f32`.
pub trait Float: Number + Neg<Output = Self> {
    /// The distance from 1 to the next number.
    const EPSILON: Self;
    /// ∞.
    const INFINITY: Self;
    /// −∞.
    const NEG_INFINITY: Self;
    /// The greatest finite number.
    const MAX: Self;
    /// The least finite number.
    const MIN: Self;

    /// The nearest to `value`.
    fn from_f32(value: f32) -> Self;
    /// The nearest to `value`. A device needs no `f64` for a constant.
    fn from_f64(value: f64) -> Self;
    /// The nearest `f32`.
    fn to_f32(self) -> f32;
    /// The same number as an `f64`.
    fn to_f64(self) -> f64;

    float_methods!(declare f32);
}

/// An integer of up to 64 bits. `min`, `max` and `clamp` are those of [`Ord`].
pub trait Integer:
    Number
    + Ord
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + BitAndAssign
    + BitOrAssign
    + BitXorAssign
    + ShlAssign<u32>
    + ShrAssign<u32>
{
    /// The greatest.
    const MAX: Self;
    /// The least.
    const MIN: Self;
    /// The number of bits.
    const BITS: u32;

    integer_methods!(declare i32);
}

/// Converts to and from the type in which a float computes, and leaves all else alone.
trait Via<To> {
    fn via(self) -> To;
}

impl<T> Via<T> for T {
    #[inline]
    fn via(self) -> T {
        self
    }
}

macro_rules! integers {
    ($($type:ident)*) => {$(
        impl Scalar for $type {}

        impl Number for $type {
            const ZERO: Self = 0;
            const ONE: Self = 1;

            fn __add(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            fn __sub(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
        }

        impl Integer for $type {
            const MAX: Self = $type::MAX;
            const MIN: Self = $type::MIN;
            const BITS: u32 = $type::BITS;

            integer_methods!(define $type);
        }
    )*};
}
integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

macro_rules! floats {
    ($($type:ty, in $like:ident: $zero:expr, $one:expr;)*) => {$(
        impl Scalar for $type {}

        impl Number for $type {
            const ZERO: Self = $zero;
            const ONE: Self = $one;

            fn __add(self, other: Self) -> Self {
                self + other
            }

            fn __sub(self, other: Self) -> Self {
                self - other
            }
        }

        #[allow(clippy::unnecessary_cast, reason = "the same text serves every type")]
        impl Float for $type {
            const EPSILON: Self = <$type>::EPSILON;
            const INFINITY: Self = <$type>::INFINITY;
            const NEG_INFINITY: Self = <$type>::NEG_INFINITY;
            const MAX: Self = <$type>::MAX;
            const MIN: Self = <$type>::MIN;

            fn from_f32(value: f32) -> Self {
                (value as $like).via()
            }

            fn from_f64(value: f64) -> Self {
                (value as $like).via()
            }

            fn to_f32(self) -> f32 {
                Via::<$like>::via(self) as f32
            }

            fn to_f64(self) -> f64 {
                Via::<$like>::via(self) as f64
            }

            float_methods!(define $like);
        }
    )*};
}
floats!(f32, in f32: 0.0, 1.0; f64, in f64: 0.0, 1.0;);

#[cfg(feature = "half")]
macro_rules! halves {
    ($($type:ty),*) => {$(
        impl Via<f32> for $type {
            fn via(self) -> f32 {
                self.into()
            }
        }

        impl Via<$type> for f32 {
            fn via(self) -> $type {
                <$type>::from_f32(self)
            }
        }

        floats!($type, in f32: <$type>::ZERO, <$type>::ONE;);
    )*};
}
#[cfg(feature = "half")]
halves!(half::f16, half::bf16);
