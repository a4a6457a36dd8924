//! Compiles SYCL kernels for `oneapi-rs` ahead of time, from a build script: see [`Kernels`].

#![forbid(unsafe_code)]

mod cuda;
mod kernels;

pub use kernels::{Error, Kernels};

// For the build scripts of `oneapi-rs` and its companions, which pin this crate's exact version and
// so need no other. Not a stable interface.
#[doc(hidden)]
pub use oneapi_rs_toolchain::{reflect, release, scan, syclbin};
#[doc(hidden)]
pub mod toolchain;
