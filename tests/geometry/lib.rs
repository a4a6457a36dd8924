//! Device code for the language's tests to use across crates.
#![forbid(unsafe_code, deprecated)]
#![deny(unused, nonstandard_style)]

use bytemuck::{Pod, Zeroable};
use gpu::compute::{Float, Number};
use gpu::prelude::*;
use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg, Sub};

/// A point or direction.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

#[device]
impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);

    /// From its parts.
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// The inner product.
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The greatest of each part. A number has a method of this name too.
    pub fn max(&self, other: &Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
    }

    /// Moves each part to the next axis.
    pub fn turn(&mut self) {
        Self { x: self.y, y: self.z, z: self.x } = *self;
    }
}

#[device]
impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

#[device]
impl Neg for Vec3 {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}

#[device]
impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

#[device]
impl Mul<f32> for Vec3 {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

#[device]
impl Mul<Vec3> for f32 {
    type Output = Vec3;

    fn mul(self, vector: Vec3) -> Vec3 {
        vector * self
    }
}

#[device]
impl AddAssign for Vec3 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[device]
impl Index<usize> for Vec3 {
    type Output = f32;

    fn index(&self, axis: usize) -> &f32 {
        match axis {
            0 => &self.x,
            1 => &self.y,
            2 => &self.z,
            _ => panic!("no such axis"),
        }
    }
}

#[device]
impl IndexMut<usize> for Vec3 {
    fn index_mut(&mut self, axis: usize) -> &mut f32 {
        [&mut self.x, &mut self.y, &mut self.z][axis]
    }
}

/// A solid.
#[device]
pub trait Shape: Copy {
    /// How far `point` is outside, in some measure.
    fn distance(&self, point: Vec3) -> f32;

    /// Whether `point` is inside.
    fn holds(&self, point: Vec3) -> bool {
        self.distance(point) < 0.0
    }
}

/// A ball around the origin, with its radius.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Ball(pub f32);

#[device]
impl Shape for Ball {
    fn distance(&self, point: Vec3) -> f32 {
        point.dot(point) - self.0 * self.0
    }
}

/// Functions of any number.
pub mod curves {
    use super::*;

    const HALF: f64 = 0.5;

    #[device]
    fn square<T: Number>(x: T) -> T {
        x * x
    }

    /// It calls a private function, and uses a private constant.
    #[device]
    pub fn bowl<T: Float>(x: T) -> T {
        (T::ONE + square(x).floor()) * T::from_f64(HALF)
    }
}

/// Scales each vector, from inside this crate.
///
/// # Errors
/// Those of `each!`.
pub fn scale(queue: &Queue, all: &mut impl Destination<Vec3>, by: f32) -> gpu::Result<Event> {
    each!(queue, (v in all) { *v = by * *v })
}
