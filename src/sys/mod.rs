//! The shim's functions with Rust types: owned handles, `Result`s and no policy.

mod adapter;
mod compiler;
mod cpu_driver;
mod device;
mod environment;
mod event;
mod exit;
mod folders;
mod functions;
mod gate;
mod gpu_compiler;
mod icd;
mod image;
mod imports;
mod kernel;
mod limits;
mod loader;
mod queue;
mod signals;
mod stream;
mod teardown;
mod usm;

#[allow(warnings, clippy::all, clippy::restriction, reason = "generated")]
mod ffi {
    #[cfg(feature = "bindgen")]
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
    #[cfg(not(feature = "bindgen"))]
    include!("bindings.rs");
}

pub(crate) use adapter::{Fit, fit_of_adapter};
pub(crate) use compiler::show_compiler_its_library;
pub(crate) use cpu_driver::driver_problem;
pub(crate) use device::{Context, Device, Platform};
pub(crate) use environment::{change_environment, with_variable};
pub(crate) use event::{Event, Events, State};
pub(crate) use exit::after_last_command;
pub(crate) use folders::require_working_directory;
pub(crate) use functions::{Entry, load_functions};
pub(crate) use gate::{HostWork, has_undone_host_work};
pub(crate) use gpu_compiler::end_compilers_recursion;
pub use image::Addressing;
pub(crate) use image::{Channel, Format, ImageBackend, ImageOperation, Opaque, Sampling};
pub(crate) use kernel::{Bundle, Kernel, KernelLimits, Program, Source};
pub(crate) use limits::{Need, Room, memory_advice, relieve_with, thread_stack};
pub(crate) use loader::{call_companion, load_companion};
pub(crate) use loader::{lacks_function, load_problem, release, runtime_prefix, soname};
pub(crate) use queue::{Queue, QueueOptions};
pub(crate) use stream::{Argument, Graph, Range, Step, Steps, Stream};
pub use usm::MemoryAdvice;
pub(crate) use usm::{Block, Kind};

use crate::error::error;
use crate::sync::JANITOR;
use crate::{Error, Result};
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::NonNull;

/// Makes one call into the shim, through the exit gate. `action` completes "cannot …".
fn call(action: &str, function: impl FnOnce(&ffi::Api) -> ffi::sycl_shim_result) -> Result<()> {
    let api = loader::api()?;
    let _pass = exit::enter_or_park()
        .ok_or_else(|| error!(Runtime, "cannot {action}: the process is exiting"))?;
    let failure = function(api);
    if failure.is_null() {
        return Ok(());
    }
    // SAFETY: a result that is not null is an error that we own, with a terminated message.
    let (kind, text) = unsafe {
        let text = CStr::from_ptr((*failure).message).to_string_lossy().into_owned();
        let kind = (*failure).kind;
        api.sycl_shim_error_release(failure);
        (kind, text)
    };
    Err(match kind {
        ffi::SYCL_SHIM_ERROR_BUILD => Error::Build { log: text },
        ffi::SYCL_SHIM_ERROR_UNSUPPORTED => error!(Unsupported, "cannot {action}: {text}"),
        ffi::SYCL_SHIM_ERROR_OUT_OF_MEMORY => {
            error!(
                OutOfMemory,
                "cannot {action}: {text}; memory has run out, so {}",
                memory_advice("free some")
            )
        }
        _ => error!(Runtime, "cannot {action}: {text}"),
    })
}

/// Makes a call that writes one value.
fn get<T>(
    action: &str,
    mut value: T,
    function: impl FnOnce(&ffi::Api, *mut T) -> ffi::sycl_shim_result,
) -> Result<T> {
    call(action, |api| function(api, &raw mut value))?;
    Ok(value)
}

/// The items that a call pushes to a sink.
#[derive(Default)]
struct Items(Vec<Vec<u8>>);

impl Items {
    /// Makes a call that has one sink.
    fn of(
        action: &str,
        function: impl FnOnce(&ffi::Api, ffi::sycl_shim_sink) -> ffi::sycl_shim_result,
    ) -> Result<Self> {
        let mut items = Self::default();
        call(action, |api| function(api, items.sink()))?;
        Ok(items)
    }

    /// A sink that is valid until `self` is next used.
    fn sink(&mut self) -> ffi::sycl_shim_sink {
        unsafe extern "C" fn push(state: *mut c_void, item: *const c_void, size: usize) {
            // SAFETY: `state` is the `Items` below, and the shim passes `size` readable bytes.
            unsafe {
                let item = if size == 0 {
                    &[]
                } else {
                    std::slice::from_raw_parts(item.cast::<u8>(), size)
                };
                (*state.cast::<Items>()).0.push(item.to_vec());
            }
        }
        ffi::sycl_shim_sink { state: std::ptr::from_mut(self).cast(), push: Some(push) }
    }

    fn texts(self) -> Vec<String> {
        self.0.iter().map(|item| String::from_utf8_lossy(item).into_owned()).collect()
    }

    /// # Safety
    /// Each item must be the bytes of a new handle of type `T`.
    unsafe fn handles<T>(self) -> Vec<Handle<T>> {
        // SAFETY: the caller vouches that each item holds a pointer.
        let pointer = |item: &Vec<u8>| unsafe { item.as_ptr().cast::<*mut T>().read_unaligned() };
        self.0.iter().filter_map(|item| NonNull::new(pointer(item))).map(Handle).collect()
    }
}

/// Owns one of the shim's objects.
#[derive(Debug)]
pub(crate) struct Handle<T>(NonNull<T>);

// SAFETY: SYCL's objects may be used and destroyed on any thread, and on several at once. The
// exceptions are a graph's draft, which never leaves `Graph::new`, and two handles to one kernel.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}

impl<T> Handle<T> {
    /// Makes a call that writes a new handle.
    fn create(
        action: &str,
        function: impl FnOnce(&ffi::Api, *mut *mut T) -> ffi::sycl_shim_result,
    ) -> Result<Self> {
        let pointer = get(action, std::ptr::null_mut(), function)?;
        NonNull::new(pointer)
            .map(Self)
            .ok_or_else(|| error!(Runtime, "cannot {action}: the runtime gave nothing"))
    }

    fn raw(&self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        let address = self.raw().expose_provenance();
        let release = move || {
            let handle = std::ptr::with_exposed_provenance_mut::<()>(address);
            if let (Ok(api), Some(_pass)) = (loader::api(), exit::enter_or_abandon(handle)) {
                // SAFETY: we own the handle, and this is its last use.
                unsafe { api.sycl_shim_release(handle.cast()) }
            }
        };
        if kernel::release_would_wait::<T>() && !crate::fork::is_child() {
            JANITOR.run(release)
        } else {
            release()
        }
    }
}

/// `text` for C, where a NUL would silently cut it short. `what` names it in the error.
fn c_string(what: &str, text: &str) -> Result<CString> {
    CString::new(text)
        .map_err(|_| error!(InvalidArgument, "{what} holds a NUL character; remove it"))
}

/// A list of strings in the shim's form.
struct Strings {
    _owners: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl Strings {
    fn new<'a>(what: &str, texts: impl IntoIterator<Item = &'a String>) -> Result<Self> {
        let owners =
            texts.into_iter().map(|text| c_string(what, text)).collect::<Result<Vec<_>>>()?;
        Ok(Self { pointers: owners.iter().map(|text| text.as_ptr()).collect(), _owners: owners })
    }

    fn raw(&self) -> ffi::sycl_shim_strings {
        ffi::sycl_shim_strings { items: self.pointers.as_ptr(), count: self.pointers.len() }
    }
}

#[cfg(all(test, feature = "bindgen"))]
#[test]
fn the_checked_in_bindings_are_fresh() {
    let generated = concat!(env!("OUT_DIR"), "/bindings.rs");
    let fresh = std::fs::read_to_string(generated).unwrap() == include_str!("bindings.rs");
    assert!(fresh, "the bindings are stale; run: cp {generated} src/sys/bindings.rs");
}
