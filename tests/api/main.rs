//! The public API, on the default device. A test that finds no device fails.

mod buffers;
mod cache;
mod checks;
mod devices;
mod each;
mod events;
mod faults;
mod group;
mod launch;
mod opencl;
mod ordering;
mod pool;
mod process;
mod reduce;
mod sources;
mod spirv;
mod support;
