//! Keeps the program's signal handlers, which 2026.2's CPU driver replaces when it starts.

use crate::sync::lock;
use std::mem::MaybeUninit;
use std::sync::Mutex;

/// Runs `start_up`, then puts back every standard signal's handler that it changed.
pub(super) fn preserved<T>(start_up: impl FnOnce() -> T) -> T {
    // Otherwise one thread could save the driver's handlers while another is starting it.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _guard = lock(&ONE_AT_A_TIME);
    let saved: Vec<_> = (1..32).filter_map(|signal| Some((signal, action(signal)?))).collect();
    let result = start_up();
    for (signal, before) in saved {
        if action(signal).is_some_and(|now| now.sa_sigaction != before.sa_sigaction) {
            // SAFETY: this very action was installed a moment ago.
            unsafe { libc::sigaction(signal, &before, std::ptr::null_mut()) };
        }
    }
    result
}

fn action(signal: libc::c_int) -> Option<libc::sigaction> {
    let mut action = MaybeUninit::zeroed();
    // SAFETY: the call only writes to `action`, for which all zeros is valid too.
    unsafe {
        (libc::sigaction(signal, std::ptr::null(), action.as_mut_ptr()) == 0)
            .then(|| action.assume_init())
    }
}
