//! Seeded random numbers.

use crate::float::{Float, is_double};
use crate::require;
use crate::submit::submit;
use oneapi_rs::__private::Loan;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

/// From one fill's key to the next: 2⁶⁴ over the golden ratio, so that near seeds share no keys.
const KEY_STEP: u64 = 0x9E37_79B9_7F4A_7C15;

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
    pub fn fill_uniform<T: Float>(
        &mut self,
        queue: &Queue,
        destination: &mut impl Destination<T>,
        low: T,
        high: T,
    ) -> Result<Event> {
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
        self.fill(queue, destination, false, [from, to])
    }

    /// Fills `destination` with normally distributed numbers.
    pub fn fill_normal<T: Float>(
        &mut self,
        queue: &Queue,
        destination: &mut impl Destination<T>,
        mean: T,
        std_dev: T,
    ) -> Result<Event> {
        let parameters: [f64; 2] = [mean.into(), std_dev.into()];
        require!(
            parameters[1] > 0.0 && parameters[0].abs() + 10.0 * parameters[1] <= limits::<T>().1,
            "cannot draw with mean {mean:?} and standard deviation {std_dev:?}: ten deviations from \
             the mean must be finite, and the deviation positive"
        );
        self.fill(queue, destination, true, parameters)
    }

    fn fill<T: Float>(
        &mut self,
        queue: &Queue,
        destination: &mut impl Destination<T>,
        normal: bool,
        [first, second]: [f64; 2],
    ) -> Result<Event> {
        let operand = Loan::set_all(destination);
        let (len, out, double) = (operand.len() as i64, operand.pointer(), is_double::<T>());
        // SAFETY: the operand is writable and has `len` elements.
        let event = unsafe {
            submit::<T>(queue, "draw random numbers", operand, |api, queue| match len {
                0 => std::ptr::null(),
                _ => (api.random)(queue, double, self.key, normal, first, second, len, out),
            })
        }?;
        self.key = self.key.wrapping_add(KEY_STEP);
        Ok(event)
    }
}
