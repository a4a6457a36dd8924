//! Heat spreads from one edge of a plate: a 2-D stencil, with a bound launch that swaps buffers.

use oneapi_rs::prelude::*;

const HEIGHT: usize = 98;
const WIDTH: usize = 130;
const STEPS: usize = 200;

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let relax = Kernel::from_source(&queue, include_str!("stencil.cpp"), "relax")?;
    let mut plate: Vec<f32> =
        (0..HEIGHT * WIDTH).map(|i| if i < WIDTH { 100.0 } else { 0.0 }).collect();

    let buffers = [queue.upload(&plate)?, queue.upload(&plate)?];
    let mut step =
        kernel!(&queue, [HEIGHT - 2, WIDTH - 2], &relax, from = &buffers[0], to = &buffers[1])?;
    for n in 0..STEPS {
        step.set("from", &buffers[n % 2])?.set("to", &buffers[(n + 1) % 2])?;
        // SAFETY: inner cells have four neighbours, and the two buffers differ.
        unsafe { step.enqueue() }?;
    }

    for _ in 0..STEPS {
        let from = plate.clone();
        for i in (1..HEIGHT - 1).flat_map(|row| row * WIDTH + 1..(row + 1) * WIDTH - 1) {
            plate[i] = (from[i - WIDTH] + from[i + WIDTH] + from[i - 1] + from[i + 1]) / 4.0;
        }
    }
    let result = queue.download(&buffers[STEPS % 2])?.wait()?;
    assert!(result.iter().zip(&plate).all(|(device, host)| (device - host).abs() < 1e-3));
    println!("the plate is correct after {STEPS} steps");
    Ok(())
}
