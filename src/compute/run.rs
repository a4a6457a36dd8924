//! Launching the macros' kernels.

use super::Scalar;
use super::faults::{Flags, Legend};
use super::inputs::{Call, Given};
use super::kernels::{self, Compiled, Form, Variant};
use super::launch::{self, Packed, Recorded};
use super::shapes;
use super::tokens::Type;
use crate::Result;
use crate::buffer::sealed::Memory;
use crate::event::{Event, Pending};
use crate::queue::{Queue, Sink, Submission, Use};
use crate::sys::{Argument, Range, Steps};
use crate::usm::{Access, DeviceMemory};
use bytemuck::bytes_of;
use oneapi_rs_ir::print::{CHUNK, GPU_GROUP, LANES, Reduction, Spread};
use oneapi_rs_ir::types::Kind;
use oneapi_rs_ir::words;
use std::alloc::Layout;
use std::sync::Arc;

/// A call whose kernel is built and whose buffers are checked. Its words and its submission are large,
/// so they stay with the caller.
struct Prepared<'a> {
    body: &'a Arc<Compiled>,
    variant: Arc<Variant>,
    flags: Option<Arc<Flags>>,
}

/// A command that is `repeated` may get other captures, of which less can be proved.
fn prepare<'a, 'q>(
    queue: &'q Queue,
    call: &Call<'a>,
    reduction: Option<(Reduction, Kind)>,
    repeated: bool,
    (packed, submission): (&mut Packed, &mut Submission<'a>),
) -> Result<Prepared<'q>> {
    launch::pack(call, packed)?;
    let processor = shapes::processor(queue.device(), call, &packed.words, reduction.is_some());
    let body = kernels::get(queue.context(), call, packed, Form { reduction, processor })?;
    let words = &mut packed.words[..];
    let (variant, proved) = body.choose(queue.context(), words)?;
    words[words::PROVED] = proved.into();

    for (index, input) in call.inputs.iter().enumerate() {
        let Given::Buffer(buffer) = &input.0 else { continue };
        let allocation = buffer.region.allocation;
        let whole = buffer.region.len * buffer.element_size == allocation.size();
        submission.uses.push(Use {
            allocation,
            access: if buffer.written { Access::Write } else { Access::Read },
            overwrites: whole && body.program.overwritten.contains(&index),
        });
    }
    let reports = body.program.flag_words() > 0 && (repeated || !proved || !variant.silent);
    let flags = reports.then(|| {
        let legend =
            Legend { variant: variant.clone(), shape: std::array::from_fn(|word| words[word]) };
        Flags::new(queue, legend, repeated).map(Arc::new)
    });
    let flags = flags.transpose()?;
    if let Some(flags) = &flags {
        words[words::SHEET] = flags.words.pointer().expose_provenance() as u64;
        words[words::FLAGS] = (flags.offset / size_of::<u64>()) as u64;
    }
    // Flags keep the kernel too.
    submission
        .payloads
        .push(flags.clone().map_or_else(|| variant.clone() as _, |flags| flags as _));
    Ok(Prepared { body, variant, flags })
}

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// What [`each!`](crate::each) takes first: a [`Queue`] or a [`Recorder`](crate::graph::Recorder).
///
/// ```
/// use oneapi_rs::compute::Target;
/// use oneapi_rs::prelude::*;
///
/// fn double<T: Target>(target: &T, x: &mut DeviceBuffer<u32>) -> oneapi_rs::Result<T::Output> {
///     each!(target, (x in x) { *x *= 2 })
/// }
///
/// let queue = Queue::try_new()?;
/// let mut x = buffer![&queue; 1]?;
/// double(&queue, &mut x)?;
/// let graph = Graph::record(&queue, |recorder| double(recorder, &mut x))?;
/// queue.replay(&graph, (&mut x,))?;
/// assert_eq!(queue.download(&x)?.wait()?, [4]);
/// # Ok::<(), Error>(())
/// ```
pub trait Target: sealed::Sealed {
    /// What `each!` gives: an [`Event`] on a queue, and `()` on a recorder.
    type Output;

    /// Lets a reference to a reference do.
    #[doc(hidden)]
    fn as_queue_or_recorder(&self) -> &Self {
        self
    }

    /// What `each!` calls.
    ///
    /// # Safety
    /// `call` must be what the macro built.
    #[doc(hidden)]
    unsafe fn __each(&self, call: Call<'_>) -> Result<Self::Output>;
}

impl sealed::Sealed for Queue {}

impl Target for Queue {
    type Output = Event;

    unsafe fn __each(&self, call: Call<'_>) -> Result<Event> {
        // SAFETY: the caller's duty is the same.
        unsafe { each_into(self, &call, None) }
    }
}

/// With `record`, the command is to be repeated: it clears its flags each time, and `record` is given
/// them and the launch.
///
/// # Safety
/// As for [`Target::__each`].
pub(crate) unsafe fn each_into<S: Sink>(
    sink: &S,
    call: &Call<'_>,
    record: Option<&dyn Fn(Option<Arc<Flags>>, Recorded)>,
) -> Result<S::Output> {
    // Declared first, to outlive the submission.
    let reused;
    let (queue, mut packed) = (sink.queue(), Packed::default());
    let mut submission = Submission::named(call.template.place);
    let Prepared { body, variant, flags } =
        prepare(queue, call, None, record.is_some(), (&mut packed, &mut submission))?;
    reused = flags.filter(|_| record.is_some());
    if let Some(flags) = &reused {
        submission = submission.sets(&flags.words, true);
    }
    let most = variant.most_items(queue)?;
    let range = shapes::range(queue.device(), body, variant.spread, &packed.words, most)?;
    // SAFETY: the arguments are the parameters that were printed, and the submission names their buffers
    // and keeps the flags. Each item writes its own parts, which `pack` has checked, or atomics. It reads
    // others only within bounds, from buffers that the borrows keep apart from the written.
    let output = sink.accept(submission, |steps| unsafe {
        reused.iter().try_for_each(|flags| steps.memset(flags.pointer(), 0, flags.size()))?;
        let arguments = launch::arguments(&variant.parameters, &packed.words);
        steps.launch(variant.kernel(&packed.words).handle(), &range, &arguments)
    })?;
    if let Some(record) = record {
        let (template, body) = (call.template, body.clone());
        record(reused, Recorded { template, body, variant, words: packed.words });
    }
    Ok(output)
}

/// What `reduce!` calls.
///
/// # Safety
/// As for [`Target::__each`].
pub unsafe fn reduce<T: Scalar>(
    queue: &Queue,
    call: Call<'_>,
    operator: Reduction,
    _: Type<T>,
) -> Result<Pending<T>> {
    // Declared first, to outlive the submission.
    let memory;
    let (mut packed, mut submission) = (Packed::default(), Submission::named(call.template.place));
    let reduction = Some((operator, T::__KIND));
    let Prepared { body, variant, .. } =
        prepare(queue, &call, reduction, false, (&mut packed, &mut submission))?;
    let words = &mut packed.words[..];
    let items = words[words::ITEMS] as usize;
    // The cut depends on the number of items alone, so that the result does not depend on the machine.
    let steps = (items / (64 * LANES)).clamp(1, CHUNK / LANES);
    let later = if variant.spread == Spread::Groups { GPU_GROUP } else { 1 };
    // Even with no items, one group writes the identity.
    let (first, left) = match variant.spread {
        Spread::Lanes => {
            let groups = items.div_ceil(steps * LANES).max(1);
            (Range::linear(groups, LANES), groups * LANES)
        }
        _ => (Range::linear(items.div_ceil(CHUNK).max(1), later), items.div_ceil(CHUNK).max(1)),
    };
    let first = shapes::checked(first, queue.device(), body)?;
    // How many values each pass leaves.
    let counts =
        std::iter::successors(Some(left), |count| (*count > 1).then(|| count.div_ceil(CHUNK)));
    // SAFETY: each pass writes its part before the next reads it.
    memory = unsafe { queue.alloc_uninit::<T, DeviceMemory>(counts.clone().sum::<usize>() - 1) }?;
    let (scratch, result) = (memory.__region(), queue.staging(Layout::new::<T>())?);
    let kept = result.clone();

    let event = queue.submit(submission.writes(scratch.allocation).writes(&result), |stream| {
        let (mut free, mut previous) = (scratch.pointer(), None::<(*mut u8, usize)>);
        for count in counts {
            let partial = if count == 1 { result.pointer() } else { free };
            match (&previous, &variant.rest) {
                (Some((values, len)), Some(rest)) => {
                    let arguments = [
                        Argument::pointer(partial),
                        Argument::value(bytes_of(len)),
                        Argument::pointer(*values),
                    ];
                    // SAFETY: it reads what the last pass left, and each of its groups writes one value.
                    unsafe {
                        stream.launch(rest.handle(), &Range::linear(count, later), &arguments)
                    }?;
                }
                _ => {
                    (words[words::PARTIAL], words[words::STEPS]) =
                        (partial.expose_provenance() as u64, steps as u64);
                    // SAFETY: as in `each_into`; and it writes `count` values to `partial`.
                    unsafe {
                        stream.launch(
                            variant.kernel(words).handle(),
                            &first,
                            &launch::arguments(&variant.parameters, words),
                        )
                    }?;
                }
            }
            previous = Some((partial, count));
            free = free.wrapping_add(count * size_of::<T>());
        }
        Ok(())
    })?;
    // SAFETY: this runs only once the last pass has written the result.
    Ok(Pending::new(event, move || unsafe { kept.pointer().cast::<T>().read() }))
}
