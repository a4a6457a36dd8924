//! Work-groups: what their calls give, which bodies are refused, and what a fault does.
#![forbid(unsafe_code)]
#![allow(clippy::all, reason = "unusual forms are under test")]

mod calls;
mod faults;
mod limits;
#[path = "../support.rs"]
mod support;
mod uniformity;

use support::{assert_error, read};
