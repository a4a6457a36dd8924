//! What can be passed to a kernel.

use crate::buffer::sealed::Memory;
use crate::buffer::{Buffer, View, ViewMut};
use crate::usm::MemoryKind;
use bytemuck::Pod;
pub(crate) use sealed::{Argument, Arguments};

/// One argument of a kernel: a `Pod` value, or a reference to a buffer or view.
pub trait KernelArgument: sealed::One {}

/// All the arguments of a kernel: a tuple of up to 32 [`KernelArgument`]s.
pub trait KernelArgumentList: sealed::List {}

mod sealed {
    use crate::buffer::Region;

    #[expect(missing_debug_implementations, reason = "users cannot name it")]
    pub enum Argument<'a> {
        Value(&'a [u8]),
        Memory(Region<'a>),
    }

    pub type Arguments<'a> = smallvec::SmallVec<[Argument<'a>; 8]>;

    pub trait One {
        fn argument(&self) -> Argument<'_>;
    }

    pub trait List {
        fn arguments(&self) -> Arguments<'_>;
    }
}

impl<T: Pod> KernelArgument for T {}
impl<T: Pod> sealed::One for T {
    fn argument(&self) -> Argument<'_> {
        Argument::Value(bytemuck::bytes_of(self))
    }
}

macro_rules! memory_arguments {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<T: Pod, $($generics)*> KernelArgument for $type {}
        impl<T: Pod, $($generics)*> sealed::One for $type {
            fn argument(&self) -> Argument<'_> {
                Argument::Memory(self.region())
            }
        }
    )*};
}

memory_arguments! {
    [K: MemoryKind] &Buffer<T, K>;
    [K: MemoryKind] &mut Buffer<T, K>;
    [] &View<'_, T>;
    [] &ViewMut<'_, T>;
    [] &mut ViewMut<'_, T>;
}

macro_rules! tuples {
    ($($name:ident)*) => {
        impl<$($name: KernelArgument),*> KernelArgumentList for ($($name,)*) {}
        impl<$($name: KernelArgument),*> sealed::List for ($($name,)*) {
            #[allow(non_snake_case)]
            fn arguments(&self) -> Arguments<'_> {
                let ($($name,)*) = self;
                Arguments::from_iter([$($name.argument()),*])
            }
        }
        tuples!(@shorter $($name)*);
    };
    (@shorter) => {};
    (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15 A16 A17 A18 A19 A20 A21 A22 A23 A24 A25 A26 A27 A28 A29 A30 A31);
