//! Points one library's import of a function at another function. Nothing else in the process is affected.

use oneapi_rs_toolchain::library;
use std::ffi::c_void;
use std::path::Path;
use std::sync::atomic::{AtomicPtr, Ordering};

/// Where a library keeps the address of a function that it imports.
pub(super) struct Import(&'static AtomicPtr<c_void>);

impl Import {
    /// # Safety
    /// The library at `path` is loaded at `start`, with its imports bound, and is never unloaded.
    pub(super) unsafe fn find(path: &Path, start: *mut c_void, function: &str) -> Option<Self> {
        let offset = library::import_slot(path, function)?;
        // SAFETY: the offset is that of a pointer in the library.
        Some(Self(unsafe { AtomicPtr::from_ptr(start.byte_add(offset).cast()) }))
    }

    pub(super) fn target(&self) -> *mut c_void {
        self.0.load(Ordering::Relaxed)
    }

    /// # Safety
    /// `target` can be called as the imported function is, and stays loaded.
    pub(super) unsafe fn redirect(&self, target: *mut c_void) {
        // SAFETY: the page is one that the loader made read-only, and is left so.
        unsafe {
            let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let page = self.0.as_ptr().map_addr(|address| address & !(size - 1)).cast();
            if libc::mprotect(page, size, libc::PROT_READ | libc::PROT_WRITE) == 0 {
                self.0.store(target, Ordering::Release);
                libc::mprotect(page, size, libc::PROT_READ);
            }
        }
    }
}
