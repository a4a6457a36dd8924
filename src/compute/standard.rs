//! What the methods of `support.hpp` compute, on the host.
//!
//! Besides std's own methods, each takes the types for which it has one natural meaning, such as
//! `abs` of an unsigned number or `wrapping_add` of floats. Generic code gets those from traits.

use super::bits::{Bits, Number};
use oneapi_rs_ir::types::Kind;

/// What the device gives for one call.
#[derive(Debug)]
pub(super) enum Standard {
    Exactly(Bits),
    /// Within SYCL's error bounds.
    Nearly(Bits),
    /// The `None` of a `checked_` method.
    Nothing,
    /// Rust would panic, at least in a debug build.
    Panics,
}

/// The arguments that follow a receiver.
#[derive(Clone, Copy)]
struct Arguments {
    none: bool,
    /// One or two of the receiver's type.
    one: bool,
    two: bool,
    /// One integer of any type.
    count: Option<Bits>,
}

fn integer(value: Bits) -> i128 {
    match value.number() {
        Number::Integer(value) => value,
        Number::Float(value) => value as i128,
    }
}

fn float(value: Bits) -> f64 {
    match value.number() {
        Number::Integer(value) => value as f64,
        Number::Float(value) => value,
    }
}

/// `method` of `operands`, of which the first is the receiver, or `None` if the device has no such
/// method for their types. `result` is the type to which a conversion converts.
pub(super) fn call(method: &str, operands: &[Bits], result: Kind) -> Option<Standard> {
    let (&receiver, rest) = operands.split_first()?;
    let kind = receiver.kind;
    let alike = |count| rest.len() == count && rest.iter().all(|other| other.kind == kind);
    let count = match rest {
        [count] if !count.kind.is_float() && count.kind != Kind::Bool => Some(*count),
        _ => None,
    };
    let arguments = Arguments { none: alike(0), one: alike(1), two: alike(2), count };
    let operands = [0, 1, 2].map(|index| *operands.get(index).unwrap_or(&receiver));
    match method {
        "from" | "from_f32" | "from_f64" | "into" | "to_f32" | "to_f64"
            if arguments.none && result.is_float() =>
        {
            // An integer is rounded only once.
            let value = match (receiver.number(), result) {
                (Number::Integer(value), Kind::F32) => f64::from(value as f32),
                _ => float(receiver),
            };
            Some(Standard::Exactly(Bits::rounded(result, value)))
        }
        "from" | "into"
            if arguments.none && !kind.is_float() && (result.is_integer() || result == kind) =>
        {
            Some(Standard::Exactly(Bits::truncated(result, integer(receiver) as u64)))
        }
        "from_bits"
            if arguments.none
                && kind.is_integer()
                && result.is_float()
                && result.size() == kind.size() =>
        {
            Some(Standard::Exactly(Bits { kind: result, ..receiver }))
        }
        "to_bits" if arguments.none && kind != Kind::Bool => {
            Some(Standard::Exactly(Bits { kind: Kind::U64, ..receiver }))
        }
        _ if kind == Kind::Bool && !["min", "max", "clamp"].contains(&method) => None,
        _ if kind == Kind::F64 => of_f64(method, operands, arguments),
        _ if kind.is_float() => of_f32(method, operands, arguments),
        _ => of_integers(method, operands, arguments),
    }
}

fn of_integers(method: &str, operands: [Bits; 3], arguments: Arguments) -> Option<Standard> {
    let (Bits { kind, bits }, [a, b, c]) = (operands[0], operands.map(integer));
    let width = 8 * kind.size() as u32;
    let (least, greatest) = kind.limits();
    let wrapped = |value: i128| Standard::Exactly(Bits::truncated(kind, value as u64));
    let checked =
        |value: Option<i128>| match value.filter(|value| (least..=greatest).contains(value)) {
            Some(value) => wrapped(value),
            None if method.starts_with("checked_") => Standard::Nothing,
            None => Standard::Panics,
        };
    let other = |value: u128| Standard::Exactly(Bits::of(value as u64));
    let divisible = b != 0 && (a, b) != (least, -1);
    let Arguments { none, one, two, count } = arguments;
    let exponent = count.and_then(|count| u32::try_from(count.bits).ok());
    let shift = (b as u32) % width;
    let word = count.is_some_and(|count| count.kind == Kind::U32);
    let signed = least == 0
        && count.is_some_and(|count| {
            count.kind.is_signed_integer() && count.kind.size() == kind.size()
        });
    let rotated = |left: u32| wrapped((bits << left | bits >> ((width - left) % width)).into());
    Some(match method {
        "abs" | "checked_abs" if none => checked(Some(a.abs())),
        "checked_neg" if none => checked(Some(-a)),
        "is_power_of_two" if none => other((a > 0 && a.count_ones() == 1).into()),
        "reverse_bits" if none => wrapped((bits.reverse_bits() >> (64 - width)).into()),
        "swap_bytes" if none => wrapped((bits.swap_bytes() >> (64 - width)).into()),
        "wrapping_abs" if none => wrapped(a.abs()),
        "wrapping_neg" if none => wrapped(-a),
        "unsigned_abs" if none => other(a.unsigned_abs()),
        "signum" if none => wrapped(a.signum()),
        "is_nan" if none => other(0),
        "is_sign_negative" if none => other((bits >> (width - 1)).into()),
        "is_sign_positive" if none => other((bits >> (width - 1) ^ 1).into()),
        "count_ones" if none => other(bits.count_ones().into()),
        "count_zeros" if none => other((width - bits.count_ones()).into()),
        "ilog2" if none => a.checked_ilog2().map_or(Standard::Panics, |log| other(log.into())),
        "leading_zeros" if none => other((bits.leading_zeros() - (64 - width)).into()),
        "trailing_zeros" if none => other(bits.trailing_zeros().min(width).into()),
        "min" if one => wrapped(a.min(b)),
        "max" if one => wrapped(a.max(b)),
        "abs_diff" if one => other(a.abs_diff(b)),
        "saturating_add" if one => wrapped((a + b).clamp(least, greatest)),
        "saturating_sub" if one => wrapped((a - b).clamp(least, greatest)),
        "wrapping_add" if one => wrapped(a + b),
        "wrapping_sub" if one => wrapped(a - b),
        "wrapping_mul" if one => wrapped(a.wrapping_mul(b)),
        "wrapping_div" if one => a.checked_div(b).map_or(Standard::Panics, wrapped),
        "wrapping_rem" if one => a.checked_rem(b).map_or(Standard::Panics, wrapped),
        "saturating_mul" if one => wrapped(a.saturating_mul(b).clamp(least, greatest)),
        "is_multiple_of" if one => other((a.checked_rem(b).unwrap_or(a) == 0).into()),
        "checked_add" if one => checked(Some(a + b)),
        "checked_sub" if one => checked(Some(a - b)),
        "checked_mul" if one => checked(a.checked_mul(b)),
        "checked_div" if one => checked(divisible.then(|| a / b)),
        "checked_rem" if one => checked(divisible.then(|| a % b)),
        "div_ceil" if one => {
            checked(divisible.then(|| a / b + i128::from(a % b != 0 && (a < 0) == (b < 0))))
        }
        "div_euclid" | "checked_div_euclid" if one => checked(divisible.then(|| a.div_euclid(b))),
        "rem_euclid" | "checked_rem_euclid" if one => checked(divisible.then(|| a.rem_euclid(b))),
        "clamp" if two => checked((b <= c).then(|| a.clamp(b, c))),
        "mul_add" if two => {
            let product = a.checked_mul(b).filter(|product| (least..=greatest).contains(product));
            checked(product.map(|product| product + c))
        }
        _ if count.is_none() => return None,
        "pow" => checked(exponent.and_then(|exponent| a.checked_pow(exponent))),
        "wrapping_add_signed" if signed => wrapped(a + b),
        "checked_add_signed" if signed => checked(Some(a + b)),
        "checked_pow" if word => checked(a.checked_pow(b as u32)),
        "checked_shl" if word => {
            checked((b < width.into()).then(|| kind.integer((a << shift) as u64)))
        }
        "checked_shr" if word => checked((b < width.into()).then(|| a >> shift)),
        "wrapping_pow" => exponent.map_or(Standard::Panics, |n| wrapped(a.wrapping_pow(n))),
        "wrapping_shl" => wrapped(a << shift),
        "wrapping_shr" => wrapped(a >> shift),
        "rotate_left" => rotated(shift),
        "rotate_right" => rotated((width - shift) % width),
        _ => return None,
    })
}

/// Defines the methods of the floats that compute in `$float`.
macro_rules! of_floats {
    ($name:ident, $float:ident) => {
        fn $name(method: &str, operands: [Bits; 3], arguments: Arguments) -> Option<Standard> {
            let (kind, [a, b, c]) = (operands[0].kind, operands.map(|x| float(x) as $float));
            let exactly = |value: $float| Standard::Exactly(Bits::rounded(kind, value.into()));
            let nearly = |value: $float| Standard::Nearly(Bits::rounded(kind, value.into()));
            let whether = |value: bool| Standard::Exactly(Bits::of(value));
            // A half loses the sign of its NaN on the way to `f32`.
            let negative = |x: Bits| x.bits >> (8 * kind.size() - 1) == 1;
            let Arguments { none, one, two, count } = arguments;
            let inexact: [(_, fn($float) -> $float); 20] = [
                ("acos", $float::acos),
                ("acosh", $float::acosh),
                ("asin", $float::asin),
                ("asinh", $float::asinh),
                ("atan", $float::atan),
                ("atanh", $float::atanh),
                ("cbrt", $float::cbrt),
                ("cos", $float::cos),
                ("cosh", $float::cosh),
                ("exp", $float::exp),
                ("exp2", $float::exp2),
                ("exp_m1", $float::exp_m1),
                ("ln", $float::ln),
                ("ln_1p", $float::ln_1p),
                ("log10", $float::log10),
                ("log2", $float::log2),
                ("sin", $float::sin),
                ("sinh", $float::sinh),
                ("tan", $float::tan),
                ("tanh", $float::tanh),
            ];
            Some(match method {
                "abs" | "wrapping_abs" if none => exactly(a.abs()),
                "wrapping_neg" if none => exactly(-a),
                "ceil" if none => exactly(a.ceil()),
                "floor" if none => exactly(a.floor()),
                "fract" if none => exactly(a.fract()),
                "round" if none => exactly(a.round()),
                "round_ties_even" if none => exactly(a.round_ties_even()),
                "signum" if none => exactly(a.signum()),
                "trunc" if none => exactly(a.trunc()),
                "to_degrees" if none => nearly(a.to_degrees()),
                "to_radians" if none => nearly(a.to_radians()),
                "recip" if none => nearly(a.recip()),
                "sqrt" if none => nearly(a.sqrt()),
                "is_finite" if none => whether(a.is_finite()),
                "is_infinite" if none => whether(a.is_infinite()),
                "is_nan" if none => whether(a.is_nan()),
                "is_sign_negative" if none => whether(negative(operands[0])),
                "is_sign_positive" if none => whether(!negative(operands[0])),
                _ if none => nearly(inexact.iter().find(|(name, _)| *name == method)?.1(a)),
                "copysign" if one => {
                    exactly(if negative(operands[1]) { -a.abs() } else { a.abs() })
                }
                "min" if one => exactly(a.min(b)),
                "max" if one => exactly(a.max(b)),
                "wrapping_add" | "saturating_add" if one => exactly(a + b),
                "wrapping_sub" | "saturating_sub" if one => exactly(a - b),
                "wrapping_mul" if one => exactly(a * b),
                "wrapping_div" if one => exactly(a / b),
                "wrapping_rem" if one => exactly(a % b),
                "div_euclid" if one && kind.size() > 2 => exactly(a.div_euclid(b)),
                "rem_euclid" if one => exactly(a.rem_euclid(b)),
                "atan2" if one => nearly(a.atan2(b)),
                "hypot" if one => nearly(a.hypot(b)),
                "powf" | "pow" if one => nearly(a.powf(b)),
                "clamp" if two && b <= c => exactly(a.clamp(b, c)),
                "clamp" if two => Standard::Panics,
                "mul_add" if two => exactly(a.mul_add(b, c)),
                // Ways of raising to a large power differ by more than any one bound.
                "powi" | "pow" | "wrapping_pow" => match integer(count?) {
                    exponent @ -16..=16 => nearly(a.powi(exponent as i32)),
                    _ => Standard::Panics,
                },
                _ => return None,
            })
        }
    };
}
of_floats!(of_f32, f32);
of_floats!(of_f64, f64);
