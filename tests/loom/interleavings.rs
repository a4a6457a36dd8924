//! The crate's own `record.rs` and `listeners.rs`, under every interleaving that loom can find.
//!
//! Loom cannot run a driver, so a thread stands for the device, and a cell for its memory. Loom
//! fails a test if two accesses to the cell are unordered, or if a thread waits for ever.

#[path = "../../src/event/listeners.rs"]
mod listeners;
#[path = "../../src/usm/record.rs"]
#[expect(dead_code, reason = "which command produced the contents has no bearing on the order")]
mod record;

use event::Command;
use listeners::{Listener, Listeners, Subscription};
use loom::cell::UnsafeCell;
use loom::sync::atomic::{AtomicBool, Ordering};
use loom::thread::{JoinHandle, spawn};
use record::{Access, Claim, Record, SharedRecord};
use std::sync::Arc;
use std::task::Poll;

mod fork {
    pub fn is_child() -> bool {
        false
    }
}

mod sync {
    pub use loom::sync::atomic::AtomicU8;
    pub use loom::sync::{Mutex, MutexGuard};

    pub type Job = Box<dyn FnOnce() + Send>;

    pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
        mutex.lock().unwrap()
    }

    pub fn contain_panics(code: impl FnOnce()) {
        code();
    }

    #[derive(Default)]
    pub struct AtomicWaker(Mutex<Option<std::task::Waker>>);

    impl AtomicWaker {
        pub fn register(&self, waker: &std::task::Waker) {
            *lock(&self.0) = Some(waker.clone());
        }

        pub fn wake(&self) {
            let waker = lock(&self.0).take();
            waker.into_iter().for_each(std::task::Waker::wake);
        }
    }
}

mod event {
    use crate::sync::{Mutex, lock};
    use loom::sync::atomic::{AtomicBool, Ordering};

    pub struct Timeline {
        pub in_order: bool,
    }

    /// Runs its work, after the commands that it follows, on the first thread that waits for it.
    pub struct Command {
        pub work: Mutex<Option<Box<dyn FnOnce()>>>,
        pub finished: AtomicBool,
    }

    impl Command {
        pub fn timeline(&self) -> &Timeline {
            &Timeline { in_order: false }
        }

        pub fn is_over(&self) -> bool {
            self.finished.load(Ordering::Acquire)
        }

        pub fn precedes(&self, _: &Timeline) -> bool {
            self.is_over()
        }

        pub fn wait(&self) -> &Self {
            let mut work = lock(&self.work);
            work.take().into_iter().for_each(|work| work());
            self.finished.store(true, Ordering::Release);
            self
        }
    }
}

struct Memory {
    record: SharedRecord,
    value: UnsafeCell<u32>,
}

impl Memory {
    #[expect(clippy::arc_with_non_send_sync, reason = "loom's threads need no `Send`")]
    fn new(value: u32) -> Arc<Self> {
        Arc::new(Self { record: SharedRecord::new(Record::default()), value: value.into() })
    }

    fn get(&self) -> u32 {
        // SAFETY: loom runs one thread at a time, and panics first if this could race.
        self.value.with(|value| unsafe { *value })
    }

    fn set(&self, new: u32) {
        // SAFETY: as above.
        self.value.with_mut(|value| unsafe { *value = new });
    }

    fn read_on_host(&self) -> u32 {
        self.record.wait_for(Access::Read);
        self.get()
    }
}

/// Submits `to += from`.
#[expect(clippy::arc_with_non_send_sync, reason = "loom's threads need no `Send`")]
fn add(from: &Arc<Memory>, to: &Arc<Memory>) -> Arc<Command> {
    let claim = Claim::new([(&from.record, Access::Read), (&to.record, Access::Write)].into_iter());
    let after: Vec<_> = claim.conflicts().cloned().collect();
    let (from, to) = (from.clone(), to.clone());
    let work = Box::new(move || {
        after.iter().for_each(|command| _ = command.wait());
        to.set(to.get() + from.get());
    });
    let command = Arc::new(Command { work: sync::Mutex::new(Some(work)), finished: false.into() });
    claim.enter(&command);
    command
}

/// Submits and runs `to += from` on another thread.
fn add_elsewhere(from: &Arc<Memory>, to: &Arc<Memory>) -> JoinHandle<()> {
    let (from, to) = (from.clone(), to.clone());
    spawn(move || _ = add(&from, &to).wait())
}

#[test]
fn opposite_commands_neither_deadlock_nor_race() {
    loom::model(|| {
        // Loom needs the locks in the same order in every run.
        let mut pair = [Memory::new(1), Memory::new(1)];
        pair.sort_by_key(Arc::as_ptr);
        let [a, b] = &pair;
        let other = add_elsewhere(a, b);
        add(b, a).wait();
        other.join().unwrap();
        assert!(matches!([a.read_on_host(), b.read_on_host()], [2, 3] | [3, 2]));
    });
}

#[test]
fn one_allocation_named_twice_is_locked_once_as_a_write() {
    loom::model(|| {
        let a = Memory::new(1);
        let other = add_elsewhere(&a, &a);
        add(&a, &a).wait();
        other.join().unwrap();
        assert_eq!(a.read_on_host(), 4);
    });
}

#[test]
fn a_reader_on_the_fast_path_sees_the_write_that_another_waited_for() {
    loom::model(|| {
        let a = Memory::new(1);
        add(&a, &a);
        let shared = a.clone();
        let other = spawn(move || shared.read_on_host());
        assert_eq!([a.read_on_host(), other.join().unwrap()], [2, 2]);
    });
}

#[test]
fn pruning_beside_a_new_read_does_not_let_a_host_write_past_it() {
    loom::model(|| {
        let mut pair = [Memory::new(1), Memory::new(1)];
        pair.sort_by_key(Arc::as_ptr);
        let [a, b] = pair;
        add(&a, &a);
        let (from, to) = (a.clone(), b.clone());
        let other = spawn(move || drop(add(&from, &to)));
        assert_eq!(a.read_on_host(), 2);
        other.join().unwrap();
        a.record.wait_for(Access::Write);
        a.set(100);
        assert_eq!(b.read_on_host(), 3);
    });
}

/// A command's end, announced by a new thread whenever its listeners ask for that.
#[derive(Default)]
struct End {
    listeners: Listeners,
    known: AtomicBool,
}

impl End {
    fn listen(self: &Arc<Self>, listener: Option<Listener>) {
        if self.listeners.add(listener) {
            let end = self.clone();
            spawn(move || end.listeners.announce(|| end.known.store(true, Ordering::Release)));
        }
    }

    fn poll(
        self: &Arc<Self>,
        subscription: &mut Subscription,
        waker: &std::task::Waker,
    ) -> Poll<()> {
        let outcome = || self.known.load(Ordering::Acquire).then_some(());
        let listen = |listener| self.listen(Some(listener));
        subscription.poll(waker, listen, outcome).map_or(Poll::Pending, Poll::Ready)
    }

    fn block_on(self: &Arc<Self>, mut subscription: Subscription) {
        let future = std::future::poll_fn(|context| self.poll(&mut subscription, context.waker()));
        loom::future::block_on(future);
    }
}

#[test]
fn a_future_that_moves_to_another_task_is_woken_there() {
    loom::model(|| {
        let (end, mut subscription) = (Arc::new(End::default()), Subscription::default());
        if end.poll(&mut subscription, std::task::Waker::noop()).is_pending() {
            end.block_on(subscription);
        }
        assert!(end.known.load(Ordering::Relaxed));
    });
}

#[test]
fn listeners_that_come_during_an_announcement_are_told_once() {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(4);
    model.check(|| {
        let end = Arc::new(End::default());
        end.listen(None);
        let (sender, receiver) = loom::sync::mpsc::channel();
        let seen = end.clone();
        let call = move || sender.send(seen.known.load(Ordering::Relaxed)).unwrap();
        end.listen(Some(Listener::Call(Box::new(call))));
        end.block_on(Subscription::default());
        assert!(receiver.recv().unwrap(), "it was called before the end was known");
    });
}
