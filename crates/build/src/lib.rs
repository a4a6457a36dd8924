//! Compiles SYCL kernels for `oneapi-rs` ahead of time, from a build script: see [`Kernels`].

#![forbid(unsafe_code)]

mod cuda;
mod kernels;

pub use kernels::{Error, Kernels};

// Shared with `oneapi-rs`, which pins this crate's exact version. Not a stable interface.
#[doc(hidden)]
pub mod reflect;
#[doc(hidden)]
pub mod release;
#[doc(hidden)]
pub mod scan;
#[doc(hidden)]
pub mod syclbin;
#[doc(hidden)]
pub mod toolchain;
