//! The folders and files that the runtime takes for granted.

use crate::error::error;
use crate::{Error, Result};

/// Without a working directory, 2025.3 crashes when it starts or compiles SYCL source, and 2026.2
/// finds no device and then spins at exit. `action` completes "cannot …".
pub(crate) fn require_working_directory(action: &str) -> Result<()> {
    std::env::current_dir().map(drop).map_err(|cause| {
        error!(
            Runtime,
            "cannot {action}: the working directory is deleted or out of reach ({cause}); change to \
             one that exists, with `cd` or `std::env::set_current_dir`"
        )
    })
}

/// SYCL's compiler makes a temporary file, and reports a failure to as an error in the source.
pub(super) fn blame_temporary_folder(error: Error) -> Error {
    /// In the order in which the compiler tries them.
    const VARIABLES: [&str; 4] = ["TMPDIR", "TMP", "TEMP", "TEMPDIR"];
    let Error::Build { log } = &error else { return error };
    let complaint = |line: &str| {
        Some(line.trim().strip_prefix("error: unable to make temporary file: ")?.to_owned())
    };
    let Some(cause) = log.lines().find_map(complaint) else { return error };
    let folder = VARIABLES.into_iter().find_map(std::env::var_os).unwrap_or_else(|| "/tmp".into());
    error!(
        Runtime,
        "cannot compile SYCL source: no temporary file can be made in {} ({cause}); set TMPDIR to a \
         folder that exists and can be written to",
        folder.display()
    )
}

/// Without its compiler, the runtime says only that it does not support source.
pub(super) fn blame_missing_compiler(error: Error) -> Error {
    match super::runtime_prefix().map(|prefix| prefix.join(super::compiler::COMPILER)) {
        Ok(compiler) if error.to_string().contains("from source not supported") => error!(
            RuntimeUnavailable,
            "Rust bodies and SYCL source need {}, of the package intel-sycl-rt, under exactly that name: {}",
            compiler.display(),
            super::load_problem(&compiler).unwrap_or_else(|| error.to_string())
        ),
        _ => error,
    }
}
