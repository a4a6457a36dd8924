//! Pixel formats.

use crate::sys::{Channel, Format};
use bytemuck::Pod;

/// The format of an [`Image`](super::Image)'s pixels.
pub trait PixelFormat: sealed::Sealed + 'static {
    /// One pixel, as the host sees it.
    type Pixel: Pod + Send + Sync;
    /// This format as a value.
    const FORMAT: ImageFormat;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident: $pixel:ty = $channels:literal x $channel:ident;)*) => {
        /// A [`PixelFormat`] as a value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ImageFormat {
            $($(#[$doc])* $name,)*
        }

        impl ImageFormat {
            pub(super) const ALL: &[Self] = &[$(Self::$name),*];

            pub(super) fn layout(self) -> Format {
                match self {
                    $(Self::$name => Format { channels: $channels, channel: Channel::$channel },)*
                }
            }
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub enum $name {}

            impl sealed::Sealed for $name {}

            impl PixelFormat for $name {
                type Pixel = $pixel;
                const FORMAT: ImageFormat = ImageFormat::$name;
            }
        )*
    };
}

formats! {
    /// One byte, which stands for a float from 0 to 1.
    R8Unorm: u8 = 1 x Unorm8;
    /// Four bytes, which stand for floats from 0 to 1.
    Rgba8Unorm: [u8; 4] = 4 x Unorm8;
    /// One `u32`.
    R32Uint: u32 = 1 x Uint32;
    /// Four `u32`s.
    Rgba32Uint: [u32; 4] = 4 x Uint32;
    /// One `f32`.
    R32Float: f32 = 1 x Float32;
    /// Four `f32`s.
    Rgba32Float: [f32; 4] = 4 x Float32;
}

/// `pixel` as the four words that OpenCL's fill takes.
pub(super) fn colour<F: PixelFormat>(pixel: &F::Pixel) -> [u32; 4] {
    let (bytes, mut words) = (bytemuck::bytes_of(pixel), [0; 4]);
    if F::FORMAT.layout().channel == Channel::Unorm8 {
        words
            .iter_mut()
            .zip(bytes)
            .for_each(|(word, byte)| *word = (f32::from(*byte) / 255.0).to_bits());
    } else {
        bytemuck::bytes_of_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
    }
    words
}
