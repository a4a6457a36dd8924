//! Copies of rectangles and boxes.

use super::{Queue, Submission, layout_of};
#[cfg(doc)]
use crate::Error;
use crate::Result;
use crate::buffer::{Destination, HostBuffer, Source};
use crate::error::error;
use crate::event::Event;
use crate::sys::Steps;
use bytemuck::Pod;
use std::ops::Range;

/// How many rows go into one command, so that the queue can bound its work in flight.
const BATCH: usize = 256;

/// A rectangle or box of elements in flat memory. All numbers count elements, and `x` runs fastest.
///
/// ```
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let matrix = buffer![&queue; 1, 2, 3, 4, 5, 6]?; // Two rows of three.
/// let mut corner = [0; 4];
/// queue.read_rect(&matrix, Rect::new_2d([1, 0], [2, 2], 3), &mut corner, Rect::new_2d([0, 0], [2, 2], 2))?;
/// assert_eq!(corner, [2, 3, 5, 6]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    origin: [usize; 3],
    size: [usize; 3],
    row_pitch: usize,
    /// `None` for a rectangle.
    slice_pitch: Option<usize>,
}

impl Rect {
    /// A rectangle in rows that start `row_pitch` elements apart.
    pub const fn new_2d([x, y]: [usize; 2], [width, height]: [usize; 2], row_pitch: usize) -> Self {
        Self { origin: [x, y, 0], size: [width, height, 1], row_pitch, slice_pitch: None }
    }

    /// A box in slices that start `slice_pitch` elements apart.
    pub const fn new_3d(
        origin: [usize; 3],
        size: [usize; 3],
        row_pitch: usize,
        slice_pitch: usize,
    ) -> Self {
        Self { origin, size, row_pitch, slice_pitch: Some(slice_pitch) }
    }

    /// The same size, with no gaps. Only for a rectangle that has passed its check.
    fn packed(&self) -> (Self, usize) {
        let [width, height, depth] = if self.size.contains(&0) { [0; 3] } else { self.size };
        (
            Self::new_3d([0; 3], [width, height, depth], width, width * height),
            width * height * depth,
        )
    }

    /// Checks that its rows do not overlap, and lie within `len` elements.
    fn check(&self, side: &str, len: usize) -> Result<()> {
        let refuse = |problem: String| Err(error!(InvalidRange, "the {side} {self:?} {problem}"));
        if self.size.contains(&0) {
            return Ok(());
        }
        let [x, y, z] = [0, 1, 2].map(|i| self.origin[i].saturating_add(self.size[i]));
        let in_slice = (y - 1).saturating_mul(self.row_pitch).saturating_add(x);
        let end = (z - 1).saturating_mul(self.slice_pitch.unwrap_or(0)).saturating_add(in_slice);
        if x > self.row_pitch {
            refuse(format!("ends at x = {x}, beyond its row pitch"))
        } else if self.slice_pitch.is_some_and(|pitch| in_slice > pitch) {
            refuse(format!("spans {in_slice} elements of a slice, more than its slice pitch"))
        } else if end > len || end == usize::MAX {
            refuse(format!("needs {end} elements, and there are {len}"))
        } else {
            Ok(())
        }
    }

    /// The elements of each row. Only for a rectangle that has passed its check.
    fn rows(self) -> impl Iterator<Item = Range<usize>> {
        let ([x, y, z], [width, height, depth]) = (self.origin, self.packed().0.size);
        (0..height * depth).map(move |row| {
            let start = (z + row / height) * self.slice_pitch.unwrap_or(0)
                + (y + row % height) * self.row_pitch
                + x;
            start..start + width
        })
    }
}

fn check(from: Rect, source_len: usize, to: Rect, destination_len: usize) -> Result<()> {
    if from.size != to.size {
        return Err(error!(
            InvalidRange,
            "cannot copy a box of size {:?} into one of size {:?}", from.size, to.size
        ));
    }
    from.check("source", source_len).and(to.check("destination", destination_len))
}

impl Queue {
    /// Copies the rectangle `from` of `source` into the equally large `to` of `destination`.
    ///
    /// Rows that do not adjoin are copied one by one, at a few microseconds each. For very many
    /// short ones, [`each!`](crate::each) is faster. Every 256 rows count as one command in a trace, and the
    /// event's profiling times are those of the last.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let queue = Queue::try_new()?;
    /// let tile = buffer![&queue; 1, 2, 3, 4]?;
    /// let mut matrix = buffer![&queue; 0; 6]?; // Two rows of three.
    /// let (from, to) = (Rect::new_2d([0, 0], [2, 2], 2), Rect::new_2d([1, 0], [2, 2], 3));
    /// queue.copy_rect(&tile, from, &mut matrix, to)?;
    /// assert_eq!(queue.download(&matrix)?.wait()?, [0, 1, 2, 0, 3, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InvalidRange`] if the rectangles differ in size, or one reaches past its pitches or
    /// the end of its memory.
    pub fn copy_rect<T: Pod>(
        &self,
        source: &impl Source<T>,
        from: Rect,
        destination: &mut impl Destination<T>,
        to: Rect,
    ) -> Result<Event> {
        self.copy_rows(source, from, destination, to, 0)
    }

    /// `staged` is the size of `source` if that is hidden memory.
    fn copy_rows<T: Pod>(
        &self,
        source: &impl Source<T>,
        from: Rect,
        destination: &mut impl Destination<T>,
        to: Rect,
        staged: usize,
    ) -> Result<Event> {
        let (source, destination) = (source.__region(), destination.__region());
        check(from, source.len, to, destination.len)?;
        // The runtime's 2-D copies abort in a library without device code.
        let mut rows = from.rows().zip(to.rows()).filter(|_| size_of::<T>() > 0).peekable();
        // Only the first batch overwrites, so that its own failure stays with the data.
        let mut whole = to.packed().1 == destination.len && destination.is_whole::<T>();
        loop {
            let mut batch = Vec::new();
            while batch.len() < BATCH
                && let Some((mut from, to)) = rows.next()
            {
                while let Some((next, _)) = rows.next_if(|next| {
                    next.0.start == from.end && next.1.start == to.start + from.len()
                }) {
                    from.end = next.end;
                }
                batch.push(
                    [from.start, to.start, from.len()].map(|elements| elements * size_of::<T>()),
                );
            }
            let last = rows.peek().is_none();
            let submission = Submission::named("copy_rect")
                .reads(source.allocation)
                .sets(destination.allocation, std::mem::take(&mut whole))
                .between_devices()
                .stages(if last { staged } else { 0 });
            // SAFETY: the rows lie inside the two regions, which are named, and disjoint by `&mut`.
            let event = self.submit(submission, |stream| unsafe {
                batch.iter().try_for_each(|&[from, to, size]| {
                    stream.copy(
                        destination.pointer().wrapping_add(to),
                        source.pointer().wrapping_add(from),
                        size,
                    )
                })
            })?;
            if last {
                return Ok(event);
            }
        }
    }

    /// Like [`Queue::copy_rect`], from a slice, which is free again on return.
    ///
    /// # Errors
    /// [`Error::InvalidRange`], as from [`Queue::copy_rect`].
    pub fn write_rect<T: Pod>(
        &self,
        data: &[T],
        from: Rect,
        destination: &mut impl Destination<T>,
        to: Rect,
    ) -> Result<Event> {
        check(from, data.len(), to, destination.__region().len)?;
        let (packed, mut stage) = self.stage_for::<T>(from)?;
        from.rows()
            .zip(packed.rows())
            .for_each(|(from, to)| stage[to].copy_from_slice(&data[from]));
        self.copy_rows(
            &stage,
            Rect { size: to.size, ..packed },
            destination,
            to,
            size_of_val(&stage[..]),
        )
    }

    /// Like [`Queue::copy_rect`], into a slice. Blocks until the copy has ended.
    ///
    /// # Errors
    /// - [`Error::InvalidRange`], as from [`Queue::copy_rect`].
    /// - That of a failed command on which `source` depends, such as [`Error::KernelFault`].
    pub fn read_rect<T: Pod>(
        &self,
        source: &impl Source<T>,
        from: Rect,
        data: &mut [T],
        to: Rect,
    ) -> Result<()> {
        check(from, source.__region().len, to, data.len())?;
        let (packed, mut stage) = self.stage_for::<T>(from)?;
        let copy = self.copy_rect(source, from, &mut stage, Rect { size: from.size, ..packed })?;
        copy.delivering().wait()?;
        packed.rows().zip(to.rows()).for_each(|(from, to)| data[to].copy_from_slice(&stage[from]));
        Ok(())
    }

    /// `rect` without gaps, and pinned memory for that.
    fn stage_for<T: Pod>(&self, rect: Rect) -> Result<(Rect, HostBuffer<T>)> {
        let (packed, len) = rect.packed();
        let layout = layout_of::<T>(len)?;
        let stage = self.staging(layout)?;
        // SAFETY: it is host memory for `len` elements that nothing else uses, and is zeroed here.
        unsafe {
            stage.pointer().write_bytes(0, layout.size());
            Ok((packed, HostBuffer::new(stage, len)))
        }
    }
}
