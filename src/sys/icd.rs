//! Tells the OpenCL loader of the drivers that it would miss.

use super::environment::with_variable;
use super::{cpu_driver, loader};
use crate::Result;
use std::collections::BTreeSet;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

const LIST: &str = "OCL_ICD_FILENAMES";
const FOLDER: &str = "OCL_ICD_VENDORS";
const VENDORS: &str = "etc/OpenCL/vendors";

/// Runs the first enumeration of platforms with the drivers announced.
pub(super) fn announced<T>(enumerate: impl FnOnce() -> Result<T>) -> Result<T> {
    let prefix = loader::runtime_prefix()?;
    if let Some(driver) = cpu_driver::of_intel(prefix) {
        let mut drivers = std::env::var_os(LIST).unwrap_or_default();
        if drivers.to_string_lossy().contains("libintelocl") {
            return enumerate();
        }
        drivers.extend([if drivers.is_empty() { "" } else { ":" }.as_ref(), driver.as_os_str()]);
        return with_variable(LIST, &drivers, enumerate);
    }
    // conda's loader takes no list, but only another folder.
    let drivers = for_conda(prefix, Path::new("/")).filter(|_| std::env::var_os(FOLDER).is_none());
    let Some(folder) = drivers.and_then(|drivers| folder_of(&drivers)) else { return enumerate() };
    let result = with_variable(FOLDER, folder.as_ref(), enumerate);
    _ = fs::remove_dir_all(folder);
    result
}

/// The drivers that the `.icd` files under `root` name.
fn listed_under(root: &Path) -> BTreeSet<PathBuf> {
    let files =
        fs::read_dir(root.join(VENDORS)).into_iter().flatten().flatten().map(|file| file.path());
    let files = files.filter(|file| file.extension().is_some_and(|extension| extension == "icd"));
    files.filter_map(|file| Some(fs::read_to_string(file).ok()?.trim().into())).collect()
}

/// All the drivers that conda's loader should have, unless it has them. It looks only in its own prefix, and
/// only where that was when it was installed. Of the system's drivers, that for Intel's GPUs is added.
fn for_conda(prefix: &Path, system: &Path) -> Option<BTreeSet<PathBuf>> {
    let (own, listed) = (cpu_driver::of_conda(prefix)?, listed_under(prefix));
    let mut all = listed.clone();
    all.retain(|driver| driver.is_relative() || driver.exists());
    let has = |all: &BTreeSet<PathBuf>, name: &str| {
        all.iter().any(|it| it.to_string_lossy().contains(name))
    };
    if !has(&all, "libintelocl") {
        all.insert(own);
    }
    // The package `ocl-icd-system` links the system's folder in.
    if !has(&all, "libigdrcl") && !prefix.join(VENDORS).join("ocl-icd-system").exists() {
        all.extend(listed_under(system).into_iter().filter(|it| it.ends_with("libigdrcl.so")));
    }
    (all != listed).then_some(all)
}

/// A new folder with an `.icd` file for each of `drivers`.
fn folder_of(drivers: &BTreeSet<PathBuf>) -> Option<PathBuf> {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let folder =
        std::env::temp_dir().join(format!("oneapi-rs-drivers-{}-{now}", std::process::id()));
    DirBuilder::new().mode(0o700).create(&folder).ok()?;
    for (index, driver) in drivers.iter().enumerate() {
        _ = fs::write(folder.join(format!("{index}.icd")), driver.as_os_str().as_encoded_bytes());
    }
    Some(folder)
}

#[cfg(test)]
#[test]
fn condas_loader_gets_a_moved_cpu_driver_and_the_systems_gpu_driver() {
    let [prefix, system] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (prefix, system) = (prefix.path(), system.path());
    let put = |file: PathBuf, text: &str| {
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, text)).unwrap()
    };
    let own = prefix.join("lib/intel-ocl-cpu/libintelocl.so");
    put(own.clone(), "");
    put(prefix.join(VENDORS).join("cpu.icd"), "/gone/libintelocl.so\n");
    assert_eq!(for_conda(prefix, system), Some([own.clone()].into()));
    put(prefix.join(VENDORS).join("cpu.icd"), own.to_str().unwrap());
    put(system.join(VENDORS).join("other.icd"), "libother.so\n");
    assert_eq!(for_conda(prefix, system), None);
    put(system.join(VENDORS).join("intel.icd"), "/usr/lib/libigdrcl.so\n");
    assert_eq!(for_conda(prefix, system), Some([own, "/usr/lib/libigdrcl.so".into()].into()));
}
