//! What one call of a macro hands over: its body, its shape, and its buffers and values.
#![expect(missing_docs, missing_debug_implementations, reason = "only the macros use these")]

use super::describe::{Holes, describe};
use super::group::{Group, Position};
use super::parts::{Erased, Parts};
use super::tokens::{Type, never};
use super::value::{Enclosing, TypeOf, Value};
use crate::buffer::{Destination, Source};
use bytemuck::Pod;
use oneapi_rs_ir::link::{self, Describe, Part};
use std::any::TypeId;
use std::ops::{Range, RangeInclusive};

/// One use of a macro. In a generic function, all instances share it.
pub struct Template {
    /// Its file and line.
    pub place: &'static str,
    /// For each input, how it is spelled if it is captured, and the first that is spelled alike.
    pub spellings: &'static [&'static str],
    pub firsts: &'static [usize],
}

/// One instance of a body.
#[derive(Clone, Copy)]
pub struct Body {
    pub(super) id: TypeId,
    pub(super) describe: Describe,
}

impl Body {
    /// # Safety
    /// `F` must be a closure that captures nothing but [`Type`]s.
    pub unsafe fn new<F: Fn() -> Holes>(_: Type<F>) -> Self {
        // SAFETY: the caller's duty.
        Self { id: typeid::of::<F>(), describe: unsafe { describe::<F>() } }
    }
}

pub struct Call<'a> {
    pub template: &'static Template,
    pub body: Body,
    pub inputs: &'a [Input<'a>],
}

pub struct Input<'a>(pub(super) Given<'a>);

pub(super) enum Given<'a> {
    Index,
    /// Its axes, and whether a position is an array.
    Shape(&'a [Span], bool),
    /// Its size, likewise.
    Group(&'a [usize], bool),
    Buffer(Erased<'a>),
    Value {
        value: &'a dyn Value,
        ty: TypeOf,
        compiled: bool,
    },
}

impl<'a> Input<'a> {
    pub fn value<T: Value + Copy>(value: &'a T) -> Self {
        Self(Given::Value { value, ty: T::__type, compiled: false })
    }

    /// One that is compiled in if it is `fixed`, as a length is by an array's type.
    pub fn perhaps_fixed<T: Value + Copy>(value: &'a T, fixed: bool) -> Self {
        Self(Given::Value { value, ty: T::__type, compiled: fixed })
    }

    pub(super) fn describe(&self) -> link::Input {
        let enclosing = &mut Enclosing::default();
        match self.0 {
            Given::Index => link::Input::Index,
            Given::Shape(axes, is_array) => link::Input::Position(is_array.then_some(axes.len())),
            Given::Group(size, is_array) => link::Input::Group(size.to_vec(), is_array),
            Given::Buffer(Erased { element, part, written, .. }) => {
                link::Input::Buffer { element: element(enclosing), part, written }
            }
            Given::Value { ty, compiled: false, .. } => link::Input::Value(ty(enclosing)),
            Given::Value { value, ty, .. } => {
                let mut words = Default::default();
                value.__pack(&mut words);
                link::Input::Constant(ty(enclosing), words.into_vec())
            }
        }
    }
}

// Each of the following has `erase`, for the launch, and `item` or `place`, which gives the body its
// type and never runs.

pub struct Index;

impl Index {
    pub fn item(&self) -> usize {
        never()
    }

    pub fn erase(&self) -> Input<'_> {
        Input(Given::Index)
    }
}

/// The positions along one axis.
#[derive(Clone, Copy)]
pub struct Span {
    pub(super) start: usize,
    /// A count that does not fit is held as the greatest, which is too many as well.
    pub(super) count: usize,
}

#[diagnostic::on_unimplemented(
    message = "an index runs over a `usize` or a range of them, and not `{Self}`"
)]
pub trait Axis {
    fn __axis(self) -> Span;
}

impl Axis for usize {
    fn __axis(self) -> Span {
        Span { start: 0, count: self }
    }
}

impl Axis for Range<usize> {
    fn __axis(self) -> Span {
        Span { start: self.start, count: self.len() }
    }
}

impl Axis for RangeInclusive<usize> {
    fn __axis(self) -> Span {
        Span { start: *self.start(), count: self.size_hint().0 }
    }
}

/// `P` is the type of a position.
pub struct Shape<const D: usize, P>([Span; D], bool, Type<P>);

impl Shape<1, usize> {
    pub fn line(axis: impl Axis) -> Self {
        Self([axis.__axis()], false, Type::new())
    }
}

impl<const D: usize> Shape<D, [usize; D]> {
    pub fn grid(axes: [Span; D]) -> Self {
        const { assert!(1 <= D && D <= 3, "an index has 1, 2 or 3 dimensions") };
        Self(axes, true, Type::new())
    }
}

impl<const D: usize, P> Shape<D, P> {
    pub fn item(&self) -> P {
        never()
    }

    pub fn erase(&self) -> Input<'_> {
        Input(Given::Shape(&self.0, self.1))
    }
}

/// `P` is the type of its size.
pub struct GroupOf<P>(P);

impl<P: Position> GroupOf<P> {
    pub fn new(size: P) -> Self {
        Self(size)
    }

    pub fn item(&self) -> &'static Group<P> {
        never()
    }

    pub fn erase(&self) -> Input<'_> {
        Input(Given::Group(self.0.__axes(), P::__IS_ARRAY))
    }
}

/// A captured value that is indexed or borrowed, and whether it is compiled in.
pub struct Copied<T>(T, bool);

impl<T: Value> Copied<T> {
    pub fn place(&self) -> &T {
        never()
    }

    pub fn erase(&self) -> Input<'_> {
        Input(Given::Value { value: &self.0, ty: T::__type, compiled: self.1 })
    }
}

/// A constant slice.
pub struct Table<'a, T>(&'a [T]);

impl<T: Value> Table<'_, T> {
    pub fn place(&self) -> &[T] {
        never()
    }

    pub fn erase(&self) -> Input<'_> {
        Input(Given::Value { value: &self.0, ty: <&[T]>::__type, compiled: true })
    }
}

// The methods are named for the error that a user gets for something else.

pub trait AsRead<T: Pod>: Source<T> {
    fn as_buffer_or_view(&self) -> Parts<'_, &'static T>
    where
        T: Value,
    {
        Parts::new::<T>(self.__region(), Part::Element, false, 1)
    }

    fn as_any_buffer_or_view(&self) -> Parts<'_, &'static T>
    where
        T: Value,
    {
        self.as_buffer_or_view()
    }

    fn as_buffer_or_array(&self) -> Parts<'_, &'static [T]>
    where
        T: Value,
    {
        Parts::new::<T>(self.__region(), Part::Whole, false, 1)
    }

    fn as_buffer_or_table(&self) -> Parts<'_, &'static [T]>
    where
        T: Value,
    {
        self.as_buffer_or_array()
    }
}

pub trait AsWritten<T: Pod>: Destination<T> {
    fn as_mutable_buffer_or_view(&mut self) -> Parts<'_, &'static mut T>
    where
        T: Value,
    {
        Parts::new::<T>(self.__region(), Part::Element, true, 1)
    }

    /// rustc chooses this for a `&mut` alone.
    fn as_any_buffer_or_view(&mut self) -> Parts<'_, &'static mut T>
    where
        T: Value,
    {
        self.as_mutable_buffer_or_view()
    }
}

pub trait AsValue: Value + Copy {
    fn as_buffer_or_array(&self) -> Copied<Self> {
        Copied(*self, false)
    }

    fn as_buffer_or_table(&self) -> Copied<Self> {
        Copied(*self, true)
    }
}

pub trait AsSlice<T> {
    fn as_buffer_or_table(&self) -> Table<'_, T>;

    fn as_buffer_or_array(&self) -> Table<'_, T>
    where
        Self: Uploaded,
    {
        self.as_buffer_or_table()
    }

    fn as_buffer_or_view(&self) -> Parts<'_, &'static T>
    where
        Self: Uploaded,
    {
        never()
    }

    fn as_mutable_buffer_or_view(&self) -> Parts<'_, &'static mut T>
    where
        Self: Uploaded,
    {
        never()
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot use a `Vec` or slice of the host's; upload it",
    label = "in the host's memory",
    note = "write `let buffer = queue.upload(&values)?;`, and use the buffer in the body",
    note = "from an array of buffers, or of structs without `#[device]`, take the element before the macro"
)]
pub trait Uploaded {}

impl<T: Pod, S: Source<T>> AsRead<T> for S {}
impl<T: Pod, D: Destination<T>> AsWritten<T> for D {}
impl<T: Value + Copy> AsValue for T {}

impl<T> AsSlice<T> for [T] {
    fn as_buffer_or_table(&self) -> Table<'_, T> {
        Table(self)
    }
}
