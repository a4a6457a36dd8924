//! Trying a body's methods on the host, to see that rustc chose what the device will run.
//!
//! A trait of the user's may give a name another meaning, or the standard one, as those of
//! `num_traits` do. Only its results tell which.

use super::bits::{Bits, Number};
use super::standard::{self, Standard};
use super::trial::Trial;
use oneapi_rs_ir::types::Kind;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The type of the result of `method`, if the device computes what `run` does. That makes the call on
/// the operands of a [`Trial`].
pub(super) fn compare(method: &str, run: &dyn Fn(&mut Trial)) -> Result<Kind, String> {
    // With no operands to give, this run only lists the types.
    let mut trial = Trial::default();
    run(&mut trial);
    let (gives, result) = trial.gives.unwrap_or_default();
    let names: Vec<_> = trial.types.iter().map(|(name, _)| *name).collect();
    let no_such = || format!("none that takes ({}) and gives {gives}", names.join(", "));
    let kinds: Option<Vec<_>> = trial
        .types
        .iter()
        .map(|(_, held)| Some(held.filter(|held| held.unwrap.is_none())?.kind))
        .collect();
    let kinds = kinds.filter(|kinds| kinds.len() <= 3).ok_or_else(no_such)?;
    let result = result
        .filter(|held| held.unwrap.is_some() == method.starts_with("checked_"))
        .ok_or_else(no_such)?
        .kind;

    let shown = |value: Option<Bits>| value.map_or("None".to_owned(), |value| value.to_string());
    for operands in samples(&kinds) {
        let (expected, exact) = match standard::call(method, &operands, result) {
            None => return Err(no_such()),
            Some(Standard::Panics) => continue,
            Some(Standard::Nothing) => (None, true),
            Some(Standard::Exactly(expected)) => (Some(expected), true),
            Some(Standard::Nearly(expected)) => (Some(expected), false),
        };
        let mut trial = Trial::with(operands);
        let difference =
            match (catch_unwind(AssertUnwindSafe(|| run(&mut trial))), trial.result, expected) {
                (Err(_), ..) => "panics".to_owned(),
                _ if trial.receiver_changed => "changes its receiver".to_owned(),
                (_, None, None) => continue,
                (_, Some(result), Some(expected)) if agree(result, expected, exact) => continue,
                (_, result, _) => format!("gives {}", shown(result)),
            };
        let operands: Vec<_> = trial.operands.iter().map(Bits::to_string).collect();
        return Err(format!(
            "for {} that gives {}, where the method of a trait that Rust chooses here {difference}",
            operands.join(" and "),
            shown(expected)
        ));
    }
    Ok(result)
}

/// Whether two results are the same number. Zeros of either sign are, and so are any two NaNs.
pub(super) fn agree(result: Bits, expected: Bits, exact: bool) -> bool {
    let (Number::Float(a), Number::Float(b)) = (result.number(), expected.number()) else {
        return result.number() == expected.number();
    };
    // Two good implementations are each a few units in the last place from the truth.
    let (relative, tiny) = match expected.kind {
        Kind::F64 => (64.0 * f64::EPSILON, f64::MIN_POSITIVE),
        Kind::F32 => (64.0 * f64::from(f32::EPSILON), f32::MIN_POSITIVE.into()),
        _ => (1.0 / 64.0, 1e-7),
    };
    let near = b.is_finite() && (a - b).abs() <= relative * b.abs() + tiny;
    a == b || a.is_nan() && b.is_nan() || !exact && near && result.kind == expected.kind
}

/// Every combination of edge values, and then scattered ones.
pub(super) fn samples(kinds: &[Kind]) -> impl Iterator<Item = Vec<Bits>> {
    const FLOATS: [f64; 24] = [
        0.5,
        2.0,
        -1.0,
        0.0,
        -2.5,
        100.0,
        f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
        1.0,
        -0.0,
        0.1,
        -0.5,
        1.5,
        2.5,
        -3.75,
        7.0,
        30.0,
        -100.0,
        1e-3,
        1e-12,
        -1e-6,
        1e4,
        -1e9,
    ];
    const INTEGERS: [i64; 20] =
        [2, 5, -1, 0, 1, -7, 100, 3, 8, 15, 16, 31, 32, 33, 64, 255, -128, 1000, 65_537, 1 << 40];
    let edge = |kind: Kind, index: usize| {
        let top = 1 << (8 * kind.size() - 1);
        match index.checked_sub(4) {
            _ if kind.is_float() => Bits::rounded(kind, FLOATS[index]),
            Some(index) => Bits::truncated(kind, INTEGERS[index] as u64),
            None => Bits::truncated(kind, [6, top - 1, top, top + 1][index]),
        }
    };
    // Floats keep 1/32 from ±1, near which std's `acosh` and `atanh` lose their accuracy.
    // A `mul_add` that is not fused differs only if the product has to be rounded.
    let denominator = if kinds.len() < 3 { 32.0 } else { 33.0 };
    let scattered =
        move |kind: Kind, seed: usize| match xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) {
            hash if kind.is_float() => {
                Bits::rounded(kind, (hash as i64 >> (50 + hash % 9)) as f64 / denominator)
            }
            hash => Bits::truncated(kind, (hash as i64 >> (hash % 64)) as u64),
        };
    let side: usize = if kinds.len() < 3 { FLOATS.len() } else { 9 };
    let grid = side.pow(kinds.len() as u32);
    (0..grid + 128).map(move |number| {
        let operand = |(position, &kind)| match number < grid {
            true => edge(kind, number / side.pow(position) % side),
            false => scattered(kind, 3 * number + position as usize),
        };
        (0..).zip(kinds).map(operand).collect()
    })
}
