//! The compiler of the Rust kernels of `oneapi-rs`. Use it through that crate; it has no stable
//! interface.
//!
//! The macros write [`syntax`], and rustc fills its holes to make a [`link::Function`].
//! [`elaborate`] inlines, types and validates that into a [`program::Program`] whose checks are
//! explicit. [`prove`] finds the checks that one launch cannot fail, and [`print`](mod@print) writes C++.

#![forbid(unsafe_code)]
#![expect(missing_docs, reason = "variants and fields are described where their names do not")]

pub mod elaborate;
pub mod link;
pub mod methods;
mod narrow;
mod overwrite;
pub mod print;
pub mod program;
pub mod prove;
mod prune;
mod storage;
pub mod syntax;
pub mod types;
mod uniformity;
pub mod words;
