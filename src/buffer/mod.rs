//! Typed memory that commands read and write.

pub(crate) mod borrows;
#[cfg(doctest)]
mod compile_fail;
mod macros;
mod slice;
mod view;

pub use borrows::Borrows;
pub use slice::IntoIter;
pub use view::{View, ViewMut};

use crate::compute::{Atomic, Column, Parts, Value};
use crate::usm::{Allocation, DeviceMemory, HostMemory, Label, MemoryKind, SharedMemory};
use bytemuck::Pod;
use oneapi_rs_ir::link::Part;
use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

/// An array of `T` in unified shared memory of kind `K`. A [`Queue`](crate::queue::Queue) makes it.
///
/// A buffer knows the commands that use it. A later command waits for those it conflicts with, on
/// any queue, and so does the host when it derefs a host or shared buffer. Dropping never blocks:
/// the memory is recycled once its commands end.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let source = queue.upload(&[1, 2, 3])?;
/// let mut host = queue.alloc_host::<i32>(5)?.wait()?;
/// queue.copy(&source, &mut host.view_mut(1..4))?;
/// drop(source);
/// assert_eq!(host[..], [0, 1, 2, 3, 0]); // Waits for the copy.
/// # Ok::<(), Error>(())
/// ```
pub struct Buffer<T: Pod, K: MemoryKind = DeviceMemory> {
    /// Holds `len` initialised elements. A command writes it only while `self` is borrowed
    /// mutably, or by the promise of an `unsafe` launch.
    allocation: Arc<Allocation>,
    len: usize,
    // Elements are plain bytes, so a buffer is `Send` and `Sync` whatever `T` is.
    types: PhantomData<fn() -> (T, K)>,
}

/// A buffer in one device's memory.
pub type DeviceBuffer<T> = Buffer<T, DeviceMemory>;
/// A buffer in pinned host memory. Derefs to `[T]`.
pub type HostBuffer<T> = Buffer<T, HostMemory>;
/// A buffer that migrates between the host and one device. Derefs to `[T]`.
pub type SharedBuffer<T> = Buffer<T, SharedMemory>;

/// A buffer or view that a command can read.
///
/// Take `&impl Source<T>` and `&mut impl Destination<T>` to accept views and all kinds of buffer.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// fn row_sums(
///     queue: &Queue,
///     matrix: &impl Source<f32>,
///     sums: &mut impl Destination<f32>,
/// ) -> oneapi_rs::Result<Event> {
///     each!(queue, (sum in sums, row in matrix.rows(2)) { *sum = row.iter().sum() })
/// }
///
/// let queue = Queue::try_new()?;
/// let matrix = buffer![&queue; 1.0, 2.0, 3.0, 4.0, 5.0, 6.0]?;
/// let mut sums = queue.alloc_host(2)?.wait()?;
/// row_sums(&queue, &matrix.view(2..), &mut sums)?;
/// assert_eq!(sums.wait()?, [7.0, 11.0]);
/// # Ok::<(), Error>(())
/// ```
pub trait Source<T: Pod>: sealed::Memory<T> {
    /// For a binding of [`each!`](crate::each): each item reads its own row of a row-major matrix
    /// that is `width` wide.
    fn rows(&self, width: usize) -> Parts<'_, &'static [T]>
    where
        T: Value,
    {
        Parts::new::<T>(self.__region(), Part::Row, false, width)
    }

    /// Likewise, each of `width` items reads its own column.
    fn columns(&self, width: usize) -> Parts<'_, &'static Column<T>>
    where
        T: Value,
    {
        Parts::new::<T>(self.__region(), Part::Column, false, width)
    }
}

/// A buffer or mutable view that a command can write.
pub trait Destination<T: Pod>: Source<T> + sealed::Exclusive<T> {
    /// As [`Source::rows`], to write.
    fn rows_mut(&mut self, width: usize) -> Parts<'_, &'static mut [T]>
    where
        T: Value,
    {
        Parts::new::<T>(self.__region(), Part::Row, true, width)
    }

    /// As [`Source::columns`], to write.
    fn columns_mut(&mut self, width: usize) -> Parts<'_, &'static mut Column<T>>
    where
        T: Value,
    {
        Parts::new::<T>(self.__region(), Part::Column, true, width)
    }

    /// For a binding of [`each!`](crate::each): every item gets all the elements, to change by atomic
    /// operations.
    fn atomic(&mut self) -> Parts<'_, &'static Atomic<T>>
    where
        T: Value,
    {
        Parts::new::<T>(self.__region(), Part::Atomic, true, 1)
    }
}

pub(crate) mod sealed {
    use super::{Allocation, Arc};

    /// `len` elements, starting `offset` bytes into an allocation and ending inside it.
    #[derive(Clone, Copy)]
    #[expect(missing_debug_implementations, reason = "users cannot name it")]
    pub struct Region<'a> {
        pub(crate) allocation: &'a Arc<Allocation>,
        pub(crate) offset: usize,
        pub(crate) len: usize,
    }

    impl Region<'_> {
        pub(crate) fn pointer(&self) -> *mut u8 {
            self.allocation.pointer().wrapping_add(self.offset)
        }

        /// Whether its elements, of type `T`, are all that the allocation holds.
        pub(crate) fn is_whole<T>(&self) -> bool {
            self.len * size_of::<T>() == self.allocation.size()
        }
    }

    // These carry `T` because a user's own element type would let them implement a trait that did
    // not, for a buffer of another type or for a shared view.
    pub trait Memory<T> {
        fn __region(&self) -> Region<'_>;
    }

    /// Whoever borrows it mutably has its region to themselves.
    pub trait Exclusive<T> {}
}
pub(crate) use sealed::Region;

impl<T: Pod, K: MemoryKind> Buffer<T, K> {
    /// # Safety
    /// `allocation` must be of kind `K` and fit `len` elements, which must be written before they
    /// are read.
    pub(crate) unsafe fn new(allocation: Arc<Allocation>, len: usize) -> Self {
        allocation.own(Label::Buffer(std::any::type_name::<T>(), size_of::<T>(), len));
        Self { allocation, len, types: PhantomData }
    }

    /// Its first `len` elements. It keeps the memory of the others, as a `Vec` does.
    pub(crate) fn truncated(mut self, len: usize) -> Self {
        self.len = self.len.min(len);
        self.allocation.truncate(self.len * size_of::<T>());
        self
    }

    /// The number of elements. Never blocks.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements. Never blocks.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Some of the elements, for commands to read.
    ///
    /// # Panics
    /// If `range` is out of bounds, as slicing does.
    #[track_caller]
    pub fn view(&self, range: impl RangeBounds<usize>) -> View<'_, T> {
        View::new(sealed::Memory::__region(self)).view(range)
    }

    /// Some of the elements, for commands to write.
    ///
    /// # Panics
    /// If `range` is out of bounds, as slicing does.
    #[track_caller]
    pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        ViewMut::new(self.view(range))
    }
}

impl<T: Pod, K: MemoryKind> sealed::Memory<T> for Buffer<T, K> {
    fn __region(&self) -> Region<'_> {
        Region { allocation: &self.allocation, offset: 0, len: self.len }
    }
}

impl<T: Pod, K: MemoryKind> sealed::Exclusive<T> for Buffer<T, K> {}
impl<T: Pod, K: MemoryKind> Source<T> for Buffer<T, K> {}
impl<T: Pod, K: MemoryKind> Destination<T> for Buffer<T, K> {}

impl<T: Pod, K: MemoryKind> Drop for Buffer<T, K> {
    fn drop(&mut self) {
        self.allocation.disown();
    }
}

/// Shows no elements, so it never blocks.
impl<T: Pod, K: MemoryKind> fmt::Debug for Buffer<T, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}Buffer<{}>(len {})", K::__KIND, std::any::type_name::<T>(), self.len)
    }
}
