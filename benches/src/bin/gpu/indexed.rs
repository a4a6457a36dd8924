//! Bodies that index captured buffers, with all their checks.

use crate::{Memory, check, launches, noise};
use benches::Result;
use oneapi_rs::prelude::*;
use std::hint::black_box;

pub const BODIES: usize = 1 << 16;

fn input(input: usize) -> impl Fn(usize) -> f32 + Copy {
    move |i| f32::from(noise(input, i)) / 256.0
}

/// The pull of `other` on `on`. Each is a position and a mass.
#[device]
fn pull(on: [f32; 4], other: [f32; 4]) -> [f32; 3] {
    let (x, y, z) = (other[0] - on[0], other[1] - on[1], other[2] - on[2]);
    let square = x * x + y * y + z * z + 0.01;
    let scale = other[3] / (square * square.sqrt());
    [x * scale, y * scale, z * scale]
}

/// What each way of doing N-body gives for body `i`.
pub fn force_on(i: usize) -> f32 {
    let body = |i: usize| std::array::from_fn(|k| input(0)(4 * i + k));
    let pulls = (0..BODIES).map(|j| pull(body(i), body(j)));
    let [x, y, z] = pulls.fold([0.0; 3], |sum, one| std::array::from_fn(|k| sum[k] + one[k]));
    x * x + y * y + z * z
}

pub fn run(queue: &Queue, memory: &mut Memory, name: &str) -> Result<f64> {
    let (left, right) = (input(0), input(1));
    match name {
        "stencil-2d" => {
            let n = black_box(16_384);
            let (mut out, a, _) = memory.views::<f32, f32>(n * n, 0)?;
            let seconds = launches(queue, 4, || {
                each!(queue, (index [y, x] in [n, n], out in &mut out) {
                    if y > 0 && y < n - 1 && x > 0 && x < n - 1 {
                        let i = y * n + x;
                        *out = 0.25 * (a[i - n] + a[i + n] + a[i - 1] + a[i + 1]);
                    }
                })
            })?;
            let host = |i: usize| match [i / n, i % n].iter().all(|at| (1..n - 1).contains(at)) {
                true => 0.25 * (left(i - n) + left(i + n) + left(i - 1) + left(i + 1)),
                false => 0.0,
            };
            check(queue, &out, host).map(|()| seconds)
        }
        "stencil-3d" => {
            let n = black_box(512);
            let (mut out, a, _) = memory.views::<f32, f32>(n * n * n, 0)?;
            let seconds = launches(queue, 4, || {
                each!(queue, (index [z, y, x] in [n, n, n], out in &mut out) {
                    if z > 0 && z < n - 1 && y > 0 && y < n - 1 && x > 0 && x < n - 1 {
                        let i = (z * n + y) * n + x;
                        *out = a[i - n * n] + a[i + n * n] + a[i - n] + a[i + n] + a[i - 1] + a[i + 1] - 6.0 * a[i];
                    }
                })
            })?;
            let host = |i: usize| match [i / n / n, i / n % n, i % n]
                .iter()
                .all(|at| (1..n - 1).contains(at))
            {
                true => {
                    [n * n, n, 1].iter().map(|step| left(i - step) + left(i + step)).sum::<f32>()
                        - 6.0 * left(i)
                }
                false => 0.0,
            };
            check(queue, &out, host).map(|()| seconds)
        }
        "convolution" => {
            let n = black_box(8192);
            let (out, a, weights) = memory.views::<f32, f32>((n + 4) * (n + 4), 0)?;
            let mut out = out.split_at(n * n).0;
            let seconds = launches(queue, 4, || {
                each!(queue, (index [y, x] in [n, n], out in &mut out) {
                    let mut sum = 0.0;
                    for v in 0..5 {
                        for u in 0..5 {
                            sum += weights[v * 5 + u] * a[(y + v) * (n + 4) + x + u];
                        }
                    }
                    *out = sum
                })
            })?;
            let host = |i: usize| {
                (0..25).map(|k| right(k) * left((i / n + k / 5) * (n + 4) + i % n + k % 5)).sum()
            };
            check(queue, &out, host).map(|()| seconds)
        }
        "product" => {
            let n = black_box(2048);
            let (mut out, a, b) = memory.views::<f32, f32>(n * n, 0)?;
            let seconds = launches(queue, 2, || {
                each!(queue, (index [y, x] in [n, n], out in &mut out) {
                    let mut sum = 0.0;
                    for k in 0..n {
                        sum += a[y * n + k] * b[k * n + x];
                    }
                    *out = sum
                })
            })?;
            let host = |i: usize| (0..n).map(|k| left(i / n * n + k) * right(k * n + i % n)).sum();
            check(queue, &out, host).map(|()| seconds)
        }
        "n-body" => {
            let (out, all, _) = memory.views::<f32, f32>(4 * BODIES, 0)?;
            let (mut out, all) = (out.split_at(BODIES).0, all.cast::<[f32; 4]>()?);
            let seconds = launches(queue, 2, || {
                each!(queue, (out in &mut out, &on in &all) {
                    let (mut x, mut y, mut z) = (0.0, 0.0, 0.0);
                    for j in 0..all.len() {
                        let [dx, dy, dz] = pull(on, all[j]);
                        (x, y, z) = (x + dx, y + dy, z + dz);
                    }
                    *out = x * x + y * y + z * z
                })
            })?;
            check(queue, &out, force_on).map(|()| seconds)
        }
        _ => Err(format!("no body {name}").into()),
    }
}
