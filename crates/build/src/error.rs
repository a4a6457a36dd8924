//! The error of a build script.

use std::fmt;
use std::path::Path;

/// Why a file could not be compiled. `Debug` prints the same text as `Display`.
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

pub(crate) fn about<T>(path: &Path, result: std::io::Result<T>) -> Result<T, Error> {
    result.map_err(|cause| Error(format!("{}: {cause}", path.display())))
}
