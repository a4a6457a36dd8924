//! One allocation and the record that guards it.

use super::pool::{Pool, Reuse, Slab};
use super::record::{Record, SharedRecord};
use crate::device::Device;
use crate::sys::{self, Kind};
use crate::{Result, fork};
use std::alloc::Layout;
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

/// Memory that commands can use.
///
/// Invariant: each unfinished command that touches the memory is in `record`, or ends before one
/// that is, or keeps the allocation in its payload and has a part of it to itself.
/// Dropping hands both to the pool, which frees or reuses nothing ahead of the record.
pub(crate) struct Allocation {
    /// `None` for 0 bytes, which the runtime cannot allocate.
    slab: Option<Slab>,
    align: usize,
    /// The bytes that are in use.
    size: AtomicUsize,
    pool: Arc<Pool>,
    kind: Kind,
    device: Device,
    pub(crate) record: SharedRecord,
    /// Whether a buffer or image of the user's holds it.
    owned: AtomicBool,
    label: OnceLock<Label>,
}

/// What the user knows an allocation as.
#[derive(Clone, Copy)]
pub(crate) enum Label {
    /// With its element's type and size, and its length at first.
    Buffer(&'static str, usize, usize),
    /// With its format's type, and its sides followed by zeros.
    Image(&'static str, [usize; 3]),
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
        fork::refuse_child()?;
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
            align: layout.align(),
            size: AtomicUsize::new(layout.size()),
            pool: pool.clone(),
            kind,
            device: device.clone(),
            record: SharedRecord::new(record),
            owned: AtomicBool::new(false),
            label: OnceLock::new(),
        }))
    }

    /// The first byte. Aligned and not null, even for 0 bytes.
    #[inline]
    pub(crate) fn pointer(&self) -> *mut u8 {
        let mask = self.align - 1;
        match &self.slab {
            Some(slab) => slab.pointer().map_addr(|address| (address + mask) & !mask),
            None => std::ptr::without_provenance_mut(self.align),
        }
    }

    pub(crate) fn kind(&self) -> Kind {
        self.kind
    }

    /// If not, then nobody can be using it on the host, now or later.
    pub(crate) fn is_owned(&self) -> bool {
        self.owned.load(Ordering::Acquire)
    }

    /// Notes that the user holds it, as `label`.
    pub(crate) fn own(&self, label: Label) {
        self.label.get_or_init(|| label);
        self.owned.store(true, Ordering::Release);
    }

    pub(crate) fn disown(&self) {
        self.owned.store(false, Ordering::Release);
    }

    /// The bytes that were asked for.
    pub(crate) fn size(&self) -> usize {
        self.size.load(Ordering::Relaxed)
    }

    /// Leaves the bytes from `size` on unused, before the user gets it.
    pub(crate) fn truncate(&self, size: usize) {
        self.size.fetch_min(size, Ordering::Relaxed);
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
        if fork::is_child() {
            return std::mem::forget(memory);
        }
        self.pool.dispose(&self.record.snapshot(), memory);
    }
}

/// As in `a device buffer of 8 f32`.
impl fmt::Display for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = format!("{:?}", self.kind).to_lowercase();
        match self.label.get() {
            Some(Label::Buffer(element, size, len)) => {
                write!(
                    f,
                    "a {kind} buffer of {} {element}",
                    self.size().checked_div(*size).unwrap_or(*len)
                )
            }
            Some(Label::Image(format, sides)) => {
                let sides: Vec<_> = sides.iter().filter(|side| **side > 0).collect();
                write!(f, "an image of {sides:?} {}", format.rsplit("::").next().unwrap_or(format))
            }
            None => write!(f, "{} bytes of {kind} memory", self.size()),
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(slab) = self.slab.take().filter(|_| !fork::is_child()) {
            self.pool.give_back(slab, self.record.snapshot());
        }
    }
}
