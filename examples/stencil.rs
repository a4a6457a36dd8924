//! Heat spreads from one edge of a plate: a 2-D stencil on two buffers that take turns.

#![forbid(unsafe_code)]

use oneapi_rs::prelude::*;

const HEIGHT: usize = 98;
const WIDTH: usize = 130;
const STEPS: usize = 200;

/// The mean of an inner cell's neighbours. The edges keep their temperature.
#[device]
fn relaxed(plate: &[f32], y: usize, x: usize) -> f32 {
    let at = |y: usize, x: usize| plate[y * WIDTH + x];
    if (1..HEIGHT - 1).contains(&y) && (1..WIDTH - 1).contains(&x) {
        (at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1)) / 4.0
    } else {
        at(y, x)
    }
}

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let mut plate = vec![0.0; HEIGHT * WIDTH];
    plate[..WIDTH].fill(100.0);

    let (mut from, mut to) = (queue.upload(&plate)?, queue.upload(&plate)?);
    for _ in 0..STEPS {
        each!(&queue, (index [y, x] in [HEIGHT, WIDTH], cell in &mut to) { *cell = relaxed(&from[..], y, x) })?;
        std::mem::swap(&mut from, &mut to);
    }

    for _ in 0..STEPS {
        plate = (0..HEIGHT * WIDTH).map(|i| relaxed(&plate, i / WIDTH, i % WIDTH)).collect();
    }
    let result = queue.download(&from)?.wait()?;
    assert!(result.iter().zip(&plate).all(|(device, host)| (device - host).abs() < 1e-3));
    println!("the plate is correct after {STEPS} steps");
    Ok(())
}
