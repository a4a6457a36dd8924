//! Build-script support for `oneapi-rs`.

#![forbid(unsafe_code)]

// Shared with `oneapi-rs`, which pins this crate's exact version. Not a stable interface.
#[doc(hidden)]
pub mod toolchain;
