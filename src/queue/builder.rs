//! Making queues.

use super::{Inner, Queue};
use crate::Result;
use crate::context::Context;
use crate::device::Device;
use crate::error::error;
use crate::event::Timeline;
use crate::usm::Pool;
use std::sync::{Arc, OnceLock};

/// Describes a [`Queue`].
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let device = Device::select("")?;
/// let queue = Queue::builder().device(&device).out_of_order().profiling().build()?;
/// assert!(!queue.is_in_order());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "call `build` to make the queue"]
pub struct QueueBuilder {
    device: Option<Device>,
    context: Option<Context>,
    out_of_order: bool,
    profiling: bool,
}

impl QueueBuilder {
    /// The device. By default the first of the given context, or else the default device.
    pub fn device(self, device: &Device) -> Self {
        Self { device: Some(device.clone()), ..self }
    }

    /// The context. By default the one that all queues of the device's platform share.
    pub fn context(self, context: &Context) -> Self {
        Self { context: Some(context.clone()), ..self }
    }

    /// Lets commands overlap unless they conflict over a buffer.
    pub fn out_of_order(self) -> Self {
        Self { out_of_order: true, ..self }
    }

    /// Records times for [`Event::get_profiling_info`](crate::event::Event::get_profiling_info).
    pub fn profiling(self) -> Self {
        Self { profiling: true, ..self }
    }

    /// Makes the queue. That takes about a millisecond, unless a dropped CPU queue can be reused.
    ///
    /// # Errors
    /// [`NoDevice`](crate::Error::NoDevice) if none was given and there is none, and
    /// [`WrongContext`](crate::Error::WrongContext) if the device is not in the given context.
    pub fn build(self) -> Result<Queue> {
        let device = self.device.or_else(|| self.context.as_ref()?.get_devices().first().cloned());
        let device = device.map_or_else(|| Device::select(""), Ok)?;
        let context = self.context.map_or_else(|| device.default_context(), Ok)?;
        if !context.get_devices().contains(&device) {
            return Err(error!(
                WrongContext,
                "cannot make a queue: {device} is not in the given context; pass it to `Context::new`"
            ));
        }
        let timeline = Timeline::new(&context, &device, !self.out_of_order, self.profiling)?;
        timeline.check_at_exit();
        let (pool, stand_in) = (Pool::of(&context), OnceLock::new());
        let inner = Inner { timeline, pool, context, device, stand_in, sheet: Default::default() };
        Ok(Queue { inner: Arc::new(inner), after: None, name: None })
    }
}

impl Queue {
    /// An in-order queue for a host function to use in place of this one.
    pub(crate) fn stand_in(&self) -> Result<&Queue> {
        let Inner { context, device, stand_in, .. } = &*self.inner;
        if let Some(queue) = stand_in.get() {
            return Ok(queue);
        }
        let queue = Queue::builder().context(context).device(device).build()?;
        Ok(stand_in.get_or_init(|| queue))
    }
}
