//! Libraries of the user's SYCL host functions; `functions.hpp` in `oneapi-rs-build` has their side.

use super::{Queue, call, loader};
use crate::Result;
use std::ffi::{CStr, c_char, c_void};

/// Runs one function. Only C++ may call it, as it can throw.
pub(crate) type Entry = unsafe extern "C" fn(*const *mut c_void, *mut c_void);

/// Both are null in the table's last row.
#[repr(C)]
struct Row {
    description: *const c_char,
    entry: Option<Entry>,
}

/// Loads a library for good, and gives each function with its description.
///
/// # Safety
/// `oneapi-rs-build` must have written it, for this runtime.
pub(crate) unsafe fn load_functions(bytes: &[u8]) -> Result<Vec<(String, Entry)>> {
    loader::load_library("the compiled SYCL functions", |_| {
        let library = std::mem::ManuallyDrop::new(loader::open_embedded(bytes)?);
        // SAFETY: that is the table, whose rows up to the last have terminated descriptions.
        unsafe {
            let first = *library.get::<*const Row>(b"oneapi_rs_functions")?;
            let read = |index| {
                let Row { description, entry } = first.add(index).read();
                entry.map(|entry| {
                    (CStr::from_ptr(description).to_string_lossy().into_owned(), entry)
                })
            };
            Ok((0..).map_while(read).collect())
        }
    })
}

impl Queue {
    /// The queue goes into the argument at `queue_at`. With `wait`, leaves this queue idle. `action` completes "cannot …".
    ///
    /// # Safety
    /// The arguments and the room for the result must be what the function takes, and it must be sound to run.
    pub(crate) unsafe fn call(
        &self,
        action: &str,
        entry: Entry,
        (arguments, queue_at): (&mut [*mut c_void], usize),
        result: &mut [u8],
        wait: bool,
    ) -> Result<()> {
        // SAFETY: the handle is live, and the caller vouches for the rest.
        let outcome = call(action, |api| unsafe {
            api.sycl_shim_queue_call(
                self.raw(),
                Some(entry),
                arguments.as_mut_ptr(),
                queue_at,
                result.as_mut_ptr().cast(),
                wait,
            )
        });
        // The first launch of each kernel runs a driver's compiler.
        super::exit::arm_after(super::exit::Step::CallFunction);
        outcome
    }
}
