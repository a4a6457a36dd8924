//! oneMKL on the buffers of [`oneapi_rs`]: [`blas`], [`lapack`], [`sparse`], [`fft`] and [`rng`].
//!
//! Each call checks every size, and returns at once with the event of a command that is ordered by its buffers
//! like any other. One that takes a [`Target`](oneapi_rs::compute::Target) can be recorded in a graph, and each
//! that takes only a queue has such a form, whose name ends in `_on`. A call blocks only while it loads a library, which
//! the first does, and on Level Zero until its work has ended.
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
//! # Errors
//!
//! Any call can give those that [all commands can](oneapi_rs::Error#common-errors), and these:
//!
//! - [`RuntimeUnavailable`](oneapi_rs::Error::RuntimeUnavailable) if oneMKL is missing. The crate builds without it.
//! - [`Unsupported`](oneapi_rs::Error::Unsupported) on a device that is neither a CPU nor an Intel GPU, or that
//!   lacks `f64` where that is used.
//! - [`InvalidArgument`](oneapi_rs::Error::InvalidArgument) if a [`Matrix`](blas::Matrix) leaves its buffer or
//!   overlaps itself, or is a batch where the call is not [`blas::gemm`].
//! - [`OutOfMemory`](oneapi_rs::Error::OutOfMemory) if there is no room for scratch memory.

pub mod blas;
mod element;
pub mod fft;
mod inspect;
mod job;
pub mod lapack;
mod layout;
mod loader;
mod object;
pub mod rng;
pub mod sparse;
mod sys;

pub use element::{Element, Float};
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

/// An empty vector with room for `len` elements, or an `OutOfMemory` with this message.
fn with_room<T>(len: usize, message: impl FnOnce() -> String) -> oneapi_rs::Result<Vec<T>> {
    let mut list = Vec::new();
    list.try_reserve_exact(len).map_err(|_| oneapi_rs::__private::out_of_memory(message()))?;
    Ok(list)
}

/// Makes the Rust examples of the manual run as tests.
#[cfg(all(doctest, mkl))]
#[doc = include_str!("../../../docs/mkl.md")]
mod manual {}
