//! Finds the SYCL runtime and loads the embedded shim, once, and those of companion crates. Nothing
//! is ever unloaded, because `dlclose` with work in flight crashes the runtime.

use super::{cpu_driver, exit, ffi, signals};
use crate::error::error;
use crate::{Error, Result, fork};
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use oneapi_rs_toolchain::release;
use oneapi_rs_toolchain::search::{EXTRA_VARIABLE, Search, beside_program};
use std::ffi::{CStr, OsStr, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, IntoRawFd};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// What was built for one version of the runtime.
struct Shim {
    soname: &'static str,
    bytes: &'static [u8],
    /// Where that runtime was then.
    prefix: &'static str,
}

/// In order of preference.
const SHIMS: &[Shim] = &include!(concat!(env!("OUT_DIR"), "/shims.rs"));

/// Intel's OpenCL loader needs these, in this order, and does not look beside itself.
const INTEL_LIBRARIES: [&str; 4] = ["libintlc.so.5", "libimf.so", "libsvml.so", "libirng.so"];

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
    soname: &'static str,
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

/// The runtime's file name, which tells its major version. Empty if it cannot be loaded.
pub(crate) fn soname() -> &'static str {
    runtime().map_or("", |runtime| runtime.soname)
}

/// Such as `2025.3.2`.
pub(crate) fn release() -> &'static str {
    static RELEASE: OnceLock<String> = OnceLock::new();
    let of = |prefix| RELEASE.get_or_init(|| release::of_runtime(prefix, soname())).as_str();
    runtime_prefix().map_or("", of)
}

fn library_at(address: *const c_void) -> Option<libc::Dl_info> {
    // SAFETY: the struct holds only pointers, and `address` is not read.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address, &mut found) != 0).then_some(found)
    }
}

/// Where the library that holds `address` is loaded, if one does.
pub(super) fn start_of_library(address: *const c_void) -> Option<*mut c_void> {
    Some(library_at(address)?.dli_fbase)
}

/// The path of that library.
pub(super) fn name_of_library(address: *const c_void) -> Option<String> {
    let name = Some(library_at(address)?.dli_fname).filter(|name| !name.is_null())?;
    // SAFETY: it is a C string of the loader's.
    Some(unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned())
}

fn load() -> Result<Runtime> {
    let _pass = exit::enter_or_park()
        .ok_or_else(|| error!(Runtime, "cannot load the SYCL runtime: the process is exiting"))?;
    let mut search = Search::from_environment();
    for shim in SHIMS {
        search.add(Some(shim.prefix.into()), "where it was at build time");
    }
    // A runtime that was shipped with the program comes first, whatever its year.
    let found = SHIMS.iter().filter_map(|shim| Some((shim, search.runtime(shim.soname)?)));
    let found = found.min_by_key(|(_, prefix)| Some(prefix) != beside_program().as_ref());
    let (shim, prefix) = found.ok_or_else(|| not_found(&search))?;
    let (api, lend) = load_from(&prefix, shim).map_err(|problem| {
        error!(
            RuntimeUnavailable,
            "the SYCL runtime in {} cannot be loaded: {problem}",
            prefix.display()
        )
    })?;
    stay_loaded();
    exit::arm();
    Ok(Runtime { api, lend, prefix, soname: shim.soname })
}

/// Keeps a library that holds this crate from being unloaded: our threads and the drivers go on calling it,
/// and its exit handlers would run before the process exits.
fn stay_loaded() {
    if let Some(name) = name_of_library(stay_loaded as *const c_void) {
        // SAFETY: this loads nothing.
        std::mem::forget(unsafe { Library::open(Some(name), RTLD_NOW | libc::RTLD_NOLOAD) }.ok());
    }
}

fn not_found(search: &Search) -> Error {
    let wanted = Vec::from_iter(SHIMS.iter().map(|shim| shim.soname)).join(" or ");
    let other = search.runtimes().next().map(|(prefix, soname)| {
        format!(
            "\n{} holds DPC++ {} ({soname}), for which this program was not built. To run on both, build \
             it with {EXTRA_VARIABLE} set to such an installation.",
            prefix.display(),
            release::of_runtime(&prefix, &soname)
        )
    });
    error!(
        RuntimeUnavailable,
        "the SYCL runtime ({wanted}) was not found. Looked in:\n{search}\
         Install it, or set ONEAPI_RS_ROOT to the folder that holds lib/{wanted}.{}",
        other.unwrap_or_default()
    )
}

fn load_from(prefix: &Path, shim: &Shim) -> Result<(ffi::Api, Lend), Box<dyn std::error::Error>> {
    // These only help; the libraries that need them report their absence.
    // Intel's libimf crashes while it is relocated unless libm was there before it.
    drop(pin("libm.so.6"));
    INTEL_LIBRARIES.iter().for_each(|name| drop(pin(prefix.join("lib").join(name))));
    cpu_driver::prepare(prefix);
    if prefix.parent().is_some_and(|parent| parent.ends_with("compiler")) {
        TOOLKIT_LIBRARIES.iter().for_each(|name| drop(pin(prefix.join("../..").join(name))));
    }
    // By its full path, so that the shim needs no rpath and the runtime can be moved.
    pin(prefix.join("lib").join(shim.soname))?;
    let shim = open_embedded(shim.bytes)?;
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
    let lend = runtime()?.lend;
    load_library(name, |prefix| {
        prepare(prefix)?;
        let shim = &*Box::leak(Box::new(open_embedded(shim)?));
        // SAFETY: the symbol is the table that `lend` fills, and nothing has read it yet.
        unsafe { lend(*shim.get::<*mut c_void>(b"sycl_shim_borrowed")?) };
        Ok(shim)
    })
}

/// Has `load` open a library that needs the runtime, whose prefix it is given.
pub(super) fn load_library<T>(
    name: &str,
    load: impl FnOnce(&Path) -> Result<T, Box<dyn std::error::Error>>,
) -> Result<T> {
    let runtime = runtime()?;
    let _pass = exit::enter_or_park()
        .ok_or_else(|| error!(Runtime, "cannot load {name}: the process is exiting"))?;
    let loaded = load(&runtime.prefix);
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

pub(super) fn open_embedded(shim: &[u8]) -> Result<Library, Box<dyn std::error::Error>> {
    Ok(open(shim_file(shim).map_err(|error| format!("no in-memory file for the shim: {error}"))?)?)
}

fn open(name: impl AsRef<OsStr>) -> Result<Library, libloading::Error> {
    // SAFETY: only the SYCL runtime, what it needs and our shim are opened. Whoever installed
    // them is trusted as they would be if the program were linked against them.
    unsafe { Library::open(Some(name), RTLD_NOW | RTLD_LOCAL) }
}

pub(super) fn pin(name: impl AsRef<OsStr>) -> Result<(), libloading::Error> {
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
    // A debugger opens this path too, and would hang on what `/proc/self` means to it.
    let process = std::fs::canonicalize("/proc/self")?;
    // It stays open: `dlopen` knows a library by its path, which must not come to name another.
    Ok(format!("{}/fd/{}", process.display(), file.into_raw_fd()))
}

/// The system's reason why a driver or an adapter of the runtime cannot be loaded, if that is so.
pub(crate) fn load_problem(library: &Path) -> Option<String> {
    pin(library).err().map(|error| error.to_string())
}

/// Whether `library` can be loaded, and has no such function.
pub(crate) fn lacks_function(library: &Path, function: &str) -> bool {
    let library = open(library).map(std::mem::ManuallyDrop::new);
    // SAFETY: the symbol is not used.
    library
        .is_ok_and(|library| unsafe { library.get::<*const c_void>(function.as_bytes()) }.is_err())
}
