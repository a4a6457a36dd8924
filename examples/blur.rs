//! Blurs a picture through an image and a sampler: `blur [INPUT [OUTPUT]]`.
//!
//! The input is a PNG or JPEG; with none, or `-`, it is a chequerboard. The output is `blurred.png`.

use oneapi_rs::image::{Addressing, Coordinates, Filter, Rgba8Unorm};
use oneapi_rs::prelude::*;

const RADIUS: i32 = 3;
const SOURCE: &str = "
    kernel void blur(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float4 sum = 0;
        for (int y = -RADIUS; y <= RADIUS; ++y)
            for (int x = -RADIUS; x <= RADIUS; ++x)
                sum += read_imagef(from, sampler, at + (int2)(x, y));
        write_imagef(to, at, sum / ((2 * RADIUS + 1) * (2 * RADIUS + 1)));
    }";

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

    let queue = Queue::builder().device(&Device::select("opencl")?).build()?;
    let context = queue.get_context();
    let blur = context
        .create_kernel_bundle_from_opencl(SOURCE)?
        .define("RADIUS", RADIUS)
        .build()?
        .get_kernel("blur")?;
    let sampler =
        Sampler::new(&context, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?;
    let from = queue.upload_picture::<Rgba8Unorm>(&picture)?;
    let mut to = queue.alloc_image_like(&from)?.wait()?;
    // SAFETY: each work-item writes its own pixel, and the sampler keeps reads inside.
    unsafe { queue.launch(from.size(), &blur, (&from, &sampler, &mut to)) }?;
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
