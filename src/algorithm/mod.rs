//! Sorting, searching, selecting, counting and multiplying matrices, on the device.
//!
//! Each takes buffers or views of any length, gets its scratch memory from the pool, and is ordered by its
//! buffers like any command. Those that take a [`Target`](crate::compute::Target) can be recorded in a graph,
//! and give an [`Event`](crate::event::Event) on a queue. The host waits only for a length that must come back.
//!
//! ```
//! use oneapi_rs::algorithm;
//! use oneapi_rs::prelude::*;
//!
//! let queue = Queue::try_new()?;
//! let (mut shops, mut sales) = (buffer![&queue; 7, 3, 7, 3]?, buffer![&queue; 1.0, 2.0, 4.0, 8.0]?);
//! algorithm::sort_pairs(&queue, &mut shops, &mut sales)?;
//! let (shops, totals) = algorithm::reduce_by_key(&queue, algorithm::Operator::Sum, &shops, &sales)?.wait()?;
//! assert_eq!(queue.download(&shops)?.wait()?, [3, 7]);
//! assert_eq!(queue.download(&totals)?.wait()?, [10.0, 5.0]);
//! # Ok::<(), Error>(())
//! ```
//!
//! # Errors
//! Each names its own. Nothing has changed when a call gives one. Any of them may also give:
//! - [`WrongContext`](crate::Error::WrongContext) or [`WrongDevice`](crate::Error::WrongDevice) for a buffer
//!   that the queue cannot reach.
//! - [`Unsupported`](crate::Error::Unsupported) if it must compute with a type that the device lacks, such as `f64`.
//! - [`Build`](crate::Error::Build) or [`Runtime`](crate::Error::Runtime) if the runtime cannot build or launch its
//!   kernels.
//!
//! If a command that wrote an input has failed, the event or `Pending` gives that error.

mod buckets;
mod histogram;
mod keyed;
pub(crate) mod merge;
mod product;
mod radix;
mod search;
pub(crate) mod select;
mod sort;
mod sweep;
mod words;

#[doc(inline)]
pub use crate::{__partition as partition, __sort_by as sort_by};
pub use histogram::histogram;
pub use keyed::{Operator, reduce_by_key, sum_by_key};
pub use product::matmul;
pub use search::{lower_bound, upper_bound};
pub use select::unique;
pub use sort::{argsort, sort, sort_pairs};

use crate::Result;
use crate::buffer::DeviceBuffer;
use crate::error::error;
use crate::graph::Recorder;
use crate::queue::Sink;
use bytemuck::Pod;

/// # Safety
/// No command may read an element before one has written it.
unsafe fn scratch<T: Pod>(recorder: &Recorder, len: usize) -> Result<DeviceBuffer<T>> {
    // SAFETY: the caller's duty is the same.
    unsafe { recorder.queue().alloc_uninit(len) }
}

fn copy_of<T: Pod>(
    recorder: &Recorder,
    source: &impl crate::buffer::Source<T>,
) -> Result<DeviceBuffer<T>> {
    // SAFETY: the copy fills it.
    let mut copy = unsafe { scratch(recorder, source.__region().len) }?;
    recorder.copy(source, &mut copy).map(|()| copy)
}

/// Each side is a length, and what has it.
fn require_equal(
    algorithm: &str,
    (a, first): (usize, &str),
    (b, second): (usize, &str),
) -> Result<()> {
    match a == b {
        true => Ok(()),
        false => Err(error!(
            InvalidArgument,
            "`{algorithm}` got {a} {first} and {b} {second}; there must be as many of each"
        )),
    }
}
