//! oneMKL on the buffers of [`oneapi_rs`]: [`blas`], [`fft`] and [`rng`].
//!
//! Each call is a command of its queue, ordered by its buffers like any other. It checks every
//! size first, and blocks until oneMKL has finished.
//!
//! ```no_run
//! use oneapi_rs::prelude::*;
//! use oneapi_rs_mkl::blas;
//!
//! let queue = Queue::try_new()?;
//! let x = queue.upload(&[3.0_f32, 4.0])?;
//! assert_eq!(blas::nrm2(&queue, &x)?.wait()?, 5.0);
//! # Ok::<(), Error>(())
//! ```
//!
//! The crate builds without oneMKL, and its calls then give
//! [`Error::RuntimeUnavailable`](oneapi_rs::Error::RuntimeUnavailable). A device that is neither a
//! CPU nor an Intel GPU gives [`Error::Unsupported`](oneapi_rs::Error::Unsupported).

pub mod blas;
pub mod fft;
mod float;
mod loader;
pub mod rng;
mod submit;
mod sys;

pub use float::Float;
pub use num_complex::Complex;

/// Returns an `InvalidArgument` with this message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($format:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err(oneapi_rs::__private::invalid_argument(format!($($format)*)));
        }
    };
}
use require;

/// Makes the Rust examples of the manual run as tests.
#[cfg(all(doctest, mkl))]
#[doc = include_str!("../../../docs/mkl.md")]
mod manual {}
