//! Finding the parts of the CUDA toolkit with which `icpx` compiles for NVIDIA GPUs.

use oneapi_rs_toolchain::cuda::{LIBDEVICE, VARIABLE, prefixes};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

// Lets the crate compile elsewhere, so that `oneapi-rs` can say that it needs Linux.
#[cfg(not(unix))]
use std::fs::hard_link as symlink;
#[cfg(unix)]
use std::os::unix::fs::symlink;

const VERSION: (u32, u32) = (12, 9);
const PTXAS: &str = "bin/ptxas";
const FATBINARY: &str = "bin/fatbinary";

#[derive(Debug)]
pub(crate) struct Cuda {
    prefix: PathBuf,
    libdevice: PathBuf,
    version: (u32, u32),
}

impl Cuda {
    /// The first toolkit that suits the compiler of the release whose runtime is `soname`.
    pub(crate) fn find(soname: &str) -> Result<Self, String> {
        let prefixes = prefixes(|name| {
            // `PATH` differs between a shell and an editor, which would rebuild on every switch.
            if name != "PATH" {
                println!("cargo::rerun-if-env-changed={name}");
            }
            env::var_os(name)
        });
        Self::among(&prefixes, soname)
    }

    fn among(prefixes: &[PathBuf], soname: &str) -> Result<Self, String> {
        let mut rejected = String::new();
        for prefix in prefixes {
            match Self::at(prefix, soname) {
                Ok(cuda) => return Ok(cuda),
                Err(problem) => rejected += &format!("  {}: {problem}\n", prefix.display()),
            }
        }
        let version = format!("{}.{}", VERSION.0, VERSION.1);
        Err(format!(
            "compiling kernels for NVIDIA GPUs needs CUDA {version}'s ptxas, fatbinary and \
             libdevice. Looked in:\n{rejected}\
             Install that toolkit, or only those parts with\n  \
             micromamba create -p FOLDER -c conda-forge cuda-nvcc-tools={version} cuda-nvvm-tools={version}\n\
             and set {VARIABLE} to the folder that holds {PTXAS}."
        ))
    }

    fn at(prefix: &Path, soname: &str) -> Result<Self, String> {
        let file = |names: &[&str]| {
            let found = names.iter().map(|name| prefix.join(name)).find(|path| path.is_file());
            found.ok_or_else(|| format!("it has no {}", names[0]))
        };
        let output = Command::new(file(&[PTXAS])?).arg("--version").output();
        let output = output.map_err(|cause| format!("{PTXAS} does not run: {cause}"))?;
        let version = version_in(&String::from_utf8_lossy(&output.stdout))
            .ok_or_else(|| format!("{PTXAS} does not tell its version"))?;
        // 2025.3 passes `fatbinary` an option that CUDA 13 removed.
        if version < VERSION || soname.ends_with(".8") && version.0 > VERSION.0 {
            return Err(format!("it is CUDA {}.{}", version.0, version.1));
        }
        file(&[FATBINARY])?;
        Ok(Self { prefix: prefix.to_owned(), libdevice: file(&LIBDEVICE)?, version })
    }

    /// Makes `folder` a `--cuda-path`. `icpx` accepts only NVIDIA's layout, and reads the version
    /// from a header that it needs for nothing else.
    pub(crate) fn lay_out(&self, folder: &Path) -> io::Result<()> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        for part in ["bin", "include", "nvvm/libdevice"] {
            fs::create_dir_all(folder.join(part))?;
        }
        for tool in [PTXAS, FATBINARY] {
            symlink(self.prefix.join(tool), folder.join(tool))?;
        }
        symlink(&self.libdevice, folder.join(LIBDEVICE[0]))?;
        let number = 1000 * self.version.0 + 10 * self.version.1;
        fs::write(folder.join("include/cuda.h"), format!("#define CUDA_VERSION {number}\n"))
    }
}

/// Reads `Cuda compilation tools, release 12.9, V12.9.86`.
fn version_in(text: &str) -> Option<(u32, u32)> {
    let (major, minor) = text.split_once("release ")?.1.split_once(',')?.0.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A child process writes `ptxas`: a file that this one had open could not be run while
    /// another test forks.
    fn toolkit(root: &Path, version: &str, files: &[&str]) -> PathBuf {
        let prefix = root.canonicalize().unwrap().join(version);
        for file in files.iter().map(|file| prefix.join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, version).unwrap();
        }
        let ptxas = format!("#!/bin/sh\necho Cuda compilation tools, release {version}, V0");
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"echo "$0" >"$1" && chmod +x "$1""#, &ptxas]).arg(prefix.join(PTXAS));
        assert!(shell.status().unwrap().success());
        prefix
    }

    #[test]
    fn each_unsuitable_toolkit_is_named_with_its_reason() {
        let root = tempfile::tempdir().unwrap();
        let prefixes = [
            root.path().join("typo"),
            toolkit(root.path(), "11.8", &[FATBINARY, LIBDEVICE[0]]),
            toolkit(root.path(), "12.9", &[FATBINARY]),
            toolkit(root.path(), "13.0", &[FATBINARY, LIBDEVICE[0]]),
        ];
        let message = Cuda::among(&prefixes, "libsycl.so.8").unwrap_err();
        for part in [
            "typo: it has no bin/ptxas",
            "11.8: it is CUDA 11.8",
            "12.9: it has no nvvm/libdevice",
            "13.0: it is CUDA 13.0",
            "cuda-nvcc-tools=12.9",
        ] {
            assert!(message.contains(part), "{message}");
        }
    }

    #[test]
    fn a_toolkit_on_path_is_laid_out_as_nvidia_would() {
        let root = tempfile::tempdir().unwrap();
        let bins = ["13.0", "12.9"]
            .map(|version| toolkit(root.path(), version, &[FATBINARY, LIBDEVICE[1]]).join("bin"));
        let prefixes = prefixes(|name| env::join_paths(&bins).ok().filter(|_| name == "PATH"));
        let (cuda, out) =
            (Cuda::among(&prefixes, "libsycl.so.8").unwrap(), root.path().join("out"));
        // A second build finds the first one's links.
        (0..2).for_each(|_| cuda.lay_out(&out).unwrap());
        let read = |name| fs::read_to_string(out.join(name)).unwrap();
        assert_eq!(read("nvvm/libdevice/libdevice.10.bc"), "12.9");
        assert_eq!(read("include/cuda.h"), "#define CUDA_VERSION 12090\n");
    }
}
