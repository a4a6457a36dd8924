//! Finds oneMKL and loads the embedded shim, once.

use crate::sys::Api;
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY, RTLD_LOCAL, RTLD_NOW};
use oneapi_rs::__private::{load_shim, runtime_unavailable};
use oneapi_rs::Result;
use oneapi_rs_toolchain::search::mkl;
use std::error::Error;
use std::ffi::c_int;
use std::path::Path;
use std::sync::OnceLock;

const SHIM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libmkl_shim.so"));
const BUILD_ROOT: &str = env!("ONEAPI_RS_MKL_ROOT");
// Lists of file names; `build.rs` describes them.
const HOST: &str = env!("ONEAPI_RS_MKL_HOST");
const SYCL: &str = env!("ONEAPI_RS_MKL_SYCL");
const KERNELS: &str = env!("ONEAPI_RS_MKL_KERNELS");

pub(crate) fn api() -> Result<&'static Api> {
    static API: OnceLock<Result<Api>> = OnceLock::new();
    API.get_or_init(load).as_ref().map_err(Clone::clone)
}

fn load() -> Result<Api> {
    if !cfg!(mkl) {
        return Err(runtime_unavailable(
            "this program was built without oneMKL, as none was found for its SYCL runtime. Run \
             `scripts/with-sycl --mkl true` from the oneapi-rs repository to install it, or set \
             MKLROOT to a oneMKL of the runtime's year; then build again."
                .into(),
        ));
    }
    // SAFETY: `build.rs` compiled the shim from `shim/`, with the toolchain that the core found.
    unsafe { Api::new(load_shim("oneMKL", SHIM, open_libraries)?) }
        .map_err(|problem| runtime_unavailable(format!("oneMKL cannot be loaded: {problem}")))
}

fn open_libraries(runtime: &Path) -> Result<(), Box<dyn Error>> {
    let mut search = mkl::search(runtime);
    search.add(Some(BUILD_ROOT.into()), "where it was at build time");
    let first = SYCL.split(' ').next().unwrap_or_default();
    let root = search.runtime(first).ok_or_else(|| {
        format!(
            "{first} was not found. Looked in:\n{search}\
             Install it, or set MKLROOT to the folder that holds lib/{first}."
        )
    })?;
    let lib = root.join("lib");
    // oneMKL ends the process if it lacks the one for this CPU.
    if let Some(file) = KERNELS.split_whitespace().find(|file| !lib.join(file).is_file()) {
        return Err(format!("{} lacks {file}; install oneMKL again", lib.display()).into());
    }
    // These only help; the libraries that need them report their absence.
    for file in ["libtbb.so.12", "libOpenCL.so.1"] {
        drop(pin(&runtime.join("lib").join(file), RTLD_NOW | RTLD_LOCAL));
    }
    // They need each other's symbols without naming each other, so they are global and lazy.
    HOST.split(' ').try_for_each(|file| pin(&lib.join(file), RTLD_LAZY | RTLD_GLOBAL))?;
    // Bound at once, so that a release that does not match is an error here and no abort later.
    Ok(SYCL.split(' ').try_for_each(|file| pin(&lib.join(file), RTLD_NOW | RTLD_LOCAL))?)
}

fn pin(path: &Path, flags: c_int) -> Result<(), libloading::Error> {
    // SAFETY: whoever installed oneMKL is trusted, as if the program were linked against it.
    unsafe { Library::open(Some(path), flags) }.map(std::mem::forget)
}
