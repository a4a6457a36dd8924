//! Queues, and the commands that go into them.

use super::{Context, Device, Event, Events, Handle, Kernel, exit, ffi, loader};
use crate::Result;
use crate::sync::lock;
use smallvec::SmallVec;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, Once, Weak};

pub(crate) type Queue = Handle<ffi::sycl_shim_queue>;
pub(crate) type Range = ffi::sycl_shim_range;

/// The queues that exit must wait for. A queue is kept alive until its commands end.
static QUEUES: Mutex<Vec<Weak<Queue>>> = Mutex::new(Vec::new());

impl Queue {
    pub(crate) fn new(
        context: &Context,
        device: &Device,
        in_order: bool,
        profiling: bool,
    ) -> Result<Arc<Self>> {
        // SAFETY: the handles are live.
        let queue = Arc::new(Handle::create("create a queue", |api, out| unsafe {
            api.sycl_shim_queue_create(context.raw(), device.raw(), in_order, profiling, out)
        })?);
        let mut queues = lock(&QUEUES);
        queues.retain(|queue| queue.strong_count() > 0);
        queues.push(Arc::downgrade(&queue));
        Ok(queue)
    }
}

/// For the exit gate, which is closed by now and so cannot be passed through.
pub(super) fn wait_for_all_queues() {
    for queue in lock(&QUEUES).iter().filter_map(Weak::upgrade) {
        let Ok(api) = loader::api() else { return };
        // SAFETY: the handle is live, and so is the runtime: the gate runs before its teardown.
        // There is nobody left to tell of a failure.
        unsafe { api.sycl_shim_queue_wait(queue.raw()) };
    }
}

/// One kernel argument, as the runtime takes it.
#[repr(transparent)]
pub(crate) struct Argument<'a>(ffi::sycl_shim_argument, PhantomData<&'a [u8]>);

impl<'a> Argument<'a> {
    fn new(kind: ffi::sycl_shim_argument_kind, data: *const u8, size: usize) -> Self {
        Self(ffi::sycl_shim_argument { kind, data: data.cast(), size }, PhantomData)
    }

    pub(crate) fn value(bytes: &'a [u8]) -> Self {
        Self::new(ffi::SYCL_SHIM_ARGUMENT_VALUE, bytes.as_ptr(), bytes.len())
    }

    pub(crate) fn pointer(pointer: *const u8) -> Self {
        Self::new(ffi::SYCL_SHIM_ARGUMENT_POINTER, pointer, 0)
    }

    pub(crate) fn local(size: usize) -> Self {
        Self::new(ffi::SYCL_SHIM_ARGUMENT_LOCAL, std::ptr::null(), size)
    }
}

/// Enqueues the steps of one command: the first follows the given events, and each later one
/// follows the step before it.
pub(crate) struct Stream<'a> {
    queue: &'a Queue,
    in_order: bool,
    after: SmallVec<[*const ffi::sycl_shim_event; 8]>,
    events: Option<Events>,
}

impl<'a> Stream<'a> {
    pub(crate) fn new(
        queue: &'a Queue,
        in_order: bool,
        after: impl Iterator<Item = &'a Event>,
    ) -> Self {
        let after = after.map(|event| event.raw().cast_const()).collect();
        Self { queue, in_order, after, events: None }
    }

    /// The events of the steps that were enqueued. If there were none, gives the error of
    /// `encoded` if it has one, and otherwise the event of a barrier.
    pub(crate) fn finish(mut self, encoded: Result<()>) -> Result<Events> {
        match self.events {
            Some(events) => Ok(events),
            None => encoded.and_then(|()| self.barrier()).and_then(|()| self.finish(Ok(()))),
        }
    }

    pub(crate) fn barrier(&mut self) -> Result<()> {
        // SAFETY: a barrier touches no memory.
        self.step("enqueue a barrier", |api, order, out| unsafe {
            api.sycl_shim_queue_barrier(order, out)
        })
    }

    /// Copies `size` bytes. A size of 0 enqueues nothing: the runtime would give an event that is
    /// complete before the commands ahead of it.
    ///
    /// # Safety
    /// Both ranges must be reachable from this queue, disjoint, and free of conflicting access
    /// until the step ends.
    pub(crate) unsafe fn copy(
        &mut self,
        destination: *mut u8,
        source: *const u8,
        size: usize,
    ) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        // SAFETY: the caller vouches for the memory.
        self.step("enqueue a copy", |api, order, out| unsafe {
            api.sycl_shim_queue_memcpy(order, destination.cast(), source.cast(), size, out)
        })
    }

    /// Sets `size` bytes to `byte`.
    ///
    /// # Safety
    /// As for the destination of [`Stream::copy`].
    pub(crate) unsafe fn memset(
        &mut self,
        destination: *mut u8,
        byte: u8,
        size: usize,
    ) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        // SAFETY: the caller vouches for the memory.
        self.step("enqueue a fill", |api, order, out| unsafe {
            api.sycl_shim_queue_memset(order, destination.cast(), byte, size, out)
        })
    }

    /// Launches `kernel`, unless the range is empty.
    ///
    /// # Safety
    /// The kernel must belong to this queue's context, take these arguments, and be sound to run
    /// over this range. Its memory must be free of conflicting access until the step ends.
    pub(crate) unsafe fn launch(
        &mut self,
        kernel: &Kernel,
        range: &Range,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        if range.global.contains(&0) {
            return Ok(());
        }
        // SAFETY: the caller vouches for the launch, and `Argument` is transparent.
        self.step("launch a kernel", |api, order, out| unsafe {
            api.sycl_shim_queue_launch(
                order,
                kernel.raw(),
                range,
                arguments.as_ptr().cast(),
                arguments.len(),
                out,
            )
        })?;
        static ARMED: Once = Once::new();
        ARMED.call_once(exit::arm);
        Ok(())
    }

    fn step(
        &mut self,
        action: &str,
        function: impl FnOnce(
            &ffi::Api,
            ffi::sycl_shim_order,
            *mut *mut ffi::sycl_shim_event,
        ) -> ffi::sycl_shim_result,
    ) -> Result<()> {
        let order = ffi::sycl_shim_order {
            queue: self.queue.raw(),
            after: self.after.as_ptr(),
            after_count: self.after.len(),
        };
        let event = Event::create(action, |api, out| function(api, order, out))?;
        static ARMED: Once = Once::new();
        ARMED.call_once(exit::arm);
        self.after.clear();
        if !self.in_order {
            self.after.push(event.raw());
        }
        match &mut self.events {
            Some(events) => events.earlier.push(std::mem::replace(&mut events.last, event)),
            None => self.events = Some(Events { earlier: Vec::new(), last: event }),
        }
        Ok(())
    }
}
