//! oneMKL through `oneapi-rs-mkl`. `peers/mkl.cpp` makes the same calls on the same data. A task is a routine and
//! the order of its matrices, as in `lu-2048`.

use benches::{CALLS, Result, serve, time};
use oneapi_rs::prelude::*;
use oneapi_rs_mkl::Complex;
use oneapi_rs_mkl::blas::{self, Diagonal, Matrix, Side, Triangle::Lower};
use oneapi_rs_mkl::lapack::{self, Pivots};
use oneapi_rs_mkl::sparse::{self, Csr};

/// The columns of a right-hand side, and the entries in a sparse row.
const FEW: usize = 16;

/// Of a symmetric, positive definite matrix.
fn element(n: usize, row: usize, column: usize) -> f64 {
    (row * column % 17) as f64 / 16.0 + if row == column { n as f64 } else { 0.0 }
}

fn first<T: Pod>(queue: &Queue, buffer: &DeviceBuffer<T>) -> Result<T> {
    Ok(queue.download(&buffer.view(..1))?.wait()?[0])
}

fn check(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-9, "{found} is not {expected}");
}

fn dense(queue: &Queue, routine: &str, n: usize) -> Result<f64> {
    let host = Vec::from_iter((0..n * n).map(|at| element(n, at % n, at / n)));
    let sums = Vec::from_iter(host.chunks(n).map(|line| line.iter().sum::<f64>()));
    let (mut a, mut b, mut c) = (queue.upload(&host)?, queue.upload(&host)?, queue.upload(&host)?);
    let (mut x, mut values) = (queue.upload(&sums.repeat(FEW))?, queue.upload(&sums)?);
    let mut pivots = Pivots::new(queue, n)?;
    queue.wait()?;
    let seconds = time(1, |_| {
        fn square<M>(memory: M, n: usize) -> Matrix<M> {
            Matrix::column_major(memory, n, n)
        }
        let x = Matrix::column_major(&mut x, n, FEW);
        let last = match routine {
            "gemm" => blas::gemm(queue, 1.0, square(&a, n), square(&b, n), 0.0, square(&mut c, n)),
            "syrk" => blas::syrk(queue, Lower, 1.0, square(&a, n), 0.0, square(&mut c, n)),
            "trsm" => blas::trsm(
                queue,
                Side::Left,
                Lower,
                Diagonal::Stored,
                1.0,
                square(&a, n),
                square(&mut c, n),
            ),
            "lu" => {
                lapack::lu(queue, square(&mut a, n), &mut pivots)?;
                lapack::lu_solve(queue, square(&a, n), &pivots, x)
            }
            "cholesky" => {
                lapack::cholesky(queue, Lower, square(&mut a, n))?;
                lapack::cholesky_solve(queue, Lower, square(&a, n), x)
            }
            "qr" => {
                lapack::qr(queue, square(&mut a, n), &mut values)?;
                lapack::qr_solve(queue, square(&mut a, n), &values, x)
            }
            "eigen" => lapack::symmetric_eigen(queue, Lower, square(&mut a, n), &mut values),
            _ => lapack::svd(
                queue,
                square(&mut a, n),
                &mut values,
                square(&mut b, n),
                square(&mut c, n),
            ),
        };
        Ok(last?.wait()?)
    })?;
    match routine {
        "gemm" | "syrk" => check(first(queue, &c)?, (n * n) as f64),
        "trsm" => check(first(queue, &c)?, 1.0),
        "eigen" | "svd" => {
            check(queue.download(&values)?.wait()?.iter().sum(), host.iter().step_by(n + 1).sum())
        }
        _ => check(first(queue, &x)?, 1.0),
    }
    Ok(seconds)
}

fn complex(queue: &Queue, n: usize) -> Result<f64> {
    let (a, mut c) = (
        queue.upload(&vec![Complex::new(1.0, 2.0); n * n])?,
        queue.upload(&vec![Complex::ZERO; n * n])?,
    );
    let a = Matrix::column_major(&a, n, n);
    queue.wait()?;
    let seconds = time(1, |_| {
        Ok(blas::gemm(
            queue,
            Complex::ONE,
            a.adjoint(),
            a,
            Complex::ZERO,
            Matrix::column_major(&mut c, n, n),
        )?
        .wait()?)
    })?;
    check(first(queue, &c)?.re, 5.0 * n as f64);
    Ok(seconds)
}

fn sparse(queue: &Queue, n: usize, columns: usize) -> Result<f64> {
    let starts = Vec::from_iter((0..=n).map(|row| row * FEW));
    let indices =
        Vec::from_iter((0..n * FEW).map(|at| at % FEW * (n / FEW) + at / FEW * 7 % (n / FEW)));
    let a = Csr::new(queue, n, n, &starts, &indices, &vec![0.5; n * FEW])?;
    let (b, mut c) =
        (queue.upload(&vec![3.0; n * columns])?, queue.upload(&vec![0.0; n * columns])?);
    let mut product = |_| {
        let event = match columns {
            1 => sparse::gemv(queue, 1.0, &a, &b, 0.0, &mut c),
            _ => sparse::gemm(
                queue,
                1.0,
                &a,
                Matrix::row_major(&b, n, columns),
                0.0,
                Matrix::row_major(&mut c, n, columns),
            ),
        };
        Ok(event?.wait()?)
    };
    time(1, &mut product)?;
    let seconds = time(4, product)?;
    check(first(queue, &c)?, 1.5 * FEW as f64);
    Ok(seconds)
}

fn small(queue: &Queue, n: usize) -> Result<f64> {
    let (x, mut y) = (queue.upload(&vec![1.0; n])?, queue.upload(&vec![0.0; n])?);
    let seconds = time(CALLS, |_| Ok(blas::axpy(queue, 1.0, &x, &mut y)?.wait()?))?;
    check(first(queue, &y)?, CALLS as f64);
    Ok(seconds)
}

fn main() -> Result {
    let queue = Queue::try_new()?;
    serve(|task| {
        let (routine, n) = task.split_once('-').ok_or("no order")?;
        match (routine, n.parse()?) {
            ("zgemm", n) => complex(&queue, n),
            ("spmv", n) => sparse(&queue, n, 1),
            ("spmm", n) => sparse(&queue, n, FEW),
            ("axpy", n) => small(&queue, n),
            (_, n) => dense(&queue, routine, n),
        }
    })
}
