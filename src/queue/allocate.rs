//! Allocating buffers.

use super::{Queue, attempt};
use crate::Result;
use crate::buffer::{Buffer, DeviceBuffer, HostBuffer, SharedBuffer};
use crate::error::error;
use crate::event::Pending;
use crate::sync::lock;
use crate::sys::Kind;
use crate::usm::{Access, Allocation, MemoryKind, Reuse};
use bytemuck::Pod;
use std::alloc::Layout;
use std::sync::Arc;

/// In bytes; see [`Queue::zeros`].
const SHEET: usize = 4096;

/// The layout of `len` elements, if the address space can hold them.
pub(crate) fn layout_of<T>(len: usize) -> Result<Layout> {
    Layout::array::<T>(len).map_err(|_| {
        let name = std::any::type_name::<T>();
        error!(
            OutOfMemory,
            "cannot allocate {len} elements of {name}: their size overflows the address space"
        )
    })
}

impl Queue {
    /// A zeroed buffer in the device's memory.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room, even with the pool emptied.
    pub fn alloc_device<T: Pod>(&self, len: usize) -> Result<Pending<DeviceBuffer<T>>> {
        self.alloc(len)
    }

    /// A zeroed buffer in pinned host memory.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room, even with the pool emptied.
    pub fn alloc_host<T: Pod>(&self, len: usize) -> Result<Pending<HostBuffer<T>>> {
        self.alloc(len)
    }

    /// A zeroed buffer that migrates between the host and the device.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let queue = Queue::try_new()?;
    /// let mut numbers = queue.alloc_shared::<u32>(3)?.wait()?;
    /// numbers[0] = 1;
    /// queue.fill(&mut numbers.view_mut(1..), 2)?;
    /// assert_eq!(numbers[..], [1, 2, 2]); // Waits for the fill.
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room, even with the pool emptied.
    pub fn alloc_shared<T: Pod>(&self, len: usize) -> Result<Pending<SharedBuffer<T>>> {
        self.alloc(len)
    }

    /// A zeroed buffer with the element type, kind and length of `other`.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room, even with the pool emptied.
    pub fn alloc_like<T: Pod, K: MemoryKind>(
        &self,
        other: &Buffer<T, K>,
    ) -> Result<Pending<Buffer<T, K>>> {
        self.alloc(other.len())
    }

    /// A device buffer of `len` copies of `value`.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room, even with the pool emptied.
    pub fn alloc_filled<T: Pod>(&self, len: usize, value: T) -> Result<DeviceBuffer<T>> {
        // SAFETY: the fill covers the buffer, and all later uses follow it, as in `upload`.
        let mut buffer = unsafe { self.alloc_uninit(len) }?;
        self.fill(&mut buffer, value)?;
        Ok(buffer)
    }

    /// A buffer that is not zeroed. Submits no command.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room, even with the pool emptied.
    ///
    /// # Safety
    /// Each element must be written before a command or the host reads it. A deref reads all.
    pub unsafe fn alloc_uninit<T: Pod, K: MemoryKind>(&self, len: usize) -> Result<Buffer<T, K>> {
        let allocation =
            self.allocate(K::__KIND, layout_of::<T>(len)?, Reuse::Behind(&self.inner.timeline))?;
        // SAFETY: the allocation has this kind and length, and the caller writes before reading.
        Ok(unsafe { Buffer::new(allocation, len) })
    }

    fn alloc<T: Pod, K: MemoryKind>(&self, len: usize) -> Result<Pending<Buffer<T, K>>> {
        // SAFETY: `Pending` gives the buffer out only after it has been zeroed.
        let mut buffer = unsafe { self.alloc_uninit::<T, K>(len) }?;
        let event = self.fill(&mut buffer.view_mut(..).cast::<u8>()?, 0)?;
        Ok(Pending::new(event, || buffer))
    }

    /// Uninitialised device memory for `len` values of this size and alignment.
    pub(crate) fn scratch(
        &self,
        (size, align): (usize, usize),
        len: usize,
    ) -> Result<Arc<Allocation>> {
        let layout = Layout::from_size_align(size.saturating_mul(len), align).map_err(|_| {
            error!(OutOfMemory, "cannot allocate {len} values of {size} bytes: their size overflows the address space")
        })?;
        self.allocate(Kind::Device, layout, Reuse::Behind(&self.inner.timeline))
    }

    fn allocate(&self, kind: Kind, layout: Layout, reuse: Reuse<'_>) -> Result<Arc<Allocation>> {
        let allocation =
            Allocation::new(&self.inner.pool, &self.inner.device, kind, layout, reuse)?;
        attempt::adopt(&allocation);
        Ok(allocation)
    }

    /// Uninitialised pinned memory that the host may write at once.
    pub(crate) fn staging(&self, layout: Layout) -> Result<Arc<Allocation>> {
        let staging = self.allocate(Kind::Host, layout, Reuse::Idle)?;
        staging.record.wait_for(Access::Write);
        Ok(staging)
    }

    /// `size` zeroed bytes of pinned memory, at this offset, for a command to have in its payload.
    ///
    /// Small ones are cut from a sheet, which returns to the pool when all of them are dropped.
    pub(crate) fn zeros(&self, size: usize) -> Result<(Arc<Allocation>, usize)> {
        let size = size.next_multiple_of(8);
        if size > SHEET / 8 {
            return Ok((self.stage(&[0], size)?, 0));
        }
        if let Some((sheet, used)) = &mut *lock(&self.inner.sheet)
            && *used + size <= SHEET
        {
            return Ok((sheet.clone(), std::mem::replace(used, *used + size)));
        }
        let sheet = self.stage(&[0], SHEET)?;
        let _full = lock(&self.inner.sheet).replace((sheet.clone(), size));
        Ok((sheet, 0))
    }

    /// Pinned memory that holds `count` copies of `bytes`.
    pub(crate) fn stage(&self, bytes: &[u8], count: usize) -> Result<Arc<Allocation>> {
        let total = bytes.len() * count;
        let staging = self.staging(layout_of::<u8>(total)?)?;
        let start = staging.pointer();
        // SAFETY: `staging` has `total` bytes, which nothing else uses. Each later copy repeats
        // what is already filled into the space behind it.
        unsafe {
            let mut filled = bytes.len().min(total);
            start.copy_from_nonoverlapping(bytes.as_ptr(), filled);
            while filled < total {
                let size = filled.min(total - filled);
                start.add(filled).copy_from_nonoverlapping(start, size);
                filled += size;
            }
        }
        Ok(staging)
    }
}
