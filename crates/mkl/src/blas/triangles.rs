//! Routines that use one triangle of a matrix.

use super::Matrix;
use crate::element::Element;
use crate::element::sealed::Parts;
use crate::job::Job;
use crate::require;
use crate::sys::{self, Api, Scalar};
use oneapi_rs::Result;
use oneapi_rs::compute::Target;
use oneapi_rs::prelude::*;

/// A triangle of a matrix as the call sees it, with the diagonal. So the lower one of a
/// [transpose](Matrix::transposed) is the upper one of the matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Triangle {
    /// On and below the diagonal.
    Lower,
    /// On and above the diagonal.
    Upper,
}

/// Where the triangular matrix of [`trsm`] stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// `a * x = alpha * b`
    Left,
    /// `x * a = alpha * b`
    Right,
}

/// The diagonal of a triangular matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Diagonal {
    /// It is read from memory.
    Stored,
    /// It counts as all ones, and is not read.
    Unit,
}

/// Solves `a * x = alpha * b`, or `x * a = alpha * b`, and replaces `b` with `x`. Only `triangle` of `a` is read.
///
/// # Errors
/// `InvalidArgument` unless `a` is square and matches that side of `b`. The command fails with
/// [`Singular`](oneapi_rs::Error::Singular), and leaves `b` as it was, if the diagonal holds a zero.
pub fn trsm<T: Element, D: Target>(
    target: &D,
    side: Side,
    triangle: Triangle,
    diagonal: Diagonal,
    alpha: T,
    a: Matrix<&impl Source<T>>,
    b: Matrix<&mut impl Destination<T>>,
) -> Result<D::Output> {
    let (order, sides, left) = (a.order("trsm", "a")?, b.sides("trsm", "b")?, side == Side::Left);
    let (matching, unit) = if left { (sides.0, "rows") } else { (sides.1, "columns") };
    require!(
        order == matching,
        "trsm: `a` is {order}×{order} and `b` is {sides}, but `b` must have {order} {unit}"
    );
    let mut job = Job::new(target, "trsm");
    let (a, b) = (job.read("a", a)?, job.write("b", b, true)?);
    if !b.is_empty() {
        // SAFETY: both are operands, and their shapes agree.
        unsafe {
            if diagonal == Diagonal::Stored {
                job.require_regular("a", a)?;
            }
            job.solve_triangle(
                left,
                triangle == Triangle::Lower,
                diagonal,
                alpha.scalar(),
                [a, b],
            )?;
        }
    }
    job.submit(target)
}

/// `c = alpha * a * aᵀ + beta * c`. Only `triangle` of `c` is read and written.
///
/// # Errors
/// `InvalidArgument` unless `c` is square, with as many rows as `a`.
pub fn syrk<T: Element, D: Target>(
    target: &D,
    triangle: Triangle,
    alpha: T,
    a: Matrix<&impl Source<T>>,
    beta: T,
    c: Matrix<&mut impl Destination<T>>,
) -> Result<D::Output> {
    rank_k(Job::new(target, "syrk"), false, triangle, [alpha, beta].map(T::scalar), a, c)?
        .submit(target)
}

/// [`syrk`] with the adjoint in place of the transpose, which makes `c` Hermitian.
///
/// # Errors
/// As for `syrk`.
pub fn herk<T: Element, D: Target>(
    target: &D,
    triangle: Triangle,
    alpha: T::Real,
    a: Matrix<&impl Source<T>>,
    beta: T::Real,
    c: Matrix<&mut impl Destination<T>>,
) -> Result<D::Output> {
    let factors = [alpha, beta].map(Parts::scalar);
    rank_k(Job::new(target, "herk"), T::IS_COMPLEX, triangle, factors, a, c)?.submit(target)
}

fn rank_k<'a, T: Element>(
    mut job: Job<'a, T>,
    hermitian: bool,
    triangle: Triangle,
    [alpha, beta]: [Scalar; 2],
    a: Matrix<&'a impl Source<T>>,
    c: Matrix<&'a mut impl Destination<T>>,
) -> Result<Job<'a, T>> {
    let (name, sides, order) = (job.name, a.sides(job.name, "a")?, c.order(job.name, "c")?);
    require!(
        sides.0 == order,
        "{name}: `a` is {sides} and `c` is {order}×{order}, but they must have as many rows"
    );
    let (mut a, mut c, mut lower) =
        (job.read("a", a)?, job.write("c", c, true)?, triangle == Triangle::Lower);
    if c.by_rows {
        // The transpose of a Hermitian matrix is its conjugate.
        (c, lower, a.conjugate) = (c.transposed(), !lower, a.conjugate ^ hermitian);
    }
    if !c.is_empty() {
        // SAFETY: both are operands, and their shapes agree.
        unsafe {
            // herk conjugates exactly where it transposes, and syrk never.
            if a.conjugate != (hermitian && a.by_rows) {
                a = job.flipped(a, 1, hermitian && !a.by_rows)?;
            }
            job.call(move |api: &Api, on| (api.rank_k)(on, hermitian, lower, alpha, &a, beta, &c))?;
        }
    }
    Ok(job)
}

impl<T: Element> Job<'_, T> {
    /// Adds a trsm.
    ///
    /// # Safety
    /// Both must be operands that are not empty and whose shapes agree, and `b` must be writable.
    pub(crate) unsafe fn solve_triangle(
        &mut self,
        left: bool,
        lower: bool,
        diagonal: Diagonal,
        alpha: Scalar,
        [a, b]: [sys::Matrix; 2],
    ) -> Result<()> {
        // The shim writes by columns, so it may have to solve the transposed system.
        let (left, lower, unit) = (left ^ b.by_rows, lower ^ b.by_rows, diagonal == Diagonal::Unit);
        let [a, b] = if b.by_rows { [a, b].map(sys::Matrix::transposed) } else { [a, b] };
        // SAFETY: the caller's duty is the same.
        unsafe {
            let a = self.for_blas(a, 1)?;
            self.call(move |api: &Api, on| (api.trsm)(on, left, lower, unit, alpha, &a, &b))
        }
    }
}
