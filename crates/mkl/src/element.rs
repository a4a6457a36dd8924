//! The element types.

use bytemuck::Pod;
use std::fmt::Debug;

/// `f32` or `f64`.
pub trait Float: Pod + Send + Sync + Debug + Into<f64> + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

impl Float for f32 {}
impl Float for f64 {}
impl sealed::Sealed for f32 {}
impl sealed::Sealed for f64 {}

pub(crate) const fn is_double<T: Float>() -> bool {
    size_of::<T>() == size_of::<f64>()
}
