//! Letting C++ SYCL and OpenCL code work on this crate's queues and memory.
//!
//! Getting a handle is safe, as getting a pointer is. Get it before [`Queue::submit_native`], and
//! use it inside.

use crate::Result;
use crate::buffer::{Borrows, Source};
use crate::error::error;
use crate::event::Event;
use crate::image::{Image, PixelFormat};
use crate::queue::{Queue, Submission};
use crate::sys::{self, ImageBackend};
use bytemuck::Pod;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The OpenCL objects behind a queue. They are not retained, and live as long as the queue.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OpenClHandles {
    /// The `cl_context`.
    pub context: *mut c_void,
    /// The `cl_device_id`.
    pub device: *mut c_void,
    /// The `cl_command_queue`.
    pub queue: *mut c_void,
}

/// The USM pointer to the first element of a buffer or view. It dangles if there are no bytes.
pub fn usm_pointer<T: Pod>(memory: &impl Source<T>) -> *mut T {
    memory.__region().pointer().cast()
}

/// The `sycl::queue *` behind `queue`, which lives as long as it does.
///
/// # Errors
/// Only the [common ones](crate::Error#common-errors).
pub fn sycl_queue(queue: &Queue) -> Result<*mut c_void> {
    Ok(queue.native().natives()?.sycl_queue)
}

/// The OpenCL objects behind `queue`, if its backend is OpenCL.
///
/// # Errors
/// [`Unsupported`](crate::Error::Unsupported) on another backend.
pub fn opencl_handles(queue: &Queue) -> Result<OpenClHandles> {
    let natives = queue.native().natives()?;
    if natives.opencl_queue.is_null() {
        return Err(error!(Unsupported, "{} has no OpenCL handles", queue.device()));
    }
    Ok(OpenClHandles {
        context: natives.opencl_context,
        device: natives.opencl_device,
        queue: natives.opencl_queue,
    })
}

/// The `cl_mem` behind `image`, if its backend is OpenCL. It is not retained, and lives as long as
/// the image.
///
/// # Errors
/// [`Unsupported`](crate::Error::Unsupported) on another backend.
pub fn opencl_image<F: PixelFormat, const D: usize>(image: &Image<F, D>) -> Result<*mut c_void> {
    match image.object.backend {
        ImageBackend::OpenCl => image.object.handle()?.native(),
        ImageBackend::Bindless => Err(error!(Unsupported, "a bindless image has no `cl_mem`")),
    }
}

impl Queue {
    /// Makes one command of whatever `enqueue` submits to the `sycl::queue *` that it is given, or
    /// to the OpenCL queue behind that. Also returns what `enqueue` does.
    ///
    /// The command reads what `borrows` holds by `&`, and writes what it holds by `&mut`. It is
    /// ordered by them like any other command, and on an out-of-order queue it is a barrier too.
    /// `enqueue` runs with this queue and those buffers locked, so it would hang if it submitted a
    /// command or dereferenced a buffer, as `buffer[0]` and `buffer.as_ptr()` do. Get pointers
    /// beforehand, with [`usm_pointer`]. If `enqueue` waits for its work, use an in-order queue:
    /// waiting on an out-of-order one can deadlock the CPU driver.
    ///
    /// While any call of `oneapi-rs-mkl` is unfinished, this first waits for the commands that it follows.
    ///
    /// # Errors
    /// Only the [common ones](crate::Error#common-errors).
    ///
    /// # Safety
    /// - The work must touch no memory of this crate but `borrows`, and only as they allow.
    /// - It must use this queue alone, with no `host_task` and no `sycl::buffer`, unless `enqueue`
    ///   waits for it. The runtime holds later commands back behind those, where they cannot be
    ///   watched.
    /// - C++ code must be built for the runtime that this crate loaded, and let no exception out.
    pub unsafe fn submit_native<R>(
        &self,
        borrows: impl Borrows,
        enqueue: impl FnOnce(*mut c_void) -> R,
    ) -> Result<(Event, R)> {
        let (mut list, queue) = (Vec::new(), sycl_queue(self)?);
        borrows.__list(&mut list);
        let submission = Submission::named("native").borrowing(&list);
        self.submit_around(submission, sys::has_undone_host_work, || enqueue(queue))
    }

    /// Makes one command of what `enqueue` gives this queue behind our back. `when_idle` is asked once the
    /// command has its place, and tells whether to call `enqueue` only after all that it follows has ended.
    pub(super) fn submit_around<R>(
        &self,
        submission: Submission<'_>,
        when_idle: impl FnOnce() -> bool,
        enqueue: impl FnOnce() -> R,
    ) -> Result<(Event, R)> {
        // What it enqueued before a panic is running, and must be recorded.
        let mut outcome = None;
        let event = self.submit(submission, |stream| {
            stream.foreign(when_idle(), || outcome = Some(catch_unwind(AssertUnwindSafe(enqueue))))
        });
        let value = outcome.map(|outcome| outcome.unwrap_or_else(|panic| resume_unwind(panic)));
        Ok((event?, value.ok_or_else(|| error!(Runtime, "the native code was not run"))?))
    }
}
