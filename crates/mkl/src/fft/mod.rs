//! Fast Fourier transforms in 1 to 3 dimensions.
//!
//! Arrays are packed, and the last dimension varies fastest. The forward transform has the negative
//! exponent and no scale. The inverse divides by the number of elements, and so undoes it.
//!
//! A plan runs on the queue that it was made for. Threads that share one take turns.

mod plan;

use crate::{Complex, Float};
use oneapi_rs::__private::Loan;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use plan::Plan;

/// A reusable plan that transforms complex numbers in place.
///
/// ```no_run
/// # use oneapi_rs::prelude::*;
/// # use oneapi_rs_mkl::{Complex, fft::Fft};
/// # let queue = Queue::try_new()?;
/// let mut picture = queue.alloc_filled(48 * 64, Complex::new(1.0_f32, 0.0))?;
/// Fft::new(&queue, [48, 64])?.forward(&mut picture)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Fft<T: Float>(Plan<T>);

impl<T: Float> Fft<T> {
    /// Plans for arrays of `shape`, which has 1 to 3 lengths.
    pub fn new<const D: usize>(queue: &Queue, shape: [usize; D]) -> Result<Self> {
        Plan::new(queue, shape, false).map(Self)
    }

    /// Replaces `data` with its spectrum.
    pub fn forward(&self, data: &mut impl Destination<Complex<T>>) -> Result<Event> {
        self.compute(true, data)
    }

    /// Replaces the spectrum in `data` with its signal.
    pub fn inverse(&self, data: &mut impl Destination<Complex<T>>) -> Result<Event> {
        self.compute(false, data)
    }

    fn compute(&self, forward: bool, data: &mut impl Destination<Complex<T>>) -> Result<Event> {
        let data = Loan::write(data);
        self.0.check("data", &data, self.0.len)?;
        // SAFETY: the plan is complex, and `data` is writable and has its length.
        unsafe { self.0.compute(forward, [data]) }
    }
}

/// A reusable plan that transforms between a real signal and half of its spectrum.
///
/// Where the signal's last dimension has `n` elements, the spectrum's has the first `n / 2 + 1`
/// frequencies. The others are their complex conjugates.
#[derive(Debug)]
pub struct RealFft<T: Float>(Plan<T>);

impl<T: Float> RealFft<T> {
    /// Plans for signals of `shape`, which has 1 to 3 lengths.
    pub fn new<const D: usize>(queue: &Queue, shape: [usize; D]) -> Result<Self> {
        Plan::new(queue, shape, true).map(Self)
    }

    /// The number of elements in a spectrum.
    pub fn spectrum_len(&self) -> usize {
        let last = self.0.shape[self.0.shape.len() - 1];
        self.0.len / last * (last / 2 + 1)
    }

    /// Writes the spectrum of `signal`.
    pub fn forward(
        &self,
        signal: &impl Source<T>,
        spectrum: &mut impl Destination<Complex<T>>,
    ) -> Result<Event> {
        let (signal, spectrum) = (Loan::read(signal), Loan::set_all(spectrum));
        self.check(&signal, &spectrum)?;
        // SAFETY: the plan is real, and the lengths are its own. Out of place, oneMKL keeps a real
        // input unless `DESTROY_INPUT` is set.
        unsafe { self.0.compute(true, [signal, spectrum]) }
    }

    /// Writes the signal of `spectrum`.
    pub fn inverse(
        &self,
        spectrum: &impl Source<Complex<T>>,
        signal: &mut impl Destination<T>,
    ) -> Result<Event> {
        let signal = Loan::set_all(signal);
        self.check(&signal, &Loan::read(spectrum))?;
        // A transform from complex to real may use its input as scratch, so it is given a copy.
        // SAFETY: the copy covers the buffer, and the transform follows it.
        let mut copy: DeviceBuffer<_> = unsafe { self.0.queue.alloc_uninit(self.spectrum_len()) }?;
        self.0.queue.copy(spectrum, &mut copy)?.wait()?;
        // SAFETY: the plan is real, and both operands are writable and have its lengths.
        unsafe { self.0.compute(false, [Loan::write(&mut copy), signal]) }
    }

    fn check(&self, signal: &Loan<'_>, spectrum: &Loan<'_>) -> Result<()> {
        self.0.check("signal", signal, self.0.len)?;
        self.0.check("spectrum", spectrum, self.spectrum_len())
    }
}
