//! Where a SYCL installation is looked for, at build time and at run time.

pub mod mkl;

use crate::library;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

/// The variable that names one installation and ends the search.
pub const ROOT_VARIABLE: &str = "ONEAPI_RS_ROOT";

/// The variable that lists more installations for a program to be built for, as `PATH` lists folders.
pub const EXTRA_VARIABLE: &str = "ONEAPI_RS_EXTRA_ROOTS";

/// The folders that `scripts/with-sycl` installs into, in order of preference.
const MANAGED: [&str; 2] = ["conda-2025.3.2", "wheels-2026.2.1"];

/// The file that `scripts/with-sycl` writes last.
const MANAGED_MARKER: &str = ".complete";

/// A folder that may hold an installation, and the reason to look there.
#[derive(Clone, Debug)]
struct Place {
    prefix: PathBuf,
    reason: &'static str,
    marker: Option<&'static str>,
}

/// The places to look in, in order.
#[derive(Clone, Debug)]
pub struct Search {
    places: Vec<Place>,
    pinned: bool,
    /// Where Intel's installer puts what is looked for, under its own folder.
    component: &'static str,
}

impl Search {
    /// The search that this process's environment asks for. It starts beside the program.
    pub fn from_environment() -> Self {
        let mut search = Self::new(|name| std::env::var_os(name));
        let len = search.places.len();
        search.add(beside_program(), "beside the program");
        search.places.rotate_left(len);
        search
    }

    /// The search for a toolchain. Has cargo rerun the build script on a change.
    pub fn from_build_script() -> Self {
        Self::new(watched_variable)
    }

    fn new(environment: impl Fn(&str) -> Option<OsString>) -> Self {
        let variable = |name: &str| environment(name).filter(|v| !v.is_empty()).map(PathBuf::from);
        let mut search = Self { places: Vec::new(), pinned: false, component: "compiler/latest" };
        if let Some(root) = variable(ROOT_VARIABLE) {
            search.add(Some(root), ROOT_VARIABLE);
            search.pinned = true;
            return search;
        }
        search.add(variable("CMPLR_ROOT"), "setvars.sh");
        search.add(variable("ONEAPI_ROOT"), "setvars.sh");
        search.add(variable("PATH").and_then(|path| prefix_of_icpx(&path)), "icpx on PATH");
        search.add_usual_places(variable, &MANAGED);
        search
    }

    /// Adds the active environments, oneAPI's folder and the `managed` folders of the script.
    fn add_usual_places(&mut self, variable: impl Fn(&str) -> Option<PathBuf>, managed: &[&str]) {
        self.add(variable("CONDA_PREFIX"), "the active conda environment");
        self.add(variable("VIRTUAL_ENV"), "the active Python environment");
        self.add(Some("/opt/intel/oneapi".into()), "oneAPI's default folder");
        let data =
            variable("XDG_DATA_HOME").or_else(|| Some(variable("HOME")?.join(".local/share")));
        for prefix in data
            .iter()
            .flat_map(|data| managed.iter().map(|name| data.join("oneapi-rs").join(name)))
        {
            self.places.push(Place {
                prefix,
                reason: "scripts/with-sycl",
                marker: Some(MANAGED_MARKER),
            });
        }
    }

    /// Adds a last place to look in, unless a variable has fixed the choice.
    pub fn add(&mut self, prefix: Option<PathBuf>, reason: &'static str) {
        if let Some(prefix) = prefix.filter(|_| !self.pinned) {
            let prefix = std::path::absolute(&prefix).unwrap_or(prefix);
            self.places.push(Place { prefix, reason, marker: None });
        }
    }

    /// The first prefix that holds `lib/<soname>`.
    pub fn runtime(&self, soname: &str) -> Option<PathBuf> {
        self.prefixes().find(|prefix| prefix.join("lib").join(soname).is_file())
    }

    /// Every runtime, of any version: its prefix and its file name.
    pub fn runtimes(&self) -> impl Iterator<Item = (PathBuf, String)> {
        self.prefixes()
            .filter_map(|prefix| Some((prefix.clone(), library::with_major(&prefix, "sycl")?)))
    }

    /// For a build script: the first toolchain of each version, with those of [`EXTRA_VARIABLE`] last.
    pub fn one_of_each_version(&self) -> Result<Vec<Toolchain>, String> {
        let mut all = Vec::from_iter(self.toolchains());
        let listed = watched_variable(EXTRA_VARIABLE).unwrap_or_default();
        for root in std::env::split_paths(&listed).filter(|root| !root.as_os_str().is_empty()) {
            let mut alone = Self { places: Vec::new(), pinned: false, ..*self };
            alone.add(Some(root.clone()), EXTRA_VARIABLE);
            all.push(alone.toolchains().next().ok_or_else(|| {
                format!("{} ({EXTRA_VARIABLE}) holds no SYCL runtime with headers", root.display())
            })?);
        }
        let mut seen = std::collections::HashSet::new();
        all.retain(|toolchain| seen.insert(toolchain.soname.clone()));
        Ok(all)
    }

    /// The installations that have both the runtime and its headers.
    pub fn toolchains(&self) -> impl Iterator<Item = Toolchain> {
        self.prefixes().filter_map(Toolchain::at)
    }

    fn prefixes(&self) -> impl Iterator<Item = PathBuf> {
        self.places
            .iter()
            .filter(|place| place.marker.is_none_or(|marker| place.prefix.join(marker).exists()))
            .flat_map(|place| [place.prefix.join(self.component), place.prefix.clone()])
    }
}

/// One indented line for each place.
impl fmt::Display for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.places
            .iter()
            .try_for_each(|place| writeln!(f, "  {} ({})", place.prefix.display(), place.reason))
    }
}

/// The program's own folder, unless anyone could put a runtime there, as in `/tmp`.
pub fn beside_program() -> Option<PathBuf> {
    let folder = std::env::current_exe().ok()?.parent()?.to_owned();
    #[cfg(unix)]
    folder.metadata().ok().filter(|it| std::os::unix::fs::MetadataExt::mode(it) & 0o002 == 0)?;
    Some(folder)
}

/// Reads a variable in a build script, and has cargo rerun that on a change.
fn watched_variable(name: &str) -> Option<OsString> {
    // `PATH` differs between a shell and an editor, which would rebuild on every switch.
    if name != "PATH" {
        println!("cargo::rerun-if-env-changed={name}");
    }
    std::env::var_os(name)
}

fn prefix_of_icpx(path: &Path) -> Option<PathBuf> {
    let mut folders = std::env::split_paths(path).filter(|folder| folder.is_absolute());
    let icpx = folders.find_map(|folder| folder.join("icpx").canonicalize().ok())?;
    Some(icpx.parent()?.parent()?.to_owned())
}

/// An installation that SYCL programs can be built against.
#[derive(Clone, Debug, PartialEq)]
pub struct Toolchain {
    /// The folder that holds `include` and `lib`.
    pub prefix: PathBuf,
    /// The runtime's file name, such as `libsycl.so.8`.
    pub soname: String,
    /// The SYCL compiler. Intel's wheels have none.
    pub icpx: Option<PathBuf>,
}

impl Toolchain {
    /// The toolchain in `prefix`, if that has both the runtime and its headers.
    pub fn at(prefix: PathBuf) -> Option<Self> {
        let header = std::fs::read_to_string(prefix.join("include/sycl/version.hpp")).ok()?;
        let major =
            header.lines().find_map(|line| line.strip_prefix("#define __LIBSYCL_MAJOR_VERSION"))?;
        let soname = format!("libsycl.so.{}", major.trim());
        let icpx = Some(prefix.join("bin/icpx")).filter(|icpx| icpx.is_file());
        prefix.join("lib").join(&soname).is_file().then_some(Self { prefix, soname, icpx })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    pub(super) fn put(path: PathBuf, text: &str) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn install(prefix: &Path, major: u32) {
        put(
            prefix.join("include/sycl/version.hpp"),
            &format!("#define __LIBSYCL_MAJOR_VERSION {major}\n"),
        );
        put(prefix.join(format!("lib/libsycl.so.{major}")), "");
    }

    fn search(variables: &[(&str, &Path)]) -> Search {
        let mut search =
            Search::new(|name| variables.iter().find(|v| v.0 == name).map(|v| v.1.into()));
        search.places.retain(|place| !place.prefix.starts_with("/opt/intel"));
        search
    }

    #[test]
    fn setvars_comes_before_conda_and_is_found_under_compiler_latest() {
        let root = tempfile::tempdir().unwrap();
        let (oneapi, conda) = (root.path().join("oneapi"), root.path().join("conda"));
        install(&oneapi.join("compiler/latest"), 8);
        install(&conda, 9);
        let search = search(&[("CONDA_PREFIX", &conda), ("ONEAPI_ROOT", &oneapi)]);
        assert_eq!(search.toolchains().next().unwrap().prefix, oneapi.join("compiler/latest"));
        assert_eq!(search.runtime("libsycl.so.9"), Some(conda));
    }

    #[test]
    fn icpx_on_path_names_its_prefix() {
        let root = tempfile::tempdir().unwrap();
        let prefix = root.path().canonicalize().unwrap();
        install(&prefix, 8);
        put(prefix.join("bin/icpx"), "");
        let found = search(&[("PATH", &prefix.join("bin"))]).toolchains().next().unwrap();
        assert_eq!(found.icpx, Some(prefix.join("bin/icpx")));
        assert_eq!(found.soname, "libsycl.so.8");
    }

    #[test]
    fn a_wrong_explicit_root_does_not_fall_through() {
        let root = tempfile::tempdir().unwrap();
        install(root.path(), 8);
        let mut search =
            search(&[(ROOT_VARIABLE, &root.path().join("typo")), ("CONDA_PREFIX", root.path())]);
        search.add(Some(root.path().into()), "build time");
        assert_eq!(search.toolchains().next(), None);
        assert!(search.to_string().contains("typo (ONEAPI_RS_ROOT)"));
    }

    #[test]
    fn an_interrupted_install_is_passed_over() {
        let data = tempfile::tempdir().unwrap();
        let [conda, wheels] = MANAGED.map(|name| data.path().join("oneapi-rs").join(name));
        install(&conda, 8);
        install(&wheels, 9);
        put(wheels.join(MANAGED_MARKER), "");
        assert_eq!(
            search(&[("XDG_DATA_HOME", data.path())]).toolchains().next().unwrap().prefix,
            wheels
        );
    }
}
