//! Commands that are recorded once and replayed many times.

mod recorder;
mod replay;

pub use recorder::Recorder;

use crate::compute::faults::Flags;
use crate::compute::template::Capture;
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
use std::collections::{BTreeMap, BTreeSet};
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
#[derive(Clone)]
struct Node {
    steps: Vec<sys::Step>,
    uses: Vec<Use<Arc<Allocation>>>,
    _payloads: Payloads,
    objects: Vec<Arc<Object>>,
    flags: Option<Arc<Flags>>,
    changeable: Changeable,
}

#[derive(Clone)]
enum Changeable {
    Nothing,
    Arguments(Kernel),
    Captures(Vec<Capture>),
}

impl Graph {
    /// Collects the commands that `record` gives its recorder. They will run one after another, on
    /// any queue with the context and device of `queue`. Nothing else is taken from `queue`, such as
    /// the events of [`Queue::after`].
    ///
    /// **Only what goes through the recorder is recorded.** A command given to a `Queue` inside
    /// `record`, as by a function that takes `&Queue`, runs at once and is no part of the graph. Give
    /// such a function the `&Recorder` instead.
    pub fn record(queue: &Queue, record: impl FnOnce(&Recorder) -> Result<()>) -> Result<Graph> {
        let recorder = Recorder { queue: queue.clone(), nodes: Default::default() };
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

    /// Changes a value that an `each!` captured, for later replays. `command` counts the recorded
    /// commands from 0, and `name` is spelled as in the body.
    pub fn set_captured<T: Value>(&mut self, command: usize, name: &str, value: T) -> Result<()> {
        let Changeable::Captures(captures) = self.changeable(command)? else {
            return Err(error!(
                InvalidArgument,
                "command {command} of the graph is not an `each!`"
            ));
        };
        // Each mention in the body is an argument of its own.
        let mentions: Vec<_> = captures.iter().filter(|capture| capture.name == name).collect();
        if mentions.is_empty() {
            let names: BTreeSet<_> = captures.iter().map(|capture| capture.name).collect();
            return Err(error!(
                InvalidArgument,
                "command {command} of the graph does not capture `{name}`; it captures {names:?}"
            ));
        }
        if let Some(other) = mentions.iter().find(|capture| capture.kind != T::__KIND) {
            return Err(error!(
                InvalidArgument,
                "command {command} of the graph captures `{name}` as {}, not {}",
                other.kind,
                T::__KIND
            ));
        }
        let indices: Vec<_> = mentions.iter().map(|capture| capture.argument).collect();
        self.set_value(command, &indices, &value.__bytes()[..T::__KIND.passed_size()]);
        Ok(())
    }

    /// Changes the value that a launch gives the parameter `name`, for later replays. `command`
    /// counts the recorded commands from 0.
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
        self.set_value(command, &[index], bytemuck::bytes_of(&value));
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
    fn set_value(&mut self, command: usize, indices: &[usize], bytes: &[u8]) {
        let mut nodes = self.0.nodes.clone();
        for step in &mut nodes[command].steps {
            indices.iter().for_each(|index| step.set_value(*index, bytes));
        }
        *self = Self::new(&self.0.context, &self.0.device, nodes);
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("commands", &self.0.nodes.len()).finish_non_exhaustive()
    }
}
