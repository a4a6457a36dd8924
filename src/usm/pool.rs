//! The pool of a context's dropped memory.
//!
//! Fresh memory is slow to get, and freeing blocks on running commands. So dropped memory comes
//! here with its record, to be used again or freed in the background once its commands end.

use super::record::{Access, Record};
use crate::Result;
use crate::context::Context;
use crate::device::Device;
use crate::error::error;
use crate::event::Timeline;
use crate::sync::{Job, Worker, lock};
use crate::sys::{self, Kind};
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

/// The default limit is this, or an eighth of the smallest device's memory if that is less.
const DEFAULT_LIMIT: u64 = 1 << 30;
/// How many blocks, from each end of a shelf, are considered for reuse.
const CANDIDATES: usize = 4;

static JANITOR: Worker<Job> = Worker::for_jobs("oneapi-rs-free");

/// Which blocks that commands still use will do for a new allocation.
#[derive(Clone, Copy)]
pub(crate) enum Reuse<'a> {
    /// None: the host is about to write.
    Idle,
    /// Those whose commands this queue's next one would follow in any case.
    Behind(&'a Timeline),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    /// `None` for host memory.
    device: Option<Device>,
    kind: Kind,
    size: usize,
}

/// A block and the shelf that it belongs on.
pub(super) struct Slab {
    block: sys::Block,
    key: Key,
}

impl Slab {
    #[inline]
    pub(super) fn pointer(&self) -> *mut u8 {
        self.block.pointer()
    }
}

struct Entry {
    slab: Slab,
    record: Record,
    age: u64,
}

impl Entry {
    fn suits(&self, reuse: Reuse<'_>) -> bool {
        self.record.conflicts(Access::Write).all(|command| {
            matches!(reuse, Reuse::Behind(timeline) if command.precedes(timeline))
                || command.has_ended()
        })
    }

    fn free(self) {
        self.record.conflicts(Access::Write).for_each(|command| _ = command.wait());
    }
}

pub(crate) struct Pool {
    context: Arc<sys::Context>,
    stock: Mutex<Stock>,
    /// Held while evicted blocks are freed, so that a trim also waits for the janitor's.
    freeing: Mutex<()>,
}

#[derive(Default)]
struct Stock {
    /// Oldest first. No shelf is empty.
    shelves: HashMap<Key, VecDeque<Entry>>,
    evicted: Vec<Entry>,
    bytes: usize,
    limit: usize,
    clock: u64,
}

impl Stock {
    fn remove(&mut self, key: &Key, index: usize) -> Option<Entry> {
        let shelf = self.shelves.get_mut(key)?;
        let entry = shelf.remove(index)?;
        if shelf.is_empty() {
            self.shelves.remove(key);
        }
        self.bytes -= key.size;
        Some(entry)
    }

    /// Evicts the oldest blocks until at most `bytes` are left.
    fn evict_down_to(&mut self, bytes: usize) {
        while self.bytes > bytes {
            let oldest = self
                .shelves
                .iter()
                .min_by_key(|(_, shelf)| shelf[0].age)
                .map(|(key, _)| key.clone());
            let Some(entry) = oldest.and_then(|key| self.remove(&key, 0)) else { return };
            self.evicted.push(entry);
        }
    }
}

/// Rounds up so that near sizes share a shelf: by at most an eighth, and at most 2 MiB.
fn size_class(size: usize) -> usize {
    let step = ((1 << size.ilog2()) / 8).clamp(sys::Block::ALIGNMENT, 2 << 20);
    size.next_multiple_of(step)
}

impl Pool {
    pub(crate) fn of(context: &Context) -> Arc<Self> {
        context.attachment(|| {
            let eighths =
                context.get_devices().iter().map(|device| device.limits().global_memory / 8);
            let stock =
                Stock { limit: eighths.fold(DEFAULT_LIMIT, u64::min) as usize, ..Stock::default() };
            Self {
                context: context.handle().clone(),
                stock: Mutex::new(stock),
                freeing: Mutex::new(()),
            }
        })
    }

    /// At least `size` bytes, and the record of the commands that may still use them.
    pub(super) fn take(
        &self,
        device: &Device,
        kind: Kind,
        size: usize,
        reuse: Reuse<'_>,
    ) -> Result<(Slab, Record)> {
        let key = Key {
            device: (kind != Kind::Host).then(|| device.clone()),
            kind,
            size: size_class(size),
        };
        if let Some(entry) = self.reuse(&key, reuse) {
            return Ok((entry.slab, entry.record));
        }
        let fresh = |key: Key| -> Result<_> {
            let block = sys::Block::new(&self.context, device.handle(), kind, key.size)?;
            Ok(block.map(|block| (Slab { block, key }, Record::default())))
        };
        let memory = device.limits().global_memory;
        // A device may promise more than it has, and fail only when the memory is touched.
        if kind == Kind::Host || size as u64 <= memory {
            if let Some(found) = fresh(key.clone())? {
                return Ok(found);
            }
            self.trim();
            if let Some(found) = fresh(Key { size, ..key })? {
                return Ok(found);
            }
        }
        let largest = device.get_info::<crate::info::device::MaxMemAllocSize>()?;
        let kind = format!("{kind:?}").to_lowercase();
        Err(error!(
            OutOfMemory,
            "cannot allocate {size} bytes of {kind} memory for {device}, which has {memory} bytes and \
             allows {largest} in one allocation; drop other buffers or ask for less"
        ))
    }

    fn reuse(&self, key: &Key, reuse: Reuse<'_>) -> Option<Entry> {
        let mut stock = lock(&self.stock);
        let shelf = stock.shelves.get(key)?;
        // The newest are warm in the caches; the oldest are the likeliest to be idle.
        let newest = shelf.len().saturating_sub(CANDIDATES);
        let mut candidates = (newest..shelf.len()).rev().chain(0..newest.min(CANDIDATES));
        let index = candidates.find(|index| shelf[*index].suits(reuse))?;
        stock.remove(key, index)
    }

    /// Takes a dropped block. Never waits for a command.
    pub(super) fn give_back(self: &Arc<Self>, slab: Slab, mut record: Record) {
        record.prune();
        self.restock(|stock| {
            stock.clock += 1;
            let (key, entry) = (slab.key.clone(), Entry { slab, record, age: stock.clock });
            if key.size > stock.limit {
                return stock.evicted.push(entry);
            }
            stock.bytes += key.size;
            stock.shelves.entry(key).or_default().push_back(entry);
        });
    }

    /// Changes the stock, and has the janitor free what then exceeds the limit.
    fn restock(self: &Arc<Self>, change: impl FnOnce(&mut Stock)) {
        let mut stock = lock(&self.stock);
        let janitor_is_due = !stock.evicted.is_empty();
        change(&mut stock);
        let limit = stock.limit;
        stock.evict_down_to(limit);
        let call_janitor = !janitor_is_due && !stock.evicted.is_empty();
        drop(stock);
        if call_janitor {
            let pool = self.clone();
            JANITOR.run(Box::new(move || pool.free_evicted()));
        }
    }

    fn trim(&self) {
        lock(&self.stock).evict_down_to(0);
        self.free_evicted();
    }

    fn free_evicted(&self) {
        let _freeing = lock(&self.freeing);
        let evicted = std::mem::take(&mut lock(&self.stock).evicted);
        evicted.into_iter().for_each(Entry::free);
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut stock = std::mem::take(&mut *lock(&self.stock));
        stock.evict_down_to(0);
        if !stock.evicted.is_empty() {
            JANITOR.run(Box::new(|| stock.evicted.into_iter().for_each(Entry::free)));
        }
    }
}

/// The pool that keeps the memory of dropped buffers for reuse.
impl Context {
    /// The bytes that the pool holds now.
    pub fn pool_size(&self) -> usize {
        lock(&Pool::of(self).stock).bytes
    }

    /// The most bytes that the pool holds: by default 1 GiB, or an eighth of the smallest
    /// device's memory if that is less.
    pub fn pool_limit(&self) -> usize {
        lock(&Pool::of(self).stock).limit
    }

    /// Sets the most bytes that the pool holds; 0 turns it off. The excess is freed in the
    /// background, oldest first.
    pub fn set_pool_limit(&self, bytes: usize) {
        Pool::of(self).restock(|stock| stock.limit = bytes);
    }

    /// Frees all that the pool holds. Blocks until the commands that use that memory have ended.
    ///
    /// An allocation that finds no room does this by itself before it fails.
    pub fn trim_pool(&self) {
        Pool::of(self).trim();
    }
}

#[cfg(test)]
#[test]
fn size_classes_waste_little() {
    assert_eq!([1, 128, 129, 4097, 1 << 26].map(size_class), [128, 128, 256, 4608, 1 << 26]);
    assert_eq!(size_class((1 << 34) + 1), (1 << 34) + (2 << 20));
}
