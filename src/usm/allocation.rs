//! One allocation and the record that guards it.

use super::pool::{Pool, Reuse, Slab};
use super::record::{Record, SharedRecord};
use crate::Result;
use crate::device::Device;
use crate::sys::{self, Kind};
use std::alloc::Layout;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Memory that commands can use.
///
/// Invariant: each unfinished command that touches the memory is in `record`, or ends before one
/// that is, or has the allocation to itself in its payload.
/// Dropping hands both to the pool, which frees or reuses nothing ahead of the record.
pub(crate) struct Allocation {
    /// `None` for 0 bytes, which the runtime cannot allocate.
    slab: Option<Slab>,
    alignment: usize,
    pool: Arc<Pool>,
    kind: Kind,
    device: Device,
    pub(crate) record: SharedRecord,
    /// Whether a buffer or image of the user's holds it.
    owned: AtomicBool,
}

impl Allocation {
    /// Uninitialised memory for `layout`.
    pub(crate) fn new(
        pool: &Arc<Pool>,
        device: &Device,
        kind: Kind,
        layout: Layout,
        reuse: Reuse<'_>,
    ) -> Result<Arc<Self>> {
        // Backends ignore or refuse large alignments, so those are met by padding.
        let padding = layout.align().saturating_sub(sys::Block::ALIGNMENT);
        let (slab, record) = match layout.size() {
            0 => (None, Record::default()),
            size => pool
                .take(device, kind, size + padding, reuse)
                .map(|(slab, record)| (Some(slab), record))?,
        };
        Ok(Arc::new(Self {
            slab,
            alignment: layout.align(),
            pool: pool.clone(),
            kind,
            device: device.clone(),
            record: SharedRecord::new(record),
            owned: AtomicBool::new(false),
        }))
    }

    /// The first byte. Aligned and not null, even for 0 bytes.
    #[inline]
    pub(crate) fn pointer(&self) -> *mut u8 {
        let mask = self.alignment - 1;
        match &self.slab {
            Some(slab) => slab.pointer().map_addr(|address| (address + mask) & !mask),
            None => std::ptr::without_provenance_mut(self.alignment),
        }
    }

    pub(crate) fn kind(&self) -> Kind {
        self.kind
    }

    /// If not, then nobody can be using it on the host, now or later.
    pub(crate) fn is_owned(&self) -> bool {
        self.owned.load(Ordering::Acquire)
    }

    pub(crate) fn set_owned(&self, owned: bool) {
        self.owned.store(owned, Ordering::Release);
    }

    pub(crate) fn is_from(&self, pool: &Arc<Pool>) -> bool {
        Arc::ptr_eq(&self.pool, pool)
    }

    /// The one device that can reach the memory, or `None` if all of the context's can.
    pub(crate) fn owner(&self) -> Option<&Device> {
        (self.kind != Kind::Host).then_some(&self.device)
    }

    /// Has `memory`, which this allocation stands for, dropped once the commands so far have ended.
    pub(crate) fn dispose(&self, memory: impl Send + 'static) {
        self.pool.dispose(&self.record.snapshot(), memory);
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(slab) = self.slab.take() {
            self.pool.give_back(slab, self.record.snapshot());
        }
    }
}
