//! Images and samplers, which use the device's own image support: OpenCL's, or elsewhere
//! SYCL's bindless images.

mod commands;
mod format;
mod sampled;
mod sampler;

pub use crate::sys::Addressing;
pub use format::{
    ImageFormat, PixelFormat, R8Unorm, R32Float, R32Uint, Rgba8Unorm, Rgba32Float, Rgba32Uint,
};
pub use sampled::SampledImage;
pub use sampler::{Coordinates, Filter, Sampler};

#[cfg(doc)]
use crate::Error;
use crate::buffer::Borrows;
use crate::buffer::borrows::{self, Borrowed};
use crate::context::Context;
use crate::error::error;
use crate::image_object::Object;
use crate::info::{Aspect, Backend};
use crate::kernel::KernelArgument;
use crate::kernel::arguments::{self, Argument, Content};
use crate::sys::ImageBackend;
use crate::usm::Access;
use crate::{Result, fork};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeFull};
use std::sync::Arc;

/// A picture of `D` dimensions in device memory, where `D` is 1 to 3.
///
/// Sizes and regions name `x` first, and on the host `x` runs fastest. Commands on an image are
/// ordered as those on a buffer are. A kernel takes `&image` to read it, or `&mut image` to write.
/// Its parameter is an image type on OpenCL, and an `unsampled_image_handle` on a device with
/// bindless images, where an image belongs to the device that made it. Dropping never blocks.
///
/// ```
/// use oneapi_rs::image::R32Uint;
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let mut image = queue.alloc_image::<R32Uint, 2>([3, 2])?.wait()?;
/// queue.fill_image(&mut image, [1..3, 0..1], 7)?;
/// assert_eq!(queue.download_image(&image, ..)?.wait()?, [0, 7, 7, 0, 0, 0]);
/// # Ok::<(), Error>(())
/// ```
pub struct Image<F: PixelFormat, const D: usize> {
    pub(crate) object: Arc<Object>,
    size: [usize; D],
    format: PhantomData<fn() -> F>,
}

impl<F: PixelFormat, const D: usize> Image<F, D> {
    /// The width, height and depth in pixels, as far as it has them.
    pub fn size(&self) -> [usize; D] {
        self.size
    }

    /// Whether a box of `size`, which lies inside, is the whole image.
    fn is_all(&self, size: [usize; 3]) -> bool {
        size[..D] == self.size
    }

    /// The origin and the size of `region`, padded to three dimensions, if it lies inside.
    fn resolve(&self, region: impl ImageRegion<D>) -> Result<([usize; 3], [usize; 3])> {
        let ranges = region.__ranges(self.size);
        if ranges
            .iter()
            .zip(self.size)
            .any(|(range, size)| range.start > range.end || range.end > size)
        {
            return Err(error!(
                InvalidRange,
                "the region {ranges:?} is not inside an image of size {:?}", self.size
            ));
        }
        let padded = |i: usize| ranges.get(i).cloned().unwrap_or(0..1);
        Ok((std::array::from_fn(|i| padded(i).start), std::array::from_fn(|i| padded(i).len())))
    }
}

impl<F: PixelFormat, const D: usize> Drop for Image<F, D> {
    fn drop(&mut self) {
        self.object.allocation.disown();
    }
}

impl<F: PixelFormat, const D: usize> fmt::Debug for Image<F, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image<{:?}>({:?})", F::FORMAT, self.size)
    }
}

macro_rules! references {
    ($($type:ty: $access:ident;)*) => {$(
        impl<F: PixelFormat, const D: usize> arguments::sealed::Sealed for $type {}

        impl<F: PixelFormat, const D: usize> KernelArgument for $type {
            fn __describe(&self) -> Argument<'_> {
                Content::Image { object: self.object.clone(), dimensions: D, access: Access::$access }.into()
            }
        }

        impl<F: PixelFormat, const D: usize> Borrows for $type {}

        impl<F: PixelFormat, const D: usize> borrows::Sealed for $type {
            fn __list<'a>(&'a self, all: &mut Vec<Borrowed<'a>>) {
                let allocation = &self.object.allocation;
                all.push(Borrowed { allocation, access: Access::$access, whole: true, overwritten: false });
            }
        }
    )*};
}

references! {
    &Image<F, D>: Read;
    &mut Image<F, D>: Write;
}

/// A box of pixels: `..` for a whole image, a range for each dimension as in `[0..4, 2..3]`, or a
/// plain range in one dimension.
pub trait ImageRegion<const D: usize>: sealed::Sealed<D> {}

mod sealed {
    pub trait Sealed<const D: usize> {
        fn __ranges(self, size: [usize; D]) -> [std::ops::Range<usize>; D];
    }
}

impl<const D: usize> ImageRegion<D> for RangeFull {}
impl<const D: usize> sealed::Sealed<D> for RangeFull {
    fn __ranges(self, size: [usize; D]) -> [Range<usize>; D] {
        size.map(|end| 0..end)
    }
}

impl<const D: usize> ImageRegion<D> for [Range<usize>; D] {}
impl<const D: usize> sealed::Sealed<D> for [Range<usize>; D] {
    fn __ranges(self, _: [usize; D]) -> Self {
        self
    }
}

impl ImageRegion<1> for Range<usize> {}
impl sealed::Sealed<1> for Range<usize> {
    fn __ranges(self, _: [usize; 1]) -> [Self; 1] {
        [self]
    }
}

impl Context {
    /// The formats that all devices of the context support for images of `D` dimensions. None, if
    /// a device has no images.
    ///
    /// # Errors
    /// Only the [common ones](Error#common-errors).
    pub fn get_image_formats<const D: usize>(&self) -> Result<Vec<ImageFormat>> {
        let Ok(backend) = self.image_backend() else { return Ok(Vec::new()) };
        let mut supported = Vec::new();
        for format in ImageFormat::ALL {
            let mut everywhere = true;
            for device in self.get_devices() {
                everywhere &=
                    format.layout().is_supported::<D>(backend, self.handle(), device.handle())?;
            }
            supported.extend(everywhere.then_some(*format));
        }
        Ok(supported)
    }

    /// Who provides the images, if every device has them.
    fn image_backend(&self) -> Result<ImageBackend> {
        fork::refuse_child()?;
        // A context's devices share a platform, and so a backend.
        let (backend, aspect) = match self.get_devices()[0].get_backend() {
            Backend::OpenCl => (ImageBackend::OpenCl, Aspect::ExtIntelLegacyImage),
            _ => (ImageBackend::Bindless, Aspect::ExtOneapiBindlessImages),
        };
        match self.get_devices().iter().find(|device| !device.has(aspect)) {
            None => Ok(backend),
            Some(device) => Err(error!(
                Unsupported,
                "{device} has no image support, as it lacks `Aspect::{aspect:?}`; use buffers"
            )),
        }
    }
}
