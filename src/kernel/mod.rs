//! Kernels: building them from SYCL C++, OpenCL C or SPIR-V, and their arguments.

pub(crate) mod arguments;
pub(crate) mod build;
mod bundle;
pub(crate) mod signature;
mod source;

pub use crate::cache::KernelCache;
#[doc(hidden)]
pub use arguments::__Appended;
pub use arguments::{KernelArgument, KernelArgumentList, Local, Named, Null};
pub use bundle::KernelBundle;
pub use oneapi_rs_macros::KernelArgumentList;
pub(crate) use signature::Indexing;
pub use signature::{Parameter, ParameterKind, Signature};
pub use source::{Precompiled, SourceBundle};

use crate::context::Context;
use crate::device::{Device, Features};
use crate::error::error;
use crate::event::Payload;
use crate::{Error, Result, sys};
use std::fmt;
use std::sync::Arc;

/// A built kernel, for [`Queue::launch`](crate::queue::Queue::launch) on any queue of its context.
///
/// Any number of threads may launch one kernel at once, each with its own arguments.
#[derive(Clone)]
pub struct Kernel(Arc<Inner>);

struct Inner {
    name: String,
    signature: Signature,
    /// The only handle to this kernel: the runtime locks for each handle, not for each kernel.
    handle: sys::Kernel,
    /// Not the `Context`, which may itself keep kernels.
    context: Arc<sys::Context>,
    /// For each device of the context: its limits there, or what it needs and that device lacks.
    limits: Vec<(Device, Result<sys::KernelLimits, Features>)>,
}

impl Payload for Inner {}

/// What a kernel needs and allows on one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelInfo {
    /// The most work-items in a work-group.
    pub work_group_size: usize,
    /// Work-groups run best when their size is a multiple of this.
    pub preferred_work_group_size_multiple: usize,
    /// The sub-group size that the kernel asks for, or else the largest that it may get.
    pub sub_group_size: usize,
    /// The bytes of local memory that it declares itself. Only OpenCL tells.
    pub local_memory: Option<usize>,
    /// The bytes of private memory that each work-item needs.
    pub private_memory: usize,
}

impl Kernel {
    fn new(
        context: &Context,
        name: String,
        signature: Signature,
        handle: sys::Kernel,
    ) -> Result<Self> {
        Self::needing(Features::default(), context, name, signature, handle)
    }

    /// A kernel that was built only for those devices of the context that have `needs`.
    fn needing(
        needs: Features,
        context: &Context,
        name: String,
        signature: Signature,
        handle: sys::Kernel,
    ) -> Result<Self> {
        let limits = context.get_devices().iter().map(|device| match needs.lacking_on(device) {
            Some(lacking) => Ok((device.clone(), Err(lacking))),
            None => Ok((device.clone(), Ok(handle.limits(device.handle())?))),
        });
        let limits = limits.collect::<Result<_>>()?;
        Ok(Self(Arc::new(Inner {
            name,
            signature,
            handle,
            context: context.handle().clone(),
            limits,
        })))
    }

    /// The name that the kernel has in its source.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The parameters and dimensions that launches are checked against.
    pub fn signature(&self) -> &Signature {
        &self.0.signature
    }

    /// What the kernel needs and allows on `device`.
    ///
    /// # Errors
    /// - [`Error::WrongContext`] if `device` is not in the kernel's context.
    /// - [`Error::Unsupported`] if it lacks a feature that the kernel uses, such as `f64`.
    pub fn get_info(&self, device: &Device) -> Result<KernelInfo> {
        let limits = self.limits_in(&self.0.context, device)?;
        Ok(KernelInfo {
            work_group_size: limits.work_group_size,
            preferred_work_group_size_multiple: limits.preferred_work_group_size_multiple,
            sub_group_size: limits.sub_group_size,
            local_memory: limits.declared_local_memory(),
            private_memory: limits.private_memory,
        })
    }

    pub(crate) fn handle(&self) -> &sys::Kernel {
        &self.0.handle
    }

    /// The work-group size that it requires, fastest first, or zeros.
    fn required_size(&self) -> [usize; 3] {
        let limits = self.0.limits.iter().find_map(|(_, limits)| limits.as_ref().ok());
        limits.map_or([0; 3], |limits| limits.required_work_group_size)
    }

    /// What a command must keep while it runs the kernel.
    pub(crate) fn payload(&self) -> Arc<dyn Payload> {
        self.0.clone()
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
        match found {
            Some((_, Ok(limits))) => Ok(limits),
            Some((_, Err(lacking))) => Err(lacks(self.name(), lacking, device)),
            None => Err(error!(
                WrongContext,
                "kernel `{}` was built for another context; build it from this queue's `get_context()`",
                self.name()
            )),
        }
    }
}

/// The refusal of a kernel that uses a `feature` which `device` lacks.
fn lacks(kernel: &str, feature: impl fmt::Display, device: &Device) -> Error {
    error!(
        Unsupported,
        "kernel `{kernel}` uses {feature}, which {device} lacks; do without (a literal such as `2.0` is a \
         double too), or use another device"
    )
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({}{})", self.name(), self.signature())
    }
}
