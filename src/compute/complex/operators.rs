//! The arithmetic of complex numbers. Each rounds as often, and in the same places, as the host's.
//!
//! Any operand here may be a reference.

use crate::compute::Float;
use crate::device;
use num_complex::Complex;

#[device(crate = crate)]
pub(super) fn norm_sqr<T: Float>(z: Complex<T>) -> T {
    z.re * z.re + z.im * z.im
}

/// Each line has the name, the operands, and the two parts of the result.
macro_rules! by_parts {
    ($($name:ident($($operand:ident: $type:ty),*) = $re:expr, $im:expr;)*) => {$(
        #[device(crate = crate)]
        pub(super) fn $name<T: Float>($($operand: $type),*) -> Complex<T> {
            Complex { re: $re, im: $im }
        }
    )*};
}

// A difference from zero is not a negation: it never gives −0.
by_parts! {
    neg(z: Complex<T>) = -z.re, -z.im;
    add(z: Complex<T>, w: Complex<T>) = z.re + w.re, z.im + w.im;
    sub(z: Complex<T>, w: Complex<T>) = z.re - w.re, z.im - w.im;
    mul(z: Complex<T>, w: Complex<T>) = z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re;
    div(z: Complex<T>, w: Complex<T>) =
        (z.re * w.re + z.im * w.im) / norm_sqr(w), (z.im * w.re - z.re * w.im) / norm_sqr(w);
    add_real(z: Complex<T>, x: T) = z.re + x, z.im;
    sub_real(z: Complex<T>, x: T) = z.re - x, z.im;
    mul_real(z: Complex<T>, x: T) = z.re * x, z.im * x;
    div_real(z: Complex<T>, x: T) = z.re / x, z.im / x;
    real_add(x: T, z: Complex<T>) = x + z.re, z.im;
    real_sub(x: T, z: Complex<T>) = x - z.re, T::ZERO - z.im;
    real_mul(x: T, z: Complex<T>) = x * z.re, x * z.im;
    real_div(x: T, z: Complex<T>) = x * z.re / norm_sqr(z), T::ZERO - x * z.im / norm_sqr(z);
}

macro_rules! assigning {
    ($($name:ident: $operator:ident $right:ty;)*) => {$(
        #[device(crate = crate)]
        pub(super) fn $name<T: Float>(z: &mut Complex<T>, right: $right) {
            *z = $operator(*z, right);
        }
    )*};
}

assigning! {
    add_assign: add Complex<T>;
    sub_assign: sub Complex<T>;
    mul_assign: mul Complex<T>;
    div_assign: div Complex<T>;
    add_assign_real: add_real T;
    sub_assign_real: sub_real T;
    mul_assign_real: mul_real T;
    div_assign_real: div_real T;
}
