//! Whole generated bodies give what rustc gives for the same text, and stay inside their views.
//!
//! `generator/` writes them at build time. `DIFFERENTIAL_BODIES=1000` and `DIFFERENTIAL_GROUPS=300` make a long run, and
//! `DIFFERENTIAL_FIRST` picks the number of the first body. If the process crashes,
//! `--test-threads=1` shows in which. `DIFFERENTIAL_ONLY_BUILD=1` is for a driver that runs nothing.
#![forbid(unsafe_code)]

mod group_model;

use fastrand::Rng;
use group_model::GroupCase;
use oneapi_rs::Result;
use oneapi_rs::compute::{Atomic, Column};
use oneapi_rs::prelude::*;
use std::cell::Cell;
use std::fmt::Debug;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

#[allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic, reason = "generated")]
mod bodies {
    use super::*;
    include!(concat!(env!("OUT_DIR"), "/bodies.rs"));
}

/// A struct for the bodies.
#[device]
#[derive(Clone, Copy, PartialEq)]
struct Pair<A, B> {
    a: A,
    b: B,
}

#[device]
impl<A: Scalar, B: Scalar> std::ops::Add for Pair<A, B> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { a: self.a + other.a, b: self.b + other.b }
    }
}

#[device]
impl<A: Copy, B: Copy> Pair<A, B> {
    fn flipped(&self) -> Pair<B, A> {
        Pair { a: self.b, b: self.a }
    }
}

/// How many sets of lengths and values each body runs on.
const ROUNDS: u64 = 48;
/// The least number of elements on each side of a view.
const BAND: usize = 70;

/// A type whose values are drawn near the edges of all integer types, and near a length.
trait Drawn: Copy + Debug {
    fn draw(rng: &mut Rng, len: usize) -> Self;
}

fn draw_integer(rng: &mut Rng, len: usize) -> i128 {
    let edge = match rng.u8(..10) {
        0..=2 => 0,
        3 => len as i128,
        4 | 5 => rng.i128(0..=len as i128),
        6 => rng.choice([-100_000_000, -(len as i128), -40]).unwrap(),
        7 | 8 => 1 << rng.choice([7, 8, 15, 16, 31, 32, 63]).unwrap(),
        _ => rng.i64(..).into(),
    };
    edge + rng.i128(-2..=2)
}

macro_rules! drawn {
    ($($integer:ty)*; $($float:ident)*) => {
        $(impl Drawn for $integer {
            fn draw(rng: &mut Rng, len: usize) -> Self {
                draw_integer(rng, len) as Self
            }
        })*
        $(impl Drawn for $float {
            fn draw(rng: &mut Rng, len: usize) -> Self {
                let special = [$float::NAN, $float::INFINITY, $float::MIN, $float::MIN_POSITIVE, -0.0];
                let ordinary = draw_integer(rng, len) as Self / [1.0, 1.0, 3.0][rng.usize(..3)];
                special.get(rng.usize(..30)).copied().unwrap_or(ordinary)
            }
        })*
    };
}
drawn!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize; f32 f64);

impl Drawn for bool {
    fn draw(rng: &mut Rng, _: usize) -> Self {
        rng.u8(..4) > 0
    }
}

/// The captured values of one round.
#[derive(Clone, Copy)]
struct Captures {
    seed: u64,
    len: usize,
    /// How many elements of `z` there are for each item.
    width: usize,
}

impl Captures {
    /// A shape with `len` items.
    fn grid(self) -> [Range<usize>; 2] {
        let across = (1..=self.seed as usize % 40 + 1)
            .rfind(|across| self.len.is_multiple_of(*across))
            .unwrap();
        let [top, left] = [8, 16].map(|shift| [0, 0, 0, 1, 250][(self.seed >> shift) as usize % 5]);
        [top..top + self.len / across, left..left + across]
    }

    fn position(self, i: usize) -> [usize; 2] {
        let [down, across] = self.grid();
        [down.start + i / across.len(), across.start + i % across.len()]
    }

    fn get<T: Drawn>(self, index: u64) -> T {
        T::draw(&mut Rng::with_seed(self.seed.wrapping_add(index)), self.len)
    }
}

/// Values for a view of `len` elements and a band on each side, and where the view lies.
fn banded<T: Drawn>(rng: &mut Rng, len: usize, aligned: bool) -> (Vec<T>, Range<usize>) {
    let start = if aligned { BAND.next_multiple_of(16) } else { BAND + rng.usize(..17) };
    ((0..start + len + BAND).map(|_| T::draw(rng, len)).collect(), start..start + len)
}

/// Equal to the bit, or both NaN.
fn same<T: Scalar>(a: &T, b: &T) -> bool {
    let is_nan = |value: &T| value.partial_cmp(value).is_none();
    bytemuck::bytes_of(a) == bytemuck::bytes_of(b) || is_nan(a) && is_nan(b)
}

/// What `code` gives, or `None` if it panics, of which nothing is printed.
fn unless_it_panics<R>(code: impl FnOnce() -> R) -> Option<R> {
    thread_local!(static EXPECTED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !EXPECTED.get() {
                print(panic);
            }
        }));
    });
    EXPECTED.set(true);
    let result = catch_unwind(AssertUnwindSafe(code));
    EXPECTED.set(false);
    result.ok()
}

/// What differs in a view that starts at `start`, or in its bands.
fn mismatch<T: Scalar>(name: &str, host: &[T], device: &[T], start: usize) -> Option<String> {
    let at = host.iter().zip(device).position(|(host, device)| !same(host, device))?;
    let (i, host, device) = (at as isize - start as isize, host[at], device[at]);
    Some(format!("element {i} of {name} is {device:?}, and on the host {host:?}"))
}

/// Fails the test of the body `text` if a round has found a difference. Tells whether to go on.
fn judge(
    queue: &Queue,
    text: &str,
    (round, len): (u64, usize),
    found: Result<Option<String>>,
) -> bool {
    let only_build = std::env::var_os("DIFFERENTIAL_ONLY_BUILD").is_some();
    match found {
        Err(Error::Unsupported { message, .. })
            if message.contains("uses f64") && !queue.get_device().has(Aspect::Fp64) =>
        {
            false
        }
        Ok(_) if only_build => round == 0,
        Ok(None) => true,
        Ok(Some(problem)) => panic!("round {round}, with {len} elements: {problem}\n{text}"),
        Err(error) => panic!("{error}\n{text}"),
    }
}

type OnDevice<Y, X, T, R> = fn(
    &Queue,
    &mut ViewMut<'_, Y>,
    &View<'_, X>,
    &mut ViewMut<'_, u32>,
    &View<'_, T>,
    Captures,
) -> Result<R>;
type OnHost<Y, X, T, R> = fn(usize, &mut Y, X, &mut [u32], &[T], Captures) -> R;

/// What an item gets of `z`.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "a run of few bodies may lack one")]
enum Part {
    Row,
    Column,
    Whole,
}

impl Part {
    fn lend<R>(
        self,
        z: &mut [u32],
        i: usize,
        Captures { len, width, .. }: Captures,
        body: impl FnOnce(&mut [u32]) -> R,
    ) -> R {
        match self {
            Part::Row => body(&mut z[i * width..][..width]),
            Part::Whole => body(z),
            Part::Column => {
                let mut column = Vec::from_iter(z[i..].iter().step_by(len).copied());
                let result = body(&mut column);
                z[i..].iter_mut().step_by(len).zip(column).for_each(|(old, new)| *old = new);
                result
            }
        }
    }
}

/// One body, which writes a `Y`, reads an `X`, indexes a table of `T` and gives an `R`.
struct Case<Y: Pod, X: Pod, T: Pod, R> {
    number: u64,
    text: &'static str,
    part: Part,
    loops_long: bool,
    device: OnDevice<Y, X, T, R>,
    host: OnHost<Y, X, T, R>,
    /// How the elements' values become one.
    fold: (R, fn(R, R) -> R),
}

impl<Y, X, T, R> Case<Y, X, T, R>
where
    Y: Drawn + Scalar,
    X: Drawn + Scalar,
    T: Drawn + Scalar,
    R: Copy + Debug + PartialEq,
{
    fn check(&self) {
        let (queue, mut rng) = (Queue::new(), Rng::with_seed(self.number));
        for round in 0..ROUNDS {
            // Enough, once, for the index to wrap in 16 bits, and for several chunks of a reduction.
            let len = match round {
                0 if !self.loops_long => 66_003,
                _ => rng.choice([1, 2, 7, 16, 17, 64, 100, 257, 300, 1000]).unwrap(),
            };
            if !judge(&queue, self.text, (round, len), self.difference(&queue, len, &mut rng)) {
                break;
            }
        }
    }

    fn difference(&self, queue: &Queue, len: usize, rng: &mut Rng) -> Result<Option<String>> {
        let width = rng
            .choice([
                1,
                2,
                3,
                4,
                if len > 300 || self.loops_long { 4 } else { 18 },
                if len > 7 || self.loops_long { 4 } else { 260 },
            ])
            .unwrap();
        let captures = Captures { seed: rng.u64(..), len, width };
        let table_len = rng.choice([0, 1, 5, len - 1, len, len, len + 3, 300]).unwrap();
        // A GPU has another kernel for that.
        let aligned = captures.seed.is_multiple_of(4);
        let (mut y, y_range) = banded::<Y>(rng, len, aligned);
        let (x, x_range) = banded::<X>(rng, len, aligned);
        let (table, table_range) = banded::<T>(rng, table_len, aligned);
        let (mut z, z_range) = banded::<u32>(rng, len * captures.width, aligned);

        let (mut written, mut parts) = (queue.upload(&y)?, queue.upload(&z)?);
        let device = (self.device)(
            queue,
            &mut written.view_mut(y_range.clone()),
            &queue.upload(&x)?.view(x_range.clone()),
            &mut parts.view_mut(z_range.clone()),
            &queue.upload(&table)?.view(table_range.clone()),
            captures,
        );
        let device = match device {
            Err(Error::KernelFault { .. }) => None,
            other => Some(other?),
        };
        let (written, parts) = (queue.download(&written)?.wait()?, queue.download(&parts)?.wait()?);

        let (table, (identity, combine)) = (&table[table_range], self.fold);
        let mut host = Some(identity);
        for (i, (y, x)) in y[y_range.clone()].iter_mut().zip(&x[x_range]).enumerate() {
            let value = self.part.lend(&mut z[z_range.clone()], i, captures, |z| {
                unless_it_panics(|| (self.host)(i, y, *x, z, table, captures))
            });
            host = host.zip(value).map(|(total, value)| combine(total, value));
        }

        let result =
            (device != host).then(|| format!("it gives {device:?}, and on the host {host:?}"));
        Ok(mismatch("y", &y, &written, y_range.start)
            .or(mismatch("z", &z, &parts, z_range.start))
            .or(result))
    }
}
