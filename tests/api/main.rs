//! The public API, on the default device. A test that finds no device fails.

mod buffers;
mod cache;
mod checks;
mod crates;
mod devices;
mod each;
mod events;
mod exit;
mod faults;
mod graphs;
mod group;
mod images;
mod launch;
mod native;
mod opencl;
mod ordering;
mod pool;
mod process;
mod rects;
mod reduce;
mod sampling;
mod soak;
mod sources;
mod spirv;
mod support;
mod trace;
