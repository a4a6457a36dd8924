//! Compiling a crate's kernels from its build script.

use crate::error::{Error, about};
use crate::unit::{self, Compiler, Unit, find_compiler, settings};
use oneapi_rs_toolchain::reflect::{self, Compiled};
use oneapi_rs_toolchain::release;
use oneapi_rs_toolchain::syclbin::{self, Syclbin};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

const SPIRV_OPTIONS: [&str; 4] =
    ["-fsycl", "-fsycl-device-only", "-fsycl-device-obj=spirv", "-fno-sycl-instrument-device-code"];
/// The architecture comes next.
const SYCLBIN_OPTIONS: [&str; 4] = [
    "-fsyclbin=executable",
    "--offload-new-driver",
    "-fsycl-targets=nvptx64-nvidia-cuda",
    "-Xsycl-target-backend",
];

/// One file of SYCL C++ with free-function kernels, to compile ahead of time.
///
/// ```no_run
/// // build.rs
/// fn main() -> Result<(), oneapi_rs_build::Error> {
///     oneapi_rs_build::Kernels::new("src/kernels.cpp").define("TILE", 16).compile("kernels")
/// }
/// ```
/// The crate then embeds the result with `oneapi_rs::include_kernels!("kernels")`. For kernels that are
/// lambdas, see [`Functions`](crate::Functions).
#[derive(Clone, Debug)]
#[must_use = "call `compile`"]
pub struct Kernels {
    unit: Unit,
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
        Self { unit: Unit::new(file.as_ref()) }
    }

    settings!();

    /// Also compiles for NVIDIA GPUs of `architecture`, such as `"sm_90"`, and later ones.
    ///
    /// Call it once for each architecture that should have code of its own. The kernels must be
    /// `extern "C"`, and on those GPUs they run only with the compiler's own release of DPC++.
    /// Compiling needs no GPU, but CUDA 12.9's `ptxas`, `fatbinary` and libdevice: from
    /// `CUDA_PATH`, or else `CUDA_HOME`, `PATH`, the conda environment or the usual folders.
    ///
    /// ```no_run
    /// let kernels = oneapi_rs_build::Kernels::new("src/kernels.cpp");
    /// kernels.nvidia("sm_80").nvidia("sm_90").compile("kernels")?;
    /// # Ok::<(), oneapi_rs_build::Error>(())
    /// ```
    pub fn nvidia(mut self, architecture: &str) -> Self {
        self.unit.nvidia.insert(architecture.to_owned());
        self
    }

    /// Compiles the kernels under `name`, and has cargo rerun the script when a source changes.
    ///
    /// The compiler is `ONEAPI_RS_ICPX`, or else the first `icpx` among the toolchains that
    /// `oneapi-rs` looks for. With `DOCS_RS` set, nothing is compiled.
    ///
    /// # Errors
    /// - It is not called from a build script, or a file cannot be read or written.
    /// - No `icpx` is found, or `ONEAPI_RS_ICPX` is not that of a toolchain.
    /// - The file does not compile. The error then holds the compiler's output.
    /// - The file has only lambdas, which need [`Functions`](crate::Functions).
    /// - With [`nvidia`](Self::nvidia): an architecture is misspelled, no suitable CUDA toolkit is
    ///   found, a kernel is not `extern "C"`, or the file has a `device_global`.
    pub fn compile(&self, name: &str) -> Result<(), Error> {
        let (spirv, docs_only) = unit::output(&format!("{name}.oneapi-rs.spv"))?;
        let nvidia = spirv.with_extension("nvidia");
        if docs_only {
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
        let mut archive = Vec::new();
        let Some((architectures, toolkit)) = self.unit.for_nvidia(compiler, output)? else {
            return Ok(archive);
        };
        let release = &release::of_runtime(&compiler.prefix, &compiler.soname);
        for architecture in architectures {
            let mut options = SYCLBIN_OPTIONS.map(OsString::from).to_vec();
            options.push(format!("--cuda-gpu-arch={architecture}").into());
            options.push(toolkit.clone());
            let images =
                self.compile_to(compiler, output, &options, &format!(" for {architecture}"))?;
            self.check_syclbin(&images)?;
            Syclbin { architecture, release, bytes: &images[0] }.append_to(&mut archive);
        }
        Ok(archive)
    }

    /// Refuses what the runtime could not use.
    fn check_syclbin(&self, images: &[Vec<u8>; 1]) -> Result<(), Error> {
        let file = self.unit.file.display();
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
        let (text, source) = self.unit.read()?;
        let Output { images, log } = reflect::compile(&source, [text.as_str()], &[], |source| {
            let log = self.unit.compile(compiler, source, (target_options, target), output)?;
            Ok::<_, Error>(Output { images: [about(output, fs::read(output))?], log })
        })?;
        if reflect::symbols(&images).into_iter().all(reflect::is_description)
            && let Some(advice) = reflect::advice_for_lambdas([text.as_str()])
        {
            return Err(Error(format!("cannot use {}: {advice}", self.unit.file.display())));
        }
        unit::warn(&log);
        Ok(images)
    }
}
