//! Where oneMKL is looked for, at build time and at run time.

use super::{Search, watched_variable};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

pub use crate::library::with_major as library;

/// The folders that `scripts/with-sycl --mkl` installs into.
const MANAGED: [&str; 2] = ["mkl-2025.3.1", "mkl-2026.2.0"];

/// The year of the oneMKL that was built for each runtime.
const YEARS: [(&str, &str); 2] = [("libsycl.so.8", "2025"), ("libsycl.so.9", "2026")];

/// The search at run time, for the SYCL runtime in `runtime`.
pub fn search(runtime: &Path) -> Search {
    search_in(runtime, |name| std::env::var_os(name))
}

/// Like [`search`], and has cargo rerun the build script on a change.
pub fn search_from_build_script(runtime: &Path) -> Search {
    search_in(runtime, watched_variable)
}

fn search_in(runtime: &Path, environment: impl Fn(&str) -> Option<OsString>) -> Search {
    let variable = |name: &str| environment(name).filter(|v| !v.is_empty()).map(PathBuf::from);
    let mut search = Search { places: Vec::new(), pinned: false, component: "mkl/latest" };
    if let Some(root) = variable("MKLROOT") {
        search.add(Some(root), "MKLROOT");
        search.pinned = true;
        return search;
    }
    search.add(Some(runtime.into()), "the SYCL runtime's folder");
    let toolkit = runtime.parent().filter(|parent| parent.ends_with("compiler"));
    search.add(toolkit.and_then(Path::parent).map(Into::into), "the SYCL runtime's toolkit");
    search.add(variable("ONEAPI_ROOT"), "setvars.sh");
    search.add_usual_places(variable, &MANAGED);
    search
}

/// The root of the first oneMKL that has its headers and suits the runtime `soname`.
pub fn first_for(search: &Search, soname: &str) -> Option<PathBuf> {
    let (_, year) = YEARS.iter().find(|(runtime, _)| *runtime == soname)?;
    search.prefixes().find(|root| {
        let header = fs::read_to_string(root.join("include/mkl_version.h")).unwrap_or_default();
        header.lines().any(|line| line.split_whitespace().eq(["#define", "__INTEL_MKL__", year]))
            && root.join("include/oneapi/mkl/blas.hpp").is_file()
            && library(root, "mkl_sycl_blas").is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::super::tests::put;
    use super::*;

    fn install(root: &Path, year: u32) {
        put(root.join("include/mkl_version.h"), &format!("#define __INTEL_MKL__   {year}\n"));
        put(root.join("include/oneapi/mkl/blas.hpp"), "");
        put(root.join("lib/libmkl_sycl_blas.so.5"), "");
    }

    #[test]
    fn the_toolkit_of_the_compiler_is_searched_for_the_matching_year() {
        let toolkit = tempfile::tempdir().unwrap();
        let root = toolkit.path().join("mkl/latest");
        install(&root, 2025);
        let search = search_in(&toolkit.path().join("compiler/2025.3"), |_| None);
        assert_eq!(first_for(&search, "libsycl.so.8").as_ref(), Some(&root));
        assert_ne!(first_for(&search, "libsycl.so.9"), Some(root));
    }

    #[test]
    fn a_wrong_mklroot_does_not_fall_through() {
        let runtime = tempfile::tempdir().unwrap();
        install(runtime.path(), 2025);
        let typo = runtime.path().join("typo");
        let search = search_in(runtime.path(), |name| (name == "MKLROOT").then(|| (&typo).into()));
        assert_eq!(first_for(&search, "libsycl.so.8"), None);
    }
}
