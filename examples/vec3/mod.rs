//! A vector for the examples `n_body` and `ray_marcher`.

use bytemuck::{Pod, Zeroable};
use oneapi_rs::prelude::*;
use std::ops::{Add, Mul, Sub};

#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vec3(pub f32, pub f32, pub f32);

#[device]
impl Vec3 {
    pub fn dot(self, other: Self) -> f32 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }
}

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

    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }
}
