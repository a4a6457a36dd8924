//! Who waits to hear that a command has ended, and why no wake-up is lost.
//!
//! `tests/loom` compiles this file too, so it takes its locks and wakers from `crate::sync`.

use crate::sync::{AtomicWaker, Job, Mutex, contain_panics, lock};
use std::sync::{Arc, Weak};
use std::task::Waker;

pub(super) enum Listener {
    /// Weak, so that cancelling a future frees its task at once.
    Wake(Weak<AtomicWaker>),
    /// Runs on the thread that wakes all futures, so it must be quick.
    Call(Job),
}

#[derive(Default)]
pub(super) struct Listeners(Mutex<State>);

#[derive(Default)]
struct State {
    all: Vec<Listener>,
    /// Whether an announcement is still to come.
    watched: bool,
}

impl Listeners {
    /// Adds any `listener`. Returns `true` if the caller must now arrange an announcement.
    #[must_use]
    pub(super) fn add(&self, listener: Option<Listener>) -> bool {
        let mut state = lock(&self.0);
        if state.all.len() == state.all.capacity() {
            state.all.retain(
                |listener| !matches!(listener, Listener::Wake(waker) if waker.strong_count() == 0),
            );
        }
        state.all.extend(listener);
        !std::mem::replace(&mut state.watched, true)
    }

    /// Has `conclude` make the end known, and then tells the listeners, with no lock held.
    pub(super) fn announce(&self, conclude: impl FnOnce()) {
        conclude();
        let state = std::mem::take(&mut *lock(&self.0));
        for listener in state.all {
            match listener {
                Listener::Wake(waker) => {
                    contain_panics(|| waker.upgrade().iter().for_each(|waker| waker.wake()))
                }
                Listener::Call(job) => contain_panics(job),
            }
        }
    }
}

/// One future's place among the listeners.
#[derive(Default)]
pub(super) struct Subscription(Option<Arc<AtomicWaker>>);

impl Subscription {
    pub(super) fn has_begun(&self) -> bool {
        self.0.is_some()
    }

    /// Gives what `outcome` does, or else has `waker` woken. Calls `listen` the first time.
    pub(super) fn poll<T>(
        &mut self,
        waker: &Waker,
        listen: impl FnOnce(Listener),
        outcome: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let first = !self.has_begun();
        let slot = self.0.get_or_insert_default();
        slot.register(waker);
        if first {
            listen(Listener::Wake(Arc::downgrade(slot)));
        }
        // The outcome is set before any wake-up, so looking after registering misses none.
        outcome()
    }
}
