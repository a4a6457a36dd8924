//! Copies between buffers, slices and vectors.

use super::allocate::layout_of;
use super::{Queue, Sink, Submission};
use crate::buffer::{Destination, DeviceBuffer, Source};
use crate::event::{Event, Payload, Pending};
use crate::sync::lock;
use crate::sys::Steps;
use crate::{Error, Result};
use bytemuck::Pod;
use std::mem::ManuallyDrop;
use std::slice::from_raw_parts_mut;
use std::sync::{Arc, Mutex};

/// A write up to this size is staged and returns at once. A larger one is not worth copying twice.
pub(super) const STAGED_WRITE: usize = 4 << 20;
/// A download from a GPU up to this size lands in pinned memory, because a copy into ordinary
/// memory blocks whoever submits it. Pinning more would take longer than the copy.
const STAGED_DOWNLOAD: usize = 256 << 20;

pub(crate) fn check_lengths(source_len: usize, destination_len: usize) -> Result<()> {
    if source_len == destination_len {
        Ok(())
    } else {
        Err(Error::LengthMismatch { source_len, destination_len })
    }
}

impl Queue {
    /// Copies `source` into `destination`, which must be as long.
    ///
    /// Either may belong to another device of this queue's context, except on OpenCL, where data
    /// must pass between devices through a host buffer.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let queue = Queue::try_new()?;
    /// let (from, mut to) = (queue.upload(&[1, 2, 3])?, queue.alloc_filled(2, 0)?);
    /// queue.copy(&from.view(1..), &mut to)?;
    /// assert_eq!(queue.download(&to)?.wait()?, [2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`LengthMismatch`](crate::Error::LengthMismatch) if the lengths differ.
    pub fn copy<T: Pod>(
        &self,
        source: &impl Source<T>,
        destination: &mut impl Destination<T>,
    ) -> Result<Event> {
        Self::copy_into(self, source, destination)
    }

    pub(crate) fn copy_into<T: Pod, S: Sink>(
        sink: &S,
        source: &impl Source<T>,
        destination: &mut impl Destination<T>,
    ) -> Result<S::Output> {
        let (from, to) = (source.__region(), destination.__region());
        check_lengths(from.len, to.len)?;
        let submission = Submission::named("copy")
            .reads(from.allocation)
            .sets(to.allocation, to.is_whole::<T>())
            .between_devices();
        // SAFETY: the submission names both allocations, and `&mut` keeps the regions disjoint.
        sink.accept(submission, |stream| unsafe {
            stream.copy(to.pointer(), from.pointer(), from.len * size_of::<T>())
        })
    }

    /// A new device buffer that holds a copy of `data`. Blocks only as [`Queue::write`] does.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if the device has no room.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<DeviceBuffer<T>> {
        // SAFETY: the write covers the buffer, and all later uses follow it. Should the device fail,
        // the host can only copy out whatever bytes that memory holds.
        let mut buffer = unsafe { self.alloc_uninit(data.len()) }?;
        self.write(data, &mut buffer)?;
        Ok(buffer)
    }

    /// Copies `data` into `destination`, which must be as long. `data` is free again on return.
    ///
    /// Up to 4 MiB are set aside and the call returns at once. With more, it blocks until the
    /// copy has ended; [`Queue::write_async`] does not.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let queue = Queue::try_new()?;
    /// let (mut buffer, mut back) = (queue.alloc_filled(3, 0)?, [0; 3]);
    /// queue.write(&[7, 8], &mut buffer.view_mut(..2))?;
    /// queue.read(&buffer, &mut back)?;
    /// assert_eq!(back, [7, 8, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`LengthMismatch`](crate::Error::LengthMismatch) if the lengths differ.
    pub fn write<T: Pod>(
        &self,
        data: &[T],
        destination: &mut impl Destination<T>,
    ) -> Result<Event> {
        let to = destination.__region();
        check_lengths(data.len(), to.len)?;
        let submission = Submission::named("write").sets(to.allocation, to.is_whole::<T>());
        let size = size_of_val(data);
        if size > STAGED_WRITE && self.takes_chunks(size) {
            self.write_chunks(bytemuck::cast_slice(data), to)?;
            return self.submit(submission, |_| Ok(()));
        }
        if size > STAGED_WRITE {
            // SAFETY: the submission writes the region's allocation, and `data` stays borrowed
            // until the wait below has returned: nothing unwinds once a step is enqueued.
            let event = self.submit(submission, |stream| unsafe {
                stream.copy(to.pointer(), data.as_ptr().cast(), size)
            })?;
            return event.wait().map(|()| event);
        }
        let staging = self.stage(if size == 0 { &[] } else { bytemuck::cast_slice(data) }, 1)?;
        // SAFETY: the submission names both allocations.
        self.submit(submission.reads(&staging).stages(size), |stream| unsafe {
            stream.copy(to.pointer(), staging.pointer(), size)
        })
    }

    /// Copies `source` into `data`, which must be as long, and blocks until that has ended.
    ///
    /// Like a [`Pending`], it gives an error if the data depends on a failed command.
    ///
    /// # Errors
    /// [`LengthMismatch`](crate::Error::LengthMismatch) if the lengths differ, and the failure that the data
    /// depends on.
    pub fn read<T: Pod>(&self, source: &impl Source<T>, data: &mut [T]) -> Result<()> {
        let from = source.__region();
        check_lengths(from.len, data.len())?;
        let (size, to) = (size_of_val(data), data.as_mut_ptr().cast::<u8>());
        let submission = Submission::named("read").reads(from.allocation);
        let event = if self.takes_chunks(size) {
            // SAFETY: these are the bytes of `data`, and only initialised ones are written.
            self.read_chunks(from, unsafe { from_raw_parts_mut(to.cast(), size) })?;
            self.submit(submission, |_| Ok(()))
        } else {
            // SAFETY: the submission reads the region's allocation, and `data` stays borrowed until
            // the wait has returned, as in `write`.
            self.submit(submission, |stream| unsafe { stream.copy(to, from.pointer(), size) })
        };
        event?.delivering().wait()
    }

    /// Copies `source` into a new vector. For megabytes from a GPU, async code has [`Queue::download_async`].
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if the host has no room. The `Pending` gives any failure that the
    /// data depends on.
    pub fn download<T: Pod>(&self, source: &impl Source<T>) -> Result<Pending<Vec<T>>> {
        let from = source.__region();
        let (len, layout) = (from.len, layout_of::<T>(from.len)?);
        let size = layout.size();
        let landing = Arc::new(Landing::<T>::new(self.context().vector_for("download", len)?));
        let submission = Submission::named("download").reads(from.allocation);

        if self.inner.device.is_cpu() || size > STAGED_DOWNLOAD {
            let event = if size > STAGED_DOWNLOAD && self.takes_chunks(size) {
                // SAFETY: the vector has room for `size` bytes, and nothing else knows of it.
                self.read_chunks(from, unsafe {
                    from_raw_parts_mut(landing.pointer().cast(), size)
                })?;
                self.submit(submission, |_| Ok(()))?
            } else {
                // SAFETY: the submission reads the region's allocation and keeps the vector alive.
                self.submit(submission.keeps(landing.clone()), |stream| unsafe {
                    stream.copy(landing.pointer(), from.pointer(), size)
                })?
            };
            // SAFETY: this runs only once the copy has filled the vector.
            return Ok(Pending::new(event, move || unsafe { landing.take(len) }));
        }
        let staging = self.staging(layout)?;
        // SAFETY: the submission names both allocations.
        let event = self.submit(submission.writes(&staging).stages(size), |stream| unsafe {
            stream.copy(staging.pointer(), from.pointer(), size)
        })?;
        // SAFETY: this runs only once the copy has filled `staging`, which is as large as the vector.
        Ok(Pending::new(event, move || unsafe {
            landing.pointer().copy_from_nonoverlapping(staging.pointer(), size);
            landing.take(len)
        }))
    }
}

/// The spare capacity of an empty `Vec<T>`, shared by a download's command and its `Pending`.
struct Landing<T: Pod> {
    /// The pointer and the capacity, until the vector is taken.
    parts: Mutex<Option<(*mut T, usize)>>,
}

// SAFETY: it owns a heap block of plain bytes, and gives it out once, under the lock.
unsafe impl<T: Pod> Send for Landing<T> {}
// SAFETY: as above.
unsafe impl<T: Pod> Sync for Landing<T> {}

impl<T: Pod> Payload for Landing<T> {}

impl<T: Pod> Landing<T> {
    fn new(empty: Vec<T>) -> Self {
        let mut vector = ManuallyDrop::new(empty);
        Self { parts: Mutex::new(Some((vector.as_mut_ptr(), vector.capacity()))) }
    }

    fn pointer(&self) -> *mut u8 {
        lock(&self.parts).map_or(std::ptr::null_mut(), |(pointer, _)| pointer.cast())
    }

    /// # Safety
    /// The first `len` elements must have been written, and nothing may be writing any more.
    unsafe fn take(&self, len: usize) -> Vec<T> {
        // SAFETY: the parts are a vector's, and the caller vouches for its elements.
        lock(&self.parts).take().map_or_else(Vec::new, |(pointer, capacity)| unsafe {
            Vec::from_raw_parts(pointer, len, capacity)
        })
    }
}

impl<T: Pod> Drop for Landing<T> {
    fn drop(&mut self) {
        // SAFETY: no element is claimed, and a command that writes holds the `Landing` until it ends.
        drop(unsafe { self.take(0) });
    }
}
