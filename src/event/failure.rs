//! The failures of a queue's commands, and who has been told of them.

use crate::sync::lock;
use crate::{Error, Result};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

pub(super) struct Failure {
    position: u64,
    error: Error,
    reported: AtomicBool,
}

impl Failure {
    /// The error, for the user. [`Ledger::take`] will not repeat it.
    pub(super) fn report(&self) -> Error {
        self.reported.store(true, Ordering::Relaxed);
        self.error.clone()
    }

    fn is_reported(&self) -> bool {
        self.reported.load(Ordering::Relaxed)
    }
}

/// The failures that `Queue::wait` may still have to report.
#[derive(Default)]
pub(super) struct Ledger(Mutex<Vec<Arc<Failure>>>);

impl Ledger {
    pub(super) fn add(&self, position: u64, error: Error) -> Arc<Failure> {
        let failure = Arc::new(Failure { position, error, reported: AtomicBool::new(false) });
        let mut failures = lock(&self.0);
        // Keeps the list short. Of the failures that only this list can still reach, and that so
        // will stay unreported, all but the first are of no use.
        if failures.len() == failures.capacity() {
            failures.retain(|failure| !failure.is_reported());
            let orphans = failures
                .iter()
                .filter(|failure| Arc::strong_count(failure) == 1 && !failure.is_reported());
            if let Some(first) = orphans.map(|failure| failure.position).min() {
                failures.retain(|failure| failure.position <= first);
            }
        }
        failures.push(failure.clone());
        failure
    }

    /// Reports the first failure that no event has, and forgets the rest.
    pub(super) fn take(&self) -> Result<()> {
        let failures = std::mem::take(&mut *lock(&self.0));
        let unreported = failures.iter().filter(|failure| !failure.is_reported());
        unreported
            .min_by_key(|failure| failure.position)
            .map_or(Ok(()), |first| Err(first.report()))
    }
}
