//! Draws the Mandelbrot set in safe Rust. Writes the PNG named on the command line, or
//! `mandelbrot.png`.

#![forbid(unsafe_code)]

use oneapi_rs::prelude::*;

const WIDTH: usize = 1200;
const HEIGHT: usize = 800;
const STEPS: u32 = 256;
const BLACK: [u8; 3] = [0; 3];

/// The step at which the orbit of a point leaves the disc of radius 2, if it does.
#[device]
fn escape(re: f32, im: f32) -> Option<u32> {
    let (mut x, mut y) = (0.0, 0.0);
    for step in 1..=STEPS {
        (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
        if x * x + y * y > 4.0 {
            return Some(step);
        }
    }
    None
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).unwrap_or_else(|| "mandelbrot.png".to_owned());
    let queue = Queue::try_new()?;
    let mut pixels = queue.alloc_host::<[u8; 3]>(WIDTH * HEIGHT)?.wait()?;

    each!(&queue, (index [y, x] in [HEIGHT, WIDTH], pixel in &mut pixels) {
        let (re, im) = (x as f32 / WIDTH as f32 * 3.3 - 2.3, y as f32 / HEIGHT as f32 * 2.2 - 1.1);
        *pixel = escape(re, im).map_or(BLACK, |step| {
            let t = (step as f32 / STEPS as f32).sqrt();
            [255.0 * t, 255.0 * t * t, 160.0 * (1.0 - t)].map(|level| level as u8)
        })
    })?;

    // The set's area is about 1.5066; a limited number of steps finds a little more.
    let inside = pixels.iter().filter(|pixel| **pixel == BLACK).count();
    let area = inside as f64 / pixels.len() as f64 * 3.3 * 2.2;
    assert!((1.50..1.56).contains(&area), "{area}");

    image::save_buffer(
        &path,
        pixels.as_flattened(),
        WIDTH as u32,
        HEIGHT as u32,
        image::ColorType::Rgb8,
    )?;
    println!("wrote {path}; the set's area of {area:.3} is correct");
    Ok(())
}
