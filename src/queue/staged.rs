//! Large transfers between a GPU and ordinary memory.
//!
//! A driver moves ordinary memory through pinned memory of its own, on one thread and at a fraction
//! of the link's speed. Here several threads each carry chunks through a pinned stage.

use super::allocate::layout_of;
use super::{Queue, Submission};
use crate::Result;
use crate::buffer::{Region, Source};
use crate::sync::lock;
use crate::sys::Steps;
use crate::usm::Allocation;
use bytemuck::Pod;
use std::mem::MaybeUninit;
use std::slice::from_raw_parts_mut;
use std::sync::{Arc, Mutex};

const CHUNK: usize = 4 << 20;
/// This many saturate a PCIe 5 link.
const MOST_THREADS: usize = 8;

impl Queue {
    /// Whether a slice of `size` bytes goes in chunks, if it is not staged whole.
    pub(super) fn takes_chunks(&self, size: usize) -> bool {
        let device = self.device();
        // The slice may be another device's shared buffer.
        let must = self.context().get_devices().len() > 1
            && device.quirks().copy_between_devices_deadlocks;
        // A profiling queue keeps to one command, so that its event times the whole transfer.
        let gains = size >= 4 * CHUNK && !device.is_cpu() && !self.inner.timeline.profiling;
        size > 0 && must || gains
    }

    /// Blocks until `bytes`, which must be as large as `to`, have arrived.
    pub(super) fn write_chunks(&self, bytes: &[u8], to: Region<'_>) -> Result<()> {
        self.share_out(bytes.chunks(CHUNK), |offset, chunk, stage| {
            let submission = Submission::named("write").reads(stage).writes(to.allocation);
            // SAFETY: the stage is idle and holds a chunk, which lies inside the region at this
            // offset. The submission names both allocations.
            unsafe {
                stage.pointer().copy_from_nonoverlapping(chunk.as_ptr(), chunk.len());
                self.submit(submission, |stream| {
                    stream.copy(to.pointer().add(offset), stage.pointer(), chunk.len())
                })?
            }
            .wait()
        })
    }

    /// Blocks until `bytes`, which must be as large as `from`, are filled.
    pub(super) fn read_chunks(
        &self,
        from: Region<'_>,
        bytes: &mut [MaybeUninit<u8>],
    ) -> Result<()> {
        self.share_out(bytes.chunks_mut(CHUNK), |offset, chunk, stage| {
            let submission = Submission::named("read").reads(from.allocation).sets(stage, true);
            // SAFETY: as above; and the stage is read only once the copy has filled it.
            unsafe {
                self.submit(submission, |stream| {
                    stream.copy(stage.pointer(), from.pointer().add(offset), chunk.len())
                })?
                .wait()?;
                stage.pointer().copy_to_nonoverlapping(chunk.as_mut_ptr().cast(), chunk.len());
            }
            Ok(())
        })
    }

    /// Blocks until it has the elements of `from`, whatever failure they depend on.
    pub(super) fn vector_in_chunks<T: Pod>(&self, from: &impl Source<T>) -> Result<Vec<T>> {
        let from = from.__region();
        let (len, mut vector) = (from.len, self.context().vector_for::<T>("download", from.len)?);
        // SAFETY: the vector has room for so many elements, and any bytes that fill it are valid ones.
        unsafe {
            self.read_chunks(
                from,
                from_raw_parts_mut(vector.as_mut_ptr().cast(), len * size_of::<T>()),
            )?;
            vector.set_len(len);
        }
        Ok(vector)
    }

    /// Gives each chunk to `carry`, with its offset and a stage that `carry` must leave idle.
    fn share_out<Chunk>(
        &self,
        chunks: impl ExactSizeIterator<Item = Chunk> + Send,
        carry: impl Fn(usize, Chunk, &Arc<Allocation>) -> Result<()> + Sync,
    ) -> Result<()> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = cores.min(MOST_THREADS).min(chunks.len() / 2);
        let chunks = Mutex::new(chunks.enumerate());
        let stage = || self.staging(layout_of::<u8>(CHUNK)?);
        let work = |stage: Arc<Allocation>| {
            std::iter::from_fn(|| lock(&chunks).next())
                .try_for_each(|(index, chunk)| carry(index * CHUNK, chunk, &stage))
        };
        let own = stage()?;
        std::thread::scope(|scope| {
            // The others do the share of a thread that cannot start, or gets no stage.
            let help = || stage().map_or(Ok(()), work);
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, help).ok();
            let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
            helpers.into_iter().fold(work(own), |result, helper| {
                result.and(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })
    }
}

/// Only a GPU comes here by itself.
#[cfg(test)]
#[test]
fn chunks_arrive_in_their_places_on_any_device() -> Result<()> {
    use crate::buffer::sealed::Memory;
    let queue = Queue::builder().out_of_order().build()?;
    let numbers: Vec<u32> = (0..(5 * CHUNK + 12) as u32 / 4).collect();
    let mut buffer = queue.alloc_filled(numbers.len() + 2, 7_u32)?;
    let inner = buffer.view_mut(1..=numbers.len());
    queue.write_chunks(bytemuck::cast_slice(&numbers), inner.__region())?;
    let mut bytes = vec![MaybeUninit::new(0_u8); size_of_val(&numbers[..])];
    queue.read_chunks(inner.__region(), &mut bytes)?;
    // SAFETY: every byte was initialised from the start.
    let bytes = unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast::<u8>(), bytes.len()) };
    assert!(bytes == bytemuck::cast_slice::<u32, u8>(&numbers));
    assert!(queue.download(&buffer)?.wait()? == [&[7], &numbers[..], &[7]].concat());
    Ok(())
}
