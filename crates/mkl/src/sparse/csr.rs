//! A sparse matrix whose structure has been checked.

use crate::blas::Sides;
use crate::element::Element;
use crate::job::{Job, table};
use crate::object::Object;
use crate::sys::{self, Call, Pointer, Scalar, Sparse, Status};
use crate::{require, with_room};
use oneapi_rs::__private::{Scratch, ScratchUse, call_shim};
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// With indices of 32 bits, oneMKL also computes offsets in 32, even those of a dense operand's parts. They are safe
/// below this many elements.
const NARROW: usize = 1 << 30;

/// A matrix in compressed sparse rows, on a device. Clones share it.
///
/// It is checked once and cannot be changed, so oneMKL is never led out of bounds. A graph's replay does not
/// borrow it.
#[derive(Clone)]
pub struct Csr<T> {
    /// Invariant: it points to `memory`, and the structure there is valid.
    raw: sys::Csr,
    memory: [Scratch; 3],
    /// Made by the first command, when the memory has arrived.
    handle: Arc<Object>,
    pub(super) transposed: bool,
    element: PhantomData<T>,
}

impl<T: Element> Csr<T> {
    /// Copies a matrix to the device of `queue`, as [`Queue::upload`] does.
    ///
    /// Row `i` has the entries from `row_starts[i]` to `row_starts[i + 1]` of `column_indices` and `values`.
    /// Indices count from 0, and may be of any integer type. A row's entries may have any order, and those of one
    /// place add up.
    ///
    /// # Errors
    /// `InvalidArgument`, with the place, unless `row_starts` has `rows + 1` numbers that rise from 0 to the number
    /// of entries, and each column index is below `columns`. `OutOfMemory` if the host or the device has no room.
    pub fn new(
        queue: &Queue,
        rows: usize,
        columns: usize,
        row_starts: &[impl Copy + TryInto<i64>],
        column_indices: &[impl Copy + TryInto<i64>],
        values: &[T],
    ) -> Result<Self> {
        let entries = values.len();
        require!(columns <= isize::MAX as usize, "a sparse matrix cannot have {columns} columns");
        require!(
            row_starts.len().checked_sub(1) == Some(rows),
            "a sparse matrix of {rows} rows needs {} row starts, but has {}",
            rows as u128 + 1,
            row_starts.len()
        );
        require!(
            column_indices.len() == entries,
            "a sparse matrix has {} column indices for {entries} values",
            column_indices.len()
        );
        // These copies are what is checked and what is uploaded, whatever a conversion would give the next time.
        let (starts, indices) = (numbers(row_starts)?, numbers(column_indices)?);
        check_structure(&starts, &indices, columns as i64)?;
        let (starts, indices, values) = sorted_and_merged(&starts, &indices, values)?;
        let entries = values.len();

        let sparse = table::<T, Sparse>(queue, "a sparse product")?;
        let wide = rows.max(columns).max(entries) >= NARROW;
        let upload = |list: Vec<i64>| match wide {
            true => queue.upload(&list).map(Scratch::of),
            false => queue.upload(&converted(&list, |number| number as i32)?).map(Scratch::of),
        };
        let memory = [upload(starts)?, upload(indices)?, Scratch::of(queue.upload(&values)?)];
        let [row_starts, indices, values] =
            memory.each_ref().map(|memory| Pointer(memory.pointer()));
        let [rows, columns, entries] = [rows, columns, entries].map(|number| number as i64);
        Ok(Self {
            raw: sys::Csr { rows, columns, entries, row_starts, indices, values, wide },
            // SAFETY: `add_to` stores what `csr_create` gives.
            handle: Arc::new(unsafe { Object::new(queue, sparse.csr_release, memory.clone()) }),
            memory,
            transposed: false,
            element: PhantomData,
        })
    }

    /// The transpose, in the same memory.
    #[must_use]
    pub fn transposed(&self) -> Self {
        Self { transposed: !self.transposed, ..self.clone() }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.sides().0
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.sides().1
    }

    pub(super) fn sides(&self) -> Sides {
        let (rows, columns) = (self.raw.rows as usize, self.raw.columns as usize);
        if self.transposed { Sides(columns, rows) } else { Sides(rows, columns) }
    }

    pub(super) fn is_zero(&self) -> bool {
        self.raw.entries == 0
    }

    /// Whether oneMKL can find all elements of `dense`, in a product with this matrix.
    pub(super) fn reaches(&self, dense: sys::Matrix) -> bool {
        let lines = if dense.by_rows { dense.rows } else { dense.columns };
        self.raw.wide || dense.leading.saturating_mul(lines) < NARROW as i64
    }

    /// Adds a call that is given oneMKL's handle of the matrix.
    ///
    /// # Safety
    /// As for [`Job::call`], where the matrix is an operand that is read. It must not be zero.
    pub(super) unsafe fn add_to(
        &self,
        job: &mut Job<'_, T>,
        call: impl Fn(&Sparse, Call, Pointer) -> Status + Send + Sync + 'static,
    ) -> Result<()> {
        self.handle.check_queue("a sparse product", job.queue)?;
        self.memory.iter().for_each(|memory| _ = job.hold(ScratchUse::Read(memory.clone())));
        let (sparse, raw, handle) =
            (table::<T, Sparse>(job.queue, job.name)?, self.raw, self.handle.clone());
        // SAFETY: the structure is valid, the handle keeps its memory, and the caller vouches for the rest.
        unsafe {
            job.stage(move |on| {
                let mut handle = handle.lock();
                if *handle == Pointer::NULL {
                    // A handle that was not filled is leaked, and the next command makes another.
                    let mut new = Pointer::NULL;
                    call_shim("describe a sparse matrix", || {
                        (sparse.csr_create)(on, &raw, &mut new)
                    })?;
                    *handle = new;
                }
                call_shim("run a sparse product", || call(sparse, on, *handle))
            })
        };
        Ok(())
    }
}

fn room_for<T>(len: usize) -> Result<Vec<T>> {
    with_room(len, || format!("there is no room to copy {len} numbers of a sparse matrix"))
}

fn converted<A: Copy, B>(list: &[A], convert: impl Fn(A) -> B) -> Result<Vec<B>> {
    let mut copy = room_for(list.len())?;
    copy.extend(list.iter().copied().map(convert));
    Ok(copy)
}

fn numbers(list: &[impl Copy + TryInto<i64>]) -> Result<Vec<i64>> {
    converted(list, |number| number.try_into().unwrap_or(i64::MAX))
}

fn check_structure(starts: &[i64], indices: &[i64], columns: i64) -> Result<()> {
    let (first, last, entries) = (starts[0], starts[starts.len() - 1], indices.len() as i64);
    require!(
        first == 0 && last == entries,
        "the row starts of a sparse matrix must go from 0 to its {entries} entries, but go from {first} to {last}"
    );
    for (row, ends) in starts.windows(2).enumerate() {
        let (start, end) = (ends[0], ends[1]);
        require!(
            start <= end && end <= entries,
            "row {row} of a sparse matrix of {entries} entries starts at {start} and ends at {end}, but row starts \
             can neither fall nor pass the number of entries"
        );
        for (entry, column) in (start..).zip(&indices[start as usize..end as usize]) {
            require!(
                (0..columns).contains(column),
                "entry {entry} of a sparse matrix, in row {row}, has the column {column}, which is not in 0..{columns}"
            );
        }
    }
    Ok(())
}

/// The same matrix with each row in order and one entry for each place. Some of oneMKL's products keep only the
/// last entry of a place.
fn sorted_and_merged<T: Element>(
    starts: &[i64],
    indices: &[i64],
    values: &[T],
) -> Result<(Vec<i64>, Vec<i64>, Vec<T>)> {
    let mut merged = (room_for(starts.len())?, room_for(indices.len())?, room_for(values.len())?);
    let longest = starts.windows(2).map(|ends| ends[1] - ends[0]).max();
    let mut row = room_for(longest.unwrap_or(0) as usize)?;
    merged.0.push(0);
    for ends in starts.windows(2) {
        row.clear();
        row.extend(
            (ends[0] as usize..ends[1] as usize).map(|entry| (indices[entry], values[entry])),
        );
        row.sort_unstable_by_key(|(column, _)| *column);
        for place in row.chunk_by(|left, right| left.0 == right.0) {
            merged.1.push(place[0].0);
            let values = place.iter().map(|(_, value)| value.scalar());
            merged.2.extend(values.reduce(|a, b| Scalar(a.0 + b.0, a.1 + b.1)).map(T::rounded));
        }
        merged.0.push(merged.1.len() as i64);
    }
    Ok(merged)
}

impl<T: Element> fmt::Debug for Csr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Csr({} of {}, {} entries)",
            self.sides(),
            std::any::type_name::<T>(),
            self.raw.entries
        )
    }
}
