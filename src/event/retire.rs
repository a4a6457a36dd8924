//! Admitting commands to a timeline, waiting for them, and retiring them.

use super::command::{Command, Enqueued, Outcome, Timeline};
use super::lineage::Traced;
use super::timeline::Span;
use crate::Result;
use crate::sync::{JANITOR, Thread, lock};
use smallvec::SmallVec;
use std::sync::atomic::Ordering;
use std::sync::{Arc, MutexGuard};
use std::time::{Duration, Instant};

/// The most weight that a queue carries before submitting waits. The runtime keeps 2–3 KB for
/// each pending step, and drains a long backlog in more than linear time.
const CAPACITY: usize = 1024;
/// A step weighs 1, and so does this much staging memory.
const BYTES_PER_WEIGHT: usize = 64 << 10;
/// How long a future polls before it sleeps. Waking a thread costs more than a short command.
const SPIN: Duration = Duration::from_micros(30);

/// Releasing this many commands' events takes long enough to be worth keeping from a thread that waits.
const MANY: usize = 64;

type Commands = SmallVec<[Arc<Command>; 4]>;

/// The exclusive right to submit to a queue.
pub(crate) struct Turn<'a> {
    timeline: &'a Arc<Timeline>,
    next: MutexGuard<'a, u64>,
}

impl Turn<'_> {
    /// Gives `enqueued` the next position. The command holds `staged` bytes.
    pub(crate) fn admit(&mut self, enqueued: Enqueued<'_>, staged: usize) -> Arc<Command> {
        let weight = 1 + enqueued.events.earlier.len() + staged / BYTES_PER_WEIGHT;
        if !enqueued.events.gates.is_empty() {
            self.timeline.past_last_gate.store(*self.next + 1, Ordering::Relaxed);
        }
        let command = Arc::new(Command::new(enqueued, self.timeline.clone(), *self.next, weight));
        *self.next += 1;
        self.timeline.weight.fetch_add(weight, Ordering::Relaxed);
        lock(&self.timeline.in_flight).push_back(command.clone());
        command
    }
}

impl Command {
    /// Blocks until the command is concluded.
    ///
    /// It does not poll first: the CPU driver puts a waiting thread to work, and CUDA polls itself.
    pub(crate) fn wait(&self) -> &Outcome {
        self.outcome().unwrap_or_else(|| self.retire())
    }

    /// Waits, and fails if what the command wrote depends on a failure.
    pub(crate) fn wait_for_results(&self) -> Result<()> {
        self.wait();
        self.check_results(Thread::current())
    }

    /// Concludes the command and those that it is known to follow on its queue, and retires all
    /// that are concluded from the oldest on.
    pub(super) fn retire(&self) -> &Outcome {
        let (outcome, timeline) = (self.conclude(), self.timeline());
        if timeline.in_order {
            let earlier = timeline.in_flight_before(self.position());
            earlier.iter().for_each(|command| command.conclude_before(self));
        }
        let (mut retired, mut in_flight) = (Commands::new(), lock(&timeline.in_flight));
        while in_flight.front().is_some_and(|command| command.is_concluded()) {
            retired.extend(in_flight.pop_front());
        }
        drop(in_flight);
        timeline.release(retired);
        outcome
    }

    /// Concludes the command if it ends within a moment, and tells whether it did.
    pub(super) fn ends_soon(&self) -> bool {
        let poll = || self.is_ripe().then(|| self.wait()).is_some();
        if poll() {
            return true;
        }
        // Of many futures polled in a row behind one slow command, only the first spins.
        let stalled = &self.timeline().stalled;
        if stalled.load(Ordering::Relaxed) {
            return false;
        }
        let start = Instant::now();
        while start.elapsed() < SPIN {
            if poll() {
                return true;
            }
        }
        stalled.store(true, Ordering::Relaxed);
        false
    }
}

impl Timeline {
    /// Waits for room, with no lock held, and then for the turn to submit. A caller that `has_awaited_room`
    /// must not block, even if the queue has filled since. The next caller waits the longer.
    pub(crate) fn take_turn(self: &Arc<Self>, has_awaited_room: bool) -> Turn<'_> {
        if !has_awaited_room && self.weight.load(Ordering::Relaxed) >= CAPACITY {
            self.make_room();
        }
        Turn { timeline: self, next: lock(&self.turn) }
    }

    /// Ready when the queue has room for a command.
    pub(crate) async fn room(&self) {
        // A command may have many steps, so an eighth of the driver's own room is kept for the last.
        let drivers = self.quirks.most_pending_steps[usize::from(self.profiling)];
        let is_full = || self.weight.load(Ordering::Relaxed) >= CAPACITY.min(drivers - drivers / 8);
        while is_full() {
            self.retire_strays();
            let Some(oldest) = lock(&self.in_flight).front().filter(|_| is_full()).cloned() else {
                return;
            };
            oldest.ended().await;
            oldest.retire();
        }
    }

    /// Retires the commands of an out-of-order queue that have ended. The oldest may be the only slow one.
    fn retire_strays(&self) {
        if !self.in_order {
            let commands = self.in_flight();
            commands
                .iter()
                .filter(|command| command.is_ripe())
                .for_each(|command| _ = command.conclude());
            self.retire_concluded();
        }
    }

    /// Retires commands until half of the capacity is free.
    fn make_room(&self) {
        self.retire_strays();
        let commands = self.in_flight();
        let mut excess = self.weight.load(Ordering::Relaxed).saturating_sub(CAPACITY / 2);
        let oldest =
            commands.iter().filter(|command| !command.is_concluded()).take_while(|command| {
                let needed = excess > 0;
                excess = excess.saturating_sub(command.weight);
                needed
            });
        self.retire_all(&oldest.cloned().collect::<Vec<_>>());
    }

    /// Waits for all that was submitted, and reports the failures that are due.
    pub(crate) fn wait(&self) -> Result<()> {
        self.retire_all(&self.in_flight());
        self.failures.tell()
    }

    /// Waits for all that was submitted, and returns the latest spans.
    pub(crate) fn spans(&self) -> Vec<Span> {
        self.retire_all(&self.in_flight());
        lock(&self.spans).iter().cloned().collect()
    }

    pub(super) fn in_flight(&self) -> Commands {
        lock(&self.in_flight).iter().cloned().collect()
    }

    pub(super) fn in_flight_before(&self, position: u64) -> Commands {
        lock(&self.in_flight)
            .iter()
            .take_while(|command| command.position() < position)
            .cloned()
            .collect()
    }

    /// Newest first: one sleep then covers all that an in-order queue ran before.
    fn retire_all(&self, commands: &[Arc<Command>]) {
        if let Some((last, earlier)) = commands.split_last() {
            last.conclude();
            earlier.iter().for_each(|command| command.conclude_before(last));
        }
        self.retire_concluded();
    }

    /// Retires every concluded command, wherever it stands.
    fn retire_concluded(&self) {
        let mut retired = Commands::new();
        lock(&self.in_flight).retain(|command| {
            let concluded = command.is_concluded();
            retired.extend(concluded.then(|| command.clone()));
            !concluded
        });
        self.release(retired);
    }

    /// Takes commands that have left the list. Dropping one calls the runtime, so no lock is held.
    fn release(&self, retired: Commands) {
        // Or each would keep its inputs, and they theirs, back to the first command.
        retired.iter().for_each(|command| _ = command.marks());
        self.weight
            .fetch_sub(retired.iter().map(|command| command.weight).sum(), Ordering::Relaxed);
        self.stalled.store(false, Ordering::Relaxed);
        if retired.len() >= MANY {
            JANITOR.run(|| drop(retired));
        }
    }
}
