//! Eigenvalues and singular values.

use crate::blas::{Matrix, Sides, Triangle};
use crate::element::Element;
use crate::job::Job;
use crate::require;
use crate::sys::{self, Pointer};
use oneapi_rs::__private::{Loan, runtime};
use oneapi_rs::Result;
use oneapi_rs::compute::Target;
use oneapi_rs::prelude::*;

/// The eigenvalues of the symmetric or Hermitian `a`, from the least on: syevd or heevd. Only `triangle` is read.
/// The columns of `a` are replaced with the eigenvectors.
///
/// # Errors
/// `InvalidArgument` unless `a` is square, with a row for each of `values`. The command fails with `InvalidArgument` if
/// `a` holds a NaN or an infinity, and with `Runtime` if the iteration does not converge.
pub fn symmetric_eigen<T: Element, D: Target>(
    target: &D,
    triangle: Triangle,
    a: Matrix<&mut impl Destination<T>>,
    values: &mut impl Destination<T::Real>,
) -> Result<D::Output> {
    eigen(Job::new(target, "symmetric_eigen"), true, triangle, a, values)?.submit(target)
}

/// [`symmetric_eigen`] without the vectors, which is faster. `a` is overwritten.
///
/// # Errors
/// As for `symmetric_eigen`.
pub fn symmetric_eigenvalues<T: Element, D: Target>(
    target: &D,
    triangle: Triangle,
    a: Matrix<&mut impl Destination<T>>,
    values: &mut impl Destination<T::Real>,
) -> Result<D::Output> {
    eigen(Job::new(target, "symmetric_eigenvalues"), false, triangle, a, values)?.submit(target)
}

fn eigen<'a, T: Element>(
    mut job: Job<'a, T>,
    vectors: bool,
    triangle: Triangle,
    a: Matrix<&'a mut impl Destination<T>>,
    values: &'a mut impl Destination<T::Real>,
) -> Result<Job<'a, T>> {
    let values = job.vector("values", Loan::set_all(values), a.order(job.name, "a")?)?;
    let (a, lower) = (job.write("a", a, true)?, triangle == Triangle::Lower);
    if !a.is_empty() {
        // SAFETY: both are writable operands of one order.
        unsafe {
            let a = job.by_columns(a, true)?;
            job.require_finite(a, Some(lower))?;
            job.routine(diverged, move |lapack, on, work| {
                (lapack.syevd)(on, work, vectors, lower, &a, values)
            })?;
        }
    }
    Ok(job)
}

/// Factors the m×n `a` into `u` times a diagonal of `values` times `vt`: gesvd. With k = min(m, n), there are k
/// values, from the greatest on, `u` is m×k and `vt` is k×n. `a` is overwritten.
///
/// # Errors
/// `InvalidArgument` for other shapes. The command fails with `InvalidArgument` if `a` holds a NaN or an infinity, and
/// with `Runtime` if the iteration does not converge.
pub fn svd<T: Element, D: Target>(
    target: &D,
    a: Matrix<&mut impl Destination<T>>,
    values: &mut impl Destination<T::Real>,
    u: Matrix<&mut impl Destination<T>>,
    vt: Matrix<&mut impl Destination<T>>,
) -> Result<D::Output> {
    let (sides, left, right) = (a.sides("svd", "a")?, u.sides("svd", "u")?, vt.sides("svd", "vt")?);
    let rank = sides.0.min(sides.1);
    let wanted = [Sides(sides.0, rank), Sides(rank, sides.1)];
    require!(
        [left, right] == wanted,
        "svd: `a` is {sides}, so `u` must be {} and `vt` {}, but they are {left} and {right}",
        wanted[0],
        wanted[1]
    );
    let mut job = Job::new(target, "svd");
    let vectors = [job.write("u", u, false)?, job.write("vt", vt, false)?];
    // SAFETY: both are writable operands of those shapes.
    unsafe { decompose(job, a, values, Some(vectors)) }?.submit(target)
}

/// [`svd`] without the vectors, which is faster. `a` is overwritten.
///
/// # Errors
/// As for `svd`.
pub fn singular_values<T: Element, D: Target>(
    target: &D,
    a: Matrix<&mut impl Destination<T>>,
    values: &mut impl Destination<T::Real>,
) -> Result<D::Output> {
    // SAFETY: there are no vectors.
    unsafe { decompose(Job::new(target, "singular_values"), a, values, None) }?.submit(target)
}

/// # Safety
/// `vectors` must be writable operands with the shapes of [`svd`].
unsafe fn decompose<'a, T: Element>(
    mut job: Job<'a, T>,
    a: Matrix<&'a mut impl Destination<T>>,
    values: &'a mut impl Destination<T::Real>,
    vectors: Option<[sys::Matrix; 2]>,
) -> Result<Job<'a, T>> {
    let Sides(rows, columns) = a.sides(job.name, "a")?;
    let (a, values) =
        (job.write("a", a, true)?, job.vector("values", Loan::set_all(values), rows.min(columns))?);
    if !a.is_empty() {
        // SAFETY: all are writable operands whose shapes agree, and gesvd sets all of `u` and `vt`.
        unsafe {
            let (a, wanted) = (job.plain(a, false)?, vectors.is_some());
            job.require_finite(a, None)?;
            let [u, vt] = match vectors {
                Some([u, vt]) => [job.by_columns(u, false)?, job.by_columns(vt, false)?],
                None => [sys::Matrix::column(Pointer::NULL, 0); 2],
            };
            job.routine(diverged, move |lapack, on, work| {
                (lapack.gesvd)(on, work, wanted, &a, values, &u, &vt)
            })?;
        }
    }
    Ok(job)
}

fn diverged(info: i64) -> Option<Error> {
    (info > 0).then(|| runtime(format!("the iteration for eigenvalues or singular values did not converge (LAPACK's info is {info})")))
}
