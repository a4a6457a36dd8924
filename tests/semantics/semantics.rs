//! Bodies give what rustc gives for the same tokens, on seeded random and edge values.
//!
//! This is a package of its own so that it alone is built without overflow checks, as a release
//! build would be.
#![forbid(unsafe_code)]
#![allow(
    clippy::panicking_overflow_checks,
    clippy::neg_multiply,
    reason = "these forms are under test"
)]

use oneapi_rs::Result;
use oneapi_rs::prelude::*;

/// Every pair of edge values, and then random pairs.
fn pairs<T: Copy>(edges: &[T], random: impl Fn(&mut fastrand::Rng) -> T) -> [Vec<T>; 2] {
    let mut rng = fastrand::Rng::with_seed(2020);
    let grid = edges.iter().flat_map(|a| edges.iter().map(|b| (*a, *b)));
    let (a, b) = grid.chain((0..1009).map(|_| (random(&mut rng), random(&mut rng)))).unzip();
    [a, b]
}

/// Evaluates each expression of `a` and `b` on both sides, as an `$out`. They share one kernel,
/// in which a captured number picks the expression.
macro_rules! compare {
    ($inputs:expr, |$a:ident, $b:ident| -> $out:ty, $agree:expr, [$($expression:expr),* $(,)?]) => {{
        let (queue, [left, right]) = (Queue::new(), &$inputs);
        let (left_buffer, right_buffer) = (queue.upload(left)?, queue.upload(right)?);
        let mut results = queue.alloc_device::<$out>(left.len())?.wait()?;
        for (wanted, text) in [$(stringify!($expression)),*].into_iter().enumerate() {
            each!(&queue, (out in &mut results, &$a in &left_buffer, &$b in &right_buffer) {
                let mut position = 0;
                $(if position == wanted { *out = ($expression) as $out; } position += 1;)*
                let _ = position;
            })?.wait()?;
            for ((&$a, &$b), device) in left.iter().zip(right).zip(queue.download(&results)?.wait()?) {
                let host = [$(($expression) as $out),*][wanted];
                assert!($agree(host, device), "{text} with a = {:?}, b = {:?}: host {host:?}, device {device:?}", $a, $b);
            }
        }
    }};
}

macro_rules! integer_tests {
    ($($name:ident: $t:ident [$($extra:expr),*] as |$a:ident, $b:ident|;)*) => {$(
        #[test]
        #[allow(clippy::unnecessary_cast, reason = "the same body serves every type")]
        fn $name() -> Result<()> {
            let edges = [0, 1, 2, 7, 8, 31, 32, 63, 64, 65, 127, $t::MAX, $t::MAX - 1, $t::MIN, $t::MIN + 1, !0, !1];
            let inputs = pairs(&edges, |rng| (rng.u64(..) >> rng.u32(..64)) as $t ^ if rng.bool() { !0 } else { 0 });
            compare!(inputs, |$a, $b| -> i64, |host, device| host == device, [
                $a + $b, $a - $b, $a * $b, $a & $b, $a | $b, $a ^ $b, !$a, $a << $b, $a >> $b, $a >> 3_u8,
                ($a + $b) / 3, $a % 10, $a < $b, $a <= $b, $a > $b, $a >= $b, $a == $b, $a != $b,
                if $b == 0 || $b == !0 { 0 } else { $a / $b + $a % $b + 3 * $a.div_euclid($b) + 5 * $a.rem_euclid($b) },
                if $b == 0 { 0 } else { $a.wrapping_div($b) ^ $a.wrapping_rem($b) },
                $a.min($b), $a.max($b), $a.clamp(3, 100), $a.pow($b as u32), $a.wrapping_pow(5), $a.abs_diff($b),
                $a.wrapping_add($b), $a.wrapping_sub($b), $a.wrapping_mul($b), $a.wrapping_neg(),
                $a.wrapping_shl($b as u32), $a.wrapping_shr($b as u32), $a.saturating_add($b), $a.saturating_sub($b),
                if $a + $b < $a { $t::MAX } else { $a + $b },
                $a.count_ones(), $a.count_zeros(), $a.leading_zeros(), $a.trailing_zeros(),
                $a.rotate_left($b as u32), $a.rotate_right($b as u32),
                $a as i8, $a as u8, $a as i16, $a as u32, $a as usize, ($a as f32).to_bits(), ($a as f64).to_bits(),
                ($a < $b) & ($a != 1) ^ !($b == 2) | ($a == 7), $a == $t::MIN && $b != $t::MAX,
                $($extra),*
            ]);
            Ok(())
        }
    )*};
}

integer_tests! {
    i8_agrees: i8 [-a, a.abs(), a.signum(), a.unsigned_abs(), a + -128] as |a, b|;
    u8_agrees: u8 [a + b'0'] as |a, b|;
    i16_agrees: i16 [-a, 0 - a, a * -1, a.wrapping_abs(), (a as i32 + b as i32).clamp(-32768, 32767), (a as i32 - b as i32).clamp(-32768, 32767)] as |a, b|;
    u16_agrees: u16 [] as |a, b|;
    i32_agrees: i32 [-a, a.abs(), a.signum(), a + 1 > a] as |a, b|;
    u32_agrees: u32 [a + 4_000_000_000] as |a, b|;
    i64_agrees: i64 [-a, a.abs(), a.unsigned_abs(), a ^ -9_223_372_036_854_775_808] as |a, b|;
    usize_agrees: usize [a ^ (1 << 40), a + 3_000_000_000 as usize, a & !0 as usize] as |a, b|;
}

macro_rules! float_tests {
    ($($exact:ident, $close:ident: $t:ident;)*) => {$(
        impl Floats for $t {
            fn inputs() -> [Vec<$t>; 2] {
                let positive = [0.0, 0.5, 1.0, 1.5, 2.5, 255.9, 2_147_483_648.0, 1.8446744073709552e19_f64 as $t, $t::MIN_POSITIVE / 4.0, $t::MAX, $t::INFINITY];
                let edges: Vec<$t> = positive.into_iter().flat_map(|x| [x, -x]).chain([$t::NAN]).collect();
                pairs(&edges, |rng| ((rng.f64() - 0.5) * 2_f64.powi(rng.i32(-8..8))) as $t)
            }
        }

        #[test]
        #[allow(clippy::unnecessary_cast, reason = "the same body serves every type")]
        fn $exact() -> Result<()> {
            let same = |host: f64, device: f64| host.to_bits() == device.to_bits() || host.is_nan() && device.is_nan();
            compare!($t::inputs(), |a, b| -> f64, same, [
                a + b, a - b, a * b, a / b, a % b, -a, a * b + 0.1, (a + b) + 1e-3 - a, a.mul_add(b, 0.1), a.recip(), a.sqrt(),
                a.abs(), a.floor(), a.ceil(), a.round(), a.round_ties_even(), a.trunc(), a.fract(), a.signum(),
                if b.is_nan() { a } else { a.copysign(b) }, a.clamp(-1.0, 2.0), a.rem_euclid(b), a.div_euclid(b),
                // Which zero `min` picks is not specified.
                a.min(b) + 0.0, a.max(b) + 0.0,
                (a < b) as u8, (a <= b) as u8, (a > b) as u8, (a >= b) as u8, (a == b) as u8, (a != b) as u8,
                a.is_nan() as u8, a.is_finite() as u8, a.is_infinite() as u8, a.is_sign_negative() as u8, a.is_sign_positive() as u8,
                a as i8, a as u8, a as i16, a as i32, a as u32, a as i64 >> 32, a as i64 as u32, a as u64 >> 32, a as u64 as u32, a as f32,
                a * std::$t::consts::PI, a.to_bits() as u32,
            ]);
            Ok(())
        }

        #[test]
        fn $close() -> Result<()> {
            // SYCL allows these up to 16 ulp, and the host's are not exact either.
            let close = |host: $t, device: $t| {
                host == device || host.is_nan() && device.is_nan() || (host - device).abs() <= 20.0 * $t::EPSILON * host.abs().max($t::MIN_POSITIVE)
            };
            compare!($t::inputs(), |a, b| -> $t, close, [
                a.exp(), a.exp2(), a.exp_m1(), a.ln(), a.ln_1p(), a.log2(), a.log10(), a.cbrt(), (a / 2.0).hypot(b / 2.0), a.powf(b), a.powi(3),
                a.sin(), a.cos(), a.tan(), a.asin(), a.acos(), a.atan(), a.atan2(b), a.sinh(), a.cosh(), a.tanh(),
                // The host's own formulas lose accuracy outside these bounds.
                a.clamp(-1e9, 1e9).asinh(), a.clamp(1.5, 1e9).acosh(), a.clamp(-0.5, 0.5).atanh(),
            ]);
            Ok(())
        }
    )*};
}

trait Floats: Sized {
    fn inputs() -> [Vec<Self>; 2];
}

float_tests! {
    f32_agrees_exactly, f32_maths_is_close: f32;
    f64_agrees_exactly, f64_maths_is_close: f64;
}

/// Over all bit patterns alike, so subnormal operands and results too.
#[test]
fn division_and_square_roots_are_rounded_as_on_the_host() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    macro_rules! check {
        ($($t:ident $bits:ident),*) => {$(
            let inputs = [(); 2].map(|()| Vec::from_iter((0..1 << 18).map(|_| $t::from_bits(rng.$bits(..)))));
            let same = |host: $t, device: $t| host.to_bits() == device.to_bits() || host.is_nan() && device.is_nan();
            compare!(inputs, |a, b| -> $t, same, [a / b, a / 3.0, 1.0 / a, a.sqrt(), 1.0 / a.sqrt(), a / b.sqrt()]);
        )*};
    }
    check!(f32 u32, f64 u64);
    Ok(())
}

#[test]
fn control_flow_and_scopes_agree() -> Result<()> {
    let inputs = pairs(&[0_u8, 1, 2, 254, 255], |rng| rng.u8(..));
    compare!(inputs, |a, b| -> u32, |host, device| host == device, [
        { let mut hash = 0_u32; for k in a..b { hash = hash * 31 + k as u32; } hash },
        { let mut hash = 0_u32; for k in a..=b { hash = hash * 31 + k as u32; } hash },
        { let mut hash = 0_u32; for k in (a..b).rev() { hash = hash * 31 + k as u32; } hash },
        { let mut hash = 0_u32; for k in (a as i8..=b as i8).rev() { hash = hash * 31 + k as u32; } hash },
        {
            let mut total = 0;
            for k in 0..a {
                if k % 3 == 0 { continue; }
                for _ in 0..4 { total += 1; if total % 5 == 0 { break; } }
                total += if k > b { break } else if k == 7 { continue } else { k as i32 };
            }
            total
        },
        { let a = a as u16 + 300; let b = { let a = a * 2; a + b as u16 }; a + b },
        { let mut x = a; let y = x - { x = b; 1 }; x += { x ^= 5; y }; x <<= 1; x |= 1; x %= 7; x },
        { let mut calls = 0; let both: bool = a > 9 && { calls += 1; b > 9 }; if both || { calls += 10; false } { calls += 100 } calls },
    ]);
    Ok(())
}

#[test]
#[allow(unused, clippy::all, reason = "under test")]
fn a_loop_over_floats_keeps_its_order() -> Result<()> {
    let queue = Queue::new();
    let terms: Vec<_> = (0..512).map(|j| 1.0 + (j as f32).sin() / 8.0).collect();
    let table = queue.upload(&terms)?;
    // A few elements are too few for the CPU driver's vector code, and a reduction never gets it.
    macro_rules! check {
        (|$table:ident, $n:ident| $($body:expr),*) => {$(for $n in [300_usize, 512] {
            let ($table, mut y) = (&table, buffer![&queue; 0.0_f32; 3]?);
            each!(&queue, (y in &mut y) { *y = $body })?;
            let reduced = reduce!(&queue, Max, (_y in &y) { $body })?.wait()?;
            let $table = &terms;
            let expected: f32 = $body;
            let found = (queue.download(&y)?.wait()?, reduced);
            assert_eq!(found, (vec![expected; 3], expected), "{}", stringify!($body));
        })*};
    }
    check!(
        |table, n| {
            let mut s = 0.1_f32;
            for _ in 0..n {
                s -= 0.7
            }
            s
        },
        {
            let mut s = 0.1_f32;
            for j in 0..512 {
                s += (j * n) as f32 * 1.1
            }
            s
        },
        {
            let mut s = 0.1_f32;
            for j in (0..=n as i16).rev() {
                s = j as f32 / 7.0 + s * 1.0
            }
            s
        },
        {
            let mut s = 0.1_f32;
            for j in 0..n.min(table.len()) {
                s *= table[j]
            }
            s
        },
        {
            let mut s = 0.1_f32;
            for k in 0..3 {
                for j in k..n {
                    if j != 5 {
                        s += j as f32 * 0.3
                    }
                }
            }
            s
        }
    );
    Ok(())
}

#[test]
#[allow(unused, clippy::all, reason = "under test")]
fn a_jump_may_stand_for_any_value() -> Result<()> {
    let inputs = pairs(&[0_u8, 1, 2, 254, 255], |rng| rng.u8(..));
    compare!(inputs, |a, b| -> u8, |host, device| host == device, [
        { let mut n = a; for j in 0..5 { n += 1; let v: u8 = if j < b { continue } else { break }; n += v; } n },
        { let mut n = a; for j in 0..5 { n = { n += 2; n } + { n *= 3; let v: u8 = break; v } / b; } n },
        { let mut n = a; for j in 0..5 { n += 1; n = n.max(continue).min(3); } n },
        { let mut n = a; for j in 0..5 { n += 1; n %= { let v: u8 = { break; }; v.count_ones() as u8 }; } n },
        { let mut n = a; for j in 0..5 { n += 1; if break { n = 0 } else { n = 1 } } n },
        { let mut n = a; for j in 0..5 { n += 1; for k in { n += 4; 0_u8 }..continue { n += k } } n },
        { let mut n = a; for j in 0..5 { if j < b && continue || j > 3 && break { n = 0 } n += 7 } n },
        { let mut n = a; for j in 0..5 { let mut v = break; v = 3; n = v; } n },
        { let one = {}; let other = if a > b {}; (one == other) as u8 + (one < other) as u8 },
    ]);
    Ok(())
}
