//! What the macros' copy of a body uses to learn its types from rustc. None of it does anything.
#![expect(missing_docs, missing_debug_implementations, reason = "only the macros use these")]

use super::Parts;
use super::value::{self, Concrete, HasParts, Primitive, Value};
use oneapi_rs_ir::link::Describe;
use oneapi_rs_ir::types::Ty;
use std::marker::PhantomData;

/// Stands for a type that rustc is to infer, from a call of [`is`] or [`at`].
pub struct Type<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Clone for Type<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Type<T> {}

/// Lets a qualified type stand where only a path can.
pub type Same<T> = T;

pub fn never() -> ! {
    unreachable!("a kernel body is not run on the host")
}

pub fn is<T>(_: Type<T>, value: T) -> T {
    value
}

pub fn at<T: ?Sized>(_: Type<T>, place: &T) -> &T {
    place
}

pub fn type_of<T: ?Sized>(_: &T) -> Type<T> {
    Type::new()
}

#[inline(always)]
pub fn gives<T>(_: Type<T>, _: impl FnOnce() -> T) {}

pub fn has_parts<const ORDERED: bool, T: HasParts<ORDERED>>(_: Type<T>) {}

pub fn fills<T>(_: Type<T>, _: &Parts<'_, &'static mut T>) {}

pub fn combines<T>(_: Type<T>, _: impl Fn(T, T) -> T) {}

/// # Safety
/// `F` must be a tuple of [`Type`]s, or a closure that captures nothing else.
pub unsafe fn conjure<F>(_: Type<F>) -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: such a value has no bytes and no invariant. The code that makes it never runs, so
    // this is the only way to get it.
    unsafe { std::mem::zeroed() }
}

impl<T: ?Sized> Type<T> {
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Self(PhantomData)
    }

    pub fn value(self) -> T
    where
        T: Sized,
    {
        never()
    }

    pub fn borrowed<'a>(self) -> &'a T {
        never()
    }
}

/// The answers for a type that lacks the inherent method of the same name below. rustc chooses by what it
/// knows of the type where the macro is used.
pub trait Otherwise: Sized {
    fn peel(self) -> Self {
        self
    }

    fn described(self) -> Option<Ty> {
        None
    }

    fn known(self) -> bool {
        false
    }

    fn ordered(self) -> bool {
        false
    }

    fn fixes_len(self) -> bool {
        false
    }

    fn link(self) -> Option<Describe> {
        None
    }
}

impl<T: ?Sized> Otherwise for Type<T> {}
impl<const TRAIT: usize, L: ?Sized, R> Otherwise for Operands<TRAIT, L, R> {}

impl<T: ?Sized> Type<&T> {
    pub fn peel(self) -> Type<T> {
        Type::new()
    }
}

impl<T: ?Sized> Type<&mut T> {
    pub fn peel(self) -> Type<T> {
        Type::new()
    }
}

impl<T: Value> Type<T> {
    pub fn described(self) -> Option<Ty> {
        Some(value::ty::<T>())
    }
}

impl<T: Concrete> Type<T> {
    pub fn known(self) -> bool {
        true
    }
}

impl<T: Ord> Type<T> {
    pub fn ordered(self) -> bool {
        true
    }
}

impl<T, const N: usize> Type<[T; N]> {
    pub fn fixes_len(self) -> bool {
        true
    }
}

/// The types on the two sides of an operator, whose trait has this number.
pub struct Operands<const TRAIT: usize, L: ?Sized, R>(Type<L>, Type<R>);

impl<const TRAIT: usize, L: ?Sized, R> Operands<TRAIT, L, R> {
    pub fn new(left: Type<L>, right: Type<R>) -> Self {
        Self(left, right)
    }
}

impl<const TRAIT: usize, L: Operator<TRAIT, R>, R> Operands<TRAIT, L, R> {
    pub fn link(self) -> Option<Describe> {
        L::__link()
    }
}

/// An operator that a device has.
///
/// # Safety
/// Only this crate and `#[device]` may implement it.
#[diagnostic::on_unimplemented(
    message = "a device lacks an operator of `{Self}` that this needs",
    note = "add `#[device]` to the operator's `impl`"
)]
pub unsafe trait Operator<const TRAIT: usize, R> {
    fn __link() -> Option<Describe>;
}

// SAFETY: it describes nothing.
unsafe impl<const TRAIT: usize, L: Primitive, R: Primitive> Operator<TRAIT, R> for L {
    fn __link() -> Option<Describe> {
        None
    }
}
