//! Numbers apart from their types.

use super::value::Plain;
use oneapi_rs_ir::types::Kind;

/// A value of any kind: its bits, and zeros above them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bits {
    pub(super) kind: Kind,
    pub(super) bits: u64,
}

/// A value, widened so that nothing is lost.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
}

impl Bits {
    pub(super) fn of<T: Plain>(value: T) -> Self {
        Self { kind: T::__KIND, bits: value.__bits() }
    }

    /// The low bits of `bits` as a value of `kind`.
    pub(super) fn truncated(kind: Kind, bits: u64) -> Self {
        Self { kind, bits: kind.bits_of(bits.into()) }
    }

    /// `value` rounded to the float `kind`; to a half by way of `f32`, as on the device.
    pub(super) fn rounded(kind: Kind, value: f64) -> Self {
        match kind {
            Kind::F32 => Self::of(value as f32),
            #[cfg(feature = "half")]
            Kind::F16 => Self::of(half::f16::from_f32(value as f32)),
            #[cfg(feature = "half")]
            Kind::Bf16 => Self::of(half::bf16::from_f32(value as f32)),
            _ => Self::of(value),
        }
    }

    pub(super) fn number(self) -> Number {
        let Self { kind, bits } = self;
        match kind {
            Kind::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            Kind::F64 => Number::Float(f64::from_bits(bits)),
            #[cfg(feature = "half")]
            Kind::F16 => Number::Float(half::f16::from_bits(bits as u16).into()),
            #[cfg(feature = "half")]
            Kind::Bf16 => Number::Float(half::bf16::from_bits(bits as u16).into()),
            _ => Number::Integer(kind.integer(bits)),
        }
    }
}

impl std::fmt::Display for Bits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.number() {
            Number::Integer(value) if self.kind == Kind::Bool => write!(f, "{}", value != 0),
            Number::Integer(value) => write!(f, "{value}"),
            Number::Float(value) if self.kind == Kind::F64 => write!(f, "{value:?}"),
            Number::Float(value) => write!(f, "{:?}", value as f32),
        }
    }
}
