//! The public API, on the default device. A test that finds no device fails.

mod buffers;
mod devices;
mod events;
mod launch;
mod ordering;
mod pool;
mod process;
mod support;
