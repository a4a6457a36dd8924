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
fn sides_of_one_pixel_and_the_longest_row_work() -> Result<()> {
    fn round_trip<const D: usize>(queue: &Queue, size: [usize; D]) -> Result<()> {
        let pixels = counting(size.iter().product());
        let image = queue.upload_image::<R32Uint, D>(size, &pixels)?;
        let mut copy = queue.alloc_image_like(&image)?.wait()?;
        queue.copy_image(&image, .., &mut copy, [0; D])?;
        assert!(queue.download_image(&copy, ..)?.wait()? == pixels, "{size:?}");
        Ok(())
    }
    let Some(queue) = image_queue() else { return Ok(()) };
    [[1, 1], [1, 5], [5, 1]].into_iter().try_for_each(|size| round_trip(&queue, size))?;
    [[1, 1, 1], [3, 1, 2], [3, 2, 1]].into_iter().try_for_each(|size| round_trip(&queue, size))?;
    let longest = match is_bindless(&queue) {
        true => queue.get_device().get_info::<info::device::ImageMaxBufferSize>()?,
        false => queue.get_device().get_info::<info::device::Image2dMaxWidth>()?,
    };
    assert_error!(queue.alloc_image::<R32Uint, 1>([longest + 1]), InvalidRange, "each side");
    [1, longest].into_iter().try_for_each(|width| round_trip(&queue, [width]))
}

#[test]
fn a_large_fill_covers_exactly_its_region() -> Result<()> {
    let Some(_) = image_queue() else { return Ok(()) };
    // Slices of more than 4 MiB, and of less.
    for (queue, [width, height, depth]) in
        both_orders().iter().zip([[1500, 900, 3], [300, 200, 40]])
    {
        let mut image = queue.alloc_image::<R32Uint, 3>([width, height, depth])?.wait()?;
        queue.fill_image(&mut image, [1..width, 0..height - 1, 1..depth], 0x0102_0304)?;
        for (i, pixel) in queue.download_image(&image, ..)?.wait()?.into_iter().enumerate() {
            let inside = i % width > 0 && i / width % height < height - 1 && i >= width * height;
            assert_eq!(pixel, if inside { 0x0102_0304 } else { 0 }, "pixel {i}");
        }
    }
    Ok(())
}

#[test]
fn a_transfer_ends_after_the_work_before_it_and_a_drop_waits_for_neither() -> Result<()> {
    let Some(_) = image_queue() else { return Ok(()) };
    // Alone, since another test that frees memory can hold a GPU's driver up.
    isolated(
        |command| command,
        || {
            for queue in both_orders() {
                let image = queue.upload_image::<R32Uint, 2>([3, 2], &counting(6)).unwrap();
                let busy = keep_busy(&queue);
                let pixels = queue.after(&[&busy]).download_image(&image, ..).unwrap();
                drop(image);
                assert_ne!(busy.status().unwrap(), EventStatus::Complete);
                assert_eq!(futures::executor::block_on(pixels).unwrap(), counting(6));
                assert_eq!(busy.status().unwrap(), EventStatus::Complete);
            }
        },
    );
    Ok(())
}

#[test]
#[ignore = "needs a GPU to itself"]
fn a_full_gpu_is_an_error_and_dropped_images_make_room() -> Result<()> {
    let Some(queue) = image_queue() else { return Ok(()) };
    let memory = queue.get_device().get_info::<info::device::GlobalMemSize>()?;
    let depth = (memory / 5 * 3) as usize / (2048 * 2048 * 16);
    let large = || queue.alloc_image::<Rgba32Float, 3>([2048, 2048, depth]);
    let first = large()?;
    assert_error!(large(), OutOfMemory, "no room");
    drop(first);
    let second = large()?.wait()?;
    let corner = [2047..2048, 2047..2048, depth - 1..depth];
    assert_eq!(queue.download_image(&second, corner)?.wait()?, [[0.0; 4]]);
    Ok(())
}

#[test]
fn bad_sizes_and_regions_are_refused_and_change_nothing() -> Result<()> {
    let Some(queue) = image_queue() else { return Ok(()) };
    for size in [[0, 4], [1 << 40, 1], [usize::MAX; 2]] {
        assert_error!(queue.alloc_image::<R8Unorm, 2>(size), InvalidRange, "each side");
    }
    if queue.get_device().get_info::<info::device::GlobalMemSize>()? < 128 << 30 {
        assert_error!(queue.alloc_image::<Rgba32Float, 3>([2048; 3]), OutOfMemory);
    }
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
