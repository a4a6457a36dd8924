//! Samplers.

use super::Addressing;
#[cfg(doc)]
use crate::Error;
use crate::Result;
use crate::context::Context;
use crate::error::error;
use crate::image_object::Object;
use crate::kernel::KernelArgument;
use crate::kernel::arguments::{self, Argument, Content};
use crate::sys::{self, ImageBackend, Sampling};
use std::fmt;
use std::sync::Arc;

/// How a kernel reads an image between and beyond its pixels.
///
/// On OpenCL a kernel takes `&sampler`. With bindless images it takes
/// [`image.sampled(&sampler)?`](super::Image::sampled).
#[derive(Clone)]
pub struct Sampler {
    pub(super) context: Context,
    pub(super) sampling: Sampling,
    object: Arc<Object>,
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
    ///
    /// ```
    /// use oneapi_rs::image::{Addressing, Coordinates, Filter};
    /// use oneapi_rs::prelude::*;
    ///
    /// let context = Queue::try_new()?.get_context();
    /// let tiled = |coordinates| Sampler::new(&context, coordinates, Addressing::Repeat, Filter::Linear);
    /// assert!(tiled(Coordinates::Normalized).is_ok());
    /// assert!(matches!(tiled(Coordinates::Pixels), Err(Error::InvalidArgument { .. })));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// - [`Error::Unsupported`] if a device of the context has no images.
    /// - [`Error::InvalidArgument`] if `addressing` repeats the image and the coordinates are not
    ///   normalised.
    pub fn new(
        context: &Context,
        coordinates: Coordinates,
        addressing: Addressing,
        filter: Filter,
    ) -> Result<Sampler> {
        let backend = context.image_backend()?;
        let normalized = coordinates == Coordinates::Normalized;
        if matches!(addressing, Addressing::Repeat | Addressing::MirroredRepeat) && !normalized {
            return Err(error!(
                InvalidArgument,
                "`Addressing::{addressing:?}` needs `Coordinates::Normalized`"
            ));
        }
        let sampling = Sampling { normalized, addressing, linear: filter == Filter::Linear };
        let handle = match backend {
            ImageBackend::OpenCl => Some(sys::Opaque::sampler(context.handle(), sampling)?),
            ImageBackend::Bindless => None,
        };
        let object = Object::new(context, None, backend, handle)?;
        Ok(Self { context: context.clone(), sampling, object })
    }
}

impl arguments::sealed::Sealed for &Sampler {}

impl KernelArgument for &Sampler {
    fn __describe(&self) -> Argument<'_> {
        Content::Sampler(self.object.clone()).into()
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Sampling { normalized, addressing, linear } = self.sampling;
        let coordinates = if normalized { Coordinates::Normalized } else { Coordinates::Pixels };
        let filter = if linear { Filter::Linear } else { Filter::Nearest };
        write!(f, "Sampler{:?}", (coordinates, addressing, filter))
    }
}
