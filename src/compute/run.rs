//! Launching the macros' kernels.

use super::Scalar;
use super::faults::Flags;
use super::generate::{CHUNK, Form, GPU_GROUP};
use super::kernels::{self, Compiled};
use super::template::{Call, Operator, Role, Type};
use crate::Result;
use crate::buffer::sealed::Memory;
use crate::error::error;
use crate::event::{Event, Pending};
use crate::queue::{Queue, Sink, Submission};
use crate::sys::{Argument, Range, Steps};
use crate::usm::DeviceMemory;
use bytemuck::bytes_of;
use smallvec::SmallVec;
use std::alloc::Layout;
use std::sync::Arc;

/// A call whose kernels are built and whose buffers are checked.
struct Prepared<'a> {
    len: &'a usize,
    kernels: Arc<Compiled>,
    flags: Option<Arc<Flags>>,
    submission: Submission<'a>,
    /// Those of the kernel `first`, from the length on.
    arguments: SmallVec<[Argument<'a>; 12]>,
}

/// The length that all zipped buffers must have.
fn common_len<'a>(call: &Call<'a>) -> Result<&'a usize> {
    let (zipped, len) = (&call.buffers[..call.template.zipped], &call.buffers[0].region.len);
    if zipped.iter().any(|buffer| buffer.region.len != *len) {
        let lens: Vec<_> = zipped.iter().map(|buffer| buffer.region.len).collect();
        return Err(error!(
            InvalidArgument,
            "the kernel at {} zips buffers of lengths {lens:?}; they must be equal, so take views of the longer ones",
            call.template.place
        ));
    }
    Ok(len)
}

fn prepare<'a>(queue: &Queue, call: &Call<'a>, form: Form) -> Result<Prepared<'a>> {
    let (zipped, len) = (call.template.zipped, common_len(call)?);
    let kernels = kernels::get(queue.context(), call, form)?;
    let mut submission = Submission::named(call.template.place).keeps(kernels.clone());
    let mut arguments = SmallVec::from_iter([Argument::value(bytes_of(len))]);
    for (index, buffer) in call.buffers.iter().enumerate() {
        let region = &buffer.region;
        let (allocation, whole) =
            (region.allocation, region.len * buffer.kind.size() == region.allocation.size());
        submission = match buffer.written {
            true => submission.sets(allocation, buffer.overwritten && whole),
            false => submission.reads(allocation),
        };
        arguments.push(Argument::pointer(if region.len == 0 {
            std::ptr::null()
        } else {
            region.pointer()
        }));
        arguments.extend((index >= zipped).then(|| Argument::value(bytes_of(&region.len))));
    }
    let captured = call.slots.iter().filter(|slot| slot.role == Role::Argument);
    arguments.extend(
        captured.map(|slot| {
            Argument::value(&bytes_of(&slot.value.bits)[..slot.value.kind.passed_size()])
        }),
    );
    let flags =
        kernels.faults.then(|| Flags::new(queue, call.template).map(Arc::new)).transpose()?;
    if let Some(flags) = &flags {
        arguments.push(Argument::pointer(flags.pointer()));
        submission = submission.keeps(flags.clone());
    }
    Ok(Prepared { len, kernels, flags, submission, arguments })
}

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// What the macros take first: a queue or, for `each!`, a recorder.
pub trait Target: sealed::Sealed {
    /// What `each!` gives.
    type Output;

    /// Lets a reference to a reference do.
    fn as_queue_or_recorder(&self) -> &Self {
        self
    }

    /// What `each!` calls.
    ///
    /// # Safety
    /// `call` must be what the macro built: its body is compiled and run unchecked.
    #[doc(hidden)]
    unsafe fn __each(&self, call: Call<'_>) -> Result<Self::Output>;
}

impl sealed::Sealed for Queue {}

impl Target for Queue {
    type Output = Event;

    unsafe fn __each(&self, call: Call<'_>) -> Result<Event> {
        // SAFETY: the caller's duty is the same.
        Ok(unsafe { each_into(self, &call, false) }?.0)
    }
}

/// Also returns the flags. If the command is `repeated`, it clears them each time.
///
/// # Safety
/// As for [`Target::__each`].
pub(crate) unsafe fn each_into<S: Sink>(
    sink: &S,
    call: &Call<'_>,
    repeated: bool,
) -> Result<(S::Output, Option<Arc<Flags>>)> {
    // Declared first, to outlive the submission.
    let reused;
    let queue = sink.queue();
    let Prepared { len, kernels, flags, mut submission, arguments } =
        prepare(queue, call, Form::Each)?;
    reused = flags.clone().filter(|_| repeated);
    if let Some(flags) = &reused {
        submission = submission.sets(&flags.words, true);
    }
    let most = kernels.first.limits_in(queue.context().handle(), queue.device())?.work_group_size;
    let local = crate::range::good_group_size(*len, queue.device()).next_power_of_two().min(most);
    // SAFETY: the arguments are the parameters that `generate::source` lists, and the submission
    // names their buffers and keeps the flags.
    // Each work-item below the length touches its own zipped elements, and
    // reads others only within bounds, from buffers that the borrows keep apart from the written.
    let output = sink.accept(submission, |steps| unsafe {
        reused.iter().try_for_each(|flags| steps.memset(flags.pointer(), 0, flags.size()))?;
        steps.launch(kernels.first.handle(), &Range::linear(len.div_ceil(local), local), &arguments)
    })?;
    Ok((output, flags))
}

/// What `reduce!` calls.
///
/// # Safety
/// As for [`Target::__each`].
pub unsafe fn reduce<T: Scalar>(
    queue: &Queue,
    call: Call<'_>,
    operator: Operator,
    _: Type<T>,
) -> Result<Pending<T>> {
    // SAFETY: the caller's duty is the same.
    unsafe { reduce_as(queue, call, operator, queue.device().is_cpu()) }
}

/// # Safety
/// As for [`Target::__each`].
unsafe fn reduce_as<T: Scalar>(
    queue: &Queue,
    call: Call<'_>,
    operator: Operator,
    cpu: bool,
) -> Result<Pending<T>> {
    let len = *common_len(&call)?;
    // How many values each pass leaves. Even with no elements, one group writes the identity.
    let counts = std::iter::successors(Some(len.div_ceil(CHUNK).max(1)), |count| {
        (*count > 1).then(|| count.div_ceil(CHUNK))
    });
    // SAFETY: each pass writes its part before the next reads it.
    let scratch =
        unsafe { queue.alloc_uninit::<T, DeviceMemory>(counts.clone().sum::<usize>() - 1) }?;
    let (scratch, result) = (scratch.__region(), queue.staging(Layout::new::<T>())?);
    let kept = result.clone();
    let Prepared { kernels, submission, mut arguments, .. } =
        prepare(queue, &call, Form::Reduce { operator, result: T::__KIND, cpu })?;
    let local = if cpu { 1 } else { GPU_GROUP };

    let event = queue.submit(submission.writes(scratch.allocation).writes(&result), |stream| {
        let (mut free, mut previous) = (scratch.pointer(), None::<(*mut u8, usize)>);
        for count in counts {
            let partial = if count == 1 { result.pointer() } else { free };
            let rest;
            let (kernel, arguments) = match (&previous, &kernels.rest) {
                (Some((values, len)), Some(kernel)) => {
                    rest = [
                        Argument::pointer(partial),
                        Argument::value(bytes_of(len)),
                        Argument::pointer(*values),
                    ];
                    (kernel, &rest[..])
                }
                _ => {
                    arguments.insert(0, Argument::pointer(partial));
                    (&kernels.first, &arguments[..])
                }
            };
            // SAFETY: as in `each_into`; and each of the `count` groups writes one value to `partial`.
            unsafe { stream.launch(kernel.handle(), &Range::linear(count, local), arguments) }?;
            previous = Some((partial, count));
            free = free.wrapping_add(count * size_of::<T>());
        }
        Ok(())
    })?;
    // SAFETY: this runs only once the last pass has written the result.
    Ok(Pending::new(event, move || unsafe { kept.pointer().cast::<T>().read() }))
}

#[cfg(test)]
#[test]
fn the_reduction_for_gpus_is_right_on_any_device() -> Result<()> {
    use super::template::{AsRead, Template};
    static TEMPLATE: Template = Template {
        place: "",
        body: "return buffer0[index];",
        zipped: 1,
        captures: &[],
        hazards: &[],
    };
    let queue = Queue::try_new()?;
    let numbers = queue.upload(&(1..=10_007_u64).collect::<Vec<_>>())?;
    for len in [0, 1, 257, 4096, 10_007] {
        let view = numbers.view(..len);
        let call = Call {
            template: &TEMPLATE,
            buffers: &[view.as_buffer_or_view().erase()],
            slots: &[],
            probes: &[],
        };
        // SAFETY: the body reads its one zipped element.
        let sum: u64 = unsafe { reduce_as(&queue, call, Operator::Sum, false) }?.wait()?;
        assert_eq!(sum as usize, len * (len + 1) / 2);
    }
    Ok(())
}
