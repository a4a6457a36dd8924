//! Renders a scene of distance functions: a trait, generic structs and a closure. Writes the PNG named
//! on the command line, or `scene.png`.

#![forbid(unsafe_code)]

mod vec3;

use oneapi_rs::prelude::*;
use vec3::Vec3;

const WIDTH: usize = 480;
const HEIGHT: usize = 320;
const SUN: Vec3 = Vec3(0.48, 0.8, -0.36);

#[device]
trait Solid: Copy {
    fn distance(&self, point: Vec3) -> f32;

    /// Where a ray first meets it.
    fn hit(&self, from: Vec3, direction: Vec3) -> Option<Vec3> {
        let mut gone = 0.0;
        while gone < 40.0 {
            match self.distance(from + direction * gone) {
                ..0.002 => return Some(from + direction * gone),
                free => gone += free,
            }
        }
        None
    }
}

/// Its centre and its radius.
#[device]
#[derive(Clone, Copy)]
struct Ball(Vec3, f32);

#[device]
impl Solid for Ball {
    fn distance(&self, point: Vec3) -> f32 {
        (point - self.0).length() - self.1
    }
}

/// Solids on a floor.
#[device]
#[derive(Clone, Copy)]
struct Scene<S, const N: usize>([S; N]);

#[device]
impl<S: Solid, const N: usize> Solid for Scene<S, N> {
    fn distance(&self, point: Vec3) -> f32 {
        self.0.iter().map(|solid| solid.distance(point)).fold(point.1, f32::min)
    }
}

#[device]
fn unit(vector: Vec3) -> Vec3 {
    vector * (1.0 / vector.length())
}

#[device]
fn colour<S: Solid>(scene: S, y: usize, x: usize) -> [u8; 3] {
    let [up, right] =
        [0.4 - y as f32 / HEIGHT as f32, (x as f32 - 0.5 * WIDTH as f32) / HEIGHT as f32];
    let Some(point) = scene.hit(Vec3(0.0, 1.5, -5.0), unit(Vec3(right, up, 1.0))) else {
        return [150, 190, 240];
    };
    let slope = |step: Vec3| scene.distance(point + step) - scene.distance(point - step);
    let normal = unit(Vec3(
        slope(Vec3(0.01, 0.0, 0.0)),
        slope(Vec3(0.0, 0.01, 0.0)),
        slope(Vec3(0.0, 0.0, 0.01)),
    ));
    let lit = scene.hit(point + normal * 0.02, SUN).is_none();
    let light = 0.25 + if lit { 0.75 * normal.dot(SUN).max(0.0) } else { 0.0 };
    let paint = match (point.1 < 0.01, (point.0.floor() + point.2.floor()) as i32 % 2) {
        (false, _) => [240.0, 110.0, 60.0],
        (true, 0) => [235.0; 3],
        (true, _) => [130.0; 3],
    };
    paint.map(|level| (level * light) as u8)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).unwrap_or_else(|| "scene.png".to_owned());
    let queue = Queue::try_new()?;
    let scene = Scene(
        [(0.0, 1.0), (-1.9, 0.6), (1.6, 0.4)].map(|(x, radius)| Ball(Vec3(x, radius, 0.0), radius)),
    );
    let mut pixels = queue.alloc_host::<[u8; 3]>(WIDTH * HEIGHT)?.wait()?;
    each!(&queue, (index [y, x] in [HEIGHT, WIDTH], pixel in &mut pixels) { *pixel = colour(scene, y, x) })?;

    // A device may round a root differently, which can move an edge by a pixel.
    let differs = |(i, pixel): &(usize, &[u8; 3])| {
        pixel
            .iter()
            .zip(colour(scene, i / WIDTH, i % WIDTH))
            .any(|(device, host)| device.abs_diff(host) > 1)
    };
    let different = pixels.iter().enumerate().filter(differs).count();
    assert!(different < pixels.len() / 1000, "{different} pixels differ from the host's");

    image::save_buffer(
        &path,
        pixels.as_flattened(),
        WIDTH as u32,
        HEIGHT as u32,
        image::ColorType::Rgb8,
    )?;
    println!("wrote {path}, which is correct");
    Ok(())
}
