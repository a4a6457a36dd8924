//! What the macros hand over: a body in C++ with holes, and the values and buffers of one call.
#![expect(missing_docs, missing_debug_implementations, reason = "only the macros use these")]

use super::Scalar;
use super::probe::Probe;
use super::value::{Bits, Kind, Value};
use crate::buffer::{Destination, Region, Source};
use bytemuck::Pod;
use std::marker::PhantomData;

/// One use of a macro. In a generic function, all instances share it.
pub struct Template {
    /// Its file and line.
    pub place: &'static str,
    /// C++ statements, in which `$n$` stands for slot `n`, and `$resultn$` for the type that probe
    /// `n` finds.
    pub body: &'static str,
    /// How many of the buffers are zipped. The rest are indexed.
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
    pub buffers: &'a [AnyBuffer<'a>],
    pub slots: &'a [Slot],
    pub probes: &'a [Probe],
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
        let first = 1 + 2 * self.buffers.len() - self.template.zipped;
        let slots = self.slots.iter().filter(|slot| slot.role == Role::Argument);
        (first..)
            .zip(slots)
            .zip(self.template.captures)
            .map(|((argument, slot), name)| Capture { name, kind: slot.value.kind, argument })
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Sum,
    Min,
    Max,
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

pub fn type_of<T>(_: &T) -> Type<T> {
    Type::new()
}

/// What fills a hole of a template.
pub struct Slot {
    pub(super) role: Role,
    pub(super) value: Bits,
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
        Self { role: Role::Argument, value: Bits::of(value) }
    }

    pub fn of_type<T: Value>(_: Type<T>) -> Self {
        Self { role: Role::Type, value: Bits { kind: T::__KIND, bits: 0 } }
    }
}

/// A buffer with its type erased. If it is `written`, it is borrowed exclusively for `'a`.
pub struct AnyBuffer<'a> {
    pub(super) region: Region<'a>,
    pub(super) kind: Kind,
    pub(super) written: bool,
    /// Whether every element is assigned, unless it faults, and none is read before that.
    pub(super) overwritten: bool,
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

    pub fn erase(self) -> AnyBuffer<'a> {
        AnyBuffer { region: self.0, kind: T::__KIND, written: false, overwritten: false }
    }
}

impl<'a, T: Scalar> Written<'a, T> {
    pub fn element(&self) -> &'static mut T {
        unreachable!("a kernel body is not run on the host")
    }

    pub fn erase(self, overwritten: bool) -> AnyBuffer<'a> {
        AnyBuffer { region: self.0, kind: T::__KIND, written: true, overwritten }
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
