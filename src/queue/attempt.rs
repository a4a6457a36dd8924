//! Calls of a closure that give up, where an ordinary call would wait for the compiler.
//!
//! An attempt belongs to its thread and not to a queue's handle, since a plan or a bound launch submits through
//! a handle of its own.

use super::Submission;
use crate::error::error;
use crate::event::{Errand, Event};
use crate::sync::{Crew, lock};
use crate::usm::{Access, Allocation};
use crate::{Error, Result};
use std::cell::RefCell;
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// The threads that build kernels for tasks. Each compiler takes some hundred megabytes.
pub(crate) static BUILDERS: Crew = Crew::new("oneapi-rs-build", 8);

thread_local!(static CURRENT: RefCell<Option<Attempt>> = const { RefCell::new(None) });

/// One call of the closure of [`Queue::when_ready`](super::Queue::when_ready).
#[derive(Default)]
struct Attempt {
    /// While it has written nothing else, another call would find all as this one did.
    own: Vec<Weak<Allocation>>,
    /// It has written something else.
    is_final: bool,
    /// Its commands, while it is not final.
    events: Vec<Event>,
    /// Once it has one, it submits nothing more.
    needs: Option<Build>,
    /// The builds that earlier attempts needed, and that failed.
    failed: Vec<Build>,
}

/// A build in the background.
#[derive(Clone)]
pub(super) struct Build {
    /// The address of its [`BuildCell`].
    cell: usize,
    pub(super) errand: Arc<Errand<()>>,
}

/// What `change` makes of this thread's attempt, if it is in one.
fn with_current<R>(change: impl FnOnce(&mut Attempt) -> R) -> Option<R> {
    CURRENT.try_with(|current| current.borrow_mut().as_mut().map(change)).ok()?
}

fn given_up() -> Error {
    error!(Runtime, "a kernel is being built; `Queue::when_ready` will call its closure again")
}

/// Gives what `submit` returns, or else the build that it gave up for and the events of its commands.
/// It gets the errors of those that have `failed`.
pub(super) fn make<T>(
    failed: &[Build],
    submit: impl FnOnce() -> T,
) -> Result<T, (Build, Vec<Event>)> {
    /// Ends the attempt if `submit` panics.
    struct Guard;
    impl Drop for Guard {
        fn drop(&mut self) {
            CURRENT.take();
        }
    }
    // Inside another attempt, this is a part of that one.
    if CURRENT.try_with(|current| current.borrow().is_some()).unwrap_or(true) {
        return Ok(submit());
    }
    CURRENT.set(Some(Attempt { failed: failed.to_vec(), ..Attempt::default() }));
    let (_guard, result) = (Guard, submit());
    let Some(Attempt { needs: Some(build), events, .. }) = CURRENT.take() else {
        return Ok(result);
    };
    Err((build, events))
}

/// Notes an allocation of the closure's own.
pub(super) fn adopt(allocation: &Arc<Allocation>) {
    with_current(|attempt| {
        attempt.own.extend((!attempt.is_final).then(|| Arc::downgrade(allocation)))
    });
}

/// Notes a command that is about to be submitted, or refuses it. Tells whether it is an attempt's.
pub(super) fn admit(submission: &Submission<'_>) -> Result<bool> {
    let admit = |Attempt { own, is_final, needs, .. }: &mut Attempt| {
        let is_own = |used| own.iter().rev().any(|own| own.as_ptr() == Arc::as_ptr(used));
        let mut written = submission.uses.iter().filter(|used| used.access == Access::Write);
        *is_final = *is_final || written.any(|used| !is_own(used.allocation));
        if needs.is_some() { Err(given_up()) } else { Ok(true) }
    };
    with_current(admit).unwrap_or(Ok(false))
}

/// Notes the event of a command that was admitted.
pub(super) fn record(event: &Event) {
    with_current(|attempt| attempt.events.extend((!attempt.is_final).then(|| event.clone())));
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

    /// The value, which `build` makes if need be. In an attempt that can be repeated, that happens in the
    /// background, and the attempt is given up.
    pub(crate) fn get_or_build(
        &self,
        build: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<&T> {
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let cell = Arc::as_ptr(&self.0).addr();
        let must_wait = with_current(|attempt| {
            if attempt.needs.is_some() {
                return Err(given_up());
            }
            let failed = attempt.failed.iter().find(|failed| failed.cell == cell);
            failed.and_then(|failed| failed.errand.error()).map_or(Ok(attempt.is_final), Err)
        });
        if must_wait.unwrap_or(Ok(true))? || !BUILDERS.start() {
            return self.build_here(build);
        }
        let (mut errand, own) = (lock(&self.0.errand), self.clone());
        errand.take_if(|errand| errand.has_ended());
        let errand = errand.get_or_insert_with(|| {
            Errand::start(&BUILDERS, move || own.build_here(build).map(drop))
        });
        with_current(|attempt| attempt.needs = Some(Build { cell, errand: errand.clone() }));
        Err(given_up())
    }

    fn build_here(&self, build: impl FnOnce() -> Result<T>) -> Result<&T> {
        let _turn = lock(&self.0.turn);
        self.get().map_or_else(|| build().map(|value| self.0.value.get_or_init(|| value)), Ok)
    }
}
