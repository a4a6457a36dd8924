//! The sort of CPUs. One pass deals the keys into buckets that fit a core's cache, and an item sorts each.

use super::sort::Side;
use super::words::{Order, Word};
use super::{radix, scratch};
use crate::buffer::{Destination, DeviceBuffer};
use crate::compute::{Atomic, AtomicCell};
use crate::graph::Recorder;
use crate::queue::Sink;
use crate::{Result, device, each, reduce};
use oneapi_rs_ir::types::Kind;

/// The range of the keys is cut into equal bins, and those are joined into buckets of about equal sizes.
const BINS: usize = 4096;
const BUCKETS: usize = 256;
/// So many keys are one bucket.
const FEW: usize = 1 << 17;
/// The bits of a digit within a bucket, of which three are counted at once.
const WIDEST: u32 = 9;
const COUNTS: usize = 3 << WIDEST;
/// So many keys are read before any is written, as a core stalls on reads that follow writes to unknown places.
const BATCH: usize = 4;
/// So many keys are sorted by insertion.
const SHORT: usize = 64;

/// The keys end up on the first side.
pub(super) fn sort<'a, W: Word, V: Word>(
    recorder: &Recorder,
    kind: Kind,
    [own, spare]: [&mut Side<'a, W, V>; 2],
) -> Result<()> {
    let (len, order) = (own.keys.len(), Order::<W>::of(kind));
    let buckets = if len <= FEW { 1 } else { BUCKETS };
    // SAFETY: the ends are filled or dealt, and an item zeroes the counts that it uses.
    let (mut ends, mut counts) = unsafe {
        (scratch::<usize>(recorder, buckets)?, scratch::<usize>(recorder, buckets * COUNTS)?)
    };
    if buckets == 1 {
        recorder.fill(&mut ends, len)?;
        recorder.copy(&own.keys, &mut spare.keys)?;
        recorder.copy(&own.values, &mut spare.values)?;
    } else {
        let skewed = deal(recorder, order, own, spare, &mut ends)?;
        // An even number of passes.
        radix::sort(recorder, kind, [own, spare], &skewed)?;
    }
    each!(recorder, (
        index bucket, counts in counts.rows_mut(COUNTS),
        keys in own.keys.atomic(), values in own.values.atomic(),
        spare_keys in spare.keys.atomic(), spare_values in spare.values.atomic()
    ) {
        let start = if bucket > 0 { ends[bucket - 1] } else { 0 };
        sort_bucket(order, (spare_keys, spare_values), (keys, values), [start, ends[bucket]], counts)
    })
}

/// Gives 1 if a bucket would hold too much of the work for one core. All buckets are then left empty.
fn deal<W: Word, V: Word>(
    recorder: &Recorder,
    order: Order<W>,
    from: &Side<'_, W, V>,
    to: &mut Side<'_, W, V>,
    ends: &mut DeviceBuffer<usize>,
) -> Result<DeviceBuffer<u8>> {
    let (keys, values, cores) =
        (&from.keys, &from.values, recorder.queue().device().limits().compute_units);
    let (len, chunk) = (keys.len(), keys.len().div_ceil((4 * cores).min(128)).min(1 << 31));
    let chunks = len.div_ceil(chunk);
    // SAFETY: each is written in full by the first kernel that has it.
    let (mut range, mut counts, mut buckets, mut places, mut skewed) = unsafe {
        (
            scratch::<[W; 2]>(recorder, 1)?,
            scratch::<u32>(recorder, chunks * BINS)?,
            scratch::<u8>(recorder, BINS)?,
            scratch::<usize>(recorder, chunks * BUCKETS)?,
            scratch::<u8>(recorder, 1)?,
        )
    };
    reduce!(recorder, Min => &mut range, (&key in keys) { [order.rank(key), !order.rank(key)] })?;
    each!(recorder, (index c, counts in counts.rows_mut(BINS)) {
        let (least, shift) = bins_of(range[0]);
        counts.fill(0);
        for &key in &keys[c * chunk..len.min(c * chunk + chunk)] {
            counts[((order.rank(key) - least) >> shift).widen() % const { BINS }] += 1;
        }
    })?;
    each!(recorder, (
        buckets in buckets.rows_mut(BINS), places in places.rows_mut(chunks * BUCKETS),
        ends in ends.rows_mut(BUCKETS), skewed in &mut skewed
    ) {
        let (mut before, mut largest) = (0, 0);
        places.fill(0);
        for (bin, bucket) in buckets.iter_mut().enumerate() {
            let total: usize = (0..chunks).map(|c| counts[c * BINS + bin] as usize).sum();
            // By its middle, so that a large bin is alone.
            *bucket = ((before + total / 2) / len.div_ceil(BUCKETS)).min(BUCKETS - 1) as u8;
            for c in 0..chunks {
                places[c * BUCKETS + *bucket as usize] += counts[c * BINS + bin] as usize;
            }
            (before, largest) = (before + total, total.max(largest));
        }
        // With no shift, the keys of a bin are equal, and its size does not count.
        *skewed = (bins_of(range[0]).1 > 0 && largest > FEW.max(len / cores)) as u8;
        let mut next = 0;
        for (bucket, end) in ends.iter_mut().enumerate() {
            for c in 0..chunks {
                next += std::mem::replace(&mut places[c * BUCKETS + bucket], next);
            }
            *end = if *skewed == 0 { next } else { 0 };
        }
    })?;
    each!(recorder, (index c, next in places.rows_mut(BUCKETS), dealt in to.keys.atomic(), moved in to.values.atomic()) {
        let (least, shift) = bins_of(range[0]);
        for i in c * chunk..if skewed[0] == 0 { len.min(c * chunk + chunk) } else { 0 } {
            let key = keys[i];
            let next = &mut next[buckets[((order.rank(key) - least) >> shift).widen() % const { BINS }] as usize];
            let place = std::mem::replace(next, *next + 1);
            dealt[place].__store_in_a_run(key);
            if !values.is_empty() {
                moved[place].__store_in_a_run(values[i]);
            }
        }
    })?;
    Ok(skewed)
}

/// From the least rank and the complement of the greatest: what to subtract from a rank, and how far to shift it.
#[device(crate = crate)]
fn bins_of<W: Word>([least, rest]: [W; 2]) -> (W, u32) {
    (least, (W::BITS - (!rest - least).leading_zeros()).saturating_sub(const { BINS.ilog2() }))
}

/// Three digits tell most keys of a bucket apart. The others are then neighbours, and get a second look.
#[device(crate = crate)]
fn sort_bucket<W: Word, V: Word>(
    order: Order<W>,
    spare: (&Atomic<W>, &Atomic<V>),
    own: (&Atomic<W>, &Atomic<V>),
    [start, end]: [usize; 2],
    counts: &mut [usize],
) {
    let ranks = spare.0[start..end].iter().map(|key| order.rank(key.load()));
    let (least, greatest) =
        ranks.fold((W::MAX, W::ZERO), |(low, high), rank| (low.min(rank), high.max(rank)));
    let bits = W::BITS - greatest.saturating_sub(least).leading_zeros();
    let (shift, width) = (bits.saturating_sub(3 * WIDEST), bits.div_ceil(3).min(WIDEST));
    let digits = |key: W, shift: u32| ((order.rank(key) - least) >> shift).widen();
    by_three_digits(spare, own, [start, end], width, counts, |key| digits(key, shift));

    let rank = |i: usize| order.rank(own.0[i].load());
    let mut next = if shift > 0 { start + 1 } else { end };
    while next < end {
        if rank(next - 1) > rank(next) {
            let (mut first, high) = (next, (rank(next) - least) >> shift);
            while first > start && (rank(first - 1) - least) >> shift == high {
                first -= 1;
            }
            while next < end && (rank(next) - least) >> shift == high {
                next += 1;
            }
            if next - first > SHORT {
                for lower in (0..shift).step_by(3 * WIDEST as usize) {
                    (first..next).for_each(|i| carry(own, i, spare, i));
                    by_three_digits(spare, own, [first, next], WIDEST, counts, |key| {
                        digits(key, lower)
                    });
                }
            } else {
                for i in first + 1..next {
                    let (mut place, new) = (i, rank(i));
                    carry(own, i, spare, i);
                    while place > first && rank(place - 1) > new {
                        carry(own, place - 1, own, place);
                        place -= 1;
                    }
                    carry(spare, i, own, place);
                }
            }
        }
        next += 1;
    }
}

#[device(crate = crate)]
fn carry<W: Word, V: Word>(
    from: (&Atomic<W>, &Atomic<V>),
    i: usize,
    to: (&Atomic<W>, &Atomic<V>),
    place: usize,
) {
    to.0[place].store(from.0[i].load());
    if !from.1.is_empty() {
        to.1[place].store(from.1[i].load());
    }
}

/// Sorts into `to`, by the lowest three digits of `width` bits of what `digits` gives.
#[device(crate = crate)]
fn by_three_digits<'a, W: Word, V: Word>(
    mut from: (&'a Atomic<W>, &'a Atomic<V>),
    mut to: (&'a Atomic<W>, &'a Atomic<V>),
    [start, end]: [usize; 2],
    width: u32,
    counts: &mut [usize],
    digits: impl Fn(W) -> usize,
) {
    let (counts, mask) = (&mut counts[..COUNTS], ((1 << width) - 1) % (1 << WIDEST));
    let slot =
        |key: W, digit: u32| (digits(key) >> (digit * width) & mask) + ((digit as usize) << WIDEST);
    counts.fill(0);
    for key in &from.0[start..end] {
        let key = key.load();
        (0..3).for_each(|digit| counts[slot(key, digit)] += 1);
    }
    for digit in 0..3 {
        let mut next = start;
        for count in &mut counts[(digit as usize) << WIDEST..][..=mask] {
            next += std::mem::replace(count, next);
        }
        for first in (start..end).step_by(BATCH) {
            let keys: [W; BATCH] = std::array::from_fn(|k| from.0[(first + k).min(end - 1)].load());
            let places = keys.map(|key| {
                let next = &mut counts[slot(key, digit)];
                std::mem::replace(next, *next + 1)
            });
            for k in 0..BATCH {
                if first + k < end {
                    put(&to.0[places[k]], keys[k], digit == 0);
                    if !from.1.is_empty() {
                        put(&to.1[places[k]], from.1[first + k].load(), digit == 0);
                    }
                }
            }
        }
        (from, to) = (to, from);
    }
}

#[device(crate = crate)]
fn put<W: Word>(cell: &AtomicCell<W>, word: W, uncached: bool) {
    if uncached { cell.__store_in_a_run(word) } else { cell.store(word) }
}
