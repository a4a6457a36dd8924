//! Moving pixels.
#![forbid(unsafe_code)]

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::image::*;
use oneapi_rs::prelude::*;
use std::fmt::Debug;

/// Runs every transfer on the box that leaves out each side's first pixel.
fn transfers<F: PixelFormat<Pixel: PartialEq + Debug>, const D: usize>(
    queue: &Queue,
    size: [usize; D],
    pixel: fn(u8) -> F::Pixel,
) -> Result<()> {
    assert!(queue.get_context().get_image_formats::<D>()?.contains(&F::FORMAT));
    let whole = |image: &Image<F, D>| queue.download_image(image, ..).unwrap().wait().unwrap();
    let inner = || size.map(|side| 1..side);
    let is_inner = |i: usize| {
        (0..D).all(|d| !(i / size[..d].iter().product::<usize>()).is_multiple_of(size[d]))
    };
    let pixels: Vec<_> = (0..size.iter().product::<usize>()).map(|i| pixel(i as u8 + 1)).collect();
    let masked = |inside: &dyn Fn(usize) -> F::Pixel| {
        (0..pixels.len())
            .map(|i| if is_inner(i) { inside(i) } else { Zeroable::zeroed() })
            .collect::<Vec<_>>()
    };
    let part: Vec<_> = (0..pixels.len()).filter(|i| is_inner(*i)).map(|i| pixels[i]).collect();

    let image = queue.upload_image::<F, D>(size, &pixels)?;
    assert_eq!(queue.download_image(&image, inner())?.wait()?, part);
    let [mut written, mut filled, mut copied, mut via_buffer] =
        [(); 4].map(|()| queue.alloc_image_like(&image).unwrap().wait().unwrap());
    let mut buffer = queue.alloc_device(part.len())?.wait()?;
    queue.write_image(&part, &mut written, inner())?;
    queue.fill_image(&mut filled, inner(), pixel(200))?;
    queue.copy_image(&image, inner(), &mut copied, [1; D])?;
    queue.copy_image_to_buffer(&image, inner(), &mut buffer)?;
    queue.copy_buffer_to_image(&buffer, &mut via_buffer, inner())?;
    drop(image);
    assert_eq!(whole(&filled), masked(&|_| pixel(200)));
    for image in [written, copied, via_buffer] {
        assert_eq!(whole(&image), masked(&|i| pixels[i]));
    }
    Ok(())
}

#[test]
fn every_format_and_dimension_moves_exactly_its_region() -> Result<()> {
    fn each_dimension<F: PixelFormat<Pixel: PartialEq + Debug>>(
        pixel: fn(u8) -> F::Pixel,
    ) -> Result<()> {
        for queue in both_orders() {
            transfers::<F, 1>(&queue, [7], pixel)?;
            transfers::<F, 2>(&queue, [5, 3], pixel)?;
            transfers::<F, 3>(&queue, [4, 3, 2], pixel)?;
        }
        Ok(())
    }
    let Some(_) = image_queue() else { return Ok(()) };
    each_dimension::<R8Unorm>(|x| x)?;
    each_dimension::<Rgba8Unorm>(|x| [x, 255 - x, 1, 255])?;
    each_dimension::<R32Uint>(|x| u32::MAX - u32::from(x))?;
    each_dimension::<Rgba32Uint>(|x| [x.into(), 1, 2, u32::MAX])?;
    each_dimension::<R32Float>(|x| -0.1 * f32::from(x))?;
    each_dimension::<Rgba32Float>(|x| [x.into(), 0.5, -1e30, 7.0])
}

#[test]
fn image_commands_are_ordered_across_queues_and_outlive_their_images() -> Result<()> {
    let Some(first) = image_queue() else { return Ok(()) };
    for second in both_orders() {
        let (source, mut host) =
            (first.upload(&counting(LARGE))?, first.alloc_host::<u32>(LARGE)?.wait()?);
        let mut image = first.alloc_image::<R32Uint, 2>([4096, LARGE / 4096])?.wait()?;
        first.copy_buffer_to_image(&source, &mut image, ..)?;
        second.copy_image_to_buffer(&image, .., &mut host)?;
        let last = first.fill_image(&mut image, .., 0)?;
        drop((image, source));
        assert!(host[..] == counting(LARGE));
        futures::executor::block_on(last)?;
    }
    Ok(())
}

#[test]
fn bad_sizes_and_regions_are_refused_and_change_nothing() -> Result<()> {
    let Some(queue) = image_queue() else { return Ok(()) };
    for size in [[0, 4], [1 << 40, 1], [usize::MAX; 2]] {
        assert_error!(queue.alloc_image::<R8Unorm, 2>(size), InvalidRange, "each side");
    }
    assert_error!(queue.alloc_image::<Rgba32Float, 3>([2048; 3]), OutOfMemory);
    assert_error!(queue.upload_image::<R8Unorm, 2>([2, 2], &[0; 3]), LengthMismatch);
    let (mut image, other) = (
        queue.upload_image::<R8Unorm, 2>([2, 2], &[1, 2, 3, 4])?,
        queue.upload_image([2, 2], &[0; 4])?,
    );
    let mut buffer = buffer![&queue; 9_u8; 3]?;
    assert_error!(
        queue.fill_image(&mut image, [0..3, 0..1], 0),
        InvalidRange,
        "[0..3, 0..1]",
        "[2, 2]"
    );
    assert_error!(
        queue.download_image(&image, [0..1, std::ops::Range { start: 2, end: 1 }]),
        InvalidRange
    );
    assert_error!(queue.write_image(&[0; 3], &mut image, ..), LengthMismatch);
    for origin in [[1, 0], [usize::MAX, 0]] {
        assert_error!(queue.copy_image(&other, .., &mut image, origin), InvalidRange);
    }
    assert_error!(queue.copy_buffer_to_image(&buffer, &mut image, ..), LengthMismatch);
    assert_error!(queue.copy_image_to_buffer(&image, .., &mut buffer), LengthMismatch);
    assert_error!(private_queue().fill_image(&mut image, .., 0), WrongContext);
    assert_error!(
        Sampler::new(
            &queue.get_context(),
            Coordinates::Pixels,
            Addressing::Repeat,
            Filter::Nearest
        ),
        InvalidArgument,
        "Normalized"
    );
    queue.fill_image(&mut image, [2..2, 0..2], 0)?;
    assert_eq!(
        (queue.download_image(&image, ..)?.wait()?, contents(&queue, &buffer)),
        (vec![1, 2, 3, 4], vec![9; 3])
    );
    Ok(())
}

#[cfg(feature = "image")]
#[test]
fn pictures_convert_both_ways() -> Result<()> {
    let Some(queue) = image_queue() else { return Ok(()) };
    let picture = image::RgbaImage::from_fn(3, 2, |x, y| image::Rgba([x as u8, y as u8, 7, 255]));
    let uploaded = queue.upload_picture::<Rgba8Unorm>(&picture)?;
    assert_eq!(queue.download_image(&uploaded, [2..3, 1..2])?.wait()?, [[2, 1, 7, 255]]);
    assert_eq!(queue.download_picture(&uploaded)?.wait()?, picture);
    Ok(())
}
