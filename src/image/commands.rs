//! Making, copying and filling images.
//!
//! A buffer's pixels pass through a pinned stage. OpenCL moves pixels only to and from host memory,
//! and the CUDA adapter's copies from device memory block, and do not work in three dimensions.

use super::format::colour;
use super::{Image, ImageRegion, PixelFormat};
use crate::buffer::{Destination, Source};
use crate::error::error;
use crate::event::{Event, Pending};
use crate::image_object::Object;
use crate::info::device as query;
use crate::queue::{Queue, Submission, check_lengths, layout_of};
use crate::sys::{self, ImageBackend, ImageOperation, Steps};
use crate::usm::Allocation;
use crate::usm::Label;
use crate::{Error, Result};
use std::marker::PhantomData;
use std::sync::Arc;

/// The most bytes that filling a bindless image stages. A row of 131,072 pixels fits.
const TILE_BYTES: usize = 4 << 20;

fn count(size: [usize; 3]) -> usize {
    size.iter().product()
}

/// The largest box of at most `most` pixels that starts a box of `size`, growing along `x` first.
fn tile_of(size: [usize; 3], mut most: usize) -> [usize; 3] {
    size.map(|side| {
        let side = side.clamp(1, most);
        most /= side;
        side
    })
}

/// The origins and sizes of the parts into which `tile` cuts a box.
fn tiles(
    origin: [usize; 3],
    size: [usize; 3],
    tile: [usize; 3],
) -> impl Iterator<Item = ([usize; 3], [usize; 3])> {
    let along = move |i: usize| {
        (0..size[i]).step_by(tile[i]).map(move |at| (origin[i] + at, tile[i].min(size[i] - at)))
    };
    along(2).flat_map(move |z| {
        along(1).flat_map(move |y| along(0).map(move |x| ([x.0, y.0, z.0], [x.1, y.1, z.1])))
    })
}

impl<F: PixelFormat, const D: usize> Image<F, D> {
    /// What a command needs. Submitting refuses an image of another context, and so of another
    /// backend than the queue's.
    fn parts(&self) -> Result<(&Arc<Allocation>, ImageBackend, &sys::Opaque)> {
        Ok((&self.object.allocation, self.object.backend, self.object.handle()?))
    }
}

impl Queue {
    /// A zeroed image.
    ///
    /// # Errors
    /// - [`Error::Unsupported`] if a device of the context has no images, or this one has none of
    ///   this format and dimension.
    /// - [`Error::InvalidRange`] if a side is 0, or above the device's limit.
    /// - [`Error::OutOfMemory`] if the image is too large for one allocation, or for the room that
    ///   is left.
    pub fn alloc_image<F: PixelFormat, const D: usize>(
        &self,
        size: [usize; D],
    ) -> Result<Pending<Image<F, D>>> {
        let mut image = self.uninitialised_image(size)?;
        let event = self.fill_image(&mut image, .., bytemuck::Zeroable::zeroed())?;
        Ok(Pending::new(event, || image))
    }

    /// A zeroed image with the format and size of `other`.
    ///
    /// # Errors
    /// Those of [`Queue::alloc_image`].
    pub fn alloc_image_like<F: PixelFormat, const D: usize>(
        &self,
        other: &Image<F, D>,
    ) -> Result<Pending<Image<F, D>>> {
        self.alloc_image(other.size)
    }

    /// A new image that holds a copy of `pixels`.
    ///
    /// ```
    /// use oneapi_rs::image::R32Uint;
    /// use oneapi_rs::prelude::*;
    ///
    /// let queue = Queue::try_new()?;
    /// let mut image = queue.upload_image::<R32Uint, 2>([3, 2], &[1, 2, 3, 4, 5, 6])?;
    /// queue.write_image(&[20, 50], &mut image, [1..2, 0..2])?; // The middle column.
    /// assert_eq!(queue.download_image(&image, [0..3, 1..2])?.wait()?, [4, 50, 6]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Queue::alloc_image`], and [`Error::LengthMismatch`] if `pixels` does not fill
    /// `size` exactly.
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
        let (backend, format) = (context.image_backend()?, F::FORMAT.layout());
        let bindless = backend == ImageBackend::Bindless;
        if !format.is_supported::<D>(backend, context.handle(), device.handle())? {
            return Err(error!(
                Unsupported,
                "{device} has no {D}-D images of {:?}; see `Context::get_image_formats`",
                F::FORMAT
            ));
        }
        let most = match D {
            1 if device.quirks().image_1d_limit_is_buffers => {
                [device.get_info::<query::ImageMaxBufferSize>()?, 1, 1]
            }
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
        let need = sys::Need { code: 0, data: (bytes as u64).div_ceil(1 << 20) };
        if device.quirks().allocates_images_late {
            sys::Room::reserve(&format!("find room for an image of {bytes} bytes"), need)?;
        }
        let padded = std::array::from_fn(|i| size.get(i).copied().unwrap_or(1));
        let create =
            || sys::Opaque::image::<D>(backend, context.handle(), device.handle(), padded, format);
        let no_room = |error: &Error| matches!(error, Error::OutOfMemory { .. });
        let mut handle = create();
        if handle.as_ref().is_err_and(no_room) {
            context.trim_pool();
            handle = create();
        }
        if handle.as_ref().is_err_and(no_room) {
            return Err(error!(
                OutOfMemory,
                "an image of size {size:?} takes {bytes} bytes, and {device} has no room; drop other images or buffers"
            ));
        }
        let object = Object::new(context, bindless.then_some(device), backend, Some(handle?))?;
        let sides = std::array::from_fn(|i| size.get(i).copied().unwrap_or(0));
        object.allocation.own(Label::Image(std::any::type_name::<F>(), sides));
        Ok(Image { object, size, format: PhantomData })
    }

    /// Sets every pixel of `region` to `pixel`.
    ///
    /// # Errors
    /// [`Error::InvalidRange`] if `region` is not inside the image.
    pub fn fill_image<F: PixelFormat, const D: usize>(
        &self,
        image: &mut Image<F, D>,
        region: impl ImageRegion<D>,
        pixel: F::Pixel,
    ) -> Result<Event> {
        let ((origin, size), (allocation, backend, handle)) =
            (image.resolve(region)?, image.parts()?);
        let whole = image.is_all(size);
        if backend == ImageBackend::Bindless {
            // These have no fill, so one tile of the colour is written again and again.
            let tile = tile_of(size, TILE_BYTES / size_of::<F::Pixel>());
            let stage = self.stage(bytemuck::bytes_of(&pixel), count(tile))?;
            let submission = Submission::named("fill_image")
                .sets(allocation, whole)
                .reads(&stage)
                .stages(count(tile) * size_of::<F::Pixel>());
            return self.submit(submission, |stream| {
                // SAFETY: each part is inside the image and no larger than the stage; both are named.
                tiles(origin, size, tile).try_for_each(|(origin, size)| unsafe {
                    stream.image(
                        backend,
                        handle,
                        origin,
                        size,
                        ImageOperation::Write(stage.pointer()),
                    )
                })
            });
        }
        let colour = colour::<F>(&pixel);
        // SAFETY: the box is inside the image, which the submission writes.
        self.submit(Submission::named("fill_image").sets(allocation, whole), |stream| unsafe {
            stream.image(backend, handle, origin, size, ImageOperation::Fill(&colour))
        })
    }

    /// Copies `pixels` into `region`, which must have as many. `pixels` is free again on return.
    ///
    /// # Errors
    /// - [`Error::InvalidRange`] if `region` is not inside the image.
    /// - [`Error::LengthMismatch`] if it has another number of pixels.
    pub fn write_image<F: PixelFormat, const D: usize>(
        &self,
        pixels: &[F::Pixel],
        image: &mut Image<F, D>,
        region: impl ImageRegion<D>,
    ) -> Result<Event> {
        let ((origin, size), (allocation, backend, handle)) =
            (image.resolve(region)?, image.parts()?);
        check_lengths(pixels.len(), count(size))?;
        let stage = self.stage(bytemuck::cast_slice(pixels), 1)?;
        let submission = Submission::named("write_image")
            .reads(&stage)
            .sets(allocation, image.is_all(size))
            .stages(size_of_val(pixels));
        // SAFETY: the box is inside the image and as large as the stage, and both are named.
        self.submit(submission, |stream| unsafe {
            stream.image(backend, handle, origin, size, ImageOperation::Write(stage.pointer()))
        })
    }

    /// Copies `region` into a new vector.
    ///
    /// # Errors
    /// [`Error::InvalidRange`] if `region` is not inside the image. The [`Pending`] gives the error
    /// of a failed command on which the pixels depend.
    pub fn download_image<F: PixelFormat, const D: usize>(
        &self,
        image: &Image<F, D>,
        region: impl ImageRegion<D>,
    ) -> Result<Pending<Vec<F::Pixel>>> {
        let ((origin, size), (allocation, backend, handle)) =
            (image.resolve(region)?, image.parts()?);
        let len = count(size);
        let mut pixels = self.context().vector_for("download", len)?;
        let layout = layout_of::<F::Pixel>(len)?;
        let stage = self.staging(layout)?;
        let submission = Submission::named("download_image")
            .reads(allocation)
            .writes(&stage)
            .stages(layout.size());
        // SAFETY: the box is inside the image and as large as the stage, and both are named.
        let event = self.submit(submission, |stream| unsafe {
            stream.image(backend, handle, origin, size, ImageOperation::Read(stage.pointer()))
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
    ///
    /// On CUDA this blocks until the copy has ended.
    ///
    /// # Errors
    /// [`Error::InvalidRange`] if `region` is not inside `source`, or does not fit into
    /// `destination` from `origin` on.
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
        let (read, backend, handle) = source.parts()?;
        let (written, _, target) = destination.parts()?;
        let submission =
            Submission::named("copy_image").reads(read).sets(written, destination.is_all(size));
        // SAFETY: both boxes are inside their images, which are named, and distinct by `&mut`.
        self.submit(submission, |stream| unsafe {
            stream.image(backend, handle, from, size, ImageOperation::CopyTo(target, to))
        })
    }

    /// Copies `region` into `destination`, which must have as many elements.
    ///
    /// # Errors
    /// - [`Error::InvalidRange`] if `region` is not inside the image.
    /// - [`Error::LengthMismatch`] if `destination` has another length.
    pub fn copy_image_to_buffer<F: PixelFormat, const D: usize>(
        &self,
        image: &Image<F, D>,
        region: impl ImageRegion<D>,
        destination: &mut impl Destination<F::Pixel>,
    ) -> Result<Event> {
        let ((origin, size), (allocation, backend, handle), to) =
            (image.resolve(region)?, image.parts()?, destination.__region());
        check_lengths(count(size), to.len)?;
        let layout = layout_of::<F::Pixel>(to.len)?;
        let stage = self.staging(layout)?;
        let submission = Submission::named("copy_image_to_buffer")
            .reads(allocation)
            .writes(&stage)
            .sets(to.allocation, to.is_whole::<F::Pixel>());
        // SAFETY: the box, the stage and the region are equally large, and all three are named.
        self.submit(submission.stages(layout.size()), |stream| unsafe {
            stream.image(backend, handle, origin, size, ImageOperation::Read(stage.pointer()))?;
            stream.copy(to.pointer(), stage.pointer(), layout.size())
        })
    }

    /// Copies `source` into `region`, which must have as many pixels.
    ///
    /// # Errors
    /// - [`Error::InvalidRange`] if `region` is not inside the image.
    /// - [`Error::LengthMismatch`] if `source` has another length.
    pub fn copy_buffer_to_image<F: PixelFormat, const D: usize>(
        &self,
        source: &impl Source<F::Pixel>,
        image: &mut Image<F, D>,
        region: impl ImageRegion<D>,
    ) -> Result<Event> {
        let ((origin, size), (allocation, backend, handle), from) =
            (image.resolve(region)?, image.parts()?, source.__region());
        check_lengths(from.len, count(size))?;
        let layout = layout_of::<F::Pixel>(from.len)?;
        let stage = self.staging(layout)?;
        let submission = Submission::named("copy_buffer_to_image")
            .reads(from.allocation)
            .writes(&stage)
            .sets(allocation, image.is_all(size));
        // SAFETY: the region, the stage and the box are equally large, and all three are named.
        self.submit(submission.stages(layout.size()), |stream| unsafe {
            stream.copy(stage.pointer(), from.pointer(), layout.size())?;
            stream.image(backend, handle, origin, size, ImageOperation::Write(stage.pointer()))
        })
    }
}
