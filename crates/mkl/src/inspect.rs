//! Checks of a matrix's elements, for what oneMKL would not report. They run as stages of a job.

use crate::element::{Element, ZERO};
use crate::job::{Job, table};
use crate::sys::{self, Api, Call, Pointer, Scalar, Status};
use oneapi_rs::__private::{call_shim, invalid_argument, singular};
use oneapi_rs::{Error, Result};

impl<T: Element> Job<'_, T> {
    /// Has the job fail here if the diagonal of `matrix` holds a zero, by which BLAS would divide.
    ///
    /// # Safety
    /// It must be an operand that is not empty.
    pub(crate) unsafe fn require_regular(
        &mut self,
        name: &'static str,
        matrix: sys::Matrix,
    ) -> Result<()> {
        let (job, len) = (self.name, matrix.rows.min(matrix.columns));
        let scratch = self.scratch::<T>(len)?;
        let refuse = move |index| {
            singular(
                format!("{job}: `{name}` is singular: element {index} of its diagonal is zero"),
                index,
            )
        };
        // SAFETY: the scratch memory is as long as the diagonal.
        unsafe {
            self.inspect(
                len,
                move |api, on, out| (api.diagonal)(on, &matrix, len, scratch, out),
                |value| value == ZERO,
                refuse,
            )
        }
    }

    /// Has the job fail here if `matrix`, or with `lower` one triangle of it, holds a NaN or an infinity. LAPACK
    /// can give finite eigenvalues and singular values for such a matrix.
    ///
    /// # Safety
    /// It must be an operand that is stored by columns and not empty, and with `lower` be square.
    pub(crate) unsafe fn require_finite(
        &mut self,
        matrix: sys::Matrix,
        lower: Option<bool>,
    ) -> Result<()> {
        let (job, scratch) = (self.name, self.scratch::<T>(matrix.rows + matrix.columns)?);
        let line = if lower.is_some() { "row or column" } else { "row" };
        let refuse = move |row| {
            invalid_argument(format!("{job}: {line} {row} of `a` holds a NaN or an infinity"))
        };
        let (symmetric, lower) = (lower.is_some(), lower == Some(true));
        // SAFETY: the scratch memory holds a vector for each side.
        let fetch = move |api: &Api, on, out| unsafe {
            (api.times_zero)(on, symmetric, lower, &matrix, scratch, out)
        };
        // SAFETY: the product has an element for each row.
        unsafe { self.inspect(matrix.rows, fetch, |value| value != ZERO, refuse) }
    }

    /// Adds a stage that refuses the first of the `len` values from `fetch` that `is_bad`.
    ///
    /// # Safety
    /// As for [`Job::call`], and `fetch` may write `len` elements at its last argument.
    unsafe fn inspect(
        &mut self,
        len: i64,
        fetch: impl Fn(&Api, Call, Pointer) -> Status + Send + Sync + 'static,
        is_bad: fn(Scalar) -> bool,
        refuse: impl Fn(usize) -> Error + Send + Sync + 'static,
    ) -> Result<()> {
        let api = table::<T, Api>(self.queue, self.name)?;
        // SAFETY: the caller's duty is the same.
        unsafe {
            self.stage(move |on| {
                let mut values = vec![T::zeroed(); len as usize];
                call_shim("check a matrix", || {
                    fetch(api, on, Pointer(values.as_mut_ptr().cast()))
                })?;
                let found = values.iter().position(|value| is_bad(value.scalar()));
                found.map_or(Ok(()), |index| Err(refuse(index)))
            })
        };
        Ok(())
    }
}
