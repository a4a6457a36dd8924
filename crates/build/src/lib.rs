//! Compiles SYCL for `oneapi-rs` ahead of time, from a build script: free-function kernels with
//! [`Kernels`], and ordinary SYCL, whose host functions launch lambdas, with [`Functions`].
//!
//! Kernels written in Rust need neither. To use one, list this crate under `[build-dependencies]`,
//! from the same source as `oneapi-rs`, and have a toolchain with `icpx`.
//!
//! ```no_run
//! // build.rs
//! use oneapi_rs_build::{Error, Functions, Kernels};
//!
//! fn main() -> Result<(), Error> {
//!     Kernels::new("src/kernels.cpp").include_dir("include").compile("kernels")?;
//!     Functions::new("src/signal.cpp").function("smooth").compile("signal")
//! }
//! ```
//!
//! | Compiled by | The program embeds it with | And runs it with |
//! |---|---|---|
//! | [`Kernels`] | `include_kernels!("kernels")` | `Queue::launch` |
//! | [`Functions`] | `include_functions!("signal")` | `Queue::call` |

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
