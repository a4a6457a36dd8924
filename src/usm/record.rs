//! The record of the commands that use one allocation.

use crate::event::Command;
use smallvec::SmallVec;
use std::sync::Arc;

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
}

impl Record {
    /// The commands that must end before `access` may begin.
    pub(crate) fn conflicts(&self, access: Access) -> impl Iterator<Item = &Arc<Command>> {
        let reads = if access == Access::Write { &self.reads[..] } else { &[] };
        self.write.iter().chain(reads)
    }

    /// Adds a command that was ordered after its [`conflicts`](Record::conflicts).
    pub(crate) fn add(&mut self, command: &Arc<Command>, access: Access) {
        if access == Access::Write {
            self.reads.clear();
            self.write = Some(command.clone());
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
        self.write.take_if(|write| write.is_finished());
        self.reads.retain(|read| !read.is_finished());
    }

    /// The strongest access that the host may make without waiting.
    pub(super) fn allows(&self) -> Option<Access> {
        self.write.is_none().then_some(if self.reads.is_empty() {
            Access::Write
        } else {
            Access::Read
        })
    }
}
