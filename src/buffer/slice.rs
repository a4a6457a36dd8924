//! Host and shared buffers as owners of a slice. All of these block as a dereference does.

use super::Buffer;
#[cfg(doc)]
use crate::Error;
use crate::usm::{Access, HostAccessible};
use crate::{Result, fork};
use bytemuck::Pod;
use std::borrow::{Borrow, BorrowMut};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::iter::FusedIterator;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range};
use std::slice::{self, SliceIndex};

impl<T: Pod, K: HostAccessible> Buffer<T, K> {
    /// The elements, once no command is writing them. Unlike a dereference, this gives an error if
    /// they depend on a failed command, on the terms of a [`Pending`](crate::event::Pending).
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let (queue, zero) = (Queue::try_new()?, 0);
    /// let mut shared = queue.alloc_shared::<i32>(2)?.wait()?;
    /// each!(&queue, (x in &mut shared) { *x = 1 / zero })?;
    /// assert!(matches!(shared.wait(), Err(Error::KernelFault { .. })));
    /// shared.fill(7);
    /// assert_eq!(shared.wait()?, [7, 7]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// That of a failed command on which the elements depend, such as [`Error::KernelFault`].
    pub fn wait(&self) -> Result<&[T]> {
        fork::refuse_child()?;
        self.allocation.record.producer().map_or(Ok(()), |producer| producer.wait_for_results())?;
        Ok(self)
    }

    /// As [`slice::fill`]. Since it overwrites all elements, they no longer depend on any failure.
    pub fn fill(&mut self, value: T) {
        self[..].fill(value);
        self.allocation.record.forget_producer();
    }

    /// As [`slice::copy_from_slice`]. Since it overwrites all elements, they no longer depend on any
    /// failure.
    ///
    /// # Panics
    /// If `source` has another length.
    #[track_caller]
    pub fn copy_from_slice(&mut self, source: &[T]) {
        self[..].copy_from_slice(source);
        self.allocation.record.forget_producer();
    }
}

/// Blocks until no command is writing the buffer. It cannot tell of a failure; [`Buffer::wait`] does.
impl<T: Pod, K: HostAccessible> Deref for Buffer<T, K> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.allocation.record.wait_for(Access::Read);
        // SAFETY: the host can reach the elements and earlier writes have ended. Another write
        // needs `&mut self`, which this borrow rules out.
        unsafe { slice::from_raw_parts(self.allocation.pointer().cast(), self.len) }
    }
}

/// Blocks until no command is using the buffer.
impl<T: Pod, K: HostAccessible> DerefMut for Buffer<T, K> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        self.allocation.record.wait_for(Access::Write);
        // SAFETY: the host can reach the elements and all earlier commands have ended. Another
        // command needs a borrow of `self`, which this one rules out.
        unsafe { slice::from_raw_parts_mut(self.allocation.pointer().cast(), self.len) }
    }
}

macro_rules! lend {
    ($($trait:ident::$method:ident(&$($mut:ident)?);)*) => {$(
        impl<T: Pod, K: HostAccessible> $trait<[T]> for Buffer<T, K> {
            fn $method(&$($mut)? self) -> &$($mut)? [T] {
                self
            }
        }
    )*};
}

lend! {
    AsRef::as_ref(&);
    AsMut::as_mut(&mut);
    Borrow::borrow(&);
    BorrowMut::borrow_mut(&mut);
}

impl<T: Pod, K: HostAccessible, I: SliceIndex<[T]>> Index<I> for Buffer<T, K> {
    type Output = I::Output;

    #[inline]
    fn index(&self, index: I) -> &I::Output {
        &(**self)[index]
    }
}

impl<T: Pod, K: HostAccessible, I: SliceIndex<[T]>> IndexMut<I> for Buffer<T, K> {
    #[inline]
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        &mut (**self)[index]
    }
}

macro_rules! equal {
    ($([$($generics:tt)*] $left:ty, $right:ty;)*) => {$(
        impl<T: Pod + PartialEq, K: HostAccessible, $($generics)*> PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                self[..] == other[..]
            }
        }
    )*};
}

// Not with the buffer on the right: that would stop `vec == other.into()` from being inferred.
equal! {
    [L: HostAccessible] Buffer<T, K>, Buffer<T, L>;
    [] Buffer<T, K>, [T];
    [] Buffer<T, K>, &[T];
    [] Buffer<T, K>, Vec<T>;
    [const N: usize] Buffer<T, K>, [T; N];
}

impl<T: Pod + Eq, K: HostAccessible> Eq for Buffer<T, K> {}

impl<T: Pod + PartialOrd, K: HostAccessible> PartialOrd for Buffer<T, K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self[..].partial_cmp(&other[..])
    }
}

impl<T: Pod + Ord, K: HostAccessible> Ord for Buffer<T, K> {
    fn cmp(&self, other: &Self) -> Ordering {
        self[..].cmp(&other[..])
    }
}

impl<T: Pod + Hash, K: HostAccessible> Hash for Buffer<T, K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self[..].hash(state);
    }
}

impl<'a, T: Pod, K: HostAccessible> IntoIterator for &'a Buffer<T, K> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: Pod, K: HostAccessible> IntoIterator for &'a mut Buffer<T, K> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: Pod, K: HostAccessible> IntoIterator for Buffer<T, K> {
    type Item = T;
    type IntoIter = IntoIter<T, K>;

    fn into_iter(self) -> IntoIter<T, K> {
        IntoIter { left: 0..self.len, buffer: self }
    }
}

/// The elements of a host or shared buffer, by value.
#[derive(Debug)]
pub struct IntoIter<T: Pod, K: HostAccessible> {
    buffer: Buffer<T, K>,
    left: Range<usize>,
}

impl<T: Pod, K: HostAccessible> Iterator for IntoIter<T, K> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.left.next().map(|index| self.buffer[index])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl<T: Pod, K: HostAccessible> DoubleEndedIterator for IntoIter<T, K> {
    fn next_back(&mut self) -> Option<T> {
        self.left.next_back().map(|index| self.buffer[index])
    }
}

impl<T: Pod, K: HostAccessible> ExactSizeIterator for IntoIter<T, K> {}
impl<T: Pod, K: HostAccessible> FusedIterator for IntoIter<T, K> {}
