//! A value that a command is still producing.

use super::Event;
use crate::error::error;
use crate::{Result, fork};
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

/// A value that a command is still producing: [`wait`](Pending::wait) for it, or `.await` it.
///
/// It can be dropped or forgotten at any time. The command runs on, and owns the memory it needs.
///
/// It gives an error in place of a value that depends on a failed command, unless that command's
/// event has returned the failure, or [`Queue::wait`](crate::queue::Queue::wait) has on this thread.
#[must_use = "wait for the value or `.await` it"]
pub struct Pending<T> {
    event: Event,
    /// Runs only after the command has succeeded.
    finish: Option<Box<dyn FnOnce() -> T + Send + Sync>>,
}

impl<T> Pending<T> {
    pub(crate) fn new(event: Event, finish: impl FnOnce() -> T + Send + Sync + 'static) -> Self {
        Self { event: event.delivering(), finish: Some(Box::new(finish)) }
    }

    /// Blocks until the value is ready.
    ///
    /// # Errors
    /// The failure of its command, or of one that the value depends on; see [`Event::wait`].
    pub fn wait(mut self) -> Result<T> {
        self.event.wait()?;
        self.take()
    }

    /// The event of the command that produces the value.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Converts the value once it is ready.
    pub(crate) fn map<U>(
        mut self,
        convert: impl FnOnce(T) -> U + Send + Sync + 'static,
    ) -> Pending<U>
    where
        T: 'static,
    {
        let finish = self.finish.take().map(|finish| Box::new(|| convert(finish())) as Box<_>);
        Pending { event: self.event.clone(), finish }
    }

    fn take(&mut self) -> Result<T> {
        let finish = self.finish.take();
        finish
            .map(|finish| finish())
            .ok_or_else(|| error!(InvalidArgument, "this `Pending` has already given its value"))
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        ready!(Pin::new(&mut self.event).poll(context))?;
        Poll::Ready(self.take())
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        // Nobody may ever wait for the command, and until it is retired it holds its memory.
        if !self.event.command().is_concluded() && !fork::is_child() {
            super::watcher::watch(self.event.command());
        }
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").field("event", &self.event).finish_non_exhaustive()
    }
}
