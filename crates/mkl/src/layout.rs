//! Matrices as a job's operands, copied where oneMKL does not take their layout.

use crate::blas::Matrix;
use crate::element::Element;
use crate::job::Job;
use crate::require;
use crate::sys::{self, Api};
use oneapi_rs::__private::Loan;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

impl<'a, T: Element> Job<'a, T> {
    /// Makes an operand of a matrix or batch that is read. `name` is its parameter's.
    pub(crate) fn read(
        &mut self,
        name: &str,
        matrix: Matrix<&'a impl Source<T>>,
    ) -> Result<sys::Matrix> {
        let (data, len) = self.borrow(Loan::read(matrix.memory));
        let placed =
            matrix.geometry.place(format_args!("{}: `{name}`", self.name), data, len as usize)?;
        Ok(sys::Matrix { conjugate: placed.conjugate && T::IS_COMPLEX, ..placed })
    }

    /// The same for one that is written. Unless `reads`, its old elements do not matter.
    pub(crate) fn write(
        &mut self,
        name: &str,
        Matrix { memory, geometry }: Matrix<&'a mut impl Destination<T>>,
        reads: bool,
    ) -> Result<sys::Matrix> {
        let set = geometry.rows.saturating_mul(geometry.columns).saturating_mul(geometry.count);
        let (data, len) = self.borrow(Loan::set(memory, if reads { 0 } else { set }));
        let placed = geometry.place(format_args!("{}: `{name}`", self.name), data, len as usize)?;
        require!(
            !(placed.conjugate && T::IS_COMPLEX),
            "{}: `{name}` is written, and so cannot be an adjoint",
            self.name
        );
        Ok(sys::Matrix { conjugate: false, ..placed })
    }

    /// Room for `count` matrices like `matrix`, but in the other layout.
    fn other_layout(&mut self, matrix: sys::Matrix, count: i64) -> Result<sys::Matrix> {
        let each = if matrix.is_empty() { 0 } else { matrix.rows * matrix.columns };
        Ok(sys::Matrix {
            data: self.scratch::<T>(each * count)?,
            leading: if matrix.by_rows { matrix.rows } else { matrix.columns }.max(1),
            stride: if count > 1 { each } else { 0 },
            by_rows: !matrix.by_rows,
            ..matrix
        })
    }

    /// # Safety
    /// Both must be operands of one shape and different layouts, and `to` must be writable.
    unsafe fn flip(&mut self, from: sys::Matrix, to: sys::Matrix, count: i64) -> Result<()> {
        let count = if from.is_empty() { 0 } else { count };
        // SAFETY: the caller's duty is the same.
        unsafe { self.call(move |api: &Api, on| (api.flip)(on, &from, &to, count)) }
    }

    /// A copy in the other layout of an operand that holds `count` matrices. If `conjugate`, the copy stores
    /// the conjugates of its elements.
    ///
    /// # Safety
    /// `matrix` must be an operand.
    pub(crate) unsafe fn flipped(
        &mut self,
        matrix: sys::Matrix,
        count: i64,
        conjugate: bool,
    ) -> Result<sys::Matrix> {
        let copy = sys::Matrix { conjugate, ..self.other_layout(matrix, count)? };
        // SAFETY: the copy is new.
        unsafe { self.flip(matrix, copy, count) }?;
        Ok(copy)
    }

    /// `matrix`, or a copy if BLAS cannot take it.
    ///
    /// # Safety
    /// It must be an operand that holds `count` matrices.
    pub(crate) unsafe fn for_blas(
        &mut self,
        matrix: sys::Matrix,
        count: i64,
    ) -> Result<sys::Matrix> {
        if matrix.conjugate && !matrix.by_rows {
            // SAFETY: the caller's duty is the same.
            unsafe { self.flipped(matrix, count, true) }
        } else {
            Ok(matrix)
        }
    }

    /// `matrix`, or a copy, stored as it is seen and in this layout.
    ///
    /// # Safety
    /// It must be an operand.
    pub(crate) unsafe fn plain(
        &mut self,
        mut matrix: sys::Matrix,
        by_rows: bool,
    ) -> Result<sys::Matrix> {
        while matrix.conjugate || matrix.by_rows != by_rows {
            // SAFETY: the caller vouches for the first, and a copy is an operand too.
            matrix = unsafe { self.flipped(matrix, 1, false) }?;
        }
        Ok(matrix)
    }

    /// `matrix`, or a stand-in that is stored by columns and is copied back if the job succeeds.
    ///
    /// # Safety
    /// It must be a writable operand. Unless `reads`, the job must set all of it.
    pub(crate) unsafe fn by_columns(
        &mut self,
        matrix: sys::Matrix,
        reads: bool,
    ) -> Result<sys::Matrix> {
        if !matrix.by_rows {
            return Ok(matrix);
        }
        if matrix.columns == 1 && matrix.leading == 1 {
            return Ok(sys::Matrix::column(matrix.data, matrix.rows));
        }
        // SAFETY: the caller vouches for the matrix, and the stand-in is new.
        unsafe {
            let stand_in =
                if reads { self.flipped(matrix, 1, false) } else { self.other_layout(matrix, 1) }?;
            self.flip(stand_in, matrix, 1)?;
            self.postpone();
            Ok(stand_in)
        }
    }
}
