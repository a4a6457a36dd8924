//! Making, copying and filling images.
//!
//! OpenCL moves pixels only to and from host memory, so a buffer's pass through a pinned stage.

use super::format::colour;
use super::{Image, ImageRegion, PixelFormat};
use crate::Result;
use crate::buffer::{Destination, Source};
use crate::error::error;
use crate::event::{Event, Pending};
use crate::info::device as query;
use crate::kernel::arguments::Object;
use crate::queue::{Queue, Submission, check_lengths, layout_of};
use crate::sys::{self, ImageOperation, Steps};
use std::marker::PhantomData;

fn count(size: [usize; 3]) -> usize {
    size.iter().product()
}

impl Queue {
    /// A zeroed image.
    pub fn alloc_image<F: PixelFormat, const D: usize>(
        &self,
        size: [usize; D],
    ) -> Result<Pending<Image<F, D>>> {
        let mut image = self.uninitialised_image(size)?;
        let event = self.fill_image(&mut image, .., bytemuck::Zeroable::zeroed())?;
        Ok(Pending::new(event, || image))
    }

    /// A zeroed image with the format and size of `other`.
    pub fn alloc_image_like<F: PixelFormat, const D: usize>(
        &self,
        other: &Image<F, D>,
    ) -> Result<Pending<Image<F, D>>> {
        self.alloc_image(other.size)
    }

    /// A new image that holds a copy of `pixels`.
    pub fn upload_image<F: PixelFormat, const D: usize>(
        &self,
        size: [usize; D],
        pixels: &[F::Pixel],
    ) -> Result<Image<F, D>> {
        let mut image = self.uninitialised_image(size)?;
        self.write_image(pixels, &mut image, ..)?;
        Ok(image)
    }

    fn uninitialised_image<F: PixelFormat, const D: usize>(
        &self,
        size: [usize; D],
    ) -> Result<Image<F, D>> {
        let (context, device) = (self.context(), self.device());
        context.require_images()?;
        if !F::FORMAT.layout().is_supported::<D>(context.handle())? {
            return Err(error!(
                Unsupported,
                "{device} has no {D}-D images of {:?}; see `Context::get_image_formats`",
                F::FORMAT
            ));
        }
        let most = match D {
            3 => [
                device.get_info::<query::Image3dMaxWidth>()?,
                device.get_info::<query::Image3dMaxHeight>()?,
                device.get_info::<query::Image3dMaxDepth>()?,
            ],
            _ => [
                device.get_info::<query::Image2dMaxWidth>()?,
                device.get_info::<query::Image2dMaxHeight>()?,
                1,
            ],
        };
        if size.iter().zip(most).any(|(size, most)| !(1..=most).contains(size)) {
            return Err(error!(
                InvalidRange,
                "an image of size {size:?} cannot be made; on {device} each side is from 1 up to {:?}",
                &most[..D]
            ));
        }
        let bytes =
            size.iter().fold(size_of::<F::Pixel>(), |bytes, side| bytes.saturating_mul(*side));
        let largest = device.get_info::<query::MaxMemAllocSize>()?;
        if bytes as u64 > largest {
            return Err(error!(
                OutOfMemory,
                "an image of size {size:?} takes {bytes} bytes, and {device} allows {largest} in one allocation"
            ));
        }
        let padded = std::array::from_fn(|i| size.get(i).copied().unwrap_or(1));
        let object = Object::new(
            context,
            sys::Opaque::image::<D>(context.handle(), padded, F::FORMAT.layout())?,
        )?;
        object.allocation.set_owned(true);
        Ok(Image { object, size, format: PhantomData })
    }

    /// Sets every pixel of `region` to `pixel`.
    pub fn fill_image<F: PixelFormat, const D: usize>(
        &self,
        image: &mut Image<F, D>,
        region: impl ImageRegion<D>,
        pixel: F::Pixel,
    ) -> Result<Event> {
        let ((origin, size), Object { allocation, handle, .. }) =
            (image.resolve(region)?, &*image.object);
        let colour = colour::<F>(&pixel);
        // SAFETY: the box is inside the image, which the submission writes.
        self.submit(Submission::named("fill_image").writes(allocation), |stream| unsafe {
            stream.image(handle, origin, size, ImageOperation::Fill(&colour))
        })
    }

    /// Copies `pixels` into `region`, which must have as many. `pixels` is free again on return.
    pub fn write_image<F: PixelFormat, const D: usize>(
        &self,
        pixels: &[F::Pixel],
        image: &mut Image<F, D>,
        region: impl ImageRegion<D>,
    ) -> Result<Event> {
        let ((origin, size), Object { allocation, handle, .. }) =
            (image.resolve(region)?, &*image.object);
        check_lengths(pixels.len(), count(size))?;
        let stage = self.stage(bytemuck::cast_slice(pixels), 1)?;
        let submission = Submission::named("write_image")
            .reads(&stage)
            .writes(allocation)
            .stages(size_of_val(pixels));
        // SAFETY: the box is inside the image and as large as the stage, and both are named.
        self.submit(submission, |stream| unsafe {
            stream.image(handle, origin, size, ImageOperation::Write(stage.pointer()))
        })
    }

    /// Copies `region` into a new vector.
    pub fn download_image<F: PixelFormat, const D: usize>(
        &self,
        image: &Image<F, D>,
        region: impl ImageRegion<D>,
    ) -> Result<Pending<Vec<F::Pixel>>> {
        let ((origin, size), Object { allocation, handle, .. }) =
            (image.resolve(region)?, &*image.object);
        let (len, mut pixels) = (count(size), Vec::new());
        pixels
            .try_reserve_exact(len)
            .map_err(|cause| error!(OutOfMemory, "cannot download {len} pixels: {cause}"))?;
        let layout = layout_of::<F::Pixel>(len)?;
        let stage = self.staging(layout)?;
        let submission = Submission::named("download_image")
            .reads(allocation)
            .writes(&stage)
            .stages(layout.size());
        // SAFETY: the box is inside the image and as large as the stage, and both are named.
        let event = self.submit(submission, |stream| unsafe {
            stream.image(handle, origin, size, ImageOperation::Read(stage.pointer()))
        })?;
        Ok(Pending::new(event, move || {
            // SAFETY: this runs only once the read has filled the stage.
            pixels.extend_from_slice(unsafe {
                std::slice::from_raw_parts(stage.pointer().cast(), len)
            });
            pixels
        }))
    }

    /// Copies `region` of `source` into `destination`, where it starts at `origin`.
    pub fn copy_image<F: PixelFormat, const D: usize>(
        &self,
        source: &Image<F, D>,
        region: impl ImageRegion<D>,
        destination: &mut Image<F, D>,
        origin: [usize; D],
    ) -> Result<Event> {
        let (from, size) = source.resolve(region)?;
        let (to, _) = destination.resolve(std::array::from_fn::<_, D, _>(|i| {
            origin[i]..origin[i].wrapping_add(size[i])
        }))?;
        let (source, destination) = (&source.object, &destination.object);
        let submission = Submission::named("copy_image")
            .reads(&source.allocation)
            .writes(&destination.allocation);
        // SAFETY: both boxes are inside their images, which are named, and distinct by `&mut`.
        self.submit(submission, |stream| unsafe {
            stream.image(
                &source.handle,
                from,
                size,
                ImageOperation::CopyTo(&destination.handle, to),
            )
        })
    }

    /// Copies `region` into `destination`, which must have as many elements.
    pub fn copy_image_to_buffer<F: PixelFormat, const D: usize>(
        &self,
        image: &Image<F, D>,
        region: impl ImageRegion<D>,
        destination: &mut impl Destination<F::Pixel>,
    ) -> Result<Event> {
        let ((origin, size), Object { allocation, handle, .. }, to) =
            (image.resolve(region)?, &*image.object, destination.region());
        check_lengths(count(size), to.len)?;
        let layout = layout_of::<F::Pixel>(to.len)?;
        let stage = self.staging(layout)?;
        let submission = Submission::named("copy_image_to_buffer")
            .reads(allocation)
            .writes(&stage)
            .writes(to.allocation);
        // SAFETY: the box, the stage and the region are equally large, and all three are named.
        self.submit(submission.stages(layout.size()), |stream| unsafe {
            stream.image(handle, origin, size, ImageOperation::Read(stage.pointer()))?;
            stream.copy(to.pointer(), stage.pointer(), layout.size())
        })
    }

    /// Copies `source` into `region`, which must have as many pixels.
    pub fn copy_buffer_to_image<F: PixelFormat, const D: usize>(
        &self,
        source: &impl Source<F::Pixel>,
        image: &mut Image<F, D>,
        region: impl ImageRegion<D>,
    ) -> Result<Event> {
        let ((origin, size), Object { allocation, handle, .. }, from) =
            (image.resolve(region)?, &*image.object, source.region());
        check_lengths(from.len, count(size))?;
        let layout = layout_of::<F::Pixel>(from.len)?;
        let stage = self.staging(layout)?;
        let submission = Submission::named("copy_buffer_to_image")
            .reads(from.allocation)
            .writes(&stage)
            .writes(allocation);
        // SAFETY: the region, the stage and the box are equally large, and all three are named.
        self.submit(submission.stages(layout.size()), |stream| unsafe {
            stream.copy(stage.pointer(), from.pointer(), layout.size())?;
            stream.image(handle, origin, size, ImageOperation::Write(stage.pointer()))
        })
    }
}
