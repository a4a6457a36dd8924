//! QR by Householder reflections, and least squares.

use super::check_rows;
use crate::blas::{Diagonal, Matrix, Sides};
use crate::element::{Element, ONE};
use crate::job::Job;
use crate::{require, sys};
use oneapi_rs::__private::Loan;
use oneapi_rs::Result;
use oneapi_rs::compute::Target;
use oneapi_rs::prelude::*;

/// Factors the m×n `a` into Q·R: geqrf. R replaces the upper triangle of `a`. The rest of `a`, and the min(m, n)
/// elements of `tau`, hold the reflections that make Q.
///
/// # Errors
/// `InvalidArgument` if `tau` has another length.
pub fn qr<T: Element, D: Target>(
    target: &D,
    a: Matrix<&mut impl Destination<T>>,
    tau: &mut impl Destination<T>,
) -> Result<D::Output> {
    let (Sides(rows, columns), mut job) = (a.sides("qr", "a")?, Job::new(target, "qr"));
    let (a, tau) =
        (job.write("a", a, true)?, job.vector("tau", Loan::set_all(tau), rows.min(columns))?);
    if !a.is_empty() {
        // SAFETY: both are writable operands, and `tau` has an element for each reflection.
        unsafe {
            let a = job.by_columns(a, true)?;
            job.routine(|_| None, move |lapack, on, work| (lapack.geqrf)(on, work, &a, tau))?;
        }
    }
    job.submit(target)
}

/// Replaces what [`qr`] made of an m×n matrix, where m ≥ n, with the first n columns of Q: orgqr or ungqr.
///
/// # Errors
/// `InvalidArgument` if m < n, or unless `tau` has n elements.
pub fn qr_q<T: Element, D: Target>(
    target: &D,
    factors: Matrix<&mut impl Destination<T>>,
    tau: &impl Source<T>,
) -> Result<D::Output> {
    let (Sides(_, columns), mut job) = (tall("qr_q", &factors)?, Job::new(target, "qr_q"));
    let (a, tau) =
        (job.write("factors", factors, true)?, job.vector("tau", Loan::read(tau), columns)?);
    if !a.is_empty() {
        // SAFETY: both are operands, and `tau` has an element for each column.
        unsafe {
            let a = job.by_columns(a, true)?;
            job.routine(|_| None, move |lapack, on, work| (lapack.orgqr)(on, work, &a, tau))?;
        }
    }
    job.submit(target)
}

/// Finds the `x` that brings `a * x` nearest to each column of `b`, from what [`qr`] made of the m×n `a`, where
/// m ≥ n. `x` replaces the first n rows of `b`, and the other rows then have the residual's norm.
///
/// `factors` ends as it was, but LAPACK may change its diagonal meanwhile, so it is borrowed mutably.
///
/// # Errors
/// `InvalidArgument` if m < n, or unless `tau` has n elements and `b` m rows. The command fails with
/// [`Singular`](oneapi_rs::Error::Singular) if R's diagonal holds a zero.
pub fn qr_solve<T: Element, D: Target>(
    target: &D,
    factors: Matrix<&mut impl Destination<T>>,
    tau: &impl Source<T>,
    b: Matrix<&mut impl Destination<T>>,
) -> Result<D::Output> {
    let (Sides(rows, columns), mut job) =
        (tall("qr_solve", &factors)?, Job::new(target, "qr_solve"));
    check_rows("qr_solve", rows, b.sides("qr_solve", "b")?)?;
    let (a, b) = (job.write("factors", factors, true)?, job.write("b", b, true)?);
    let tau = job.vector("tau", Loan::read(tau), columns)?;
    if !(a.is_empty() || b.is_empty()) {
        // SAFETY: all are operands whose shapes agree, and R and `x` are the first rows of two of them.
        unsafe {
            job.require_regular("factors", a)?;
            let (a, b) = (job.plain(a, false)?, job.by_columns(b, true)?);
            job.routine(|_| None, move |lapack, on, work| (lapack.ormqr)(on, work, &a, tau, &b))?;
            let square = [a, b].map(|matrix| sys::Matrix { rows: a.columns, ..matrix });
            job.solve_triangle(true, false, Diagonal::Stored, ONE, square)?;
        }
    }
    job.submit(target)
}

fn tall<M>(call: &str, factors: &Matrix<M>) -> Result<Sides> {
    let sides = factors.sides(call, "factors")?;
    require!(
        sides.0 >= sides.1,
        "{call}: `factors` is {sides}, but must have at least as many rows as columns"
    );
    Ok(sides)
}
