//! Launching the macros' kernels.

use super::faults::{Flags, Legend};
use super::inputs::{Call, Given};
use super::kernels::{self, Compiled, Form, Variant};
use super::launch::{self, Packed, Recorded};
use super::shapes;
use super::tokens::Type;
use super::value::{TypeOf, Value};
use crate::Result;
use crate::buffer::sealed::Memory;
use crate::buffer::{DeviceBuffer, Region};
use crate::queue::{Queue, Sink, Submission, Use};
use crate::sys::{Range, Steps};
use crate::usm::{Access, Allocation};
use bytemuck::Pod;
use oneapi_rs_ir::link::Task;
use oneapi_rs_ir::print::Role;
use oneapi_rs_ir::words;
use std::sync::Arc;

/// Where the macros' commands go.
pub(crate) trait Launcher: Sink {
    /// Whether a command will run many times. It may then get other
    /// captures, of which less can be proved.
    fn repeats(&self) -> bool {
        false
    }

    /// Takes the launch of the last command, which repeats. Its flags must be cleared before each run.
    fn keep(&self, _: Recorded) {}
}

impl Launcher for Queue {}

/// What becomes of a body's values.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) task: Task,
    pub(super) result: TypeOf,
    /// What a scan or a reduction writes.
    pub(super) out: Option<Region<'a>>,
}

/// A call whose kernels are built and whose buffers are checked. Its words are many, so they stay with
/// the caller.
pub(super) struct Launch<'a, S> {
    sink: &'a S,
    call: &'a Call<'a>,
    pub(super) body: &'a Arc<Compiled>,
    pub(super) variant: Arc<Variant>,
}

pub(super) fn address(pointer: *mut u8) -> u64 {
    pointer.expose_provenance() as u64
}

impl<'a, S: Launcher> Launch<'a, S> {
    /// `packed` is the call's.
    pub(super) fn new(
        sink: &'a S,
        call: &'a Call<'a>,
        job: Job<'_>,
        packed: &mut Packed,
    ) -> Result<Self> {
        let queue = sink.queue();
        let processor = shapes::processor(queue.device(), call, &packed.words, job);
        let form = Form { task: job.task, result: job.result, processor };
        let body = kernels::get(queue, call, packed, form)?;
        let (variant, proved) = body.choose(queue.context(), &packed.words)?;
        packed.words[words::PROVED] = proved.into();
        Ok(Self { sink, call, body, variant })
    }

    pub(super) fn queue(&self) -> &'a Queue {
        self.sink.queue()
    }

    /// That of the kernel that only runs the body, if the plan has one.
    pub(super) fn range(&self, words: &mut [u64]) -> Result<Option<Range>> {
        let Some(spread) = self.variant.plan.spread else { return Ok(None) };
        let most = self.variant.most_items(self.queue())?;
        shapes::range(self.queue().device(), self.body, spread, words, most).map(Some)
    }

    /// Enqueues one of the kernels.
    ///
    /// # Safety
    /// This must be inside [`Launch::submit`]. `range`, and the words before the inputs', must be what the
    /// header of that kernel expects, with addresses of the command's own memory.
    pub(super) unsafe fn step(
        &self,
        role: Role,
        range: &Range,
        words: &[u64],
        steps: &mut dyn Steps,
    ) -> Result<()> {
        let arguments = launch::arguments(&self.variant.parameters, words);
        // SAFETY: the arguments are the parameters that were printed, and the submission names their buffers
        // and keeps the kernel and the flags. Each item writes its own parts, which `pack` has checked, or
        // atomics. It reads others only within bounds, from buffers that the borrows keep apart from the written.
        unsafe { steps.launch(self.variant.kernel(role, words).handle(), range, &arguments) }
    }

    /// Makes one command of what `encode` enqueues. It uses the call's buffers, and writes `others`: all of
    /// each for which that is said.
    pub(super) fn submit(
        &self,
        others: &[(&Arc<Allocation>, bool)],
        packed: &mut Packed,
        encode: impl FnOnce(&mut [u64], &mut dyn Steps) -> Result<()>,
    ) -> Result<S::Output> {
        let (Self { sink, call, body, variant }, words) = (self, &mut packed.words[..]);
        let (repeats, may_report) = (sink.repeats(), variant.may_report(words));
        let flags = (body.program.flag_words() > 0 && (repeats || may_report)).then(|| {
            let shape = std::array::from_fn(|word| words[word]);
            let legend = Legend { body: Arc::clone(body), _variant: variant.clone(), shape };
            Flags::new(sink.queue(), legend, repeats).map(Arc::new)
        });
        let flags = flags.transpose()?;
        if let Some(flags) = &flags {
            words[words::SHEET] = address(flags.words.pointer());
            words[words::FLAGS] = (flags.offset / size_of::<u64>()) as u64;
        }

        let payload = flags.clone().map_or_else(|| variant.clone() as _, |flags| flags as _);
        let mut submission = Submission::named(call.template.place).keeps(payload);
        for (index, input) in call.inputs.iter().enumerate() {
            let Given::Buffer(buffer) = &input.0 else { continue };
            let allocation = buffer.region.allocation;
            submission.uses.push(Use {
                allocation,
                access: if buffer.written { Access::Write } else { Access::Read },
                overwrites: buffer.is_whole() && body.program.overwritten.contains(&index),
            });
        }
        let reused = flags.as_ref().filter(|_| repeats);
        for (allocation, overwrites) in
            others.iter().copied().chain(reused.map(|flags| (&flags.words, true)))
        {
            submission.uses.push(Use { allocation, access: Access::Write, overwrites });
        }
        let output = sink.accept(submission, |steps| encode(words, steps))?;
        if repeats {
            let (template, words) = (call.template, std::mem::take(&mut packed.words));
            sink.keep(Recorded {
                template,
                body: Arc::clone(body),
                variant: variant.clone(),
                words,
                flags,
            });
        }
        Ok(output)
    }

    /// The command of an `each!` or a `map!`.
    ///
    /// # Safety
    /// A `map!` must have the address of one of `others` in its words, with room for all items.
    unsafe fn spread(
        &self,
        others: &[(&Arc<Allocation>, bool)],
        packed: &mut Packed,
    ) -> Result<S::Output> {
        let range = self.range(&mut packed.words)?;
        // SAFETY: the range is the kernel's own.
        self.submit(others, packed, |words, steps| unsafe {
            range.iter().try_for_each(|range| self.step(Role::First, range, words, steps))
        })
    }
}

/// # Safety
/// As for [`Target::__each`](super::Target::__each).
pub(crate) unsafe fn each_into<S: Launcher>(sink: &S, call: &Call<'_>) -> Result<S::Output> {
    let (job, mut packed) =
        (Job { task: Task::Each, result: <()>::__type, out: None }, Packed::default());
    launch::pack(call, &mut packed)?;
    // SAFETY: it is no `map!`.
    unsafe { Launch::new(sink, call, job, &mut packed)?.spread(&[], &mut packed) }
}

/// What `map!` calls.
///
/// # Errors
/// The macro's.
///
/// # Safety
/// As for [`Target::__each`](super::Target::__each).
pub unsafe fn map<T: Pod + Value>(
    queue: &Queue,
    call: Call<'_>,
    _: Type<T>,
) -> Result<DeviceBuffer<T>> {
    let (job, mut packed) =
        (Job { task: Task::Map, result: T::__type, out: None }, Packed::default());
    launch::pack(&call, &mut packed)?;
    let launch = Launch::new(queue, &call, job, &mut packed)?;
    // SAFETY: each item writes its element, even if it faults, and all later uses follow that.
    unsafe {
        let buffer = queue.alloc_uninit(packed.words[words::ITEMS] as usize)?;
        let out = buffer.__region();
        packed.words[words::OUT] = address(out.pointer());
        launch.spread(&[(out.allocation, true)], &mut packed)?;
        Ok(buffer)
    }
}
