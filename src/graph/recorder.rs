//! Collecting the commands of a graph.

use super::{Changeable, Node};
use crate::Result;
use crate::buffer::{Destination, Source};
use crate::compute::inputs::Call;
use crate::compute::run::{self, Target};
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
}

impl Recorder {
    /// Records [`Queue::copy`].
    pub fn copy<T: Pod>(
        &self,
        source: &impl Source<T>,
        destination: &mut impl Destination<T>,
    ) -> Result<()> {
        Queue::copy_into(self, source, destination)
    }

    /// Records [`Queue::fill`].
    pub fn fill<T: Pod>(&self, destination: &mut impl Destination<T>, value: T) -> Result<()> {
        Queue::fill_into(self, destination, value)
    }

    /// Records [`Queue::launch`].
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
            _payloads: submission.payloads,
            objects: Vec::new(),
            flags: None,
            changeable: Changeable::Nothing,
        };
        self.nodes.borrow_mut().push(node);
        Ok(())
    }
}

impl Target for Recorder {
    type Output = ();

    unsafe fn __each(&self, call: Call<'_>) -> Result<()> {
        let record = |flags, recorded| {
            self.amend(|node| {
                (node.changeable, node.flags) = (Changeable::Captures(Box::new(recorded)), flags)
            })
        };
        // SAFETY: the caller's duty is the same.
        unsafe { run::each_into(self, &call, Some(&record)) }
    }
}

impl run::sealed::Sealed for Recorder {}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("commands", &self.nodes.borrow().len())
            .finish_non_exhaustive()
    }
}
