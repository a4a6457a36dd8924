//! A method of a trait runs if it is the standard one in effect, and is refused if not.
#![forbid(unsafe_code)]

use oneapi_rs::Result;
use oneapi_rs::prelude::*;

/// Evaluates an expression of `$v` for each of `$values` on the device.
macro_rules! map {
    ($values:expr, |$v:ident| $body:expr) => {{
        let queue = Queue::new();
        let mut values = queue.upload($values)?;
        each!(&queue, (y in &mut values) { let $v = *y; *y = $body })
            .and_then(|_| queue.download(&values)?.wait())
    }};
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, texts: &[&str]) {
    let Err(Error::Unsupported { message, .. }) = result else { panic!("got {result:?}") };
    assert!(texts.iter().all(|text| message.contains(text)), "{message}");
}

#[test]
fn the_methods_of_num_traits_run() -> Result<()> {
    use num_traits::{Float, MulAdd, Pow, PrimInt, Signed};
    fn floats<T: Scalar + Float>(values: &[T], two: T) -> Result<Vec<T>> {
        map!(values, |v| v.abs().sqrt().max(two).mul_add(two, v.signum()).powi(2).round()
            + v.tanh().trunc())
    }
    fn integers<T: Scalar + PrimInt + Signed + MulAdd<Output = T>>(values: &[T]) -> Result<Vec<T>> {
        map!(values, |v| v.abs().pow(2).rotate_left(v.count_ones() % 2).mul_add(v, v.signum()))
    }
    fn powers<T: Scalar + Pow<i32, Output = T>>(values: &[T], n: i32) -> Result<Vec<T>> {
        map!(values, |v| v.pow(n))
    }
    assert_eq!(floats(&[-1.0_f32, 4.0], 2.0)?, [9.0, 25.0]);
    assert_eq!(floats(&[-1.0_f64, 4.0], 2.0)?, [9.0, 25.0]);
    assert_eq!(integers(&[-3_i32, 3])?, [-55, 28]);
    assert_eq!(powers(&[2.0_f32, -4.0], 3)?, [8.0, -64.0]);
    assert_eq!(powers(&[2.0_f32, -4.0], -2)?, [0.25, 0.0625]);
    Ok(())
}

#[test]
fn receivers_and_arguments_may_be_references() -> Result<()> {
    fn add<T: Scalar + num_traits::WrappingAdd>(
        queue: &Queue,
        y: &mut DeviceBuffer<T>,
        k: &&T,
    ) -> Result<Event> {
        let x = queue.upload(&[**k])?;
        each!(queue, (y in y, x in &x) { *y = y.wrapping_add(x); *y = k.wrapping_add(y) })
    }
    let queue = Queue::new();
    let mut y = buffer![&queue; 200_u8]?;
    add(&queue, &mut y, &&50)?;
    assert_eq!(queue.download(&y)?.wait()?, [44]);
    Ok(())
}

/// `Kind` picks between two meanings for one type.
trait Activation<Kind>: Scalar {
    fn tanh(self) -> Self;
}

enum Smooth {}
enum Hard {}

impl Activation<Smooth> for f32 {
    fn tanh(self) -> f32 {
        f64::from(self).tanh() as f32
    }
}

impl Activation<Hard> for f32 {
    fn tanh(self) -> f32 {
        self.clamp(-1.0, 1.0)
    }
}

impl Activation<Hard> for i32 {
    fn tanh(self) -> i32 {
        self.signum()
    }
}

#[test]
fn each_instance_of_a_generic_body_is_judged_by_its_own_method() -> Result<()> {
    fn activate<Kind, T: Activation<Kind>>(values: &[T]) -> Result<Vec<T>> {
        map!(values, |v| v.tanh())
    }
    assert_eq!(activate::<Smooth, _>(&[0.0, 20.0])?, [0.0, 1.0]);
    let texts = ["traits.rs:", "`v.tanh()`", "for 0.5 that gives 0.46211", "here gives 0.5;"];
    assert_refused(activate::<Hard, _>(&[0.5_f32]), &texts);
    assert_refused(activate::<Hard, _>(&[1_i32]), &["none that takes (i32) and gives i32"]);
    Ok(())
}

#[test]
fn a_mul_add_that_rounds_twice_is_refused() {
    trait Unfused: Scalar + std::ops::Mul<Output = Self> + std::ops::Add<Output = Self> {
        fn mul_add(self, a: Self, b: Self) -> Self {
            self * a + b
        }
    }
    impl Unfused for f32 {}
    impl Unfused for f64 {}
    fn apply<T: Unfused>(values: &[T]) -> Result<Vec<T>> {
        map!(values, |v| v.mul_add(v, v))
    }
    assert_refused(apply(&[1.1_f32]), &["`v.mul_add(v, v)`"]);
    assert_refused(apply(&[1.1_f64]), &["`v.mul_add(v, v)`"]);
}

#[test]
fn a_method_that_wins_over_the_inherent_one_is_judged_too() -> Result<()> {
    trait Odd {
        fn floor(&self) -> f32;
        fn ceil(&mut self) -> f32;
        fn exp(&self) -> f32;
    }
    impl Odd for f32 {
        fn floor(&self) -> f32 {
            f32::trunc(*self)
        }
        fn ceil(&mut self) -> f32 {
            *self = f32::ceil(*self);
            *self
        }
        fn exp(&self) -> f32 {
            assert!(self.is_finite());
            f32::exp(*self)
        }
    }
    let queue = Queue::new();
    let (x, mut y) = (buffer![&queue; -0.5_f32]?, buffer![&queue; 7.0_f32]?);
    assert_refused(each!(&queue, (y in &mut y, x in &x) { *y = x.floor() }), &["here gives"]);
    assert_refused(each!(&queue, (y in &mut y) { *y = 1.0 + y.ceil() }), &["changes its receiver"]);
    assert_refused(each!(&queue, (y in &mut y, x in &x) { *y = x.exp() }), &["NaN", "panics"]);
    // The literal's type is not yet known at the call, so no inherent method is considered.
    let late = each!(&queue, (y in &mut y) { let k = -0.5; *y = k.floor(); *y += k });
    assert_refused(late, &["here gives"]);
    assert_eq!(queue.download(&y)?.wait()?, [7.0]);
    Ok(())
}

#[test]
fn a_method_of_other_types_never_reaches_the_compiler() -> Result<()> {
    use num_traits::ToPrimitive;
    trait Misleading {
        fn wrapping_abs(self) -> usize;
    }
    impl Misleading for f32 {
        fn wrapping_abs(self) -> usize {
            0
        }
    }
    let queue = Queue::new();
    let (x, mut y) = (buffer![&queue; 1e30_f32]?, buffer![&queue; 0.0_f32]?);
    let index = each!(&queue, (y in &mut y, &v in &x) { *y = x[v.wrapping_abs()] });
    assert_refused(index, &["`v.wrapping_abs()`"]);
    assert_refused(each!(&queue, (&v in &x) { let _ = v.to_f64(); }), &["Option<f64>"]);
    Ok(())
}

#[test]
fn a_conversion_of_the_users_runs_if_it_is_a_cast() -> Result<()> {
    trait Real: Scalar {
        fn from_f32(value: f32) -> Self;
    }
    impl Real for f64 {
        fn from_f32(value: f32) -> f64 {
            value.into()
        }
    }
    impl Real for f32 {
        fn from_f32(value: f32) -> f32 {
            value / 255.0
        }
    }
    fn halve<T: Real>(values: &[T]) -> Result<Vec<T>> {
        map!(values, |v| v * T::from_f32(0.5))
    }
    assert_eq!(halve(&[3.0_f64])?, [1.5]);
    assert_refused(halve(&[3.0_f32]), &["from_f32"]);
    Ok(())
}
