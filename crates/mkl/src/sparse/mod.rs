//! Sparse matrices, times vectors and dense matrices.
//!
//! ```no_run
//! use oneapi_rs::prelude::*;
//! use oneapi_rs_mkl::sparse::{self, Csr};
//!
//! let queue = Queue::try_new()?;
//! // 1 0 2
//! // 0 3 0
//! let a = Csr::new(&queue, 2, 3, &[0, 2, 3], &[0, 2, 1], &[1.0_f32, 2.0, 3.0])?;
//! let (x, mut y) = (queue.upload(&[1.0, 10.0, 100.0])?, queue.alloc_filled(2, 0.0)?);
//! sparse::gemv(&queue, 1.0, &a, &x, 0.0, &mut y)?;
//! assert_eq!(queue.download(&y)?.wait()?, [201.0, 30.0]);
//! # Ok::<(), Error>(())
//! ```

mod csr;

pub use csr::Csr;

use crate::blas::Matrix;
use crate::element::{Element, ZERO};
use crate::job::Job;
use crate::require;
use crate::sys::{self, Pointer, Scalar};
use oneapi_rs::Result;
use oneapi_rs::compute::Target;
use oneapi_rs::prelude::*;

/// `y = alpha * a * x + beta * y`.
///
/// # Errors
/// `InvalidArgument` unless `x` has an element for each column of `a` and `y` for each row, or if `a` is on another
/// device.
pub fn gemv<T: Element, D: Target>(
    target: &D,
    alpha: T,
    a: &Csr<T>,
    x: &impl Source<T>,
    beta: T,
    y: &mut impl Destination<T>,
) -> Result<D::Output> {
    let (mut job, alpha, beta) = (Job::new(target, "sparse gemv"), alpha.scalar(), beta.scalar());
    let ([x, y], transposed) = (job.vectors(a.sides(), x, y, beta)?, a.transposed);
    // SAFETY: the vectors are operands, as long as the matrix's sides.
    unsafe {
        if a.is_zero() {
            scale(&mut job, beta, y)
        } else {
            a.add_to(&mut job, move |sparse, on, a| {
                (sparse.csr_gemv)(on, alpha, a, transposed, x.data, beta, y.data)
            })
        }
    }?;
    job.submit(target)
}

/// `c = alpha * a * b + beta * c`. `b` is copied first if its layout is not that of `c`.
///
/// # Errors
/// `InvalidArgument` unless the matrices are m×k, k×n and m×n, or if `a` is on another device.
pub fn gemm<T: Element, D: Target>(
    target: &D,
    alpha: T,
    a: &Csr<T>,
    b: Matrix<&impl Source<T>>,
    beta: T,
    c: Matrix<&mut impl Destination<T>>,
) -> Result<D::Output> {
    let (mut job, alpha, beta) = (Job::new(target, "sparse gemm"), alpha.scalar(), beta.scalar());
    let (left, right, out) = (a.sides(), b.sides(job.name, "b")?, c.sides(job.name, "c")?);
    require!(
        (left.0, left.1, right.1) == (out.0, right.0, out.1),
        "sparse gemm: `a` is {left}, `b` is {right} and `c` is {out}, but they must be m×k, k×n and m×n"
    );
    let (b, c, transposed) = (job.read("b", b)?, job.write("c", c, beta != ZERO)?, a.transposed);
    // SAFETY: both are operands, and the shapes agree.
    unsafe {
        if a.is_zero() || c.is_empty() {
            scale(&mut job, beta, c)
        } else if !(a.reaches(b) && a.reaches(c)) {
            // A column is no longer than a side of `a`.
            let (b, c) = (job.plain(b, false)?, job.by_columns(c, beta != ZERO)?);
            let column = |matrix: sys::Matrix, index| {
                Pointer(matrix.data.0.cast::<T>().add((index * matrix.leading) as usize).cast())
            };
            a.add_to(&mut job, move |sparse, on, a| {
                let product = |index| {
                    (sparse.csr_gemv)(
                        on,
                        alpha,
                        a,
                        transposed,
                        column(b, index),
                        beta,
                        column(c, index),
                    )
                };
                (0..c.columns)
                    .map(product)
                    .find(|status| !status.is_null())
                    .unwrap_or(std::ptr::null())
            })
        } else {
            let b = job.plain(b, c.by_rows)?;
            a.add_to(&mut job, move |sparse, on, a| {
                (sparse.csr_gemm)(on, alpha, a, transposed, &b, beta, &c)
            })
        }
    }?;
    job.submit(target)
}

/// Adds `c = beta * c`, as a product over no terms.
///
/// # Safety
/// `c` must be a writable operand.
unsafe fn scale<T: Element>(job: &mut Job<'_, T>, beta: Scalar, c: sys::Matrix) -> Result<()> {
    if c.is_empty() {
        return Ok(());
    }
    // SAFETY: the factors are empty.
    unsafe {
        job.multiply(
            ZERO,
            [sys::Matrix { columns: 0, ..c }, sys::Matrix { rows: 0, ..c }, c],
            beta,
            1,
        )
    }
}
