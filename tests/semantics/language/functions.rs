//! Device functions, methods, traits and closures, and which one a call means.

use crate::*;
use geometry::curves::bowl as dish;
use geometry::{Ball, Shape, Vec3};
use oneapi_rs::compute::{Float, Integer, Number};
use std::ops::Add;

#[device]
fn gcd<T: Integer>(mut a: T, mut b: T) -> T {
    while b != T::ZERO {
        (a, b) = (b, a % b);
    }
    a
}

#[device]
fn twice<T: Copy + Add<Output = T>>(value: T) -> T {
    value + value
}

#[device]
fn horner<T: Number, const N: usize>(coefficients: [T; N], x: T) -> T {
    coefficients.iter().fold(T::ZERO, |sum, &c| sum * x + c)
}

#[test]
fn generic_functions_run_from_any_module_under_any_name() -> Result<()> {
    alike!(|i| -> [f64; 6] {
        [
            dish(i as f32 / 8.0) as f64,
            geometry::curves::bowl::<f64>(i as f64),
            gcd(i as u8, 36) as f64 + gcd(i as i64, -90) as f64,
            twice(i) as f64 + twice(Vec3::new(1.0, i as f32, 0.0)).y as f64,
            horner([2, 0, -1], i as i32) as f64,
            f64::from_bits(f64::sqrt((i * i) as f64).to_bits() + 1),
        ]
    })
}

fn total<T: Float>(queue: &Queue, x: &DeviceBuffer<T>, shift: T) -> Result<T> {
    reduce!(queue, Sum, (&x in x) { dish(x).max(T::from_f64(2.0)) + twice(shift) })?.wait()
}

#[test]
fn a_generic_host_function_calls_them() -> Result<()> {
    let queue = Queue::new();
    assert_eq!(total(&queue, &buffer![&queue; 1.0_f32, 3.0]?, 0.25)?, 8.0);
    assert_eq!(total(&queue, &buffer![&queue; 5.0_f64]?, 1.0)?, 15.0);
    Ok(())
}

#[device]
#[derive(Clone, Copy)]
struct Moved<S>(S, Vec3);

#[device]
impl<S: Shape> Shape for Moved<S> {
    fn distance(&self, point: Vec3) -> f32 {
        self.0.distance(point - self.1)
    }

    fn holds(&self, point: Vec3) -> bool {
        Shape::distance(self, point) <= 0.0
    }
}

fn inside<S: Shape>(shape: S) -> Result<u32> {
    let queue = Queue::new();
    reduce!(&queue, Sum, (index i in 0..20) { shape.holds(Vec3::new(i as f32, 0.0, 0.0)) as u32 })?
        .wait()
}

#[test]
fn traits_have_provided_and_overridden_methods() -> Result<()> {
    assert_eq!(inside(Ball(3.0))?, 3);
    assert_eq!(inside(Moved(Ball(3.0), Vec3::new(10.0, 0.0, 0.0)))?, 7);
    Ok(())
}

#[device]
fn repeat(times: usize, mut step: impl FnMut(usize)) {
    for k in 0..times {
        step(k);
    }
}

#[device]
fn slope<F: Fn(f32) -> f32>(f: &F, x: f32) -> f32 {
    f(x + 1.0) - f(x)
}

#[test]
fn closures_borrow_move_and_are_passed() -> Result<()> {
    alike!(|i, table| -> [f32; 3] {
        let mut base = i as f32;
        let frozen = move |x: f32| x * base;
        base += 1.0;
        let curve = |x: f32| frozen(x) * x + base;
        let mut sum = 0;
        repeat(i % 9, |k| sum += table[k]);
        [frozen(2.0), slope(&curve, 3.0), sum as f32]
    })
}

#[device]
fn one() -> u32 {
    1
}

#[device]
fn endless(n: u32) -> u32 {
    if n == 0 { 0 } else { endless(n - 1) + 1 }
}

#[derive(Clone, Copy)]
#[device]
struct Plain(f32);

impl Shape for Plain {
    fn distance(&self, _: Vec3) -> f32 {
        self.0
    }
}

#[device]
#[derive(Clone, Copy)]
struct Hiding(f32);

#[device]
impl Shape for Hiding {
    fn distance(&self, _: Vec3) -> f32 {
        self.0
    }
}

impl Hiding {
    fn distance(&self, _: Vec3) -> f32 {
        -self.0
    }
}

#[test]
fn a_call_that_rust_resolves_elsewhere_is_refused() -> Result<()> {
    let queue = Queue::new();
    let mut x = buffer![&queue; 5]?;
    each!(&queue, (x in &mut x) { *x += one() })?;
    {
        fn one() -> u32 {
            2
        }
        assert_error!(
            each!(&queue, (x in &mut x) { *x = one() }),
            Unsupported,
            "`one()`",
            "another `one`"
        );
    }
    let hiding = Hiding(1.0);
    let hidden = each!(&queue, (x in &mut x) { *x = hiding.distance(Vec3::ZERO) as u32 });
    assert_error!(hidden, Unsupported, "`hiding.distance(Vec3::ZERO)`", "add `#[device]`");
    assert_eq!(inside(hiding)?, 0);
    assert_error!(inside(Plain(1.0)), Unsupported, "add `#[device]`");
    assert_error!(
        each!(&queue, (x in &mut x) { *x = endless(*x) }),
        Unsupported,
        "`endless(n - 1)`",
        "write a loop"
    );
    assert_eq!(read(&queue, &x), [6]);
    Ok(())
}

#[test]
fn a_plain_struct_lends_its_fields_and_any_word_can_be_a_name() -> Result<()> {
    struct Config {
        dt: f32,
        name: String,
        data: DeviceBuffer<f32>,
    }
    impl Config {
        fn rows(&self, from: usize) -> View<'_, f32> {
            self.data.view(from..)
        }
    }
    let queue = Queue::new();
    let c = Config { dt: 0.5, name: "four".into(), data: buffer![&queue; 1.0, 2.0, 3.0]? };
    let mut out = buffer![&queue; 0.0; 2]?;
    each!(&queue, (group in &mut out, &index in &c.rows(1)) { *group = index * c.dt + c.name.len() as f32 })?;
    assert_eq!(read(&queue, &out), [5.0, 5.5]);
    Ok(())
}
