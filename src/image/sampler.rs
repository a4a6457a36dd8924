//! Samplers.

use super::Addressing;
use crate::context::Context;
use crate::error::error;
use crate::kernel::KernelArgument;
use crate::kernel::arguments::{self, Argument, Content, Object};
use crate::{Result, sys};
use std::fmt;
use std::sync::Arc;

/// How a kernel reads an image between and beyond its pixels. A kernel takes `&sampler`.
#[derive(Clone)]
pub struct Sampler {
    object: Arc<Object>,
    settings: (Coordinates, Addressing, Filter),
}

/// What a sampler's coordinates count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Coordinates {
    /// Pixels; the centre of the first is at 0.5.
    Pixels,
    /// Fractions of the image's size, from 0 to 1.
    Normalized,
}

/// What a sampler gives between the centres of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest pixel.
    Nearest,
    /// A blend of the neighbours. Not for integer formats.
    Linear,
}

impl Sampler {
    /// A sampler for the kernels of `context`.
    pub fn new(
        context: &Context,
        coordinates: Coordinates,
        addressing: Addressing,
        filter: Filter,
    ) -> Result<Sampler> {
        context.require_images()?;
        let normalized = coordinates == Coordinates::Normalized;
        if matches!(addressing, Addressing::Repeat | Addressing::MirroredRepeat) && !normalized {
            return Err(error!(
                InvalidArgument,
                "`Addressing::{addressing:?}` needs `Coordinates::Normalized`"
            ));
        }
        let handle = sys::Opaque::sampler(
            context.handle(),
            normalized,
            addressing,
            filter == Filter::Linear,
        )?;
        Ok(Self {
            object: Object::new(context, handle)?,
            settings: (coordinates, addressing, filter),
        })
    }
}

impl arguments::sealed::Sealed for &Sampler {}

impl KernelArgument for &Sampler {
    fn describe(&self) -> Argument<'_> {
        Content::Sampler(self.object.clone()).into()
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sampler{:?}", self.settings)
    }
}
