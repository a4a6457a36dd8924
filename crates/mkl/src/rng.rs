//! Seeded random numbers.

use crate::element::{Float, is_double};
use crate::job::Job;
use crate::require;
use crate::sys::Api;
use oneapi_rs::__private::Loan;
use oneapi_rs::Result;
use oneapi_rs::compute::Target;
use oneapi_rs::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering};

/// From one fill's key to the next: 2⁶⁴ over the golden ratio, so that near seeds share no keys.
const KEY_STEP: u64 = 0x9E37_79B9_7F4A_7C15;
/// From one replay's key to the next: 2⁶⁴ times the fraction of √2, made odd.
const REPLAY_STEP: u64 = 0x6A09_E667_F3BC_C909;

/// The least normal and the greatest finite `T`.
fn limits<T: Float>() -> (f64, f64) {
    if is_double::<T>() {
        (f64::MIN_POSITIVE, f64::MAX)
    } else {
        (f32::MIN_POSITIVE.into(), f32::MAX.into())
    }
}

/// A Philox4x32-10 generator, for any queue. It is not for cryptography.
///
/// Each fill draws from a stream of its own, so its numbers depend on the seed and on the number of
/// earlier fills, but not on their lengths. A clone repeats what the original will give.
///
/// In a graph, the first replay gives what the fill would have given on a queue, and each later one new numbers.
///
/// ```no_run
/// # use oneapi_rs::prelude::*;
/// # use oneapi_rs_mkl::rng::Rng;
/// # let queue = Queue::try_new()?;
/// let mut noise = queue.alloc_device::<f32>(1000)?.wait()?;
/// Rng::new(42).fill_normal(&queue, &mut noise, 0.0, 1.0)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rng {
    // oneMKL's engine lasts for one fill, so there is none to share or to outlive.
    key: u64,
}

impl Rng {
    /// The generator of `seed`.
    pub fn new(seed: u64) -> Self {
        Self { key: seed }
    }

    /// Fills `destination` with numbers spread evenly from `low` to `high`. Rounding can give
    /// `high` itself.
    ///
    /// # Errors
    /// `InvalidArgument` unless `low` is below `high` and both are finite, or if they are too close to draw between.
    pub fn fill_uniform<T: Float>(
        &mut self,
        queue: &Queue,
        destination: &mut impl Destination<T>,
        low: T,
        high: T,
    ) -> Result<Event> {
        self.fill_uniform_on(queue, destination, low, high)
    }

    /// [`fill_uniform`](Self::fill_uniform) on a queue or a recorder.
    ///
    /// # Errors
    /// As for `fill_uniform`.
    pub fn fill_uniform_on<T: Float, D: Target>(
        &mut self,
        target: &D,
        destination: &mut impl Destination<T>,
        low: T,
        high: T,
    ) -> Result<D::Output> {
        let (from, to): (f64, f64) = (low.into(), high.into());
        let (least, largest) = limits::<T>();
        require!(
            from < to && from.abs() + to.abs() <= largest,
            "cannot draw from {low:?} to {high:?}: `low` must be less than `high`, and their sum \
             and difference finite"
        );
        // oneMKL divides the width by 2³², and would give a constant if that underflowed.
        require!(
            to - from >= least * 2_f64.powi(32),
            "cannot draw from {low:?} to {high:?}: they are too close; draw from a wider range and scale"
        );
        self.fill(target, destination, false, [from, to])
    }

    /// Fills `destination` with normally distributed numbers.
    ///
    /// # Errors
    /// `InvalidArgument` unless the deviation is positive, and ten of them from the mean are finite.
    pub fn fill_normal<T: Float>(
        &mut self,
        queue: &Queue,
        destination: &mut impl Destination<T>,
        mean: T,
        std_dev: T,
    ) -> Result<Event> {
        self.fill_normal_on(queue, destination, mean, std_dev)
    }

    /// [`fill_normal`](Self::fill_normal) on a queue or a recorder.
    ///
    /// # Errors
    /// As for `fill_normal`.
    pub fn fill_normal_on<T: Float, D: Target>(
        &mut self,
        target: &D,
        destination: &mut impl Destination<T>,
        mean: T,
        std_dev: T,
    ) -> Result<D::Output> {
        let parameters: [f64; 2] = [mean.into(), std_dev.into()];
        require!(
            parameters[1] > 0.0 && parameters[0].abs() + 10.0 * parameters[1] <= limits::<T>().1,
            "cannot draw with mean {mean:?} and standard deviation {std_dev:?}: ten deviations from \
             the mean must be finite, and the deviation positive"
        );
        self.fill(target, destination, true, parameters)
    }

    fn fill<T: Float, D: Target>(
        &mut self,
        target: &D,
        destination: &mut impl Destination<T>,
        normal: bool,
        [first, second]: [f64; 2],
    ) -> Result<D::Output> {
        let (mut job, key) = (Job::<T>::new(target, "a random fill"), AtomicU64::new(self.key));
        let (out, len) = job.borrow(Loan::set_all(destination));
        let key = move || key.fetch_add(REPLAY_STEP, Ordering::Relaxed);
        if len > 0 {
            // SAFETY: the operand is writable and has `len` elements.
            unsafe {
                job.call(move |api: &Api, on| {
                    (api.random)(on, key(), normal, first, second, len, out)
                })
            }?;
        }
        let output = job.submit(target)?;
        self.key = self.key.wrapping_add(KEY_STEP);
        Ok(output)
    }
}
