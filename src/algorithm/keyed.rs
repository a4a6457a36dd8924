//! Totals of the values that have one key.

use super::select::Count;
use super::words::{Word, with_word};
use super::{copy_of, require_equal, scratch, sort_pairs};
use crate::buffer::{Destination, DeviceBuffer, Source, View, ViewMut};
use crate::compute::shapes::is_cpu;
use crate::compute::{Integer, Number, Target, Value, as_one};
use crate::event::Pending;
use crate::graph::Recorder;
use crate::queue::{Queue, Sink};
use crate::{Result, device, each, inclusive_scan};
use bytemuck::Pod;
use oneapi_rs_ir::link::Reduction;

/// How [`reduce_by_key`] combines values. Each is as the word of [`reduce!`](crate::reduce).
#[device(crate = crate)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operator {
    /// Integers wrap.
    Sum,
    /// It ignores NaN.
    Min,
    /// It ignores NaN.
    Max,
}

#[device(crate = crate)]
fn apply<V: Number>(operator: Operator, a: V, b: V) -> V {
    match operator {
        Operator::Sum => a + b,
        Operator::Min if b < a => b,
        Operator::Max if b > a => b,
        _ => a,
    }
}

/// For each value, whether a run has started, and the total of its own run so far.
fn running_totals<K: Pod + Value + PartialEq, V: Number>(
    recorder: &Recorder,
    operator: Operator,
    keys: View<'_, K>,
    values: View<'_, V>,
) -> Result<DeviceBuffer<[V; 2]>> {
    let by = [Reduction::Sum, Reduction::Min, Reduction::Max][operator as usize];
    let identity: V =
        bytemuck::pod_read_unaligned(&by.identity(V::__KIND).to_le_bytes()[..size_of::<V>()]);
    // SAFETY: the scan fills it.
    let mut totals = unsafe { scratch(recorder, keys.len()) }?;
    inclusive_scan!(
        recorder,
        Combine([V::ZERO, identity], |a, b| if b[0] == V::ONE { b } else { [a[0], apply(operator, a[1], b[1])] }) => &mut totals,
        (index i, &key in &keys, &value in &values) {
            [if i == 0 || keys[i - 1] != key { V::ONE } else { V::ZERO }, apply(operator, identity, value)]
        }
    )?;
    Ok(totals)
}

/// For each run of equal keys, the key and the total of its values. Sort first to get one total for each key.
///
/// Keys are compared by `==`, which a struct must derive. A device gives the same totals on every run. Both
/// buffers hold memory for all keys until they are dropped, and the scratch memory is two values and a
/// `usize` for each.
/// [The module](crate::algorithm) has an example.
///
/// # Errors
/// - [`InvalidArgument`](crate::Error::InvalidArgument) if the two lengths differ.
/// - [`Unsupported`](crate::Error::Unsupported) for a struct that does not derive `PartialEq`.
/// - [`OutOfMemory`](crate::Error::OutOfMemory) if the results or the scratch memory cannot be had.
/// - [Those of every algorithm](crate::algorithm#errors).
pub fn reduce_by_key<K: Pod + Value + PartialEq, V: Number>(
    queue: &Queue,
    operator: Operator,
    keys: &impl Source<K>,
    values: &impl Source<V>,
) -> Result<Pending<(DeviceBuffer<K>, DeviceBuffer<V>)>> {
    let (keys, values, mut runs) = (View::of(keys), View::of(values), Count::new(queue)?);
    require_equal("reduce_by_key", (keys.len(), "keys"), (values.len(), "values"))?;
    // SAFETY: they are given out only after the command, which writes an element for each run, and only so far.
    let (mut firsts, mut results) =
        unsafe { (queue.alloc_uninit(keys.len())?, queue.alloc_uninit(keys.len())?) };
    let event = as_one(queue, "reduce_by_key", |recorder| {
        let totals = running_totals(recorder, operator, keys, values)?;
        // SAFETY: the scan fills it.
        let mut counts = unsafe { scratch(recorder, keys.len()) }?;
        inclusive_scan!(recorder, Sum => &mut counts, (index i, &key in &keys) { (i == 0 || keys[i - 1] != key) as usize })?;
        each!(recorder, (index i, &count in &counts, firsts in firsts.atomic(), results in results.atomic()) {
            if i == 0 || counts[i - 1] < count {
                firsts[count - 1].store(keys[i]);
            }
            if counts.get(i + 1).is_none_or(|&next| next > count) {
                results[count - 1].store(totals[i][1]);
            }
        })?;
        runs.take_last(recorder, &counts)
    })?;
    Ok(Pending::new(event, move || (firsts.truncated(runs.get()), results.truncated(runs.get()))))
}

/// Sets `sums[k]` to the sum of the values whose key is `k`. The keys may come in any order.
///
/// A device gives the same sums on every run.
///
/// ```
/// use oneapi_rs::algorithm::sum_by_key;
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let (keys, mut sums) = (buffer![&queue; 2_u32, 0, 2]?, buffer![&queue; 0; 3]?);
/// sum_by_key(&queue, &keys, &buffer![&queue; 1, 10, 100]?, &mut sums)?;
/// assert_eq!(queue.download(&sums)?.wait()?, [10, 0, 101]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// - [`InvalidArgument`](crate::Error::InvalidArgument) if `keys` and `values` differ in length.
/// - [`KernelFault`](crate::Error::KernelFault), from the event, if a key is no position in `sums`.
/// - [`OutOfMemory`](crate::Error::OutOfMemory) if the scratch memory cannot be had.
/// - [Those of every algorithm](crate::algorithm#errors).
pub fn sum_by_key<D: Target, K: Integer, V: Number>(
    target: &D,
    keys: &impl Source<K>,
    values: &impl Source<V>,
    sums: &mut impl Destination<V>,
) -> Result<D::Output> {
    let (keys, values, mut sums) = (View::of(keys), View::of(values), ViewMut::of(sums));
    require_equal("sum_by_key", (keys.len(), "keys"), (values.len(), "values"))?;
    // A negative key is a larger word.
    let limit = sums.len().min((K::MAX.__bits() as usize).saturating_add(1));
    as_one(target, "sum_by_key", |recorder| {
        with_word!(W of size_of::<K>(), match is_cpu(recorder.queue().device()) && limit > 0 {
            true => by_chunks::<W, V>(recorder, keys.cast()?, values, &mut sums, limit),
            false => by_sorting::<W, V>(recorder, keys.cast()?, values, &mut sums, limit),
        })
    })
}

#[device(crate = crate)]
fn position<W: Word>(key: W, limit: usize) -> usize {
    assert!(key.widen() < limit, "a key of `sum_by_key` is no position in its sums");
    key.widen()
}

/// The length of the chunks that each have a row of `bins` totals. It does not depend on the machine.
pub(super) fn chunk_for(len: usize, bins: usize) -> usize {
    len.div_ceil(256).max(bins.saturating_mul(32)).max(1 << 14)
}

fn by_chunks<W: Word, V: Number>(
    recorder: &Recorder,
    keys: View<'_, W>,
    values: View<'_, V>,
    sums: &mut ViewMut<'_, V>,
    limit: usize,
) -> Result<()> {
    let (len, bins) = (keys.len(), sums.len());
    let chunk = chunk_for(len, bins);
    // SAFETY: each item zeroes its row first.
    let mut rows = unsafe { scratch::<V>(recorder, len.div_ceil(chunk) * bins) }?;
    each!(recorder, (index c, row in rows.rows_mut(bins)) {
        row.fill(V::ZERO);
        let (start, end) = (c * chunk, len.min(c * chunk + chunk));
        // A loop that adds floats pays for keeping their order in each round, so a round takes eight.
        let batches = keys[start..end].chunks_exact(8).zip(values[start..end].chunks_exact(8));
        for (keys, values) in batches {
            for k in 0..8 {
                row[position(keys[k], limit)] += values[k];
            }
        }
        for i in end - (end - start) % 8..end {
            row[position(keys[i], limit)] += values[i];
        }
    })?;
    each!(recorder, (sum in sums, column in rows.columns(bins)) { *sum = column.iter().fold(V::ZERO, |sum, &part| sum + part) })
}

/// Atomics would add floats in another order on each run.
fn by_sorting<W: Word, V: Number>(
    recorder: &Recorder,
    keys: View<'_, W>,
    values: View<'_, V>,
    sums: &mut ViewMut<'_, V>,
    limit: usize,
) -> Result<()> {
    let (mut keys, mut values) = (copy_of(recorder, &keys)?, copy_of(recorder, &values)?);
    sort_pairs(recorder, &mut keys, &mut values)?;
    let totals = running_totals(recorder, Operator::Sum, keys.view(..), values.view(..))?;
    recorder.fill(sums, V::ZERO)?;
    each!(recorder, (index i, &key in &keys, sums in sums.atomic()) {
        if keys.get(i + 1).is_none_or(|&next| next != key) {
            sums[position(key, limit)].store(totals[i][1]);
        }
    })
}
