//! Working with other libraries.

#[cfg(feature = "image")]
pub mod image;
pub mod native;
#[cfg(feature = "ndarray")]
mod ndarray;
