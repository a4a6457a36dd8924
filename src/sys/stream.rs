//! The steps of commands: enqueued, or recorded for later.

use super::gate::{self, Gate, HostWork};
use super::{
    Event, Events, Handle, ImageBackend, ImageOperation, Kernel, MemoryAdvice, Opaque, Queue, call,
    exit, ffi,
};
use crate::Result;
use smallvec::SmallVec;
use std::marker::PhantomData;
use std::sync::{Arc, Once, OnceLock};

pub(crate) type Range = ffi::sycl_shim_range;
/// A SYCL command graph, ready to run.
pub(crate) type Graph = Handle<ffi::sycl_shim_graph>;

impl Range {
    /// One dimension of `groups` work-groups, each of `local` work-items.
    pub(crate) fn linear(groups: usize, local: usize) -> Self {
        Self { dimensions: 1, global: [groups * local, 1, 1], local: [local, 1, 1], offset: [0; 3] }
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

    fn bytes(&self) -> Option<&'a [u8]> {
        // SAFETY: only `value` makes this kind, from a slice that lives for `'a`.
        (self.0.kind == ffi::SYCL_SHIM_ARGUMENT_VALUE)
            .then(|| unsafe { std::slice::from_raw_parts(self.0.data.cast(), self.0.size) })
    }
}

/// Takes the steps that a graph can hold. A step of size 0 is dropped: the runtime would give an
/// event that is complete before the commands ahead of it.
pub(crate) trait Steps {
    /// Copies `size` bytes.
    ///
    /// # Safety
    /// Whenever the step runs, both ranges must be reachable from the queue, disjoint, and free of
    /// conflicting access.
    unsafe fn copy(&mut self, destination: *mut u8, source: *const u8, size: usize) -> Result<()>;

    /// Sets `size` bytes to `byte`.
    ///
    /// # Safety
    /// As for the destination of [`Steps::copy`].
    unsafe fn memset(&mut self, destination: *mut u8, byte: u8, size: usize) -> Result<()>;

    /// # Safety
    /// Whenever the step runs, the kernel must be alive, belong to the queue's context, take these
    /// arguments, be sound to run over this range, and find its memory free of conflicting access.
    unsafe fn launch(
        &mut self,
        kernel: &Kernel,
        range: &Range,
        arguments: &[Argument<'_>],
    ) -> Result<()>;

    /// Has the host do `work`, whose error becomes the command's.
    ///
    /// # Safety
    /// Whenever the step runs, `work` must find its memory alive and free of conflicting access.
    unsafe fn host(&mut self, work: HostWork) -> Result<()>;
}

/// A recorded step.
#[derive(Clone)]
pub(crate) enum Step {
    Copy(*mut u8, *const u8, usize),
    Memset(*mut u8, u8, usize),
    /// Each argument with a copy of its bytes, if it is a value.
    Launch(*const Kernel, Range, Vec<(ffi::sycl_shim_argument, Option<Vec<u8>>)>),
    Host(HostWork),
}

// SAFETY: a step only holds addresses, and running it is unsafe.
unsafe impl Send for Step {}
// SAFETY: as above.
unsafe impl Sync for Step {}

impl Steps for Vec<Step> {
    unsafe fn copy(&mut self, destination: *mut u8, source: *const u8, size: usize) -> Result<()> {
        self.extend((size > 0).then_some(Step::Copy(destination, source, size)));
        Ok(())
    }

    unsafe fn memset(&mut self, destination: *mut u8, byte: u8, size: usize) -> Result<()> {
        self.extend((size > 0).then_some(Step::Memset(destination, byte, size)));
        Ok(())
    }

    unsafe fn launch(
        &mut self,
        kernel: &Kernel,
        range: &Range,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        let arguments =
            arguments.iter().map(|argument| (argument.0, argument.bytes().map(<[u8]>::to_vec)));
        self.extend(
            (!range.global.contains(&0)).then(|| Step::Launch(kernel, *range, arguments.collect())),
        );
        Ok(())
    }

    unsafe fn host(&mut self, work: HostWork) -> Result<()> {
        self.push(Step::Host(work));
        Ok(())
    }
}

impl Step {
    /// Replaces the value at `index`, if this is a launch.
    pub(crate) fn set_value(&mut self, index: usize, bytes: &[u8]) {
        if let Step::Launch(_, _, arguments) = self {
            arguments[index].1 = Some(bytes.to_vec());
        }
    }

    /// Replaces the kernel, if this is a launch of `old`.
    pub(crate) fn replace_kernel(&mut self, old: &Kernel, new: &Kernel) {
        if let Step::Launch(kernel, ..) = self
            && std::ptr::eq(*kernel, old)
        {
            *kernel = new;
        }
    }

    /// # Safety
    /// What was promised when the step was recorded must hold for this run.
    pub(crate) unsafe fn run(&self, stream: &mut Stream<'_>) -> Result<()> {
        // SAFETY: the caller vouches for the step.
        unsafe {
            match *self {
                Step::Copy(destination, source, size) => stream.copy(destination, source, size),
                Step::Memset(destination, byte, size) => stream.memset(destination, byte, size),
                Step::Launch(kernel, ref range, ref arguments) => {
                    let arguments = arguments.iter().map(|(raw, bytes)| {
                        bytes.as_deref().map_or(Argument(*raw, PhantomData), Argument::value)
                    });
                    stream.launch(&*kernel, range, &arguments.collect::<SmallVec<[_; 8]>>())
                }
                Step::Host(ref work) => stream.host(work.clone()),
            }
        }
    }
}

impl Graph {
    /// Chains `steps` for the context and device of `queue`.
    ///
    /// # Safety
    /// The steps' kernels and memory must be alive, and no step may be the host's.
    pub(crate) unsafe fn new<'a>(
        queue: &Queue,
        mut steps: impl Iterator<Item = &'a Step>,
    ) -> Result<Self> {
        // SAFETY: the handle is live.
        let draft = Handle::create("create a graph", |api, out| unsafe {
            api.sycl_shim_draft_create(queue.raw(), out)
        })?;
        let mut stream =
            Stream { draft: draft.raw(), ..Stream::new(queue, true, false, std::iter::empty()) };
        // SAFETY: a draft runs nothing, and the caller vouches for what it looks at.
        steps.try_for_each(|step| unsafe { step.run(&mut stream) })?;
        // SAFETY: the handle is live.
        Handle::create("finalise a graph", |api, out| unsafe {
            api.sycl_shim_draft_finalize(draft.raw(), out)
        })
    }
}

/// Enqueues the steps of one command: the first follows the given events, and each later one
/// follows the step before it.
pub(crate) struct Stream<'a> {
    queue: &'a Queue,
    /// If not null, steps are added to this graph instead.
    draft: *mut ffi::sycl_shim_draft,
    in_order: bool,
    /// Whether the queue can hold its commands back until the host says so.
    takes_gates: bool,
    after: SmallVec<[*const ffi::sycl_shim_event; 8]>,
    events: Option<Events>,
}

impl Steps for Stream<'_> {
    unsafe fn copy(&mut self, destination: *mut u8, source: *const u8, size: usize) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        // SAFETY: the caller vouches for the memory.
        self.step("enqueue a copy", |api, order, out| unsafe {
            api.sycl_shim_queue_memcpy(order, destination.cast(), source.cast(), size, out)
        })
    }

    unsafe fn memset(&mut self, destination: *mut u8, byte: u8, size: usize) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        // SAFETY: the caller vouches for the memory.
        self.step("enqueue a fill", |api, order, out| unsafe {
            api.sycl_shim_queue_memset(order, destination.cast(), byte, size, out)
        })
    }

    unsafe fn launch(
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

    unsafe fn host(&mut self, work: HostWork) -> Result<()> {
        let outcome = Arc::new(OnceLock::new());
        if self.takes_gates && gate::can_defer() {
            // SAFETY: the queue and the events are borrowed, or this stream's own.
            let events = unsafe { gate::enqueue(self.order(), work, outcome.clone()) }?;
            events.into_iter().for_each(|event| self.push(event));
        } else {
            self.foreign(true, || gate::carry_out(&work, &outcome))?;
        }
        if let Some(Events { earlier, gates, .. }) = &mut self.events {
            gates.push(Gate { start: earlier.len() - 1, outcome });
        }
        Ok(())
    }
}

impl<'a> Stream<'a> {
    pub(crate) fn new(
        queue: &'a Queue,
        in_order: bool,
        takes_gates: bool,
        after: impl Iterator<Item = &'a Event>,
    ) -> Self {
        let after = after.map(|event| event.raw().cast_const()).collect();
        Self { queue, draft: std::ptr::null_mut(), in_order, takes_gates, after, events: None }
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
        })?;
        self.events.iter_mut().for_each(|events| events.ends_in_barrier = true);
        Ok(())
    }

    /// Gives advice, or with `None` prefetches.
    ///
    /// # Safety
    /// The range must be shared memory of the queue's context until the step ends.
    pub(crate) unsafe fn hint(
        &mut self,
        start: *const u8,
        size: usize,
        advice: Option<MemoryAdvice>,
    ) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        let hint = advice.map_or(ffi::SYCL_SHIM_HINT_PREFETCH, |advice| advice as u32);
        // Advice takes no notice of the events that it should follow, so barriers keep its place.
        self.barrier()?;
        // SAFETY: the caller vouches for the memory.
        self.step("enqueue a hint", |api, order, out| unsafe {
            api.sycl_shim_queue_hint(order, start.cast(), size, hint, out)
        })?;
        self.barrier()
    }

    /// # Safety
    /// As for running each of the graph's steps, on a queue of its context and device.
    pub(crate) unsafe fn graph(&mut self, graph: &Graph) -> Result<()> {
        // SAFETY: the caller vouches for the steps.
        self.step("replay a graph", |api, order, out| unsafe {
            api.sycl_shim_queue_graph(order, graph.raw(), out)
        })
    }

    /// Works on the box of `image` at `origin`, unless it is empty.
    ///
    /// # Safety
    /// Until the step ends, the images and the host memory must be large enough, distinct, and
    /// free of conflicting access. The images must be of `backend`, and if bindless stay alive.
    pub(crate) unsafe fn image(
        &mut self,
        backend: ImageBackend,
        image: &Opaque,
        origin: [usize; 3],
        size: [usize; 3],
        operation: ImageOperation<'_>,
    ) -> Result<()> {
        if size.contains(&0) {
            return Ok(());
        }
        let command = operation.raw(image, origin, size);
        let (action, queue) = ("enqueue an image command", self.queue.raw());
        // Barriers keep its place. OpenCL's goes past SYCL, and the CUDA adapter of 2025.3 never
        // records a copy's event: waiting for it returns at once, and polling it never ends.
        self.barrier()?;
        match backend {
            // SAFETY: the caller vouches for the images and the memory.
            ImageBackend::OpenCl => self.step(action, |api, _, out| unsafe {
                api.sycl_shim_queue_image(queue, &command, out)
            })?,
            ImageBackend::Bindless => {
                // SAFETY: as above.
                call(action, |api| unsafe { api.sycl_shim_queue_bindless(queue, &command) })?
            }
        }
        self.fence_in()
    }

    /// Makes one step of whatever `enqueue` gives the queue behind our back. With `when_idle`, it is
    /// called only once all that the step follows has ended.
    pub(crate) fn foreign(&mut self, when_idle: bool, enqueue: impl FnOnce()) -> Result<()> {
        self.barrier()?;
        if let Some(Events { last: barrier, .. }) = self.events.as_ref().filter(|_| when_idle) {
            barrier.sleep_until_complete();
            barrier.wait()?;
        }
        // As a call, so that exit waits for it.
        call("run native code", |_| {
            enqueue();
            std::ptr::null()
        })?;
        self.fence_in()
    }

    /// Keeps work that has no event of its own inside the command: by a barrier, or else by waiting.
    fn fence_in(&mut self) -> Result<()> {
        self.barrier().inspect_err(|_| {
            // SAFETY: the handle is live.
            _ = call("wait", |api| unsafe { api.sycl_shim_queue_wait(self.queue.raw()) })
        })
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
        let order = self.order();
        if !self.draft.is_null() {
            return call(action, |api| function(api, order, std::ptr::null_mut()));
        }
        self.push(Event::create(action, |api, out| function(api, order, out))?);
        Ok(())
    }

    fn order(&self) -> ffi::sycl_shim_order {
        ffi::sycl_shim_order {
            queue: self.queue.raw(),
            draft: self.draft,
            after: self.after.as_ptr(),
            after_count: self.after.len(),
        }
    }

    /// Takes the event of a step that was enqueued.
    fn push(&mut self, event: Event) {
        static ARMED: Once = Once::new();
        ARMED.call_once(exit::arm);
        self.after.clear();
        if !self.in_order {
            self.after.push(event.raw());
        }
        match &mut self.events {
            Some(events) => {
                events.earlier.push(std::mem::replace(&mut events.last, event));
                events.ends_in_barrier = false;
            }
            None => {
                self.events = Some(Events {
                    earlier: Vec::new(),
                    last: event,
                    ends_in_barrier: false,
                    gates: Vec::new(),
                })
            }
        }
    }
}
