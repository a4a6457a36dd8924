//! Compiles a shim, the core's or a companion crate's, from a build script.

use super::Toolchain;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Fails the build if `outcome` is an error.
pub fn report(outcome: Result<(), Box<dyn Error>>) {
    if let Err(error) = outcome {
        // With these lines and a clean exit, cargo fails the build and prints nothing else.
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

/// Builds a shim for each of `toolchains` at once, and writes `shims.rs`: an array of their `Shim`s.
///
/// `build` is given the file to make, in a folder of its own. It gives the fields that the crate's `Shim`
/// has besides `soname` and `bytes`, or `None` if it has nothing to build for that toolchain. Only the
/// first toolchain must succeed, as the others may be too old.
pub fn compile_each(
    toolchains: &[Toolchain],
    build: impl Fn(&Toolchain, &Path) -> Result<Option<String>, Box<dyn Error>> + Sync,
) -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let row = |toolchain: &Toolchain| -> Result<_, Box<dyn Error>> {
        let (soname, library) = (&toolchain.soname, out.join(&toolchain.soname).join("shim.so"));
        fs::create_dir_all(out.join(soname))?;
        let fields = build(toolchain, &library)?;
        Ok(fields.map(|fields| {
            format!(
                "Shim {{ soname: {soname:?}, bytes: include_bytes!({library:?}), {fields} }},\n"
            )
        }))
    };
    let rows = std::thread::scope(|scope| {
        let start =
            |toolchain| scope.spawn(move || row(toolchain).map_err(|error| error.to_string()));
        let threads = Vec::from_iter(toolchains.iter().map(start));
        Vec::from_iter(threads.into_iter().map(|thread| thread.join().expect("a build panicked")))
    });
    let mut table = String::new();
    for (index, row) in rows.into_iter().enumerate() {
        match row {
            Err(error) if index > 0 => {
                let (soname, cause) =
                    (&toolchains[index].soname, error.lines().next().unwrap_or_default());
                println!("cargo::warning=programs will not run on {soname}: {cause}");
            }
            row => table.extend(row?),
        }
    }
    Ok(fs::write(out.join("shims.rs"), format!("[\n{table}]\n"))?)
}

/// Has `compiler` make `library` of the `.cpp` files in `folder`, linked against the runtime and
/// `needed`. The folder of `library` takes generated files, and is searched for headers.
pub fn compile(
    toolchain: &Toolchain,
    mut compiler: Command,
    folder: &str,
    needed: &[PathBuf],
    library: &Path,
) -> Result<(), Box<dyn Error>> {
    let runtime = toolchain.prefix.join("lib").join(&toolchain.soname);
    for input in needed.iter().chain([&runtime, &folder.into()]) {
        println!("cargo::rerun-if-changed={}", input.display());
    }
    println!("cargo::rerun-if-env-changed=ONEAPI_RS_CXXFLAGS");

    // Parsing SYCL's headers takes most of the time, so all files share one translation unit.
    let mut includes = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "cpp") {
            includes.push(format!("#include \"{}\"\n", path.display()));
        }
    }
    includes.sort();
    let unit = library.with_file_name("shim.cpp");
    fs::write(&unit, includes.concat() + "#include \"companion.hpp\"\n")?;
    fs::write(library.with_file_name("companion.hpp"), include_str!("companion.hpp"))?;

    // No `-fsycl`: a shim holds no device code. No rpath: the loader opens what it needs first.
    compiler.args(["-std=c++17", "-fPIC", "-shared", "-s", "-fvisibility=hidden"]);
    compiler.args(["-DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING", "-I.", "-I"]);
    compiler.arg(library.with_file_name("."));
    compiler.args(toolchain.icpx.as_ref().map(|_| "-no-intel-lib"));
    compiler.args(env::var("ONEAPI_RS_CXXFLAGS").unwrap_or_default().split_whitespace());
    compiler.arg("-isystem").arg(toolchain.prefix.join("include"));
    compiler.arg(unit).args(needed).arg(runtime).args(["-ldl", "-o"]).arg(library);

    let name = compiler.get_program().to_string_lossy().into_owned();
    let output = compiler
        .output()
        .map_err(|error| format!("cannot run the C++ compiler `{name}`: {error}"))?;
    if !output.status.success() {
        let log = String::from_utf8_lossy(&output.stderr);
        let prefix = toolchain.prefix.display();
        return Err(format!(
            "`{name}` could not compile the shim against {prefix}.\n\
             It needs DPC++ 2025.3 or later and the system's C++ headers (g++).\n{log}"
        )
        .into());
    }
    Ok(())
}
