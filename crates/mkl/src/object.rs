//! Owns something that oneMKL keeps between calls: an FFT's descriptor, or a sparse matrix's handle.

use crate::element::Element;
use crate::job::call_on;
use crate::require;
use crate::sys::{Call, Pointer, Status};
use oneapi_rs::__private::{LibraryQueue, Scratch, call_shim, drop_in_background};
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::sync::{Mutex, PoisonError};

/// The commands and graphs that use an object share it, so it outlasts them all.
pub(crate) struct Object(Option<Inner>);

struct Inner {
    /// Null until the object is made. Locked during each use, which leaves nothing in flight.
    pointer: Mutex<Pointer>,
    release: unsafe extern "C" fn(Call, Pointer) -> Status,
    /// On the queue below, to which oneMKL ties the object.
    on: Call,
    _queue: LibraryQueue,
    place: (Context, Device),
    _memory: Vec<Scratch>,
}

impl Object {
    /// A place for an object on elements of `T`, which may point into `memory`.
    ///
    /// # Safety
    /// `release` must be the shim's function that frees what [`Object::with`] stores.
    pub(crate) unsafe fn new<T: Element>(
        queue: &Queue,
        release: unsafe extern "C" fn(Call, Pointer) -> Status,
        memory: Vec<Scratch>,
    ) -> Result<Self> {
        let place = (queue.get_context(), queue.get_device());
        let own = LibraryQueue::new(&place.0, &place.1)?;
        let (pointer, on) = (Mutex::new(Pointer::NULL), call_on::<T>(&own));
        Ok(Self(Some(Inner { pointer, release, on, _queue: own, place, _memory: memory })))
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

    /// Gives `work` the object's own queue and its address, while no other thread has them.
    pub(crate) fn with<R>(&self, work: impl FnOnce(Call, &mut Pointer) -> R) -> R {
        let Inner { pointer, on, .. } = self.inner();
        work(*on, &mut pointer.lock().unwrap_or_else(PoisonError::into_inner))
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
        if pointer != Pointer::NULL {
            // SAFETY: we own the object, and this is its last use. A failure only leaks it.
            _ = unsafe {
                call_shim("free an object of oneMKL", || (self.release)(self.on, pointer))
            };
        }
    }
}
