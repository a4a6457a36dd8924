//! Children forked after the runtime has started.
//!
//! Such a child has none of the runtime's threads or ours, and inherits the locks that they held. So
//! whatever can fail there does, before it takes a lock, and whatever cannot fail does nothing.

use crate::Result;
use crate::error::error;
use std::sync::atomic::{AtomicBool, Ordering};

static STARTED: AtomicBool = AtomicBool::new(false);
static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// Registered before `main`, so that no thread can fork while another is still registering it.
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn in_child() {
        IS_CHILD.store(STARTED.load(Ordering::SeqCst), Ordering::Relaxed);
    }
    extern "C" fn install() {
        // SAFETY: the handler only copies a flag.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    }
    install
};

/// Notes that the runtime is about to start. A child forked earlier may start its own.
pub(crate) fn note_start() {
    STARTED.store(true, Ordering::SeqCst);
}

#[inline]
pub(crate) fn is_child() -> bool {
    IS_CHILD.load(Ordering::Relaxed)
}

#[inline]
pub(crate) fn refuse_child() -> Result<()> {
    if !is_child() {
        return Ok(());
    }
    Err(error!(
        RuntimeUnavailable,
        "this process was forked after its parent had started the SYCL runtime, which does not survive \
         a fork; fork before the first call, or start a new program instead (in Python's \
         `multiprocessing`, use the `spawn` start method)"
    ))
}
