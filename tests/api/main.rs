//! The public API, on the default device. A test that finds no device fails.

mod buffers;
mod cache;
mod checks;
mod devices;
mod events;
mod launch;
mod opencl;
mod ordering;
mod pool;
mod process;
mod sources;
mod spirv;
mod support;
