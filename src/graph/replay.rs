//! Running a graph.

use super::{Graph, Inner};
use crate::Result;
use crate::buffer::Borrows;
use crate::compute::faults::Flags;
use crate::error::error;
use crate::event::{Event, Payload};
use crate::info::Aspect;
use crate::queue::{Queue, Submission, Use};
use crate::sys::{self, Steps};
use crate::usm::Access;
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// A graph's flags serve all its replays, so each replay takes a copy of them.
struct Replay {
    flags: Vec<Flags>,
    _graph: Arc<Inner>,
}

impl Payload for Replay {
    unsafe fn verdict(&self) -> Result<()> {
        // SAFETY: the caller's duty is the same.
        self.flags.iter().try_for_each(|flags| unsafe { flags.verdict() })
    }
}

impl Queue {
    /// Runs the commands of `graph`, as one command.
    ///
    /// `borrows` must hold each recorded buffer and image that has not been dropped: whole, once,
    /// and by `&mut` if any command writes it. So the host can change inputs between replays.
    ///
    /// **The borrows are not arguments.** They only show that nothing else is using the memory, in
    /// any order. Each command works on the buffers that it was recorded with, whichever variables
    /// hold them now, so swapping two buffers between replays repeats the same step. Record both
    /// directions:
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// fn step(recorder: &Recorder, from: &DeviceBuffer<u32>, to: &mut DeviceBuffer<u32>) -> oneapi_rs::Result<()> {
    ///     each!(recorder, (to in to, &from in from) { *to = from + 1 })
    /// }
    ///
    /// let queue = Queue::try_new()?;
    /// let (mut a, mut b) = (buffer![&queue; 0]?, buffer![&queue; 0]?);
    /// let two_steps = Graph::record(&queue, |recorder| {
    ///     step(recorder, &a, &mut b)?;
    ///     step(recorder, &b, &mut a)
    /// })?;
    /// for _ in 0..5 {
    ///     queue.replay(&two_steps, (&mut a, &mut b))?;
    /// }
    /// assert_eq!(queue.download(&a)?.wait()?, [10]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`InvalidArgument`](crate::Error::InvalidArgument) if `borrows` is not as described, and
    /// [`WrongContext`](crate::Error::WrongContext) or [`WrongDevice`](crate::Error::WrongDevice) if this queue's
    /// is not the recording queue's. A failure of any of the commands is the event's.
    pub fn replay(&self, graph: &Graph, borrows: impl Borrows) -> Result<Event> {
        let graph = &graph.0;
        if *self.context() != graph.context {
            return Err(error!(
                WrongContext,
                "the graph was recorded for another context than this queue's"
            ));
        }
        if *self.device() != graph.device {
            return Err(error!(
                WrongDevice,
                "the graph was recorded for {}, but this queue runs on {}",
                graph.device,
                self.device()
            ));
        }
        graph.check(&borrows)?;

        let recorded = || graph.nodes.iter().flat_map(|node| &node.flags).map(|(flags, _)| flags);
        let flags = recorded().map(|flags| flags.fresh(self)).collect::<Result<_>>()?;
        let replay = Arc::new(Replay { flags, _graph: graph.clone() });
        // Each node's reach was checked when it was recorded.
        let mut submission = Submission::named("graph").keeps(replay.clone()).between_devices();
        submission.uses.extend(graph.uses.values().map(|(used, _)| used.borrowed()));
        let native = graph.native(self);
        // SAFETY: the submission names every allocation of the steps, and keeps their kernels and
        // the copies of the flags. No
        // user can touch that memory meanwhile: it is dropped, or borrowed as the steps need it.
        self.submit(submission, |stream| unsafe {
            match native {
                Some(native) => stream.graph(native)?,
                None => graph.steps().try_for_each(|step| step.run(stream))?,
            }
            recorded()
                .zip(&replay.flags)
                .try_for_each(|(from, to)| stream.copy(to.pointer(), from.pointer(), from.size()))
        })
    }
}

impl Inner {
    fn steps(&self) -> impl Iterator<Item = &sys::Step> {
        self.nodes
            .iter()
            .flat_map(|node| node.flags.iter().map(|(_, clear)| clear).chain(&node.steps))
    }

    /// SYCL's own graph, where that is faster. It is made at the second replay, since making it
    /// is slow and a graph whose values keep changing is replayed only once.
    fn native(&self, queue: &Queue) -> Option<&sys::Graph> {
        let make = || {
            let device = &self.device;
            let gains = !device.is_cpu()
                && self.steps().count() > 1
                && !self.steps().any(|step| matches!(step, sys::Step::Host(_)))
                && device.has(Aspect::ExtOneapiLimitedGraph);
            // SAFETY: the nodes hold what their steps point to. If it fails, the steps still work.
            gains.then(|| unsafe { sys::Graph::new(queue.native(), self.steps()) }.ok())?
        };
        self.replayed
            .swap(true, Ordering::Relaxed)
            .then(|| self.native.get_or_init(make).as_ref())?
    }

    fn check(&self, borrows: &impl Borrows) -> Result<()> {
        let mut given = Vec::new();
        borrows.__list(&mut given);
        let mut seen = Vec::new();
        for (position, borrowed) in given.iter().enumerate() {
            let refuse = |problem: &str| {
                let memory = borrowed.allocation;
                Err(error!(
                    InvalidArgument,
                    "cannot replay the graph: borrow {position} {problem} ({memory})"
                ))
            };
            let address = Arc::as_ptr(borrowed.allocation).addr();
            match self.uses.get(&address) {
                None => return refuse("is not used by any of its commands"),
                Some(_) if !borrowed.whole => return refuse("is a view; pass the whole buffer"),
                Some(_) if seen.contains(&address) => return refuse("repeats an earlier one"),
                Some((used, command)) if borrowed.access < used.access => {
                    return refuse(&format!("is written by command {command}; pass it by `&mut`"));
                }
                Some(_) => seen.push(address),
            }
        }
        let missing = self
            .uses
            .iter()
            .filter(|(address, (used, _))| used.allocation.is_owned() && !seen.contains(address));
        let Some((Use { allocation, access, .. }, command)) =
            missing.map(|(_, known)| known).min_by_key(|(_, command)| command)
        else {
            return Ok(());
        };
        let (verb, reference) =
            if *access == Access::Write { ("writes", "&mut") } else { ("reads", "&") };
        Err(error!(
            InvalidArgument,
            "cannot replay the graph: {allocation} that command {command} {verb} is missing; pass it by `{reference}`, or drop it"
        ))
    }
}
