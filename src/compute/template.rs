//! What the macros hand over: a body in C++ with holes, and the values and buffers of one call.
#![expect(missing_docs, missing_debug_implementations, reason = "only the macros use these")]

use super::Scalar;
use crate::buffer::{Destination, Region, Source};
use bytemuck::Pod;
use std::marker::PhantomData;

/// One use of a macro. In a generic function, all instances share it.
pub struct Template {
    /// Its file and line.
    pub place: &'static str,
    /// C++ statements, in which `$n$` stands for slot `n`.
    pub body: &'static str,
    /// How many of the operands are zipped. The rest are indexed.
    pub zipped: usize,
    /// How each captured value is spelled, in the order of the slots.
    pub captures: &'static [&'static str],
    pub hazards: &'static [Hazard],
}

/// An expression at which Rust might panic.
pub struct Hazard {
    pub cause: Cause,
    pub source: &'static str,
}

pub enum Cause {
    /// Indexing a buffer.
    Index,
    /// Dividing by this slot, or by a value of its type.
    Division(usize),
    /// Clamping between these slots, likewise.
    Clamp(usize, usize),
}

pub struct Call<'a> {
    pub template: &'static Template,
    pub operands: &'a [Operand<'a>],
    pub slots: &'a [Slot],
}

/// A captured value, and its place among the kernel's arguments.
#[derive(Clone)]
pub(crate) struct Capture {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) argument: usize,
}

impl Call<'_> {
    pub(crate) fn captures(&self) -> Vec<Capture> {
        // They follow the length, the buffers, and the lengths of the indexed ones.
        let first = 1 + 2 * self.operands.len() - self.template.zipped;
        let slots = self.slots.iter().filter(|slot| slot.role == Role::Argument);
        (first..)
            .zip(slots)
            .zip(self.template.captures)
            .map(|((argument, slot), name)| Capture { name, kind: slot.kind, argument })
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Sum,
    Min,
    Max,
}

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
    fn size(self) -> usize {
        match self {
            Kind::Bool | Kind::I8 | Kind::U8 => 1,
            Kind::I16 | Kind::U16 | Kind::F16 | Kind::Bf16 => 2,
            Kind::I32 | Kind::U32 | Kind::F32 => 4,
            Kind::I64 | Kind::U64 | Kind::F64 => 8,
        }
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

/// Stands for a type that rustc is to infer, from a call of [`is`].
pub struct Type<T>(PhantomData<T>);

impl<T> Type<T> {
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Self(PhantomData)
    }
}

impl<T> Clone for Type<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Type<T> {}

pub fn is<T>(_: Type<T>, value: T) -> T {
    value
}

/// What fills a hole of a template.
pub struct Slot {
    pub(super) role: Role,
    pub(super) kind: Kind,
    pub(super) bytes: [u8; 8],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Constant,
    Argument,
    Type,
}

impl Slot {
    pub fn constant<T: Value>(value: T) -> Self {
        Self { role: Role::Constant, ..Self::argument(value) }
    }

    pub fn argument<T: Value>(value: T) -> Self {
        Self { role: Role::Argument, kind: T::__KIND, bytes: value.__bytes() }
    }

    pub fn of_type<T: Value>(_: Type<T>) -> Self {
        Self { role: Role::Type, kind: T::__KIND, bytes: [0; 8] }
    }

    /// The value of a literal, widened.
    pub(super) fn number(&self) -> Number {
        let bits = u64::from_le_bytes(self.bytes);
        let spare = 64 - 8 * self.kind.size();
        match self.kind {
            Kind::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            Kind::F64 => Number::Float(f64::from_bits(bits)),
            Kind::I8 | Kind::I16 | Kind::I32 | Kind::I64 => {
                Number::Integer((((bits << spare) as i64) >> spare).into())
            }
            _ => Number::Integer(bits.into()),
        }
    }
}

#[derive(PartialEq, PartialOrd)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
}

/// A buffer with its type erased. If it is `written`, it is borrowed exclusively for `'a`.
pub struct Operand<'a> {
    pub(super) region: Region<'a>,
    pub(super) kind: Kind,
    pub(super) written: bool,
}

/// A buffer that the body reads.
pub struct Read<'a, T>(Region<'a>, PhantomData<T>);

/// A buffer that the body writes.
pub struct Written<'a, T>(Region<'a>, PhantomData<T>);

// `element` and `at` give the body its types, under `if false`.
impl<'a, T: Scalar> Read<'a, T> {
    pub fn element(&self) -> &'static T {
        unreachable!("a kernel body is not run on the host")
    }

    pub fn at(&self, _: usize) -> T {
        *self.element()
    }

    pub fn erase(self) -> Operand<'a> {
        Operand { region: self.0, kind: T::__KIND, written: false }
    }
}

impl<'a, T: Scalar> Written<'a, T> {
    pub fn element(&self) -> &'static mut T {
        unreachable!("a kernel body is not run on the host")
    }

    pub fn erase(self) -> Operand<'a> {
        Operand { region: self.0, kind: T::__KIND, written: true }
    }
}

// The methods are named for the error that a user gets for a `Vec`.
pub trait AsRead<T: Pod>: Source<T> {
    fn as_buffer_or_view(&self) -> Read<'_, T> {
        Read(self.__region(), PhantomData)
    }
}

pub trait AsWritten<T: Pod>: Destination<T> {
    fn as_mutable_buffer_or_view(&mut self) -> Written<'_, T> {
        Written(self.__region(), PhantomData)
    }
}

impl<T: Pod, S: Source<T>> AsRead<T> for S {}
impl<T: Pod, D: Destination<T>> AsWritten<T> for D {}
