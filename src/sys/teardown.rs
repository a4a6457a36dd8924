//! Keeps Intel's CPU driver from freeing memory at exit.
//!
//! Its destructor frees every allocation, while other threads may still be reading and writing host and
//! shared buffers. They make no call at which the exit gate could stop them.

use super::imports::Import;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;

/// The driver's imports of `free` and `munmap`.
static FREES: OnceLock<Vec<Import>> = OnceLock::new();

/// Call it once the drivers are loaded. By the time of exit, their files may have been replaced.
pub(super) fn prepare() {
    FREES.get_or_init(|| {
        let mut found = Vec::<Import>::new();
        // SAFETY: the last argument is what the callback takes.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut found).cast()) };
        found
    });
}

unsafe extern "C" fn visit(
    library: *mut libc::dl_phdr_info,
    _: usize,
    found: *mut c_void,
) -> c_int {
    // SAFETY: the loader describes a library, whose name is a C string. The driver is linked to be bound
    // at once and never unloaded.
    unsafe {
        let path = Path::new(OsStr::from_bytes(CStr::from_ptr((*library).dlpi_name).to_bytes()));
        if path.file_name().is_some_and(|name| name.as_bytes().starts_with(b"libintelocl.so")) {
            let start = std::ptr::with_exposed_provenance_mut((*library).dlpi_addr as usize);
            let imports = ["free", "munmap"].map(|name| Import::find(path, start, name));
            (*found.cast::<Vec<Import>>()).extend(imports.into_iter().flatten());
        }
    }
    0
}

/// Call it only once the process is exiting.
pub(super) fn keep_memory() {
    extern "C" fn succeed() -> c_int {
        0
    }
    for import in FREES.get().into_iter().flatten() {
        // SAFETY: in the C ABI, a function can ignore arguments and have its result ignored.
        unsafe { import.redirect(succeed as *mut c_void) };
    }
}
