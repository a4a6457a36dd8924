//! The one path by which commands reach a device.

use super::{Queue, attempt};
use crate::buffer::borrows::Borrowed;
use crate::error::error;
use crate::event::{Command, Enqueued, Event, Input, Payload, Payloads};
use crate::sys::Steps;
use crate::usm::{Access, Allocation, Claim};
use crate::{Result, fork, sys};
use smallvec::SmallVec;
use std::sync::Arc;

/// All that a command touches.
#[derive(Default)]
pub(crate) struct Submission<'a> {
    name: &'a str,
    pub(crate) uses: SmallVec<[Use<&'a Arc<Allocation>>; 8]>,
    pub(crate) payloads: Payloads,
    staged: usize,
    between_devices: bool,
}

/// What a command does to one allocation.
#[derive(Clone)]
pub(crate) struct Use<A> {
    pub(crate) allocation: A,
    pub(crate) access: Access,
    /// Whether it writes all of it unread, so that no earlier failure stays in it.
    pub(crate) overwrites: bool,
}

impl<A> Use<A> {
    pub(crate) fn borrowed(&self) -> Use<&A> {
        Use { allocation: &self.allocation, access: self.access, overwrites: self.overwrites }
    }
}

/// Where a command can go: to a queue, or into a graph.
pub(crate) trait Sink {
    type Output;

    /// The queue whose context and device the command is for.
    fn queue(&self) -> &Queue;

    /// Takes a command on the terms of [`Queue::submit`].
    fn accept(
        &self,
        submission: Submission<'_>,
        encode: impl FnOnce(&mut dyn Steps) -> Result<()>,
    ) -> Result<Self::Output>;
}

impl Sink for Queue {
    type Output = Event;

    fn queue(&self) -> &Queue {
        self
    }

    fn accept(
        &self,
        submission: Submission<'_>,
        encode: impl FnOnce(&mut dyn Steps) -> Result<()>,
    ) -> Result<Event> {
        self.submit(submission, |stream| encode(stream))
    }
}

impl<'a> Submission<'a> {
    /// A command that a trace calls `name`.
    pub(crate) fn named(name: &'a str) -> Self {
        Self { name, ..Self::default() }
    }

    pub(crate) fn add(&mut self, allocation: &'a Arc<Allocation>, access: Access) {
        self.uses.push(Use { allocation, access, overwrites: false });
    }

    pub(crate) fn reads(mut self, allocation: &'a Arc<Allocation>) -> Self {
        self.add(allocation, Access::Read);
        self
    }

    pub(crate) fn writes(mut self, allocation: &'a Arc<Allocation>) -> Self {
        self.add(allocation, Access::Write);
        self
    }

    /// Writes without reading: all of the allocation if `whole`, and else a part.
    pub(crate) fn sets(mut self, allocation: &'a Arc<Allocation>, whole: bool) -> Self {
        self.uses.push(Use { allocation, access: Access::Write, overwrites: whole });
        self
    }

    pub(crate) fn borrowing(mut self, list: &[Borrowed<'a>]) -> Self {
        self.uses.extend(list.iter().map(
            |&Borrowed { allocation, access, overwritten, .. }| Use {
                allocation,
                access,
                overwrites: overwritten,
            },
        ));
        self
    }

    /// Keeps `payload` too alive until the command ends.
    pub(crate) fn keeps(mut self, payload: Arc<dyn Payload>) -> Self {
        self.payloads.push(payload);
        self
    }

    /// Counts `bytes` of hidden host memory against the queue's bound on work in flight.
    pub(crate) fn stages(self, bytes: usize) -> Self {
        Self { staged: bytes, ..self }
    }

    /// Allows memory of the context's other devices, where a plain copy can reach it.
    pub(crate) fn between_devices(self) -> Self {
        Self { between_devices: true, ..self }
    }
}

impl Queue {
    /// Submits the steps that `encode` enqueues, as one command.
    ///
    /// The command runs after all that conflict with `submission`, and enters the records of its
    /// allocations. So the steps may touch those allocations, in the ways that it names, and the
    /// payloads. With no steps the command is a barrier, which keeps its place in the order.
    pub(crate) fn submit(
        &self,
        submission: Submission<'_>,
        encode: impl FnOnce(&mut sys::Stream<'_>) -> Result<()>,
    ) -> Result<Event> {
        self.check_uses(&submission)?;
        let is_attempt = attempt::admit(&submission)?;
        let name = self.name.as_deref().unwrap_or(submission.name);
        #[cfg(feature = "tracing")]
        let (submission, _span) = submission.in_span(name, self.device());
        let Submission { uses, payloads, staged, .. } = submission;
        let timeline = &self.inner.timeline;
        // The runtime would bridge contexts with a host task, and all of those share one thread.
        let is_local = |command: &&Arc<Command>| command.timeline().shares_context_with(timeline);
        let foreign = self.prerequisites().iter().filter(|command| !is_local(command));
        foreign.for_each(|command| _ = command.wait());

        // From here to the end is one critical section: the queue first, then the allocations.
        let mut turn = timeline.take_turn(is_attempt);
        let claim = Claim::new(uses.iter().map(|used| (&used.allocation.record, used.access)));
        let after = claim
            .conflicts()
            .chain(self.prerequisites().iter().filter(is_local))
            .filter(|command| !command.precedes(timeline));
        let mut stream = sys::Stream::new(
            timeline.queue(),
            timeline.in_order,
            self.device().quirks().takes_gates,
            after.map(|command| &command.events().last),
        );
        let encoded = encode(&mut stream);
        let events = stream.finish(encoded.clone())?;

        // Steps enqueued before one that failed are running, so they are recorded all the same.
        let input = |used: &Use<&Arc<Allocation>>| {
            let producer = claim.producer(&used.allocation.record)?;
            Some(Input { producer, overwritten: used.overwrites && encoded.is_ok() })
        };
        let inputs = uses.iter().filter_map(input).collect();
        let command = turn.admit(Enqueued { events, payloads, inputs, name }, staged);
        claim.enter(&command);
        let event = Event::new(command);
        if is_attempt {
            attempt::record(&event);
        }
        encoded.map(|()| event)
    }

    pub(crate) fn check_uses(&self, submission: &Submission<'_>) -> Result<()> {
        fork::refuse_child()?;
        submission
            .uses
            .iter()
            .try_for_each(|used| self.check_reach(used.allocation, submission.between_devices))
    }

    /// The runtime accepts any pointer, and then crashes or reads rubbish.
    pub(super) fn check_reach(&self, allocation: &Allocation, between_devices: bool) -> Result<()> {
        if !allocation.is_from(&self.inner.pool) {
            return Err(error!(
                WrongContext,
                "the buffer or image belongs to another context than this queue; download and upload it, \
                 or give both queues one context"
            ));
        }
        let bridged = between_devices && !self.device().quirks().copy_between_devices_deadlocks;
        match allocation.owner() {
            Some(owner) if *owner != self.inner.device && !bridged => Err(error!(
                WrongDevice,
                "the buffer or image lives on {owner}, but this queue runs on {}; copy it through a host buffer",
                self.inner.device
            )),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
#[test]
fn a_submission_keeps_every_payload() {
    struct Kept;
    impl Payload for Kept {}
    let payloads = [Arc::new(Kept), Arc::new(Kept)];
    let _submission = Submission::named("").keeps(payloads[0].clone()).keeps(payloads[1].clone());
    assert_eq!(payloads.each_ref().map(Arc::strong_count), [2, 2]);
}
