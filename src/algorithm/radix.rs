//! A radix sort for any device, in which each item takes a chunk of the keys. No group waits for another.

use super::scratch;
use super::sort::Side;
use super::words::{Order, Word};
use crate::buffer::{Destination, DeviceBuffer};
use crate::compute::shapes::is_cpu;
use crate::graph::Recorder;
use crate::queue::Sink;
use crate::{Result, each, exclusive_scan};
use oneapi_rs_ir::types::Kind;

const DIGITS: usize = 256;

/// Moves the keys from side to side, once for each byte. It does nothing if `wanted` holds a zero by then; it may be empty.
pub(super) fn sort<'a, W: Word, V: Word>(
    recorder: &Recorder,
    kind: Kind,
    [mut from, mut to]: [&mut Side<'a, W, V>; 2],
    wanted: &DeviceBuffer<u8>,
) -> Result<()> {
    let (len, device, order) = (from.keys.len(), recorder.queue().device(), Order::<W>::of(kind));
    let chunk = match is_cpu(device) {
        true => len.div_ceil(16 * device.limits().compute_units).max(1 << 14),
        false => len.div_ceil(1 << 16).max(1 << 10),
    };
    let chunks = len.div_ceil(chunk);
    // SAFETY: each pass sets all counts, and then all starts.
    let (mut counts, mut starts) = unsafe {
        (scratch::<usize>(recorder, chunks * DIGITS)?, scratch::<usize>(recorder, chunks * DIGITS)?)
    };
    for shift in (0..W::BITS).step_by(8) {
        let (keys, values) = (&from.keys, &from.values);
        each!(recorder, (index c, counts in counts.rows_mut(DIGITS)) {
            counts.fill(0);
            if wanted.iter().any(|&flag| flag == 0) {
                return;
            }
            for &key in &keys[c * chunk..len.min(c * chunk + chunk)] {
                counts[(order.rank(key) >> shift).widen() % const { DIGITS }] += 1;
            }
        })?;
        exclusive_scan!(recorder, Sum => &mut starts, (index [digit, c] in [DIGITS, chunks]) {
            counts[c * DIGITS + digit]
        })?;
        let moves_values = !values.is_empty();
        each!(recorder, (index c, next in counts.rows_mut(DIGITS), sorted in to.keys.atomic(), moved in to.values.atomic()) {
            if wanted.iter().any(|&flag| flag == 0) {
                return;
            }
            for (digit, next) in next.iter_mut().enumerate() {
                *next = starts[digit * chunks + c];
            }
            for i in c * chunk..len.min(c * chunk + chunk) {
                let key = keys[i];
                let next = &mut next[(order.rank(key) >> shift).widen() % const { DIGITS }];
                let place = std::mem::replace(next, *next + 1);
                sorted[place].__store_in_a_run(key);
                if moves_values {
                    moved[place].__store_in_a_run(values[i]);
                }
            }
        })?;
        std::mem::swap(&mut from, &mut to);
    }
    Ok(())
}
