//! Everything that can change a build's result, and the cache key made from it.

use super::ptx;
use crate::info::{device, platform};
use crate::kernel::source::{Code, SourceBundle};
use crate::sys;
use oneapi_rs_toolchain::{reflect, scan};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use xxhash_rust::xxh3::Xxh3;

/// Changes whenever an entry's layout or meaning does.
const FORMAT: u32 = 5;
const SYSTEM_FOLDERS: [&str; 3] =
    ["/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"];
const FOLDER_VARIABLES: [&str; 3] = ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"];
/// The starts of the names of variables that configure a compiler.
const COMPILER_VARIABLES: [&str; 7] =
    ["SYCL_PROGRAM_", "SYCL_JIT_", "CL_CONFIG_", "IGC_", "POCL_", "UR_L0_", "SYCL_PI_LEVEL_ZERO_"];
/// The starts of options that name no file. With any other, what is included cannot be known.
const PLAIN_OPTIONS: [&str; 11] =
    ["-D", "-U", "-O", "-W", "-w", "-f", "-g", "-std=", "-cl-", "-Xs-cl-", "-Xscl-"];

/// The files on disk that a source may include.
pub(super) struct Inputs {
    files: BTreeMap<PathBuf, Vec<u8>>,
    /// Each file as it was found, with the place of its folder in the search. These decide which
    /// file a name means.
    hits: Vec<(usize, PathBuf)>,
    /// Whether the compiler can read no others, apart from its own and the C++ library's.
    complete: bool,
}

impl Inputs {
    /// Follows every `#include`, whatever its condition, into every folder that could supply it.
    pub(super) fn of(source: &SourceBundle) -> Self {
        let mut inputs = Self { files: BTreeMap::new(), hits: Vec::new(), complete: true };
        let (Code::Sycl(text) | Code::OpenCl(text)) = &source.code else { return inputs };

        let mut folders = source.include_dirs.clone();
        let mut words = source.options.iter().flat_map(|option| option.split_whitespace());
        while let Some(word) = words.next() {
            let operand =
                if ["-D", "-U", "-I"].contains(&word) { words.next() } else { word.get(2..) };
            match operand.filter(|folder| word.starts_with("-I") && !folder.contains('"')) {
                Some(folder) => folders.push(folder.into()),
                None => {
                    inputs.complete &= PLAIN_OPTIONS.iter().any(|start| word.starts_with(start))
                        && !word.starts_with("-Wp,")
                }
            }
        }
        let variables = FOLDER_VARIABLES.into_iter().filter_map(std::env::var_os);
        folders
            .extend(variables.flat_map(|value| std::env::split_paths(&value).collect::<Vec<_>>()));
        folders.extend(["."].into_iter().chain(SYSTEM_FOLDERS).map(PathBuf::from));
        folders.extend(sys::runtime_prefix().map(|prefix| prefix.join("include")));
        // The runtime's headers are many, and its own identity stands for them.
        let runtime = sys::runtime_prefix()
            .ok()
            .and_then(|prefix| prefix.join("include/sycl").canonicalize().ok());

        let folder_of = |path: &Path| path.parent().map(Path::to_owned).unwrap_or_default();
        let mut unread = vec![(PathBuf::new(), scan::includes(text))];
        unread.extend(
            source
                .headers
                .iter()
                .map(|(name, text)| (folder_of(Path::new(name)), scan::includes(text))),
        );
        unread.extend(
            source.defines.iter().map(|(_, value)| (PathBuf::new(), scan::includes(value))),
        );
        while let Some((beside, names)) = unread.pop() {
            inputs.complete &= names.is_some();
            for name in names.iter().flatten() {
                for (place, spelled) in
                    folders.iter().chain([&beside]).map(|folder| folder.join(name)).enumerate()
                {
                    let Some(path) =
                        spelled.is_file().then(|| spelled.canonicalize().ok()).flatten()
                    else {
                        continue;
                    };
                    inputs.hits.push((place, path.clone()));
                    if inputs.files.contains_key(&path)
                        || runtime.as_ref().is_some_and(|runtime| path.starts_with(runtime))
                    {
                        continue;
                    }
                    let bytes = std::fs::read(&path);
                    inputs.complete &= bytes.is_ok();
                    let bytes = bytes.unwrap_or_default();
                    unread.push((
                        folder_of(&spelled),
                        scan::includes(&String::from_utf8_lossy(&bytes)),
                    ));
                    inputs.files.insert(path, bytes);
                }
            }
        }
        inputs
    }

    /// The source's own `text`, and those of the headers that may define kernels.
    pub(super) fn texts<'a>(
        &'a self,
        source: &'a SourceBundle,
        text: &'a str,
    ) -> Vec<Cow<'a, str>> {
        let files = self
            .files
            .iter()
            .filter(|(path, _)| !SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder)));
        let headers = source.headers.iter().map(|(_, text)| text.into());
        let files = files.map(|(_, bytes)| String::from_utf8_lossy(bytes));
        [text.into()].into_iter().chain(headers).chain(files).collect()
    }

    /// The key of `source`, or `None` if its inputs are not all known.
    pub(super) fn key(&self, source: &SourceBundle) -> Option<u128> {
        let mut hasher = Xxh3::new();
        let state = &mut hasher;
        (
            FORMAT,
            env!("CARGO_PKG_VERSION"),
            reflect::PRELUDE,
            reflect::options(sys::soname()),
            &*MACHINE,
        )
            .hash(state);
        match &source.code {
            Code::Sycl(text) => ("sycl", text).hash(state),
            Code::OpenCl(text) => ("opencl", text).hash(state),
            Code::Spirv(bytes) => ("spirv", bytes).hash(state),
            Code::Syclbin { syclbin, .. } => ("syclbin", syclbin).hash(state),
        }
        (
            &source.options,
            &source.defines,
            &source.headers,
            &source.include_dirs,
            &source.instantiations,
            &self.files,
            &self.hits,
        )
            .hash(state);
        let relevant = |name: &str| {
            COMPILER_VARIABLES.iter().chain(&FOLDER_VARIABLES).any(|start| name.starts_with(start))
        };
        std::env::vars_os()
            .filter(|(name, _)| name.to_str().is_some_and(relevant))
            .collect::<BTreeMap<_, _>>()
            .hash(state);
        if source.context.get_devices()[0].quirks().takes_ptx {
            (ptx::options(&source.context), ptx::libdevice().map(stamp)).hash(state);
        }
        for device in source.context.get_devices() {
            device.get_platform().get_info::<platform::Version>().ok()?.hash(state);
            device.get_info::<device::Name>().ok()?.hash(state);
            device.get_info::<device::DriverVersion>().ok()?.hash(state);
        }
        self.complete.then(|| hasher.digest128())
    }
}

/// What stands for a large file's contents. The time is in whole seconds, which archives and container images
/// keep.
fn stamp(path: PathBuf) -> String {
    let marks = path.metadata().ok().map(|metadata| (metadata.len(), metadata.mtime()));
    format!("{path:?} {marks:?}")
}

/// What stands for the runtime, the C++ library and the processor. A CPU device's name does not
/// tell its instruction set, and home folders are shared between machines.
static MACHINE: LazyLock<String> = LazyLock::new(|| {
    let runtime = sys::runtime_prefix().map(|prefix| prefix.join("lib").join(sys::soname()));
    let libraries = std::fs::read_dir("/usr/include/c++")
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut lines: Vec<_> = runtime.into_iter().chain(libraries).map(stamp).collect();
    let processors = std::fs::File::open("/proc/cpuinfo")
        .into_iter()
        .flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
    lines.extend(
        processors
            .take_while(|line| !line.is_empty())
            .filter(|line| line.starts_with("model") || line.starts_with("flags")),
    );
    lines.sort();
    lines.concat()
});
