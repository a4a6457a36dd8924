//! The crate as users meet it. Without oneMKL, the tests that need it are reported as ignored.

mod blas;
mod checks;
mod fft;
mod ordering;
mod rng;
mod support;
