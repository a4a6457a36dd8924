//! Borrowed parts of buffers.

use super::sealed::{Exclusive, Memory};
use super::{Destination, Region, Source};
#[cfg(doc)]
use crate::Error;
use crate::Result;
use crate::error::error;
use bytemuck::Pod;
use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

/// Part of a buffer, for commands to read. It does not deref.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let numbers = buffer![&queue; 1, 2, 3, 4, 5]?;
/// let (left, right) = numbers.view(1..).split_at(2);
/// assert_eq!(queue.download(&left)?.wait()?, [2, 3]);
/// assert_eq!(queue.download(&right)?.wait()?, [4, 5]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct View<'a, T: Pod> {
    region: Region<'a>,
    element: PhantomData<fn() -> T>,
}

/// Part of a buffer, for commands to read and write. It does not deref.
///
/// Commands are ordered by whole buffers, so those that write two parts of one run in turn.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let mut numbers = buffer![&queue; 1, 2, 0, 0]?;
/// let (left, mut right) = numbers.view_mut(..).split_at(2);
/// queue.copy(&left, &mut right)?;
/// assert_eq!(queue.download(&numbers)?.wait()?, [1, 2, 1, 2]);
/// # Ok::<(), Error>(())
/// ```
pub struct ViewMut<'a, T: Pod>(
    /// Borrowed exclusively for `'a`.
    View<'a, T>,
);

impl<'a, T: Pod> View<'a, T> {
    pub(super) fn new(region: Region<'a>) -> Self {
        Self { region, element: PhantomData }
    }

    pub(crate) fn of(source: &'a impl Source<T>) -> Self {
        Self::new(source.__region())
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.region.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A part of this view.
    ///
    /// # Panics
    /// If `range` is out of bounds, as slicing does.
    #[track_caller]
    pub fn view(&self, range: impl RangeBounds<usize>) -> View<'a, T> {
        let len = self.len();
        // Wide enough that `..=usize::MAX` does not wrap.
        let start = match range.start_bound() {
            Bound::Included(start) => *start as u128,
            Bound::Excluded(start) => *start as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(end) => *end as u128 + 1,
            Bound::Excluded(end) => *end as u128,
            Bound::Unbounded => len as u128,
        };
        assert!(
            start <= end && end <= len as u128,
            "the view {start}..{end} is out of range for length {len}"
        );
        let offset = self.region.offset + start as usize * size_of::<T>();
        Self::new(Region { offset, len: (end - start) as usize, ..self.region })
    }

    /// The elements before `middle`, and the rest.
    ///
    /// # Panics
    /// If `middle` is greater than the length.
    #[track_caller]
    pub fn split_at(&self, middle: usize) -> (View<'a, T>, View<'a, T>) {
        (self.view(..middle), self.view(middle..))
    }

    /// The same bytes as elements of type `U`. A cast to `u8` always succeeds.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let queue = Queue::try_new()?;
    /// let numbers = buffer![&queue; 1_u32, 2, 3, 4]?;
    /// let pairs = numbers.view(..).cast::<[u32; 2]>()?;
    /// assert_eq!(queue.download(&pairs)?.wait()?, [[1, 2], [3, 4]]);
    /// assert!(numbers.view(1..).cast::<[u32; 2]>().is_err());
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if the bytes are no whole number of `U`s, or do not start at an
    /// address that is aligned for `U`.
    pub fn cast<U: Pod>(&self) -> Result<View<'a, U>> {
        let bytes = self.len() * size_of::<T>();
        let refuse = |reason: String| {
            error!(
                InvalidArgument,
                "cannot view {} elements of {} as {}: {reason}",
                self.len(),
                type_name::<T>(),
                type_name::<U>()
            )
        };
        if bytes == 0 {
            return Ok(View::new(Region { len: 0, ..self.region }));
        }
        if bytes.checked_rem(size_of::<U>()) != Some(0) {
            return Err(refuse(format!("{bytes} bytes are no multiple of {}", size_of::<U>())));
        }
        if !self.region.pointer().cast::<U>().is_aligned() {
            return Err(refuse(format!(
                "the view's start is not aligned to {} bytes",
                align_of::<U>()
            )));
        }
        Ok(View::new(Region { len: bytes / size_of::<U>(), ..self.region }))
    }
}

impl<'a, T: Pod> ViewMut<'a, T> {
    pub(super) fn new(exclusive: View<'a, T>) -> Self {
        Self(exclusive)
    }

    pub(crate) fn of(destination: &'a mut impl Destination<T>) -> Self {
        Self(View::of(destination))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A part of this view, for reading.
    ///
    /// # Panics
    /// If `range` is out of bounds, as slicing does.
    #[track_caller]
    pub fn view(&self, range: impl RangeBounds<usize>) -> View<'_, T> {
        self.0.view(range)
    }

    /// A part of this view, for writing.
    ///
    /// # Panics
    /// If `range` is out of bounds, as slicing does.
    #[track_caller]
    pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        ViewMut(self.0.view(range))
    }

    /// The elements before `middle`, and the rest.
    ///
    /// # Panics
    /// If `middle` is greater than the length.
    #[track_caller]
    pub fn split_at(self, middle: usize) -> (ViewMut<'a, T>, ViewMut<'a, T>) {
        let (left, right) = self.0.split_at(middle);
        (ViewMut(left), ViewMut(right))
    }

    /// The same bytes as elements of type `U`; see [`View::cast`].
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if the bytes are no whole number of `U`s, or do not start at an
    /// address that is aligned for `U`.
    pub fn cast<U: Pod>(self) -> Result<ViewMut<'a, U>> {
        self.0.cast().map(ViewMut)
    }
}

impl<T: Pod> Memory<T> for View<'_, T> {
    fn __region(&self) -> Region<'_> {
        self.region
    }
}

impl<T: Pod> Memory<T> for ViewMut<'_, T> {
    fn __region(&self) -> Region<'_> {
        self.0.region
    }
}

impl<T: Pod> Source<T> for View<'_, T> {}
impl<T: Pod> Source<T> for ViewMut<'_, T> {}
impl<T: Pod> Exclusive<T> for ViewMut<'_, T> {}
impl<T: Pod> Destination<T> for ViewMut<'_, T> {}

impl<T: Pod> fmt::Debug for View<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "View<{}>(len {})", type_name::<T>(), self.len())
    }
}

impl<T: Pod> fmt::Debug for ViewMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ViewMut<{}>(len {})", type_name::<T>(), self.len())
    }
}
