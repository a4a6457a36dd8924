//! Finds oneMKL and loads the embedded shim, once.

use crate::sys::Api;
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY, RTLD_LOCAL, RTLD_NOW};
use oneapi_rs::__private::{load_shim, runtime_soname, runtime_unavailable};
use oneapi_rs::Result;
use oneapi_rs_toolchain::search::mkl;
use std::error::Error;
use std::ffi::c_int;
use std::path::Path;
use std::sync::OnceLock;

/// What was built for one runtime.
struct Shim {
    soname: &'static str,
    bytes: &'static [u8],
    /// Where oneMKL was then.
    root: &'static str,
    // File names; `build.rs` describes them.
    host: &'static [&'static str],
    sycl: &'static [&'static str],
    kernels: &'static [&'static str],
}

const SHIMS: &[Shim] = &include!(concat!(env!("OUT_DIR"), "/shims.rs"));

pub(crate) fn api() -> Result<&'static Api> {
    static API: OnceLock<Result<Api>> = OnceLock::new();
    API.get_or_init(load).as_ref().map_err(Clone::clone)
}

fn load() -> Result<Api> {
    let soname = runtime_soname()?;
    let shim = SHIMS.iter().find(|shim| shim.soname == soname).ok_or_else(|| {
        runtime_unavailable(format!(
            "this program was built without oneMKL, as none was found for its SYCL runtime ({soname}). Run \
             `scripts/with-sycl --mkl true` from the oneapi-rs repository to install it, or set \
             MKLROOT to a oneMKL of the runtime's year; then build again."
        ))
    })?;
    // SAFETY: `build.rs` compiled the shim from `shim/`, for this runtime.
    unsafe { Api::new(load_shim("oneMKL", shim.bytes, |runtime| open_libraries(shim, runtime))?) }
        .map_err(|problem| runtime_unavailable(format!("oneMKL cannot be loaded: {problem}")))
}

fn open_libraries(shim: &Shim, runtime: &Path) -> Result<(), Box<dyn Error>> {
    let mut search = mkl::search(runtime);
    search.add(Some(shim.root.into()), "where it was at build time");
    let first = shim.sycl[0];
    let root = search.runtime(first).ok_or_else(|| {
        format!(
            "{first} was not found. Looked in:\n{search}\
             Install it, or set MKLROOT to the folder that holds lib/{first}."
        )
    })?;
    let lib = root.join("lib");
    // oneMKL ends the process if it lacks the one for this CPU.
    if let Some(file) = shim.kernels.iter().find(|file| !lib.join(file).is_file()) {
        return Err(format!("{} lacks {file}; install oneMKL again", lib.display()).into());
    }
    // These only help; the libraries that need them report their absence.
    for file in ["libtbb.so.12", "libOpenCL.so.1"] {
        drop(pin(&runtime.join("lib").join(file), RTLD_NOW | RTLD_LOCAL));
    }
    // They need each other's symbols without naming each other, so they are global and lazy.
    shim.host.iter().try_for_each(|file| pin(&lib.join(file), RTLD_LAZY | RTLD_GLOBAL))?;
    // Bound at once, so that a release that does not match is an error here and no abort later.
    Ok(shim.sycl.iter().try_for_each(|file| pin(&lib.join(file), RTLD_NOW | RTLD_LOCAL))?)
}

fn pin(path: &Path, flags: c_int) -> Result<(), libloading::Error> {
    // SAFETY: whoever installed oneMKL is trusted, as if the program were linked against it.
    unsafe { Library::open(Some(path), flags) }.map(std::mem::forget)
}
