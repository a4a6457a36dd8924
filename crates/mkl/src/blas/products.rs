//! General products.

use super::Matrix;
use crate::element::{Element, ZERO};
use crate::job::Job;
use crate::require;
use crate::sys::{self, Api, Scalar};
use oneapi_rs::__private::Loan;
use oneapi_rs::Result;
use oneapi_rs::compute::Target;
use oneapi_rs::prelude::*;

/// `c = alpha * a * b + beta * c`. Each matrix has its own layout.
///
/// If `c` is a [batch](Matrix::batch), `a` and `b` are each a batch of as many, or one matrix that
/// serves for all.
///
/// ```no_run
/// # use oneapi_rs::prelude::*;
/// # use oneapi_rs_mkl::blas::{self, Matrix};
/// # let queue = Queue::try_new()?;
/// let (a, mut c) = (queue.upload(&[1.0_f32, 2.0])?, queue.alloc_filled(4, 0.0)?);
/// let column = Matrix::row_major(&a, 2, 1);
/// blas::gemm(&queue, 1.0, column, column.transposed(), 0.0, Matrix::row_major(&mut c, 2, 2))?;
/// assert_eq!(queue.download(&c)?.wait()?, [1.0, 2.0, 2.0, 4.0]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// `InvalidArgument` unless the matrices are m×k, k×n and m×n, in batches that agree.
pub fn gemm<T: Element>(
    queue: &Queue,
    alpha: T,
    a: Matrix<&impl Source<T>>,
    b: Matrix<&impl Source<T>>,
    beta: T,
    c: Matrix<&mut impl Destination<T>>,
) -> Result<Event> {
    gemm_on(queue, alpha, a, b, beta, c)
}

/// [`gemm`] on a queue or a recorder.
///
/// # Errors
/// As for `gemm`.
pub fn gemm_on<T: Element, D: Target>(
    target: &D,
    alpha: T,
    a: Matrix<&impl Source<T>>,
    b: Matrix<&impl Source<T>>,
    beta: T,
    c: Matrix<&mut impl Destination<T>>,
) -> Result<D::Output> {
    let (left, right, out) = (a.geometry, b.geometry, c.geometry);
    require!(
        (left.rows, left.columns, right.columns) == (out.rows, right.rows, out.columns),
        "gemm: `a` is {}×{}, `b` is {}×{} and `c` is {}×{}, but they must be m×k, k×n and m×n",
        left.rows,
        left.columns,
        right.rows,
        right.columns,
        out.rows,
        out.columns
    );
    for (name, count) in [("a", left.count), ("b", right.count)] {
        require!(
            count == 1 || count == out.count,
            "gemm: `{name}` is a batch of {count} and `c` of {}; give it as many, or one for all",
            out.count
        );
    }
    let (mut job, beta) = (Job::new(target, "gemm"), beta.scalar());
    let matrices = [job.read("a", a)?, job.read("b", b)?, job.write("c", c, beta != ZERO)?];
    if !out.is_empty() {
        // SAFETY: they are operands whose shapes agree.
        unsafe { job.multiply(alpha.scalar(), matrices, beta, out.count as i64) }?;
    }
    job.submit(target)
}

/// `y = alpha * a * x + beta * y`.
///
/// # Errors
/// `InvalidArgument` unless `x` has an element for each column of `a`, and `y` for each row.
pub fn gemv<T: Element>(
    queue: &Queue,
    alpha: T,
    a: Matrix<&impl Source<T>>,
    x: &impl Source<T>,
    beta: T,
    y: &mut impl Destination<T>,
) -> Result<Event> {
    gemv_on(queue, alpha, a, x, beta, y)
}

/// [`gemv`] on a queue or a recorder.
///
/// # Errors
/// As for `gemv`.
pub fn gemv_on<T: Element, D: Target>(
    target: &D,
    alpha: T,
    a: Matrix<&impl Source<T>>,
    x: &impl Source<T>,
    beta: T,
    y: &mut impl Destination<T>,
) -> Result<D::Output> {
    let (mut job, alpha, beta) = (Job::new(target, "gemv"), alpha.scalar(), beta.scalar());
    let [x, y] = job.vectors(a.sides("gemv", "a")?, x, y, beta)?;
    let a = job.read("a", a)?;
    // SAFETY: all are operands, and the vectors are as long as the matrix's sides.
    unsafe {
        // BLAS's gemv does not scale `y` if `x` is empty, and cannot conjugate without transposing.
        if !(a.is_empty() || a.conjugate && !a.by_rows) {
            job.call(move |api: &Api, on| (api.gemv)(on, alpha, &a, x.data, beta, y.data))?;
        } else if !y.is_empty() {
            job.multiply(alpha, [a, x, sys::Matrix { by_rows: true, leading: 1, ..y }], beta, 1)?;
        }
    }
    job.submit(target)
}

impl<'a, T: Element> Job<'a, T> {
    /// Makes operands of the vectors of `y = a * x + beta * y`, as columns.
    pub(crate) fn vectors(
        &mut self,
        a: super::Sides,
        x: &'a impl Source<T>,
        y: &'a mut impl Destination<T>,
        beta: Scalar,
    ) -> Result<[sys::Matrix; 2]> {
        let (x, y) = (Loan::read(x), if beta == ZERO { Loan::set_all(y) } else { Loan::write(y) });
        require!(
            (a.0, a.1) == (y.len(), x.len()),
            "{}: `a` is {a}, so `x` must have {} elements and `y` {}, but they have {} and {}",
            self.name,
            a.1,
            a.0,
            x.len(),
            y.len()
        );
        Ok([x, y]
            .map(|vector| self.borrow(vector))
            .map(|(data, len)| sys::Matrix::column(data, len)))
    }

    /// Adds a gemm of `count` matrices.
    ///
    /// # Safety
    /// The shapes must agree, and each that is not empty must be an operand. `c` must be writable and not
    /// empty, and each with a stride must hold `count`.
    pub(crate) unsafe fn multiply(
        &mut self,
        alpha: Scalar,
        [a, b, c]: [sys::Matrix; 3],
        beta: Scalar,
        count: i64,
    ) -> Result<()> {
        // The shim writes by columns, and the transpose of `a * b` is that of `b` times that of `a`.
        let [a, b, c] = if c.by_rows { [b, a, c].map(sys::Matrix::transposed) } else { [a, b, c] };
        let count_of = |matrix: sys::Matrix| if matrix.stride == 0 { 1 } else { count };
        // SAFETY: the caller's duty is the same.
        unsafe {
            let (a, b) = (self.for_blas(a, count_of(a))?, self.for_blas(b, count_of(b))?);
            self.call(move |api: &Api, on| (api.gemm)(on, alpha, &a, &b, beta, &c, count))
        }
    }
}
