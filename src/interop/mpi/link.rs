//! The protocol between ranks, on host memory.
//!
//! A message's tag is the size of its elements, so a probe shows its whole extent without taking
//! it. The calls go through `mpi::ffi`, because the safe wrappers drop MPI's error codes.

use crate::Result;
use crate::error::error;
use crate::usm::Allocation;
use mpi::environment::Universe;
use mpi::ffi::{self, MPI_Comm, MPI_Datatype, MPI_Op, MPI_Request};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{AsRaw, Communicator, Equivalence};
use mpi::{Rank, Threading};
use std::any::type_name;
use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::Arc;

/// The tag of the last message that a rank sends to each other one.
const FAREWELL: c_int = 0;
/// The greatest tag that every MPI takes.
const MAX_ELEMENT_SIZE: usize = 32767;
/// MPICH aborts when it runs out of requests, so sends are refused well before that.
const MAX_UNFINISHED_SENDS: usize = 10_000;

/// Turns the code that an MPI function returned into a `Result`.
pub(super) fn check(code: c_int) -> Result<()> {
    if code == ffi::MPI_SUCCESS as c_int {
        return Ok(());
    }
    let (mut text, mut len) = ([0_u8; ffi::MPI_MAX_ERROR_STRING as usize], 0);
    // SAFETY: `text` has the room that MPI asks for.
    unsafe { ffi::MPI_Error_string(code, text.as_mut_ptr().cast(), &mut len) };
    let text = String::from_utf8_lossy(text.get(..len as usize).unwrap_or_default());
    Err(error!(Runtime, "MPI failed with code {code}: {text}"))
}

/// The extent of a message, in numbers that MPI can hold.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) len: c_int,
    pub(super) element_size: c_int,
}

impl Extent {
    pub(super) fn of<T>(len: usize) -> Result<Self> {
        let (name, size) = (type_name::<T>(), size_of::<T>());
        let Ok(len) = c_int::try_from(len) else {
            return Err(error!(
                InvalidArgument,
                "cannot pass {len} elements of {name} to MPI, which counts up to {}; pass views \
                 of fewer",
                c_int::MAX
            ));
        };
        if !(1..=MAX_ELEMENT_SIZE).contains(&size) {
            return Err(error!(
                InvalidArgument,
                "cannot pass elements of {name} to MPI: they have {size} bytes, and must have 1 \
                 to {MAX_ELEMENT_SIZE}; cast a view to u8"
            ));
        }
        Ok(Self { len, element_size: size as c_int })
    }
}

/// What a rank says before a collective call, so that all go on or none does.
#[derive(Clone, Copy, Default)]
pub(super) struct Vote {
    pub(super) leaving: bool,
    /// The voter's rank, if it cannot go on.
    pub(super) failed: Option<usize>,
    pub(super) len: c_int,
    /// A hash of the reduction and the element type.
    pub(super) kind: c_int,
}

/// The range of each field over all ranks' votes.
pub(super) struct Votes {
    pub(super) least: Vote,
    pub(super) greatest: Vote,
}

/// MPI's type for an element of some size. It can be freed while a send still uses it.
struct Element(MPI_Datatype);

impl Element {
    fn new(_running: &Link, size: c_int) -> Result<Self> {
        let mut datatype = u8::equivalent_datatype().as_raw();
        // SAFETY: MPI is running, and both calls get a valid type.
        unsafe {
            check(ffi::MPI_Type_contiguous(size, datatype, &mut datatype))?;
            let mut element = Self(datatype);
            check(ffi::MPI_Type_commit(&mut element.0)).map(|()| element)
        }
    }
}

impl Drop for Element {
    fn drop(&mut self) {
        // SAFETY: the type is ours, and never outlives the method of `Link` that made it.
        unsafe { ffi::MPI_Type_free(&mut self.0) };
    }
}

/// Sends that MPI has not finished, and the memory that each one reads.
#[derive(Default)]
struct Outbox {
    requests: Vec<MPI_Request>,
    memory: Vec<Option<Arc<Allocation>>>,
}

impl Drop for Outbox {
    fn drop(&mut self) {
        // Something is left only if MPI has failed, and then it may still be reading.
        self.memory.drain(..).for_each(std::mem::forget);
    }
}

/// A running MPI. It is used on the thread that started it, and owns all memory that MPI reads
/// between calls, so forgetting it only leaks.
pub(super) struct Link {
    pub(super) rank: usize,
    pub(super) size: usize,
    pub(super) local_rank: usize,
    outbox: RefCell<Outbox>,
    /// The messages that this rank has sent to itself and not yet received.
    to_self: Cell<usize>,
    /// Ours alone, so that the program's own MPI calls never meet our messages.
    communicator: SimpleCommunicator,
    /// Finalizes MPI, and so must be dropped after the communicator.
    _universe: Universe,
    thread: PhantomData<*const ()>,
}

impl Link {
    pub(super) fn open() -> Result<Self> {
        // MPI's plugins can load the system's C++ and OpenCL libraries, which hide the runtime's own.
        // If the runtime is missing, its first use says so.
        _ = crate::platform::Platform::get_platforms();
        let Some((universe, threading)) = mpi::initialize_with_threading(Threading::Funneled)
        else {
            return Err(error!(
                InvalidArgument,
                "MPI has already been started, which a process can do only once; keep the first \
                 `World`, and do not call `mpi::initialize`"
            ));
        };
        if threading < Threading::Funneled {
            return Err(error!(
                Unsupported,
                "this MPI allows no threads in a process, and SYCL needs them; use one built with \
                 thread support"
            ));
        }
        let communicator = universe.world().duplicate();
        // SAFETY: MPI is running, and both handles are valid.
        check(unsafe {
            ffi::MPI_Comm_set_errhandler(communicator.as_raw(), ffi::RSMPI_ERRORS_RETURN)
        })?;
        let local_rank = universe.world().split_shared(communicator.rank()).rank() as usize;
        Ok(Self {
            rank: communicator.rank() as usize,
            size: communicator.size() as usize,
            local_rank,
            outbox: RefCell::default(),
            to_self: Cell::new(0),
            communicator,
            _universe: universe,
            thread: PhantomData,
        })
    }

    fn raw(&self) -> MPI_Comm {
        self.communicator.as_raw()
    }

    /// MPI's number for `rank`, if there is such a rank.
    pub(super) fn peer(&self, rank: usize) -> Result<Rank> {
        if rank >= self.size {
            return Err(error!(
                InvalidArgument,
                "there is no rank {rank}: this world has the ranks 0..{}", self.size
            ));
        }
        Ok(rank as Rank)
    }

    /// Starts a send, and keeps `memory` until it has finished.
    ///
    /// # Safety
    /// `memory` must be host memory that holds data of this extent, and nothing may write it.
    pub(super) unsafe fn send(
        &self,
        memory: Arc<Allocation>,
        extent: Extent,
        to: Rank,
    ) -> Result<()> {
        if self.retire_sends()? >= MAX_UNFINISHED_SENDS {
            return Err(error!(
                OutOfMemory,
                "cannot send to rank {to}: {MAX_UNFINISHED_SENDS} earlier messages still wait for \
                 their receivers; send again once some have been received"
            ));
        }
        // SAFETY: the caller vouches for the memory.
        unsafe { self.post(Some(memory), extent, to) }?;
        self.to_self.set(self.to_self.get() + usize::from(to as usize == self.rank));
        Ok(())
    }

    /// # Safety
    /// As for `send`. With no memory, the extent must be empty.
    unsafe fn post(&self, memory: Option<Arc<Allocation>>, extent: Extent, to: Rank) -> Result<()> {
        let (tag, element) = (extent.element_size, Element::new(self, extent.element_size)?);
        let data = memory.as_ref().map_or(std::ptr::null_mut(), |memory| memory.pointer()).cast();
        let mut request = MaybeUninit::uninit();
        // SAFETY: the outbox keeps the memory for as long as the request, which success sets.
        let request = unsafe {
            let request_at = request.as_mut_ptr();
            check(ffi::MPI_Isend(data, extent.len, element.0, to, tag, self.raw(), request_at))?;
            request.assume_init()
        };
        let mut outbox = self.outbox.borrow_mut();
        outbox.requests.push(request);
        outbox.memory.push(memory);
        Ok(())
    }

    /// Frees the memory of finished sends, and counts the others.
    fn retire_sends(&self) -> Result<usize> {
        let Outbox { requests, memory } = &mut *self.outbox.borrow_mut();
        if requests.is_empty() {
            return Ok(0);
        }
        let (mut count, mut finished) = (0, vec![0; requests.len()]);
        // SAFETY: the requests are live, and `finished` has room for all of them.
        check(unsafe {
            ffi::MPI_Testsome(
                requests.len() as c_int,
                requests.as_mut_ptr(),
                &mut count,
                finished.as_mut_ptr(),
                ffi::RSMPI_STATUSES_IGNORE,
            )
        })?;
        finished.truncate(count.max(0) as usize);
        finished.sort_unstable();
        for index in finished.into_iter().rev() {
            requests.swap_remove(index as usize);
            memory.swap_remove(index as usize);
        }
        Ok(requests.len())
    }

    /// Waits for the next message from a rank, and leaves it in place. `None` if the rank has left.
    pub(super) fn peek(&self, from: Rank) -> Result<Option<Extent>> {
        if from as usize == self.rank && self.to_self.get() == 0 {
            return Err(error!(
                InvalidArgument,
                "rank {from} would wait for ever for a message from itself; send it first"
            ));
        }
        let (mut found, mut status) = (0, MaybeUninit::zeroed());
        loop {
            // SAFETY: MPI is running, and both results have room.
            check(unsafe {
                let tag = ffi::RSMPI_ANY_TAG;
                ffi::MPI_Iprobe(from, tag, self.raw(), &mut found, status.as_mut_ptr())
            })?;
            if found != 0 {
                break;
            }
            // `MPI_Probe` would spin, and keep a core from a CPU device's kernels.
            std::thread::yield_now();
        }
        // SAFETY: a status is plain integers, and the probe has set them.
        let status = unsafe { status.assume_init() };
        if status.MPI_TAG == FAREWELL {
            return Ok(None);
        }
        let (element, mut len) = (Element::new(self, status.MPI_TAG)?, 0);
        // SAFETY: the status and the type are valid.
        check(unsafe { ffi::MPI_Get_count(&status, element.0, &mut len) })?;
        Ok(Some(Extent { len, element_size: status.MPI_TAG }))
    }

    /// Takes the message that `peek` has shown.
    ///
    /// # Safety
    /// `data` must be host memory with room for `extent`, which nothing else uses.
    pub(super) unsafe fn receive(&self, data: *mut u8, extent: Extent, from: Rank) -> Result<()> {
        let (tag, element) = (extent.element_size, Element::new(self, extent.element_size)?);
        // SAFETY: the caller vouches for the memory, and MPI is done with it on return.
        check(unsafe {
            let status = ffi::RSMPI_STATUS_IGNORE;
            ffi::MPI_Recv(data.cast(), extent.len, element.0, from, tag, self.raw(), status)
        })?;
        if from as usize == self.rank {
            self.to_self.set(self.to_self.get().saturating_sub(1));
        }
        Ok(())
    }

    /// # Safety
    /// `from` and `to` must be distinct host memory for `len` elements of `datatype`, `from` must
    /// be filled, and nothing else may use either. All ranks must make the same call.
    pub(super) unsafe fn all_reduce(
        &self,
        from: *const u8,
        to: *mut u8,
        len: c_int,
        datatype: MPI_Datatype,
        op: MPI_Op,
    ) -> Result<()> {
        if len == 0 {
            // Two empty buffers can share an address, which MPI refuses.
            return Ok(());
        }
        // SAFETY: the caller vouches for the memory, and MPI is done with it on return.
        check(unsafe { ffi::MPI_Allreduce(from.cast(), to.cast(), len, datatype, op, self.raw()) })
    }

    /// Waits until every rank has voted.
    pub(super) fn vote(&self, vote: Vote) -> Result<Votes> {
        let failed = vote.failed.map_or(-1, |rank| rank as c_int);
        let fields = [vote.leaving.into(), failed, vote.len, vote.kind];
        // `!` reverses the order, so one maximum gives both ends of each range.
        let own = [fields, fields.map(|field| !field)];
        let mut all = own;
        let datatype = c_int::equivalent_datatype().as_raw();
        // SAFETY: both arrays have eight integers, and a vote is the first part of every collective.
        unsafe {
            let (from, to) = (own.as_ptr().cast(), all.as_mut_ptr().cast());
            self.all_reduce(from, to, 8, datatype, ffi::RSMPI_MAX)
        }?;
        let read = |[leaving, failed, len, kind]: [c_int; 4]| Vote {
            leaving: leaving != 0,
            failed: failed.try_into().ok(),
            len,
            kind,
        };
        Ok(Votes { greatest: read(all[0]), least: read(all[1].map(|field| !field)) })
    }

    /// Leaves no rank waiting for this one and no message in flight, as `MPI_Finalize` requires.
    fn leave(&self) -> Result<()> {
        let ranks = 0..self.size as Rank;
        let farewell = Extent { len: 0, element_size: FAREWELL };
        for to in ranks.clone() {
            // SAFETY: the extent is empty.
            unsafe { self.post(None, farewell, to) }?;
        }
        self.to_self.set(self.to_self.get() + 1);
        // Each round refuses one all-reduce of the ranks that are still at work.
        while !self.vote(Vote { leaving: true, ..Vote::default() })?.least.leaving {}

        for from in ranks {
            loop {
                let extent = self.peek(from)?.unwrap_or(farewell);
                let mut unread = Vec::<u8>::new();
                unread
                    .try_reserve_exact(extent.len as usize * extent.element_size as usize)
                    .map_err(|cause| error!(OutOfMemory, "cannot discard a message: {cause}"))?;
                // SAFETY: the vector has room for the message.
                unsafe { self.receive(unread.as_mut_ptr(), extent, from) }?;
                if extent.element_size == FAREWELL {
                    break;
                }
            }
        }
        while self.retire_sends()? > 0 {
            std::thread::yield_now();
        }
        Ok(())
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // Nobody is left to hear of a failure, and the outbox leaks what MPI may still read.
        _ = self.leave();
    }
}
