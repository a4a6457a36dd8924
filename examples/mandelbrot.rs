//! Draws the Mandelbrot set in safe Rust. Writes the PNG named on the command line, or
//! `mandelbrot.png`.

#![forbid(unsafe_code)]

use oneapi_rs::prelude::*;

const WIDTH: usize = 1200;
const HEIGHT: usize = 800;
const STEPS: u32 = 256;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).unwrap_or_else(|| "mandelbrot.png".to_owned());
    let queue = Queue::try_new()?;
    let mut pixels = queue.alloc_host::<u32>(WIDTH * HEIGHT)?.wait()?;

    each!(&queue, (index i, pixel in &mut pixels) {
        let re = (i % WIDTH) as f32 / WIDTH as f32 * 3.3 - 2.3;
        let im = (i / WIDTH) as f32 / HEIGHT as f32 * 2.2 - 1.1;
        let mut x = 0.0_f32;
        let mut y = 0.0_f32;
        *pixel = 0xff00_0000;
        for step in 1..=STEPS {
            let next_x = x * x - y * y + re;
            y = 2.0 * x * y + im;
            x = next_x;
            if x * x + y * y > 4.0 {
                let t = (step as f32 / STEPS as f32).sqrt();
                *pixel |= (255.0 * t) as u32 | ((255.0 * t * t) as u32) << 8 | ((160.0 * (1.0 - t)) as u32) << 16;
                break;
            }
        }
    })?;

    // The set's area is about 1.5066; a limited number of steps finds a little more.
    let inside = pixels.iter().filter(|pixel| **pixel == 0xff00_0000).count();
    let area = inside as f64 / pixels.len() as f64 * 3.3 * 2.2;
    assert!((1.50..1.56).contains(&area), "{area}");

    image::save_buffer(
        &path,
        bytemuck::cast_slice(&pixels),
        WIDTH as u32,
        HEIGHT as u32,
        image::ColorType::Rgba8,
    )?;
    println!("wrote {path}; the set's area of {area:.3} is correct");
    Ok(())
}
