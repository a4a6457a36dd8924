//! What can be passed to a kernel.

use super::signature::RustType;
use crate::buffer::borrows::for_each_tuple;
use crate::buffer::sealed::Memory;
use crate::buffer::{Buffer, View, ViewMut};
use crate::image_object::{HandleBytes, Object};
use crate::sys;
use crate::usm::{Access, Allocation, MemoryKind};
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
/// | an image, an `unsampled_image_handle` or a sampler | a reference to an [`Image`](crate::image::Image) or a [`Sampler`](crate::image::Sampler) |
/// | a `sampled_image_handle` | [`image.sampled(&sampler)?`](crate::image::Image::sampled) |
/// | `work_group_memory`, or a `local` pointer | [`Local`] |
///
/// [`Named`] gives any of them by name.
#[diagnostic::on_unimplemented(
    note = "a kernel takes `Pod` values, references to buffers, views, `Local` and `Null`"
)]
pub trait KernelArgument: sealed::Sealed {
    #[doc(hidden)]
    fn __describe(&self) -> Argument<'_>;
}

/// All the arguments of a kernel: a tuple of up to 32 [`KernelArgument`]s, or a struct of any
/// number of them that derives this trait. Do not implement it by hand.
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
    note = "kernel arguments are a tuple; write a single one as `(argument,)`",
    note = "for more than 32, use `kernel!` or a struct with `#[derive(KernelArgumentList)]`"
)]
pub trait KernelArgumentList {
    #[doc(hidden)]
    fn __describe_all(&self) -> Arguments<'_>;
}

pub(crate) mod sealed {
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
    /// `access` is what its borrow allows.
    Image {
        object: Arc<Object>,
        dimensions: usize,
        access: Access,
    },
    Sampler(Arc<Object>),
    /// An image, and one of the sampled handles that it keeps.
    Sampled {
        object: Arc<Object>,
        handle: HandleBytes,
    },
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
            Content::Image { object, dimensions, access } => {
                Content::Image { object, dimensions, access }
            }
            Content::Sampler(object) => Content::Sampler(object),
            Content::Sampled { object, handle } => Content::Sampled { object, handle },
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

    pub(crate) fn object(&self) -> Option<&Arc<Object>> {
        match self {
            Content::Image { object, .. }
            | Content::Sampler(object)
            | Content::Sampled { object, .. } => Some(object),
            _ => None,
        }
    }

    pub(crate) fn allocation(&self) -> Option<&Arc<Allocation>> {
        match self {
            Content::Memory { allocation, .. } => Some(allocation),
            _ => self.object().map(|object| &object.allocation),
        }
    }

    pub(crate) fn raw(&self) -> sys::Argument<'_> {
        match self {
            Content::Value { bytes, .. } => sys::Argument::value(bytes),
            Content::Image { object, .. } | Content::Sampler(object) => {
                sys::Argument::value(&object.bytes)
            }
            Content::Sampled { handle, .. } => sys::Argument::value(handle),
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
            fn __describe(&self) -> Argument<'_> {
                let $this = self;
                $argument
            }
        }
    )*};
}

fn memory<T: Pod>(memory: &impl Memory<T>) -> Argument<'_> {
    let region = memory.__region();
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
    [A: KernelArgument] Named<'_, A> => |Named(name, argument)| argument.__describe().named(name);
}

macro_rules! tuple {
    ($($name:ident)*) => {
        impl<$($name: KernelArgument),*> KernelArgumentList for ($($name,)*) {
            #[inline]
            #[allow(non_snake_case)]
            fn __describe_all(&self) -> Arguments<'_> {
                let ($($name,)*) = self;
                smallvec::smallvec![$($name.__describe()),*]
            }
        }
    };
}

for_each_tuple!(tuple);

/// A list and one more argument. `kernel!` nests these, as they have no limit and tuples do.
#[doc(hidden)]
#[derive(Debug)]
pub struct __Appended<L, A>(pub L, pub A);

impl<L: KernelArgumentList, A: KernelArgument> KernelArgumentList for __Appended<L, A> {
    fn __describe_all(&self) -> Arguments<'_> {
        let mut all = self.0.__describe_all();
        all.push(self.1.__describe());
        all
    }
}
