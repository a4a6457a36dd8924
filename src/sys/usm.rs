//! USM allocations.

use super::{Context, Device, exit, ffi, get, loader};
use crate::{Error, Result};
use std::ptr::NonNull;
use std::sync::Arc;

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Device,
    Host,
    Shared,
}

/// A hint about shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum MemoryAdvice {
    /// It is mostly read, so each processor may keep a copy.
    ReadMostly = ffi::SYCL_SHIM_HINT_READ_MOSTLY,
    /// Takes `ReadMostly` back.
    NotReadMostly = ffi::SYCL_SHIM_HINT_NOT_READ_MOSTLY,
    /// It should stay on the device.
    PreferDevice = ffi::SYCL_SHIM_HINT_PREFER_DEVICE,
    /// Takes `PreferDevice` back.
    NoPreference = ffi::SYCL_SHIM_HINT_NO_PREFERENCE,
}

/// Owns one USM allocation. Dropping it frees the memory at once and may block, so its owner must
/// know that no command uses it any more.
#[derive(Debug)]
pub(crate) struct Block {
    pointer: NonNull<u8>,
    context: Arc<Context>,
    frees_at_once: bool,
}

// SAFETY: a block gives out only its address, and any thread may free it.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    /// The alignment of every block: that of SYCL's widest type, which all backends honour.
    pub(crate) const ALIGNMENT: usize = 128;

    /// Allocates `size` bytes, or gives `None` if there is no room. With `frees_at_once`, which needs
    /// OpenCL, the driver is not asked to wait for commands before it frees them.
    pub(crate) fn new(
        context: &Arc<Context>,
        device: &Device,
        kind: Kind,
        size: usize,
        frees_at_once: bool,
    ) -> Result<Option<Self>> {
        let kind = match kind {
            Kind::Device => ffi::SYCL_SHIM_USM_DEVICE,
            Kind::Host => ffi::SYCL_SHIM_USM_HOST,
            Kind::Shared => ffi::SYCL_SHIM_USM_SHARED,
        };
        // SAFETY: the handles are live.
        let pointer = get("allocate memory", std::ptr::null_mut(), |api, out| unsafe {
            api.sycl_shim_usm_allocate(
                context.raw(),
                device.raw(),
                kind,
                Self::ALIGNMENT,
                size,
                out,
            )
        });
        let pointer = match pointer {
            Err(Error::OutOfMemory { .. }) => return Ok(None),
            other => other?,
        };
        let block = NonNull::new(pointer.cast()).map(|pointer| Self {
            pointer,
            context: context.clone(),
            frees_at_once,
        });
        Ok(block.filter(|block| block.pointer.addr().get() % Self::ALIGNMENT == 0))
    }

    /// Asks Linux to back the block, of `size` bytes, with huge pages. It may decline.
    pub(crate) fn prefer_huge_pages(&self, size: usize) {
        const HUGE_PAGE: usize = 2 << 20;
        let skipped = self.pointer().align_offset(HUGE_PAGE);
        let whole = size.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if whole > 0 {
            // SAFETY: this advice changes neither the contents nor the protection of any memory.
            unsafe {
                libc::madvise(
                    self.pointer().wrapping_add(skipped).cast(),
                    whole,
                    libc::MADV_HUGEPAGE,
                )
            };
        }
    }

    pub(crate) fn pointer(&self) -> *mut u8 {
        self.pointer.as_ptr()
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let (Ok(api), Some(_pass)) =
            (loader::api(), exit::enter_or_abandon(self.pointer().cast()))
        {
            // SAFETY: the pointer came from this context, and this is its last use. A failure
            // leaves nothing to do but to leak the block.
            unsafe {
                let failure = api.sycl_shim_usm_free(
                    self.context.raw(),
                    self.pointer().cast(),
                    self.frees_at_once,
                );
                if !failure.is_null() {
                    api.sycl_shim_error_release(failure);
                }
            }
        }
    }
}
