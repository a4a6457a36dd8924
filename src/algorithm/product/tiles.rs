//! The product on a GPU: a work-group computes a square tile of `c`, which its items hold in registers.

use super::{Factors, in_slices, padded};
use crate::buffer::{Destination, ViewMut};
use crate::compute::Float;
use crate::graph::Recorder;
use crate::queue::Sink;
use crate::{Result, device, each};
use std::array;

/// A group is a square of this many items on a side, and takes as many terms of its sums in each step.
const SIDE: usize = 16;

pub(super) fn multiply<T: Float>(
    recorder: &Recorder,
    factors: Factors<'_, T>,
    c: &mut ViewMut<'_, T>,
) -> Result<()> {
    let device = recorder.queue().device();
    // An item of an Intel GPU has too few registers for the 64 sums of the largest tile.
    let longest = if device.quirks().takes_ptx { 4 } else { 2 };
    match plan(factors.sizes, device.limits().compute_units.max(1), longest) {
        (1, depth) => in_tiles::<T, 1>(recorder, factors, depth, c),
        (2, depth) => in_tiles::<T, 2>(recorder, factors, depth, c),
        (_, depth) => in_tiles::<T, 4>(recorder, factors, depth, c),
    }
}

/// The `RUN` of [`in_tiles`], up to `longest`, and the depth of a slice that promise to be fastest. Large tiles
/// read less for each product, but waste more at the edges, and may leave some of the `units` idle.
///
/// Times are counted in the instructions that one unit issues for its work-items. They are estimates, from the
/// machine code for an H100 and its data sheet.
fn plan([m, k, n]: [usize; 3], units: usize, longest: usize) -> (usize, usize) {
    // Each `RUN`, with the time of a step for one item: its instructions, or its turns at local memory.
    const STEPS: [(usize, usize); 3] = [(4, 1200), (2, 450), (1, 280)];
    // Adding up slices takes a launch, and for each element a trip to memory and back.
    const LAUNCH: usize = 600_000;
    const TRIP: usize = 80;
    let choices = STEPS.into_iter().filter(|(run, _)| *run <= longest).flat_map(|(run, step)| {
        let tiles = m.div_ceil(2 * run * SIDE) * n.div_ceil(2 * run * SIDE);
        let counts = (2..=8).chain([units / tiles, 2 * units / tiles]);
        let counts = counts.filter(move |slices| *slices > 1 && slices * tiles <= 8 * units);
        [1].into_iter().chain(counts).map(move |slices| {
            let steps = k.div_ceil(slices * SIDE);
            let adding = if slices > 1 { LAUNCH + slices * m * n * TRIP / units } else { 0 };
            // The first reads and the last writes take about two steps.
            let rounds = (tiles * slices).div_ceil(units) as u128 * (steps as u128 + 2);
            (rounds * (step * SIDE * SIDE) as u128 + adding as u128, run, steps * SIDE)
        })
    });
    choices.min().map_or((1, k), |(_, run, depth)| (run, depth))
}

#[device(crate = crate)]
fn add_products<T: Float, const RUN: usize>(
    sums: &mut [[T; RUN]; RUN],
    column: [T; RUN],
    row: [T; RUN],
) {
    for y in 0..RUN {
        for x in 0..RUN {
            sums[y][x] = column[y].mul_add(row[x], sums[y][x]);
        }
    }
}

/// An item has `2 * RUN` rows and as many columns, each `SIDE` from the next. So neighbouring items touch
/// neighbouring elements of a buffer, whatever its alignment, and yet one read of local memory gives an item `RUN`
/// of its own. `depth` is a multiple of `SIDE`.
fn in_tiles<T: Float, const RUN: usize>(
    recorder: &Recorder,
    Factors { a, b, sizes: [m, k, n] }: Factors<'_, T>,
    depth: usize,
    c: &mut ViewMut<'_, T>,
) -> Result<()> {
    let ([down, across], steps) = ([m, n].map(|len| len.div_ceil(2 * RUN * SIDE)), depth / SIDE);
    in_slices(recorder, [k, depth], c, |slices, parts| {
        each!(recorder, (
            index _ in [slices, down, across * SIDE * SIDE],
            group g of [1, 1, SIDE * SIDE],
            parts in parts.atomic()
        ) {
            let ([slice, tile_y, tile_x], [_, _, item]) = (g.index(), g.local_index());
            // Two rows are interleaved, so that fewer different values are read at once, and from different banks.
            let (row, column) = (item / (2 * SIDE) * 2 + item % 2, item / 2 % SIDE);
            let (top, left) = (tile_y * (2 * RUN * SIDE) + row, tile_x * (2 * RUN * SIDE));
            let of_a = |step: usize, half: usize| -> [T; RUN] {
                let j = slice * depth + step * SIDE + column;
                array::from_fn(|i| padded(&a[..], m, k, top + (half * RUN + i) * SIDE, j))
            };
            let of_b = |step: usize, half: usize| -> [T; RUN] {
                let j = slice * depth + step * SIDE + item / SIDE;
                array::from_fn(|i| padded(&b[..], k, n, j, left + item % SIDE + (half * RUN + i) * SIDE))
            };
            let fetch = |step: usize| [of_a(step, 0), of_a(step, 1), of_b(step, 0), of_b(step, 1)];

            let (mut sums, mut next) = ([[[[T::ZERO; RUN]; RUN]; 2]; 2], fetch(0));
            for step in 0..steps {
                let (upper, lower) = (g.share(next[0]), g.share(next[1]));
                let (first, second) = (g.share(next[2]), g.share(next[3]));
                // These arrive while the products are added.
                next = fetch(step + 1);
                for j in 0..SIDE {
                    let (y, x) = (row / 2 * (2 * SIDE) + j * 2 + row % 2, j * SIDE + column);
                    add_products(&mut sums[0][0], upper[y], first[x]);
                    add_products(&mut sums[0][1], upper[y], second[x]);
                    add_products(&mut sums[1][0], lower[y], first[x]);
                    add_products(&mut sums[1][1], lower[y], second[x]);
                }
            }
            for i in 0..2 * RUN {
                for j in 0..2 * RUN {
                    let (y, x) = (top + i * SIDE, left + column + j * SIDE);
                    if (y < m) & (x < n) {
                        parts[(slice * m + y) * n + x].store(sums[i / RUN][j / RUN][i % RUN][j % RUN]);
                    }
                }
            }
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_occupies_a_large_gpu() {
        const UNITS: usize = 132;
        assert_eq!(plan([4096; 3], UNITS, 4), (4, 4096));
        for [m, k, n] in
            [[512; 3], [1000; 3], [2047; 3], [64, 1 << 20, 64], [8, 4096, 4096], [1 << 20, 16, 16]]
        {
            let (run, depth) = plan([m, k, n], UNITS, 4);
            let groups =
                m.div_ceil(2 * run * SIDE) * n.div_ceil(2 * run * SIDE) * k.div_ceil(depth);
            let busy = groups as f64 / groups.next_multiple_of(UNITS) as f64;
            assert!(depth % SIDE == 0 && busy > 0.9, "{m}×{k}×{n}: {groups} groups of {run}");
        }
    }

    /// Which of them a test of `matmul` reaches depends on the device.
    #[test]
    fn every_size_of_tile_gives_the_product() -> Result<()> {
        let (queue, sizes @ [m, k, n]) = (crate::queue::Queue::try_new()?, [129, 37, 131]);
        let [left, right] =
            [m * k, k * n].map(|len| Vec::from_iter((0..len).map(|i| (i * i % 11) as f32 - 5.0)));
        let element =
            |i: usize| (0..k).map(|j| left[i / n * k + j] * right[j * n + i % n]).sum::<f32>();
        let (a, b) = (queue.upload(&left)?, queue.upload(&right)?);
        for (kernel, depth) in [in_tiles::<f32, 1>, in_tiles::<f32, 2>, in_tiles::<f32, 4>]
            .into_iter()
            .zip([48, 16, 32])
        {
            let (factors, mut c) = (
                Factors { a: a.view(..), b: b.view(..), sizes },
                queue.alloc_filled(m * n, f32::NAN)?,
            );
            crate::compute::as_one(&queue, "tiles", |recorder| {
                kernel(recorder, factors, depth, &mut c.view_mut(..))
            })?;
            assert!(queue.download(&c)?.wait()?.into_iter().eq((0..m * n).map(element)));
        }
        Ok(())
    }
}
