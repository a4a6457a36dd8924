//! The product on a CPU, whose driver makes a vector of neighbouring items.
//!
//! `b` is copied into *panels* of a few vectors' width, each in one piece. A vector of items keeps a block of `c`
//! in registers while it runs down a panel, which stays in a cache for the blocks below.

use super::{Factors, in_slices, padded, scratch};
use crate::buffer::{Destination, DeviceBuffer, View, ViewMut};
use crate::compute::Float;
use crate::graph::Recorder;
use crate::info::device::NativeVectorWidthFloat;
use crate::queue::Sink;
use crate::{Result, each};

/// The rows of a block. With two vectors for each, and the operands, they fill 16 registers.
const ROWS: usize = 6;
/// The blocks of a work-group.
const BLOCKS: usize = 8;
/// The most work-groups that take a panel before the next, so that their *band* of `a` stays in a cache too.
const BAND: usize = 8;
/// With fewer work-groups than this, long sums are cut into slices.
const ENOUGH_GROUPS: usize = 64;
const SHORTEST_SLICE: usize = 1024;

pub(super) fn multiply<T: Float>(
    recorder: &Recorder,
    factors: Factors<'_, T>,
    c: &mut ViewMut<'_, T>,
) -> Result<()> {
    match (recorder.queue().device().get_info::<NativeVectorWidthFloat>()?, size_of::<T>()) {
        // These are AVX-512's 32 registers, and AVX2's 16. Either way, a vector of `f64` takes two.
        (16.., _) => in_panels::<T, 2, 16>(recorder, factors, c),
        (_, 4) => in_panels::<T, 2, 8>(recorder, factors, c),
        _ => in_panels::<T, 1, 8>(recorder, factors, c),
    }
}

/// The panels of `b`, of which the last is filled up with zeros. A work-group copies some rows of `TOGETHER`
/// panels, so that it reads more than a cache line of each row.
fn pack<T: Float, const COLUMNS: usize, const LANES: usize, const TOGETHER: usize>(
    recorder: &Recorder,
    b: View<'_, T>,
    [k, n]: [usize; 2],
) -> Result<DeviceBuffer<T>> {
    let (width, panels) = (COLUMNS * LANES, n.div_ceil(COLUMNS * LANES));
    // SAFETY: the kernel fills it.
    let mut packed = unsafe { scratch(recorder, (panels * width).saturating_mul(k)) }?;
    each!(recorder, (
        index [panel, j, column] in [panels, k, width],
        group _ of [TOGETHER, 64 / TOGETHER, COLUMNS * LANES],
        to in &mut packed
    ) {
        *to = padded(&b[..], k, n, j, panel * width + column)
    })?;
    Ok(packed)
}

/// An item has `COLUMNS` columns of its block, each `LANES` from the next.
#[expect(clippy::needless_range_loop, reason = "rows and columns are places in three matrices")]
fn in_panels<T: Float, const COLUMNS: usize, const LANES: usize>(
    recorder: &Recorder,
    Factors { a, b, sizes: [m, k, n] }: Factors<'_, T>,
    c: &mut ViewMut<'_, T>,
) -> Result<()> {
    let panels = n.div_ceil(COLUMNS * LANES);
    let packed = match panels {
        ..4 => pack::<T, COLUMNS, LANES, 1>(recorder, b, [k, n]),
        _ => pack::<T, COLUMNS, LANES, 4>(recorder, b, [k, n]),
    }?;

    let groups = m.div_ceil(BLOCKS * ROWS);
    let bands = groups.div_ceil(BAND);
    let band = groups.div_ceil(bands) * BLOCKS;
    let depth = k.div_ceil((ENOUGH_GROUPS / (groups * panels)).min(k / SHORTEST_SLICE).max(1));
    in_slices(recorder, [k, depth], c, |slices, parts| {
        // Without groups of its own, the driver would mask each instruction against items past the shape.
        each!(recorder, (
            index [job, block, lane] in [slices * bands * panels, band, LANES],
            group _ of [1, BLOCKS, LANES],
            parts in parts.atomic()
        ) {
            let (slice, panel) = (job / panels / bands, job % panels);
            let top = (job / panels % bands * band + block) * ROWS;
            if top >= m {
                return;
            }
            let mut sums = [[T::ZERO; COLUMNS]; ROWS];
            for step in 0..depth {
                let j = slice * depth + step;
                if j >= k {
                    break;
                }
                for row in 0..ROWS {
                    let left = a[(top + row).min(m - 1) * k + j];
                    for column in 0..COLUMNS {
                        let right = packed[((panel * k + j) * COLUMNS + column) * LANES + lane];
                        sums[row][column] = left.mul_add(right, sums[row][column]);
                    }
                }
            }
            for row in 0..ROWS {
                for column in 0..COLUMNS {
                    let (y, x) = (top + row, (panel * COLUMNS + column) * LANES + lane);
                    if (y < m) & (x < n) {
                        parts[(slice * m + y) * n + x].store(sums[row][column]);
                    }
                }
            }
        })
    })
}
