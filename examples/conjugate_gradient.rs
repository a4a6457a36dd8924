//! Solves Poisson's equation on the unit square by conjugate gradients, in safe Rust.

#![forbid(unsafe_code)]

use oneapi_rs::prelude::*;

/// The inner grid points along each side. The solution is 0 on the boundary.
const N: usize = 200;
const H: f64 = 1.0 / (N + 1) as f64;

/// x(1 - x) at an inner grid point.
#[device]
fn bump(index: usize) -> f64 {
    let x = (index + 1) as f64 * H;
    x * (1.0 - x)
}

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let zeros = || buffer![&queue; 0.0_f64; N * N];
    let (mut u, mut residual, mut direction, mut product) =
        (zeros()?, zeros()?, zeros()?, zeros()?);

    // -Δu for u = x(1 - x) y(1 - y), which the five-point stencil reproduces exactly.
    let mut norm =
        reduce!(&queue, Sum, (index [y, x] in [N, N], r in &mut residual, p in &mut direction) {
            *r = 2.0 * (bump(x) + bump(y)) * H * H;
            *p = *r;
            *r * *r
        })?
        .wait()?;

    let (goal, mut steps) = (norm * 1e-24, 0);
    while norm > goal {
        let curvature = reduce!(&queue, Sum, (index [y, x] in [N, N], ap in &mut product, &p in &direction) {
            let at = |y: usize, x: usize| if y < N && x < N { direction[y * N + x] } else { 0.0 };
            *ap = 4.0 * p - at(y.wrapping_sub(1), x) - at(y + 1, x) - at(y, x.wrapping_sub(1)) - at(y, x + 1);
            p * *ap
        })?;
        let alpha = norm / curvature.wait()?;
        let next = reduce!(&queue, Sum, (u in &mut u, r in &mut residual, &p in &direction, &ap in &product) {
            *u += alpha * p;
            *r -= alpha * ap;
            *r * *r
        })?
        .wait()?;
        each!(&queue, (p in &mut direction, &r in &residual) { *p = r + next / norm * *p })?;
        (norm, steps) = (next, steps + 1);
    }

    let solution = queue.download(&u)?.wait()?;
    assert!(
        solution.iter().enumerate().all(|(i, u)| (u - bump(i % N) * bump(i / N)).abs() < 1e-10)
    );
    println!("correct to 1e-10 on a {N} x {N} grid after {steps} steps");
    Ok(())
}
