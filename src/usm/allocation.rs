//! One allocation and the record that guards it.

use super::pool::{Pool, Reuse, Slab};
use super::record::{Access, Record};
use crate::Result;
use crate::device::Device;
use crate::event::Command;
use crate::sync::lock;
use crate::sys::{self, Kind};
use smallvec::SmallVec;
use std::alloc::Layout;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

/// Memory that commands can use.
///
/// Invariant: each unfinished command that touches the memory is in `record`, or ends before one
/// that is. Dropping hands both to the pool, which frees or reuses nothing ahead of the record.
pub(crate) struct Allocation {
    /// `None` for 0 bytes, which the runtime cannot allocate.
    slab: Option<Slab>,
    alignment: usize,
    pool: Arc<Pool>,
    kind: Kind,
    device: Device,
    record: Mutex<Record>,
    /// What [`Record::allows`] says, as a [`rank`], so that host access needs no lock.
    allows: AtomicU8,
    /// Whether a buffer or image of the user's holds it.
    owned: AtomicBool,
}

fn rank(access: Option<Access>) -> u8 {
    access.map_or(0, |access| access as u8 + 1)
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
            allows: AtomicU8::new(rank(record.allows())),
            record: Mutex::new(record),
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
        let record = lock(&self.record).clone();
        self.pool.dispose(&record, memory);
    }

    pub(crate) fn lock(&self) -> RecordGuard<'_> {
        RecordGuard { record: lock(&self.record), allows: &self.allows }
    }

    /// Blocks until the commands submitted so far no longer conflict with `access` by the host.
    #[inline]
    pub(crate) fn wait_for(&self, access: Access) {
        if self.allows.load(Ordering::Acquire) < rank(Some(access)) {
            self.wait_for_conflicts(access);
        }
    }

    #[cold]
    fn wait_for_conflicts(&self, access: Access) {
        let conflicts: SmallVec<[_; 4]> = self.lock().conflicts(access).cloned().collect();
        // A failure is not ours to report: the command's event or `Queue::wait` does that.
        conflicts.iter().for_each(|command| _ = command.wait());
        self.lock().update(Record::prune);
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(slab) = self.slab.take() {
            let record = std::mem::take(&mut *lock(&self.record));
            self.pool.give_back(slab, record);
        }
    }
}

/// An allocation's record, locked.
pub(crate) struct RecordGuard<'a> {
    record: MutexGuard<'a, Record>,
    allows: &'a AtomicU8,
}

impl RecordGuard<'_> {
    pub(crate) fn conflicts(&self, access: Access) -> impl Iterator<Item = &Arc<Command>> {
        self.record.conflicts(access)
    }

    pub(crate) fn add(&mut self, command: &Arc<Command>, access: Access) {
        self.update(|record| record.add(command, access));
    }

    fn update(&mut self, change: impl FnOnce(&mut Record)) {
        change(&mut self.record);
        self.allows.store(rank(self.record.allows()), Ordering::Release);
    }
}
