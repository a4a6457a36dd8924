//! Several devices at once.

#[cfg(doc)]
use crate::Error;
use crate::Result;
use crate::buffer::{DeviceBuffer, Source};
use crate::device::{Device, without_twins};
use crate::error::error;
use crate::info::DeviceType;
use crate::queue::Queue;
use bytemuck::Pod;
use std::ops::Range;
use std::sync::Arc;

/// One in-order queue for each of several devices, which may be of different platforms.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let group = QueueGroup::all()?;
/// let mut parts = group.scatter(&[1, 2, 3, 4, 5])?;
/// for (queue, part) in group.queues().iter().zip(&mut parts) {
///     each!(queue, (x in part) { *x *= 10 })?;
/// }
/// assert_eq!(group.gather(&parts)?, [10, 20, 30, 40, 50]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct QueueGroup {
    queues: Arc<[Queue]>,
}

impl QueueGroup {
    /// A queue for each of `devices`, in their order.
    ///
    /// # Errors
    /// [`Error::NoDevice`] if `devices` is empty.
    pub fn new(devices: &[Device]) -> Result<QueueGroup> {
        if devices.is_empty() {
            return Err(error!(NoDevice, "a queue group needs at least one device"));
        }
        let queues = devices.iter().map(|device| Queue::builder().device(device).build());
        Ok(Self { queues: queues.collect::<Result<_>>()? })
    }

    /// A queue for every device. One that several drivers serve counts once, and Level Zero or CUDA
    /// comes before OpenCL.
    ///
    /// # Errors
    /// [`Error::NoDevice`] if there is none, and those of [`Device::get_devices`].
    pub fn all() -> Result<QueueGroup> {
        // If there is none, this says why.
        Device::select("")?;
        Self::new(&without_twins(Device::get_devices()?))
    }

    /// A queue for every device of one type, each once as in [`QueueGroup::all`].
    ///
    /// # Errors
    /// [`Error::NoDevice`] if there is none of that type, and those of [`Device::get_devices`].
    pub fn of_type(kind: DeviceType) -> Result<QueueGroup> {
        Device::select(&kind.to_string())?;
        Self::new(&without_twins(Device::get_devices_of_type(kind)?))
    }

    /// The queues; at least one.
    pub fn queues(&self) -> &[Queue] {
        &self.queues
    }

    /// Each queue's share of `len` elements. The shares are in order, and differ by at most 1.
    pub fn split(&self, len: usize) -> Vec<Range<usize>> {
        let count = self.queues.len();
        let start = |index: usize| index * (len / count) + index.min(len % count);
        (0..count).map(|index| start(index)..start(index + 1)).collect()
    }

    /// Uploads each queue's [share](QueueGroup::split) of `data` to its device.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if a device has no room for its share.
    pub fn scatter<T: Pod>(&self, data: &[T]) -> Result<Vec<DeviceBuffer<T>>> {
        self.queues
            .iter()
            .zip(self.split(data.len()))
            .map(|(queue, share)| queue.upload(&data[share]))
            .collect()
    }

    /// Downloads one part from each queue, all at once, and joins them in order. Blocks.
    ///
    /// # Errors
    /// - [`Error::InvalidArgument`] unless there is one part for each queue.
    /// - [`Error::WrongContext`] or [`Error::WrongDevice`] if a part is not where its queue can
    ///   read it.
    /// - That of a failed command on which a part depends, such as [`Error::KernelFault`].
    pub fn gather<T: Pod>(&self, parts: &[impl Source<T>]) -> Result<Vec<T>> {
        if parts.len() != self.queues.len() {
            return Err(error!(
                InvalidArgument,
                "cannot gather {} parts from {} queues; give one for each",
                parts.len(),
                self.queues.len()
            ));
        }
        let downloads: Vec<_> = self
            .queues
            .iter()
            .zip(parts)
            .map(|(queue, part)| queue.download(part))
            .collect::<Result<_>>()?;
        let len = parts.iter().map(|part| part.__region().len).sum();
        let mut whole = self.queues[0].context().vector_for("gather", len)?;
        for download in downloads {
            whole.extend(download.wait()?);
        }
        Ok(whole)
    }

    /// Blocks until the commands submitted so far to every queue have ended.
    ///
    /// # Errors
    /// The first that [`Queue::wait`] gives. The other queues are waited for all the same.
    pub fn wait(&self) -> Result<()> {
        let results: Vec<_> = self.queues.iter().map(Queue::wait).collect();
        results.into_iter().collect()
    }
}
