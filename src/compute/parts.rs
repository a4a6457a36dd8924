//! Rows, columns and atomics: the ways of giving an item more of a buffer than one element.

use super::inputs::{Given, Input};
use super::tokens::never;
use super::value::{TypeOf, Value};
use super::{Integer, Number};
use crate::buffer::Region;
use oneapi_rs_ir::link::Part;
use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut};

/// A borrowed buffer, for a binding of [`each!`](crate::each) that gives each item an `Item`.
///
/// [`Source::rows`](crate::buffer::Source::rows) and its kin make it.
#[must_use = "it does nothing until a kernel binds it"]
pub struct Parts<'a, Item>(pub(super) Erased<'a>, PhantomData<fn() -> Item>);

/// If it is `written`, it is borrowed exclusively for `'a`.
#[derive(Clone, Copy)]
pub(super) struct Erased<'a> {
    pub(super) region: Region<'a>,
    pub(super) element: TypeOf,
    pub(super) element_size: usize,
    pub(super) part: Part,
    pub(super) written: bool,
    /// The length of a row.
    pub(super) width: usize,
}

impl Erased<'_> {
    /// Whether it is all of its allocation.
    pub(super) fn is_whole(&self) -> bool {
        self.region.len * self.element_size == self.region.allocation.size()
    }
}

#[doc(hidden)]
impl<'a, Item> Parts<'a, Item> {
    pub(crate) fn new<T: Value>(
        region: Region<'a>,
        part: Part,
        written: bool,
        width: usize,
    ) -> Self {
        Self(
            Erased {
                region,
                element: T::__type,
                element_size: size_of::<T>(),
                part,
                written,
                width,
            },
            PhantomData,
        )
    }

    pub fn as_buffer_or_view(self) -> Self {
        self
    }

    pub fn as_any_buffer_or_view(self) -> Self {
        self
    }

    pub fn as_mutable_buffer_or_view(self) -> Self {
        self
    }

    pub fn item(&self) -> Item {
        never()
    }

    pub fn place(&self) -> Item {
        never()
    }

    pub fn erase(&self) -> Input<'_> {
        Input(Given::Buffer(self.0))
    }
}

impl<Item> fmt::Debug for Parts<'_, Item> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Parts({:?}, len {}, width {})", self.0.part, self.0.region.len, self.0.width)
    }
}

/// One column of a row-major matrix, as `columns` and `columns_mut` give it to an item.
///
/// It is indexed like a slice, but cannot be sliced. On the host, any slice can stand for one.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let mut matrix = buffer![&queue; 1, 2, 3, 10, 20, 30]?; // Two rows of three.
/// each!(&queue, (column in matrix.columns_mut(3)) { column[1] += column[0] })?;
/// assert_eq!(queue.download(&matrix)?.wait()?, [1, 2, 3, 11, 22, 33]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
#[repr(transparent)]
pub struct Column<T>([T]);

impl<T> Column<T> {
    /// A column with these elements, to call a device function on the host.
    pub fn from_slice(elements: &[T]) -> &Self {
        // SAFETY: the two types have one layout.
        unsafe { &*(std::ptr::from_ref(elements) as *const Self) }
    }

    /// The same, to write.
    pub fn from_mut_slice(elements: &mut [T]) -> &mut Self {
        // SAFETY: the two types have one layout.
        unsafe { &mut *(std::ptr::from_mut(elements) as *mut Self) }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The element in a row, if there is that row.
    pub fn get(&self, row: usize) -> Option<&T> {
        self.0.get(row)
    }

    /// The same, to write.
    pub fn get_mut(&mut self, row: usize) -> Option<&mut T> {
        self.0.get_mut(row)
    }

    /// The elements, from the top.
    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }

    /// The same, to write.
    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.0.iter_mut()
    }

    /// Exchanges the elements in two rows.
    pub fn swap(&mut self, a: usize, b: usize) {
        self.0.swap(a, b);
    }

    /// Sets every element.
    pub fn fill(&mut self, value: T)
    where
        T: Copy,
    {
        self.0.fill(value);
    }
}

impl<T> Index<usize> for Column<T> {
    type Output = T;

    fn index(&self, row: usize) -> &T {
        &self.0[row]
    }
}

impl<T> IndexMut<usize> for Column<T> {
    fn index_mut(&mut self, row: usize) -> &mut T {
        &mut self.0[row]
    }
}

impl<'a, T> IntoIterator for &'a Column<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Column<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

/// A whole buffer that all items may change, as `atomic` gives it. It derefs to a slice of cells.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let (keys, mut counts) = (buffer![&queue; 2_u32, 0, 2, 2]?, buffer![&queue; 0_u32; 3]?);
/// each!(&queue, (&key in &keys, counts in counts.atomic()) { counts[key as usize].fetch_add(1); })?;
/// assert_eq!(queue.download(&counts)?.wait()?, [1, 0, 3]);
/// # Ok::<(), Error>(())
/// ```
#[repr(transparent)]
pub struct Atomic<T>([AtomicCell<T>]);

impl<T> Atomic<T> {
    /// Cells over these elements, to call a device function on the host, from one thread.
    pub fn from_mut_slice(elements: &mut [T]) -> &Self {
        // SAFETY: a `Cell` has the layout of its value, and the elements are borrowed exclusively.
        unsafe { &*(std::ptr::from_mut(elements) as *const Self) }
    }
}

impl<T> Deref for Atomic<T> {
    type Target = [AtomicCell<T>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Atomic<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One element of an [`Atomic`]. Its operations are those of `std`'s atomics, all relaxed.
///
/// A device has `load` and `store` for any element, and the others for numbers of 32 and 64 bits. An
/// element that is wider than its alignment is moved in pieces, which may come from different stores.
#[repr(transparent)]
pub struct AtomicCell<T>(Cell<T>);

impl<T: Copy + fmt::Debug> fmt::Debug for AtomicCell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.load().fmt(f)
    }
}

impl<T: Copy> AtomicCell<T> {
    /// The value.
    pub fn load(&self) -> T {
        self.0.get()
    }

    /// Sets the value.
    pub fn store(&self, value: T) {
        self.0.set(value);
    }

    /// As `store`, where the next elements follow soon. A CPU fetches their memory ahead.
    #[doc(hidden)]
    pub fn __store_in_a_run(&self, value: T) {
        self.store(value);
    }
}

macro_rules! fetch {
    (|$old:ident, $value:ident| $($name:ident $what:literal $new:expr;)*) => {$(
        #[doc = concat!("Stores ", $what, ", and returns the former value.")]
        pub fn $name(&self, $value: T) -> T {
            let $old = self.load();
            self.store($new);
            $old
        }
    )*};
}

impl<T: Number> AtomicCell<T> {
    fetch! { |old, value|
        swap "`value`" value;
        fetch_add "the sum, which wraps" old.__add(value);
        fetch_sub "the difference, which wraps" old.__sub(value);
        fetch_min "the lesser, ignoring NaN" if value < old || old.partial_cmp(&old).is_none() { value } else { old };
        fetch_max "the greater, ignoring NaN" if value > old || old.partial_cmp(&old).is_none() { value } else { old };
    }

    /// Stores `new` if the value has the bits of `current`. Either way it gives the former value.
    ///
    /// # Errors
    /// `Err` holds the value if its bits were others, and nothing is stored then.
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        self.fetch_update(|old| (old.__bits() == current.__bits()).then_some(new))
    }

    /// The same as [`compare_exchange`](Self::compare_exchange).
    ///
    /// # Errors
    /// `Err` holds the value if its bits were not those of `current`.
    pub fn compare_exchange_weak(&self, current: T, new: T) -> Result<T, T> {
        self.compare_exchange(current, new)
    }

    /// Stores what `change` makes of the value, unless that is `None`. It may be asked many times.
    ///
    /// # Errors
    /// `Err` holds the value for which `change` gave `None`.
    pub fn fetch_update(&self, mut change: impl FnMut(T) -> Option<T>) -> Result<T, T> {
        let old = self.load();
        change(old).map(|new| self.0.replace(new)).ok_or(old)
    }
}

impl<T: Integer> AtomicCell<T> {
    fetch! { |old, value|
        fetch_and "the bits that both have" old & value;
        fetch_nand "the bits that not both have" !(old & value);
        fetch_or "the bits that either has" old | value;
        fetch_xor "the bits that only one has" old ^ value;
    }
}
