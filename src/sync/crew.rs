//! The crate's background threads.

use super::{contain_panics, lock};
use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

pub(crate) type Job = Box<dyn FnOnce() + Send>;

/// Frees memory and events.
pub(crate) static JANITOR: Crew = Crew::new("oneapi-rs-free", 1);

/// Threads that start jobs in the order of their arrival. One more is made when all are busy, up to a limit.
/// They live as long as the process.
pub(crate) struct Crew {
    name: &'static str,
    most: usize,
    state: Mutex<State>,
    arrived: Condvar,
}

thread_local! {
    static IS_CREW: Cell<bool> = const { Cell::new(false) };
    static COUNTS_AS_BUSY: Cell<bool> = const { Cell::new(false) };
}

struct State {
    jobs: VecDeque<Job>,
    threads: usize,
    busy: usize,
}

impl Crew {
    pub(crate) const fn new(name: &'static str, most: usize) -> Self {
        let state = Mutex::new(State { jobs: VecDeque::new(), threads: 0, busy: 0 });
        Self { name, most, state, arrived: Condvar::new() }
    }

    /// Whether this thread belongs to any crew.
    pub(crate) fn has_this_thread() -> bool {
        IS_CREW.get()
    }

    /// Makes sure of one thread, and tells whether the system allowed it.
    pub(crate) fn start(&'static self) -> bool {
        self.grow(&mut lock(&self.state), 1)
    }

    /// Runs `job` on one of the threads, or here if there is none.
    pub(crate) fn run(&'static self, job: impl FnOnce() + Send + 'static) {
        let mut state = lock(&self.state);
        let wanted = state.busy + state.jobs.len() + 1;
        if !self.grow(&mut state, wanted) {
            drop(state);
            return contain_panics(job);
        }
        state.jobs.push_back(Box::new(job));
        drop(state);
        self.arrived.notify_one();
    }

    /// For a job of this crew that is about to return: the next one gets its thread, and not a new one.
    pub(crate) fn free_this_thread(&self) {
        lock(&self.state).busy -= usize::from(COUNTS_AS_BUSY.take());
    }

    fn grow(&'static self, state: &mut State, wanted: usize) -> bool {
        if state.threads < wanted.min(self.most) {
            let thread = std::thread::Builder::new().name(self.name.to_owned());
            state.threads += usize::from(thread.spawn(|| self.work()).is_ok());
        }
        state.threads > 0
    }

    fn work(&self) {
        IS_CREW.set(true);
        unpin();
        let mut state = lock(&self.state);
        loop {
            let Some(job) = state.jobs.pop_front() else {
                state = self.arrived.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            state.busy += 1;
            COUNTS_AS_BUSY.set(true);
            drop(state);
            contain_panics(job);
            state = lock(&self.state);
            state.busy -= usize::from(COUNTS_AS_BUSY.take());
        }
    }
}

/// Lets this thread use all of the process's cores. Its maker may be the CPU driver's worker, which has only one.
fn unpin() {
    // SAFETY: a set is plain bits, and both calls are told its size.
    unsafe {
        let mut cores = std::mem::zeroed::<libc::cpu_set_t>();
        if libc::sched_getaffinity(libc::getpid(), size_of_val(&cores), &mut cores) == 0 {
            libc::sched_setaffinity(0, size_of_val(&cores), &cores);
        }
    }
}
