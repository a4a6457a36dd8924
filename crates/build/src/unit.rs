//! Running `icpx` on one file of the user's.

use crate::cuda::Cuda;
use crate::error::{Error, about};
use oneapi_rs_toolchain::reflect;
use oneapi_rs_toolchain::search::{Search, Toolchain};
use oneapi_rs_toolchain::syclbin::Architecture;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Warnings that 2025.3 prints for every SYCLBIN, whatever the source.
const NOISE: [&str; 2] =
    ["Compatible SYCL device library binary not found", "option 'image' has been deprecated"];

/// A file, and how to compile it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unit {
    pub(crate) file: PathBuf,
    pub(crate) options: Vec<OsString>,
    /// `#define` lines. As options they would also apply to our own prelude.
    pub(crate) defines: String,
    pub(crate) nvidia: BTreeSet<String>,
}

/// The methods that set up the `unit` of a builder.
macro_rules! settings {
    () => {
        /// Passes one option to `icpx`.
        pub fn option(mut self, option: impl Into<std::ffi::OsString>) -> Self {
            self.unit.options.push(option.into());
            self
        }

        /// Defines a macro.
        pub fn define(mut self, name: &str, value: impl std::fmt::Display) -> Self {
            self.unit.defines += &format!("#define {name} {value}\n");
            self
        }

        /// Adds a folder to search for headers.
        pub fn include_dir(self, folder: impl AsRef<Path>) -> Self {
            self.option("-I").option(folder.as_ref())
        }
    };
}
pub(crate) use settings;

/// The path of the build script's output `file`, and whether only documentation is being built.
pub(crate) fn output(file: &str) -> Result<(PathBuf, bool), Error> {
    let out = env::var_os("OUT_DIR")
        .ok_or_else(|| Error("`compile` must be called from a build script".into()))?;
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    Ok((Path::new(&out).join(file), env::var_os("DOCS_RS").is_some()))
}

impl Unit {
    pub(crate) fn new(file: &Path) -> Self {
        Self { file: file.to_owned(), ..Self::default() }
    }

    /// The file's text, and a source that includes it behind the defines.
    pub(crate) fn read(&self) -> Result<(String, String), Error> {
        let file = about(&self.file, self.file.canonicalize())?;
        let text = String::from_utf8_lossy(&about(&file, fs::read(&file))?).into_owned();
        Ok((text, format!("{}#include \"{}\"", self.defines, file.display())))
    }

    /// The NVIDIA architectures, and the option that names their toolkit, which is laid out beside `output`.
    pub(crate) fn for_nvidia(
        &self,
        compiler: &Compiler,
        output: &Path,
    ) -> Result<Option<(Vec<Architecture>, OsString)>, Error> {
        let architectures = self.nvidia.iter().map(|name| {
            Architecture::parse(name).ok_or_else(|| {
                Error(format!(
                    "`{name}` is not an NVIDIA architecture; write `sm_90` for compute capability 9.0"
                ))
            })
        });
        let architectures = architectures.collect::<Result<Vec<_>, _>>()?;
        if architectures.is_empty() {
            return Ok(None);
        }
        let cuda = output.with_extension("cuda");
        about(&cuda, Cuda::find(&compiler.soname).map_err(Error)?.lay_out(&cuda))?;
        Ok(Some((architectures, ["--cuda-path=".as_ref(), cuda.as_os_str()].into_iter().collect())))
    }

    /// Compiles `source` into `output`, and gives the warnings. `target` completes "does not compile".
    pub(crate) fn compile(
        &self,
        compiler: &Compiler,
        source: &str,
        (target_options, target): (&[OsString], &str),
        output: &Path,
    ) -> Result<String, Error> {
        let [unit, depfile] = ["cpp", "d"].map(|extension| output.with_extension(extension));
        about(&unit, fs::write(&unit, source))?;
        let mut command = Command::new(&compiler.icpx);
        // `icpx` defaults to fast floating point, and the run-time compiler does not.
        command.args(target_options).args(["-O2", "-ffp-model=precise"]);
        command.args(reflect::options(&compiler.soname)).arg(&unit).args(&self.options);
        command.args(["-MMD", "-MT", "kernels", "-MF"]).arg(&depfile).arg("-o").arg(output);
        let finished = about(&compiler.icpx, command.output())?;
        let log: String = String::from_utf8_lossy(&finished.stderr)
            .split_inclusive('\n')
            .filter(|line| !NOISE.iter().any(|noise| line.contains(noise)))
            .collect();
        if !finished.status.success() {
            return Err(Error(format!("{} does not compile{target}:\n{log}", self.file.display())));
        }
        let rule = about(&depfile, fs::read_to_string(&depfile))?;
        for source in prerequisites(&rule).iter().filter(|source| Path::new(source) != unit) {
            println!("cargo::rerun-if-changed={source}");
        }
        Ok(log)
    }
}

pub(crate) fn warn(log: &str) {
    log.lines().for_each(|line| println!("cargo::warning={line}"));
}

/// A toolchain that has `icpx`.
pub(crate) struct Compiler {
    icpx: PathBuf,
    pub(crate) prefix: PathBuf,
    pub(crate) soname: String,
}

pub(crate) fn find_compiler() -> Result<Compiler, Error> {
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
