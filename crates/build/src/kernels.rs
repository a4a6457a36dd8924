//! Compiling a crate's kernels from its build script.

use crate::reflect::{self, Compiled};
use crate::toolchain::{Search, Toolchain};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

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
    spirv: [Vec<u8>; 1],
    log: String,
}

impl Compiled for Output {
    fn images(&self) -> &[Vec<u8>] {
        &self.spirv
    }
}

impl Kernels {
    /// The kernels in `file`, a path from the crate's root.
    pub fn new(file: impl AsRef<Path>) -> Self {
        Self { file: file.as_ref().to_owned(), options: Vec::new(), defines: String::new() }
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

    /// Compiles to SPIR-V under `name`, and has cargo rerun the script when a source changes.
    ///
    /// The compiler is `ONEAPI_RS_ICPX`, or else the first `icpx` among the toolchains that
    /// `oneapi-rs` looks for. With `DOCS_RS` set, nothing is compiled.
    pub fn compile(&self, name: &str) -> Result<(), Error> {
        let out = env::var_os("OUT_DIR")
            .ok_or_else(|| Error("`compile` must be called from a build script".into()))?;
        let [unit, depfile, spirv] = ["cpp", "d", "spv"]
            .map(|extension| Path::new(&out).join(format!("{name}.oneapi-rs.{extension}")));
        println!("cargo::rerun-if-env-changed=DOCS_RS");
        if env::var_os("DOCS_RS").is_some() {
            return about(&spirv, fs::write(&spirv, ""));
        }
        let (icpx, soname) = find_icpx()?;
        let file = about(&self.file, self.file.canonicalize())?;
        let text = String::from_utf8_lossy(&about(&file, fs::read(&file))?).into_owned();

        let source = format!("{}#include \"{}\"", self.defines, file.display());
        let output = reflect::compile(&source, [text.as_str()], &[], |source| {
            about(&unit, fs::write(&unit, source))?;
            let mut command = Command::new(&icpx);
            command.args([
                "-fsycl",
                "-fsycl-device-only",
                "-fsycl-device-obj=spirv",
                "-fno-sycl-instrument-device-code",
            ]);
            // `icpx` defaults to fast floating point, and the run-time compiler does not.
            command
                .args(["-O2", "-ffp-model=precise"])
                .args(reflect::options(&soname))
                .args(&self.options);
            command
                .args(["-MMD", "-MT", "kernels", "-MF"])
                .arg(&depfile)
                .arg("-o")
                .arg(&spirv)
                .arg(&unit);
            let output = about(&icpx, command.output())?;
            let log = String::from_utf8_lossy(&output.stderr).into_owned();
            if !output.status.success() {
                return Err(Error(format!("{} does not compile:\n{log}", self.file.display())));
            }
            Ok(Output { spirv: [about(&spirv, fs::read(&spirv))?], log })
        })?;

        output.log.lines().for_each(|line| println!("cargo::warning={line}"));
        let rule = about(&depfile, fs::read_to_string(&depfile))?;
        for source in prerequisites(&rule).iter().filter(|source| Path::new(source) != unit) {
            println!("cargo::rerun-if-changed={source}");
        }
        Ok(())
    }
}

/// The compiler, and the name of its release's runtime.
fn find_icpx() -> Result<(PathBuf, String), Error> {
    println!("cargo::rerun-if-env-changed=ONEAPI_RS_ICPX");
    let with_icpx = |toolchain: Toolchain| Some((toolchain.icpx?, toolchain.soname));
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
