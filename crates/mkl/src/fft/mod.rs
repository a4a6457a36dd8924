//! Fast Fourier transforms in 1 to 3 dimensions.
//!
//! Arrays are packed, and the last dimension varies fastest. The forward transform has the negative
//! exponent and no scale. The inverse divides by the number of elements, and so undoes it.
//!
//! A plan runs on the queue that it was made for, or with `forward_on` and `inverse_on` on any queue or recorder of
//! that context and device. The commands of one plan take turns.

mod plan;

use crate::job::Job;
use crate::sys::Api;
use crate::{Complex, Float};
use oneapi_rs::__private::Loan;
use oneapi_rs::Result;
use oneapi_rs::compute::Target;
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
    ///
    /// # Errors
    /// `InvalidArgument` if a length is 0, and `OutOfMemory` if the data and tables would not fit.
    pub fn new<const D: usize>(queue: &Queue, shape: [usize; D]) -> Result<Self> {
        Plan::new(queue, shape, false).map(Self)
    }

    /// Replaces `data` with its spectrum.
    ///
    /// # Errors
    /// `InvalidArgument` if a length is not the plan's, and `OutOfMemory` if oneMKL would find no room.
    pub fn forward(&self, data: &mut impl Destination<Complex<T>>) -> Result<Event> {
        self.forward_on(&self.0.queue, data)
    }

    /// [`forward`](Self::forward) on a queue or a recorder.
    ///
    /// # Errors
    /// As for `forward`, and `InvalidArgument` if `target` is of another context or device than the plan.
    pub fn forward_on<D: Target>(
        &self,
        target: &D,
        data: &mut impl Destination<Complex<T>>,
    ) -> Result<D::Output> {
        self.compute(target, true, data)
    }

    /// Replaces the spectrum in `data` with its signal.
    ///
    /// # Errors
    /// `InvalidArgument` if a length is not the plan's, and `OutOfMemory` if oneMKL would find no room.
    pub fn inverse(&self, data: &mut impl Destination<Complex<T>>) -> Result<Event> {
        self.inverse_on(&self.0.queue, data)
    }

    /// [`inverse`](Self::inverse) on a queue or a recorder.
    ///
    /// # Errors
    /// As for `inverse`, and `InvalidArgument` if `target` is of another context or device than the plan.
    pub fn inverse_on<D: Target>(
        &self,
        target: &D,
        data: &mut impl Destination<Complex<T>>,
    ) -> Result<D::Output> {
        self.compute(target, false, data)
    }

    fn compute<D: Target>(
        &self,
        target: &D,
        forward: bool,
        data: &mut impl Destination<Complex<T>>,
    ) -> Result<D::Output> {
        let (mut job, data) = (Job::new(target, "an FFT"), Loan::write(data));
        self.0.check("data", &data, self.0.len)?;
        let (data, _) = job.borrow(data);
        // SAFETY: the plan is complex, and `data` is writable and has its length.
        unsafe { self.0.add_to(&mut job, forward, data, data) }?;
        job.submit(target)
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
    ///
    /// # Errors
    /// `InvalidArgument` if a length is 0, and `OutOfMemory` if the data and tables would not fit.
    pub fn new<const D: usize>(queue: &Queue, shape: [usize; D]) -> Result<Self> {
        Plan::new(queue, shape, true).map(Self)
    }

    /// The number of elements in a spectrum.
    pub fn spectrum_len(&self) -> usize {
        let last = self.0.shape[self.0.shape.len() - 1];
        self.0.len / last * (last / 2 + 1)
    }

    /// Writes the spectrum of `signal`.
    ///
    /// # Errors
    /// `InvalidArgument` if a length is not the plan's, and `OutOfMemory` if oneMKL would find no room.
    pub fn forward(
        &self,
        signal: &impl Source<T>,
        spectrum: &mut impl Destination<Complex<T>>,
    ) -> Result<Event> {
        self.forward_on(&self.0.queue, signal, spectrum)
    }

    /// [`forward`](Self::forward) on a queue or a recorder.
    ///
    /// # Errors
    /// As for `forward`, and `InvalidArgument` if `target` is of another context or device than the plan.
    pub fn forward_on<D: Target>(
        &self,
        target: &D,
        signal: &impl Source<T>,
        spectrum: &mut impl Destination<Complex<T>>,
    ) -> Result<D::Output> {
        let (mut job, signal, spectrum) =
            (Job::new(target, "an FFT"), Loan::read(signal), Loan::set_all(spectrum));
        self.check(&signal, &spectrum)?;
        let [from, to] = [signal, spectrum].map(|memory| job.borrow(memory).0);
        // SAFETY: the plan is real, and the lengths are its own. Out of place, oneMKL keeps a real
        // input unless `DESTROY_INPUT` is set.
        unsafe { self.0.add_to(&mut job, true, from, to) }?;
        job.submit(target)
    }

    /// Writes the signal of `spectrum`.
    ///
    /// # Errors
    /// `InvalidArgument` if a length is not the plan's, and `OutOfMemory` if oneMKL would find no room.
    pub fn inverse(
        &self,
        spectrum: &impl Source<Complex<T>>,
        signal: &mut impl Destination<T>,
    ) -> Result<Event> {
        self.inverse_on(&self.0.queue, spectrum, signal)
    }

    /// [`inverse`](Self::inverse) on a queue or a recorder.
    ///
    /// # Errors
    /// As for `inverse`, and `InvalidArgument` if `target` is of another context or device than the plan.
    pub fn inverse_on<D: Target>(
        &self,
        target: &D,
        spectrum: &impl Source<Complex<T>>,
        signal: &mut impl Destination<T>,
    ) -> Result<D::Output> {
        let (mut job, spectrum, signal) =
            (Job::new(target, "an FFT"), Loan::read(spectrum), Loan::set_all(signal));
        self.check(&signal, &spectrum)?;
        let [(from, len), (to, _)] = [spectrum, signal].map(|memory| job.borrow(memory));
        // A transform from complex to real may use its input as scratch, so it is given a copy.
        let (copy, size) =
            (job.scratch::<Complex<T>>(len)?, len as usize * size_of::<Complex<T>>());
        // SAFETY: the plan is real, and the copy and the signal are writable and have its lengths.
        unsafe {
            job.call(move |api: &Api, on| (api.copy)(on, copy, from, size))?;
            self.0.add_to(&mut job, false, copy, to)?;
        }
        job.submit(target)
    }

    fn check(&self, signal: &Loan<'_>, spectrum: &Loan<'_>) -> Result<()> {
        self.0.check("signal", signal, self.0.len)?;
        self.0.check("spectrum", spectrum, self.spectrum_len())
    }
}
