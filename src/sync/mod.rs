//! Locks and background threads, as the whole crate uses them.

mod crew;

pub(crate) use crew::{Crew, JANITOR, Job};

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, Weak};

// For the files that `tests/loom` compiles with loom's own.
pub(crate) use atomic_waker::AtomicWaker;
pub(crate) use std::sync::{Mutex, MutexGuard, atomic::AtomicU8};

/// Locks `mutex`, poisoned or not: no critical section here leaves its data half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Names a thread. Unlike `ThreadId`, it can be had while thread-locals are being destroyed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Thread(u64);

impl Thread {
    pub(crate) fn current() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        thread_local!(static NUMBER: u64 = NEXT.fetch_add(1, Ordering::Relaxed));
        Self(NUMBER.with(u64::clone))
    }
}

/// Things that can be found again for as long as something else keeps them.
pub(crate) struct WeakList<T>(Mutex<Vec<Weak<T>>>);

impl<T> WeakList<T> {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub(crate) fn push(&self, item: &Arc<T>) {
        let mut items = lock(&self.0);
        if items.len() == items.capacity() {
            items.retain(|item| item.strong_count() > 0);
        }
        items.push(Arc::downgrade(item));
    }

    pub(crate) fn alive(&self) -> Vec<Arc<T>> {
        lock(&self.0).iter().filter_map(Weak::upgrade).collect()
    }
}

impl<T> Default for WeakList<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// A list that only grows, and so is read without a lock.
pub(crate) struct Chain<T>(OnceLock<Box<(T, Chain<T>)>>);

impl<T> Chain<T> {
    /// What `pick` finds in the first item that has it. If none has, it finds it in what `make` appends.
    pub(crate) fn find_or_push<'a, U>(
        &'a self,
        pick: impl Fn(&'a T) -> Option<U>,
        make: impl Fn() -> T,
    ) -> U {
        let mut rest = self;
        loop {
            let (item, next) = &**rest.0.get_or_init(|| Box::new((make(), Self::default())));
            match pick(item) {
                Some(found) => return found,
                None => rest = next,
            }
        }
    }
}

impl<T> Default for Chain<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

/// Runs code that is not ours on a thread that is. The panic hook has reported any panic.
pub(crate) fn contain_panics(code: impl FnOnce()) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(code)) {
        // Dropping a payload can panic in turn.
        catch_unwind(AssertUnwindSafe(|| drop(payload))).unwrap_or_else(std::mem::forget);
    }
}
