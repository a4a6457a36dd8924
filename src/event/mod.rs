//! Events: waiting for commands, by blocking or by `.await`.

mod command;
mod errand;
mod exit;
mod failure;
mod helper;
mod lease;
mod lineage;
mod listeners;
mod pending;
mod retire;
mod timeline;
mod watcher;

pub(crate) use command::{Command, Enqueued, Payload, Payloads, Timeline};
pub(crate) use errand::Errand;
pub(crate) use lineage::Input;
pub use pending::Pending;

use crate::error::error;
use crate::sync::Crew;
use crate::{Result, fork, sys};
use listeners::Subscription;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

/// The completion of one command.
///
/// Block with [`wait`](Event::wait), or `.await` it on any executor. Dropping or forgetting an
/// event neither cancels the command nor affects safety: later uses of its buffers wait for it.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let mut buffer = queue.upload(&[0_u32; 4])?;
/// let event = queue.fill(&mut buffer, 7)?;
/// futures::executor::block_on(event.clone())?;
/// assert_eq!(event.status()?, EventStatus::Complete);
/// # Ok::<(), Error>(())
/// ```
pub struct Event {
    command: Arc<Command>,
    /// Each clone has its own, so that several tasks can await one command.
    subscription: Subscription,
    /// Whether the command hands data to the host, and so fails if that depends on a failure.
    delivers: bool,
}

/// How far a command has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventStatus {
    /// It has not started.
    Submitted,
    /// It is running.
    Running,
    /// It has ended, well or not; [`Event::wait`] tells which.
    Complete,
}

/// When a command ran, in nanoseconds on the device's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProfilingInfo {
    /// When it was submitted.
    pub submit: u64,
    /// When it started.
    pub start: u64,
    /// When it ended.
    pub end: u64,
}

impl ProfilingInfo {
    /// The time from start to end.
    pub fn duration(&self) -> Duration {
        Duration::from_nanos(self.end.saturating_sub(self.start))
    }
}

impl Event {
    pub(crate) fn new(command: Arc<Command>) -> Self {
        Self { command, subscription: Subscription::default(), delivers: false }
    }

    /// The event of a command that hands data to the host.
    pub(crate) fn delivering(self) -> Self {
        Self { delivers: true, ..self }
    }

    pub(crate) fn command(&self) -> &Arc<Command> {
        &self.command
    }

    /// Blocks until the command ends, and returns its result.
    ///
    /// That is the command's own: the failure of an earlier one shows where the data is read, in a
    /// [`Pending`] or [`Buffer::wait`](crate::buffer::Buffer::wait). Once a failure has been returned
    /// here it is dealt with, and what the command left can be read.
    ///
    /// # Errors
    /// The command's failure: [`KernelFault`](crate::Error::KernelFault) if a body faulted,
    /// [`Singular`](crate::Error::Singular) from oneMKL, or [`Runtime`](crate::Error::Runtime) from the device.
    pub fn wait(&self) -> Result<()> {
        fork::refuse_child()?;
        self.command.wait().report()?;
        if self.delivers { self.command.check_results(self.command.submitter) } else { Ok(()) }
    }

    /// How far the command has come; one that failed is complete. Never blocks.
    ///
    /// # Errors
    /// [`Runtime`](crate::Error::Runtime) if the device no longer answers.
    pub fn status(&self) -> Result<EventStatus> {
        fork::refuse_child()?;
        if self.command.outcome().is_some() {
            return Ok(EventStatus::Complete);
        }
        Ok(match self.command.state()? {
            sys::State::Submitted => EventStatus::Submitted,
            sys::State::Running => EventStatus::Running,
            sys::State::Complete => EventStatus::Complete,
        })
    }

    /// Calls `callback` with the command's result once it has ended.
    ///
    /// All callbacks share one background thread, so a slow one delays the next, but never an
    /// `.await`. A callback may use this crate. A panic in it ends only that callback.
    pub fn on_complete(&self, callback: impl FnOnce(Result<()>) + Send + 'static) {
        if fork::is_child() {
            return callback(self.wait());
        }
        static CALLBACKS: Crew = Crew::new("oneapi-rs-call", 1);
        let event = self.clone();
        self.command.then(|| CALLBACKS.run(move || callback(event.wait())));
    }

    /// Waits for the command, and returns when it ran. Needs a
    /// [`profiling`](crate::queue::QueueBuilder::profiling) queue.
    ///
    /// # Errors
    /// [`InvalidArgument`](crate::Error::InvalidArgument) if the queue does not profile, and those of
    /// [`wait`](Self::wait).
    pub fn get_profiling_info(&self) -> Result<ProfilingInfo> {
        if !self.command.timeline().profiling {
            return Err(error!(
                InvalidArgument,
                "this event has no profiling times; make its queue with `Queue::builder().profiling()`"
            ));
        }
        self.wait()?;
        let times = self.command.events().times()?;
        Ok(ProfilingInfo { submit: times.submit, start: times.start, end: times.end })
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        fork::refuse_child()?;
        let Self { command, subscription, .. } = &mut *self;
        command.poll_end(subscription, context.waker()).map(|()| self.wait())
    }
}

impl Clone for Event {
    fn clone(&self) -> Self {
        Self { delivers: self.delivers, ..Self::new(self.command.clone()) }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("position", &self.command.position()).finish_non_exhaustive()
    }
}
