//! Blurs a picture through an image and a sampler: `blur [INPUT [OUTPUT]]`.
//!
//! The input is a PNG or JPEG; with none, or `-`, it is a chequerboard. The output is `blurred.png`.

use oneapi_rs::image::{Addressing, Coordinates, Filter, Rgba8Unorm};
use oneapi_rs::prelude::*;

const RADIUS: i32 = 3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let picture = match arguments.next().filter(|path| path != "-") {
        Some(path) => {
            image::open(&path).map_err(|cause| format!("cannot read {path}: {cause}"))?.into_rgba8()
        }
        None => image::RgbaImage::from_fn(320, 200, |x, y| {
            image::Rgba([255 * ((x / 20 + y / 20) % 2) as u8, y as u8, 128, 255])
        }),
    };
    let output = arguments.next().unwrap_or_else(|| "blurred.png".to_owned());

    let mut queue = Queue::try_new()?;
    // Older Intel GPUs and drivers have images only through OpenCL.
    if queue.get_context().get_image_formats::<2>()?.is_empty() {
        queue = Queue::builder().device(&Device::select("opencl")?).build()?;
    }
    let bindless = queue.get_device().get_backend() != Backend::OpenCl;
    let context = queue.get_context();
    let blur = context
        .create_kernel_bundle_from_source(include_str!("blur.cpp"))?
        .define("BINDLESS", u8::from(bindless))
        .define("RADIUS", RADIUS)
        .build()?
        .get_kernel("blur")?;
    let sampler =
        Sampler::new(&context, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?;
    let from = queue.upload_picture::<Rgba8Unorm>(&picture)?;
    let mut to = queue.alloc_image_like(&from)?.wait()?;
    let [width, height] = from.size();
    // SAFETY: each work-item writes its own pixel of `to`, and the sampler keeps reads inside.
    unsafe {
        match bindless {
            true => queue.launch([height, width], &blur, (from.sampled(&sampler)?, &mut to)),
            false => queue.launch([height, width], &blur, (&from, &sampler, &mut to)),
        }
    }?;
    let blurred = queue.download_picture(&to)?.wait()?;

    // The host blurs the red of the first row too.
    let red = |x: i32, y: i32| {
        f32::from(
            picture[(
                x.clamp(0, picture.width() as i32 - 1) as u32,
                y.clamp(0, picture.height() as i32 - 1) as u32,
            )][0],
        )
    };
    for x in 0..picture.width() as i32 {
        let sum: f32 = (-RADIUS..=RADIUS)
            .flat_map(|y| (-RADIUS..=RADIUS).map(move |step| red(x + step, y)))
            .sum();
        assert!(
            (sum / (2 * RADIUS + 1).pow(2) as f32 - f32::from(blurred[(x as u32, 0)][0])).abs()
                < 1.0
        );
    }
    // By way of `DynamicImage`, which drops the alpha channel for a JPEG.
    image::DynamicImage::from(blurred).save(&output)?;
    println!("wrote {output}; its first row is correct");
    Ok(())
}
