//! The exit gate. The runtime tears itself down in `exit()` and crashes if other threads are
//! still inside it, so a handler of ours first stops new calls, lets running ones finish and
//! waits for every queue.

use crate::sync::{Mutex, contain_panics, lock};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

const CLOSED: usize = 1 << (usize::BITS - 1);

/// The number of threads inside the runtime, and the `CLOSED` bit.
static INSIDE: AtomicUsize = AtomicUsize::new(0);
/// The process that owns the runtime's threads; a forked child has none to wait for.
static OWNER: AtomicU32 = AtomicU32::new(0);
/// Waits for the commands that were submitted. Until there is a queue, there are none.
static DRAIN: OnceLock<fn()> = OnceLock::new();
/// Runs after that.
static LAST: OnceLock<fn()> = OnceLock::new();

// Neither has a destructor, so both work while other thread-locals are being destroyed.
thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static EXITING: Cell<bool> = const { Cell::new(false) };
}

/// Holds exit back while this thread is inside the runtime.
pub(super) struct Pass(PhantomData<*const ()>);

/// A pass, unless exit has begun.
fn enter() -> Option<Pass> {
    if DEPTH.get() == 0 && INSIDE.fetch_add(1, Ordering::Acquire) & CLOSED != 0 {
        INSIDE.fetch_sub(1, Ordering::Release);
        return None;
    }
    _ = LOOKOUT.try_with(|_| ());
    DEPTH.set(DEPTH.get() + 1);
    Some(Pass(PhantomData))
}

/// A pass for releasing `object`. Once exit has begun the runtime may be gone, so the object is only
/// listed, where a leak checker finds it.
pub(super) fn enter_or_abandon(object: *mut ()) -> Option<Pass> {
    static ABANDONED: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    enter().or_else(|| {
        lock(&ABANDONED).push(object.addr());
        None
    })
}

/// A pass. Once exit has begun, other threads sleep here until the process ends, and the exiting
/// thread gets `None`; by then every command has finished.
pub(super) fn enter_or_park() -> Option<Pass> {
    let pass = enter();
    while pass.is_none() && !EXITING.get() {
        std::thread::sleep(Duration::from_secs(3600));
    }
    pass
}

/// Holds exit back for work that another thread will do.
pub(super) struct Ticket(());

impl Pass {
    pub(super) fn ticket(&self) -> Ticket {
        INSIDE.fetch_add(1, Ordering::Relaxed);
        Ticket(())
    }
}

impl Ticket {
    /// A pass for this thread, even if exit has begun.
    pub(super) fn redeem(self) -> Pass {
        if DEPTH.replace(DEPTH.get() + 1) == 0 {
            INSIDE.fetch_add(1, Ordering::Relaxed);
        }
        Pass(PhantomData)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        INSIDE.fetch_sub(1, Ordering::Release);
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
        if DEPTH.get() == 0 {
            INSIDE.fetch_sub(1, Ordering::Release);
        }
    }
}

/// Closes the gate when the main thread exits, ahead of all exit handlers.
///
/// A handler of ours would come too late for those that the runtime is just registering, during
/// its start-up or first build on another thread. But `exit` destroys its caller's thread-locals
/// first, and one that is made before `main` is destroyed after the program's own.
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    struct Closer;
    impl Drop for Closer {
        fn drop(&mut self) {
            close();
        }
    }
    thread_local!(static CLOSER: Closer = const { Closer });
    extern "C" fn install() {
        OWNER.store(std::process::id(), Ordering::Relaxed);
        // SAFETY: the call has no preconditions.
        let thread = unsafe { libc::syscall(libc::SYS_gettid) };
        // A library that holds this crate may be loaded by any thread.
        if thread == std::process::id().into() {
            CLOSER.with(|_| ());
            guard_children();
        }
    }
    install
};

unsafe extern "C" {
    /// The name under which `atexit` files the handlers of the program or library that holds this crate.
    static __dso_handle: *const u8;
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    fn __cxa_atexit(
        handler: extern "C" fn(*mut c_void),
        argument: *mut c_void,
        library: *const u8,
    ) -> c_int;
    fn __cxa_finalize(library: *const u8);
}

/// Has a forked child skip the exit handlers that libraries have registered so far, and their destructors.
/// Those of the CPU driver and TBB would wait for the parent's commands, or for locks that its threads held.
fn guard_children() {
    extern "C" fn leave(status: c_int, _: *mut c_void) {
        if crate::fork::is_child() {
            // SAFETY: these are the steps of `exit`, for the program's own handlers.
            unsafe {
                __cxa_finalize(__dso_handle);
                libc::fflush(std::ptr::null_mut());
                libc::_exit(status);
            }
        }
    }
    // SAFETY: the handler does not unwind. Its code stays loaded, by the main thread's thread-local or
    // because the loader has pinned it.
    unsafe { on_exit(leave, std::ptr::null_mut()) };
}

/// Puts the gate ahead of every exit handler registered so far, for an exit by another thread.
///
/// The runtime registers handlers lazily, and the last registered runs first, so this is called
/// again after each step that starts a new part of it.
pub(super) fn arm() {
    OWNER.store(std::process::id(), Ordering::Relaxed);
    // SAFETY: `close` can run at any time and does not unwind.
    unsafe { libc::atexit(close) };
    guard_children();
}

/// Puts the gate first again when a thread that has used the runtime ends, in case it does so by `exit`.
///
/// A driver's own threads register handlers too, at no time that we hear of: PoCL compiles there, at a
/// kernel's first launch.
struct Lookout;

thread_local!(static LOOKOUT: Lookout = const { Lookout });

impl Drop for Lookout {
    fn drop(&mut self) {
        // Each handler replaces the one before, so that they do not pile up with threads. It belongs to one
        // of two made-up libraries, and the only way to remove it is to run it.
        static LIBRARIES: [u8; 2] = [0; 2];
        static ROUND: Mutex<u8> = Mutex::new(0);
        thread_local!(static REMOVING: Cell<bool> = const { Cell::new(false) });
        extern "C" fn handler(_: *mut c_void) {
            if !REMOVING.get() {
                close();
            }
        }
        if crate::fork::is_child() || INSIDE.load(Ordering::Relaxed) & CLOSED != 0 {
            return;
        }
        let mut round = lock(&ROUND);
        *round = round.wrapping_add(1);
        let [new, old] = [*round, !*round].map(|round| &LIBRARIES[usize::from(round & 1)]);
        REMOVING.set(true);
        // SAFETY: the handler can run at any time and does not unwind, and no library has these addresses.
        unsafe {
            // glibc reuses only the places at the end of its list. So now and then the old one goes first, which
            // for a moment leaves an exit to the handlers of `arm`.
            if *round == 0 {
                __cxa_finalize(old);
            }
            __cxa_atexit(handler, std::ptr::null_mut(), new);
            __cxa_finalize(old);
        }
        REMOVING.set(false);
    }
}

/// A step that a program may repeat without end, and that may start a new part of the runtime.
#[derive(Clone, Copy)]
pub(super) enum Step {
    StartDriver,
    BuildSycl,
    BuildOpenCl,
    BuildSpirv,
    LoadSyclbin,
    CallFunction,
    LoadBinary,
}

/// Calls [`arm`] after each of the first few steps of a kind, and then ever more rarely. A handler
/// cannot be taken back, and a part of the runtime registers its own when it is first used.
pub(super) fn arm_after(step: Step) {
    const EARLY: u64 = 32;
    static COUNTS: [AtomicU64; Step::LoadBinary as usize + 1] = [const { AtomicU64::new(0) }; 7];
    let count = COUNTS[step as usize].fetch_add(1, Ordering::Relaxed) + 1;
    if count <= EARLY || count.is_power_of_two() {
        arm();
    }
}

/// Has `drain` called at exit, once the gate is closed and no thread is inside the runtime.
pub(super) fn drain_with(drain: fn()) {
    DRAIN.get_or_init(|| drain);
}

/// Has `last` called at exit, once every command has ended. It cannot call the runtime.
pub(crate) fn after_last_command(last: fn()) {
    LAST.get_or_init(|| last);
}

extern "C" fn close() {
    if OWNER.load(Ordering::Relaxed) != std::process::id() || EXITING.replace(true) {
        return;
    }
    INSIDE.fetch_or(CLOSED, Ordering::AcqRel);
    // The runtime itself may call `exit`, from inside one of our calls.
    let ours = usize::from(DEPTH.get() > 0);
    while INSIDE.load(Ordering::Acquire) & !CLOSED > ours {
        std::thread::sleep(Duration::from_micros(100));
    }
    if let (0, Some(drain)) = (ours, DRAIN.get()) {
        drain();
        LAST.get().into_iter().for_each(contain_panics);
    }
    super::teardown::keep_memory();
}
