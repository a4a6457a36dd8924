//! Launching the macros' kernels.

use super::Scalar;
use super::faults::{Flags, Legend};
use super::inputs::{Call, Given, Input};
use super::kernels::{self, Compiled, Form, Variant};
use super::launch::{self, Recorded};
use super::parts::Erased;
use super::tokens::Type;
use super::value::Words;
use crate::Result;
use crate::buffer::sealed::Memory;
use crate::device::Device;
use crate::event::{Event, Pending};
use crate::queue::{Queue, Sink, Submission};
use crate::sys::{Argument, Range, Steps};
use crate::usm::DeviceMemory;
use bytemuck::bytes_of;
use oneapi_rs_ir::link::Part;
use oneapi_rs_ir::print::{CHUNK, GPU_GROUP, LANES, Reduction, Spread};
use oneapi_rs_ir::types::Kind;
use oneapi_rs_ir::words;
use std::alloc::Layout;
use std::sync::Arc;

/// How many elements fill a CPU's vector.
const LONG_ROW: usize = 16;
const FEWER_THAN_A_VECTOR: usize = 4;

/// A call whose kernel is built and whose buffers are checked.
struct Prepared<'a> {
    body: Arc<Compiled>,
    variant: Arc<Variant>,
    words: Words,
    flags: Option<Arc<Flags>>,
    submission: Submission<'a>,
}

#[cfg(test)]
thread_local!(static AS_ON_A_GPU: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });

/// A command that is `repeated` may get other captures, of which less can be proved.
fn prepare<'a>(
    queue: &Queue,
    call: &Call<'a>,
    reduction: Option<(Reduction, Kind)>,
    repeated: bool,
) -> Result<Prepared<'a>> {
    let (packed, cpu) = (launch::pack(call)?, queue.device().is_cpu());
    #[cfg(test)]
    let cpu = cpu && !AS_ON_A_GPU.get();
    let is_long_row = |input: &Input<'_>| {
        matches!(
            input.0,
            Given::Buffer(Erased { part: Part::Row, written: true, width: LONG_ROW.., .. })
        )
    };
    let long_rows = cpu && reduction.is_none() && call.inputs.iter().any(is_long_row);
    let body = kernels::get(queue.context(), call, &packed, Form { reduction, cpu, long_rows })?;
    let mut words = packed.words;
    let (variant, proved) = body.choose(queue.context(), &words)?;
    words[words::PROVED] = proved.into();

    let mut submission = Submission::named(call.template.place).keeps(variant.clone());
    for (index, input) in call.inputs.iter().enumerate() {
        let Given::Buffer(buffer) = &input.0 else { continue };
        let allocation = buffer.region.allocation;
        let whole = buffer.region.len * buffer.element_size == allocation.size();
        submission = match buffer.written {
            true => submission.sets(allocation, whole && body.program.overwritten.contains(&index)),
            false => submission.reads(allocation),
        };
    }
    let legend = || Legend {
        program: body.program.clone(),
        place: call.template.place,
        shape: std::array::from_fn(|word| words[word]),
    };
    let reports = body.program.flag_words() > 0 && (repeated || !proved || !variant.silent);
    let flags = reports.then(|| Flags::new(queue, legend()).map(Arc::new)).transpose()?;
    if let Some(flags) = &flags {
        words[words::FLAGS] = flags.pointer().expose_provenance() as u64;
        submission = submission.keeps(flags.clone());
    }
    Ok(Prepared { body, variant, words, flags, submission })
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
        Ok(unsafe { each_into(self, &call, false) }?.0)
    }
}

/// The range that has a work-item for each item, in groups of at most `most`.
fn range(device: &Device, extents: &[u64], most: usize) -> Range {
    let items = extents.iter().fold(1_u64, |items, extent| items.saturating_mul(*extent)) as usize;
    // A CPU pays for each group, and with no local memory to fit, one can be as large as it takes.
    let wanted = match device.is_cpu() {
        true => (items / (8 * device.limits().compute_units)).clamp(16, most.max(16)),
        false => crate::range::good_group_size(items, device),
    };
    let mut room = wanted.next_power_of_two().min(most);
    let mut range = Range { dimensions: extents.len() as u32, ..Range::linear(1, 1) };
    for (axis, extent) in extents.iter().enumerate().rev() {
        let extent = if items == 0 { 0 } else { *extent as usize };
        let limit =
            device.limits().work_item_sizes.get(axis + 3 - extents.len()).copied().unwrap_or(1);
        let local = room.min(extent.next_power_of_two()).min(limit);
        (range.global[axis], range.local[axis]) = (extent.next_multiple_of(local), local);
        room /= local;
    }
    range
}

/// Also returns the flags and the launch. If the command is `repeated`, it clears the flags each time.
///
/// # Safety
/// As for [`Target::__each`].
pub(crate) unsafe fn each_into<S: Sink>(
    sink: &S,
    call: &Call<'_>,
    repeated: bool,
) -> Result<(S::Output, Option<Arc<Flags>>, Recorded)> {
    // Declared first, to outlive the submission.
    let reused;
    let queue = sink.queue();
    let Prepared { body, variant, words, flags, mut submission } =
        prepare(queue, call, None, repeated)?;
    reused = flags.clone().filter(|_| repeated);
    if let Some(flags) = &reused {
        submission = submission.sets(&flags.words, true);
    }
    let most = variant.first.limits_in(queue.context().handle(), queue.device())?.work_group_size;
    let most = if variant.spread == Spread::Rows { most.min(FEWER_THAN_A_VECTOR) } else { most };
    let extents = match variant.spread {
        Spread::Grid => &words[words::EXTENTS..][..body.program.dimensions],
        _ => &words[words::ITEMS..][..1],
    };
    // SAFETY: the arguments are the parameters that were printed, and the submission names their buffers
    // and keeps the flags. Each item writes its own parts, which `pack` has checked, or atomics. It reads
    // others only within bounds, from buffers that the borrows keep apart from the written.
    let output = sink.accept(submission, |steps| unsafe {
        reused.iter().try_for_each(|flags| steps.memset(flags.pointer(), 0, flags.size()))?;
        steps.launch(
            variant.first.handle(),
            &range(queue.device(), extents, most),
            &launch::arguments(&variant.parameters, &words),
        )
    })?;
    Ok((output, flags, Recorded { template: call.template, body, variant, words }))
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
    let Prepared { variant, mut words, submission, .. } =
        prepare(queue, &call, Some((operator, T::__KIND)), false)?;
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
                            variant.first.handle(),
                            &first,
                            &launch::arguments(&variant.parameters, &words),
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

#[cfg(test)]
#[test]
fn the_shapes_for_gpus_are_right_on_any_device() -> Result<()> {
    AS_ON_A_GPU.set(true);
    let queue = Queue::try_new()?;
    let mut numbers = queue.alloc_filled(10_010, 0_usize)?;
    crate::each!(&queue, (index [z, y, x] in [1..11, 7, 143], n in &mut numbers) { *n = ((z - 1) * 7 + y) * 143 + x + 1 })?;
    for len in [0, 1, 257, 4096, 10_007] {
        let sum = crate::reduce!(&queue, Sum, (index i in 0..len) { numbers[i] })?.wait()?;
        assert_eq!(sum, len * (len + 1) / 2);
    }
    Ok(())
}
