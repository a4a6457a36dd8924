//! Routines on vectors alone.

use crate::Complex;
use crate::element::{Element, Float};
use crate::job::Job;
use crate::require;
use crate::sys::{Api, Call, Pointer, Status};
use oneapi_rs::__private::{Loan, map_pending};
use oneapi_rs::Result;
use oneapi_rs::compute::Target;
use oneapi_rs::prelude::*;

/// `y = alpha * x + y`.
///
/// # Errors
/// `InvalidArgument` if the lengths differ.
pub fn axpy<T: Element>(
    queue: &Queue,
    alpha: T,
    x: &impl Source<T>,
    y: &mut impl Destination<T>,
) -> Result<Event> {
    axpy_on(queue, alpha, x, y)
}

/// [`axpy`] on a queue or a recorder.
///
/// # Errors
/// As for `axpy`.
pub fn axpy_on<T: Element, D: Target>(
    target: &D,
    alpha: T,
    x: &impl Source<T>,
    y: &mut impl Destination<T>,
) -> Result<D::Output> {
    let mut job = Job::<T>::new(target, "axpy");
    let (len, x, y) = job.pair(Loan::read(x), Loan::write(y))?;
    if len > 0 {
        // SAFETY: both operands have `len` elements.
        unsafe { job.call(move |api: &Api, on| (api.axpy)(on, len, alpha.scalar(), x, y)) }?;
    }
    job.submit(target)
}

/// The sum of the products of `x` and `y`, with no conjugate.
///
/// # Errors
/// `InvalidArgument` if the lengths differ.
pub fn dot<T: Element>(
    queue: &Queue,
    x: &impl Source<T>,
    y: &impl Source<T>,
) -> Result<Pending<T>> {
    to_host(queue, |out| dot_on(queue, x, y, out))
}

/// [`dot`] on a queue or a recorder, into the one element of `out`.
///
/// # Errors
/// As for `dot`, and `InvalidArgument` if `out` has another length.
pub fn dot_on<T: Element, D: Target>(
    target: &D,
    x: &impl Source<T>,
    y: &impl Source<T>,
    out: &mut impl Destination<T>,
) -> Result<D::Output> {
    dot_product(target, false, x, y, out)
}

/// The sum of the products of `y` and the conjugate of `x`.
///
/// # Errors
/// `InvalidArgument` if the lengths differ.
pub fn dotc<T: Element>(
    queue: &Queue,
    x: &impl Source<T>,
    y: &impl Source<T>,
) -> Result<Pending<T>> {
    to_host(queue, |out| dotc_on(queue, x, y, out))
}

/// [`dotc`] on a queue or a recorder, into the one element of `out`.
///
/// # Errors
/// As for `dotc`, and `InvalidArgument` if `out` has another length.
pub fn dotc_on<T: Element, D: Target>(
    target: &D,
    x: &impl Source<T>,
    y: &impl Source<T>,
    out: &mut impl Destination<T>,
) -> Result<D::Output> {
    dot_product(target, true, x, y, out)
}

/// The Euclidean norm of a real `x`.
///
/// For complex numbers there is [`nrm2_complex`].
///
/// # Errors
/// Only [the common ones](crate#errors).
pub fn nrm2<T: Float>(queue: &Queue, x: &impl Source<T>) -> Result<Pending<T>> {
    to_host(queue, |out| nrm2_on(queue, x, out))
}

/// The Euclidean norm of a complex `x`.
///
/// # Errors
/// As for [`nrm2`].
pub fn nrm2_complex<T: Float>(queue: &Queue, x: &impl Source<Complex<T>>) -> Result<Pending<T>> {
    to_host(queue, |out| nrm2_on(queue, x, out))
}

/// [`nrm2`] or [`nrm2_complex`] on a queue or a recorder, into the one element of `out`.
///
/// # Errors
/// As for `nrm2`, and `InvalidArgument` if `out` has another length.
pub fn nrm2_on<T: Element, D: Target>(
    target: &D,
    x: &impl Source<T>,
    out: &mut impl Destination<T::Real>,
) -> Result<D::Output> {
    let mut job = Job::<T>::new(target, "nrm2");
    let (x, len) = job.borrow(Loan::read(x));
    // SAFETY: the operand has `len` elements.
    unsafe { job.reduce(len, out, move |api, on, out| (api.nrm2)(on, len, x, out)) }?;
    job.submit(target)
}

fn dot_product<T: Element, D: Target>(
    target: &D,
    conjugate: bool,
    x: &impl Source<T>,
    y: &impl Source<T>,
    out: &mut impl Destination<T>,
) -> Result<D::Output> {
    let mut job = Job::<T>::new(target, if conjugate { "dotc" } else { "dot" });
    let (len, x, y) = job.pair(Loan::read(x), Loan::read(y))?;
    // SAFETY: both operands have `len` elements.
    unsafe { job.reduce(len, out, move |api, on, out| (api.dot)(on, conjugate, len, x, y, out)) }?;
    job.submit(target)
}

/// The one value that `submit` writes.
fn to_host<T: Pod>(
    queue: &Queue,
    submit: impl FnOnce(&mut DeviceBuffer<T>) -> Result<Event>,
) -> Result<Pending<T>> {
    let mut value = queue.alloc_filled(1, T::zeroed())?;
    submit(&mut value)?;
    Ok(map_pending(queue.download(&value)?, |values| values[0]))
}

impl<'a, T: Element> Job<'a, T> {
    /// Makes operands of two vectors, and gives the length that they must share.
    fn pair(&mut self, x: Loan<'a>, y: Loan<'a>) -> Result<(i64, Pointer, Pointer)> {
        let ((x, len), (y, other)) = (self.borrow(x), self.borrow(y));
        require!(
            len == other,
            "{}: `x` has {len} elements and `y` has {other}; take a view of the longer",
            self.name
        );
        Ok((len, x, y))
    }

    /// Sets `out` to what `call` writes to its last argument, or to 0 if there are no `terms`.
    ///
    /// # Safety
    /// As for [`Job::call`], and `call` may write one `U` there.
    unsafe fn reduce<U: Pod>(
        &mut self,
        terms: i64,
        out: &'a mut impl Destination<U>,
        call: impl Fn(&Api, Call, Pointer) -> Status + Send + Sync + 'static,
    ) -> Result<()> {
        let (out, len) = self.borrow(Loan::set_all(out));
        require!(len == 1, "{}: `out` has {len} elements; take a view of one", self.name);
        // SAFETY: the caller vouches for the call, and `out` is an operand.
        unsafe {
            self.call(move |api: &Api, on| match terms {
                0 => (api.copy)(on, out, Pointer::NULL, size_of::<U>()),
                _ => call(api, on, out),
            })
        }
    }
}
