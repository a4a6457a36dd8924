//! Keeps the program's signal handlers, which 2026.2's CPU driver replaces when it starts.

use super::loader;
use crate::sync::lock;
use std::mem::MaybeUninit;
use std::sync::Mutex;

/// Intel's GPU driver moves shared memory back to the host in a handler of `SIGSEGV`, which passes other
/// faults on.
const NEEDED: [&str; 2] = ["libigdrcl", "libze_intel_gpu"];

/// Runs `start_up`, then puts back every standard signal's handler that it changed, but for those.
pub(super) fn preserved<T>(start_up: impl FnOnce() -> T) -> T {
    // Otherwise one thread could save the driver's handlers while another is starting it.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _guard = lock(&ONE_AT_A_TIME);
    let saved: Vec<_> = (1..32).filter_map(|signal| Some((signal, action(signal)?))).collect();
    let result = start_up();
    for (signal, before) in saved {
        let new =
            action(signal).map(|now| now.sa_sigaction).filter(|now| *now != before.sa_sigaction);
        if new.is_some_and(|handler| !is_needed(handler)) {
            // SAFETY: this very action was installed a moment ago.
            unsafe { libc::sigaction(signal, &before, std::ptr::null_mut()) };
        }
    }
    result
}

fn is_needed(handler: libc::sighandler_t) -> bool {
    let library = loader::name_of_library(std::ptr::without_provenance(handler));
    library.is_some_and(|library| NEEDED.iter().any(|name| library.contains(name)))
}

fn action(signal: libc::c_int) -> Option<libc::sigaction> {
    let mut action = MaybeUninit::zeroed();
    // SAFETY: the call only writes to `action`, for which all zeros is valid too.
    unsafe {
        (libc::sigaction(signal, std::ptr::null(), action.as_mut_ptr()) == 0)
            .then(|| action.assume_init())
    }
}
