//! Images and samplers: OpenCL's, and SYCL's bindless ones.

use super::{Context, Device, Handle, ffi, get, loader};
use crate::Result;
use std::ffi::c_void;

/// An image, a sampler or a sampled image.
///
/// OpenCL keeps its own until the commands that use them have ended. Dropping a bindless one frees
/// it at once and may block, so its owner must know that no command uses it any more.
pub(crate) type Opaque = Handle<ffi::sycl_shim_opaque>;

/// Who provides a context's images.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ImageBackend {
    OpenCl,
    /// `sycl_ext_oneapi_bindless_images`.
    Bindless,
}

/// A sampler's settings.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Sampling {
    pub(crate) normalized: bool,
    pub(crate) addressing: Addressing,
    pub(crate) linear: bool,
}

/// A pixel's layout.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    /// 1 or 4.
    pub(crate) channels: u32,
    pub(crate) channel: Channel,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub(crate) enum Channel {
    Unorm8 = ffi::SYCL_SHIM_CHANNEL_UNORM8,
    Uint32 = ffi::SYCL_SHIM_CHANNEL_UINT32,
    Float32 = ffi::SYCL_SHIM_CHANNEL_FLOAT32,
}

impl Format {
    fn raw(self) -> ffi::sycl_shim_format {
        ffi::sycl_shim_format { channels: self.channels, type_: self.channel as u32 }
    }

    pub(crate) fn is_supported<const D: usize>(
        self,
        backend: ImageBackend,
        context: &Context,
        device: &Device,
    ) -> Result<bool> {
        const { assert!(1 <= D && D <= 3, "an image has 1, 2 or 3 dimensions") };
        let (context, format) = (context.raw(), self.raw());
        // SAFETY: the handles are live, and the dimensions are in range.
        get("query image formats", false, |api, out| unsafe {
            match backend {
                ImageBackend::OpenCl => {
                    api.sycl_shim_image_supported(context, D as u32, format, out)
                }
                ImageBackend::Bindless => {
                    api.sycl_shim_bindless_supported(context, device.raw(), D as u32, format, out)
                }
            }
        })
    }
}

/// What a sampler gives for coordinates outside the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum Addressing {
    /// The kernel promises that there are none.
    None = ffi::SYCL_SHIM_ADDRESS_NONE,
    /// The nearest pixel on the edge.
    ClampToEdge = ffi::SYCL_SHIM_ADDRESS_CLAMP_TO_EDGE,
    /// A border of zeros. On OpenCL its alpha is 1 if the format has none.
    Clamp = ffi::SYCL_SHIM_ADDRESS_CLAMP,
    /// The image, tiled. Needs normalised coordinates.
    Repeat = ffi::SYCL_SHIM_ADDRESS_REPEAT,
    /// The image, tiled and mirrored. Needs normalised coordinates.
    MirroredRepeat = ffi::SYCL_SHIM_ADDRESS_MIRRORED_REPEAT,
}

impl Opaque {
    /// An uninitialised image. `size` is 1 beyond `D`. Only a bindless one is bound to `device`.
    pub(crate) fn image<const D: usize>(
        backend: ImageBackend,
        context: &Context,
        device: &Device,
        size: [usize; 3],
        format: Format,
    ) -> Result<Self> {
        const { assert!(1 <= D && D <= 3, "an image has 1, 2 or 3 dimensions") };
        let (context, size, format) = (context.raw(), size.as_ptr(), format.raw());
        // SAFETY: the handles and the sizes are live, and the dimensions are in range.
        Handle::create("create an image", |api, out| unsafe {
            match backend {
                ImageBackend::OpenCl => {
                    api.sycl_shim_image_create(context, D as u32, size, format, out)
                }
                ImageBackend::Bindless => api.sycl_shim_bindless_create(
                    context,
                    device.raw(),
                    D as u32,
                    size,
                    format,
                    out,
                ),
            }
        })
    }

    /// An OpenCL sampler.
    pub(crate) fn sampler(context: &Context, sampling: Sampling) -> Result<Self> {
        let Sampling { normalized, addressing, linear } = sampling;
        // SAFETY: the handle is live.
        Handle::create("create a sampler", |api, out| unsafe {
            api.sycl_shim_sampler_create(context.raw(), normalized, addressing as u32, linear, out)
        })
    }

    /// A handle that reads this image by `sampling`.
    ///
    /// # Safety
    /// This must be a bindless image.
    pub(crate) unsafe fn sampled(&self, sampling: Sampling) -> Result<Self> {
        let Sampling { normalized, addressing, linear } = sampling;
        // The CUDA adapter refuses `None`. With no coordinates outside, any mode gives the same.
        let addressing =
            if addressing == Addressing::None { Addressing::ClampToEdge } else { addressing };
        // SAFETY: the handle is live, and the caller vouches for its kind.
        Handle::create("create a sampled image", |api, out| unsafe {
            api.sycl_shim_bindless_sample(self.raw(), normalized, addressing as u32, linear, out)
        })
    }

    /// The `cl_mem`, the `cl_sampler`, or the bits of the bindless handle.
    pub(crate) fn native(&self) -> Result<*mut c_void> {
        // SAFETY: the handle is live, and the call only reads a field of it.
        Ok(unsafe { loader::api()?.sycl_shim_opaque_native(self.raw()) })
    }
}

/// What to do with a box of an image. Host memory holds its pixels with no gaps.
pub(crate) enum ImageOperation<'a> {
    Read(*mut u8),
    Write(*const u8),
    /// Four floats, or four integers for an integer format. Only OpenCL has this.
    Fill(&'a [u32; 4]),
    CopyTo(&'a Opaque, [usize; 3]),
}

impl ImageOperation<'_> {
    pub(super) fn raw(
        &self,
        image: &Opaque,
        origin: [usize; 3],
        size: [usize; 3],
    ) -> ffi::sycl_shim_image_command {
        let (mut target, mut target_origin) = (std::ptr::null(), [0; 3]);
        let (operation, host) = match *self {
            Self::Read(host) => (ffi::SYCL_SHIM_IMAGE_READ, host),
            Self::Write(host) => (ffi::SYCL_SHIM_IMAGE_WRITE, host.cast_mut()),
            Self::Fill(colour) => (ffi::SYCL_SHIM_IMAGE_FILL, colour.as_ptr().cast_mut().cast()),
            Self::CopyTo(other, origin) => {
                (target, target_origin) = (other.raw().cast_const(), origin);
                (ffi::SYCL_SHIM_IMAGE_COPY, std::ptr::null_mut())
            }
        };
        ffi::sycl_shim_image_command {
            operation,
            image: image.raw(),
            origin,
            size,
            host: host.cast(),
            target,
            target_origin,
        }
    }
}
