//! Buffers between processes and machines. Needs the feature `mpi`.
//!
#![doc = include_str!("../../../docs/mpi.md")]

mod link;
mod reduction;

pub use reduction::Reduction;

use crate::buffer::sealed::Memory;
use crate::buffer::{Destination, HostBuffer, Source};
use crate::compute::Scalar;
use crate::device::Device;
use crate::error::error;
use crate::event::Event;
use crate::info;
use crate::queue::{Queue, Submission};
use crate::{Error, Result};
use bytemuck::Pod;
use link::{Extent, Link, Vote};
use std::alloc::Layout;
use std::any::type_name;
use std::fmt;
use xxhash_rust::xxh3::xxh3_64;

/// This process's place among the ranks of an MPI job, and its way to the others.
///
/// It stays on the thread that made it, as MPI requires. Dropping it waits for every rank to do
/// the same, discards messages that were never received, and finalizes MPI. The
/// [module's page](self) has an example.
///
/// Needs the feature `mpi`.
pub struct World {
    link: Link,
}

impl World {
    /// Starts MPI, which a process can do only once. Every rank must call this.
    ///
    /// A program that no launcher started is a world of one rank.
    ///
    /// # Errors
    /// - [`Error::InvalidArgument`] if MPI has been started before.
    /// - [`Error::Unsupported`] if this MPI allows no threads.
    pub fn init() -> Result<World> {
        Link::open().map(|link| Self { link })
    }

    /// This process's number, in `0..size()`.
    pub fn rank(&self) -> usize {
        self.link.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.link.size
    }

    /// This process's number among the ranks on its machine.
    pub fn local_rank(&self) -> usize {
        self.link.local_rank
    }

    /// The device for this rank: the ranks on a machine take turns over its best kind of device.
    ///
    /// Those are the devices with the type and backend of the default one, so a GPU that two
    /// backends serve counts once.
    ///
    /// # Errors
    /// [`Error::NoDevice`] if the machine has none, and those of [`Device::get_devices`].
    pub fn local_device(&self) -> Result<Device> {
        let best = Device::select("")?;
        let mut devices =
            Device::get_devices_of_type(best.get_info::<info::device::DeviceType>()?)?;
        devices.retain(|device| device.get_backend() == best.get_backend());
        Ok(devices.into_iter().cycle().nth(self.local_rank()).unwrap_or(best))
    }

    /// Sends what `source` holds after the commands submitted so far to rank `to`.
    ///
    /// Blocks until `queue` has copied it to the host, but never for the receiver, so ranks that
    /// all send before they receive cannot deadlock. `source` is free again on return.
    ///
    /// # Errors
    /// - [`Error::InvalidArgument`] if there is no rank `to`, for more than 2³¹ − 1 elements, or
    ///   for elements of no bytes or more than 32,767.
    /// - [`Error::OutOfMemory`] while 10,000 earlier messages wait for their receivers.
    /// - That of a failed command on which `source` depends, such as [`Error::KernelFault`].
    pub fn send<T: Pod>(&self, queue: &Queue, source: &impl Source<T>, to: usize) -> Result<()> {
        let to = self.link.peer(to)?;
        let extent = Extent::of::<T>(source.__region().len)?;
        let staged = stage(queue, source)?;
        // SAFETY: the copy has filled the allocation with this extent, and nothing else uses it.
        unsafe { self.link.send(staged.__region().allocation.clone(), extent, to) }
    }

    /// Receives the next message from rank `from` into `destination`, which must be as long.
    ///
    /// Blocks until the message has reached the host, but never for the commands that use
    /// `destination`. The event is that of the copy into it, which later commands follow.
    ///
    /// # Errors
    /// A refused message stays the next one.
    /// - [`Error::LengthMismatch`] if the message has another length, which the error gives.
    /// - [`Error::InvalidArgument`] if its elements have another size, if there is no rank `from`,
    ///   if that is this rank and it has sent itself nothing, or if `destination` is beyond the
    ///   limits of [`World::send`].
    /// - [`Error::Runtime`] if that rank has dropped its `World`.
    pub fn receive<T: Pod>(
        &self,
        queue: &Queue,
        destination: &mut impl Destination<T>,
        from: usize,
    ) -> Result<Event> {
        let peer = self.link.peer(from)?;
        let region = destination.__region();
        let wanted = Extent::of::<T>(region.len)?;
        // The copy would refuse too, but only once the message is gone.
        queue.check_uses(&Submission::default().writes(region.allocation).between_devices())?;

        let Some(extent) = self.link.peek(peer)? else {
            return Err(error!(Runtime, "cannot receive from rank {from}: it has left the world"));
        };
        if extent.element_size != wanted.element_size {
            return Err(error!(
                InvalidArgument,
                "cannot receive {} elements of {} bytes from rank {from} as {}, which has {}; \
                 receive them as the type that was sent",
                extent.len,
                extent.element_size,
                type_name::<T>(),
                wanted.element_size
            ));
        }
        if extent.len != wanted.len {
            let source_len = extent.len as usize;
            return Err(Error::LengthMismatch { source_len, destination_len: region.len });
        }
        // SAFETY: the message fills the buffer before the copy reads it.
        let staged = unsafe { staging::<T>(queue, region.len) }?;
        // SAFETY: the buffer has the message's extent, and nothing else uses it.
        unsafe { self.link.receive(staged.__region().pointer(), extent, peer) }?;
        queue.copy(&staged, destination)
    }

    /// Replaces each element of `data` with the reduction of that element over all ranks.
    ///
    /// Every rank must call this, with the same reduction, type and length. If they differ, or one
    /// rank's call is refused, all get an error and no `data` changes.
    ///
    /// Blocks until the result has reached the host. The event is that of the copy into `data`.
    ///
    /// # Errors
    /// - [`Error::InvalidArgument`] if the ranks differ in the reduction, the type or the length,
    ///   or for more than 2³¹ − 1 elements.
    /// - [`Error::Unsupported`] for a type that MPI lacks, such as `f16`.
    /// - That of a failed command on which `data` depends, such as [`Error::KernelFault`].
    /// - [`Error::Runtime`] if the call failed on another rank, or one has dropped its `World`.
    pub fn all_reduce<T: Scalar>(
        &self,
        queue: &Queue,
        reduction: Reduction,
        data: &mut impl Destination<T>,
    ) -> Result<Event> {
        let len = data.__region().len;
        let prepared = Extent::of::<T>(len).and_then(|extent| {
            let operation = reduction.operation::<T>()?;
            // SAFETY: the reduction fills the buffer before the copy reads it.
            let result = unsafe { staging::<T>(queue, len) }?;
            Ok((extent, operation, stage(queue, data)?, result))
        });
        // A rank that has failed still votes, or the others would wait for it for ever.
        let votes = self.link.vote(Vote {
            leaving: false,
            failed: prepared.is_err().then_some(self.rank()),
            len: prepared.as_ref().map_or(0, |(extent, ..)| extent.len),
            kind: xxh3_64(format!("{reduction:?} {}", type_name::<T>()).as_bytes()) as i32,
        })?;
        let (extent, operation, own, result) = prepared?;

        let (least, greatest) = (votes.least, votes.greatest);
        if greatest.leaving {
            return Err(error!(Runtime, "cannot all-reduce: a rank has left the world"));
        }
        if let Some(rank) = greatest.failed {
            return Err(error!(
                Runtime,
                "cannot all-reduce: the call failed on rank {rank}, whose own error says why"
            ));
        }
        if least.len != greatest.len {
            return Err(error!(
                InvalidArgument,
                "cannot all-reduce: the ranks give from {} to {} elements, and rank {} gives \
                 {len}; the lengths must be equal",
                least.len,
                greatest.len,
                self.rank()
            ));
        }
        if least.kind != greatest.kind {
            return Err(error!(
                InvalidArgument,
                "cannot all-reduce: rank {} asks for the {reduction:?} of {}, and another for \
                 something else; the reduction and the type must be the same",
                self.rank(),
                type_name::<T>()
            ));
        }
        let (from, to) = (own.__region().pointer(), result.__region().pointer());
        // SAFETY: both are idle buffers of `len` elements of the operation's type, `own` is
        // filled, and the vote shows that all ranks make the same call.
        unsafe { self.link.all_reduce(from, to, extent.len, operation.datatype, operation.op) }?;
        queue.copy(&result, data)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "World(rank {} of {})", self.rank(), self.size())
    }
}

/// Pinned memory that no command uses. Memory from `alloc_uninit` may still be in use, and waiting
/// for it would put MPI behind the queue's kernels.
///
/// # Safety
/// Each element must be written before it is read.
unsafe fn staging<T: Pod>(queue: &Queue, len: usize) -> Result<HostBuffer<T>> {
    let layout = Layout::array::<T>(len)
        .map_err(|cause| error!(OutOfMemory, "cannot stage {len} elements: {cause}"))?;
    let allocation = queue.staging(layout)?;
    // SAFETY: it is host memory for `len` elements, and the caller writes before reading.
    Ok(unsafe { HostBuffer::new(allocation, len) })
}

/// A finished copy of `source` in pinned memory.
fn stage<T: Pod>(queue: &Queue, source: &impl Source<T>) -> Result<HostBuffer<T>> {
    // SAFETY: the buffer is given out only after the copy has filled it.
    let mut staged = unsafe { staging(queue, source.__region().len) }?;
    queue.copy(source, &mut staged)?.delivering().wait()?;
    Ok(staged)
}
