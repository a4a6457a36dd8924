//! Queues: allocating, copying and launching on one device.

mod allocate;
mod attempt;
mod awaiting;
mod bound;
mod builder;
mod fill;
mod hints;
mod launch;
mod rect;
#[cfg(feature = "tracing")]
mod spans;
mod staged;
mod submit;
mod trace;
mod transfer;

pub(crate) use attempt::{BUILDERS, BuildCell};
pub use bound::BoundLaunch;
pub use builder::QueueBuilder;
pub use rect::Rect;

use crate::context::Context;
use crate::device::Device;
use crate::event::{Command, Event, Timeline};
use crate::usm::{Allocation, Pool};
use crate::{Result, fork};
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};
pub(crate) use submit::{Sink, Submission, Use};
pub(crate) use {allocate::layout_of, transfer::check_lengths};

/// Runs commands on one device. Clones are the same queue, and any thread may use it.
///
/// Commands return at once, and run after those they conflict with, on this queue or another.
/// Only when about a thousand are unfinished does the next wait for room.
/// [`Queue::when_ready`] awaits that instead.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let mut buffer = queue.upload(&[1.0_f32, 2.0, 3.0])?;
/// queue.fill(&mut buffer.view_mut(1..), 0.5)?;
/// assert_eq!(queue.download(&buffer)?.wait()?, [1.0, 0.5, 0.5]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Queue {
    inner: Arc<Inner>,
    /// What this handle's commands follow, from [`Queue::after`].
    after: Option<Arc<[Arc<Command>]>>,
    /// What a trace calls them, from [`Queue::named`].
    name: Option<Arc<str>>,
}

struct Inner {
    timeline: Arc<Timeline>,
    context: Context,
    device: Device,
    pool: Arc<Pool>,
    stand_in: OnceLock<Queue>,
    /// What [`Queue::zeros`] cuts from, and how much of it is gone.
    sheet: Mutex<Option<(Arc<Allocation>, usize)>>,
}

impl Drop for Inner {
    fn drop(&mut self) {
        if fork::is_child() {
            return;
        }
        self.timeline.abandon();
    }
}

impl Queue {
    /// An in-order queue on the default device.
    ///
    /// # Panics
    /// Where [`Queue::try_new`] gives an error.
    #[track_caller]
    #[expect(clippy::new_without_default, reason = "`Default` should not start a runtime or panic")]
    pub fn new() -> Queue {
        match Self::try_new() {
            Ok(queue) => queue,
            Err(error) => panic!("{error}"),
        }
    }

    /// An in-order queue on the default device, which is what [`Device::select`] picks for `""`.
    ///
    /// # Errors
    /// [`RuntimeUnavailable`](crate::Error::RuntimeUnavailable) if SYCL is not installed,
    /// [`NoDevice`](crate::Error::NoDevice) if it lists no device, and
    /// [`InvalidSelector`](crate::Error::InvalidSelector) if `ONEAPI_DEVICE_SELECTOR` is malformed.
    pub fn try_new() -> Result<Queue> {
        Self::builder().build()
    }

    /// Starts describing a queue.
    pub fn builder() -> QueueBuilder {
        QueueBuilder::default()
    }

    /// The device that runs the commands.
    pub fn get_device(&self) -> Device {
        self.inner.device.clone()
    }

    /// The context that the queue's buffers and kernels belong to.
    pub fn get_context(&self) -> Context {
        self.inner.context.clone()
    }

    /// Whether commands run in the order in which they were submitted.
    pub fn is_in_order(&self) -> bool {
        self.inner.timeline.in_order
    }

    /// The same queue, through a handle whose commands also follow `events`.
    ///
    /// Commands that share a buffer need no such ordering. An event of another context is waited
    /// for on the host, when a command is submitted.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let queue = Queue::builder().out_of_order().build()?;
    /// let (mut a, mut b) = (buffer![&queue; 0; 4]?, buffer![&queue; 0; 4]?);
    /// let first = queue.fill(&mut a, 1)?;
    /// queue.after(&[&first]).fill(&mut b, 2)?.wait()?;
    /// assert_eq!(first.status()?, EventStatus::Complete);
    /// # Ok::<(), Error>(())
    /// ```
    #[must_use = "only commands submitted through the returned handle follow the events"]
    pub fn after(&self, events: &[&Event]) -> Queue {
        let commands =
            self.prerequisites().iter().chain(events.iter().map(|event| event.command()));
        let after = commands.filter(|command| !command.is_over()).cloned().collect();
        Queue { after: Some(after), ..self.clone() }
    }

    /// A command that follows all earlier ones of this queue, and that all later ones follow.
    ///
    /// # Errors
    /// Only the [common ones](crate::Error#common-errors).
    pub fn barrier(&self) -> Result<Event> {
        self.submit(Submission::named("barrier"), |stream| stream.barrier())
    }

    /// Blocks until the commands submitted so far have ended.
    ///
    /// Returns the first of their failures that no event has returned, with any others in its
    /// message. This thread can then read what those commands left. Each failure is returned once,
    /// and once more to the thread that submitted the command if another got it first.
    ///
    /// # Errors
    /// That failure; see [`Event::wait`].
    pub fn wait(&self) -> Result<()> {
        fork::refuse_child()?;
        self.inner.timeline.wait()
    }

    pub(crate) fn context(&self) -> &Context {
        &self.inner.context
    }

    pub(crate) fn device(&self) -> &Device {
        &self.inner.device
    }

    pub(crate) fn native(&self) -> &crate::sys::Queue {
        self.inner.timeline.queue()
    }

    fn prerequisites(&self) -> &[Arc<Command>] {
        self.after.as_deref().unwrap_or_default()
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("device", &self.inner.device)
            .field("in_order", &self.is_in_order())
            .field("profiling", &self.inner.timeline.profiling)
            .finish_non_exhaustive()
    }
}
