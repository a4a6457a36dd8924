//! Queues.

use super::{Context, Device, Handle, exit, ffi, get, loader};
use crate::Result;
use crate::sync::WeakList;
use std::sync::Arc;

pub(crate) type Queue = Handle<ffi::sycl_shim_queue>;
pub(crate) type QueueOptions = ffi::sycl_shim_queue_options;

/// The queues that exit must wait for. A queue is kept alive until its commands end.
static QUEUES: WeakList<Queue> = WeakList::new();

impl Queue {
    pub(crate) fn new(
        context: &Context,
        device: &Device,
        options: QueueOptions,
    ) -> Result<Arc<Self>> {
        // SAFETY: the handles are live.
        let queue = Arc::new(Handle::create("create a queue", |api, out| unsafe {
            api.sycl_shim_queue_create(context.raw(), device.raw(), options, out)
        })?);
        exit::drain_with(wait_for_all_queues);
        super::teardown::prepare();
        QUEUES.push(&queue);
        Ok(queue)
    }

    /// The objects behind the queue, which live as long as it does.
    pub(crate) fn natives(&self) -> Result<ffi::sycl_shim_natives> {
        // SAFETY: the struct holds only pointers, and the handle is live.
        unsafe {
            get("get native handles", std::mem::zeroed(), |api, out| {
                api.sycl_shim_queue_natives(self.raw(), out)
            })
        }
    }
}

/// For the exit gate, which is closed by now and so cannot be passed through.
fn wait_for_all_queues() {
    for queue in QUEUES.alive() {
        let Ok(api) = loader::api() else { return };
        // SAFETY: the handle is live, and so is the runtime: the gate runs before its teardown.
        // There is nobody left to tell of a failure.
        unsafe { api.sycl_shim_queue_wait(queue.raw()) };
    }
}
