//! Working with other libraries.

pub(crate) mod companion;
pub mod functions;
#[cfg(feature = "image")]
pub mod image;
#[cfg(feature = "mpi")]
pub mod mpi;
pub mod native;
#[cfg(feature = "ndarray")]
mod ndarray;
