//! The numbers of `num-complex`, against the host.

use crate::support::*;
use num_complex::{Complex, Complex32, Complex64};
use num_traits::{One, Zero};
use oneapi_rs::compute::Float;
use oneapi_rs::prelude::*;
use oneapi_rs::{Result, inclusive_scan, map};

/// Every number that has two of these for its parts, and then scattered ones.
fn samples(seed: u64) -> Vec<Complex64> {
    let edges = [0.0, -0.0, 1.0, -1.0, 0.3, -2.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut all = Vec::from_iter(edges.iter().flat_map(|&re| edges.map(|im| Complex { re, im })));
    all.extend((0..40).map(|_| Complex::new(rng.f64() * 6.0 - 3.0, rng.f64() * 6.0 - 3.0)));
    all
}

/// Evaluates each expression for every pair of samples. `$close` tells whether a part of the device's result
/// will do for the host's, given the larger part of that.
macro_rules! agree {
    ($name:ident: $t:ident, $close:expr, |$z:ident, $w:ident, $x:ident| $($value:expr),*) => {
        #[test]
        #[allow(clippy::op_ref, reason = "references have operators of their own")]
        fn $name() -> Result<()> {
            let narrow = |z: Complex64| Complex::new(z.re as $t, z.im as $t);
            let pairs = samples(1).into_iter().flat_map(|z| samples(2).into_iter().map(move |w| [z, w].map(narrow)));
            let (queue, pairs) = (Queue::new(), Vec::from_iter(pairs));
            let given = queue.upload(&pairs)?;
            let results = map!(&queue, (&[$z, $w] in &given) { let $x = $w.im; [$($value),*] })?;
            for (&[$z, $w], results) in pairs.iter().zip(contents(&queue, &results)) {
                let ($x, texts) = ($w.im, [$(stringify!($value)),*]);
                for ((host, device), text) in [$($value),*].into_iter().zip(results).zip(texts) {
                    let size = host.re.abs().max(host.im.abs());
                    let same = |a: $t, b: $t| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan() || $close(a, b, size);
                    assert!(
                        same(host.re, device.re) && same(host.im, device.im),
                        "{text} of {:?} and {:?}: host {host:?}, device {device:?}", $z, $w
                    );
                }
            }
            Ok(())
        }
    };
}

macro_rules! both {
    ($($exact:ident $near:ident: $t:ident),*) => {$(
        agree!($exact: $t, |_, _, _| false, |z, w, x|
            z + w, z - w, z * w, z / w, -z, z + x, z - x, z * x, z / x, x + z, x - z, x * z, x / z,
            &z * &w, z / &w, &z - w, -&z, &x / &z, &z * &x, 2.0 * z - 0.5,
            { let mut v = z; v += w; v *= &w; v }, { let mut v = z; v -= w; v /= w; v },
            { let mut v = z; v += x; v *= x; v }, { let mut v = z; v -= &x; v /= x; v },
            z.conj(), z.inv(), z.scale(x), z.unscale(x), Complex::new(z.norm_sqr(), z.l1_norm()),
            z.powi(0), z.powi(-3), z.powu(22), Complex::powi(&z, 4), Complex::inv(&z), z * Complex::i(),
            Complex::from(x), { let v: Complex<$t> = x.into(); v }, Complex::<$t>::I + Complex::one(),
            { let Complex { re, im } = z; Complex { re: im, im: re } },
            if z == w { z } else if z != w.conj() { w } else { Complex::zero() },
            if z.is_nan() { w } else if z.is_infinite() { -w } else { z }, if z.is_finite() { z } else { w },
            [z, w].iter().sum::<Complex<$t>>());
        agree!($near: $t, |a: $t, b: $t, size: $t| a.is_finite() && a != 0.0 && (a - b).abs() <= 256.0 * $t::EPSILON * size.max(1.0), |z, w, x|
            Complex::new(z.norm(), z.arg()), { let (re, im) = z.to_polar(); Complex { re, im } },
            Complex::cis(x), Complex::from_polar(z.re, x), z.exp(), Complex::exp(z), z.ln(), z.sqrt(),
            z.sin(), z.cos(), z.tan(), z.sinh(), z.cosh(), z.tanh(), z.powf(x), z.powc(w), z.finv(), w.fdiv(z * 0.0 + 2.0));
    )*};
}
both!(f32_arithmetic_is_exact f32_functions_are_near: f32, f64_arithmetic_is_exact f64_functions_are_near: f64);

#[device]
#[derive(Clone, Copy)]
struct Wave {
    amplitude: Complex32,
    step: Complex32,
}

#[device]
fn horner<T: Float + num_traits::Num>(terms: &[Complex<T>], z: Complex<T>) -> Complex<T> {
    terms.iter().fold(Complex::new(T::ZERO, T::ZERO), |sum, term| sum * z.conj() + term)
}

#[test]
fn they_are_captures_fields_and_arguments() -> Result<()> {
    let (queue, terms) = (Queue::new(), [Complex::new(1.0, 2.0), Complex::new(-0.5, 0.25)]);
    let wave = Wave { amplitude: Complex::new(0.5, -1.5), step: Complex::new(0.1, 0.9) };
    let (table, shift) = (queue.upload(&terms)?, Complex32::new(3.0, -4.0));
    let mut out = queue.alloc_filled(5, Complex32::ONE)?;
    each!(&queue, (index i, out in &mut out) {
        let own = wave;
        *out += horner(&table[..], own.amplitude * own.step.powu(i as u32)) - shift;
        out.im *= shift.re;
    })?;
    let expected = (0..5).map(|i| {
        let sum = Complex32::ONE + (horner(&terms, wave.amplitude * wave.step.powu(i)) - shift);
        Complex::new(sum.re, sum.im * shift.re)
    });
    assert_eq!(contents(&queue, &out), Vec::from_iter(expected));

    let re = 0.5_f32;
    let made = map!(&queue, (&im in &buffer![&queue; 2.0_f32]?) { Complex { re, im } })?;
    assert_eq!(contents(&queue, &made), [Complex::new(0.5, 2.0)]);
    Ok(())
}

#[test]
fn they_are_summed_and_scanned() -> Result<()> {
    let queue = Queue::new();
    let host = Vec::from_iter((0..9001).map(|i| Complex::new(f64::from(i), f64::from(i % 7 - 4))));
    let (z, total) = (queue.upload(&host)?, host.iter().sum::<Complex64>());
    let (sum, count) = reduce!(&queue, Sum, (&z in &z) { (z, 1_u32) })?.wait()?;
    assert_eq!((sum, count), (total, 9001));

    let mut sums = queue.alloc_like(&z)?.wait()?;
    inclusive_scan!(&queue, Sum => &mut sums, (&z in &z) { z })?;
    let running = host.iter().scan(Complex64::ZERO, |sum, z| {
        *sum += z;
        Some(*sum)
    });
    assert_eq!(contents(&queue, &sums), Vec::from_iter(running));

    let turns =
        reduce!(&queue, Combine(Complex32::ONE, |a, b| a * b), (index _ in 0..7) { Complex::i() })?;
    assert_eq!(turns.wait()?, -Complex32::I);
    Ok(())
}

#[test]
fn what_a_device_lacks_is_refused() -> Result<()> {
    let queue = Queue::new();
    let mut z = queue.upload(&[Complex32::I])?;
    assert_error!(each!(&queue, (z in &mut z) { *z = z.asin() }), Unsupported, "`z.asin()`");
    assert_error!(each!(&queue, (z in &mut z) { *z %= 2.0 }), Unsupported, "lacks this operator");
    Ok(())
}
