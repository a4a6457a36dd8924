//! The `image` crate's buffers. Needs the feature `image`.

#[cfg(doc)]
use crate::Error;
use crate::Result;
use crate::event::Pending;
use crate::image::{
    Image, PixelFormat, R8Unorm, R32Float, R32Uint, Rgba8Unorm, Rgba32Float, Rgba32Uint,
};
use crate::queue::Queue;
use ::image::{ImageBuffer, Luma, Rgba};
use bytemuck::Pod;

/// A format that the `image` crate has too. Needs the feature `image`.
pub trait PictureFormat: PixelFormat {
    /// That crate's pixel type, such as `Rgba<u8>`.
    type Color: ::image::Pixel<Subpixel: Pod + Send + Sync> + 'static;
}

/// The `image` crate's buffer for the format `F`, such as `RgbaImage` for `Rgba8Unorm`. Needs the
/// feature `image`.
pub type Picture<F> = ImageBuffer<
    <F as PictureFormat>::Color,
    Vec<<<F as PictureFormat>::Color as ::image::Pixel>::Subpixel>,
>;

macro_rules! pictures {
    ($($format:ty: $color:ty),*) => {$(
        impl PictureFormat for $format {
            type Color = $color;
        }
    )*};
}

pictures!(R8Unorm: Luma<u8>, Rgba8Unorm: Rgba<u8>, R32Uint: Luma<u32>, Rgba32Uint: Rgba<u32>, R32Float: Luma<f32>, Rgba32Float: Rgba<f32>);

#[cfg_attr(docsrs, doc(cfg(feature = "image")))]
impl Queue {
    /// A new image that holds a copy of `picture`.
    ///
    /// Needs the feature `image`.
    ///
    /// ```
    /// use oneapi_rs::image::Rgba8Unorm;
    /// use oneapi_rs::prelude::*;
    ///
    /// let queue = Queue::try_new()?;
    /// let picture = image::RgbaImage::from_pixel(3, 2, image::Rgba([255, 128, 0, 255]));
    /// let on_device = queue.upload_picture::<Rgba8Unorm>(&picture)?;
    /// assert_eq!(queue.download_picture(&on_device)?.wait()?, picture);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Queue::alloc_image`].
    pub fn upload_picture<F: PictureFormat>(&self, picture: &Picture<F>) -> Result<Image<F, 2>> {
        let size = [picture.width(), picture.height()].map(|side| side as usize);
        // Its vector may be longer than its pixels.
        let samples = size[0] * size[1] * usize::from(<F::Color as ::image::Pixel>::CHANNEL_COUNT);
        self.upload_image(size, bytemuck::cast_slice(&picture.as_raw()[..samples]))
    }

    /// Copies `image` into a new picture.
    ///
    /// Needs the feature `image`.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if the host has no room for it. The [`Pending`] gives the error of a
    /// failed command on which the pixels depend.
    pub fn download_picture<F: PictureFormat>(
        &self,
        image: &Image<F, 2>,
    ) -> Result<Pending<Picture<F>>> {
        // A device's limits keep the sides far below 2³².
        let [width, height] = image.size().map(|side| side as u32);
        let channels = usize::from(<F::Color as ::image::Pixel>::CHANNEL_COUNT);
        let len = image.size().iter().product::<usize>() * channels;
        let mut samples = self.context().vector_for("download", len)?;
        Ok(self.download_image(image, ..)?.map(move |pixels| {
            samples.extend_from_slice(bytemuck::cast_slice(&pixels));
            ImageBuffer::from_raw(width, height, samples).expect("the samples fill the picture")
        }))
    }
}
