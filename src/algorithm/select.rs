//! Choosing among elements, in their order.

use super::{copy_of, scratch};
use crate::buffer::{Destination, DeviceBuffer, Source, View, ViewMut};
use crate::compute::{Value, as_one};
use crate::event::Pending;
use crate::graph::Recorder;
use crate::queue::Queue;
use crate::{Result, each, filter_map, inclusive_scan};
use bytemuck::Pod;

/// The first of each run of equal elements, as [`Vec::dedup`] leaves them. Sort first to drop all repeats.
///
/// Elements are compared by `==`, which a struct must derive. The buffer holds memory for all of `values`
/// until it is dropped.
///
/// ```
/// use oneapi_rs::algorithm::unique;
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let firsts = unique(&queue, &buffer![&queue; 4, 4, 1, 4]?)?.wait()?;
/// assert_eq!(queue.download(&firsts)?.wait()?, [4, 1, 4]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// - [`Unsupported`](crate::Error::Unsupported) for a struct that does not derive `PartialEq`, or an element of over
///   1 KiB.
/// - [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room for a copy of `values`.
/// - [Those of every algorithm](crate::algorithm#errors).
pub fn unique<T: Pod + Value + PartialEq>(
    queue: &Queue,
    values: &impl Source<T>,
) -> Result<Pending<DeviceBuffer<T>>> {
    let values = View::of(values);
    filter_map!(queue, (index i, &value in &values) { (i == 0 || values[i - 1] != value).then_some(value) })
}

/// Moves the elements that pass a test to the front, and the others behind them, both in their order. Gives a
/// `Result<`[`Pending`](crate::event::Pending)`<usize>>` of how many passed.
///
/// ```
/// use oneapi_rs::algorithm;
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let mut x = buffer![&queue; 5, 2, 7, 4, 6]?;
/// assert_eq!(algorithm::partition!(&queue, &mut x, |x| x % 2 == 0)?.wait()?, 3);
/// assert_eq!(queue.download(&x)?.wait()?, [2, 4, 6, 5, 7]);
/// # Ok::<(), Error>(())
/// ```
///
/// The test is a closure or a `#[device]` function of a reference. It runs once for each element, and may hold and
/// capture what a body of [`each!`](crate::each) may. An element for which it faults does not pass. The scratch
/// memory is a copy of the elements, and 9 bytes for each.
///
/// # Errors
/// - [`Unsupported`](crate::Error::Unsupported) for a test that a device cannot run.
/// - [`KernelFault`](crate::Error::KernelFault), from the `Pending`, if the test faults.
/// - [`OutOfMemory`](crate::Error::OutOfMemory) if the scratch memory cannot be had.
/// - [Those of every algorithm](crate::algorithm#errors).
#[doc(hidden)]
#[macro_export]
macro_rules! __partition {
    ($queue:expr, $values:expr, $test:path $(,)?) => {
        $crate::algorithm::partition!($queue, $values, |tested_element| $test(tested_element))
    };
    ($queue:expr, $values:expr, $($test:tt)+) => {{
        use $crate::__private::Target as _;
        match $crate::__private::tested(($queue).as_queue_or_recorder(), $values, |recorder, values, flags| {
            $crate::each!(recorder, (__flag in flags, __value in values) {
                *__flag = $crate::__private::passes(__value, $($test)+) as u8
            })
        }) {
            // SAFETY: the closure only records a body.
            (queue, values, test) => unsafe { $crate::__private::partition_by(queue, values, test) },
        }
    }};
}

/// It tells the type of a closure's parameter.
#[crate::device(crate = crate)]
pub fn passes<T>(value: &T, test: impl Fn(&T) -> bool) -> bool {
    test(value)
}

/// It tells the types of a closure's parameters, outside the `unsafe` block.
pub fn tested<'a, 'b, T: Pod, F>(
    queue: &'a Queue,
    values: &'b mut impl Destination<T>,
    test: F,
) -> (&'a Queue, ViewMut<'b, T>, F)
where
    F: FnMut(&Recorder, &DeviceBuffer<T>, &mut DeviceBuffer<u8>) -> Result<()>,
{
    (queue, ViewMut::of(values), test)
}

/// What [`partition!`](super::partition) calls.
///
/// # Errors
/// The macro's.
///
/// # Safety
/// `test` must do nothing but record commands, on buffers that it borrows for as long as it lives.
pub unsafe fn partition_by<T: Pod + Value>(
    queue: &Queue,
    mut values: ViewMut<'_, T>,
    mut test: impl FnMut(&Recorder, &DeviceBuffer<T>, &mut DeviceBuffer<u8>) -> Result<()>,
) -> Result<Pending<usize>> {
    let mut passed = Count::new(queue)?;
    let event = as_one(queue, "partition", |recorder| {
        // SAFETY: the fill covers the flags, and the scan the counts.
        let (mut flags, mut counts) =
            unsafe { (scratch::<u8>(recorder, values.len())?, scratch(recorder, values.len())?) };
        let old = copy_of(recorder, &values)?;
        recorder.fill(&mut flags, 0)?;
        test(recorder, &old, &mut flags)?;
        inclusive_scan!(recorder, Sum => &mut counts, (&flag in &flags) { flag as usize })?;
        let last = old.len().saturating_sub(1);
        each!(recorder, (index i, &value in &old, &count in &counts, to in values.atomic()) {
            let before = if i > 0 { counts[i - 1] } else { 0 };
            to[if count > before { before } else { counts[last] + i - before }].store(value)
        })?;
        passed.take_last(recorder, &counts)
    })?;
    Ok(Pending::new(event, move || passed.get()))
}

/// The last of some running counts, on its way to the host.
pub(super) struct Count(crate::buffer::HostBuffer<usize>);

impl Count {
    pub(super) fn new(queue: &Queue) -> Result<Self> {
        let zero = queue.stage(&[0], size_of::<usize>())?;
        // SAFETY: it is host memory, and holds one zero.
        Ok(Self(unsafe { crate::buffer::Buffer::new(zero, 1) }))
    }

    pub(super) fn take_last(
        &mut self,
        recorder: &Recorder,
        counts: &DeviceBuffer<usize>,
    ) -> Result<()> {
        let last = counts.view(counts.len().saturating_sub(1)..);
        recorder.copy(&last, &mut self.0.view_mut(..last.len()))
    }

    /// Once the command has ended.
    pub(super) fn get(&self) -> usize {
        self.0[0]
    }
}
