//! What a companion crate such as `oneapi-rs-mkl` needs beyond [`native`](super::native). It pins
//! this crate's exact version.
#![allow(clippy::missing_errors_doc, reason = "it is no public interface")]

use crate::buffer::borrows::{Borrowed, Sealed};
use crate::buffer::sealed::Memory;
use crate::buffer::{Borrows, Destination, DeviceBuffer, Region, Source};
use crate::compute::{Target, as_one};
use crate::context::Context;
use crate::device::Device;
use crate::event::Pending;
use crate::queue::{Queue, Sink, Submission};
use crate::sync::{JANITOR, lock};
use crate::usm::{Access, Allocation};
use crate::{Error, Result, fork, sys};
use bytemuck::Pod;
use libloading::os::unix::Library;
use std::ffi::c_void;
use std::path::Path;
use std::sync::{Arc, Mutex};

pub use crate::compute::target::queue_of;

/// An [`Error::InvalidArgument`].
pub fn invalid_argument(message: String) -> Error {
    Error::InvalidArgument { message }
}

/// An [`Error::OutOfMemory`].
pub fn out_of_memory(message: String) -> Error {
    Error::OutOfMemory { message }
}

/// An [`Error::Unsupported`].
pub fn unsupported(message: String) -> Error {
    Error::Unsupported { message }
}

/// An [`Error::RuntimeUnavailable`].
pub fn runtime_unavailable(message: String) -> Error {
    Error::RuntimeUnavailable { message }
}

/// An [`Error::Singular`].
pub fn singular(message: String, index: usize) -> Error {
    Error::Singular { message, index }
}

/// An [`Error::Runtime`].
pub fn runtime(message: String) -> Error {
    Error::Runtime { message }
}

/// Any buffer or view, borrowed for [`submit_work`].
#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub struct Loan<'a> {
    region: Region<'a>,
    access: Access,
    overwritten: bool,
}

impl<'a> Loan<'a> {
    /// Memory that the command reads.
    pub fn read<T: Pod>(memory: &'a impl Source<T>) -> Self {
        Self { region: memory.__region(), access: Access::Read, overwritten: false }
    }

    /// Memory that the command may write.
    pub fn write<T: Pod>(memory: &'a mut impl Destination<T>) -> Self {
        Self::set(memory, 0)
    }

    /// Memory of which the command sets `count` elements without reading them, and may write others.
    pub fn set<T: Pod>(memory: &'a mut impl Destination<T>, count: usize) -> Self {
        let region = (*memory).__region();
        let overwritten = count.checked_mul(size_of::<T>()) == Some(region.allocation.size());
        Self { region, access: Access::Write, overwritten }
    }

    /// Memory whose elements the command sets without reading them.
    pub fn set_all<T: Pod>(memory: &'a mut impl Destination<T>) -> Self {
        let len = (*memory).__region().len;
        Self::set(memory, len)
    }

    /// The number of elements.
    #[expect(clippy::len_without_is_empty, reason = "nothing needs it")]
    pub fn len(&self) -> usize {
        self.region.len
    }

    /// The first element.
    pub fn pointer(&self) -> *mut c_void {
        self.region.pointer().cast()
    }
}

impl Borrows for Loan<'_> {}

impl Sealed for Loan<'_> {
    fn __list<'a>(&'a self, all: &mut Vec<Borrowed<'a>>) {
        let Self { ref region, access, overwritten } = *self;
        all.push(Borrowed { allocation: region.allocation, access, whole: false, overwritten });
    }
}

/// Device memory that only commands can reach, so that a graph's replay need not borrow it.
#[expect(missing_debug_implementations, reason = "users cannot name it")]
#[derive(Clone)]
pub struct Scratch(Arc<Allocation>);

impl Scratch {
    /// Room for `len` values, not initialised.
    pub fn new<T>(queue: &Queue, len: usize) -> Result<Self> {
        queue.scratch((size_of::<T>(), align_of::<T>()), len).map(Self)
    }

    /// Takes the memory of `buffer`.
    pub fn of<T: Pod>(buffer: DeviceBuffer<T>) -> Self {
        Self(buffer.__region().allocation.clone())
    }

    /// The first byte.
    pub fn pointer(&self) -> *mut c_void {
        self.0.pointer().cast()
    }
}

/// What a command does to a [`Scratch`].
#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub enum ScratchUse {
    /// It reads it.
    Read(Scratch),
    /// It writes it, and does not depend on what it held.
    Set(Scratch),
}

impl Borrows for ScratchUse {}

impl Sealed for ScratchUse {
    fn __list<'a>(&'a self, all: &mut Vec<Borrowed<'a>>) {
        let (allocation, access, overwritten) = match self {
            ScratchUse::Read(scratch) => (&scratch.0, Access::Read, false),
            ScratchUse::Set(scratch) => (&scratch.0, Access::Write, true),
        };
        all.push(Borrowed { allocation, access, whole: false, overwritten });
    }
}

/// Makes a command of `work`, which a background thread calls when the command's turn has come: once, or at each
/// replay of a graph. Its error becomes the command's.
///
/// # Safety
/// `work` must touch no memory of this crate but `borrows`, only as they allow, and not after it has returned.
/// It must neither submit a command nor wait for one.
pub unsafe fn submit_work<D: Target>(
    target: &D,
    name: &str,
    borrows: impl Borrows,
    work: impl Fn() -> Result<()> + Send + Sync + 'static,
) -> Result<D::Output> {
    let (mut list, work): (_, sys::HostWork) = (Vec::new(), Arc::new(work));
    borrows.__list(&mut list);
    as_one(target, name, |recorder| {
        // SAFETY: the submission names all the memory of `work`.
        recorder.accept(Submission::named(name).borrowing(&list), |steps| unsafe {
            steps.host(work.clone())
        })
    })
}

/// An in-order `sycl::queue` that a library has to itself, and that is used again afterwards. oneMKL leaves host
/// tasks on its queue, and a command of ours behind one of those could not be watched.
#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub struct LibraryQueue {
    context: Context,
    spare: (Device, Arc<sys::Queue>),
    pointer: usize,
}

#[derive(Default)]
struct Spares(Mutex<Vec<(Device, Arc<sys::Queue>)>>);

impl LibraryQueue {
    /// One for `device` in `context`.
    pub fn new(context: &Context, device: &Device) -> Result<Self> {
        fork::refuse_child()?;
        let mut spares = lock(&context.attachment(Spares::default).0);
        let spare =
            spares.iter().rposition(|(own, _)| own == device).map(|at| spares.swap_remove(at).1);
        drop(spares);
        let options = sys::QueueOptions {
            in_order: true,
            profiling: false,
            direct: false,
            fills_for_barriers: false,
            immortal: device.quirks().queue_release_deadlocks,
        };
        let queue = spare
            .map_or_else(|| sys::Queue::new(context.handle(), device.handle(), options), Ok)?;
        let pointer = queue.natives()?.sycl_queue.expose_provenance();
        Ok(Self { context: context.clone(), spare: (device.clone(), queue), pointer })
    }

    /// The `sycl::queue *`.
    pub fn pointer(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.pointer)
    }
}

impl Drop for LibraryQueue {
    fn drop(&mut self) {
        lock(&self.context.attachment(Spares::default).0).push(self.spare.clone());
    }
}

/// Whether the work of [`submit_work`] may call `sycl::free` on `device`, which else waits for that work itself.
pub fn work_may_free(device: &Device) -> bool {
    !device.quirks().waiting_free_crashes
}

/// Converts the value of `pending` once it is ready.
pub fn map_pending<T: 'static, U>(pending: Pending<T>, convert: fn(T) -> U) -> Pending<U>
where
    U: 'static,
{
    pending.map(convert)
}

/// Has `object` dropped on a background thread.
pub fn drop_in_background(object: impl Send + 'static) {
    if fork::is_child() { std::mem::forget(object) } else { JANITOR.run(|| drop(object)) }
}

/// The file name of the runtime, which tells its version. Loads it if need be.
pub fn runtime_soname() -> Result<&'static str> {
    sys::runtime_prefix().map(|_| sys::soname())
}

/// Loads the shim of the library `name` for good, once `prepare` has opened what that needs.
/// `prepare` is given the runtime's prefix.
///
/// # Safety
/// `shim` must come from `oneapi_rs_build::toolchain::shim::compile`, for this runtime.
pub unsafe fn load_shim(
    name: &str,
    shim: &[u8],
    prepare: impl FnOnce(&Path) -> Result<(), Box<dyn std::error::Error>>,
) -> Result<&'static Library> {
    // SAFETY: `compile` adds `companion.hpp`.
    unsafe { sys::load_companion(name, shim, prepare) }
}

/// Calls such a shim through the exit gate. `action` completes "cannot …".
///
/// # Safety
/// `function` must return null, or what `shim::guard` did.
pub unsafe fn call_shim(action: &str, function: impl FnOnce() -> *const c_void) -> Result<()> {
    // SAFETY: the caller's duty is the same.
    unsafe { sys::call_companion(action, function) }
}
