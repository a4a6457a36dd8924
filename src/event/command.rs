//! A submitted command: what events, records and timelines all point to.
//!
//! A command's life:
//!
//! 1. It is *submitted* (`Queue::submit`): its steps are enqueued, it gets the next position on its
//!    queue's timeline, and the records of its allocations point to it.
//! 2. It *ends* on the device. Nothing here changes, and only asking the runtime tells.
//! 3. It is *concluded* by the first thread that waits for it or for a later command of an in-order
//!    queue, or by the watcher. That fixes its outcome and lets its payloads go.
//! 4. It is *retired* (`retire.rs`): it leaves the timeline, which makes room for another, and
//!    learns which failures its results depend on (`lineage.rs`).
//! 5. It is dropped with the last event or record that points to it, and its events are released.
//!
//! A command is *lost* if it was concluded without the runtime ever saying that it had ended. The
//! device may still be at work on it, so nothing that it uses is ever reused or freed.

use super::failure::Failure;
use super::lineage::{self, Lineage, Traced};
use super::listeners::Listeners;
use super::timeline::{self, Span};
use crate::sync::{Thread, lock};
use crate::{Error, Result, sys};
use smallvec::SmallVec;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

/// How often a wait that has failed is tried again before the command counts as lost.
const RETRIES: usize = 3;

pub(crate) type Timeline = timeline::Timeline<Command>;
pub(crate) type Inputs = lineage::Inputs<Command>;
pub(crate) type Payloads = SmallVec<[Arc<dyn Payload>; 2]>;

/// Something that a command needs until it ends, such as its kernel or host memory that it fills.
pub(crate) trait Payload: Send + Sync {
    /// Whether the command did its job, as far as the runtime cannot tell. Exit asks too, so this
    /// neither blocks nor calls the runtime.
    ///
    /// # Safety
    /// The command must have ended.
    unsafe fn verdict(&self) -> Result<()> {
        Ok(())
    }
}

/// What a command is made of, besides its place on a timeline.
pub(crate) struct Enqueued<'a> {
    pub(crate) events: sys::Events,
    pub(crate) payloads: Payloads,
    pub(crate) inputs: Inputs,
    pub(crate) name: &'a str,
}

pub(crate) struct Command {
    events: sys::Events,
    timeline: Arc<Timeline>,
    position: u64,
    /// Its share of the queue's bound on work in flight.
    pub(super) weight: usize,
    pub(super) submitter: Thread,
    /// Only on a profiling queue.
    name: Option<Arc<str>>,
    /// Set when it is concluded.
    outcome: OnceLock<Outcome>,
    payloads: Mutex<Payloads>,
    lineage: Lineage<Command>,
    pub(super) listeners: Listeners,
}

/// How a command was concluded.
pub(crate) struct Outcome {
    failure: Option<Arc<Failure>>,
    lost: bool,
}

impl Outcome {
    /// The result, for the user of the command's event.
    pub(crate) fn report(&self) -> Result<()> {
        self.failure.as_ref().map_or(Ok(()), |failure| Err(failure.report()))
    }
}

impl Traced for Command {
    fn lineage(&self) -> &Lineage<Self> {
        &self.lineage
    }

    fn failure(&self) -> Option<&Arc<Failure>> {
        self.conclude().failure.as_ref()
    }
}

impl Command {
    pub(super) fn new(
        Enqueued { events, payloads, inputs, name }: Enqueued<'_>,
        timeline: Arc<Timeline>,
        position: u64,
        weight: usize,
    ) -> Self {
        Self {
            events,
            name: timeline.profiling.then(|| name.into()),
            timeline,
            position,
            weight,
            submitter: Thread::current(),
            outcome: OnceLock::new(),
            payloads: Mutex::new(payloads),
            lineage: Lineage::new(inputs),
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

    /// Whether it is concluded and not lost, and so will touch no memory again.
    pub(crate) fn is_over(&self) -> bool {
        self.outcome().is_some_and(|outcome| !outcome.lost)
    }

    /// Whether anything that `timeline` takes from now on runs after this command unasked.
    pub(crate) fn precedes(&self, timeline: &Timeline) -> bool {
        self.is_over() || timeline.in_order && std::ptr::eq(self.timeline(), timeline)
    }

    /// How far it has come, by the runtime.
    pub(super) fn state(&self) -> Result<sys::State> {
        self.events.last.state(self.timeline.quirks.fault_is_permanent)
    }

    /// Whether the command is certain to have ended. Asks the runtime, and does not block.
    pub(crate) fn has_ended(&self) -> bool {
        self.is_over() || self.state().is_ok_and(|state| state == sys::State::Complete)
    }

    /// Whether concluding it would not block: it has ended, or its device has stopped answering.
    pub(super) fn is_ripe(&self) -> bool {
        self.is_concluded() || !self.state().is_ok_and(|state| state != sys::State::Complete)
    }

    /// Blocks until the command is concluded. Fails if its results depend on a failure that is
    /// settled neither for this thread nor for `asker`.
    pub(super) fn check_results(&self, asker: Thread) -> Result<()> {
        self.marks().iter().try_for_each(|mark| mark.check(&[asker, Thread::current()]))
    }

    /// Blocks until the command ends, records how, and lets its payloads go.
    pub(super) fn conclude(&self) -> &Outcome {
        self.outcome().unwrap_or_else(|| self.conclude_by(|| self.block()))
    }

    /// The same, once `later`, of the same queue and a higher position, is concluded.
    pub(super) fn conclude_before(&self, later: &Command) {
        let succeeded = later.outcome().is_some_and(|outcome| outcome.failure.is_none());
        // Asking each event would cost a microsecond.
        let implied =
            succeeded && self.timeline.in_order && self.timeline.quirks.fault_is_permanent;
        self.conclude_by(|| if implied { Ok(()) } else { self.block() });
    }

    pub(super) fn block(&self) -> Result<()> {
        let timeline = &self.timeline;
        if timeline.quirks.waiter_runs_tasks && !timeline.in_order && !self.is_ripe() {
            self.events.last.sleep_until_complete();
        }
        if timeline.quirks.waiter_runs_tasks && timeline.in_order {
            self.follow_the_work();
        }
        self.events.wait()
    }

    /// The CPU driver puts no thread to work that waits for a barrier, and has one spin that waits behind a
    /// gate. So up to the last of those, each step is waited for in turn.
    fn follow_the_work(&self) {
        let gated = self.timeline.past_last_gate.load(Ordering::Relaxed);
        let end = if self.events.ends_in_barrier {
            self.position + 1
        } else {
            gated.min(self.position + 1)
        };
        if end > 0 && !self.is_ripe() {
            let ahead = self.timeline.in_flight_before(end);
            ahead
                .iter()
                .filter(|command| !command.is_concluded())
                .for_each(|command| command.events.follow());
        }
    }

    fn conclude_by(&self, wait: impl Fn() -> Result<()>) -> &Outcome {
        let outcome = self.outcome.get_or_init(|| {
            // The status of a failed command reads "complete"; only waiting tells. But a wait can
            // also fail for reasons of its own, while the command runs on.
            let waited = wait();
            // A shortage of memory is no sign that the device has stopped.
            while matches!(waited, Err(Error::OutOfMemory { .. })) && !self.is_ripe() {
                std::thread::sleep(Duration::from_millis(1));
            }
            let lost = waited.is_err() && !(0..RETRIES).any(|_| self.has_ended() || wait().is_ok());
            // SAFETY: the wait has succeeded.
            let result = waited.and_then(|()| unsafe { self.verdict() });
            if let Some(name) = self.name.clone().filter(|_| !lost)
                && let Ok(times) = self.events.times()
            {
                self.timeline.add_span(Span { name, start: times.start, end: times.end });
            }
            Outcome { failure: result.err().map(|error| self.fail(error)), lost }
        });
        let payloads = std::mem::take(&mut *lock(&self.payloads));
        if outcome.lost {
            std::mem::forget(payloads);
        }
        outcome
    }

    /// # Safety
    /// The command must have ended.
    pub(super) unsafe fn verdict(&self) -> Result<()> {
        self.events.verdict_of_gates()?;
        // SAFETY: the caller's duty is the same.
        lock(&self.payloads).iter().try_for_each(|payload| unsafe { payload.verdict() })
    }

    pub(super) fn fail(&self, error: Error) -> Arc<Failure> {
        self.timeline.failures.add(self.position, self.submitter, error)
    }
}

/// No driver fails a wait on request, so these put a failing wait on real commands.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::error;
    use crate::prelude::*;
    use std::cell::Cell;

    /// A queue with a pool of its own, and a buffer that is busy for a good while.
    fn busy() -> Result<(Queue, DeviceBuffer<u8>, Event)> {
        let queue = Queue::builder().context(&Context::new(&[Device::select("")?])?).build()?;
        let size = if queue.device().is_cpu() { 64 << 20 } else { 1 << 30 };
        let mut buffer = queue.alloc_device::<u8>(size)?.wait()?;
        let last = (0..100).try_fold(queue.barrier()?, |_, byte| queue.fill(&mut buffer, byte))?;
        Ok((queue, buffer, last))
    }

    #[test]
    fn a_wait_that_fails_once_does_not_end_the_command() -> Result<()> {
        let ((_queue, _buffer, event), failed) = (busy()?, Cell::new(false));
        let command = event.command();
        command.conclude_by(|| match failed.replace(true) {
            false => Err(error!(Runtime, "interrupted")),
            true => command.block(),
        });
        assert!(command.is_over() && command.state()? == sys::State::Complete);
        assert!(event.wait().is_err());
        Ok(())
    }

    #[test]
    fn waits_that_lack_memory_do_not_end_the_command() -> Result<()> {
        let (_queue, _buffer, event) = busy()?;
        let command = event.command();
        command.conclude_by(|| Err(error!(OutOfMemory, "no room")));
        assert!(command.is_over() && command.state()? == sys::State::Complete);
        assert!(event.wait().is_err());
        Ok(())
    }

    #[test]
    fn the_memory_of_a_lost_command_is_not_reused() -> Result<()> {
        let (queue, buffer, event) = busy()?;
        let other = Queue::builder().context(&queue.get_context()).build()?;
        let (len, address) = (buffer.len(), crate::interop::native::usm_pointer(&buffer));
        event.command().conclude_by(|| Err(error!(Runtime, "no answer")));
        assert!(!event.command().is_over());
        drop(buffer);
        // SAFETY: nothing reads it.
        let next: DeviceBuffer<u8> = unsafe { other.alloc_uninit(len) }?;
        assert_ne!(crate::interop::native::usm_pointer(&next), address);
        assert!(event.wait().is_err());
        queue.wait()
    }
}
