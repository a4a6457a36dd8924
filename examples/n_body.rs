//! A disc of stars under its own gravity: structs as elements, and one function for host and device.

#![forbid(unsafe_code)]

mod vec3;

use bytemuck::{Pod, Zeroable};
use oneapi_rs::prelude::*;
use vec3::Vec3;

const STARS: usize = 500;
const STEPS: usize = 20;
const DT: f32 = 0.01;
/// Keeps the force between close stars finite.
const SOFTENING: f32 = 0.01;

#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Star {
    position: Vec3,
    velocity: Vec3,
    mass: f32,
}

#[device]
impl Star {
    fn advanced(self, all: &[Star]) -> Star {
        let acceleration = all.iter().fold(Vec3(0.0, 0.0, 0.0), |sum, other| {
            let apart = other.position - self.position;
            let square = apart.dot(apart) + SOFTENING;
            sum + apart * (other.mass / (square * square.sqrt()))
        });
        let velocity = self.velocity + acceleration * DT;
        Star { position: self.position + velocity * DT, velocity, ..self }
    }
}

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let star = |n: usize| {
        let (radius, (sin, cos)) = ((n as f32 / STARS as f32).sqrt(), (2.4 * n as f32).sin_cos());
        let position = Vec3(cos, sin, 0.1 * (n as f32).sin()) * radius;
        Star { position, velocity: Vec3(-sin, cos, 0.0) * radius, mass: 1.0 / STARS as f32 }
    };
    let mut stars: Vec<_> = (0..STARS).map(star).collect();

    let (mut now, mut next) = (queue.upload(&stars)?, queue.upload(&stars)?);
    for _ in 0..STEPS {
        each!(&queue, (next in &mut next, &star in &now) { *next = star.advanced(&now[..]) })?;
        std::mem::swap(&mut now, &mut next);
    }
    let energy = reduce!(&queue, Sum, (star in &now) { 0.5 * star.mass * star.velocity.dot(star.velocity) })?;

    for _ in 0..STEPS {
        stars = stars.iter().map(|star| star.advanced(&stars)).collect();
    }
    let found = queue.download(&now)?.wait()?;
    assert!(
        found
            .iter()
            .zip(&stars)
            .all(|(device, host)| (device.position - host.position).length() < 1e-4)
    );
    println!(
        "{STARS} stars are correct after {STEPS} steps, with a kinetic energy of {:.4}",
        energy.wait()?
    );
    Ok(())
}
