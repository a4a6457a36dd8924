//! Lists of borrowed buffers, for commands that are not told their memory in another way.

use super::sealed::Memory;
use super::{Buffer, View, ViewMut};
use crate::usm::{Access, MemoryKind};
use bytemuck::Pod;
pub(crate) use sealed::{Borrowed, Sealed};

/// References to buffers, views or images: one, or a tuple, array or vector of them. What is
/// borrowed by `&mut` may be written, and the rest only read.
pub trait Borrows: Sealed {}

mod sealed {
    use crate::usm::{Access, Allocation};
    use std::sync::Arc;

    #[expect(missing_debug_implementations, reason = "users cannot name it")]
    pub struct Borrowed<'a> {
        pub(crate) allocation: &'a Arc<Allocation>,
        pub(crate) access: Access,
        /// Whether it is a buffer or an image itself, and not a view.
        pub(crate) whole: bool,
        /// Whether the command sets all of the allocation, and reads none of it.
        pub(crate) overwritten: bool,
    }

    pub trait Sealed {
        fn __list<'a>(&'a self, all: &mut Vec<Borrowed<'a>>);
    }
}

macro_rules! memory {
    ($([$($generics:tt)*] $type:ty: $access:ident, $whole:literal;)*) => {$(
        impl<T: Pod, $($generics)*> Borrows for $type {}

        impl<T: Pod, $($generics)*> Sealed for $type {
            fn __list<'a>(&'a self, all: &mut Vec<Borrowed<'a>>) {
                let allocation = self.__region().allocation;
                all.push(Borrowed { allocation, access: Access::$access, whole: $whole, overwritten: false });
            }
        }
    )*};
}

memory! {
    [K: MemoryKind] &Buffer<T, K>: Read, true;
    [K: MemoryKind] &mut Buffer<T, K>: Write, true;
    [] &View<'_, T>: Read, false;
    [] &ViewMut<'_, T>: Read, false;
    [] &mut ViewMut<'_, T>: Write, false;
}

impl<B: Borrows> Borrows for Vec<B> {}

impl<B: Borrows> Sealed for Vec<B> {
    fn __list<'a>(&'a self, all: &mut Vec<Borrowed<'a>>) {
        self.iter().for_each(|borrow| borrow.__list(all));
    }
}

impl<B: Borrows, const N: usize> Borrows for [B; N] {}

impl<B: Borrows, const N: usize> Sealed for [B; N] {
    fn __list<'a>(&'a self, all: &mut Vec<Borrowed<'a>>) {
        self.iter().for_each(|borrow| borrow.__list(all));
    }
}

macro_rules! tuple {
    ($($name:ident)*) => {
        impl<$($name: Borrows),*> Borrows for ($($name,)*) {}

        impl<$($name: Borrows),*> Sealed for ($($name,)*) {
            #[allow(non_snake_case)]
            fn __list<'a>(&'a self, _all: &mut Vec<Borrowed<'a>>) {
                let ($($name,)*) = self;
                $($name.__list(_all);)*
            }
        }
    };
}

for_each_tuple!(tuple);

/// Calls a macro with the names of 32 type parameters, of 31, and so on down to none.
macro_rules! for_each_tuple {
    ($each:ident) => {
        for_each_tuple!($each: A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15 A16 A17 A18 A19 A20 A21 A22 A23 A24 A25 A26 A27 A28 A29 A30 A31);
    };
    ($each:ident:) => { $each!(); };
    ($each:ident: $first:ident $($rest:ident)*) => {
        $each!($first $($rest)*);
        for_each_tuple!($each: $($rest)*);
    };
}
pub(crate) use for_each_tuple;
