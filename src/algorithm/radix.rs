//! A radix sort for any device, in which each item takes a chunk of the keys. No group waits for another.

use super::scratch;
use super::sort::Side;
use super::words::{Order, Word};
use crate::buffer::Destination;
use crate::compute::shapes::is_cpu;
use crate::graph::Recorder;
use crate::queue::Sink;
use crate::{Result, each, exclusive_scan};
use oneapi_rs_ir::types::Kind;

/// Moves the keys from side to side, and returns how often.
pub(super) fn sort<'a, W: Word, V: Word>(
    recorder: &Recorder,
    kind: Kind,
    [mut from, mut to]: [&mut Side<'a, W, V>; 2],
) -> Result<u32> {
    let (len, device, order) = (from.keys.len(), recorder.queue().device(), Order::<W>::of(kind));
    let chunk = match is_cpu(device) {
        true => len.div_ceil(16 * device.limits().compute_units).max(1 << 14),
        false => len.div_ceil(1 << 16).max(1 << 10),
    };
    let bits: u32 = std::env::var("BITS").map_or(8, |x| x.parse().unwrap());
    let (passes, digits, chunks) = (W::BITS.div_ceil(bits), 1_usize << bits, len.div_ceil(chunk));
    // SAFETY: each pass sets all counts, and then all starts.
    let (mut counts, mut starts) = unsafe {
        (scratch::<usize>(recorder, chunks * digits)?, scratch::<usize>(recorder, chunks * digits)?)
    };
    for shift in (0..passes).map(|pass| pass * bits) {
        let (keys, values) = (&from.keys, &from.values);
        each!(recorder, (index c, counts in counts.rows_mut(digits)) {
            counts.fill(0);
            for &key in &keys[c * chunk..len.min(c * chunk + chunk)] {
                counts[(order.rank(key) >> shift).widen() & (digits - 1)] += 1;
            }
        })?;
        exclusive_scan!(recorder, Sum => &mut starts, (index [digit, c] in [digits, chunks]) {
            counts[c * digits + digit]
        })?;
        let moves_values = !values.is_empty();
        each!(recorder, (index c, next in counts.rows_mut(digits), sorted in to.keys.atomic(), moved in to.values.atomic()) {
            for (digit, next) in next.iter_mut().enumerate() {
                *next = starts[digit * chunks + c];
            }
            for i in c * chunk..len.min(c * chunk + chunk) {
                let key = keys[i];
                let next = &mut next[(order.rank(key) >> shift).widen() & (digits - 1)];
                let place = std::mem::replace(next, *next + 1);
                sorted[place].store(key);
                if moves_values {
                    moved[place].store(values[i]);
                }
            }
        })?;
        std::mem::swap(&mut from, &mut to);
    }
    Ok(passes)
}
