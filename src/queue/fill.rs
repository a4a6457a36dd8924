//! Filling buffers.
//!
//! The runtime's own `fill` is 15 times slower than `memset` on the CPU and 250 times on an H100,
//! so a pattern is copied in once and then doubled.

use super::{Queue, Sink, Submission};
use crate::Result;
use crate::buffer::Destination;
use crate::event::Event;
use bytemuck::Pod;

/// The size of the first copy. Below it, another step costs more than the bytes do.
const SEED_BYTES: usize = 64 << 10;

impl Queue {
    /// Sets every element of `destination` to `value`.
    pub fn fill<T: Pod>(&self, destination: &mut impl Destination<T>, value: T) -> Result<Event> {
        Self::fill_into(self, destination, value)
    }

    pub(crate) fn fill_into<T: Pod, S: Sink>(
        sink: &S,
        destination: &mut impl Destination<T>,
        value: T,
    ) -> Result<S::Output> {
        let region = destination.region();
        let (start, total) = (region.pointer(), region.len * size_of::<T>());
        let submission = Submission::named("fill").writes(region.allocation);
        let pattern = bytemuck::bytes_of(&value);
        let byte = pattern.first().copied().unwrap_or(0);
        if pattern.iter().all(|other| *other == byte) {
            // SAFETY: the submission writes the allocation that holds the region.
            return sink.accept(submission, |stream| unsafe { stream.memset(start, byte, total) });
        }
        let count = region.len.min(SEED_BYTES.div_ceil(pattern.len()));
        let seed = sink.queue().stage(pattern, count)?;
        let mut filled = count * pattern.len();
        // SAFETY: the submission reads the seed and writes the region's allocation. Each later
        // step copies from the filled part of the region into the space behind it.
        sink.accept(submission.reads(&seed).stages(filled), |stream| unsafe {
            stream.copy(start, seed.pointer(), filled)?;
            while filled < total {
                let size = filled.min(total - filled);
                stream.copy(start.wrapping_add(filled), start, size)?;
                filled += size;
            }
            Ok(())
        })
    }
}
