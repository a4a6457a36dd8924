//! Filling the holes of a body's or a function's syntax, once rustc has chosen its types.
#![expect(missing_docs, missing_debug_implementations, reason = "only the macros use these")]

use super::bits::Bits;
use super::probe;
use super::tokens::{Type, conjure};
use super::trial::Trial;
use super::value::{self, Value, Words};
use oneapi_rs_ir::link::{self, Describe, Function, Hole, Item, Printer, Probe, Standing};
use oneapi_rs_ir::types::Ty;
use std::any::type_name;
use std::sync::Arc;

/// A function's description, while its holes are filled in their order.
pub struct Holes(Function);

impl Holes {
    /// `_instance` is a closure of the function's own, whose type differs between its instances.
    pub fn new<F>(syntax: &'static [u8], _instance: F) -> Self {
        Self(Function {
            syntax,
            holes: Vec::new(),
            instance: typeid::of::<F>(),
            item: None,
            standing: Standing::Sound,
        })
    }

    /// That of a trait's method, where the implementation lacks `#[device]`.
    pub fn plain() -> Self {
        Self::new(&[], ()).standing(Standing::Plain)
    }

    pub fn any_type(&mut self, ty: Option<Ty>) {
        self.0.holes.push(Hole::Type(ty));
    }

    pub fn of_type<T: Value>(&mut self, _: Type<T>) {
        self.any_type(Some(value::ty::<T>()));
    }

    pub fn constant<T: Value>(&mut self, value: &T) {
        let mut words = Words::new();
        value.__pack(&mut words);
        self.0.holes.push(Hole::Constant(value::ty::<T>(), words.into_vec()));
    }

    pub fn operator(&mut self, device: Option<Describe>) {
        self.0.holes.push(Hole::Operator(device));
    }

    pub fn call(&mut self, callee: Callee) {
        self.0.holes.push(Hole::Call(callee.0));
    }

    pub fn printer(&mut self, print: fn(&mut Trial)) {
        self.0.holes.push(Hole::Printer(Printer(Arc::new(move |numbers| {
            print(&mut Trial::with(numbers.map(|(kind, bits)| Bits { kind, bits }).collect()));
        }))));
    }

    pub fn item<F>(self, _: Type<F>) -> Self {
        Self(Function { item: Some(Item(typeid::of::<F>(), type_name::<F>())), ..self.0 })
    }

    pub fn standing(self, standing: Standing) -> Self {
        Self(Function { standing, ..self.0 })
    }

    pub fn finish(self) -> Function {
        self.0
    }
}

/// Whether the function that a type's name leads to is the trait's.
pub fn standing<A, B>(_: &A, _: &B) -> Standing {
    if typeid::of::<A>() == typeid::of::<B>() { Standing::Sound } else { Standing::Hidden }
}

/// # Safety
/// `F` must be a closure that captures nothing but [`Type`]s.
pub unsafe fn on_trial<F: Fn(&mut Trial)>(_: Type<F>) -> fn(&mut Trial) {
    // SAFETY: the caller's duty.
    |trial| unsafe { conjure(Type::<F>::new()) }(trial)
}

pub struct Callee(pub(super) link::Callee);

impl Callee {
    pub fn new(device: Option<Describe>, result: Option<Ty>) -> Self {
        Self(link::Callee { device, result, ..link::Callee::default() })
    }

    pub fn receiver(self, concrete: bool, ordered: bool) -> Self {
        Self(link::Callee { concrete, ordered, ..self.0 })
    }

    pub fn or(self, device: Option<Describe>) -> Self {
        Self(link::Callee { device: self.0.device.or(device), ..self.0 })
    }

    pub fn item<F>(self, _: Type<F>) -> Self {
        Self(link::Callee { item: Some(Item(typeid::of::<F>(), type_name::<F>())), ..self.0 })
    }

    pub fn probed(self, method: &'static str, run: fn(&mut Trial)) -> Self {
        Self(link::Callee {
            probe: Some(Probe(Box::new(move || probe::compare(method, &run)))),
            ..self.0
        })
    }
}

/// What a companion gives.
pub trait Link: Sized {
    /// # Safety
    /// The type must be a companion's result.
    unsafe fn __describe(_: Type<Self>) -> Option<Describe>;
}

/// # Safety
/// `F` must be a closure that captures nothing but [`Type`]s.
pub(super) unsafe fn describe<F: Fn() -> Holes>() -> Describe {
    // SAFETY: the caller's duty.
    || unsafe { conjure(Type::<F>::new()) }().finish()
}

impl<F: Fn() -> Holes> Link for F {
    unsafe fn __describe(_: Type<F>) -> Option<Describe> {
        // SAFETY: a companion's closure captures only `Type`s.
        Some(unsafe { describe::<F>() })
    }
}

/// What stands in for a companion gives this.
pub struct BuiltIn;

impl Link for BuiltIn {
    unsafe fn __describe(_: Type<Self>) -> Option<Describe> {
        None
    }
}

/// Stands in for the companion of a function that has none.
pub struct PlainFunction;

impl PlainFunction {
    pub fn __link<R>(_: impl DeviceFunction, _: R) -> BuiltIn {
        BuiltIn
    }
}

// Nothing implements these. They are there for their messages.

#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this function; add `#[device]` to it",
    label = "not a `#[device]` function",
    note = "of the standard library's, write `mem::swap`, `mem::replace`, `cmp::min`, `cmp::max` or `array::from_fn` with the module"
)]
pub trait DeviceFunction {}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this method; if it is yours, add `#[device]` to its `impl` and its trait, and else write it out",
    label = "not a `#[device]` method",
    note = "docs/compute.md lists the standard methods that a device has"
)]
pub trait DeviceMethod {}
