//! Compiles `sycl-shim/` into the shared library that the crate embeds.

use oneapi_rs_build::toolchain::{Search, Toolchain, shim};
use std::error::Error;
use std::path::{Path, PathBuf};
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

fn main() {
    shim::report(build());
}

fn build() -> Result {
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

fn compile_shim(toolchain: &Toolchain, out: &Path, library: &Path) -> Result {
    fs::write(out.join("table.hpp"), TABLE)?;
    let mut build = cc::Build::new();
    build.cpp(true).opt_level(2).debug(false).warnings(true).include("sycl-shim/include");
    if let Some(icpx) = &toolchain.icpx {
        build.compiler(icpx);
    }
    shim::compile(toolchain, build.try_get_compiler()?.to_command(), "sycl-shim", &[], library)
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
