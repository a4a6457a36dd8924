//! Factorisations and their solves, eigenvalues and singular values, for real and complex matrices.
//!
//! As in LAPACK, a matrix is overwritten with its factors and a right-hand side with its solution. Each takes
//! any layout. All but Cholesky's routines are fastest on matrices that are stored by columns, and copy others.
//!
//! ```no_run
//! use oneapi_rs::prelude::*;
//! use oneapi_rs_mkl::blas::Matrix;
//! use oneapi_rs_mkl::lapack::{self, Pivots};
//!
//! let queue = Queue::try_new()?;
//! let (mut a, mut b) = (queue.upload(&[0.0_f32, 2.0, 4.0, 0.0])?, queue.upload(&[6.0, 8.0])?);
//! let mut pivots = Pivots::new(&queue, 2)?;
//! lapack::lu(&queue, Matrix::row_major(&mut a, 2, 2), &mut pivots)?;
//! lapack::lu_solve(&queue, Matrix::row_major(&a, 2, 2), &pivots, Matrix::row_major(&mut b, 2, 1))?;
//! assert_eq!(queue.download(&b)?.wait()?, [2.0, 3.0]);
//! # Ok::<(), Error>(())
//! ```
//!
//! A fault of the matrix itself, such as [`Singular`](oneapi_rs::Error::Singular), is the result of the command's
//! event, and of every download that depends on it. What the command was to write is then unspecified.

mod cholesky;
mod lu;
mod qr;
mod spectra;

pub use cholesky::{cholesky, cholesky_solve};
pub use lu::{Pivots, lu, lu_solve};
pub use qr::{qr, qr_q, qr_solve};
pub use spectra::{singular_values, svd, symmetric_eigen, symmetric_eigenvalues};

use crate::blas::Sides;
use crate::element::Element;
use crate::job::{Job, call_on, table};
use crate::require;
use crate::sys::{Call, Lapack, Matrix, Pointer, Status, Workspace};
use oneapi_rs::__private::{LibraryQueue, Loan, call_shim};
use oneapi_rs::{Error, Result};
use std::sync::Once;

/// The error for LAPACK's `info`, unless oneMKL's own will do.
type Explain = fn(i64) -> Option<Error>;

impl<'a, T: Element> Job<'a, T> {
    /// Adds a routine, with the scratch memory that it asks for.
    ///
    /// # Safety
    /// As for [`Job::call`]. `call` must pass the workspace on.
    unsafe fn routine(
        &mut self,
        explain: Explain,
        call: impl Fn(&Lapack, Call, &mut Workspace) -> Status + Send + Sync + 'static,
    ) -> Result<()> {
        let (lapack, action) =
            (table::<T, Lapack>(self.queue, self.name)?, format!("run {}", self.name));
        let queue = LibraryQueue::new(&self.queue.get_context(), &self.queue.get_device())?;
        let mut query = Workspace { data: Pointer::NULL, len: 0, info: 0 };
        // oneMKL spends a tenth of a second on its first question about a large LU. Ask while it is being loaded.
        static ASKED: Once = Once::new();
        ASKED.call_once(|| {
            let large = Matrix { columns: 4096, ..Matrix::column(Pointer::NULL, 4096) };
            // SAFETY: without scratch memory, a call only tells how much it needs.
            _ = unsafe {
                call_shim(&action, || {
                    (lapack.getrf)(call_on::<f32>(&queue), &mut query, &large, Pointer::NULL)
                })
            };
        });
        // SAFETY: as above.
        unsafe { call_shim(&action, || call(lapack, call_on::<T>(&queue), &mut query)) }?;
        let (data, len) = (self.scratch::<T>(query.len.max(1))?, query.len);
        // SAFETY: the caller vouches for the call, and the scratch memory is an operand.
        unsafe {
            self.stage(move |on| {
                let mut work = Workspace { data, len, info: 0 };
                let result = call_shim(&action, || call(lapack, on, &mut work));
                result.map_err(|error| explain(work.info).unwrap_or(error))
            })
        };
        Ok(())
    }

    /// Makes an operand of a vector that must have `len` elements.
    fn vector(&mut self, name: &str, memory: Loan<'a>, len: usize) -> Result<Pointer> {
        let (call, found) = (self.name, memory.len());
        require!(found == len, "{call}: `{name}` has {found} elements, but must have {len}");
        Ok(self.borrow(memory).0)
    }
}

/// Refuses right-hand sides `b` that do not have `rows` rows.
fn check_rows(call: &str, rows: usize, b: Sides) -> Result<()> {
    require!(b.0 == rows, "{call}: `b` is {b}, but must have {rows} rows, as the matrix has");
    Ok(())
}

/// The place from 0 that a positive `info` names.
fn place_of(info: i64) -> Option<usize> {
    usize::try_from(info).ok()?.checked_sub(1)
}
