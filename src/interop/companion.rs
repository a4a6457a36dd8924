//! What a companion crate such as `oneapi-rs-mkl` needs beyond [`native`](super::native). It pins
//! this crate's exact version.

use crate::buffer::borrows::{Borrowed, Sealed};
use crate::buffer::{Borrows, Destination, Region, Source};
use crate::event::{Event, Pending};
use crate::queue::Queue;
use crate::usm::Access;
use crate::{Error, Result, sys};
use bytemuck::Pod;
use libloading::os::unix::Library;
use std::ffi::c_void;
use std::path::Path;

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

/// Any buffer or view, borrowed for [`submit_blocking`].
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

/// [`Queue::submit_native`] for code that waits on the `sycl::queue` that it is given. That is the
/// same one in every call for `queue`, and of its context and device.
///
/// # Safety
/// As for `submit_native`, and `call` must wait for all that it enqueues.
pub unsafe fn submit_blocking<R>(
    queue: &Queue,
    borrows: impl Borrows,
    call: impl FnOnce(*mut c_void) -> R,
) -> Result<(Event, R)> {
    // SAFETY: the caller vouches for the work, and leaves none in flight.
    unsafe { queue.submit_foreign(borrows, Some(queue.stand_in()?), call) }
}

/// Converts the value of `pending` once it is ready.
pub fn map_pending<T: 'static, U>(pending: Pending<T>, convert: fn(T) -> U) -> Pending<U>
where
    U: 'static,
{
    pending.map(convert)
}

/// Has `object` dropped on a background thread, once the commands so far on `token` have ended.
pub fn drop_behind<T: Pod>(token: &impl Source<T>, object: impl Send + 'static) {
    token.__region().allocation.dispose(object);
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
