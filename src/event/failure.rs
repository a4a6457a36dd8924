//! The failures of a queue's commands, and who has been told of them.
//!
//! A failure holds for the data that depends on it (`lineage.rs`) until its own event *reports* it,
//! which settles it for everyone, or `Queue::wait` *tells* a thread, which settles it for that
//! thread. A download that gives it settles nothing, but the failure has then been *seen*. One that
//! is never seen is printed.

use crate::sync::{Thread, WeakList, lock};
use crate::{Error, Result, fork};
use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

/// How many of the latest failures a ledger keeps for the sake of their submitters alone.
const REMEMBERED: usize = 1024;

/// For exit, which drops nothing.
static INCIDENTS: WeakList<Incident> = WeakList::new();

/// All failures of one queue that have one message. A body can fault in a million launches, and
/// what is kept of them must not grow.
struct Incident {
    error: Error,
    tally: Mutex<Tally>,
    printed: Printed,
}

/// The messages printed for one queue. Once it is dropped, its backlog can renew an incident.
type Printed = Arc<Mutex<HashSet<String>>>;

#[derive(Default)]
struct Tally {
    /// One past the highest position of a failure.
    end: u64,
    unreported: usize,
    /// Each thread has been told of the failures below its position.
    told: HashMap<Thread, u64>,
    /// The threads that were refused a result for it, and have not been told since.
    refused: HashSet<Thread>,
    /// Those below this position have been seen, and so have all but `unseen` of the others.
    seen_below: u64,
    unseen: usize,
}

impl Incident {
    /// The error, for this thread, which is shown it for all the failures so far: by `Queue::wait`
    /// if it is `told`, and else in place of a result.
    fn show(&self, told: bool) -> Error {
        let (tally, thread) = (&mut *lock(&self.tally), Thread::current());
        (tally.seen_below, tally.unseen) = (tally.end, 0);
        match told {
            true => _ = tally.told.insert(thread, tally.end),
            false => _ = tally.refused.insert(thread),
        }
        self.error.clone()
    }

    fn print_if_unseen(&self) {
        if fork::is_child() || std::mem::take(&mut lock(&self.tally).unseen) == 0 {
            return;
        }
        let message = self.error.to_string().replace('\n', " ");
        let line =
            format!("oneapi-rs: a command failed, and nothing asked for its result: {message}\n");
        if lock(&self.printed).insert(message) {
            // Past std's lock, which a thread could hold while it waits for one of ours.
            let stderr = std::io::stderr().as_fd().try_clone_to_owned().map(std::fs::File::from);
            _ = stderr.and_then(|mut stderr| stderr.write_all(line.as_bytes()));
        }
    }
}

impl Drop for Incident {
    fn drop(&mut self) {
        self.print_if_unseen();
    }
}

pub(super) fn print_all_unseen() {
    INCIDENTS.alive().iter().for_each(|incident| incident.print_if_unseen());
}

/// The failure of one command.
pub(super) struct Failure {
    incident: Arc<Incident>,
    position: u64,
    submitter: Thread,
    reported: AtomicBool,
}

impl Failure {
    /// The error, as the result of the command's own event.
    pub(super) fn report(&self) -> Error {
        let mut tally = lock(&self.incident.tally);
        if !self.reported.swap(true, Ordering::Relaxed) {
            tally.unreported -= 1;
            tally.unseen = tally.unseen.saturating_sub((self.position >= tally.seen_below).into());
        }
        self.incident.error.clone()
    }

    fn is_reported(&self) -> bool {
        self.reported.load(Ordering::Relaxed)
    }
}

/// Says that some data depends on a failure.
#[derive(Clone)]
pub(super) struct Mark {
    failure: Arc<Failure>,
    /// Whether it also stands for earlier failures of the same incident.
    merged: bool,
}

impl Mark {
    pub(super) fn of(failure: &Arc<Failure>) -> Self {
        Self { failure: failure.clone(), merged: false }
    }

    /// One mark for all of `marks`, with the first one's error. It stays settled for the threads that
    /// have been told of them all, and nothing can settle it for others.
    pub(super) fn folded(marks: &[Self]) -> Option<Self> {
        let Failure { incident, submitter, .. } = &*marks.first()?.failure;
        let mut told = lock(&incident.tally).told.clone();
        told.retain(|thread, _| marks.iter().all(|mark| mark.is_told(thread)));
        let tally = Mutex::new(Tally { told, ..Tally::default() });
        let incident = Arc::new(Incident {
            error: incident.error.clone(),
            tally,
            printed: Printed::default(),
        });
        let failure =
            Failure { incident, position: 0, submitter: *submitter, reported: false.into() };
        Some(Self::of(&Arc::new(failure)))
    }

    fn is_told(&self, thread: &Thread) -> bool {
        let Failure { incident, position, .. } = &*self.failure;
        lock(&incident.tally).told.get(thread).is_some_and(|end| position < end)
    }

    /// Whether events have reported all that it stands for.
    pub(super) fn is_reported(&self) -> bool {
        match self.merged {
            true => lock(&self.failure.incident.tally).unreported == 0,
            false => self.failure.is_reported(),
        }
    }

    /// Takes in `other` if that has the same failure or, with `alike`, the same incident.
    pub(super) fn absorb(&mut self, other: &Self, alike: bool) -> bool {
        let same = Arc::ptr_eq(&self.failure, &other.failure);
        let absorbs = same || alike && Arc::ptr_eq(&self.failure.incident, &other.failure.incident);
        if absorbs {
            self.merged |= other.merged || !same;
            if other.failure.position > self.failure.position {
                self.failure = other.failure.clone();
            }
        }
        absorbs
    }

    /// The failure, unless it is settled for one of `readers`.
    pub(super) fn check(&self, readers: &[Thread]) -> Result<()> {
        if self.is_reported() || readers.iter().any(|reader| self.is_told(reader)) {
            return Ok(());
        }
        Err(self.failure.incident.show(false).and(
            "this result depends on that command; to read it all the same, first take the error from \
             its event or from `Queue::wait` on its queue; to start afresh, overwrite the whole buffer",
        ))
    }
}

/// The failures that one queue's `wait` may still have to tell of.
#[derive(Default)]
pub(super) struct Ledger {
    incidents: WeakList<Incident>,
    entries: Mutex<Entries>,
    printed: Printed,
}

#[derive(Default)]
struct Entries {
    /// Each with whether some thread has been told. Then it is due only to its submitter.
    due: Vec<(Arc<Failure>, bool)>,
    /// The queue has been dropped, so nobody can ask.
    closed: bool,
}

impl Ledger {
    pub(super) fn add(&self, position: u64, submitter: Thread, error: Error) -> Arc<Failure> {
        let (message, mut entries) = (error.to_string(), lock(&self.entries));
        let known =
            self.incidents.alive().into_iter().find(|known| known.error.to_string() == message);
        let incident = known.unwrap_or_else(|| {
            let printed = self.printed.clone();
            let incident = Arc::new(Incident { error, tally: Mutex::default(), printed });
            [&self.incidents, &INCIDENTS].iter().for_each(|list| list.push(&incident));
            incident
        });
        let mut tally = lock(&incident.tally);
        tally.end = tally.end.max(position + 1);
        tally.unreported += 1;
        tally.unseen += usize::from(position >= tally.seen_below);
        drop(tally);

        let failure = Arc::new(Failure { incident, position, submitter, reported: false.into() });
        if !entries.closed {
            if entries.due.len() == entries.due.capacity() {
                prune(&mut entries.due);
            }
            entries.due.push((failure.clone(), false));
        }
        failure
    }

    /// Tells this thread of the failures that no event has reported: those of which no thread has
    /// been told, those of its own commands, and those for which it was refused a result.
    pub(super) fn tell(&self) -> Result<()> {
        let (thread, mut entries) = (Thread::current(), lock(&self.entries));
        entries.due.sort_by_key(|(failure, _)| failure.position);
        let mut incidents = Vec::<Arc<Incident>>::new();
        entries.due.retain_mut(|(failure, told)| {
            let (open, own) = (!failure.is_reported(), failure.submitter == thread);
            let listed = incidents.iter().any(|known| Arc::ptr_eq(known, &failure.incident));
            if open && (!std::mem::replace(told, true) || own) && !listed {
                incidents.push(failure.incident.clone());
            }
            open && !own
        });
        for incident in self.incidents.alive() {
            let tally = &mut *lock(&incident.tally);
            let listed = incidents.iter().any(|known| Arc::ptr_eq(known, &incident));
            if tally.refused.remove(&thread) && tally.unreported > 0 && !listed {
                incidents.push(incident.clone());
            }
        }
        let errors = incidents.iter().map(|incident| incident.show(true));
        errors.reduce(|first, later| first.and(&format!("also, {later}"))).map_or(Ok(()), Err)
    }

    pub(super) fn close(&self) {
        *lock(&self.entries) = Entries { due: Vec::new(), closed: true };
    }
}

/// Keeps the list short. A failure that nothing else can reach will stay unreported, so it makes
/// later ones like it needless.
fn prune(due: &mut Vec<(Arc<Failure>, bool)>) {
    due.sort_by_key(|(failure, _)| failure.position);
    let (mut kinds, mut left) = (HashSet::new(), due.len());
    due.retain(|(failure, told)| {
        left -= 1;
        let submitter = (left < REMEMBERED).then_some(failure.submitter);
        let kind = (Arc::as_ptr(&failure.incident), *told, submitter);
        // In this order: once nothing else holds the failure, nothing can report it.
        let is_orphan = Arc::strong_count(failure) == 1;
        !failure.is_reported() && (!is_orphan || kinds.insert(kind))
    });
    due.reserve(due.len());
}
