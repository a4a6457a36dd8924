//! Compiles `sycl-shim/` into the shared libraries that the crate embeds: one for each version of the
//! runtime that is found.

use oneapi_rs_build::toolchain::{Search, Toolchain, shim};
use std::error::Error;
use std::path::Path;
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
    #[cfg(feature = "bindgen")]
    generate_bindings(env::var("OUT_DIR")?.as_ref())?;

    let mut toolchains = Vec::new();
    if env::var_os("DOCS_RS").is_none() {
        let search = Search::from_build_script();
        if search.toolchains().next().is_none() {
            return Err(format!(
                "no SYCL toolchain was found. Looked in:\n{search}\
                 Run `scripts/with-sycl true` from the oneapi-rs repository to install one,\n\
                 or follow \"Without a clone\" in its docs/installing.md,\n\
                 or source oneAPI's setvars.sh, or set ONEAPI_RS_ROOT to an installation."
            )
            .into());
        }
        toolchains = search.one_of_each_version()?;
    }
    shim::compile_each(&toolchains, |toolchain, library| {
        compile_shim(toolchain, library)?;
        Ok(Some(format!("prefix: {:?}", toolchain.prefix.display().to_string())))
    })
}

fn compile_shim(toolchain: &Toolchain, library: &Path) -> Result {
    fs::write(library.with_file_name("table.hpp"), TABLE)?;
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
