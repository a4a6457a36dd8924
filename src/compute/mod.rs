//! Kernels in safe Rust: [`each!`](crate::each), [`reduce!`](crate::reduce), the scans,
//! [`map!`](crate::map), [`filter_map!`](crate::filter_map) and [`#[device]`](macro@crate::device).
//!
//! The macros are at the crate's root. This module has the types that their bindings give an item, and
//! the bounds for generic code:
//!
//! ```
//! use oneapi_rs::compute::Float;
//! use oneapi_rs::prelude::*;
//!
//! #[device]
//! fn mean<T: Float>(a: T, b: T) -> T {
//!     (a + b) * T::from_f64(0.5)
//! }
//!
//! let queue = Queue::try_new()?;
//! let mut x = buffer![&queue; 2.0_f32, 4.0]?;
//! each!(&queue, (x in &mut x) { *x = mean(*x, 10.0) })?;
//! assert_eq!(queue.download(&x)?.wait()?, [6.0, 7.0]);
//! # Ok::<(), Error>(())
//! ```

mod bits;
#[cfg(feature = "num-complex")]
pub(crate) mod complex;
pub(crate) mod describe;
pub(crate) mod faults;
mod group;
pub(crate) mod inputs;
pub(crate) mod kernels;
pub(crate) mod launch;
mod macros;
#[cfg(test)]
mod method_test;
mod numbers;
mod parts;
mod probe;
pub(crate) mod reduce;
pub(crate) mod run;
pub(crate) mod scan;
pub(crate) mod shapes;
mod standard;
pub(crate) mod target;
pub(crate) mod tokens;
pub(crate) mod trial;
pub(crate) mod value;

pub use group::Group;
pub use numbers::{Float, Integer, Number, Scalar};
pub use parts::{Atomic, AtomicCell, Column, Parts};
pub use target::Target;
pub(crate) use target::as_one;
pub use value::Value;
