//! Finds oneMKL and loads the embedded shims, once.

use crate::sys::{Api, Lapack, Sparse};
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY, RTLD_LOCAL, RTLD_NOW};
use oneapi_rs::__private::{load_shim, runtime_soname, runtime_unavailable};
use oneapi_rs::Result;
use oneapi_rs_toolchain::search::mkl;
use std::error::Error;
use std::ffi::c_int;
use std::path::{Path, PathBuf};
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
    lapack: Optional,
    sparse: Optional,
}

/// A library's file name and its shim, if it was there at build time.
type Optional = Option<(&'static str, &'static [u8])>;

const SHIMS: &[Shim] = &include!(concat!(env!("OUT_DIR"), "/shims.rs"));

/// The functions of one shim.
pub(crate) trait Table: Sync + 'static {
    fn get() -> Result<&'static Self>;
}

macro_rules! tables {
    ($($table:ident = $load:expr;)*) => {$(
        impl Table for $table {
            fn get() -> Result<&'static Self> {
                static TABLE: OnceLock<Result<$table>> = OnceLock::new();
                // SAFETY: `build.rs` compiled the shim from the table's folder.
                let load = || $load.and_then(|shim| unsafe { $table::new(shim) }.map_err(unloadable));
                TABLE.get_or_init(load).as_ref().map_err(Clone::clone)
            }
        }
    )*};
}

tables! {
    Api = load();
    Lapack = load_optional("lapack", |shim| shim.lapack);
    Sparse = load_optional("sparse", |shim| shim.sparse);
}

fn unloadable(problem: libloading::Error) -> oneapi_rs::Error {
    runtime_unavailable(format!("oneMKL cannot be loaded: {problem}"))
}

fn shim() -> Result<&'static Shim> {
    let soname = runtime_soname()?;
    SHIMS.iter().find(|shim| shim.soname == soname).ok_or_else(|| {
        runtime_unavailable(format!(
            "this program was built without oneMKL, as none of the year of its SYCL runtime ({soname}) was found. Run \
             `scripts/with-sycl --mkl true` from the oneapi-rs repository to install it, or set \
             MKLROOT to a oneMKL of the runtime's year (see its docs/mkl.md); then build again."
        ))
    })
}

fn load() -> Result<&'static Library> {
    let shim = shim()?;
    // SAFETY: `build.rs` compiled it for this runtime.
    unsafe { load_shim("oneMKL", shim.bytes, |runtime| open_libraries(shim, runtime)) }
}

fn load_optional(name: &str, part: fn(&Shim) -> Optional) -> Result<&'static Library> {
    let (_, shim) = (Api::get()?, shim()?);
    let advice = format!(
        "install the package onemkl-sycl-{name} of the same version beside the rest of oneMKL"
    );
    let (file, bytes) = part(shim).ok_or_else(|| {
        runtime_unavailable(format!(
            "this program was built without libmkl_sycl_{name}, which the oneMKL in {} lacked; {advice}, and build again",
            shim.root
        ))
    })?;
    let open = |runtime: &Path| {
        let library = library_folder(shim, runtime)?.join(file);
        Ok(pin(&library, RTLD_NOW | RTLD_LOCAL)
            .map_err(|problem| format!("{problem}; {advice}"))?)
    };
    // SAFETY: `build.rs` compiled it for this runtime.
    unsafe { load_shim("oneMKL", bytes, open) }
}

fn library_folder(shim: &Shim, runtime: &Path) -> Result<PathBuf, String> {
    let mut search = mkl::search(runtime);
    search.add(Some(shim.root.into()), "where it was at build time");
    let first = shim.sycl[0];
    let root = search.runtime(first).ok_or_else(|| {
        format!(
            "{first} was not found. Looked in:\n{search}\
             Install it, or set MKLROOT to the folder that holds lib/{first}."
        )
    })?;
    Ok(root.join("lib"))
}

fn open_libraries(shim: &Shim, runtime: &Path) -> Result<(), Box<dyn Error>> {
    let lib = library_folder(shim, runtime)?;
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
