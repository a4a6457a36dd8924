//! An image and a sampler as one kernel argument.

use super::{Image, PixelFormat, Sampler};
#[cfg(doc)]
use crate::Error;
use crate::error::error;
use crate::image_object::{HandleBytes, Object};
use crate::kernel::KernelArgument;
use crate::kernel::arguments::{self, Argument, Content};
use crate::sys::{Channel, ImageBackend};
use crate::usm::Pool;
use crate::{Result, fork};
use std::fmt;
use std::sync::Arc;

/// The argument for a `sampled_image_handle` parameter, from [`Image::sampled`].
#[derive(Clone, Copy)]
pub struct SampledImage<'a> {
    image: &'a Arc<Object>,
    /// Zeros on OpenCL, where every launch refuses it.
    handle: HandleBytes,
}

impl<F: PixelFormat, const D: usize> Image<F, D> {
    /// This image as read through `sampler`, for a `sampled_image_handle` parameter.
    ///
    /// The image keeps the handle that it makes for each kind of sampler, so later calls are cheap.
    /// OpenCL has no such handles; a kernel there takes `&image` and `&sampler`.
    ///
    /// ```no_run
    /// # use oneapi_rs::{image::*, prelude::*};
    /// # fn run(queue: &Queue, resize: &Kernel, from: &Image<R32Float, 2>) -> Result<(), Error> {
    /// // void resize(sampled_image_handle from, unsampled_image_handle to)
    /// let context = queue.get_context();
    /// let smooth =
    ///     Sampler::new(&context, Coordinates::Normalized, Addressing::ClampToEdge, Filter::Linear)?;
    /// let mut to = queue.alloc_image::<R32Float, 2>([64, 64])?.wait()?;
    /// // SAFETY: each work-item writes one `float`, at its own pixel.
    /// unsafe { queue.launch([64, 64], resize, (from.sampled(&smooth)?, &mut to)) }?;
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    /// - [`Error::WrongContext`] if the sampler and the image have different contexts.
    /// - [`Error::InvalidArgument`] for a linear filter on a format of integers.
    pub fn sampled(&self, sampler: &Sampler) -> Result<SampledImage<'_>> {
        fork::refuse_child()?;
        let (image, sampling) = (&self.object, sampler.sampling);
        if !image.allocation.is_from(&Pool::of(&sampler.context)) {
            return Err(error!(
                WrongContext,
                "the sampler belongs to another context than the image; make it from the image's"
            ));
        }
        if sampling.linear && F::FORMAT.layout().channel == Channel::Uint32 {
            return Err(error!(
                InvalidArgument,
                "`Filter::Linear` cannot blend the integers of {:?}; use `Filter::Nearest`",
                F::FORMAT
            ));
        }
        let handle = match image.backend {
            ImageBackend::OpenCl => HandleBytes::default(),
            // SAFETY: it is an image, and bindless.
            ImageBackend::Bindless => unsafe { image.sampled(sampling) }?,
        };
        Ok(SampledImage { image, handle })
    }
}

impl arguments::sealed::Sealed for SampledImage<'_> {}

impl KernelArgument for SampledImage<'_> {
    fn __describe(&self) -> Argument<'_> {
        Content::Sampled { object: self.image.clone(), handle: self.handle }.into()
    }
}

impl fmt::Debug for SampledImage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SampledImage").finish_non_exhaustive()
    }
}
