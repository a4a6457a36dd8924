//! Hints about shared memory. They change how fast it is, never what it holds.

use super::{Queue, Submission};
#[cfg(doc)]
use crate::Error;
use crate::Result;
use crate::buffer::Source;
use crate::error::error;
use crate::event::Event;
use crate::sys::{Kind, MemoryAdvice};
use bytemuck::Pod;

impl Queue {
    /// Starts moving a shared buffer, or a view of one, to this queue's device.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let queue = Queue::try_new()?;
    /// let mut shared = queue.alloc_shared::<u32>(3)?.wait()?;
    /// shared.copy_from_slice(&[1, 2, 3]);
    /// queue.prefetch(&shared)?;
    /// assert_eq!(queue.download(&shared)?.wait()?, [1, 2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a device or host buffer.
    pub fn prefetch<T: Pod>(&self, memory: &impl Source<T>) -> Result<Event> {
        self.hint("prefetch", memory, None)
    }

    /// Tells the driver how a shared buffer, or a view of one, will be used. It may take no notice.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a device or host buffer.
    pub fn mem_advise<T: Pod>(
        &self,
        memory: &impl Source<T>,
        advice: MemoryAdvice,
    ) -> Result<Event> {
        self.hint("mem_advise", memory, Some(advice))
    }

    fn hint<T: Pod>(
        &self,
        name: &str,
        memory: &impl Source<T>,
        advice: Option<MemoryAdvice>,
    ) -> Result<Event> {
        let region = memory.__region();
        if region.allocation.kind() != Kind::Shared {
            return Err(error!(
                InvalidArgument,
                "`{name}` takes a shared buffer, as no other kind migrates"
            ));
        }
        // SAFETY: the region is shared memory, and the submission names it.
        self.submit(Submission::named(name).reads(region.allocation), |stream| unsafe {
            stream.hint(region.pointer(), region.len * size_of::<T>(), advice)
        })
    }
}
