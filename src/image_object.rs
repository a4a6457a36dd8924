//! Images and samplers with their types erased. It lies apart from `image`, and below `kernel`,
//! because a kernel's arguments hold it.

use crate::Result;
use crate::context::Context;
use crate::device::Device;
use crate::error::error;
use crate::sync::lock;
use crate::sys::{self, ImageBackend, Kind, Sampling};
use crate::usm::{Allocation, Pool, Reuse};
use std::alloc::Layout;
use std::sync::{Arc, Mutex};

/// A handle as a kernel takes it.
pub(crate) type HandleBytes = [u8; 8];

/// An image or a sampler.
///
/// Invariant: each command that uses one of its handles names `allocation`, and whatever can still
/// submit such a command holds the object. So once it is dropped, the record has all of its uses.
pub(crate) struct Object {
    /// Has no memory, only the context, the device if it is bound to one, and the record.
    pub(crate) allocation: Arc<Allocation>,
    pub(crate) backend: ImageBackend,
    /// `None` for a bindless sampler, which is only its settings.
    handle: Option<sys::Opaque>,
    pub(crate) bytes: HandleBytes,
    /// The sampled handles of a bindless image. There are at most 16 samplers.
    sampled: Mutex<Vec<(Sampling, sys::Opaque)>>,
}

fn bytes_of(handle: &sys::Opaque) -> Result<HandleBytes> {
    Ok(handle.native()?.addr().to_ne_bytes())
}

impl Object {
    /// `owner` is the one device that can reach it, if there is just one.
    pub(crate) fn new(
        context: &Context,
        owner: Option<&Device>,
        backend: ImageBackend,
        handle: Option<sys::Opaque>,
    ) -> Result<Arc<Self>> {
        let (device, kind) =
            owner.map_or((&context.get_devices()[0], Kind::Host), |owner| (owner, Kind::Device));
        let allocation =
            Allocation::new(&Pool::of(context), device, kind, Layout::new::<()>(), Reuse::Idle)?;
        Ok(Arc::new(Self {
            allocation,
            backend,
            bytes: handle.as_ref().map_or(Ok([0; 8]), bytes_of)?,
            handle,
            sampled: Mutex::default(),
        }))
    }

    pub(crate) fn handle(&self) -> Result<&sys::Opaque> {
        self.handle.as_ref().ok_or_else(|| error!(Unsupported, "a bindless sampler has no handle"))
    }

    /// The handle that reads this bindless image by `sampling`. It lives as long as the object.
    ///
    /// # Safety
    /// This must be a bindless image.
    pub(crate) unsafe fn sampled(&self, sampling: Sampling) -> Result<HandleBytes> {
        let mut all = lock(&self.sampled);
        if let Some((_, handle)) = all.iter().find(|(known, _)| *known == sampling) {
            return bytes_of(handle);
        }
        // SAFETY: the caller's duty is the same.
        let handle = unsafe { self.handle()?.sampled(sampling) }?;
        let bytes = bytes_of(&handle)?;
        all.push((sampling, handle));
        Ok(bytes)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // OpenCL should itself keep an object until its commands end, but PoCL frees a sampler.
        if let Some(handle) = self.handle.take() {
            self.allocation.dispose((std::mem::take(&mut *lock(&self.sampled)), handle));
        }
    }
}
