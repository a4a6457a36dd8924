//! The work-group of an item, as rustc sees it. Only a device runs its methods.

use super::describe::BuiltIn;
use super::tokens::Type;
use super::{Atomic, Scalar, Value};
use bytemuck::Pod;
use std::convert::Infallible;
use std::fmt;
use std::marker::PhantomData;

/// The work-group that `group g of 256` or `group g of [16, 16]` binds, as an `&Group` or an
/// `&Group<[usize; 2]>`. `P` is the type of its size, and of a position in it.
///
/// Its items share values only through *collective* calls, which all of them make together: every method
/// but [`index`](Self::index), [`local_index`](Self::local_index) and [`size`](Self::size). One that only
/// some items might reach is refused. `docs/groups.md` has the rules.
///
/// ```
/// use oneapi_rs::compute::Group;
/// use oneapi_rs::prelude::*;
///
/// #[device]
/// fn mean(g: &Group, value: f32) -> f32 {
///     g.sum(value) / g.size() as f32
/// }
///
/// let queue = Queue::try_new()?;
/// let mut x = buffer![&queue; 1.0_f32, 3.0, 10.0, 30.0]?;
/// each!(&queue, (group g of 2, x in &mut x) { *x -= mean(g, *x) })?;
/// assert_eq!(queue.download(&x)?.wait()?, [-1.0, 1.0, -10.0, 10.0]);
/// # Ok::<(), Error>(())
/// ```
///
/// The host has no groups, so it cannot call a function that takes one.
pub struct Group<P = usize>(Infallible, PhantomData<P>);

#[diagnostic::on_unimplemented(
    message = "a group's size is a `usize`, or an array of up to three, and not `{Self}`"
)]
pub trait Position: Value + Copy + 'static {
    #[doc(hidden)]
    const __IS_ARRAY: bool;
    #[doc(hidden)]
    fn __axes(&self) -> &[usize];
}

impl Position for usize {
    const __IS_ARRAY: bool = false;

    fn __axes(&self) -> &[usize] {
        std::slice::from_ref(self)
    }
}

impl<const D: usize> Position for [usize; D] {
    const __IS_ARRAY: bool = true;

    fn __axes(&self) -> &[usize] {
        const { assert!(1 <= D && D <= 3, "a group has 1, 2 or 3 dimensions") };
        self
    }
}

/// What names an item of a `Group<P>`.
pub trait Member<P> {}

impl<P> Member<P> for usize {}
impl<const D: usize> Member<[usize; D]> for [usize; D] {}

macro_rules! methods {
    ($($(#[$about:meta])* $companion:ident: fn $name:ident $([$($generics:tt)*])? ($($parameters:tt)*) -> $result:ty;)*) => {
        #[expect(unused_variables, reason = "no group exists on the host")]
        impl<P> Group<P> {$(
            $(#[$about])*
            pub fn $name $(<$($generics)*>)? (&self, $($parameters)*) -> $result {
                match self.0 {}
            }

            #[doc(hidden)]
            pub fn $companion<R>(&self, _: impl Sized, _: Type<R>) -> BuiltIn {
                BuiltIn
            }
        )*}
    };
}

methods! {
    /// The position of the group among the groups, from 0.
    add_device_attribute_to_method_index: fn index() -> P;
    /// The position of the item in its group.
    add_device_attribute_to_method_local_index: fn local_index() -> P;
    /// The size of the group.
    add_device_attribute_to_method_size: fn size() -> P;
    /// Every item's `value`, in row-major order.
    add_device_attribute_to_method_share: fn share[T: Value + Copy](value: T) -> &[T];
    /// What `element` gives for each index below `len`, which must be a constant. The items work these out
    /// between them, so the closure may capture nothing that differs within the group.
    add_device_attribute_to_method_tile: fn tile[T: Value + Copy](len: usize, element: impl Fn(usize) -> T) -> &[T];
    /// The sum of all items' values. Integers wrap.
    add_device_attribute_to_method_sum: fn sum[T: Scalar](value: T) -> T;
    /// The least of all items' values, ignoring NaN.
    add_device_attribute_to_method_min: fn min[T: Scalar](value: T) -> T;
    /// The greatest of all items' values, ignoring NaN.
    add_device_attribute_to_method_max: fn max[T: Scalar](value: T) -> T;
    /// Whether it holds for any item.
    add_device_attribute_to_method_any: fn any(holds: bool) -> bool;
    /// Whether it holds for all items.
    add_device_attribute_to_method_all: fn all(holds: bool) -> bool;
    /// The sum of the values of the items before this one, in row-major order.
    add_device_attribute_to_method_prefix_sum: fn prefix_sum[T: Scalar](value: T) -> T;
    /// The value of one item, which all must name alike: by its position, or by its row-major number.
    add_device_attribute_to_method_broadcast: fn broadcast[T: Value + Copy](value: T, from: impl Member<P>) -> T;
    /// All items' values, combined in row-major order. `combine` must be associative.
    add_device_attribute_to_method_reduce: fn reduce[T: Value + Copy](value: T, combine: impl Fn(T, T) -> T) -> T;
    /// Atomics of the group's own, in local memory. All items must give the same `first` values.
    add_device_attribute_to_method_atomics: fn atomics[T: Value + Pod, const N: usize](first: [T; N]) -> &Atomic<T>;
    /// Waits for the group. Each item then sees all the updates of atomics that the others made before.
    add_device_attribute_to_method_barrier: fn barrier() -> ();
}

impl<P> fmt::Debug for Group<P> {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {}
    }
}
