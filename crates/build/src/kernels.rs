//! Compiling a crate's kernels from its build script.

use crate::cuda::Cuda;
use oneapi_rs_toolchain::reflect::{self, Compiled};
use oneapi_rs_toolchain::release;
use oneapi_rs_toolchain::search::{Search, Toolchain};
use oneapi_rs_toolchain::syclbin::{self, Architecture, Syclbin};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

const SPIRV_OPTIONS: [&str; 4] =
    ["-fsycl", "-fsycl-device-only", "-fsycl-device-obj=spirv", "-fno-sycl-instrument-device-code"];
/// The architecture comes next.
const SYCLBIN_OPTIONS: [&str; 4] = [
    "-fsyclbin=executable",
    "--offload-new-driver",
    "-fsycl-targets=nvptx64-nvidia-cuda",
    "-Xsycl-target-backend",
];
/// Warnings that 2025.3 prints for every SYCLBIN, whatever the source.
const NOISE: [&str; 2] =
    ["Compatible SYCL device library binary not found", "option 'image' has been deprecated"];

/// One file of SYCL C++ with free-function kernels, to compile ahead of time.
///
/// ```no_run
/// // build.rs
/// fn main() -> Result<(), oneapi_rs_build::Error> {
///     oneapi_rs_build::Kernels::new("src/kernels.cpp").define("TILE", 16).compile("kernels")
/// }
/// ```
/// The crate then embeds the result with `oneapi_rs::include_kernels!("kernels")`.
#[derive(Clone, Debug)]
#[must_use = "call `compile`"]
pub struct Kernels {
    file: PathBuf,
    options: Vec<OsString>,
    /// `#define` lines. As options they would also apply to our own prelude.
    defines: String,
    nvidia: BTreeSet<String>,
}

/// Why kernels could not be compiled. `Debug` prints the same text as `Display`.
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

fn about<T>(path: &Path, result: std::io::Result<T>) -> Result<T, Error> {
    result.map_err(|cause| Error(format!("{}: {cause}", path.display())))
}

struct Output {
    images: [Vec<u8>; 1],
    log: String,
}

impl Compiled for Output {
    fn images(&self) -> &[Vec<u8>] {
        &self.images
    }
}

impl Kernels {
    /// The kernels in `file`, a path from the crate's root.
    pub fn new(file: impl AsRef<Path>) -> Self {
        Self {
            file: file.as_ref().to_owned(),
            options: Vec::new(),
            defines: String::new(),
            nvidia: BTreeSet::new(),
        }
    }

    /// Passes one option to `icpx`.
    pub fn option(mut self, option: impl Into<OsString>) -> Self {
        self.options.push(option.into());
        self
    }

    /// Defines a macro.
    pub fn define(mut self, name: &str, value: impl fmt::Display) -> Self {
        self.defines += &format!("#define {name} {value}\n");
        self
    }

    /// Adds a folder to search for headers.
    pub fn include_dir(self, folder: impl AsRef<Path>) -> Self {
        self.option("-I").option(folder.as_ref())
    }

    /// Also compiles for NVIDIA GPUs of `architecture`, such as `"sm_90"`, and later ones.
    ///
    /// Call it once for each architecture that should have code of its own. The kernels must be
    /// `extern "C"`, and on those GPUs they run only with the compiler's own release of DPC++.
    /// Compiling needs no GPU, but CUDA 12.9's `ptxas`, `fatbinary` and libdevice: from
    /// `CUDA_PATH`, or else `CUDA_HOME`, `PATH`, the conda environment or the usual folders.
    pub fn nvidia(mut self, architecture: &str) -> Self {
        self.nvidia.insert(architecture.to_owned());
        self
    }

    /// Compiles the kernels under `name`, and has cargo rerun the script when a source changes.
    ///
    /// The compiler is `ONEAPI_RS_ICPX`, or else the first `icpx` among the toolchains that
    /// `oneapi-rs` looks for. With `DOCS_RS` set, nothing is compiled.
    pub fn compile(&self, name: &str) -> Result<(), Error> {
        let out = env::var_os("OUT_DIR")
            .ok_or_else(|| Error("`compile` must be called from a build script".into()))?;
        let spirv = Path::new(&out).join(format!("{name}.oneapi-rs.spv"));
        let nvidia = spirv.with_extension("nvidia");
        println!("cargo::rerun-if-env-changed=DOCS_RS");
        if env::var_os("DOCS_RS").is_some() {
            return [spirv, nvidia].iter().try_for_each(|file| about(file, fs::write(file, "")));
        }
        let compiler = find_compiler()?;
        // First, so that a missing toolkit is reported at once.
        let archive = self.compile_for_nvidia(&compiler, &spirv.with_extension("syclbin"))?;
        about(&nvidia, fs::write(&nvidia, archive))?;
        self.compile_to(&compiler, &spirv, &SPIRV_OPTIONS.map(OsString::from), "").map(drop)
    }

    /// An archive with a SYCLBIN for each architecture. Each passes through the file `output`.
    fn compile_for_nvidia(&self, compiler: &Compiler, output: &Path) -> Result<Vec<u8>, Error> {
        let architectures = self.nvidia.iter().map(|name| {
            Architecture::parse(name).ok_or_else(|| {
                Error(format!(
                    "`{name}` is not an NVIDIA architecture; write `sm_90` for compute capability 9.0"
                ))
            })
        });
        let architectures = architectures.collect::<Result<Vec<_>, _>>()?;
        let mut archive = Vec::new();
        if architectures.is_empty() {
            return Ok(archive);
        }
        let cuda = output.with_extension("cuda");
        about(&cuda, Cuda::find(&compiler.soname).map_err(Error)?.lay_out(&cuda))?;
        let release = &release::of_runtime(&compiler.prefix, &compiler.soname);
        for architecture in architectures {
            let mut options = SYCLBIN_OPTIONS.map(OsString::from).to_vec();
            options.push(format!("--cuda-gpu-arch={architecture}").into());
            options.push(["--cuda-path=".as_ref(), cuda.as_os_str()].into_iter().collect());
            let images =
                self.compile_to(compiler, output, &options, &format!(" for {architecture}"))?;
            self.check_syclbin(&images)?;
            Syclbin { architecture, release, bytes: &images[0] }.append_to(&mut archive);
        }
        Ok(archive)
    }

    /// Refuses what the runtime could not use.
    fn check_syclbin(&self, images: &[Vec<u8>; 1]) -> Result<(), Error> {
        let file = self.file.display();
        // 2025.3 looks a kernel up by putting `__sycl_kernel_` before any other name.
        if let Some(kernel) = reflect::mangled_kernels(images).first() {
            return Err(Error(format!(
                "{file}: kernel `{kernel}` must be `extern \"C\"` to be compiled for NVIDIA GPUs"
            )));
        }
        if !syclbin::listed(&images[0], "SYCL/device globals").is_empty() {
            return Err(Error(format!(
                "{file}: a compiled kernel cannot use `device_global`; pass a buffer, or build from source"
            )));
        }
        Ok(())
    }

    /// Compiles the kernels and their descriptions into `output`, and returns its contents.
    /// `target` completes "does not compile".
    fn compile_to(
        &self,
        compiler: &Compiler,
        output: &Path,
        target_options: &[OsString],
        target: &str,
    ) -> Result<[Vec<u8>; 1], Error> {
        let [unit, depfile] = ["cpp", "d"].map(|extension| output.with_extension(extension));
        let file = about(&self.file, self.file.canonicalize())?;
        let text = String::from_utf8_lossy(&about(&file, fs::read(&file))?).into_owned();

        let source = format!("{}#include \"{}\"", self.defines, file.display());
        let Output { images, log } = reflect::compile(&source, [text.as_str()], &[], |source| {
            about(&unit, fs::write(&unit, source))?;
            let mut command = Command::new(&compiler.icpx);
            command.args(target_options);
            // `icpx` defaults to fast floating point, and the run-time compiler does not.
            command
                .args(["-O2", "-ffp-model=precise"])
                .args(reflect::options(&compiler.soname))
                .args(&self.options);
            command
                .args(["-MMD", "-MT", "kernels", "-MF"])
                .arg(&depfile)
                .arg("-o")
                .arg(output)
                .arg(&unit);
            let finished = about(&compiler.icpx, command.output())?;
            let log: String = String::from_utf8_lossy(&finished.stderr)
                .split_inclusive('\n')
                .filter(|line| !NOISE.iter().any(|noise| line.contains(noise)))
                .collect();
            if !finished.status.success() {
                let file = self.file.display();
                return Err(Error(format!("{file} does not compile{target}:\n{log}")));
            }
            Ok(Output { images: [about(output, fs::read(output))?], log })
        })?;

        log.lines().for_each(|line| println!("cargo::warning={line}"));
        let rule = about(&depfile, fs::read_to_string(&depfile))?;
        for source in prerequisites(&rule).iter().filter(|source| Path::new(source) != unit) {
            println!("cargo::rerun-if-changed={source}");
        }
        Ok(images)
    }
}

/// A toolchain that has `icpx`.
struct Compiler {
    icpx: PathBuf,
    prefix: PathBuf,
    soname: String,
}

fn find_compiler() -> Result<Compiler, Error> {
    println!("cargo::rerun-if-env-changed=ONEAPI_RS_ICPX");
    let with_icpx =
        |Toolchain { prefix, soname, icpx }| Some(Compiler { icpx: icpx?, prefix, soname });
    if let Some(icpx) = env::var_os("ONEAPI_RS_ICPX").map(PathBuf::from) {
        let prefix = about(&icpx, icpx.canonicalize())?.ancestors().nth(2).map(Path::to_owned);
        let found = prefix.and_then(Toolchain::at).and_then(with_icpx);
        return found.ok_or_else(|| {
            Error(format!("ONEAPI_RS_ICPX ({}) is not the bin/icpx of a toolchain", icpx.display()))
        });
    }
    let search = Search::from_build_script();
    let found = search.toolchains().find_map(with_icpx);
    found.ok_or_else(|| {
        Error(format!(
            "compiling kernels ahead of time needs icpx, which Intel's wheels lack. Looked in:\n{search}\
             Use `scripts/with-sycl --route conda` from the oneapi-rs repository, or set ONEAPI_RS_ICPX."
        ))
    })
}

/// The files that a makefile rule depends on.
fn prerequisites(rule: &str) -> Vec<String> {
    // NUL stands for a space in a name, as no name can hold one.
    let rule =
        rule.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    rule.split_ascii_whitespace().skip(1).map(|name| name.replace('\0', " ")).collect()
}

#[cfg(test)]
#[test]
fn prerequisites_may_hold_spaces() {
    assert_eq!(
        prerequisites("kernels: a.cpp \\\n  my\\ dir/b\\#.h c$$.h\n"),
        ["a.cpp", "my dir/b#.h", "c$.h"]
    );
}
