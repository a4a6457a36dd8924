//! The types that a body holds, and their values apart from their types.

use super::Scalar;

/// A type of the body. It displays as its name in `support.hpp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    F16,
    Bf16,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Kind {
    pub(super) fn size(self) -> usize {
        match self {
            Kind::Bool | Kind::I8 | Kind::U8 => 1,
            Kind::I16 | Kind::U16 | Kind::F16 | Kind::Bf16 => 2,
            Kind::I32 | Kind::U32 | Kind::F32 => 4,
            Kind::I64 | Kind::U64 | Kind::F64 => 8,
        }
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Kind::F32 | Kind::F64 | Kind::F16 | Kind::Bf16)
    }

    pub(super) fn is_signed_integer(self) -> bool {
        matches!(self, Kind::I8 | Kind::I16 | Kind::I32 | Kind::I64)
    }

    /// The size of the unsigned parameter whose low bits carry a captured value. On NVIDIA GPUs,
    /// a negative 8-bit parameter can compare unequal to the same number from memory.
    pub(crate) fn passed_size(self) -> usize {
        self.size().max(4)
    }
}

mod sealed {
    pub trait Sealed {}
}

/// What a body can hold.
#[diagnostic::on_unimplemented(
    message = "a kernel body cannot use `{Self}`",
    note = "it takes floats, integers of up to 64 bits and `bool`; a captured buffer must be indexed"
)]
pub trait Value: Copy + sealed::Sealed {
    #[doc(hidden)]
    const __KIND: Kind;
    /// The bytes, and zeros after them.
    #[doc(hidden)]
    fn __bytes(self) -> [u8; 8];
}

macro_rules! values {
    ($($type:ty: $kind:ident),*) => {$(
        impl sealed::Sealed for $type {}

        impl Value for $type {
            const __KIND: Kind = Kind::$kind;

            #[inline]
            fn __bytes(self) -> [u8; 8] {
                let mut bytes = [0; 8];
                bytes[..size_of::<Self>()].copy_from_slice(bytemuck::bytes_of(&self));
                bytes
            }
        }
    )*};
}

macro_rules! scalars {
    ($($type:ty: $kind:ident),*) => {
        values!($($type: $kind),*);
        $(impl Scalar for $type {})*
    };
}

const _: () = assert!(size_of::<usize>() == 8 && cfg!(target_endian = "little"));
values!(bool: Bool);
scalars!(i8: I8, i16: I16, i32: I32, i64: I64, isize: I64, u8: U8, u16: U16, u32: U32, u64: U64, usize: U64, f32: F32, f64: F64);
#[cfg(feature = "half")]
scalars!(half::f16: F16, half::bf16: Bf16);

impl<T: Value> sealed::Sealed for &T {}

impl<T: Value> Value for &T {
    const __KIND: Kind = T::__KIND;

    fn __bytes(self) -> [u8; 8] {
        T::__bytes(*self)
    }
}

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
    pub(super) fn of<T: Value>(value: T) -> Self {
        Self { kind: T::__KIND, bits: u64::from_le_bytes(value.__bytes()) }
    }

    /// The low bits of `bits` as a value of `kind`.
    pub(super) fn truncated(kind: Kind, bits: u64) -> Self {
        let width = if kind == Kind::Bool { 1 } else { 8 * kind.size() };
        Self { kind, bits: bits & (u64::MAX >> (64 - width)) }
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
        let spare = 64 - 8 * kind.size();
        match kind {
            Kind::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            Kind::F64 => Number::Float(f64::from_bits(bits)),
            #[cfg(feature = "half")]
            Kind::F16 => Number::Float(half::f16::from_bits(bits as u16).into()),
            #[cfg(feature = "half")]
            Kind::Bf16 => Number::Float(half::bf16::from_bits(bits as u16).into()),
            _ if kind.is_signed_integer() => {
                Number::Integer((((bits << spare) as i64) >> spare).into())
            }
            _ => Number::Integer(bits.into()),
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
