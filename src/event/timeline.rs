//! A queue's commands in flight, and the errors that nobody has seen yet.

use super::command::Failure;
use super::{Command, Payload, watcher};
use crate::device::Device;
use crate::info::Backend;
use crate::sync::lock;
use crate::{Result, sys};
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

/// The most weight that a queue carries before submitting waits. The runtime keeps 2–3 KB for
/// each pending step, and drains a long backlog in more than linear time.
const CAPACITY: usize = 1024;
/// A step weighs 1, and so does this much staging memory.
const BYTES_PER_WEIGHT: usize = 64 << 10;

/// How many spans a profiling queue keeps.
const SPANS: usize = 100_000;

/// When a command of a profiling queue ran, in nanoseconds.
#[derive(Clone)]
pub(crate) struct Span {
    pub(crate) name: Arc<str>,
    pub(crate) start: u64,
    pub(crate) end: u64,
}

pub(crate) struct Timeline {
    queue: Arc<sys::Queue>,
    context: Arc<sys::Context>,
    pub(crate) in_order: bool,
    pub(crate) profiling: bool,
    /// Whether a command's success proves that of all before it. A CUDA failure is for good, and
    /// asking each event would cost a microsecond.
    pub(super) failures_spread: bool,
    /// Whether to stay out of the driver until a command has ended. The CPU driver has a waiting
    /// thread run an out-of-order queue's tasks, and one of those can come to wait for itself.
    pub(super) waits_by_callback: bool,
    /// The next position. Held for a whole submission, which can be slow, so retiring needs only
    /// the two locks below.
    turn: Mutex<u64>,
    /// By position. Holds each command, and through it its payload, until it has ended.
    in_flight: Mutex<VecDeque<Arc<Command>>>,
    failures: Mutex<Vec<Arc<Failure>>>,
    spans: Mutex<VecDeque<Span>>,
    weight: AtomicUsize,
    /// Somebody polled in vain, and nothing has ended since.
    stalled: AtomicBool,
}

/// The exclusive right to submit to a queue.
pub(crate) struct Turn<'a> {
    timeline: &'a Arc<Timeline>,
    next: MutexGuard<'a, u64>,
}

impl Turn<'_> {
    /// Gives the enqueued `events` the next position. The command holds `staged` bytes.
    pub(crate) fn admit(
        &mut self,
        events: sys::Events,
        payload: Option<Arc<dyn Payload>>,
        staged: usize,
        name: &str,
    ) -> Arc<Command> {
        let weight = 1 + events.earlier.len() + staged / BYTES_PER_WEIGHT;
        let command = Arc::new(Command::new(
            events,
            self.timeline.clone(),
            *self.next,
            weight,
            payload,
            self.timeline.profiling.then(|| name.into()),
        ));
        *self.next += 1;
        self.timeline.weight.fetch_add(weight, Ordering::Relaxed);
        lock(&self.timeline.in_flight).push_back(command.clone());
        command
    }
}

impl Timeline {
    pub(crate) fn new(
        context: &Arc<sys::Context>,
        device: &Device,
        in_order: bool,
        profiling: bool,
    ) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            queue: sys::Queue::new(context, device.handle(), in_order, profiling)?,
            context: context.clone(),
            in_order,
            profiling,
            failures_spread: in_order && device.get_backend() == Backend::Cuda,
            waits_by_callback: !in_order && device.is_cpu(),
            turn: Mutex::new(0),
            in_flight: Mutex::default(),
            failures: Mutex::default(),
            spans: Mutex::default(),
            weight: AtomicUsize::new(0),
            stalled: AtomicBool::new(false),
        }))
    }

    pub(crate) fn queue(&self) -> &sys::Queue {
        &self.queue
    }

    pub(crate) fn shares_context_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.context, &other.context)
    }

    /// Waits for room, with no lock held, and then for the turn to submit.
    pub(crate) fn take_turn(self: &Arc<Self>) -> Turn<'_> {
        if self.weight.load(Ordering::Relaxed) >= CAPACITY {
            self.make_room();
        }
        Turn { timeline: self, next: lock(&self.turn) }
    }

    /// Retires commands until half of the capacity is free.
    fn make_room(&self) {
        let commands = self.snapshot();
        if !self.in_order {
            // The oldest may be the only slow one.
            commands
                .iter()
                .filter(|command| command.has_ended())
                .for_each(|command| _ = command.conclude());
            self.sweep();
        }
        let mut excess = self.weight.load(Ordering::Relaxed).saturating_sub(CAPACITY / 2);
        let oldest =
            commands.iter().filter(|command| !command.is_finished()).take_while(|command| {
                let needed = excess > 0;
                excess = excess.saturating_sub(command.weight);
                needed
            });
        self.conclude_all(&oldest.cloned().collect::<Vec<_>>());
    }

    /// Waits for all that was submitted, and returns the first error that nobody has observed.
    pub(crate) fn wait(&self) -> Result<()> {
        self.conclude_all(&self.snapshot());
        let failures = std::mem::take(&mut *lock(&self.failures));
        let first = failures
            .iter()
            .filter(|failure| !failure.is_observed())
            .min_by_key(|failure| failure.position);
        first.map_or(Ok(()), |failure| Err(failure.observe()))
    }

    /// Waits for all that was submitted, and returns the latest spans.
    pub(crate) fn spans(&self) -> Vec<Span> {
        self.conclude_all(&self.snapshot());
        lock(&self.spans).iter().cloned().collect()
    }

    pub(super) fn add_span(&self, span: Span) {
        let mut spans = lock(&self.spans);
        if spans.len() == SPANS {
            spans.pop_front();
        }
        spans.push_back(span);
    }

    /// Has the commands in flight retired in the background, for a queue that is being dropped.
    pub(crate) fn abandon(&self) {
        let commands = self.snapshot();
        let implied = if self.in_order { commands.len().saturating_sub(1) } else { 0 };
        commands[implied..].iter().for_each(watcher::watch);
    }

    /// Called when `last` has been concluded.
    pub(super) fn retire_through(&self, last: &Command) {
        let earlier: SmallVec<[_; 4]> = match self.in_order {
            true => lock(&self.in_flight)
                .iter()
                .take_while(|command| command.position() < last.position())
                .cloned()
                .collect(),
            false => SmallVec::new(),
        };
        earlier.iter().for_each(|command| command.conclude_before(last));
        // Dropping a command calls the runtime, so it happens after the lock is released.
        let mut retired = SmallVec::<[_; 4]>::new();
        let mut in_flight = lock(&self.in_flight);
        while in_flight.front().is_some_and(|command| command.is_finished()) {
            retired.extend(in_flight.pop_front());
        }
        drop(in_flight);
        self.account_for(&retired);
    }

    /// Newest first: one sleep then covers all that an in-order queue ran before.
    fn conclude_all(&self, commands: &[Arc<Command>]) {
        if let Some((last, earlier)) = commands.split_last() {
            last.conclude();
            earlier.iter().for_each(|command| command.conclude_before(last));
        }
        self.sweep();
    }

    /// Retires every concluded command, wherever it stands.
    fn sweep(&self) {
        let mut retired = SmallVec::<[_; 4]>::new();
        lock(&self.in_flight).retain(|command| {
            let finished = command.is_finished();
            retired.extend(finished.then(|| command.clone()));
            !finished
        });
        self.account_for(&retired);
    }

    fn account_for(&self, retired: &[Arc<Command>]) {
        self.weight
            .fetch_sub(retired.iter().map(|command| command.weight).sum(), Ordering::Relaxed);
        self.stalled.store(false, Ordering::Relaxed);
    }

    fn snapshot(&self) -> SmallVec<[Arc<Command>; 4]> {
        lock(&self.in_flight).iter().cloned().collect()
    }

    pub(super) fn report(&self, failure: Arc<Failure>) {
        let mut failures = lock(&self.failures);
        // Keeps the list short. Of the failures that only this list can still reach, and that so
        // will stay unobserved, all but the first are of no use.
        if failures.len() == failures.capacity() {
            failures.retain(|failure| !failure.is_observed());
            let orphans = failures
                .iter()
                .filter(|failure| Arc::strong_count(failure) == 1 && !failure.is_observed());
            if let Some(first) = orphans.map(|failure| failure.position).min() {
                failures.retain(|failure| failure.position <= first);
            }
        }
        failures.push(failure);
    }

    pub(super) fn is_stalled(&self) -> bool {
        self.stalled.load(Ordering::Relaxed)
    }

    pub(super) fn mark_stalled(&self) {
        self.stalled.store(true, Ordering::Relaxed);
    }
}
