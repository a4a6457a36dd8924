//! What a build script needs to compile a shim: a toolchain, and the command.

pub mod shim;

pub use oneapi_rs_toolchain::search::{ROOT_VARIABLE, Search, Toolchain, mkl};
