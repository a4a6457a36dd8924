//! The one path by which oneMKL is given work.

use crate::element::{Element, is_double};
use crate::loader::Table;
use crate::sys::{Api, Call, Pointer, Status};
use oneapi_rs::__private::{
    LibraryQueue, Loan, Scratch, ScratchUse, call_shim, queue_of, submit_work, unsupported,
};
use oneapi_rs::Result;
use oneapi_rs::compute::Target;
use oneapi_rs::prelude::*;
use std::marker::PhantomData;

const INTEL: u32 = 0x8086;

type Stage = Box<dyn Fn(Call) -> Result<()> + Send + Sync>;

/// Collects the memory and the calls of one command on elements of `T`. When the command's turn has come, a
/// background thread makes the calls, in order and until one fails.
pub(crate) struct Job<'a, T> {
    pub(crate) queue: &'a Queue,
    /// Starts its messages, and names it in a trace.
    pub(crate) name: &'static str,
    loans: Vec<Loan<'a>>,
    scratch: Vec<ScratchUse>,
    stages: Vec<Stage>,
    /// These follow all others.
    last_stages: Vec<Stage>,
    element: PhantomData<T>,
}

impl<'a, T: Element> Job<'a, T> {
    pub(crate) fn new(target: &'a impl Target, name: &'static str) -> Self {
        let (loans, scratch, stages, last_stages) = Default::default();
        Self {
            queue: queue_of(target),
            name,
            loans,
            scratch,
            stages,
            last_stages,
            element: PhantomData,
        }
    }

    /// Makes `memory` an operand, and gives its first element and its length.
    pub(crate) fn borrow(&mut self, memory: Loan<'a>) -> (Pointer, i64) {
        let found = (Pointer(memory.pointer()), memory.len() as i64);
        self.loans.push(memory);
        found
    }

    /// Makes memory that users cannot reach an operand.
    pub(crate) fn hold(&mut self, memory: ScratchUse) -> Pointer {
        let (ScratchUse::Read(scratch) | ScratchUse::Set(scratch)) = &memory;
        let pointer = Pointer(scratch.pointer());
        self.scratch.push(memory);
        pointer
    }

    /// Room for `len` values that are not initialised, for this command alone.
    pub(crate) fn scratch<U>(&mut self, len: i64) -> Result<Pointer> {
        Ok(self.hold(ScratchUse::Set(Scratch::new::<U>(self.queue, len as usize)?)))
    }

    /// Adds a stage, which is given an idle queue.
    ///
    /// # Safety
    /// `stage` must touch no memory of a buffer but the operands, only as they allow, and not after it returns.
    pub(crate) unsafe fn stage(
        &mut self,
        stage: impl Fn(Call) -> Result<()> + Send + Sync + 'static,
    ) {
        self.stages.push(Box::new(stage));
    }

    /// Adds one call of a shim.
    ///
    /// # Safety
    /// As for [`Job::stage`], and `call` must return the status of that call.
    pub(crate) unsafe fn call<S: Table>(
        &mut self,
        call: impl Fn(&S, Call) -> Status + Send + Sync + 'static,
    ) -> Result<()> {
        let (table, action) = (table::<T, S>(self.queue, self.name)?, format!("run {}", self.name));
        // SAFETY: the caller's duty is the same.
        unsafe { self.stage(move |on| call_shim(&action, || call(table, on))) };
        Ok(())
    }

    /// Has the stage that was added last run after all others.
    pub(crate) fn postpone(&mut self) {
        self.last_stages.extend(self.stages.pop());
    }

    /// `target` is the one that the job was made for.
    pub(crate) fn submit<D: Target>(self, target: &D) -> Result<D::Output> {
        table::<T, Api>(self.queue, self.name)?;
        let Self { queue, name, loans, scratch, mut stages, last_stages, .. } = self;
        stages.extend(last_stages);
        let (context, device) = (queue.get_context(), queue.get_device());
        let work = move || {
            let queue = LibraryQueue::new(&context, &device)?;
            stages.iter().try_for_each(|stage| stage(call_on::<T>(&queue)))
        };
        // SAFETY: whoever added a stage has vouched for it.
        unsafe { submit_work(target, name, (loans, scratch), work) }
    }
}

pub(crate) fn call_on<T: Element>(queue: &LibraryQueue) -> Call {
    Call { queue: Pointer(queue.pointer()), is_double: is_double::<T>(), is_complex: T::IS_COMPLEX }
}

/// The functions of a shim, if oneMKL can run `name` on elements of `T` with the device of `queue`.
pub(crate) fn table<T: Element, S: Table>(queue: &Queue, name: &str) -> Result<&'static S> {
    let device = queue.get_device();
    let supported = matches!(device.get_backend(), Backend::OpenCl | Backend::LevelZero)
        && (device.has(Aspect::Cpu)
            || device.has(Aspect::Gpu) && device.get_info::<info::device::VendorId>()? == INTEL);
    if !supported {
        return Err(unsupported(format!(
            "cannot run {name} on {device}: oneMKL supports only CPUs and Intel GPUs; \
             use a queue on `Device::select(\"cpu\")`, or `algorithm::matmul` for a product"
        )));
    }
    if is_double::<T>() && !device.has(Aspect::Fp64) {
        return Err(unsupported(format!("cannot run {name} on {device}: it has no f64; use f32")));
    }
    S::get()
}
