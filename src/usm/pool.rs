//! The pool of a context's dropped memory.
//!
//! Fresh memory is slow to get, and freeing blocks on running commands. So dropped memory comes
//! here with its record, to be used again or freed in the background once its commands end.

use super::record::{Access, Record};
use crate::context::Context;
use crate::device::Device;
use crate::error::error;
use crate::event::{Command, Timeline};
use crate::sync::{JANITOR, WeakList, lock};
use crate::sys::{self, Kind};
use crate::{Error, Result, fork};
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

/// The default limit is this, or an eighth of the smallest device's memory if that is less.
const DEFAULT_LIMIT: u64 = 1 << 30;
/// How many blocks, from each end of a shelf, are considered for reuse.
const CANDIDATES: usize = 4;

/// All pools, for work that finds no room under a limit of the process.
static POOLS: WeakList<Pool> = WeakList::new();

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
    fn into_evicted(self) -> Arc<Evicted> {
        Evicted::new(&self.record, self.slab)
    }

    fn suits(&self, reuse: Reuse<'_>) -> bool {
        self.record.conflicts(Access::Write).all(|command| {
            matches!(reuse, Reuse::Behind(timeline) if command.precedes(timeline))
                || command.has_ended()
        })
    }
}

/// Memory on its way to being freed: by the janitor once its commands end, or by a trim.
struct Evicted {
    commands: Vec<Arc<Command>>,
    memory: Mutex<Option<Box<dyn Send>>>,
}

impl Evicted {
    fn new(record: &Record, memory: impl Send + 'static) -> Arc<Self> {
        let commands = record.conflicts(Access::Write).cloned().collect();
        Arc::new(Self { commands, memory: Mutex::new(Some(Box::new(memory))) })
    }

    /// Blocks until the memory is freed, here or by another thread. A lost command keeps it.
    fn free(&self) {
        self.commands.iter().for_each(|command| _ = command.wait());
        let mut memory = lock(&self.memory);
        if self.commands.iter().all(|command| command.is_over()) {
            *memory = None;
        } else {
            std::mem::forget(memory.take());
        }
    }

    /// The janitor serves all contexts, so it is given only what it need not wait for.
    fn free_in_background(self: Arc<Self>) {
        match self.commands.iter().rfind(|command| !command.is_concluded()).cloned() {
            Some(command) => command.then(|| self.free_in_background()),
            None => JANITOR.run(move || self.free()),
        }
    }
}

pub(crate) struct Pool {
    context: Arc<sys::Context>,
    /// All of these can reach host memory.
    devices: Vec<Device>,
    stock: Mutex<Stock>,
}

#[derive(Default)]
struct Stock {
    /// Oldest first. No shelf is empty.
    shelves: HashMap<Key, VecDeque<Entry>>,
    evicted: Vec<Weak<Evicted>>,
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

    fn remove_oldest(&mut self) -> Option<Entry> {
        let (key, _) = self.shelves.iter().min_by_key(|(_, shelf)| shelf[0].age)?;
        self.remove(&key.clone(), 0)
    }

    /// Lists `extra` as evicted, and the oldest blocks until at most `bytes` are left.
    fn shed(&mut self, extra: Option<Arc<Evicted>>, bytes: usize) -> Vec<Arc<Evicted>> {
        let excess = std::iter::from_fn(|| (self.bytes > bytes).then(|| self.remove_oldest())?);
        let leaving: Vec<_> = extra.into_iter().chain(excess.map(Entry::into_evicted)).collect();
        if self.evicted.len() + leaving.len() > self.evicted.capacity() {
            self.evicted.retain(|evicted| evicted.strong_count() > 0);
        }
        self.evicted.extend(leaving.iter().map(Arc::downgrade));
        leaving
    }
}

/// Rounds up so that near sizes share a shelf: by at most an eighth, and at most 2 MiB.
fn size_class(size: usize) -> usize {
    let step = ((1 << size.ilog2()) / 8).clamp(sys::Block::ALIGNMENT, 2 << 20);
    size.next_multiple_of(step)
}

impl Pool {
    pub(crate) fn of(context: &Context) -> Arc<Self> {
        // The attachment is itself an `Arc`, because `POOLS` must point to it.
        context.attachment(|| Self::new(context)).clone()
    }

    fn new(context: &Context) -> Arc<Self> {
        let eighths = context.get_devices().iter().map(|device| device.limits().global_memory / 8);
        let stock =
            Stock { limit: eighths.fold(DEFAULT_LIMIT, u64::min) as usize, ..Stock::default() };
        let (context, devices) = (context.handle().clone(), context.get_devices().to_vec());
        let pool = Arc::new(Self { context, devices, stock: Mutex::new(stock) });
        if !fork::is_child() {
            POOLS.push(&pool);
            sys::relieve_with(|| POOLS.alive().iter().for_each(|pool| pool.trim()));
        }
        pool
    }

    /// At least `size` bytes, and the record of the commands that may still use them.
    pub(super) fn take(
        &self,
        device: &Device,
        kind: Kind,
        size: usize,
        reuse: Reuse<'_>,
    ) -> Result<(Slab, Record)> {
        let users = if kind == Kind::Host { &self.devices } else { std::slice::from_ref(device) };
        let is_too_large = |user: &&Device| {
            user.quirks().grants_too_much && size as u64 > user.limits().largest_allocation
        };
        if let Some(user) = users.iter().find(is_too_large) {
            return Err(no_room(user, kind, size, "use several smaller buffers"));
        }
        let key = Key {
            device: (kind != Kind::Host).then(|| device.clone()),
            kind,
            size: size_class(size),
        };
        if let Some(entry) = self.reuse(&key, reuse) {
            return Ok((entry.slab, entry.record));
        }
        let fresh = |key: Key| -> Result<_> {
            let on_host = kind == Kind::Shared && device.quirks().shared_memory_deadlocks;
            let real = if on_host { Kind::Host } else { kind };
            let at_once = device.quirks().waiting_free_crashes;
            let block = sys::Block::new(&self.context, device.handle(), real, key.size, at_once)?;
            // A CPU device's memory is ordinary memory, and is first touched by a command.
            block
                .iter()
                .filter(|_| device.is_cpu())
                .for_each(|block| block.prefer_huge_pages(key.size));
            Ok(block.map(|block| (Slab { block, key }, Record::default())))
        };
        // A device may promise more than it has, and fail only when the memory is touched.
        if kind == Kind::Host || size as u64 <= device.limits().global_memory {
            if let Some(found) = fresh(key.clone())? {
                return Ok(found);
            }
            self.trim();
            if let Some(found) = fresh(Key { size, ..key })? {
                return Ok(found);
            }
        }
        Err(no_room(device, kind, size, &sys::memory_advice("drop other buffers or ask for less")))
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
    pub(super) fn give_back(&self, slab: Slab, mut record: Record) {
        record.prune();
        let mut stock = lock(&self.stock);
        stock.clock += 1;
        let (key, entry) = (slab.key.clone(), Entry { slab, record, age: stock.clock });
        let limit = stock.limit;
        if key.size > limit {
            return evict(stock, Some(entry.into_evicted()), limit);
        }
        stock.bytes += key.size;
        stock.shelves.entry(key).or_default().push_back(entry);
        evict(stock, None, limit);
    }

    /// Has `memory`, which is not the pool's to reuse, dropped once the commands of `record` end.
    pub(super) fn dispose(&self, record: &Record, memory: impl Send + 'static) {
        evict(lock(&self.stock), Some(Evicted::new(record, memory)), usize::MAX);
    }

    /// Memory may be short, so this starts no thread.
    fn trim(&self) {
        let mut stock = lock(&self.stock);
        let (_leaving, evicted) = (stock.shed(None, 0), stock.evicted.clone());
        drop(stock);
        evicted.iter().filter_map(Weak::upgrade).for_each(|evicted| evicted.free());
    }
}

fn no_room(device: &Device, kind: Kind, size: usize, advice: &str) -> Error {
    let (kind, limits) = (format!("{kind:?}").to_lowercase(), device.limits());
    error!(
        OutOfMemory,
        "cannot allocate {size} bytes of {kind} memory for {device}, which has {} bytes and allows {} in \
         one allocation; {advice}",
        limits.global_memory,
        limits.largest_allocation
    )
}

/// Has `extra` freed in the background, and the oldest blocks until at most `bytes` are left.
fn evict(mut stock: MutexGuard<'_, Stock>, extra: Option<Arc<Evicted>>, bytes: usize) {
    let leaving = stock.shed(extra, bytes);
    drop(stock);
    leaving.into_iter().for_each(Evicted::free_in_background);
}

impl Drop for Pool {
    fn drop(&mut self) {
        if fork::is_child() {
            return;
        }
        evict(lock(&self.stock), None, 0);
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
        let pool = Pool::of(self);
        let mut stock = lock(&pool.stock);
        stock.limit = bytes;
        evict(stock, None, bytes);
    }

    /// Frees all that the pool holds, and dropped images. Blocks until the commands that use that
    /// memory have ended.
    ///
    /// An allocation, a download or a build that finds no room does this by itself before it fails.
    pub fn trim_pool(&self) {
        Pool::of(self).trim();
    }

    /// An empty vector with room for `len` elements, for which the pool is trimmed if need be: it
    /// holds host memory too. `action` completes "cannot …".
    pub(crate) fn vector_for<T>(&self, action: &str, len: usize) -> Result<Vec<T>> {
        let mut vector = Vec::new();
        vector
            .try_reserve_exact(len)
            .or_else(|_| {
                self.trim_pool();
                vector.try_reserve_exact(len)
            })
            .map_err(|cause| {
                let advice = sys::memory_advice("drop other buffers or take fewer at a time");
                error!(OutOfMemory, "cannot {action} {len} elements: {cause}; {advice}")
            })?;
        Ok(vector)
    }
}

#[cfg(test)]
#[test]
fn size_classes_waste_little() {
    assert_eq!([1, 128, 129, 4097, 1 << 26].map(size_class), [128, 128, 256, 4608, 1 << 26]);
    assert_eq!(size_class((1 << 34) + 1), (1 << 34) + (2 << 20));
}

/// The runtime's own `free` waits for some commands, which would hide a mistake here.
#[cfg(test)]
#[test]
fn memory_is_freed_only_after_its_commands() -> Result<()> {
    use crate::buffer::sealed::Memory;
    use crate::event::Event;
    struct Witness(Event, std::sync::mpsc::Sender<bool>);
    impl Drop for Witness {
        fn drop(&mut self) {
            _ = self.1.send(self.0.command().has_ended());
        }
    }
    let queue = crate::queue::Queue::try_new()?;
    let mut buffer = queue.alloc_device::<u8>(64 << 20)?.wait()?;
    let (sender, receiver) = std::sync::mpsc::channel();
    let last = (0..30).try_fold(queue.barrier()?, |_, byte| queue.fill(&mut buffer, byte))?;
    buffer.__region().allocation.dispose(Witness(last, sender));
    assert_eq!(receiver.recv(), Ok(true));
    Ok(())
}
