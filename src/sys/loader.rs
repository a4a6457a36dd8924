//! Finds the SYCL runtime and loads the embedded shim, once, and those of companion crates. Nothing
//! is ever unloaded, because `dlclose` with work in flight crashes the runtime.

use super::environment::change_environment;
use super::{exit, ffi, signals};
use crate::error::error;
use crate::{Result, fork};
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use oneapi_rs_toolchain::release;
use oneapi_rs_toolchain::search::Search;
use std::ffi::{OsStr, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, IntoRawFd};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

const SHIM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libsycl_shim.so"));
/// The runtime's file name, which tells its major version.
pub(crate) const SONAME: &str = env!("ONEAPI_RS_SONAME");
const BUILD_PREFIX: &str = env!("ONEAPI_RS_BUILD_PREFIX");

/// The wheels' CPU driver has empty entries in its `RUNPATH`, so it would look for these in the
/// working directory. Loading the system's copies first settles their names.
const SYSTEM_LIBRARIES: [&str; 5] =
    ["libz.so.1", "librt.so.1", "libdl.so.2", "libpthread.so.0", "libgcc_s.so.1"];

/// What Intel's installer keeps beside the compiler, and only `setvars.sh` would make findable.
const TOOLKIT_LIBRARIES: [&str; 3] =
    ["tcm/latest/lib/libhwloc.so.15", "umf/latest/lib/libumf.so.1", "tbb/latest/lib/libtbb.so.12"];

/// `sycl_shim_lend` of `companion.hpp`.
type Lend = unsafe extern "C" fn(*mut c_void);

struct Runtime {
    api: ffi::Api,
    /// Hands the shim's exception guard to a companion's shim.
    lend: Lend,
    prefix: PathBuf,
}

fn runtime() -> Result<&'static Runtime> {
    fork::refuse_child()?;
    static RUNTIME: OnceLock<Result<Runtime>> = OnceLock::new();
    RUNTIME.get_or_init(|| signals::preserved(load)).as_ref().map_err(Clone::clone)
}

pub(super) fn api() -> Result<&'static ffi::Api> {
    runtime().map(|runtime| &runtime.api)
}

pub(crate) fn runtime_prefix() -> Result<&'static Path> {
    runtime().map(|runtime| runtime.prefix.as_path())
}

/// Such as `2025.3.2`.
pub(crate) fn release() -> &'static str {
    static RELEASE: OnceLock<String> = OnceLock::new();
    let of = |prefix| RELEASE.get_or_init(|| release::of_runtime(prefix, SONAME)).as_str();
    runtime_prefix().map_or(SONAME, of)
}

/// Where the library that holds `address` is loaded, if one does.
pub(super) fn start_of_library(address: *const c_void) -> Option<*mut c_void> {
    // SAFETY: the struct holds only pointers, and `address` is not read.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address, &mut found) != 0).then_some(found.dli_fbase)
    }
}

fn load() -> Result<Runtime> {
    let _pass = exit::enter_or_park()
        .ok_or_else(|| error!(Runtime, "cannot load the SYCL runtime: the process is exiting"))?;
    let mut search = Search::from_environment();
    search.add(Some(BUILD_PREFIX.into()), "where it was at build time");
    let prefix = search.runtime(SONAME).ok_or_else(|| {
        error!(
            RuntimeUnavailable,
            "the SYCL runtime ({SONAME}) was not found. Looked in:\n{search}\
             Install it, or set ONEAPI_RS_ROOT to the folder that holds lib/{SONAME}."
        )
    })?;
    let (api, lend) = load_from(&prefix).map_err(|problem| {
        error!(
            RuntimeUnavailable,
            "the SYCL runtime in {} cannot be loaded: {problem}",
            prefix.display()
        )
    })?;
    exit::arm();
    Ok(Runtime { api, lend, prefix })
}

fn load_from(prefix: &Path) -> Result<(ffi::Api, Lend), Box<dyn std::error::Error>> {
    // These only help; the libraries that need them report their absence.
    // Intel's libimf crashes while it is relocated unless libm was there before it.
    drop(pin("libm.so.6"));
    if unregistered_driver(prefix).is_some() {
        SYSTEM_LIBRARIES.iter().for_each(|name| drop(pin(name)));
    }
    if prefix.parent().is_some_and(|parent| parent.ends_with("compiler")) {
        TOOLKIT_LIBRARIES.iter().for_each(|name| drop(pin(prefix.join("../..").join(name))));
    }
    // By its full path, so that the shim needs no rpath and the runtime can be moved.
    pin(prefix.join("lib").join(SONAME))?;
    let shim = open_embedded(SHIM)?;
    // SAFETY: the type is that of the function.
    let lend = unsafe { *shim.get::<Lend>(b"sycl_shim_lend")? };
    // SAFETY: the library was compiled from the header that the bindings were generated from.
    Ok((unsafe { ffi::Api::from_library(shim) }?, lend))
}

/// Loads the shim of the companion library `name`, once `prepare` has opened what that needs.
/// `prepare` is given the runtime's prefix.
///
/// # Safety
/// `shim` must have been compiled with `companion.hpp`, for this runtime.
pub(crate) unsafe fn load_companion(
    name: &str,
    shim: &[u8],
    prepare: impl FnOnce(&Path) -> Result<(), Box<dyn std::error::Error>>,
) -> Result<&'static Library> {
    let runtime = runtime()?;
    let _pass = exit::enter_or_park()
        .ok_or_else(|| error!(Runtime, "cannot load {name}: the process is exiting"))?;
    let loaded = prepare(&runtime.prefix).and_then(|()| {
        let shim = &*Box::leak(Box::new(open_embedded(shim)?));
        // SAFETY: the symbol is the table that `lend` fills, and nothing has read it yet.
        unsafe { (runtime.lend)(*shim.get::<*mut c_void>(b"sycl_shim_borrowed")?) };
        Ok(shim)
    });
    exit::arm();
    loaded.map_err(|problem| error!(RuntimeUnavailable, "{name} cannot be loaded: {problem}"))
}

/// Makes one call into a companion's shim, as into ours.
///
/// # Safety
/// `function` must return what `shim::guard` did.
pub(crate) unsafe fn call_companion(
    action: &str,
    function: impl FnOnce() -> *const c_void,
) -> Result<()> {
    super::call(action, |_| function().cast())
}

fn open_embedded(shim: &[u8]) -> Result<Library, Box<dyn std::error::Error>> {
    Ok(open(shim_file(shim).map_err(|error| format!("no in-memory file for the shim: {error}"))?)?)
}

fn open(name: impl AsRef<OsStr>) -> Result<Library, libloading::Error> {
    // SAFETY: only the SYCL runtime, what it needs and our shim are opened. Whoever installed
    // them is trusted as they would be if the program were linked against them.
    unsafe { Library::open(Some(name), RTLD_NOW | RTLD_LOCAL) }
}

fn pin(name: impl AsRef<OsStr>) -> Result<(), libloading::Error> {
    open(name).map(std::mem::forget)
}

/// Puts a shim in an anonymous file and returns its path.
fn shim_file(shim: &[u8]) -> io::Result<String> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"oneapi-rs-shim".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new and ours alone.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(shim)?;
    // It stays open: `dlopen` knows a library by its path, which must not come to name another.
    Ok(format!("/proc/self/fd/{}", file.into_raw_fd()))
}

/// The CPU driver, in the layouts (Intel's wheels and installer) where the OpenCL loader may not
/// know of it. The wheels' `.icd` file holds a placeholder.
fn unregistered_driver(prefix: &Path) -> Option<PathBuf> {
    Some(prefix.join("lib/libintelocl.so")).filter(|driver| driver.is_file())
}

/// Runs the first enumeration of platforms with the CPU driver announced to the OpenCL loader.
pub(super) fn with_driver_registered<T>(enumerate: impl FnOnce() -> Result<T>) -> Result<T> {
    const VARIABLE: &str = "OCL_ICD_FILENAMES";
    let Some(driver) = unregistered_driver(&runtime()?.prefix) else { return enumerate() };
    let before = std::env::var_os(VARIABLE);
    let mut drivers = before.clone().unwrap_or_default();
    if drivers.to_string_lossy().contains("libintelocl") {
        return enumerate();
    }
    drivers.push(if drivers.is_empty() { "" } else { ":" });
    drivers.push(driver);
    change_environment(&[(VARIABLE, Some(&drivers))]);
    let result = enumerate();
    change_environment(&[(VARIABLE, before.as_deref())]);
    result
}

/// The system's reason why a driver or an adapter of the runtime cannot be loaded, if that is so.
pub(crate) fn load_problem(library: &Path) -> Option<String> {
    pin(library).err().map(|error| error.to_string())
}

/// Why the CPU driver cannot be loaded, if that is so. The runtime only says "no device".
pub(crate) fn driver_problem() -> Option<String> {
    let prefix = &runtime().ok()?.prefix;
    let conda =
        Some(prefix.join("lib/intel-ocl-cpu/libintelocl.so")).filter(|driver| driver.is_file());
    match unregistered_driver(prefix).or(conda) {
        Some(driver) => load_problem(&driver)
            .map(|problem| format!("Intel's CPU driver cannot be loaded: {problem}")),
        None => Some(format!("the runtime in {} has no CPU driver", prefix.display())),
    }
}
