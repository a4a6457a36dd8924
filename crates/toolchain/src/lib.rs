//! What `oneapi-rs` needs both in build scripts and at run time: finding a SYCL toolchain, and
//! reading what its compiler is given and writes.
//!
//! This is not a stable interface. The crates that use it pin its exact version.

#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod cuda;
#[doc(hidden)]
pub mod library;
#[doc(hidden)]
pub mod reflect;
#[doc(hidden)]
pub mod release;
#[doc(hidden)]
pub mod scan;
#[doc(hidden)]
pub mod search;
#[doc(hidden)]
pub mod spirv;
#[doc(hidden)]
pub mod syclbin;
