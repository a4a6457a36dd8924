//! Compiles `shim/` into the shared library that the crate embeds, if oneMKL is installed.

use oneapi_rs_build::toolchain::{Search, Toolchain, mkl, shim};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// The host libraries, in the order of loading. The SYCL libraries call only those functions of
/// the interface whose integers are 64-bit in any case, so the usual LP64 one does. Unlike ILP64,
/// it does not break another library of the process that comes to bind to its `dgemm_`.
const HOST: [&str; 3] = ["mkl_core", "mkl_tbb_thread", "mkl_intel_lp64"];
const SYCL: [&str; 3] = ["mkl_sycl_blas", "mkl_sycl_dft", "mkl_sycl_rng"];
/// oneMKL has libraries for each of these instruction sets, and opens those that suit the CPU.
const INSTRUCTION_SETS: [&str; 6] = ["def", "cmpt", "mc3", "avx2", "avx512", "avx10"];

fn main() {
    shim::report(build());
}

fn build() -> Result {
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    println!("cargo::rustc-check-cfg=cfg(mkl)");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let library = out.join("libmkl_shim.so");
    if env::var_os("DOCS_RS").is_none() {
        if let Some(toolchain) = Search::from_build_script().toolchains().next()
            && let Some(root) =
                mkl::first_for(&mkl::search_from_build_script(&toolchain.prefix), &toolchain.soname)
        {
            return compile_shim(&toolchain, &root, &library);
        }
        // A file that does not exist, so that each build looks again.
        println!("cargo::rerun-if-changed={}", out.join("missing").display());
    }
    for name in ["ROOT", "HOST", "SYCL", "KERNELS"] {
        export(name, "");
    }
    Ok(fs::write(library, "")?)
}

fn compile_shim(toolchain: &Toolchain, root: &Path, library: &Path) -> Result {
    let required = |names: &[&str]| -> std::result::Result<Vec<_>, _> {
        let lacks = |name| format!("the oneMKL in {} lacks lib{name}; install it", root.display());
        names.iter().map(|name| mkl::library(root, name).ok_or_else(|| lacks(name))).collect()
    };
    let (host, sycl) = (required(&HOST)?, required(&SYCL)?);
    let kernels =
        INSTRUCTION_SETS.iter().flat_map(|set| [format!("mkl_{set}"), format!("mkl_vml_{set}")]);
    let kernels: Vec<_> = kernels.filter_map(|name| mkl::library(root, &name)).collect();

    let mut build = cc::Build::new();
    build.cpp(true).opt_level(1).debug(false).warnings(true);
    if let Some(icpx) = &toolchain.icpx {
        build.compiler(icpx);
    }
    let mut compiler = build.try_get_compiler()?.to_command();
    compiler.arg("-isystem").arg(root.join("include"));
    let needed: Vec<_> = sycl.iter().map(|file| root.join("lib").join(file)).collect();
    shim::compile(toolchain, compiler, "shim", &needed, library)?;

    println!("cargo::rustc-cfg=mkl");
    export("ROOT", &root.to_string_lossy());
    export("HOST", &host.join(" "));
    export("SYCL", &sycl.join(" "));
    export("KERNELS", &kernels.join(" "));
    Ok(())
}

fn export(name: &str, value: &str) {
    println!("cargo::rustc-env=ONEAPI_RS_MKL_{name}={value}");
}
