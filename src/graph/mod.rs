//! Commands that are recorded once and replayed many times.

mod recorder;
mod replay;

pub use recorder::Recorder;

use crate::compute::faults::Flags;
use crate::compute::launch::Recorded;
use crate::compute::value::Value;
use crate::context::Context;
use crate::device::Device;
use crate::error::error;
use crate::event::Payloads;
use crate::image_object::Object;
use crate::kernel::arguments::Content;
use crate::kernel::{Kernel, KernelArgument};
use crate::queue::{Queue, Use};
use crate::usm::Allocation;
use crate::{Result, sys};
use bytemuck::Pod;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

/// A sequence of commands, for [`Queue::replay`]. It keeps its buffers' memory and its kernels.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let (mut total, step) = (buffer![&queue; 0, 0]?, buffer![&queue; 1, 2]?);
/// let scale = 1;
/// let mut graph = Graph::record(&queue, |recorder| {
///     each!(recorder, (total in &mut total, &step in &step) { *total += scale * step })
/// })?;
/// queue.replay(&graph, (&mut total, &step))?;
/// graph.set_captured(0, "scale", 10)?;
/// queue.replay(&graph, (&mut total, &step))?;
/// assert_eq!(queue.download(&total)?.wait()?, [11, 22]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Graph(Arc<Inner>);

struct Inner {
    // Not a queue: its commands in flight hold the graph, so it would never be dropped.
    context: Context,
    device: Device,
    /// Dropped first, as it points into the nodes. `None` if the device gains nothing from it.
    native: OnceLock<Option<sys::Graph>>,
    replayed: AtomicBool,
    nodes: Vec<Node>,
    /// What the whole graph does to each allocation, by address, and the first command to make
    /// that access.
    uses: BTreeMap<usize, (Use<Arc<Allocation>>, usize)>,
}

/// One recorded command. It holds all that its steps point to.
#[derive(Clone, Default)]
struct Node {
    steps: Vec<sys::Step>,
    uses: Vec<Use<Arc<Allocation>>>,
    payloads: Payloads,
    objects: Vec<Arc<Object>>,
    /// Each with the step that clears it.
    flags: Vec<(Arc<Flags>, sys::Step)>,
    changeable: Changeable,
}

impl Node {
    /// Both as one command.
    fn then(mut self, next: Node) -> Node {
        for used in next.uses {
            // Whether earlier contents matter is settled by the first use.
            match self
                .uses
                .iter_mut()
                .find(|known| Arc::ptr_eq(&known.allocation, &used.allocation))
            {
                Some(known) => known.access = known.access.max(used.access),
                None => self.uses.push(used),
            }
        }
        self.steps.extend(next.steps);
        self.payloads.extend(next.payloads);
        self.objects.extend(next.objects);
        self.flags.extend(next.flags);
        Node { changeable: Changeable::Nothing, ..self }
    }

    /// Makes it the command of this launch of a body.
    fn hold(&mut self, recorded: Box<Recorded>) {
        let cleared = |flags: Arc<Flags>| {
            (flags.clone(), sys::Step::Memset(flags.pointer(), 0, flags.size()))
        };
        self.flags = Vec::from_iter(recorded.flags_in_use().map(cleared));
        self.changeable = Changeable::Captures(recorded);
    }

    /// Sets arguments of its launch, by their positions.
    fn set_values<'a>(&mut self, values: impl IntoIterator<Item = (usize, &'a [u8])>) {
        for (index, bytes) in values {
            self.steps.iter_mut().for_each(|step| step.set_value(index, bytes));
        }
    }
}

#[derive(Clone, Default)]
enum Changeable {
    #[default]
    Nothing,
    Arguments(Kernel),
    Captures(Box<Recorded>),
}

impl Graph {
    /// Collects the commands that `record` gives its recorder. They will run one after another, on
    /// any queue with the context and device of `queue`. Nothing else is taken from `queue`, such as
    /// the events of [`Queue::after`].
    ///
    /// **Only what goes through the recorder is recorded.** A command given to a `Queue` inside
    /// `record`, as by a function that takes `&Queue`, runs at once and is no part of the graph. Give
    /// such a function the `&Recorder` instead.
    ///
    /// # Errors
    /// Those of `record`.
    pub fn record(queue: &Queue, record: impl FnOnce(&Recorder) -> Result<()>) -> Result<Graph> {
        let recorder = Recorder { queue: queue.clone(), nodes: Default::default(), repeats: true };
        record(&recorder)?;
        Ok(Self::new(queue.context(), queue.device(), recorder.nodes.into_inner()))
    }

    fn new(context: &Context, device: &Device, nodes: Vec<Node>) -> Self {
        let mut uses = BTreeMap::new();
        for (command, node) in nodes.iter().enumerate() {
            for used in &node.uses {
                // Whether earlier contents matter is settled by the first use.
                let (known, first) = uses
                    .entry(Arc::as_ptr(&used.allocation).addr())
                    .or_insert_with(|| (used.clone(), command));
                if known.access < used.access {
                    (known.access, *first) = (used.access, command);
                }
            }
        }
        Self(Arc::new(Inner {
            context: context.clone(),
            device: device.clone(),
            native: OnceLock::new(),
            replayed: AtomicBool::new(false),
            nodes,
            uses,
        }))
    }

    /// Changes a value that an `each!`, a `reduce!` or a scan captured, for later replays. `command` counts the recorded
    /// commands from 0, and `name` is spelled as in the body.
    ///
    /// # Errors
    /// [`InvalidArgument`](crate::Error::InvalidArgument) if that command is no such macro, does not capture
    /// `name`, or captures it as another type.
    pub fn set_captured<T: Value>(&mut self, command: usize, name: &str, value: T) -> Result<()> {
        let Changeable::Captures(recorded) = self.changeable(command)? else {
            return Err(error!(
                InvalidArgument,
                "command {command} of the graph is not an `each!`, a `reduce!` or a scan"
            ));
        };
        let (old, mut recorded) = (recorded.kernel().clone(), recorded.clone());
        recorded.set(name, &value).map_err(|problem| {
            error!(InvalidArgument, "command {command} of the graph {problem}")
        })?;
        self.change(command, |node| {
            node.set_values(recorded.values());
            node.steps
                .iter_mut()
                .for_each(|step| step.replace_kernel(old.handle(), recorded.kernel().handle()));
            node.hold(recorded);
        });
        Ok(())
    }

    /// Changes the value that a launch gives the parameter `name`, for later replays. `command`
    /// counts the recorded commands from 0.
    ///
    /// # Errors
    /// [`InvalidArgument`](crate::Error::InvalidArgument) if that command is no launch, or has no parameter of this
    /// name and type.
    ///
    /// # Safety
    /// What [`Recorder::launch`] was promised must hold with the new value.
    pub unsafe fn set_argument<T: Pod>(
        &mut self,
        command: usize,
        name: &str,
        value: T,
    ) -> Result<()> {
        let Changeable::Arguments(kernel) = self.changeable(command)? else {
            return Err(error!(InvalidArgument, "command {command} of the graph is not a launch"));
        };
        let index = kernel.signature().position(kernel.name(), name)?;
        let content: Content<'_> = value.__describe().content;
        kernel.signature().check_one(kernel.name(), index, &content, &mut 0)?;
        self.change(command, |node| node.set_values([(index, bytemuck::bytes_of(&value))]));
        Ok(())
    }

    fn changeable(&self, command: usize) -> Result<&Changeable> {
        let node = self.0.nodes.get(command);
        node.map(|node| &node.changeable).ok_or_else(|| {
            error!(
                InvalidArgument,
                "no command has the number {command}; the graph has {}, numbered from 0",
                self.0.nodes.len()
            )
        })
    }

    /// Replays in flight, and clones, keep the graph as it was.
    fn change(&mut self, command: usize, change: impl FnOnce(&mut Node)) {
        let mut nodes = self.0.nodes.clone();
        change(&mut nodes[command]);
        *self = Self::new(&self.0.context, &self.0.device, nodes);
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("commands", &self.0.nodes.len()).finish_non_exhaustive()
    }
}
