//! Products of matrices and vectors.

mod matrix;

pub use matrix::Matrix;

use crate::float::{Float, is_double};
use crate::require;
use crate::submit::submit;
use crate::sys::{Api, Pointer, Status};
use oneapi_rs::__private::{Loan, map_pending};
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::ptr::null;

/// `c = alpha * a * b + beta * c`. Each matrix has its own layout.
///
/// If `c` is a [batch](Matrix::batch), `a` and `b` are each a batch of as many, or one matrix that
/// serves for all.
pub fn gemm<T: Float>(
    queue: &Queue,
    alpha: T,
    a: Matrix<&impl Source<T>>,
    b: Matrix<&impl Source<T>>,
    beta: T,
    c: Matrix<&mut impl Destination<T>>,
) -> Result<Event> {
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
    let set = out.rows.saturating_mul(out.columns).saturating_mul(out.count);
    let c = Loan::set(c.memory, if beta.into() == 0.0 { set } else { 0 });
    let operands = [Loan::read(a.memory), Loan::read(b.memory), c];
    let a = left.place("gemm: `a`", &operands[0])?;
    let b = right.place("gemm: `b`", &operands[1])?;
    let c = out.place("gemm: `c`", &operands[2])?;
    // The shim writes by columns, and the transpose of `a * b` is that of `b` times that of `a`.
    let [a, b, c] = if c.by_rows { [b, a, c].map(|m| m.transposed()) } else { [a, b, c] };
    let (alpha, beta, count) = (alpha.into(), beta.into(), out.count as i64);
    // SAFETY: the shapes agree, and each matrix lies within its operand.
    unsafe {
        submit::<T>(queue, "run gemm", operands, |api, queue| match out.is_empty() {
            true => null(),
            false => (api.gemm)(queue, is_double::<T>(), alpha, &a, &b, beta, &c, count),
        })
    }
}

/// `y = alpha * a * x + beta * y`.
pub fn gemv<T: Float>(
    queue: &Queue,
    alpha: T,
    a: Matrix<&impl Source<T>>,
    x: &impl Source<T>,
    beta: T,
    y: &mut impl Destination<T>,
) -> Result<Event> {
    let (geometry, x_len, y_len) = (a.geometry, Loan::read(x).len(), Loan::read(y).len());
    require!(
        geometry.count == 1,
        "gemv: `a` is a batch of {}; use gemm for batches",
        geometry.count
    );
    require!(
        (geometry.rows, geometry.columns) == (y_len, x_len),
        "gemv: `a` is {}×{}, so `x` must have {1} elements and `y` {0}, but they have {x_len} and \
         {y_len}",
        geometry.rows,
        geometry.columns
    );
    let matrix = geometry.place("gemv: `a`", &Loan::read(a.memory))?;
    if geometry.is_empty() {
        // BLAS's gemv would return without scaling `y`.
        let (x, y) = (Matrix::column_major(x, x_len, 1), Matrix::column_major(y, y_len, 1));
        return gemm(queue, alpha, a, x, beta, y);
    }
    let y = if beta.into() == 0.0 { Loan::set_all(y) } else { Loan::write(y) };
    let operands = [Loan::read(a.memory), Loan::read(x), y];
    let [_, x, y] = operands.each_ref().map(Loan::pointer);
    // SAFETY: the matrix lies within its operand, and the vectors are as long as its sides.
    unsafe {
        submit::<T>(queue, "run gemv", operands, |api, queue| {
            (api.gemv)(queue, is_double::<T>(), alpha.into(), &matrix, x, beta.into(), y)
        })
    }
}

/// `y = alpha * x + y`.
pub fn axpy<T: Float>(
    queue: &Queue,
    alpha: T,
    x: &impl Source<T>,
    y: &mut impl Destination<T>,
) -> Result<Event> {
    let operands = [Loan::read(x), Loan::write(y)];
    let len = common_len("axpy", &operands)?;
    let [x, y] = operands.each_ref().map(Loan::pointer);
    // SAFETY: both operands have `len` elements.
    unsafe {
        submit::<T>(queue, "run axpy", operands, |api, queue| match len {
            0 => null(),
            _ => (api.axpy)(queue, is_double::<T>(), len, alpha.into(), x, y),
        })
    }
}

/// The dot product of `x` and `y`.
pub fn dot<T: Float>(queue: &Queue, x: &impl Source<T>, y: &impl Source<T>) -> Result<Pending<T>> {
    let operands = [Loan::read(x), Loan::read(y)];
    let len = common_len("dot", &operands)?;
    let [x, y] = operands.each_ref().map(Loan::pointer);
    // SAFETY: both operands have `len` elements.
    unsafe {
        reduce(queue, "run dot", operands, |api, queue, out| {
            (api.dot)(queue, is_double::<T>(), len, x, y, out)
        })
    }
}

/// The Euclidean norm of `x`.
pub fn nrm2<T: Float>(queue: &Queue, x: &impl Source<T>) -> Result<Pending<T>> {
    let operand = Loan::read(x);
    let (len, x) = (operand.len() as i64, operand.pointer());
    // SAFETY: the operand has `len` elements.
    unsafe {
        reduce(queue, "run nrm2", [operand], |api, queue, out| {
            (api.nrm2)(queue, is_double::<T>(), len, x, out)
        })
    }
}

fn common_len(name: &str, operands: &[Loan<'_>; 2]) -> Result<i64> {
    let [x, y] = operands.each_ref().map(Loan::len);
    require!(x == y, "{name}: `x` has {x} elements and `y` has {y}; take a view of the longer");
    Ok(x as i64)
}

/// The value that `call` writes to its last argument, or 0 if the operands are empty.
///
/// # Safety
/// As for [`submit`], and `call` may write one `T` there.
unsafe fn reduce<T: Float, const N: usize>(
    queue: &Queue,
    action: &str,
    operands: [Loan<'_>; N],
    call: impl FnOnce(&Api, Pointer, Pointer) -> Status,
) -> Result<Pending<T>> {
    let mut value = queue.alloc_filled(1, T::zeroed())?;
    let result = Loan::write(&mut value);
    let (out, empty) = (result.pointer(), operands[0].len() == 0);
    // SAFETY: the caller vouches for the operands, and the result is one more.
    unsafe {
        submit::<T>(queue, action, (operands, result), |api, queue| match empty {
            true => null(),
            false => call(api, queue, out),
        })
    }?;
    Ok(map_pending(queue.download(&value)?, |values| values[0]))
}
