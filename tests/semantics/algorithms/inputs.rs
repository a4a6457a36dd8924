//! What the algorithms are tried on.

use fastrand::Rng;
use oneapi_rs::compute::Number;
use oneapi_rs::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use std::cmp::Ordering;

pub trait Key: Number {
    /// Values that sort in ways of their own.
    const SPECIAL: &[Self];

    fn order(&self, other: &Self) -> Ordering;
}

macro_rules! keys {
    ($($integer:ident)*; $($float:ident)*) => {
        $(impl Key for $integer {
            const SPECIAL: &[Self] = &[0, 1, !0, $integer::MIN, $integer::MAX];

            fn order(&self, other: &Self) -> Ordering {
                self.cmp(other)
            }
        })*
        $(impl Key for $float {
            const SPECIAL: &[Self] = &[0.0, -0.0, 1.5, $float::NAN, -$float::NAN, $float::INFINITY, $float::NEG_INFINITY];

            fn order(&self, other: &Self) -> Ordering {
                self.total_cmp(other)
            }
        })*
    };
}
keys!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize; f32 f64);

#[derive(Clone, Copy, Debug)]
enum Pattern {
    Random,
    Sorted,
    Reversed,
    Constant,
    Few,
}

const PATTERNS: [Pattern; 5] =
    [Pattern::Random, Pattern::Sorted, Pattern::Reversed, Pattern::Constant, Pattern::Few];

#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub len: usize,
    pattern: Pattern,
    seed: u64,
}

pub fn random<T: Pod>(len: usize, seed: u64) -> Vec<T> {
    let mut values = vec![T::zeroed(); len];
    Rng::with_seed(seed).fill(if size_of::<T>() == 0 {
        &mut []
    } else {
        bytemuck::cast_slice_mut(&mut values)
    });
    values
}

impl Input {
    pub fn values<T: Key>(self) -> Vec<T> {
        let (mut values, mut rng) = (random::<T>(self.len, self.seed), Rng::with_seed(self.seed));
        match self.pattern {
            Pattern::Random => {}
            Pattern::Sorted => values.sort_unstable_by(T::order),
            Pattern::Reversed => values.sort_unstable_by(|a, b| b.order(a)),
            Pattern::Constant => values.fill(*rng.choice(T::SPECIAL).unwrap()),
            Pattern::Few => values.fill_with(|| *rng.choice(T::SPECIAL).unwrap()),
        }
        values
    }

    /// `values` in a view of a larger buffer, which is aligned for half of all inputs.
    pub fn banded<T: Pod>(self, queue: &Queue, values: &[T]) -> Banded<T> {
        let start = 16 + self.seed as usize % 2 * (self.seed as usize % 7 + 1);
        let mut before = random(start + values.len() + 16, !self.seed);
        before[start..][..values.len()].copy_from_slice(values);
        Banded {
            buffer: queue.upload(&before).unwrap(),
            inner: start..start + values.len(),
            before,
        }
    }
}

pub struct Banded<T: Pod> {
    buffer: DeviceBuffer<T>,
    inner: std::ops::Range<usize>,
    before: Vec<T>,
}

/// Compares bits, and shows only the first difference.
#[track_caller]
pub fn assert_same<T: Pod>(found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len());
    let bytes = bytemuck::bytes_of;
    if let Some(at) = found.iter().zip(expected).position(|(a, b)| bytes(a) != bytes(b)) {
        panic!(
            "element {at} of {} has the bytes {:?}, not {:?}",
            found.len(),
            bytes(&found[at]),
            bytes(&expected[at])
        );
    }
}

impl<T: Pod> Banded<T> {
    pub fn view(&self) -> View<'_, T> {
        self.buffer.view(self.inner.clone())
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        self.buffer.view_mut(self.inner.clone())
    }

    /// The view holds `expected`, and the bands are as they were.
    #[track_caller]
    pub fn assert_holds(mut self, queue: &Queue, expected: &[T]) {
        self.before[self.inner].copy_from_slice(expected);
        assert_same(&crate::read(queue, &self.buffer), &self.before);
    }
}

/// Runs `test` on lengths around the size of every tile, and then on random ones. `ALGORITHM_CASES` sets how
/// many of those.
pub fn for_inputs(test: impl Fn(&Queue, Input) -> oneapi_rs::Result<()>) {
    let (queue, sizes) = (
        Queue::new(),
        (3..=16).map(|power| 1 << power).chain([4608, 6144, 10_240, 1 << 17, 33 * 8192]),
    );
    let lengths = sizes.flat_map(|size| [size - 1, size, size + 1]).chain(0..4);
    for (seed, (len, pattern)) in (0..).zip(lengths.zip(PATTERNS.into_iter().cycle())) {
        let input = Input { len, pattern, seed };
        println!("{input:?}");
        test(&queue, input).unwrap();
    }
    let cases = std::env::var("ALGORITHM_CASES").map_or(10, |cases| cases.parse().unwrap());
    let lengths = prop_oneof![0..600_usize, 0..20_000_usize, 0..400_000_usize];
    let inputs = (lengths, proptest::sample::select(&PATTERNS), any::<u64>());
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 40, ..Config::default() };
    TestRunner::new(config)
        .run(&inputs, |(len, pattern, seed)| Ok(test(&queue, Input { len, pattern, seed })?))
        .unwrap();
}
