#![doc = include_str!("../README.md")]

pub mod buffer;
pub mod context;
pub mod device;
mod error;
pub mod event;
pub mod info;
pub mod kernel;
pub mod platform;
pub mod prelude;
pub mod queue;
pub mod range;
mod sync;
mod sys;
pub mod usm;

pub use error::{Error, Result};
