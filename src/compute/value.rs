//! The types that a device can hold, and how their values get there.

use super::parts::{Atomic, AtomicCell, Column};
use super::{Group, Scalar};
use oneapi_rs_ir::types::{Enum, Field, Kind, Struct, Ty};
use smallvec::SmallVec;
use std::any::{TypeId, type_name};
use std::marker::PhantomData;
use std::sync::Arc;

/// A type that kernel bodies can hold: a number, a `bool`, a [`#[device]`](macro@crate::device) type, or
/// a tuple, array, `Option` or reference of these.
///
/// Use it as a bound where generic code captures a `T`, or binds a buffer of them.
///
/// # Safety
/// Only this crate and `#[device]` may implement it.
#[diagnostic::on_unimplemented(
    message = "a kernel body cannot use `{Self}`",
    note = "it takes floats, integers of up to 64 bits, `bool`, types with `#[device]`, and tuples, arrays and `Option`s of them",
    note = "for a `Vec`, upload it with `queue.upload`; index a captured buffer, or pass it as `&buffer[..]`",
    note = "for a function, pass a closure such as `|x| f(x)`"
)]
pub unsafe trait Value {
    #[doc(hidden)]
    fn __type(enclosing: &mut Enclosing) -> Ty
    where
        Self: Sized;

    /// Appends a word for each of its numbers, as many as its type has.
    #[doc(hidden)]
    fn __pack(&self, words: &mut Words);

    /// Takes those words from the front again. No reference can be made of them.
    #[doc(hidden)]
    fn __unpack(_: &mut &[u64]) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }
}

/// The variant of an enum whose discriminant is the next word.
pub fn variant<T, const N: usize>(words: &mut &[u64], all: [(u64, T); N]) -> Option<T> {
    let word = words.split_off_first()?;
    all.into_iter().find_map(|(discriminant, variant)| (discriminant == *word).then_some(variant))
}

/// A launch's words.
pub type Words = SmallVec<[u64; 32]>;

/// Gives a type.
pub(crate) type TypeOf = fn(&mut Enclosing) -> Ty;

pub(crate) fn ty<T: Value>() -> Ty {
    T::__type(&mut Enclosing::default())
}

/// The structs whose fields are being described.
#[derive(Debug, Default)]
pub struct Enclosing(Vec<TypeId>);

impl Enclosing {
    /// Each field has its name, its type and its offset.
    pub fn structure<T>(
        &mut self,
        derives_equality: bool,
        fields: &[(&'static str, TypeOf, usize)],
    ) -> Ty {
        self.record::<T>(derives_equality, false, fields)
    }

    /// A struct that derives `PartialEq`, and whose `Sum` adds each field, from zero.
    #[cfg(feature = "num-complex")]
    pub(super) fn summable<T>(&mut self, fields: &[(&'static str, TypeOf, usize)]) -> Ty {
        self.record::<T>(true, true, fields)
    }

    fn record<T>(
        &mut self,
        derives_equality: bool,
        sums_by_field: bool,
        fields: &[(&'static str, TypeOf, usize)],
    ) -> Ty {
        const { assert!(!std::mem::needs_drop::<T>(), "a `#[device]` type must be `Copy`") };
        if self.0.contains(&typeid::of::<T>()) {
            return Ty::Recursive;
        }
        self.0.push(typeid::of::<T>());
        let fields =
            fields.iter().map(|&(name, ty, offset)| Field { name, ty: ty(self), offset }).collect();
        self.0.pop();
        let (name, size, align) = (type_name::<T>(), size_of::<T>(), align_of::<T>());
        Ty::Struct(Arc::new(Struct { name, fields, size, align, derives_equality, sums_by_field }))
    }

    /// A fieldless enum.
    pub fn enumeration<T>(&self, derives_equality: bool, discriminants: &[i128]) -> Ty {
        const {
            assert!(
                size_of::<T>() <= 8 && !std::mem::needs_drop::<T>(),
                "a `#[device]` enum must be `Copy` and fit 64 bits"
            )
        };
        let fits =
            |kind: &Kind| discriminants.iter().all(|value| kind.integer(*value as u64) == *value);
        let kind = [Kind::I32, Kind::I64].into_iter().find(fits).unwrap_or(Kind::U64);
        Ty::Enum(Arc::new(Enum { name: type_name::<T>(), kind, derives_equality }))
    }
}

/// A type that is no generic parameter. Such a type's own methods beat those of its traits.
pub trait Concrete {}

/// A type whose operators are the device's own.
pub trait Primitive {}

/// A number or `bool`.
pub trait Plain: Value + Primitive + Copy + 'static {
    #[doc(hidden)]
    const __KIND: Kind;
    #[doc(hidden)]
    fn __bits(self) -> u64;
}

macro_rules! plain {
    ($($type:ty: $kind:ident),*) => {$(
        impl Concrete for $type {}
        impl Primitive for $type {}

        impl Plain for $type {
            const __KIND: Kind = Kind::$kind;

            #[inline]
            fn __bits(self) -> u64 {
                let mut bytes = [0; 8];
                bytes[..size_of::<Self>()].copy_from_slice(bytemuck::bytes_of(&self));
                u64::from_le_bytes(bytes)
            }
        }

        // SAFETY: it is one number of that kind.
        unsafe impl Value for $type {
            fn __type(_: &mut Enclosing) -> Ty {
                Ty::Number(Kind::$kind)
            }

            #[inline]
            fn __pack(&self, words: &mut Words) {
                words.push(self.__bits());
            }

            fn __unpack(words: &mut &[u64]) -> Option<Self> {
                let bytes = words.split_off_first()?.to_le_bytes();
                bytemuck::checked::try_pod_read_unaligned(&bytes[..size_of::<Self>()]).ok()
            }
        }
    )*};
}

const _: () = assert!(size_of::<usize>() == 8 && cfg!(target_endian = "little"));
plain!(bool: Bool, i8: I8, i16: I16, i32: I32, i64: I64, isize: I64, u8: U8, u16: U16, u32: U32, u64: U64, usize: U64, f32: F32, f64: F64);
#[cfg(feature = "half")]
plain!(half::f16: F16, half::bf16: Bf16);

impl Primitive for () {}
impl<T: Primitive> Primitive for &T {}

/// Implements `Value`, from a type's description the statement that packs `$own`, and any that unpacks one.
macro_rules! value {
    (|$enclosing:ident, $own:ident, $words:ident| $([$($generics:tt)*] $type:ty => $ty:expr, $pack:expr $(, $unpack:expr)?;)*) => {$(
        // SAFETY: it packs the numbers of its description, in their order.
        #[allow(unused_variables, non_snake_case)]
        unsafe impl<$($generics)*> Value for $type {
            fn __type($enclosing: &mut Enclosing) -> Ty {
                $ty
            }

            fn __pack(&self, $words: &mut Words) {
                let $own = self;
                $pack
            }

            $(fn __unpack($words: &mut &[u64]) -> Option<Self> {
                $unpack
            })?
        }
    )*};
}

fn inner<T: Value>(enclosing: &mut Enclosing) -> Arc<Ty> {
    Arc::new(T::__type(enclosing))
}

fn pack_slice<T: Value>(all: &[T], words: &mut Words) {
    words.push(all.len() as u64);
    all.iter().for_each(|element| element.__pack(words));
}

// What may be written through never comes from the host, which the compiler sees by its type.
value! { |enclosing, own, words|
    [T: Value] &T => T::__type(enclosing).reference(false), T::__pack(own, words);
    [T: Value] &mut T => T::__type(enclosing).reference(true), T::__pack(own, words);
    [T: Value] &[T] => Ty::Slice(inner::<T>(enclosing)).reference(false), pack_slice(own, words);
    [T: Value] &mut [T] => Ty::Slice(inner::<T>(enclosing)).reference(true), words.push(0);
    [T: Value] &Column<T> => Ty::Column(inner::<T>(enclosing)).reference(false), ();
    [T: Value] &mut Column<T> => Ty::Column(inner::<T>(enclosing)).reference(true), ();
    [T: Value] &Atomic<T> => Ty::Slice(inner::<AtomicCell<T>>(enclosing)).reference(false), words.push(0);
    [T: Value] AtomicCell<T> => Ty::Cell(inner::<T>(enclosing)), ();
    [T: ?Sized] PhantomData<T> => Ty::unit(), (), Some(PhantomData);
    [P] &Group<P> => Ty::Group.reference(false), ();
    [T: Value, const N: usize] [T; N] => Ty::Array(inner::<T>(enclosing), N), own.iter().for_each(|element| element.__pack(words)),
        (0..N).map(|_| T::__unpack(words)).collect::<Option<Vec<_>>>()?.try_into().ok();
    [T: Value] Option<T> => Ty::Option(inner::<T>(enclosing)), {
        words.push(own.is_some().into());
        match own {
            Some(value) => value.__pack(words),
            None => words.resize(words.len() + ty::<T>().words(), 0),
        }
    }, match bool::__unpack(words)? {
        true => T::__unpack(words).map(Some),
        false => words.split_off(..ty::<T>().words()).map(|_| None),
    };
}

/// What `Sum` takes, and if it is `ORDERED`, what `Min` and `Max` take.
#[diagnostic::on_unimplemented(
    message = "this `Sum`, `Min` or `Max` cannot take `{Self}`",
    note = "they take numbers, and tuples and arrays of them, and only `Sum` takes complex ones; for other types, write `Combine(identity, |a, b| …)`",
    note = "the body must end in its value: with no `;`, and with `*` before a reference"
)]
pub trait HasParts<const ORDERED: bool> {}

#[diagnostic::do_not_recommend]
impl<const ORDERED: bool, T: Scalar> HasParts<ORDERED> for T {}
impl<const ORDERED: bool, T: HasParts<ORDERED>, const N: usize> HasParts<ORDERED> for [T; N] {}

macro_rules! tuples {
    () => { value! { |enclosing, own, words| [] () => Ty::unit(), (), Some(()); } };
    ($first:ident $($rest:ident)*) => {
        value! { |enclosing, own, words|
            [$first: Value, $($rest: Value),*] ($first, $($rest),*) => {
                Ty::Tuple(Arc::new([$first::__type(enclosing), $($rest::__type(enclosing)),*]))
            }, {
                let ($first, $($rest),*) = own;
                $first.__pack(words);
                $($rest.__pack(words);)*
            }, Some(($first::__unpack(words)?, $($rest::__unpack(words)?),*));
        }
        impl<const ORDERED: bool, $first: HasParts<ORDERED>, $($rest: HasParts<ORDERED>),*> HasParts<ORDERED> for ($first, $($rest),*) {}
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L);
