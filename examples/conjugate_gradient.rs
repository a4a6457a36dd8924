//! Solves Poisson's equation on the unit square by conjugate gradients, in safe Rust. An iteration is one
//! graph, whose scalars stay on the device.

#![forbid(unsafe_code)]

use oneapi_rs::prelude::*;

/// The inner grid points along each side. The solution is 0 on the boundary.
const N: usize = 200;
const H: f32 = 1.0 / (N + 1) as f32;

/// The host looks at the residual after so many iterations.
const BATCH: usize = 25;

/// x(1 - x) at an inner grid point.
#[device]
fn bump(index: usize) -> f32 {
    let x = (index + 1) as f32 * H;
    x * (1.0 - x)
}

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let zeros = || buffer![&queue; 0.0_f32; N * N];
    let (mut u, mut residual, mut direction) = (zeros()?, zeros()?, zeros()?);
    let scalar = || buffer![&queue; 0.0_f32];
    let mut norm = scalar()?;

    // -Δu for u = x(1 - x) y(1 - y), which the five-point stencil reproduces exactly.
    reduce!(&queue, Sum => &mut norm, (index [y, x] in [N, N], r in &mut residual, p in &mut direction) {
        *r = 2.0 * (bump(x) + bump(y)) * H * H;
        *p = *r;
        *r * *r
    })?;

    let iteration = Graph::record(&queue, |recorder| {
        let (mut product, mut curvature, mut next) = (zeros()?, scalar()?, scalar()?);
        reduce!(recorder, Sum => &mut curvature, (index [y, x] in [N, N], ap in &mut product, &p in &direction) {
            let at = |y: usize, x: usize| if y < N && x < N { direction[y * N + x] } else { 0.0 };
            *ap = 4.0 * p - at(y.wrapping_sub(1), x) - at(y + 1, x) - at(y, x.wrapping_sub(1)) - at(y, x + 1);
            p * *ap
        })?;
        reduce!(recorder, Sum => &mut next, (u in &mut u, r in &mut residual, &p in &direction, &ap in &product) {
            let alpha = norm[0] / curvature[0];
            *u += alpha * p;
            *r -= alpha * ap;
            *r * *r
        })?;
        each!(recorder, (p in &mut direction, &r in &residual) { *p = r + next[0] / norm[0] * *p })?;
        recorder.copy(&next, &mut norm)
    })?;

    let (goal, mut steps) = (queue.download(&norm)?.wait()?[0] * 1e-12, 0);
    while steps < 5 * N && queue.download(&norm)?.wait()?[0] > goal {
        for _ in 0..BATCH {
            queue.replay(&iteration, (&mut u, &mut residual, &mut direction, &mut norm))?;
        }
        steps += BATCH;
    }

    let solution = queue.download(&u)?.wait()?;
    assert!(solution.iter().enumerate().all(|(i, u)| (u - bump(i % N) * bump(i / N)).abs() < 1e-5));
    println!("correct to 1e-5 on a {N} x {N} grid after {steps} steps");
    Ok(())
}
