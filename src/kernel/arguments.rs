//! What can be passed to a kernel.

use super::signature::RustType;
use crate::buffer::sealed::Memory;
use crate::buffer::{Buffer, View, ViewMut};
use crate::sys;
use crate::usm::{Allocation, MemoryKind};
use bytemuck::Pod;
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// One argument of a kernel.
///
/// | Parameter | Argument |
/// |---|---|
/// | a number or a struct | a [`Pod`] value of the same type or layout |
/// | a vector such as `float4` | an array such as `[f32; 4]`; three lanes take four |
/// | a pointer | a reference to a buffer, a view or a reference to one, or [`Null`] |
/// | `work_group_memory`, or a `local` pointer | [`Local`] |
///
/// [`Named`] gives any of them by name.
#[diagnostic::on_unimplemented(
    note = "a kernel takes `Pod` values, references to buffers, views, `Local` and `Null`"
)]
pub trait KernelArgument: sealed::Sealed {
    #[doc(hidden)]
    fn describe(&self) -> Argument<'_>;
}

/// All the arguments of a kernel: a tuple of up to 32 [`KernelArgument`]s, or a struct of them
/// that derives this trait. Do not implement it by hand.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// /// For `void scale(float *data, float factor)`. The fields are matched by name.
/// #[derive(KernelArgumentList)]
/// struct Scale<'a> {
///     factor: f32,
///     data: &'a mut DeviceBuffer<f32>,
/// }
/// ```
#[diagnostic::on_unimplemented(
    note = "kernel arguments are a tuple; write a single one as `(argument,)`"
)]
pub trait KernelArgumentList {
    #[doc(hidden)]
    fn describe_all(&self) -> Arguments<'_>;
}

mod sealed {
    pub trait Sealed {}
}

/// An argument with its type erased.
#[derive(Clone)]
pub struct Argument<'a> {
    pub(crate) name: Option<&'a str>,
    pub(crate) content: Content<'a>,
}

/// A kernel's arguments with their types erased.
pub type Arguments<'a> = smallvec::SmallVec<[Argument<'a>; 6]>;

#[derive(Clone)]
pub(crate) enum Content<'a> {
    Value {
        ty: RustType,
        bytes: Cow<'a, [u8]>,
    },
    /// `offset` is `None` for an empty view.
    Memory {
        ty: RustType,
        allocation: Cow<'a, Arc<Allocation>>,
        offset: Option<usize>,
    },
    Local {
        ty: RustType,
        len: usize,
    },
    Null,
}

impl<'a> Argument<'a> {
    /// Sends it to the parameter called `name`.
    pub fn named(self, name: &'a str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// A copy that borrows nothing and has no name.
    pub(crate) fn detach(self) -> Argument<'static> {
        Argument::from(match self.content {
            Content::Value { ty, bytes } => {
                Content::Value { ty, bytes: Cow::Owned(bytes.into_owned()) }
            }
            Content::Memory { ty, allocation, offset } => {
                Content::Memory { ty, allocation: Cow::Owned(allocation.into_owned()), offset }
            }
            Content::Local { ty, len } => Content::Local { ty, len },
            Content::Null => Content::Null,
        })
    }
}

impl<'a> From<Content<'a>> for Argument<'a> {
    fn from(content: Content<'a>) -> Self {
        Self { name: None, content }
    }
}

impl fmt::Debug for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Argument").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Content<'_> {
    /// Where the memory starts. Null if there is none, since drivers refuse a dangling pointer.
    pub(crate) fn pointer(&self) -> *const u8 {
        match self {
            Content::Memory { allocation, offset: Some(offset), .. } => {
                allocation.pointer().wrapping_add(*offset)
            }
            _ => std::ptr::null(),
        }
    }

    pub(crate) fn raw(&self) -> sys::Argument<'_> {
        match self {
            Content::Value { bytes, .. } => sys::Argument::value(bytes),
            Content::Memory { .. } | Content::Null => sys::Argument::pointer(self.pointer()),
            Content::Local { ty, len } => sys::Argument::local(len.saturating_mul(ty.size())),
        }
    }
}

/// Uninitialised memory that each work-group gets for itself, sized by the host.
#[derive(Clone, Copy, Debug)]
pub struct Local<T: Pod> {
    len: usize,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Local<T> {
    /// Room for `len` elements. The launch checks that it is not 0 and fits the device.
    pub const fn new(len: usize) -> Self {
        Self { len, element: PhantomData }
    }
}

/// A null pointer, for a buffer that the kernel can do without. An empty buffer is null too.
#[derive(Clone, Copy, Debug)]
pub struct Null;

/// An argument for the parameter with this name: `Named("factor", 2.0_f32)`.
///
/// Unnamed arguments go to the remaining parameters, in order.
#[derive(Clone, Copy, Debug)]
pub struct Named<'a, A>(pub &'a str, pub A);

macro_rules! arguments {
    ($([$($generics:tt)*] $type:ty => |$this:pat_param| $argument:expr;)*) => {$(
        impl<$($generics)*> sealed::Sealed for $type {}

        impl<$($generics)*> KernelArgument for $type {
            #[inline]
            fn describe(&self) -> Argument<'_> {
                let $this = self;
                $argument
            }
        }
    )*};
}

fn memory<T: Pod>(memory: &impl Memory<T>) -> Argument<'_> {
    let region = memory.region();
    let offset = (region.len > 0 && size_of::<T>() > 0).then_some(region.offset);
    Content::Memory {
        ty: RustType::of::<T>(),
        allocation: Cow::Borrowed(region.allocation),
        offset,
    }
    .into()
}

arguments! {
    [T: Pod] T => |value| Content::Value { ty: RustType::of::<T>(), bytes: bytemuck::bytes_of(value).into() }.into();
    [T: Pod, K: MemoryKind] &Buffer<T, K> => |buffer| memory::<T>(*buffer);
    [T: Pod, K: MemoryKind] &mut Buffer<T, K> => |buffer| memory::<T>(&**buffer);
    [T: Pod] View<'_, T> => |view| memory::<T>(view);
    [T: Pod] &View<'_, T> => |view| memory::<T>(*view);
    [T: Pod] ViewMut<'_, T> => |view| memory::<T>(view);
    [T: Pod] &ViewMut<'_, T> => |view| memory::<T>(*view);
    [T: Pod] &mut ViewMut<'_, T> => |view| memory::<T>(&**view);
    [T: Pod] Local<T> => |local| Content::Local { ty: RustType::of::<T>(), len: local.len }.into();
    [] Null => |_| Content::Null.into();
    [A: KernelArgument] Named<'_, A> => |Named(name, argument)| argument.describe().named(name);
}

macro_rules! tuples {
    ($($name:ident)*) => {
        impl<$($name: KernelArgument),*> KernelArgumentList for ($($name,)*) {
            #[inline]
            #[allow(non_snake_case)]
            fn describe_all(&self) -> Arguments<'_> {
                let ($($name,)*) = self;
                smallvec::smallvec![$($name.describe()),*]
            }
        }
        tuples!(@shorter $($name)*);
    };
    (@shorter) => {};
    (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15 A16 A17 A18 A19 A20 A21 A22 A23 A24 A25 A26 A27 A28 A29 A30 A31);
