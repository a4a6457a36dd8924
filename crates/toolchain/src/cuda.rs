//! Where a CUDA toolkit may be.

use std::ffi::OsString;
use std::path::PathBuf;

/// The variable that names one toolkit and ends the search.
pub const VARIABLE: &str = "CUDA_PATH";
/// NVIDIA's maths functions: in its own and conda's layout, and in Debian's.
pub const LIBDEVICE: [&str; 2] =
    ["nvvm/libdevice/libdevice.10.bc", "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"];
const USUAL_PREFIXES: [&str; 4] =
    ["/usr/local/cuda-12.9", "/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"];

/// The folders to look in, in order.
pub fn prefixes(environment: impl Fn(&str) -> Option<OsString>) -> Vec<PathBuf> {
    let folder = |name| std::path::absolute(environment(name)?).ok();
    if let Some(prefix) = folder(VARIABLE) {
        return vec![prefix];
    }
    let path = environment("PATH").unwrap_or_default();
    let on_path = std::env::split_paths(&path).filter(|bin| bin.is_absolute()).filter_map(|bin| {
        Some(bin.join("ptxas").canonicalize().ok()?.parent()?.parent()?.to_owned())
    });
    let all = folder("CUDA_HOME").into_iter().chain(on_path).chain(folder("CONDA_PREFIX"));
    let mut prefixes = Vec::new();
    for prefix in all.chain(USUAL_PREFIXES.map(PathBuf::from)) {
        if !prefixes.contains(&prefix) {
            prefixes.push(prefix);
        }
    }
    prefixes
}

#[cfg(test)]
#[test]
fn cuda_path_ends_the_search() {
    let prefixes = prefixes(|name| Some(format!("/{name}").into()));
    assert_eq!(prefixes, [PathBuf::from("/CUDA_PATH")]);
}
