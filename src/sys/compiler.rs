//! Lets the run-time compiler of DPC++ 2026.2 find its library for NVIDIA GPUs.
//!
//! That library is inside the compiler, under a made-up folder. But the compiler first asks the real
//! file system whether the folder exists, and as it does not, looks under `/lib`. No option changes
//! that. So the compiler's own import of `stat` is pointed at a function that says yes to this one
//! path.

use super::imports::Import;
use super::loader;
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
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
    let _pass = super::exit::enter_or_park()?;
    // SAFETY: this is the library that the runtime is about to load, and it is never unloaded. Its import
    // is bound by now, and is only swapped for a function of the same type.
    unsafe {
        let compiler =
            std::mem::ManuallyDrop::new(Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL).ok()?);
        let start = loader::start_of_library(*compiler.get(b"compileSYCL").ok()?)?;
        let import = Import::find(&path, start, STAT)?;
        ORIGINAL.store(import.target(), Ordering::Release);
        import.redirect(stat as Stat as *mut c_void);
    }
    Some(())
}
