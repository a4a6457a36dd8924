//! Kernels: building them from source, and their arguments.

mod arguments;
mod source;

pub(crate) use arguments::{Argument, Arguments};
pub use arguments::{KernelArgument, KernelArgumentList};
pub use source::SourceBundle;

use crate::device::Device;
use crate::error::error;
use crate::event::Payload;
use crate::{Error, Result, sys};
use std::fmt;
use std::sync::Arc;

/// The kernels built from one source.
#[derive(Clone, Debug)]
pub struct KernelBundle {
    kernels: Arc<[Kernel]>,
}

impl KernelBundle {
    /// The kernel called `name`.
    pub fn get_kernel(&self, name: &str) -> Result<Kernel> {
        self.kernels.iter().find(|kernel| kernel.name() == name).cloned().ok_or_else(|| {
            Error::UnknownKernel {
                name: name.to_owned(),
                available: self.kernels.iter().map(|kernel| kernel.name().to_owned()).collect(),
            }
        })
    }
}

/// A built kernel, for [`Queue::launch`](crate::queue::Queue::launch) on any queue of its context.
#[derive(Clone)]
pub struct Kernel(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    name: String,
    /// The only handle to this kernel: the runtime locks for each handle, not for each kernel.
    pub(crate) handle: sys::Kernel,
    context: Arc<sys::Context>,
    limits: Vec<(Device, sys::KernelLimits)>,
}

impl Payload for Inner {}

impl Kernel {
    /// The name that the kernel has in its source.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The kernel's limits on a queue with this context and device, if it can run there.
    pub(crate) fn limits_in(
        &self,
        context: &Arc<sys::Context>,
        device: &Device,
    ) -> Result<&sys::KernelLimits> {
        let found = self
            .0
            .limits
            .iter()
            .find(|(known, _)| known == device && Arc::ptr_eq(&self.0.context, context));
        found.map(|(_, limits)| limits).ok_or_else(|| {
            error!(WrongContext, "kernel `{}` was built for another context; build it from this queue's `get_context()`", self.name())
        })
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.name()).finish()
    }
}
