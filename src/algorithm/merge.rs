//! A merge sort, around a comparison of the user's.

use super::copy_of;
use crate::buffer::{Destination, ViewMut};
use crate::compute::shapes::is_cpu;
use crate::compute::{Atomic, Target, Value, as_one};
use crate::graph::Recorder;
use crate::queue::Sink;
use crate::{Result, device};
use bytemuck::Pod;
use std::ops::Range;

/// Sorts by a closure or a `#[device]` function that tells whether one element belongs before another. Equal
/// elements keep their order. Gives a `Result<`[`Event`](crate::event::Event)`>`, or takes a recorder.
///
/// ```
/// use oneapi_rs::algorithm;
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let (prices, mut rows) = (buffer![&queue; 2.5, 9.0, 4.0]?, buffer![&queue; 0_usize, 1, 2]?);
/// algorithm::sort_by!(&queue, &mut rows, |&a, &b| prices[a] > prices[b])?;
/// assert_eq!(queue.download(&rows)?.wait()?, [1, 2, 0]);
/// # Ok::<(), Error>(())
/// ```
///
/// The closure takes two references, and may hold and capture what a body of [`each!`](crate::each) may. If
/// it faults or is no strict order, the buffer ends up with some of its former elements, in any order.
///
/// It takes as much scratch memory again as the elements. [`sort`](crate::algorithm::sort) is several times
/// as fast.
///
/// # Errors
/// - [`Unsupported`](crate::Error::Unsupported) for a comparison that a device cannot run.
/// - [`KernelFault`](crate::Error::KernelFault), from the event, if the comparison faults.
/// - [`OutOfMemory`](crate::Error::OutOfMemory) if the scratch memory cannot be had.
/// - [Those of every algorithm](crate::algorithm#errors).
#[doc(hidden)]
#[macro_export]
macro_rules! __sort_by {
    ($target:expr, $values:expr, $less:path $(,)?) => {
        $crate::algorithm::sort_by!($target, $values, |left_element, right_element| $less(left_element, right_element))
    };
    ($target:expr, $values:expr, $($less:tt)+) => {{
        use $crate::__private::Target as _;
        match $crate::__private::merged(($target).as_queue_or_recorder(), $values, |recorder, __from, to, __pass| {
            $crate::each!(recorder, (index __item in __pass.items(), __to in to.atomic()) {
                $crate::__private::merge(__item, __pass, &__from[..], __to, $($less)+)
            })
        }) {
            // SAFETY: the closure only records a body.
            (target, values, merge) => unsafe { $crate::__private::merge_sort(target, values, merge) },
        }
    }};
}

/// It merges pairs of sorted runs of `width` elements. Each item writes `each` neighbours.
#[device(crate = crate)]
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    len: usize,
    width: usize,
    each: usize,
}

impl Pass {
    pub fn items(self) -> Range<usize> {
        0..self.len.div_ceil(self.each)
    }
}

/// It tells the types of a closure's parameters, outside the `unsafe` block.
pub fn merged<'a, 'b, D: ?Sized, T: Pod, F>(
    target: &'a D,
    values: &'b mut impl Destination<T>,
    merge: F,
) -> (&'a D, ViewMut<'b, T>, F)
where
    F: FnMut(&Recorder, &ViewMut<'_, T>, &mut ViewMut<'_, T>, Pass) -> Result<()>,
{
    (target, ViewMut::of(values), merge)
}

/// What [`sort_by!`](super::sort_by) calls.
///
/// # Errors
/// The macro's.
///
/// # Safety
/// `merge` must do nothing but record commands, on buffers that it borrows for as long as it lives.
pub unsafe fn merge_sort<D: Target + ?Sized, T: Pod + Value>(
    target: &D,
    mut own: ViewMut<'_, T>,
    mut merge: impl FnMut(&Recorder, &ViewMut<'_, T>, &mut ViewMut<'_, T>, Pass) -> Result<()>,
) -> Result<D::Output> {
    as_one(target, "sort_by", |recorder| {
        // A copy, as a pass that faults does not write all of it.
        let mut spare = copy_of(recorder, &own)?;
        let (len, each) = (own.len(), if is_cpu(recorder.queue().device()) { 64 } else { 8 });
        let passes = len.next_power_of_two().ilog2();
        let (mut from, mut to) = (own.view_mut(..), spare.view_mut(..));
        if passes % 2 == 1 {
            std::mem::swap(&mut from, &mut to);
        }
        (0..passes).try_for_each(|pass| {
            merge(recorder, &from, &mut to, Pass { len, width: 1 << pass, each })?;
            std::mem::swap(&mut from, &mut to);
            Ok(())
        })
    })
}

/// One item's part of a pass. Whatever `less` gives, it stays inside the two runs.
#[device(crate = crate)]
pub fn merge<T: Copy>(
    item: usize,
    pass: Pass,
    from: &[T],
    to: &Atomic<T>,
    less: impl Fn(&T, &T) -> bool,
) {
    let Pass { len, width, each } = pass;
    let (mut next, last) = (item * each, len.min(item * each + each));
    while next < last {
        let start = next & !(2 * width - 1);
        let (middle, end) = (len.min(start + width), len.min(start + 2 * width));
        // Find how far the left run is used up before `next`.
        let (mut left, mut high) =
            (start.max((next + middle).saturating_sub(end)), middle.min(next));
        while left < high {
            let probe = (left + high) / 2;
            if less(&from[middle + next - probe - 1], &from[probe]) {
                high = probe
            } else {
                left = probe + 1
            }
        }
        let mut right = middle + next - left;
        for place in next..last.min(end) {
            let from_right = left == middle || right < end && less(&from[right], &from[left]);
            to[place].store(from[if from_right { right } else { left }]);
            right += from_right as usize;
            left += !from_right as usize;
        }
        next = end;
    }
}
