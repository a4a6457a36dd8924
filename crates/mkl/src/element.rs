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
    pub trait Sealed {
        fn __add(left: Self, right: Self) -> Self;
    }

    pub trait Parts {
        const IS_COMPLEX: bool;
        fn scalar(self) -> crate::sys::Scalar;
        fn plus(self, other: Self) -> Self;
    }
}

impl Float for f32 {}
impl Float for f64 {}

impl sealed::Sealed for f32 {
    fn __add(left: Self, right: Self) -> Self {
        left + right
    }
}

impl sealed::Sealed for f64 {
    fn __add(left: Self, right: Self) -> Self {
        left + right
    }
}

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

    fn plus(self, other: Self) -> Self {
        T::__add(self, other)
    }
}

impl<T: Float> sealed::Parts for Complex<T> {
    const IS_COMPLEX: bool = true;

    fn scalar(self) -> Scalar {
        Scalar(self.re.into(), self.im.into())
    }

    fn plus(self, other: Self) -> Self {
        Self::new(self.re.plus(other.re), self.im.plus(other.im))
    }
}

pub(crate) const ZERO: Scalar = Scalar(0.0, 0.0);
pub(crate) const ONE: Scalar = Scalar(1.0, 0.0);

pub(crate) const fn is_double<T: Element>() -> bool {
    size_of::<T::Real>() == size_of::<f64>()
}
