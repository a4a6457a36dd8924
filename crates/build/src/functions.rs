//! Compiling the host functions of an ordinary SYCL file from a build script.

use crate::error::{Error, about};
use crate::unit::{self, Unit, find_compiler, settings};
use oneapi_rs_toolchain::{reflect, scan};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

/// No rpath, and none of Intel's host libraries: the runtime is loaded first.
const OPTIONS: [&str; 8] = [
    "-fsycl",
    "-fno-sycl-instrument-device-code",
    "-fPIC",
    "-shared",
    "-s",
    "-fvisibility=hidden",
    "-no-intel-lib",
    "-Wl,--no-undefined",
];

/// One file of ordinary SYCL C++, whose host functions Rust is to call. Their kernels may be lambdas.
///
/// ```no_run
/// // build.rs
/// fn main() -> Result<(), oneapi_rs_build::Error> {
///     oneapi_rs_build::Functions::new("src/signal.cpp")
///         .function("smooth")
///         .function("stats::mean<float>")
///         .compile("signal")
/// }
/// ```
/// The crate then embeds the result with `oneapi_rs::include_functions!("signal")`.
#[derive(Clone, Debug)]
#[must_use = "call `compile`"]
pub struct Functions {
    unit: Unit,
    names: Vec<String>,
}

impl Functions {
    /// The functions in `file`, a path from the crate's root.
    pub fn new(file: impl AsRef<Path>) -> Self {
        Self { unit: Unit::new(file.as_ref()), names: Vec::new() }
    }

    /// Lets Rust call the function `name`, which may be `static`, in a namespace, or a template with its
    /// arguments. It must not be overloaded.
    ///
    /// It takes one `sycl::queue`, by reference or by value, and otherwise pointers and plain values. It
    /// returns nothing, a `sycl::event` or a plain value.
    pub fn function(mut self, name: &str) -> Self {
        self.names.push(name.to_owned());
        self
    }

    settings!();

    /// Also compiles for NVIDIA GPUs of `architecture`, with the tools that
    /// [`Kernels::nvidia`](crate::Kernels::nvidia) needs.
    pub fn nvidia(mut self, architecture: &str) -> Self {
        self.unit.nvidia.insert(architecture.to_owned());
        self
    }

    /// Compiles the functions under `name`, with the compiler and on the terms of
    /// [`Kernels::compile`](crate::Kernels::compile).
    ///
    /// # Errors
    /// - It is not called from a build script, or a file cannot be read or written.
    /// - No function was named, or a name is not of the form `ns::scale<float>`.
    /// - No `icpx` is found, or `ONEAPI_RS_ICPX` is not that of a toolchain.
    /// - The file does not compile or link, as when a named function is missing or overloaded. The
    ///   error then holds the compiler's output.
    /// - With [`nvidia`](Self::nvidia): an architecture is misspelled, or no suitable CUDA toolkit
    ///   is found.
    pub fn compile(&self, name: &str) -> Result<(), Error> {
        let (library, docs_only) = unit::output(&format!("{name}.oneapi-rs-functions.so"))?;
        if docs_only {
            return about(&library, fs::write(&library, ""));
        }
        let (source, compiler) = (self.source()?, find_compiler()?);
        let mut options = OPTIONS.map(OsString::from).to_vec();
        if let Some((architectures, toolkit)) = self.unit.for_nvidia(&compiler, &library)? {
            let targets = architectures.iter().map(|name| format!(",nvidia_gpu_{name}"));
            options.extend([
                format!("-fsycl-targets=spir64{}", String::from_iter(targets)).into(),
                toolkit,
            ]);
        }
        let log = self.unit.compile(&compiler, &source, (&options, ""), &library)?;
        unit::warn(&log);
        Ok(())
    }

    /// The file, between `functions.hpp` and the table of its functions.
    fn source(&self) -> Result<String, Error> {
        let file = self.unit.file.display();
        if self.names.is_empty() {
            return Err(Error(format!(
                "name the functions of {file} that Rust calls, with `.function(\"name\")`"
            )));
        }
        let (text, included) = self.unit.read()?;
        let (mut headings, mut rows) = (String::new(), String::new());
        for (index, name) in self.names.iter().enumerate() {
            let function = name.split('<').next().and_then(|path| path.rsplit("::").next());
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "_:<>, *-".contains(c);
            let Some(function) =
                function.filter(|last| scan::is_identifier(last) && name.chars().all(is_plain))
            else {
                return Err(Error(format!(
                    "{name:?} is not the name of a function; write it as in `ns::scale<float>`"
                )));
            };
            let heading = format!("{name}\n{}", scan::host_parameters(&text, function).join(","));
            headings += &format!("constexpr char oneapi_rs_heading{index}[] = {heading:?};\n");
            rows += &format!(
                "oneapi_rs_row<&::{}, oneapi_rs_heading{index}>, // must exist, have its template arguments, and not be overloaded\n",
                name.trim_start_matches("::")
            );
        }
        let [start, end] =
            ["<oneapi-rs>", "<the functions named in build.rs>"].map(reflect::line_directive);
        Ok(format!(
            "{start}{}{}{included}\n{end}{headings}\
             extern \"C\" __attribute__((__visibility__(\"default\"))) const oneapi_rs_function oneapi_rs_functions[] = {{\n{rows}{{}}}};\n",
            reflect::DESCRIBE,
            include_str!("functions.hpp")
        ))
    }
}

#[cfg(test)]
#[test]
fn a_name_cannot_be_code() {
    let source = |name| Functions::new("src/functions.hpp").function(name).source();
    assert!(source("ns::scale<unsigned int, 3>").is_ok());
    for name in ["", "f()", "f>; int g<0", "f\n#include <g>", "f/*", "f<\"\">"] {
        assert!(source(name).unwrap_err().0.contains("not the name of a function"), "{name}");
    }
}
