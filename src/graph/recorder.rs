//! Collecting the commands of a graph.

use super::{Changeable, Node};
use crate::Result;
use crate::buffer::{Destination, Source};
use crate::compute::launch::Recorded;
use crate::compute::run::Launcher;
use crate::event::Event;
use crate::kernel::{Kernel, KernelArgumentList};
use crate::queue::{Queue, Sink, Submission, Use};
use crate::range::LaunchRange;
use crate::sys::Steps;
use bytemuck::Pod;
use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

/// Takes the commands of a [`Graph`](super::Graph). Each is checked at once, and none runs.
///
/// [`each!`](crate::each) takes a recorder in place of a queue.
pub struct Recorder {
    pub(super) queue: Queue,
    pub(super) nodes: RefCell<Vec<Node>>,
    /// False if it only collects the parts of one command for a queue.
    pub(super) repeats: bool,
}

impl Recorder {
    /// Records [`Queue::copy`].
    ///
    /// # Errors
    /// Those of [`Queue::copy`].
    pub fn copy<T: Pod>(
        &self,
        source: &impl Source<T>,
        destination: &mut impl Destination<T>,
    ) -> Result<()> {
        Queue::copy_into(self, source, destination)
    }

    /// Records [`Queue::fill`].
    ///
    /// # Errors
    /// Those of [`Queue::fill`].
    pub fn fill<T: Pod>(&self, destination: &mut impl Destination<T>, value: T) -> Result<()> {
        Queue::fill_into(self, destination, value)
    }

    /// Records [`Queue::launch`].
    ///
    /// # Errors
    /// Those of [`Queue::launch`].
    ///
    /// # Safety
    /// The duties of [`Queue::launch`] must be met at every replay, whatever the buffers hold then.
    pub unsafe fn launch(
        &self,
        range: impl LaunchRange,
        kernel: &Kernel,
        arguments: impl KernelArgumentList,
    ) -> Result<()> {
        let range = self.queue.check_range(kernel, range.__erase())?;
        let arguments = self.queue.check_list(kernel, &arguments)?;
        // SAFETY: all is checked, and the caller vouches for the rest.
        unsafe { Queue::launch_into(self, kernel, &range, &arguments) }?;
        let objects = arguments.iter().filter_map(|argument| argument.content.object().cloned());
        self.amend(|node| {
            (node.changeable, node.objects) =
                (Changeable::Arguments(kernel.clone()), objects.collect())
        });
        Ok(())
    }

    /// Submits all that `record` records as one command.
    pub(crate) fn run_as_one(
        queue: &Queue,
        name: &str,
        record: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Event> {
        let node = Self::collect(queue, false, record)?;
        let mut submission = Submission::named(name).between_devices();
        submission.uses.extend(node.uses.iter().map(Use::borrowed));
        submission.payloads.extend(node.payloads.iter().cloned());
        queue.submit(submission, |stream| {
            // SAFETY: the submission has all the allocations and payloads of the steps, and the
            // caller of `as_one` has left their buffers to them.
            node.steps.iter().try_for_each(|step| unsafe { step.run(stream) })
        })
    }

    pub(crate) fn record_as_one(&self, record: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        let node = Self::collect(&self.queue, self.repeats, record)?;
        self.nodes.borrow_mut().push(node);
        Ok(())
    }

    fn collect(
        queue: &Queue,
        repeats: bool,
        record: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Node> {
        let recorder = Recorder { queue: queue.clone(), nodes: RefCell::default(), repeats };
        record(&recorder)?;
        Ok(recorder.nodes.into_inner().into_iter().reduce(Node::then).unwrap_or_default())
    }

    fn amend(&self, change: impl FnOnce(&mut Node)) {
        if let Some(node) = self.nodes.borrow_mut().last_mut() {
            change(node);
        }
    }
}

impl Sink for Recorder {
    type Output = ();

    fn queue(&self) -> &Queue {
        &self.queue
    }

    fn accept(
        &self,
        submission: Submission<'_>,
        encode: impl FnOnce(&mut dyn Steps) -> Result<()>,
    ) -> Result<()> {
        self.queue.check_uses(&submission)?;
        let mut steps = Vec::new();
        encode(&mut steps)?;
        let owned = |Use { allocation, access, overwrites }| Use {
            allocation: Arc::clone(allocation),
            access,
            overwrites,
        };
        let node = Node {
            steps,
            uses: submission.uses.into_iter().map(owned).collect(),
            payloads: submission.payloads,
            ..Node::default()
        };
        self.nodes.borrow_mut().push(node);
        Ok(())
    }
}

impl Launcher for Recorder {
    fn repeats(&self) -> bool {
        self.repeats
    }

    fn keep(&self, recorded: Recorded) {
        self.amend(|node| node.hold(Box::new(recorded)))
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("commands", &self.nodes.borrow().len())
            .finish_non_exhaustive()
    }
}
