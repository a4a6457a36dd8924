//! The crate as users meet it. Without oneMKL, the tests that need it are reported as ignored.

mod blas;
mod checks;
mod dense;
mod fft;
mod lapack;
mod model;
mod ordering;
mod products;
mod rng;
mod sparse;
mod support;
