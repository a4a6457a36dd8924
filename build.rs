//! Compiles `sycl-shim/` into the shared library that the crate embeds.

use oneapi_rs_build::toolchain::{Search, Toolchain};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Turns the table of queries into the lists that the shim expands.
macro_rules! table {
    (
        $(queries $object:ident {
            $($(#[$_doc:meta])* $_query:ident = $query:literal -> $_value:ty;)*
        })*
        $($(#[$_enum_doc:meta])* enum $_enum:ident = $enum:literal {
            $($(#[$_variant_doc:meta])* $_variant:ident = $variant:literal,)*
        })*
    ) => {
        const TABLE: &str = concat!(
            $("#define SYCL_SHIM_QUERIES_", stringify!($object), "(X)", $(" X(", $query, ")",)* "\n",)*
            "#define SYCL_SHIM_ENUM_VALUES(X)", $($(" X(", $enum, ", ", $variant, ")",)*)* "\n",
        );
    };
}
include!("src/info/table.rs");

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // With these lines and a clean exit, cargo fails the build and prints nothing else.
            error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
            ExitCode::SUCCESS
        }
    }
}

fn build() -> Result {
    println!("cargo::rerun-if-changed=sycl-shim");
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Err("oneapi-rs supports only Linux".into());
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    #[cfg(feature = "bindgen")]
    generate_bindings(&out)?;

    let shim = out.join("libsycl_shim.so");
    let (prefix, soname) = if env::var_os("DOCS_RS").is_some() {
        fs::write(shim, "")?;
        (PathBuf::new(), "libsycl.so".to_owned())
    } else {
        let search = Search::from_build_script();
        let toolchain = search.toolchains().next().ok_or_else(|| {
            format!(
                "no SYCL toolchain was found. Looked in:\n{search}\
                 Run `scripts/with-sycl true` from the oneapi-rs repository to install one,\n\
                 or source oneAPI's setvars.sh, or set ONEAPI_RS_ROOT to an installation."
            )
        })?;
        compile_shim(&toolchain, &out, &shim)?;
        (toolchain.prefix, toolchain.soname)
    };
    println!("cargo::rustc-env=ONEAPI_RS_BUILD_PREFIX={}", prefix.display());
    println!("cargo::rustc-env=ONEAPI_RS_SONAME={soname}");
    Ok(())
}

fn compile_shim(toolchain: &Toolchain, out: &Path, shim: &Path) -> Result {
    let runtime = toolchain.prefix.join("lib").join(&toolchain.soname);
    println!("cargo::rerun-if-changed={}", runtime.display());
    println!("cargo::rerun-if-env-changed=ONEAPI_RS_CXXFLAGS");

    // Parsing SYCL's headers takes most of the time, so all files share one translation unit.
    let mut includes = Vec::new();
    for entry in fs::read_dir("sycl-shim")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "cpp") {
            includes.push(format!("#include \"{}\"\n", path.display()));
        }
    }
    includes.sort();
    let unit = out.join("shim.cpp");
    fs::write(&unit, includes.concat())?;
    fs::write(out.join("table.hpp"), TABLE)?;

    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(2).debug(false).pic(true).warnings(true);
    build.includes([Path::new("."), Path::new("sycl-shim/include"), out]);
    if let Some(icpx) = &toolchain.icpx {
        build.compiler(icpx).flag("-no-intel-lib");
    }
    // No `-fsycl`: the shim holds no device code. No rpath: the loader opens the runtime first.
    let mut command = build.try_get_compiler()?.to_command();
    command.args(["-shared", "-s", "-fvisibility=hidden", "-DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING"]);
    command.args(env::var("ONEAPI_RS_CXXFLAGS").unwrap_or_default().split_whitespace());
    command.arg("-isystem").arg(toolchain.prefix.join("include"));
    command.arg(unit).arg(runtime).args(["-ldl", "-o"]).arg(shim);

    let compiler = command.get_program().to_string_lossy().into_owned();
    let output = command
        .output()
        .map_err(|error| format!("cannot run the C++ compiler `{compiler}`: {error}"))?;
    if !output.status.success() {
        let log = String::from_utf8_lossy(&output.stderr);
        let prefix = toolchain.prefix.display();
        return Err(format!(
            "`{compiler}` could not compile the shim against {prefix}.\n\
             It needs DPC++ 2025.3 or later and the system's C++ headers (g++).\n{log}"
        )
        .into());
    }
    Ok(())
}

#[cfg(feature = "bindgen")]
fn generate_bindings(out: &Path) -> Result {
    bindgen::builder()
        .header("sycl-shim/include/sycl_shim.h")
        .allowlist_item("sycl_shim_.*|SYCL_SHIM_.*")
        .dynamic_library_name("Api")
        .dynamic_link_require_all(true)
        .wrap_unsafe_ops(true)
        .prepend_enum_name(false)
        .generate_comments(false)
        .layout_tests(false)
        .disable_header_comment()
        .generate()?
        .write_to_file(out.join("bindings.rs"))?;
    Ok(())
}
