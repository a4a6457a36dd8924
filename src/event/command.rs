//! A submitted command: what events, records and timelines all point to.
//!
//! A command's life:
//!
//! 1. It is *submitted* (`Queue::submit`): its steps are enqueued, it gets the next position on its
//!    queue's timeline, and the records of its allocations point to it.
//! 2. It *ends* on the device. Nothing here changes, and only asking the runtime tells.
//! 3. It is *concluded* by the first thread that waits for it or for a later command of an in-order
//!    queue, or by the watcher. That fixes its outcome and lets its payload go.
//! 4. It is *retired* (`retire.rs`): it leaves the timeline, which makes room for another.
//! 5. It is dropped with the last event or record that points to it, and its events are released.

use super::failure::Failure;
use super::listeners::Listeners;
use super::timeline::{self, Span};
use crate::sync::lock;
use crate::{Result, sys};
use std::sync::{Arc, Mutex, OnceLock};

pub(crate) type Timeline = timeline::Timeline<Command>;

/// Something that a command needs until it ends, such as its kernel or host memory that it fills.
pub(crate) trait Payload: Send + Sync {
    /// Whether the command did its job, as far as the runtime cannot tell.
    ///
    /// # Safety
    /// The command must have ended.
    unsafe fn verdict(&self) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct Command {
    events: sys::Events,
    timeline: Arc<Timeline>,
    position: u64,
    /// Its share of the queue's bound on work in flight.
    pub(super) weight: usize,
    /// Only on a profiling queue.
    name: Option<Arc<str>>,
    /// Set when it is concluded.
    outcome: OnceLock<Outcome>,
    payload: Mutex<Option<Arc<dyn Payload>>>,
    pub(super) listeners: Listeners,
}

/// How a command ended.
pub(crate) struct Outcome(Option<Arc<Failure>>);

impl Outcome {
    /// The result, for the user. [`Queue::wait`](crate::queue::Queue::wait) will not repeat it.
    pub(crate) fn report(&self) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |failure| Err(failure.report()))
    }
}

impl Command {
    pub(super) fn new(
        events: sys::Events,
        timeline: Arc<Timeline>,
        position: u64,
        weight: usize,
        payload: Option<Arc<dyn Payload>>,
        name: Option<Arc<str>>,
    ) -> Self {
        Self {
            events,
            timeline,
            position,
            weight,
            name,
            outcome: OnceLock::new(),
            payload: Mutex::new(payload),
            listeners: Listeners::default(),
        }
    }

    pub(crate) fn events(&self) -> &sys::Events {
        &self.events
    }

    pub(crate) fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    pub(super) fn position(&self) -> u64 {
        self.position
    }

    pub(super) fn outcome(&self) -> Option<&Outcome> {
        self.outcome.get()
    }

    pub(crate) fn is_concluded(&self) -> bool {
        self.outcome().is_some()
    }

    /// Whether anything that `timeline` takes from now on runs after this command unasked.
    pub(crate) fn precedes(&self, timeline: &Timeline) -> bool {
        self.is_concluded() || timeline.in_order && std::ptr::eq(self.timeline(), timeline)
    }

    /// Whether the command has ended. Asks the runtime, and does not block.
    pub(crate) fn has_ended(&self) -> bool {
        // A query that fails means a broken device; `wait` then reports why.
        self.is_concluded()
            || !self.events.last.state().is_ok_and(|state| state != sys::State::Complete)
    }

    /// Blocks until the command ends, records how, and lets its payload go.
    pub(super) fn conclude(&self) -> &Outcome {
        self.conclude_by(|| self.block())
    }

    /// The same, once `later`, of the same queue and a higher position, is concluded.
    pub(super) fn conclude_before(&self, later: &Command) {
        let succeeded = later.outcome().is_some_and(|outcome| outcome.0.is_none());
        let implied = succeeded && self.timeline.failures_spread;
        self.conclude_by(|| if implied { Ok(()) } else { self.block() });
    }

    fn block(&self) -> Result<()> {
        if self.timeline.waits_by_callback && !self.has_ended() {
            let ended = Arc::new(OnceLock::new());
            if self.events.last.notify(ended.clone(), |ended| _ = ended.set(())) {
                ended.wait();
            }
        }
        self.events.wait()
    }

    fn conclude_by(&self, wait: impl FnOnce() -> Result<()>) -> &Outcome {
        let outcome = self.outcome.get_or_init(|| {
            // The status of a failed command reads "complete"; only waiting tells. A wait that
            // fails is taken to mean that the command has ended, as no backend says more.
            let result = wait().and_then(|()| {
                // SAFETY: the wait has succeeded.
                lock(&self.payload).as_ref().map_or(Ok(()), |payload| unsafe { payload.verdict() })
            });
            let failure =
                result.err().map(|error| self.timeline.failures.add(self.position, error));
            if let Some(name) = &self.name
                && let Ok(times) = self.events.times()
            {
                self.timeline.add_span(Span {
                    name: name.clone(),
                    start: times.start,
                    end: times.end,
                });
            }
            Outcome(failure)
        });
        let payload = lock(&self.payload).take();
        drop(payload);
        outcome
    }
}
