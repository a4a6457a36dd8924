//! Compiles `shim/` into the shared libraries that the crate embeds: one for each runtime whose oneMKL
//! is installed.

use oneapi_rs_build::toolchain::{Search, Toolchain, mkl, shim};
use std::env;
use std::error::Error;
use std::path::Path;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// The host libraries, in the order of loading. The SYCL libraries call only those functions of
/// the interface whose integers are 64-bit in any case, so the usual LP64 one does. Unlike ILP64,
/// it does not break another library of the process that comes to bind to its `dgemm_`.
const HOST: [&str; 3] = ["mkl_core", "mkl_tbb_thread", "mkl_intel_lp64"];
const SYCL: [&str; 3] = ["mkl_sycl_blas", "mkl_sycl_dft", "mkl_sycl_rng"];
/// Each has a library and a shim of its own, so that a program that does not call it can do without.
const OPTIONAL: [&str; 2] = ["lapack", "sparse"];
/// oneMKL has libraries for each of these instruction sets, and opens those that suit the CPU.
const INSTRUCTION_SETS: [&str; 6] = ["def", "cmpt", "mc3", "avx2", "avx512", "avx10"];

fn main() {
    shim::report(build());
}

fn build() -> Result {
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    println!("cargo::rustc-check-cfg=cfg(mkl)");
    let docs_only = env::var_os("DOCS_RS").is_some();
    let toolchains =
        if docs_only { Vec::new() } else { Search::from_build_script().one_of_each_version()? };
    let root_for = |toolchain: &Toolchain| {
        mkl::first_for(&mkl::search_from_build_script(&toolchain.prefix), &toolchain.soname)
    };
    if toolchains.first().and_then(root_for).is_some() {
        println!("cargo::rustc-cfg=mkl");
    } else if !docs_only {
        if let (Some(root), Some(toolchain)) = (env::var_os("MKLROOT"), toolchains.first()) {
            let (root, runtime) = (root.display(), toolchain.prefix.display());
            println!(
                "cargo::warning=MKLROOT ({root}) holds no oneMKL of the year of the runtime in {runtime}"
            );
        }
        // A file that does not exist, so that each build looks again.
        println!("cargo::rerun-if-changed={}/missing", env::var("OUT_DIR")?);
    }
    shim::compile_each(&toolchains, |toolchain, library| {
        root_for(toolchain).map(|root| compile_shim(toolchain, &root, library)).transpose()
    })
}

/// Gives the other fields of the loader's `Shim`.
fn compile_shim(toolchain: &Toolchain, root: &Path, library: &Path) -> Result<String> {
    let required = |names: &[&str]| -> std::result::Result<Vec<_>, _> {
        let lacks = |name| format!("the oneMKL in {} lacks lib{name}; install it", root.display());
        names.iter().map(|name| mkl::library(root, name).ok_or_else(|| lacks(name))).collect()
    };
    let (host, sycl) = (required(&HOST)?, required(&SYCL)?);
    let kernels =
        INSTRUCTION_SETS.iter().flat_map(|set| [format!("mkl_{set}"), format!("mkl_vml_{set}")]);
    let kernels: Vec<_> = kernels.filter_map(|name| mkl::library(root, &name)).collect();

    let compile = |folder: &str, files: &[String], library: &Path| -> Result {
        let mut build = cc::Build::new();
        build.cpp(true).opt_level(1).debug(false).warnings(true);
        if let Some(icpx) = &toolchain.icpx {
            build.compiler(icpx);
        }
        let mut compiler = build.try_get_compiler()?.to_command();
        compiler.arg("-isystem").arg(root.join("include"));
        let needed: Vec<_> = files.iter().map(|file| root.join("lib").join(file)).collect();
        shim::compile(toolchain, compiler, folder, &needed, library)
    };
    let optional = |name: &str| -> Result<String> {
        let Some(file) = mkl::library(root, &format!("mkl_sycl_{name}")) else {
            println!("cargo::rerun-if-changed={}", root.join("lib").display());
            return Ok(format!("{name}: None, "));
        };
        let folder = library.with_file_name(name);
        std::fs::create_dir_all(&folder)?;
        let shim = folder.join("shim.so");
        compile(&format!("shim/{name}"), &[file.clone(), sycl[0].clone()], &shim)?;
        Ok(format!("{name}: Some(({file:?}, include_bytes!({shim:?}))), "))
    };
    let optional = std::thread::scope(|scope| -> Result<String> {
        let threads = OPTIONAL
            .map(|name| scope.spawn(move || optional(name).map_err(|error| error.to_string())));
        compile("shim", &sycl, library)?;
        threads.into_iter().map(|thread| Ok(thread.join().expect("a build panicked")?)).collect()
    })?;
    let root = root.display().to_string();
    Ok(format!("{optional}root: {root:?}, host: &{host:?}, sycl: &{sycl:?}, kernels: &{kernels:?}"))
}
