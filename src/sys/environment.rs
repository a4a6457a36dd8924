//! Changes the environment while other threads may be reading it.
//!
//! The runtime and the OpenCL loader take some settings in no other way. `setenv` will not do: it
//! frees the list of variables under a thread that is in `getenv`, as one that resolves a host name
//! is. So a change makes a new list and points `environ` at it, and no list is ever freed.

use crate::sync::lock;
use std::ffi::{CString, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering};

unsafe extern "C" {
    static mut environ: *mut *mut c_char;
}

/// A list in C's form. The C library writes to its pointers when it replaces or removes a variable.
struct List {
    _entries: Vec<CString>,
    pointers: Vec<AtomicPtr<c_char>>,
}

/// Sets each variable, or for `None` removes it. Each call keeps a copy of the whole environment
/// for good, so this is only for start-up.
pub(crate) fn change_environment(changes: &[(&str, Option<&OsStr>)]) {
    static PUBLISHED: Mutex<Vec<List>> = Mutex::new(Vec::new());
    let mut published = lock(&PUBLISHED);
    // A NUL cannot be put in the environment, so a value that holds one leaves its variable unset.
    let entry = |name: &OsStr, value: &OsStr| {
        CString::new([name.as_bytes(), b"=", value.as_bytes()].concat()).ok()
    };
    let entries: Vec<_> = std::env::vars_os()
        .filter(|(name, _)| changes.iter().all(|(changed, _)| name != changed))
        .filter_map(|(name, value)| entry(&name, &value))
        .chain(changes.iter().filter_map(|(name, value)| entry(name.as_ref(), (*value)?)))
        .collect();
    let pointers = entries.iter().map(|entry| entry.as_ptr().cast_mut());
    let pointers = pointers.chain([std::ptr::null_mut()]).map(AtomicPtr::new).collect();
    let list = List { _entries: entries, pointers };
    // SAFETY: POSIX lets a program point `environ` at a list of its own. This one is complete and
    // lives for ever, and the store is of one aligned word, so a reader walks either it or the old
    // one, which is left untouched. Only a thread that changes the environment writes that word.
    unsafe { AtomicPtr::from_ptr(&raw mut environ) }
        .store(list.pointers.as_ptr().cast_mut().cast(), Ordering::Release);
    published.push(list);
}

/// Runs `work` with one variable set.
pub(crate) fn with_variable<T>(name: &str, value: &OsStr, work: impl FnOnce() -> T) -> T {
    let before = std::env::var_os(name);
    change_environment(&[(name, Some(value))]);
    let result = work();
    change_environment(&[(name, before.as_deref())]);
    result
}

/// What drivers give to `setenv` as they start: the Level Zero adapters of 2025.3 and 2026.2, and PoCL.
/// Each is with a value that changes nothing.
const SET_BY_DRIVERS: [(&str, &str); 2] = [("ZES_ENABLE_SYSMAN", "0"), ("HWLOC_PLUGINS_PATH", "")];

/// Runs `start_up` with those variables in place, so that `setenv` replaces one pointer and frees nothing.
pub(super) fn with_slots_for_drivers<T>(start_up: impl FnOnce() -> T) -> T {
    let absent = SET_BY_DRIVERS.into_iter().filter(|(name, _)| std::env::var_os(name).is_none());
    let mut slots = Vec::from_iter(absent.map(|(name, value)| (name, Some(OsStr::new(value)))));
    change_environment(&slots);
    let result = start_up();
    slots.retain_mut(|(name, value)| std::env::var_os(name).as_deref() == value.take());
    change_environment(&slots);
    result
}
