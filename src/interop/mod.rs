//! Working with other libraries.

pub(crate) mod companion;
#[cfg(feature = "image")]
pub mod image;
pub mod native;
