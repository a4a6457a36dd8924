//! Kernels in safe Rust: [`each!`](crate::each), [`reduce!`](crate::reduce), the scans,
//! [`map!`](crate::map), [`filter_map!`](crate::filter_map) and [`#[device]`](macro@crate::device).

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
mod target;
pub(crate) mod tokens;
pub(crate) mod trial;
pub(crate) mod value;

pub use group::Group;
pub use numbers::{Float, Integer, Number, Scalar};
pub use parts::{Atomic, AtomicCell, Column, Parts};
pub use target::Target;
pub(crate) use target::as_one;
pub use value::Value;
