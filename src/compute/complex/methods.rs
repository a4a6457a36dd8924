//! The functions of complex numbers, with the host's results at zeros, infinities and NaN.
//!
//! The `z` of `conj`, `inv`, `l1_norm`, `powu` and `powi` may be a reference.

use super::operators::{div_real, mul, norm_sqr, real_mul};
use crate::compute::Float;
use crate::device;
use num_complex::Complex;

#[device(crate = crate)]
pub(super) fn new<T: Float>(re: T, im: T) -> Complex<T> {
    Complex { re, im }
}

#[device(crate = crate)]
pub(super) fn from<T: Float>(re: T) -> Complex<T> {
    new(re, T::ZERO)
}

#[device(crate = crate)]
pub(super) fn zero<T: Float>() -> Complex<T> {
    from(T::ZERO)
}

#[device(crate = crate)]
pub(super) fn one<T: Float>() -> Complex<T> {
    from(T::ONE)
}

#[device(crate = crate)]
pub(super) fn i<T: Float>() -> Complex<T> {
    new(T::ZERO, T::ONE)
}

#[device(crate = crate)]
pub(super) fn cis<T: Float>(angle: T) -> Complex<T> {
    new(angle.cos(), angle.sin())
}

#[device(crate = crate)]
pub(super) fn from_polar<T: Float>(radius: T, angle: T) -> Complex<T> {
    real_mul(radius, cis(angle))
}

#[device(crate = crate)]
pub(super) fn conj<T: Float>(z: Complex<T>) -> Complex<T> {
    new(z.re, -z.im)
}

#[device(crate = crate)]
pub(super) fn inv<T: Float>(z: Complex<T>) -> Complex<T> {
    div_real(conj(z), norm_sqr(z))
}

#[device(crate = crate)]
pub(super) fn l1_norm<T: Float>(z: Complex<T>) -> T {
    z.re.abs() + z.im.abs()
}

/// By squaring, from the lowest bit on. It takes no product with 1, which would spoil infinities and zeros' signs.
#[device(crate = crate)]
pub(super) fn powu<T: Float>(z: Complex<T>, exponent: u32) -> Complex<T> {
    let (mut product, mut square, mut bits) = (None, new(z.re, z.im), exponent);
    while bits != 0 {
        if bits & 1 == 1 {
            product = Some(product.map_or(square, |so_far| mul(so_far, square)));
        }
        (square, bits) = (mul(square, square), bits >> 1);
    }
    product.unwrap_or(one())
}

#[device(crate = crate)]
pub(super) fn powi<T: Float>(z: Complex<T>, exponent: i32) -> Complex<T> {
    powu(if exponent < 0 { inv(z) } else { new(z.re, z.im) }, exponent.unsigned_abs())
}

#[device(crate = crate)]
pub(super) fn norm<T: Float>(z: Complex<T>) -> T {
    z.re.hypot(z.im)
}

#[device(crate = crate)]
pub(super) fn arg<T: Float>(z: Complex<T>) -> T {
    z.im.atan2(z.re)
}

#[device(crate = crate)]
pub(super) fn to_polar<T: Float>(z: Complex<T>) -> (T, T) {
    (norm(z), arg(z))
}

#[device(crate = crate)]
pub(super) fn finv<T: Float>(z: Complex<T>) -> Complex<T> {
    let radius = norm(z);
    div_real(div_real(conj(z), radius), radius)
}

#[device(crate = crate)]
pub(super) fn fdiv<T: Float>(z: Complex<T>, w: Complex<T>) -> Complex<T> {
    mul(z, finv(w))
}

/// Where the radius is 0, infinite or NaN, the angle may not matter, or have no sine.
#[device(crate = crate)]
pub(super) fn exp<T: Float>(z: Complex<T>) -> Complex<T> {
    let (unbounded, no_angle) = (z.re == T::INFINITY, !z.im.is_finite());
    if z.im == T::ZERO && (unbounded || z.re.is_nan()) {
        z
    } else if no_angle && unbounded {
        new(z.re, z.im * T::ZERO)
    } else if no_angle && z.re == T::NEG_INFINITY {
        zero()
    } else {
        from_polar(z.re.exp(), z.im)
    }
}

#[device(crate = crate)]
pub(super) fn ln<T: Float>(z: Complex<T>) -> Complex<T> {
    new(norm(z).ln(), arg(z))
}

/// On the axes it needs no angle, and the sign of a zero tells the side of the cut.
#[device(crate = crate)]
pub(super) fn sqrt<T: Float>(z: Complex<T>) -> Complex<T> {
    let half = T::from_f32(0.5);
    match (z.re == T::ZERO, z.im == T::ZERO) {
        (_, true) if z.re.is_sign_negative() => new(T::ZERO, z.re.abs().sqrt().copysign(z.im)),
        (_, true) => new(z.re.sqrt(), z.im),
        (true, false) => {
            let side = (z.im.abs() * half).sqrt();
            new(side, side.copysign(z.im))
        }
        (false, false) => from_polar(norm(z).sqrt(), arg(z) * half),
    }
}

#[device(crate = crate)]
pub(super) fn powf<T: Float>(z: Complex<T>, exponent: T) -> Complex<T> {
    if exponent == T::ZERO { one() } else { from_polar(norm(z).powf(exponent), arg(z) * exponent) }
}

#[device(crate = crate)]
pub(super) fn powc<T: Float>(z: Complex<T>, exponent: Complex<T>) -> Complex<T> {
    if exponent == zero() { one() } else { exp(mul(exponent, ln(z))) }
}

#[device(crate = crate)]
pub(super) fn sinh<T: Float>(z: Complex<T>) -> Complex<T> {
    let turn = cis(z.im);
    new(z.re.sinh() * turn.re, z.re.cosh() * turn.im)
}

#[device(crate = crate)]
pub(super) fn cosh<T: Float>(z: Complex<T>) -> Complex<T> {
    let turn = cis(z.im);
    new(z.re.cosh() * turn.re, z.re.sinh() * turn.im)
}

#[device(crate = crate)]
pub(super) fn tanh<T: Float>(z: Complex<T>) -> Complex<T> {
    let (twice, turn) = (z.re + z.re, cis(z.im + z.im));
    div_real(new(twice.sinh(), turn.im), twice.cosh() + turn.re)
}

/// Its mirror image in the diagonal, which turns a hyperbolic function into a circular one.
#[device(crate = crate)]
fn mirrored<T: Float>(z: Complex<T>) -> Complex<T> {
    new(z.im, z.re)
}

#[device(crate = crate)]
pub(super) fn sin<T: Float>(z: Complex<T>) -> Complex<T> {
    mirrored(sinh(mirrored(z)))
}

#[device(crate = crate)]
pub(super) fn cos<T: Float>(z: Complex<T>) -> Complex<T> {
    conj(cosh(mirrored(z)))
}

#[device(crate = crate)]
pub(super) fn tan<T: Float>(z: Complex<T>) -> Complex<T> {
    mirrored(tanh(mirrored(z)))
}

#[device(crate = crate)]
pub(super) fn is_nan<T: Float>(z: Complex<T>) -> bool {
    z.re.is_nan() | z.im.is_nan()
}

#[device(crate = crate)]
pub(super) fn is_finite<T: Float>(z: Complex<T>) -> bool {
    z.re.is_finite() & z.im.is_finite()
}

#[device(crate = crate)]
pub(super) fn is_infinite<T: Float>(z: Complex<T>) -> bool {
    !is_finite(z) & !is_nan(z)
}
