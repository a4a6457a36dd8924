//! Multiplies matrices of any size in tiles, which a work-group shares through local memory.

#![forbid(unsafe_code)]

use oneapi_rs::map;
use oneapi_rs::prelude::*;

const TILE: usize = 16;

/// Past its edges a matrix is zero.
#[device]
fn at(matrix: &[f32], [height, width]: [usize; 2], y: usize, x: usize) -> f32 {
    if y < height && x < width { matrix[y * width + x] } else { 0.0 }
}

fn main() -> oneapi_rs::Result<()> {
    let (queue, m, k, n) = (Queue::try_new()?, 300, 500, 200);
    // Small whole numbers, so that every sum is exact.
    let numbers = |len: usize| Vec::from_iter((0..len).map(|i| (i * i % 7) as f32 - 2.0));
    let (host_a, host_b) = (numbers(m * k), numbers(k * n));
    let (a, b) = (queue.upload(&host_a)?, queue.upload(&host_b)?);

    let c = map!(&queue, (index [y, x] in [m, n], group g of [TILE, TILE]) {
        let [row, column] = g.local_index();
        let mut sum = 0.0;
        for start in (0..k).step_by(TILE) {
            // Each item loads one element of each tile, and then reads all of both.
            let left = g.share(at(&a[..], [m, k], y, start + column));
            let right = g.share(at(&b[..], [k, n], start + row, x));
            for j in 0..TILE {
                sum += left[row * TILE + j] * right[j * TILE + column];
            }
        }
        sum
    })?;

    for (i, found) in queue.download(&c)?.wait()?.into_iter().enumerate() {
        assert_eq!(found, (0..k).map(|j| host_a[i / n * k + j] * host_b[j * n + i % n]).sum());
    }
    println!("correct: {m} x {k} times {k} x {n}");
    Ok(())
}
