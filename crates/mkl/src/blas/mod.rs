//! Products of matrices and vectors, and triangular solves.
//!
//! Every function gives [`InvalidArgument`](oneapi_rs::Error::InvalidArgument) if the shapes disagree or a matrix
//! leaves its buffer, besides [the crate's common errors](crate#errors).

mod matrix;
mod products;
mod triangles;
mod vectors;

pub use matrix::Matrix;
pub(crate) use matrix::Sides;
pub use products::{gemm, gemm_on, gemv, gemv_on};
pub use triangles::{Diagonal, Side, Triangle, herk, syrk, trsm};
pub use vectors::{axpy, axpy_on, dot, dot_on, dotc, dotc_on, nrm2, nrm2_complex, nrm2_on};
