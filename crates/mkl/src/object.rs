//! Owns something that oneMKL keeps between calls: an FFT's descriptor, or a sparse matrix's handle.

use crate::job::call_on;
use crate::require;
use crate::sys::{Call, Pointer, Status};
use oneapi_rs::__private::{LibraryQueue, call_shim, drop_in_background};
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The commands and graphs that use an object share it, so it outlasts them all.
pub(crate) struct Object(Option<Inner>);

struct Inner {
    /// Null until the object is made. Locked during each use, which leaves nothing in flight.
    pointer: Mutex<Pointer>,
    release: unsafe extern "C" fn(Call, Pointer) -> Status,
    place: (Context, Device),
    _needs: AssertUnwindSafe<Box<dyn Send + Sync>>,
}

impl Object {
    /// A place for an object of the context and device of `queue`, which keeps what that `needs`.
    ///
    /// # Safety
    /// `release` must be the shim's function that frees what is stored in [`Object::lock`].
    pub(crate) unsafe fn new(
        queue: &Queue,
        release: unsafe extern "C" fn(Call, Pointer) -> Status,
        needs: impl Send + Sync + 'static,
    ) -> Self {
        let (pointer, place) =
            (Mutex::new(Pointer::NULL), (queue.get_context(), queue.get_device()));
        Self(Some(Inner { pointer, release, place, _needs: AssertUnwindSafe(Box::new(needs)) }))
    }

    fn inner(&self) -> &Inner {
        self.0.as_ref().expect("only `drop` takes it")
    }

    /// Refuses a queue of another context or device than the object's.
    pub(crate) fn check_queue(&self, name: &str, queue: &Queue) -> Result<()> {
        let (context, device) = &self.inner().place;
        require!(
            queue.get_context() == *context && queue.get_device() == *device,
            "cannot run {name}: it was made for a queue of another context or device ({device})"
        );
        Ok(())
    }

    /// The object's address, while no other thread has it.
    pub(crate) fn lock(&self) -> MutexGuard<'_, Pointer> {
        self.inner().pointer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // It may own device memory, and freeing that waits for unrelated commands.
        drop_in_background(self.0.take());
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let pointer = *self.pointer.get_mut().unwrap_or_else(PoisonError::into_inner);
        if pointer != Pointer::NULL
            && let Ok(queue) = LibraryQueue::new(&self.place.0, &self.place.1)
        {
            let on = call_on::<f32>(&queue);
            // SAFETY: we own the object, and this is its last use. A failure only leaks it.
            _ = unsafe { call_shim("free an object of oneMKL", || (self.release)(on, pointer)) };
        }
    }
}
