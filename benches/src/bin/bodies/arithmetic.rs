//! Jobs that are mostly arithmetic, in device functions that rayon calls too.

use crate::{Floats, Job, Result, both, noise, uniform};
use bytemuck::{Pod, Zeroable};
use oneapi_rs::prelude::*;
use rayon::prelude::*;
use std::hint::black_box;
use std::ops::{Add, Mul, Sub};

#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vec3(f32, f32, f32);

#[device]
impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

#[device]
impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

#[device]
impl Mul<f32> for Vec3 {
    type Output = Self;

    fn mul(self, by: f32) -> Self {
        Self(self.0 * by, self.1 * by, self.2 * by)
    }
}

#[device]
impl Vec3 {
    fn dot(self, other: Self) -> f32 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    fn length(self) -> f32 {
        self.dot(self).sqrt()
    }
}

#[device]
fn pull(on: Vec3, all: &[Vec3]) -> f32 {
    let mut sum = Vec3(0.0, 0.0, 0.0);
    for &other in all {
        let apart = other - on;
        let square = apart.dot(apart) + 0.01;
        sum = sum + apart * (1.0 / (square * square.sqrt()));
    }
    sum.length()
}

pub fn n_body(queue: &'static Queue) -> Result<Job> {
    let (host, all) = both::<Vec3>(queue, bytemuck::cast_slice(&noise(3 * 4096)).into())?;
    Job::by_index(queue, host.len(), move |i| pull(host[i], host))
        .way(
            "each",
            move |out| each!(queue, (out in out, &on in all) { *out = pull(on, &all[..]) }),
        )?
        .way("pasted", move |out| {
            each!(queue, (out in out, &on in all) {
                let (mut x, mut y, mut z) = (0.0, 0.0, 0.0);
                for other in all.iter() {
                    let (dx, dy, dz) = (other.0 - on.0, other.1 - on.1, other.2 - on.2);
                    let square = dx * dx + dy * dy + dz * dz + 0.01;
                    let scale = 1.0 / (square * square.sqrt());
                    (x, y, z) = (x + dx * scale, y + dy * scale, z + dz * scale);
                }
                *out = f32::sqrt(x * x + y * y + z * z)
            })
        })
}

/// Rows of balls above a floor, and a ring.
#[device]
fn scene(p: Vec3) -> f32 {
    let ball = Vec3(p.0 - p.0.floor() - 0.5, p.1 + 0.7, p.2 - p.2.floor() - 0.5).length() - 0.3;
    let ring = Vec3(Vec3(p.0, p.1 - 0.4, 0.0).length() - 0.8, 0.0, p.2 - 3.0).length() - 0.2;
    ball.min(ring).min(p.1 + 1.0)
}

/// How far the ray of a pixel goes.
#[device]
fn march(y: usize, x: usize, side: usize) -> f32 {
    let towards = Vec3(x as f32 / side as f32 - 0.5, 0.5 - y as f32 / side as f32, 1.0);
    let (direction, mut gone) = (towards * (1.0 / towards.length()), 0.0);
    for _ in 0..96 {
        let free = scene(direction * gone);
        if free < 1e-3 || gone > 30.0 {
            break;
        }
        gone += free;
    }
    gone
}

pub fn rays(queue: &'static Queue) -> Result<Job> {
    let side = black_box(512);
    Job::by_index(queue, side * side, move |i| march(i / side, i % side, side))
        .way("each", move |out| each!(queue, (index [y, x] in [side, side], out in out) { *out = march(y, x, side) }))
}

#[device]
fn normal(seed: u32) -> f32 {
    (-2.0 * uniform(2 * seed).ln()).sqrt() * (std::f32::consts::TAU * uniform(2 * seed + 1)).cos()
}

/// Of an option on the mean of a price over eight steps.
#[device]
fn payoff(path: usize) -> f32 {
    let (mut price, mut sum) = (100.0, 0.0);
    for step in 0..8 {
        price *= (0.001 + 0.07 * normal(8 * path as u32 + step)).exp();
        sum += price;
    }
    (sum / 8.0 - 100.0_f32).max(0.0)
}

pub fn monte_carlo(queue: &'static Queue) -> Result<Job> {
    let paths = black_box(1 << 19);
    let mut all: Floats = queue.alloc_filled(paths, 0.0)?;
    let mut job =
        Job::new(queue, 1, move |out| out[0] = (0..paths).into_par_iter().map(payoff).sum()).way(
            "each",
            move |out| {
                queue.fill(
                    out,
                    reduce!(queue, Sum, (index path in 0..paths) { payoff(path) })?.wait()?,
                )
            },
        )?;
    let mut store = move || {
        each!(queue, (index path, out in &mut all) { *out = payoff(path) })?
            .wait()
            .and_then(|()| queue.download(&all.view(..64))?.wait())
    };
    assert!(store()?.iter().enumerate().all(|(path, found)| (found - payoff(path)).abs() < 1e-2));
    job.ways.insert("stored", Box::new(move || Ok(store().map(drop)?)));
    Ok(job)
}
