//! How the elements of a buffer make a matrix.

use crate::sys::Pointer;
use crate::{require, sys};
use oneapi_rs::Result;
use std::fmt;

/// A reference to a buffer or view, seen as a matrix or as a batch of matrices.
///
/// The memory may be longer than the matrix needs. The call that takes the matrix checks it.
///
/// ```no_run
/// # use oneapi_rs::prelude::*;
/// # use oneapi_rs_mkl::blas::Matrix;
/// # let buffer = Queue::try_new()?.upload(&[0.0_f32; 100])?;
/// let whole = Matrix::row_major(&buffer, 10, 10);
/// let from_row_2_column_5 = buffer.view(25..);
/// let block = Matrix::row_major(&from_row_2_column_5, 3, 4).leading_dimension(10);
/// let four_transposes = Matrix::column_major(&buffer, 5, 5).transposed().batch(4);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Matrix<M> {
    pub(crate) memory: M,
    pub(crate) geometry: Geometry,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) count: usize,
    by_rows: bool,
    conjugate: bool,
    leading: Option<usize>,
    stride: Option<usize>,
}

impl<M> Matrix<M> {
    /// A matrix that is stored row after row.
    pub fn row_major(memory: M, rows: usize, columns: usize) -> Self {
        let geometry = Geometry {
            rows,
            columns,
            count: 1,
            by_rows: true,
            conjugate: false,
            leading: None,
            stride: None,
        };
        Self { memory, geometry }
    }

    /// A matrix that is stored column after column.
    pub fn column_major(memory: M, rows: usize, columns: usize) -> Self {
        Self::row_major(memory, columns, rows).transposed()
    }

    /// The transpose, in the same memory.
    pub fn transposed(mut self) -> Self {
        let Geometry { rows, columns, by_rows, .. } = self.geometry;
        self.geometry =
            Geometry { rows: columns, columns: rows, by_rows: !by_rows, ..self.geometry };
        self
    }

    /// The conjugate transpose, in the same memory. For real elements that is the transpose. A complex
    /// matrix that is written cannot be one.
    pub fn adjoint(mut self) -> Self {
        self.geometry.conjugate ^= true;
        self.transposed()
    }

    /// Sets the elements from the start of one stored row or column to that of the next. By
    /// default there is no gap.
    pub fn leading_dimension(mut self, elements: usize) -> Self {
        self.geometry.leading = Some(elements);
        self
    }

    /// Makes it `count` such matrices, one after another.
    pub fn batch(mut self, count: usize) -> Self {
        self.geometry.count = count;
        self
    }

    /// Sets the elements from the start of one matrix of a batch to that of the next. The default,
    /// which is also the least, is the leading dimension times the stored rows or columns.
    pub fn batch_stride(mut self, elements: usize) -> Self {
        self.geometry.stride = Some(elements);
        self
    }
}

/// A matrix's rows and columns.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Sides(pub(crate) usize, pub(crate) usize);

impl fmt::Display for Sides {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×{}", self.0, self.1)
    }
}

impl<M> Matrix<M> {
    /// Refuses a batch. `call` and `name` are for the message.
    pub(crate) fn sides(&self, call: &str, name: &str) -> Result<Sides> {
        let Geometry { rows, columns, count, .. } = self.geometry;
        require!(
            count == 1,
            "{call}: `{name}` is a batch of {count}; use gemm of `blas` for batches"
        );
        Ok(Sides(rows, columns))
    }

    /// Also refuses a matrix that is not square.
    pub(crate) fn order(&self, call: &str, name: &str) -> Result<usize> {
        let sides = self.sides(call, name)?;
        require!(sides.0 == sides.1, "{call}: `{name}` is {sides}, but must be square");
        Ok(sides.0)
    }
}

impl Geometry {
    pub(crate) fn is_empty(&self) -> bool {
        self.rows == 0 || self.columns == 0 || self.count == 0
    }

    /// The matrix for the shim, if it lies within the `len` elements at `data` and does not overlap itself. `name`
    /// starts the message. Unless the matrix is empty, no number in it exceeds the memory's length.
    pub(crate) fn place(
        &self,
        name: fmt::Arguments<'_>,
        data: Pointer,
        len: usize,
    ) -> Result<sys::Matrix> {
        let Self { rows, columns, count, by_rows, .. } = *self;
        let (line, lines, unit) =
            if by_rows { (columns, rows, "row") } else { (rows, columns, "column") };
        let leading = self.leading.unwrap_or(line);
        require!(
            leading >= line,
            "{name} has a leading dimension of {leading}, but each stored {unit} has {line} elements"
        );
        let (mut distance, mut stride) = (line.max(1), 0);
        if !self.is_empty() {
            // A product of two `usize`s fits, and the third factor is checked.
            let packed = leading as u128 * lines as u128;
            let step = self.stride.map_or(packed, |stride| stride as u128);
            require!(
                count == 1 || step >= packed,
                "{name} has a batch stride of {step}, but each matrix takes {packed} elements"
            );
            let batch =
                if count > 1 { format!("a batch of {count}, each ") } else { String::new() };
            let one = packed - (leading - line) as u128;
            let needed = step.checked_mul(count as u128 - 1).and_then(|all| all.checked_add(one));
            require!(
                needed.is_some_and(|needed| needed <= len as u128),
                "{name} is {batch}{rows}×{columns} with a leading dimension of {leading}, \
                 which needs {} elements, but its buffer has {len}",
                needed.map_or("too many".to_owned(), |needed| needed.to_string()),
            );
            // A distance that is never used may be any number.
            distance = if lines > 1 { leading } else { line };
            stride = if count > 1 { step } else { 0 };
        }
        Ok(sys::Matrix {
            data,
            rows: rows as i64,
            columns: columns as i64,
            leading: distance as i64,
            stride: stride as i64,
            by_rows,
            conjugate: self.conjugate,
        })
    }
}
