//! The element types.

use crate::sys::Scalar;
use bytemuck::Pod;
use num_complex::Complex;
use std::fmt::Debug;

/// `f32` or `f64`.
pub trait Float: Pod + Send + Sync + Debug + Into<f64> + sealed::Sealed {}

/// `f32`, `f64`, or a [`Complex`] of either.
pub trait Element: Pod + Send + Sync + Debug + sealed::Parts {
    /// The type of a norm, an eigenvalue or a singular value.
    type Real: Float;
}

pub(crate) mod sealed {
    pub trait Sealed {}

    pub trait Parts {
        const IS_COMPLEX: bool;
        fn scalar(self) -> crate::sys::Scalar;
        fn rounded(scalar: crate::sys::Scalar) -> Self;
    }
}

impl Float for f32 {}
impl Float for f64 {}
impl sealed::Sealed for f32 {}
impl sealed::Sealed for f64 {}

impl<T: Float> Element for T {
    type Real = T;
}

impl<T: Float> Element for Complex<T> {
    type Real = T;
}

impl<T: Float> sealed::Parts for T {
    const IS_COMPLEX: bool = false;

    fn scalar(self) -> Scalar {
        Scalar(self.into(), 0.0)
    }

    fn rounded(Scalar(re, _): Scalar) -> Self {
        if is_double::<T>() { bytemuck::cast(re) } else { bytemuck::cast(re as f32) }
    }
}

impl<T: Float> sealed::Parts for Complex<T> {
    const IS_COMPLEX: bool = true;

    fn scalar(self) -> Scalar {
        Scalar(self.re.into(), self.im.into())
    }

    fn rounded(Scalar(re, im): Scalar) -> Self {
        Self::new(T::rounded(Scalar(re, 0.0)), T::rounded(Scalar(im, 0.0)))
    }
}

pub(crate) const ZERO: Scalar = Scalar(0.0, 0.0);
pub(crate) const ONE: Scalar = Scalar(1.0, 0.0);

pub(crate) const fn is_double<T: Element>() -> bool {
    size_of::<T::Real>() == size_of::<f64>()
}
