//! The record of the commands that use one allocation, and its locking.
//!
//! `tests/loom` compiles this file too, so it takes its locks and atomics from `crate::sync`.

use crate::event::Command;
use crate::fork;
use crate::sync::{AtomicU8, Mutex, MutexGuard, lock};
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// What a command or the host does to an allocation. `Write` includes reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
}

/// The last write and the reads since. Any other command that used the memory ends before these.
#[derive(Clone, Default)]
pub(crate) struct Record {
    write: Option<Arc<Command>>,
    reads: SmallVec<[Arc<Command>; 2]>,
    /// The last write, kept after it has ended for the failures that its results depend on.
    producer: Option<Arc<Command>>,
}

impl Record {
    /// The commands that must end before `access` may begin.
    pub(crate) fn conflicts(&self, access: Access) -> impl Iterator<Item = &Arc<Command>> {
        let reads = if access == Access::Write { &self.reads[..] } else { &[] };
        self.write.iter().chain(reads)
    }

    /// Adds a command that was ordered after its [`conflicts`](Record::conflicts).
    fn add(&mut self, command: &Arc<Command>, access: Access) {
        if access == Access::Write {
            self.reads.clear();
            self.write = Some(command.clone());
            self.producer = Some(command.clone());
            return;
        }
        // Unordered reads pile up, so they are pruned only when the list would have to grow.
        let timeline = command.timeline();
        if timeline.in_order || self.reads.len() == self.reads.capacity() {
            self.reads.retain(|read| !read.precedes(timeline));
        }
        self.reads.push(command.clone());
    }

    /// Forgets the commands that are known to have ended.
    pub(super) fn prune(&mut self) {
        self.write.take_if(|write| write.is_over());
        self.reads.retain(|read| !read.is_over());
    }

    /// How many kinds of [`Access`], from the weakest, the host may make without waiting.
    fn allowed(&self) -> u8 {
        if self.write.is_some() { 0 } else { 1 + u8::from(self.reads.is_empty()) }
    }
}

/// A record that threads share.
pub(crate) struct SharedRecord {
    record: Mutex<Record>,
    /// What [`Record::allowed`] says, so that host access needs no lock.
    allowed: AtomicU8,
}

impl SharedRecord {
    pub(super) fn new(record: Record) -> Self {
        Self { allowed: AtomicU8::new(record.allowed()), record: Mutex::new(record) }
    }

    /// The commands that may still use the memory, and nothing about its contents.
    pub(super) fn snapshot(&self) -> Record {
        Record { producer: None, ..lock(&self.record).clone() }
    }

    /// The command whose results the memory holds.
    pub(crate) fn producer(&self) -> Option<Arc<Command>> {
        lock(&self.record).producer.clone()
    }

    /// Notes that the host has overwritten all of the memory.
    pub(crate) fn forget_producer(&self) {
        if fork::is_child() {
            return;
        }
        lock(&self.record).producer = None;
    }

    /// Blocks until the commands submitted so far no longer conflict with `access` by the host.
    #[inline]
    pub(crate) fn wait_for(&self, access: Access) {
        if self.allowed.load(Ordering::Acquire) <= access as u8 {
            self.wait_for_conflicts(access);
        }
    }

    #[cold]
    fn wait_for_conflicts(&self, access: Access) {
        // Nothing runs there, so the memory is what it was at the fork.
        if fork::is_child() {
            return;
        }
        // A failure stays with the producer, for whoever asks.
        self.snapshot().conflicts(access).for_each(|command| _ = command.wait());
        self.update(&mut lock(&self.record), Record::prune);
    }

    fn update(&self, locked: &mut Record, change: impl FnOnce(&mut Record)) {
        change(locked);
        self.allowed.store(locked.allowed(), Ordering::Release);
    }
}

/// The records that one command uses, locked from before it is ordered until it is in them.
pub(crate) struct Claim<'a>(SmallVec<[(&'a SharedRecord, MutexGuard<'a, Record>, Access); 8]>);

impl<'a> Claim<'a> {
    /// Takes one lock for each record, by address, for its strongest access.
    pub(crate) fn new(uses: impl Iterator<Item = (&'a SharedRecord, Access)>) -> Self {
        let mut uses: SmallVec<[_; 8]> = uses.collect();
        uses.sort_unstable_by_key(|(shared, access)| {
            (std::ptr::from_ref(*shared), std::cmp::Reverse(*access))
        });
        uses.dedup_by_key(|(shared, _)| std::ptr::from_ref(*shared));
        Self(uses.iter().map(|&(shared, access)| (shared, lock(&shared.record), access)).collect())
    }

    /// The commands that must end before this one may begin.
    pub(crate) fn conflicts(&self) -> impl Iterator<Item = &Arc<Command>> {
        self.0.iter().flat_map(|(_, record, access)| record.conflicts(*access))
    }

    /// The [producer](SharedRecord::producer) of `shared`, which is one of the records.
    pub(crate) fn producer(&self, shared: &SharedRecord) -> Option<Arc<Command>> {
        let address = std::ptr::from_ref(shared);
        let index = self.0.binary_search_by_key(&address, |(known, ..)| std::ptr::from_ref(*known));
        self.0[index.ok()?].1.producer.clone()
    }

    /// Records `command`, which was ordered after the conflicts, and unlocks.
    pub(crate) fn enter(mut self, command: &Arc<Command>) {
        for (shared, record, access) in &mut self.0 {
            shared.update(record, |record| record.add(command, *access));
        }
    }
}
