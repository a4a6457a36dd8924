//! Cholesky's factorisation.

use super::{check_rows, place_of};
use crate::blas::{Diagonal, Matrix, Triangle};
use crate::element::{Element, ONE};
use crate::job::Job;
use crate::sys;
use oneapi_rs::__private::singular;
use oneapi_rs::Result;
use oneapi_rs::compute::Target;
use oneapi_rs::prelude::*;

/// Factors the symmetric or Hermitian, positive definite `a` into L·Lᴴ, or with the upper triangle into Uᴴ·U:
/// potrf. Only `triangle` is read, and the factor replaces it.
///
/// # Errors
/// `InvalidArgument` unless `a` is square. The command fails with [`Singular`](oneapi_rs::Error::Singular) if it
/// is not positive definite.
pub fn cholesky<T: Element, D: Target>(
    target: &D,
    triangle: Triangle,
    a: Matrix<&mut impl Destination<T>>,
) -> Result<D::Output> {
    a.order("cholesky", "a")?;
    let (mut job, lower) = (Job::new(target, "cholesky"), triangle == Triangle::Lower);
    let a = job.write("a", a, true)?;
    let explain = |info| {
        let index = place_of(info)?;
        let message = format!(
            "cholesky: the matrix is not positive definite: its leading {info}×{info} block, which ends at row {index}, \
             is the first that is not"
        );
        Some(singular(message, index))
    };
    if !a.is_empty() {
        // SAFETY: it is a writable, square operand.
        unsafe {
            job.routine(explain, move |lapack, on, work| (lapack.potrf)(on, work, lower, &a))
        }?;
    }
    job.submit(target)
}

/// Solves `a * x = b` for each column of `b`, from what [`cholesky`] made of `a`, and replaces `b` with `x`.
///
/// # Errors
/// `InvalidArgument` unless `factor` is square, with as many rows as `b`. The command fails with
/// [`Singular`](oneapi_rs::Error::Singular) if its diagonal holds a zero.
pub fn cholesky_solve<T: Element, D: Target>(
    target: &D,
    triangle: Triangle,
    factor: Matrix<&impl Source<T>>,
    b: Matrix<&mut impl Destination<T>>,
) -> Result<D::Output> {
    let name = "cholesky_solve";
    check_rows(name, factor.order(name, "factor")?, b.sides(name, "b")?)?;
    let mut job = Job::new(target, name);
    let (a, b) = (job.read("factor", factor)?, job.write("b", b, true)?);
    let adjoint = sys::Matrix { conjugate: a.conjugate ^ T::IS_COMPLEX, ..a.transposed() };
    let [lower, upper] = if triangle == Triangle::Lower { [a, adjoint] } else { [adjoint, a] };
    if !b.is_empty() {
        // SAFETY: both are operands, and their shapes agree.
        unsafe {
            job.require_regular("factor", a)?;
            job.solve_triangle(true, true, Diagonal::Stored, ONE, [lower, b])?;
            job.solve_triangle(true, false, Diagonal::Stored, ONE, [upper, b])?;
        }
    }
    job.submit(target)
}
