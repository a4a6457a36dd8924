//! Sorting by the bits of numbers.

use super::words::{Word, require_room, with_word};
use super::{buckets, copy_of, radix, require_equal, scratch, sweep};
use crate::buffer::{Destination, Source, ViewMut};
use crate::compute::shapes::{is_cpu, looks_back};
use crate::compute::{Integer, Scalar, Target, as_one};
use crate::graph::Recorder;
use crate::queue::Sink;
use crate::{Result, each};
use bytemuck::Pod;
use oneapi_rs_ir::types::Kind;

/// Sorts numbers, from the least on. Floats sort as by [`f32::total_cmp`].
///
/// It takes as much scratch memory again as the keys.
///
/// ```
/// use oneapi_rs::algorithm::sort;
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let mut keys = buffer![&queue; 2.5_f32, -1.0, 0.5]?;
/// sort(&queue, &mut keys)?;
/// assert_eq!(queue.download(&keys)?.wait()?, [-1.0, 0.5, 2.5]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// - [`OutOfMemory`](crate::Error::OutOfMemory) if the scratch memory cannot be had.
/// - [Those of every algorithm](crate::algorithm#errors).
pub fn sort<D: Target, K: Scalar>(target: &D, keys: &mut impl Destination<K>) -> Result<D::Output> {
    as_one(target, "sort", |recorder| {
        sort_bytes(recorder, K::__KIND, ViewMut::of(keys).cast()?, None)
    })
}

/// Sorts `keys` as [`sort`] does, and moves each of `values` with its key. Equal keys keep their order.
///
/// It takes as much scratch memory again as both, and for values of other sizes than 4 and 8 bytes also
/// two positions for each.
///
/// ```
/// use oneapi_rs::algorithm::sort_pairs;
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let (mut keys, mut values) = (buffer![&queue; 7, 3, 7]?, buffer![&queue; *b"ab", *b"cd", *b"ef"]?);
/// sort_pairs(&queue, &mut keys, &mut values)?;
/// assert_eq!(queue.download(&values)?.wait()?.concat(), b"cdabef");
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// - [`InvalidArgument`](crate::Error::InvalidArgument) if the two lengths differ.
/// - [`OutOfMemory`](crate::Error::OutOfMemory) if the scratch memory cannot be had.
/// - [Those of every algorithm](crate::algorithm#errors).
pub fn sort_pairs<D: Target, K: Scalar, V: Pod>(
    target: &D,
    keys: &mut impl Destination<K>,
    values: &mut impl Destination<V>,
) -> Result<D::Output> {
    require_equal("sort_pairs", (keys.__region().len, "keys"), (values.__region().len, "values"))?;
    as_one(target, "sort_pairs", |recorder| {
        sort_bytes(
            recorder,
            K::__KIND,
            ViewMut::of(keys).cast()?,
            Some(ViewMut::of(values).cast()?),
        )
    })
}

/// Writes the positions of `keys` in the order that [`sort_pairs`] would give them, so that the key at
/// `order[0]` is the least.
///
/// ```
/// use oneapi_rs::algorithm::argsort;
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let mut order = buffer![&queue; 0_u32; 3]?;
/// argsort(&queue, &buffer![&queue; 30, 10, 20]?, &mut order)?;
/// assert_eq!(queue.download(&order)?.wait()?, [1, 2, 0]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// - [`InvalidArgument`](crate::Error::InvalidArgument) if the two lengths differ, or `I` cannot hold the last
///   position.
/// - [`OutOfMemory`](crate::Error::OutOfMemory) if the scratch memory cannot be had.
/// - [Those of every algorithm](crate::algorithm#errors).
pub fn argsort<D: Target, K: Scalar, I: Integer>(
    target: &D,
    keys: &impl Source<K>,
    order: &mut impl Destination<I>,
) -> Result<D::Output> {
    let len = keys.__region().len;
    require_equal("argsort", (len, "keys"), (order.__region().len, "positions"))?;
    require_room::<I>("argsort", len.saturating_sub(1), "position")?;
    as_one(target, "argsort", |recorder| {
        number(recorder, ViewMut::of(order).cast()?, size_of::<I>())?;
        sort_pairs(recorder, &mut copy_of(recorder, keys)?, order)
    })
}

/// Writes its position to each word of `size` bytes.
fn number(recorder: &Recorder, bytes: ViewMut<'_, u8>, size: usize) -> Result<()> {
    fn write<W: Word>(recorder: &Recorder, mut words: ViewMut<'_, W>) -> Result<()> {
        each!(recorder, (index i, word in &mut words) { *word = W::cut_from(i) })
    }
    with_word!(W of size, write::<W>(recorder, bytes.cast()?))
}

fn sort_bytes(
    recorder: &Recorder,
    kind: Kind,
    keys: ViewMut<'_, u8>,
    values: Option<ViewMut<'_, u8>>,
) -> Result<()> {
    let len = keys.len() / kind.size();
    if len < 2 {
        // The command still keeps its place among those of its buffers.
        return [Some(keys), values]
            .into_iter()
            .flatten()
            .try_for_each(|mut all| recorder.fill(&mut all.view_mut(..0), 0));
    }
    let Some(mut values) = values.filter(|values| !values.is_empty()) else {
        return with_word!(W of kind.size(), sort_words::<W, u32>(recorder, kind, keys.cast()?, None));
    };
    let size = values.len() / len;
    // The widest words that the values consist of.
    let word = 1
        << (size | 8 | crate::buffer::sealed::Memory::__region(&values).pointer().addr())
            .trailing_zeros();
    match (size, word) {
        (4, 4) => {
            with_word!(W of kind.size(), sort_words::<W, u32>(recorder, kind, keys.cast()?, Some(values.cast()?)))
        }
        (8, 8) => {
            with_word!(W of kind.size(), sort_words::<W, u64>(recorder, kind, keys.cast()?, Some(values.cast()?)))
        }
        _ if u32::try_from(len).is_ok() => {
            with_word!(W of word, by_positions::<u32, W>(recorder, kind, keys, values.view_mut(..).cast()?))
        }
        _ => with_word!(W of word, by_positions::<u64, W>(recorder, kind, keys, values.cast()?)),
    }
}

/// Sorts the values' positions with the keys, and then moves each value once.
fn by_positions<I: Word, W: Word>(
    recorder: &Recorder,
    kind: Kind,
    keys: ViewMut<'_, u8>,
    mut values: ViewMut<'_, W>,
) -> Result<()> {
    let len = keys.len() / kind.size();
    // SAFETY: it is numbered first.
    let mut order = unsafe { scratch::<I>(recorder, len) }?;
    number(recorder, order.view_mut(..).cast()?, size_of::<I>())?;
    sort_bytes(recorder, kind, keys, Some(order.view_mut(..).cast()?))?;
    let (old, width) = (copy_of(recorder, &values)?, values.len() / len);
    each!(recorder, (index i, word in &mut values) { *word = old[order[i / width].widen() * width + i % width] })
}

/// Where a pass reads or writes. There are no values if they are empty.
pub(super) struct Side<'a, W: Pod, V: Pod> {
    pub(super) keys: ViewMut<'a, W>,
    pub(super) values: ViewMut<'a, V>,
}

fn sort_words<W: Word, V: Word>(
    recorder: &Recorder,
    kind: Kind,
    mut keys: ViewMut<'_, W>,
    mut values: Option<ViewMut<'_, V>>,
) -> Result<()> {
    let count = values.as_ref().map_or(0, ViewMut::len);
    // SAFETY: each pass writes all of one side before the next reads it.
    let (mut spare_keys, mut spare_values, mut none) = unsafe {
        (scratch(recorder, keys.len())?, scratch(recorder, count)?, scratch(recorder, 0)?)
    };
    let values = values.as_mut().map_or_else(|| none.view_mut(..), |values| values.view_mut(..));
    let mut sides = [
        Side { keys: keys.view_mut(..), values },
        Side { keys: spare_keys.view_mut(..), values: spare_values.view_mut(..) },
    ];
    let device = recorder.queue().device();
    if device.quirks().takes_ptx && looks_back(device) {
        sweep::sort(recorder, kind, sides.each_mut())?;
    } else if is_cpu(device) && size_of::<W>() >= 4 {
        buckets::sort(recorder, kind, sides.each_mut())?;
    } else {
        // SAFETY: it has no element.
        radix::sort(recorder, kind, sides.each_mut(), &unsafe { scratch(recorder, 0) }?)?;
    }
    let [own, spare] = &mut sides;
    if size_of::<W>() == 1 {
        recorder.copy(&spare.keys, &mut own.keys)?;
        recorder.copy(&spare.values, &mut own.values)?;
    }
    Ok(())
}
