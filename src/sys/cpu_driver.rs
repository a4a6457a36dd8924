//! Helps Intel's OpenCL driver for CPUs to be loaded, in each layout of the runtime.

use super::loader::{self, pin};
use libloading::os::unix::{Library, RTLD_NOW};
use oneapi_rs_toolchain::library;
use std::path::{Path, PathBuf};

/// The wheels' CPU driver has empty entries in its `RUNPATH`, so it would look for these in the
/// working directory. Loading the system's copies first settles their names.
const SYSTEM_LIBRARIES: [&str; 5] =
    ["libz.so.1", "librt.so.1", "libdl.so.2", "libpthread.so.0", "libgcc_s.so.1"];

/// The driver of Intel's wheels and installer, of which the OpenCL loader may not know. The wheels'
/// `.icd` file holds a placeholder.
pub(super) fn of_intel(prefix: &Path) -> Option<PathBuf> {
    library::with_any_version(&prefix.join("lib"), "intelocl")
}

pub(super) fn of_conda(prefix: &Path) -> Option<PathBuf> {
    library::with_any_version(&prefix.join("lib/intel-ocl-cpu"), "intelocl")
}

/// Loads what the driver needs and would not find. Call it before the runtime is loaded. If it fails, the
/// driver reports what it lacks.
pub(super) fn prepare(prefix: &Path) {
    if of_intel(prefix).is_some() {
        SYSTEM_LIBRARIES.iter().for_each(|name| drop(pin(name)));
    }
    // The process may have the system's C++ library already, as Python has after `import numpy`. conda's
    // TBB needs a newer one for a single function, which only ends the process when an exception leaves a
    // `noexcept` function. A call of nothing ends it too.
    let tbb = prefix.join("lib/libtbb.so.12");
    // SAFETY: this loads nothing.
    let has_cpp_library =
        unsafe { Library::open(Some("libstdc++.so.6"), RTLD_NOW | libc::RTLD_NOLOAD) }.is_ok();
    if has_cpp_library && of_conda(prefix).is_some() && pin(&tbb).is_err() {
        let lenient = library::with_optional_import(&tbb, "__cxa_call_terminate");
        std::mem::forget(lenient.map(|bytes| loader::open_embedded(&bytes).ok()));
    }
}

/// Why the driver cannot be loaded, if that is so. The runtime only says "no device".
pub(crate) fn driver_problem() -> Option<String> {
    let prefix = loader::runtime_prefix().ok()?;
    let Some(driver) = of_intel(prefix).or_else(|| of_conda(prefix)) else {
        return Some(format!(
            "the runtime in {} has no CPU driver (lib/libintelocl.so, of the package intel-opencl-rt), and \
             lists PoCL only with SYCL_DEVICE_ALLOWLIST=BackendName:opencl",
            prefix.display()
        ));
    };
    // 2026 has the adapter built in.
    let adapter =
        loader::soname().ends_with(".8").then(|| prefix.join("lib/libur_adapter_opencl.so.0"));
    let mut needed = [driver, prefix.join("lib/libOpenCL.so.1")].into_iter().chain(adapter);
    let cause = needed.find_map(|library| loader::load_problem(&library))?;
    let mut problem = format!("Intel's CPU driver cannot be loaded: {cause}");
    if problem.contains("libstdc++") {
        let newer = prefix.join("lib/libstdc++.so.6");
        problem += &format!(
            "; the process has an older C++ library, so start it with LD_PRELOAD={}",
            newer.display()
        );
    }
    Some(problem)
}
