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
    /// Those below this position have been seen, and so have all but `unseen` of the others.
    seen_below: u64,
    unseen: usize,
}

impl Incident {
    /// The error, for a user who is shown it for all the failures so far.
    fn show(&self, told: Option<Thread>) -> Error {
        let tally = &mut *lock(&self.tally);
        (tally.seen_below, tally.unseen) = (tally.end, 0);
        tally.told.extend(told.map(|thread| (thread, tally.end)));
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
        let Failure { incident, position, .. } = &*self.failure;
        let is_told =
            |reader| lock(&incident.tally).told.get(reader).is_some_and(|end| position < end);
        if self.is_reported() || readers.iter().any(is_told) {
            return Ok(());
        }
        Err(incident.show(None).and(
            "this result depends on that command; to read it all the same, first take the error from \
             its event or from `Queue::wait`",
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
    /// been told, and those of its own commands.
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
        let errors = incidents.iter().map(|incident| incident.show(Some(thread)));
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
