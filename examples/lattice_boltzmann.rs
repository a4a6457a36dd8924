//! A shear wave dies away in a periodic D2Q9 lattice: constant tables, and a column for each cell.

#![forbid(unsafe_code)]

use oneapi_rs::prelude::*;
use std::f32::consts::TAU;

const HEIGHT: usize = 48;
const WIDTH: usize = 32;
const CELLS: usize = HEIGHT * WIDTH;
const STEPS: usize = 100;
const RELAXATION_TIME: f32 = 0.8;
const SPEED: f32 = 0.02;

const DX: [isize; 9] = [0, 1, 0, -1, 0, 1, -1, -1, 1];
const DY: [isize; 9] = [0, 0, 1, 0, -1, 1, 1, -1, -1];
const WEIGHTS: [f32; 9] = [16.0, 4.0, 4.0, 4.0, 4.0, 1.0, 1.0, 1.0, 1.0];

#[device]
fn equilibrium(density: f32, [ux, uy]: [f32; 2]) -> [f32; 9] {
    std::array::from_fn(|k| {
        let along = 3.0 * (DX[k] as f32 * ux + DY[k] as f32 * uy);
        WEIGHTS[k] / 36.0
            * density
            * (1.0 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy))
    })
}

#[device]
fn velocity(f: [f32; 9]) -> [f32; 2] {
    [DX, DY]
        .map(|steps| (0..9).map(|k| f[k] * steps[k] as f32).sum::<f32>() / f.iter().sum::<f32>())
}

/// Streams into a cell, and collides. `lattice` has a plane for each direction.
#[device]
fn updated(lattice: &[f32], y: usize, x: usize) -> [f32; 9] {
    let before = |at: usize, step: isize, len: usize| (at + len).wrapping_add_signed(-step) % len;
    let f: [f32; 9] = std::array::from_fn(|k| {
        lattice[k * CELLS + before(y, DY[k], HEIGHT) * WIDTH + before(x, DX[k], WIDTH)]
    });
    let balance = equilibrium(f.iter().sum(), velocity(f));
    std::array::from_fn(|k| f[k] + (balance[k] - f[k]) / RELAXATION_TIME)
}

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let (mut now, mut next) = (buffer![&queue; 0.0; 9 * CELLS]?, buffer![&queue; 0.0; 9 * CELLS]?);
    each!(&queue, (index [y, _] in [HEIGHT, WIDTH], cell in now.columns_mut(CELLS)) {
        let f = equilibrium(1.0, [SPEED * (TAU * y as f32 / HEIGHT as f32).sin(), 0.0]);
        cell.iter_mut().zip(f).for_each(|(cell, f)| *cell = f)
    })?;
    let mut host = queue.download(&now)?.wait()?;

    for _ in 0..STEPS {
        each!(&queue, (index [y, x] in [HEIGHT, WIDTH], cell in next.columns_mut(CELLS)) {
            cell.iter_mut().zip(updated(&now[..], y, x)).for_each(|(cell, f)| *cell = f)
        })?;
        std::mem::swap(&mut now, &mut next);
    }
    let fastest = reduce!(&queue, Max, (cell in now.columns(CELLS)) { velocity(std::array::from_fn(|k| cell[k]))[0] })?.wait()?;

    for _ in 0..STEPS {
        let cells: Vec<_> = (0..CELLS).map(|i| updated(&host, i / WIDTH, i % WIDTH)).collect();
        host = (0..9 * CELLS).map(|i| cells[i % CELLS][i / CELLS]).collect();
    }
    assert!(
        queue
            .download(&now)?
            .wait()?
            .iter()
            .zip(&host)
            .all(|(device, host)| (device - host).abs() < 1e-5)
    );
    let viscosity = (RELAXATION_TIME - 0.5) / 3.0;
    let theory = SPEED * (-viscosity * (TAU / HEIGHT as f32).powi(2) * STEPS as f32).exp();
    assert!((fastest / theory - 1.0).abs() < 0.01, "{fastest} against {theory}");
    println!("the wave's speed of {fastest:.5} is correct; theory gives {theory:.5}");
    Ok(())
}
