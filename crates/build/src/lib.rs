//! Compiles SYCL for `oneapi-rs` ahead of time, from a build script: free-function kernels with
//! [`Kernels`], and ordinary SYCL, whose host functions launch lambdas, with [`Functions`].

#![forbid(unsafe_code)]

mod cuda;
mod error;
mod functions;
mod kernels;
mod unit;

pub use error::Error;
pub use functions::Functions;
pub use kernels::Kernels;

// For the build scripts of `oneapi-rs` and its companions, which pin this crate's exact version and
// so need no other. Not a stable interface.
#[doc(hidden)]
pub use oneapi_rs_toolchain::{reflect, release, scan, syclbin};
#[doc(hidden)]
pub mod toolchain;
