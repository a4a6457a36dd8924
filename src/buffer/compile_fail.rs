//! Programs that must not compile. Each follows a twin that does, and differs from it in one
//! place, so that it cannot fail for another reason.
//!
//! A device buffer does not deref:
//! ```
//! fn first(buffer: &oneapi_rs::buffer::HostBuffer<u8>) -> u8 { buffer[0] }
//! ```
//! ```compile_fail,E0608
//! fn first(buffer: &oneapi_rs::buffer::DeviceBuffer<u8>) -> u8 { buffer[0] }
//! ```
//!
//! An element must be `Pod`:
//! ```
//! fn make(queue: &oneapi_rs::queue::Queue) { _ = queue.alloc_device::<u8>(1); }
//! ```
//! ```compile_fail,E0277
//! fn make(queue: &oneapi_rs::queue::Queue) { _ = queue.alloc_device::<bool>(1); }
//! ```
//!
//! Mutable views cannot overlap:
//! ```
//! fn views(buffer: &mut oneapi_rs::buffer::DeviceBuffer<u8>) {
//!     drop((buffer.view(..2), buffer.view(1..)));
//! }
//! ```
//! ```compile_fail,E0499
//! fn views(buffer: &mut oneapi_rs::buffer::DeviceBuffer<u8>) {
//!     drop((buffer.view_mut(..2), buffer.view_mut(1..)));
//! }
//! ```
//!
//! A command cannot write under a slice, nor through a shared view:
//! ```
//! # use oneapi_rs::prelude::*;
//! fn write(queue: &Queue, buffer: &mut HostBuffer<u8>) -> u8 {
//!     let slice = buffer[..].to_vec();
//!     _ = queue.fill(&mut buffer.view_mut(..), 1);
//!     slice[0]
//! }
//! ```
//! ```compile_fail,E0502
//! # use oneapi_rs::prelude::*;
//! fn write(queue: &Queue, buffer: &mut HostBuffer<u8>) -> u8 {
//!     let slice = &buffer[..];
//!     _ = queue.fill(&mut buffer.view_mut(..), 1);
//!     slice[0]
//! }
//! ```
//! ```compile_fail,E0277
//! # use oneapi_rs::prelude::*;
//! fn write(queue: &Queue, buffer: &mut HostBuffer<u8>) -> u8 {
//!     let slice = buffer[..].to_vec();
//!     _ = queue.fill(&mut buffer.view(..), 1);
//!     slice[0]
//! }
//! ```
//!
//! Users cannot make a shared view writable, nor give a buffer another element type:
//! ```
//! # use oneapi_rs::prelude::*;
//! # #[derive(Clone, Copy, Pod, Zeroable)] #[repr(C)] struct Own(u64);
//! # trait Mine<T> {}
//! impl Mine<Own> for View<'_, Own> {}
//! ```
//! ```compile_fail,E0277
//! # use oneapi_rs::prelude::*;
//! # #[derive(Clone, Copy, Pod, Zeroable)] #[repr(C)] struct Own(u64);
//! impl Destination<Own> for View<'_, Own> {}
//! ```
//! ```compile_fail,E0277
//! # use oneapi_rs::prelude::*;
//! # #[derive(Clone, Copy, Pod, Zeroable)] #[repr(C)] struct Own(u64);
//! impl Source<Own> for HostBuffer<u8> {}
//! ```
//!
//! A kernel body cannot confuse a macro's name with its caller's:
//! ```
//! # use oneapi_rs::prelude::*;
//! fn put(queue: &Queue, y: &mut DeviceBuffer<u8>, s: u8) {
//!     macro_rules! put { ($e:expr) => { each!(queue, (y in y) { let t = 2; *y = t * $e }) } }
//!     _ = put!(s);
//! }
//! ```
//! ```compile_fail,E0425
//! # use oneapi_rs::prelude::*;
//! fn put(queue: &Queue, y: &mut DeviceBuffer<u8>, t: u8) {
//!     macro_rules! put { ($e:expr) => { each!(queue, (y in y) { let t = 2; *y = t * $e }) } }
//!     _ = put!(t);
//! }
//! ```
