//! Lets the run-time compiler of DPC++ 2026.2 find its library for NVIDIA GPUs.
//!
//! That library is inside the compiler, under a made-up folder. But the compiler first asks the real
//! file system whether the folder exists, and as it does not, looks under `/lib`. No option changes
//! that. So the compiler's own import of `stat` is pointed at a function that says yes to this one
//! path. Nothing else in the process is affected.

use super::loader;
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use oneapi_rs_toolchain::library;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Once;
use std::sync::atomic::{AtomicPtr, Ordering};

pub(super) const COMPILER: &str = "lib/libsycl-jit.so";
const STAT: &str = "__xstat64";
const FOLDER: &str = "/sycl-jit-toolchain/lib";

type Stat = unsafe extern "C" fn(c_int, *const c_char, *mut c_void) -> c_int;
static ORIGINAL: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());

unsafe extern "C" fn stat(version: c_int, path: *const c_char, out: *mut c_void) -> c_int {
    // SAFETY: the arguments are those of `__xstat64`, whose address was stored before this was installed.
    unsafe {
        // Paths compare by their parts, and the compiler doubles a slash.
        let asked = CStr::from_ptr(path).to_str().map(std::path::Path::new);
        let path = if asked == Ok(FOLDER.as_ref()) { c"/".as_ptr() } else { path };
        std::mem::transmute::<*mut c_void, Stat>(ORIGINAL.load(Ordering::Acquire))(
            version, path, out,
        )
    }
}

/// Call it before the compiler first runs. If it cannot be done, a build fails as it would have.
pub(crate) fn show_compiler_its_library() {
    static DONE: Once = Once::new();
    DONE.call_once(|| _ = redirect());
}

fn redirect() -> Option<()> {
    let path = loader::runtime_prefix().ok()?.join(COMPILER);
    let offset = library::import_slot(&path, STAT)?;
    let _pass = super::exit::enter_or_park()?;
    // SAFETY: this is the library that the runtime is about to load, and it is never unloaded. The
    // offset is that of a pointer in its read-only memory, which is bound by now and is only swapped for
    // a function of the same type.
    unsafe {
        let compiler =
            std::mem::ManuallyDrop::new(Library::open(Some(path), RTLD_NOW | RTLD_LOCAL).ok()?);
        let start = loader::start_of_library(*compiler.get(b"compileSYCL").ok()?)?;
        let slot = start.byte_add(offset).cast::<*mut c_void>();
        let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let page = slot.map_addr(|address| address & !(size - 1)).cast();
        (libc::mprotect(page, size, libc::PROT_READ | libc::PROT_WRITE) == 0).then(|| {
            ORIGINAL.store(*slot, Ordering::Release);
            AtomicPtr::from_ptr(slot).store(stat as Stat as *mut c_void, Ordering::Release);
            libc::mprotect(page, size, libc::PROT_READ);
        })
    }
}
