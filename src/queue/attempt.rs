//! Calls of a closure that give up, where an ordinary call would wait for the compiler.

use super::{Queue, Submission};
use crate::Result;
use crate::error::error;
use crate::event::Errand;
use crate::sync::{Crew, lock};
use crate::usm::{Access, Allocation};
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// The threads that build kernels for tasks. Each compiler takes some hundred megabytes.
pub(crate) static BUILDERS: Crew = Crew::new("oneapi-rs-build", 8);

/// One call of the closure of [`Queue::when_ready`].
pub(super) struct Attempt(Mutex<State>);

enum State {
    /// It has written only these, its own allocations, so another call would find all as this one did.
    Repeatable(Vec<Weak<Allocation>>),
    /// It needs this build, and submits nothing more.
    GivenUp(Arc<Errand<()>>),
    /// It cannot be repeated, or is over. Its handle is an ordinary one.
    Final,
}

fn given_up() -> crate::Error {
    error!(Runtime, "a kernel is being built; `Queue::when_ready` will call its closure again")
}

impl Attempt {
    pub(super) fn new() -> Arc<Self> {
        Arc::new(Self(Mutex::new(State::Repeatable(Vec::new()))))
    }

    /// Notes an allocation of the closure's own.
    pub(super) fn adopt(&self, allocation: &Arc<Allocation>) {
        if let State::Repeatable(own) = &mut *lock(&self.0) {
            own.push(Arc::downgrade(allocation));
        }
    }

    /// Notes a command that is about to be submitted, or refuses it.
    pub(super) fn admit(&self, submission: &Submission<'_>) -> Result<()> {
        let mut state = lock(&self.0);
        match &*state {
            State::Repeatable(own) => {
                let is_own = |used| own.iter().rev().any(|own| own.as_ptr() == Arc::as_ptr(used));
                if submission
                    .uses
                    .iter()
                    .any(|used| used.access == Access::Write && !is_own(used.allocation))
                {
                    *state = State::Final;
                }
                Ok(())
            }
            State::GivenUp(_) => Err(given_up()),
            State::Final => Ok(()),
        }
    }

    /// Ends it, and gives the build that it gave up for.
    pub(super) fn end(&self) -> Option<Arc<Errand<()>>> {
        match std::mem::replace(&mut *lock(&self.0), State::Final) {
            State::GivenUp(build) => Some(build),
            _ => None,
        }
    }
}

/// Something that is built when a command first needs it. A failed build is tried again the next time.
pub(crate) struct BuildCell<T>(Arc<Shared<T>>);

struct Shared<T> {
    value: OnceLock<T>,
    /// Held during the build, so that threads share it.
    turn: Mutex<()>,
    /// The same for tasks.
    errand: Mutex<Option<Arc<Errand<()>>>>,
}

impl<T> Default for BuildCell<T> {
    fn default() -> Self {
        Self(Arc::new(Shared {
            value: OnceLock::new(),
            turn: Mutex::default(),
            errand: Mutex::default(),
        }))
    }
}

impl<T> Clone for BuildCell<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Send + Sync + 'static> BuildCell<T> {
    pub(crate) fn get(&self) -> Option<&T> {
        self.0.value.get()
    }

    /// The value, which `build` makes if need be. If `queue` is that of an attempt, that happens in the
    /// background, and the attempt is given up.
    pub(crate) fn get_or_build(
        &self,
        queue: &Queue,
        build: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<&T> {
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let state = queue.attempt.as_ref().map(|attempt| lock(&attempt.0));
        let Some(mut state) = state.filter(|state| !matches!(**state, State::Final)) else {
            return self.build_here(build);
        };
        let mut errand = lock(&self.0.errand);
        errand.take_if(|errand| errand.has_ended());
        let cell = self.clone();
        let start = || Errand::start(&BUILDERS, move || cell.build_here(build).map(drop));
        *state = State::GivenUp(errand.get_or_insert_with(start).clone());
        Err(given_up())
    }

    fn build_here(&self, build: impl FnOnce() -> Result<T>) -> Result<&T> {
        let _turn = lock(&self.0.turn);
        self.get().map_or_else(|| build().map(|value| self.0.value.get_or_init(|| value)), Ok)
    }
}
