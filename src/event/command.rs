//! A submitted command: what events, records and timelines all point to.

use super::Timeline;
use super::listeners::Listeners;
use super::timeline::Span;
use crate::sync::lock;
use crate::{Error, Result, sys};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

/// How long a future polls before it sleeps. Waking a thread costs more than a short command.
const SPIN: Duration = Duration::from_micros(30);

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
    /// Set once the command is known to have ended.
    outcome: OnceLock<Outcome>,
    payload: Mutex<Option<Arc<dyn Payload>>>,
    pub(super) listeners: Listeners,
}

/// How a command ended.
pub(crate) struct Outcome(Option<Arc<Failure>>);

pub(super) struct Failure {
    pub(super) position: u64,
    error: Error,
    observed: AtomicBool,
}

impl Outcome {
    /// The result, for the user. [`Queue::wait`](crate::queue::Queue::wait) will not repeat it.
    pub(crate) fn observe(&self) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |failure| Err(failure.observe()))
    }
}

impl Failure {
    pub(super) fn observe(&self) -> Error {
        self.observed.store(true, Ordering::Relaxed);
        self.error.clone()
    }

    pub(super) fn is_observed(&self) -> bool {
        self.observed.load(Ordering::Relaxed)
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

    /// Whether the command is already known to have ended. Does not ask the runtime.
    pub(crate) fn is_finished(&self) -> bool {
        self.outcome().is_some()
    }

    /// Whether anything that `timeline` takes from now on runs after this command unasked.
    pub(crate) fn precedes(&self, timeline: &Timeline) -> bool {
        self.is_finished() || timeline.in_order && std::ptr::eq(self.timeline(), timeline)
    }

    /// Whether the command has ended. Asks the runtime, and does not block.
    pub(crate) fn has_ended(&self) -> bool {
        // A query that fails means a broken device; `wait` then reports why.
        self.is_finished()
            || !self.events.last.state().is_ok_and(|state| state != sys::State::Complete)
    }

    /// Retires the command if it has ended, and tells whether it has.
    pub(super) fn poll(&self) -> bool {
        let ended = self.has_ended();
        if ended {
            self.wait();
        }
        ended
    }

    /// Like [`Command::poll`], but keeps trying for a moment.
    pub(super) fn ends_soon(&self) -> bool {
        if self.poll() {
            return true;
        }
        // Of many futures polled in a row behind one slow command, only the first spins.
        if self.timeline.is_stalled() {
            return false;
        }
        let start = Instant::now();
        while start.elapsed() < SPIN {
            if self.poll() {
                return true;
            }
        }
        self.timeline.mark_stalled();
        false
    }

    /// Blocks until the command ends, and retires it and those that it is known to follow.
    ///
    /// It does not poll first: the CPU driver puts a waiting thread to work, and CUDA polls itself.
    pub(crate) fn wait(&self) -> &Outcome {
        self.outcome().unwrap_or_else(|| {
            let outcome = self.conclude();
            self.timeline.retire_through(self);
            outcome
        })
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
            let failure = result.err().map(|error| {
                let failure = Arc::new(Failure {
                    position: self.position,
                    error,
                    observed: AtomicBool::new(false),
                });
                self.timeline.report(failure.clone());
                failure
            });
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
