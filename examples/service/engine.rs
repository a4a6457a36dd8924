//! The service's work: the longest Collatz chain that starts in a range of numbers.

use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::ops::Range;
use std::sync::Arc;
use tokio::sync::Semaphore;

/// One slice runs while the next is ready to. More would only make a new request wait.
const SLICES_IN_FLIGHT: usize = 2;

pub struct Engine {
    queue: Queue,
    /// How many numbers make a slice, which should take the device a few milliseconds.
    slice: u64,
    /// Tasks get their turns in the order in which they ask.
    turns: Arc<Semaphore>,
}

/// Faults if a number of the chain does not fit 64 bits.
#[device]
pub fn chain_length(mut number: u64) -> u32 {
    let mut length = 1;
    while number > 1 {
        assert!(number & 1 == 0 || number < u64::MAX / 3, "the chain overflows");
        number = if number & 1 == 0 { number / 2 } else { 3 * number + 1 };
        length += 1;
    }
    length
}

impl Engine {
    /// Ready when the kernel is built, so that no request spends its time on that. Other tasks run meanwhile.
    pub async fn warm(queue: Queue) -> Result<Self> {
        let slice = if queue.get_device().has(Aspect::Cpu) { 1 << 14 } else { 1 << 22 };
        let engine = Self { queue, slice, turns: Arc::new(Semaphore::new(SLICES_IN_FLIGHT)) };
        engine.longest_chain(1..1 + slice).await?;
        Ok(engine)
    }

    /// Submitted work cannot be recalled, so this submits a slice at a time. If the future is dropped, as by a
    /// timeout, it leaves at most one slice behind.
    pub async fn longest_chain(&self, mut numbers: Range<u64>) -> Result<u32> {
        let mut longest = 0;
        while !numbers.is_empty() {
            let (first, count) = (numbers.start, self.slice.min(numbers.end - numbers.start));
            let turn = self.turns.clone().acquire_owned().await;
            let items = count as usize;
            let submit = |queue: &Queue| reduce!(queue, Max, (index i in 0..items) { chain_length(first + i as u64) });
            let result = self.queue.when_ready(submit).await?;
            // The turn ends with the slice, even if this task has gone by then.
            result.event().on_complete(|_| drop(turn));
            // A fault is this result's alone, since no other request shares its memory.
            longest = longest.max(result.await?);
            numbers.start += count;
        }
        Ok(longest)
    }
}
