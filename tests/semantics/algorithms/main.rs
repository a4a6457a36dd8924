//! Reductions, scans, filters and `algorithm::`, each against `std`. With `ONEAPI_RS_GPU_SHAPES=1`, a CPU
//! runs the kernels of a GPU that makes no promise of progress.
//!
//! `-- --ignored` runs those with over 2³² elements, which need 18 GB.
#![forbid(unsafe_code)]

mod commands;
mod folds;
mod huge;
mod inputs;
mod keys;
mod products;
mod sorts;
#[path = "../support.rs"]
mod support;

use support::{assert_error, read};
