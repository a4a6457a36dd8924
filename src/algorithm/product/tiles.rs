//! The product on a GPU: a work-group computes a tile of `c`, which its items hold in registers.

use super::{Factors, SIDE, in_slices, padded};
use crate::buffer::{Destination, ViewMut};
use crate::compute::Float;
use crate::graph::Recorder;
use crate::queue::Sink;
use crate::{Result, device, each};
use std::array;

pub(super) fn multiply<T: Float>(
    recorder: &Recorder,
    factors: Factors<'_, T>,
    c: &mut ViewMut<'_, T>,
) -> Result<()> {
    let device = recorder.queue().device();
    // An item of an Intel GPU has too few registers for the 64 sums of the largest tile.
    let most_sums = if device.quirks().takes_ptx { 64 } else { 16 };
    let (tile, depth) = plan::<T>(factors.sizes, device.limits().compute_units.max(1), most_sums);
    (tile.multiply)(recorder, factors, depth, c)
}

/// One instance of [`in_tiles`].
#[derive(Clone, Copy)]
struct Tile<T: Float> {
    multiply: fn(&Recorder, Factors<'_, T>, usize, &mut ViewMut<'_, T>) -> Result<()>,
    /// Its rows and columns.
    size: [usize; 2],
    /// The nanoseconds that a step of one group takes of a busy compute unit.
    step: usize,
}

impl<T: Float> Tile<T> {
    /// With the times of an H100, for `f32` and `f64`.
    fn all() -> [Self; 5] {
        [
            Self::of::<4, 4>([1600, 3250]),
            Self::of::<2, 2>([540, 960]),
            Self::of::<1, 4>([580, 1500]),
            Self::of::<4, 1>([600, 1100]),
            Self::of::<1, 1>([330, 370]),
        ]
    }

    fn of<const HIGH: usize, const WIDE: usize>(steps: [usize; 2]) -> Self {
        Self {
            multiply: in_tiles::<T, HIGH, WIDE>,
            size: [2 * HIGH * SIDE, 2 * WIDE * SIDE],
            step: steps[size_of::<T>() / 8],
        }
    }

    fn count(&self, [m, _, n]: [usize; 3]) -> usize {
        m.div_ceil(self.size[0]) * n.div_ceil(self.size[1])
    }
}

/// The tile, of up to `most_sums` for each item, and the depth of a slice that promise to be fastest. Large tiles
/// read less for each product, but waste more at the edges, and may leave some of the `units` idle.
///
/// Times are nanoseconds, fitted to an H100's for 41 products with every tile and up to 11 counts of slices.
fn plan<T: Float>(
    sizes @ [m, k, n]: [usize; 3],
    units: usize,
    most_sums: usize,
) -> (Tile<T>, usize) {
    // A unit waits for memory in each step. The more groups it has, the less that matters.
    const LATENCY: usize = 300;
    // Adding up slices takes a launch, and a trip to memory and back.
    const LAUNCH: usize = 8000;
    const BYTES_PER_UNIT: usize = 15;
    let fits = |tile: &Tile<T>| tile.size[0] * tile.size[1] <= most_sums * SIDE * SIDE;
    let choices = Tile::all().into_iter().filter(fits).flat_map(|tile| {
        let tiles = tile.count(sizes);
        let counts = (2..=8).chain([1, 2, 3, 4, 6, 8].map(|groups| groups * units / tiles));
        let counts = counts.filter(move |slices| *slices > 1 && slices * tiles <= 16 * units);
        [1].into_iter().chain(counts).map(move |slices| {
            let (steps, groups) = (k.div_ceil(slices * SIDE), (tiles * slices).div_ceil(units));
            let adding = match slices {
                1 => 0,
                _ => LAUNCH + slices * m * n * size_of::<T>() / (BYTES_PER_UNIT * units),
            };
            // The first reads and the last writes take about two steps.
            let time = (groups * tile.step + LATENCY) as u128 * (steps as u128 + 2);
            (time + adding as u128, tile, steps * SIDE)
        })
    });
    let best = choices.min_by_key(|(time, ..)| *time).expect("the smallest tile always fits");
    (best.1, best.2)
}

#[device(crate = crate)]
fn add_products<T: Float, const HIGH: usize, const WIDE: usize>(
    sums: &mut [[T; WIDE]; HIGH],
    column: [T; HIGH],
    row: [T; WIDE],
) {
    for y in 0..HIGH {
        for x in 0..WIDE {
            sums[y][x] = column[y].mul_add(row[x], sums[y][x]);
        }
    }
}

/// An item has `2 * HIGH` rows and `2 * WIDE` columns, each `SIDE` from the next. So neighbouring items touch
/// neighbouring elements of a buffer, whatever its alignment, and yet one read of local memory gives an item half
/// of its own. `depth` is a multiple of `SIDE`.
fn in_tiles<T: Float, const HIGH: usize, const WIDE: usize>(
    recorder: &Recorder,
    Factors { a, b, sizes: [m, k, n] }: Factors<'_, T>,
    depth: usize,
    c: &mut ViewMut<'_, T>,
) -> Result<()> {
    let (down, across, steps) =
        (m.div_ceil(2 * HIGH * SIDE), n.div_ceil(2 * WIDE * SIDE), depth / SIDE);
    in_slices(recorder, [k, depth], c, |slices, parts| {
        each!(recorder, (
            index _ in [slices, down, across * SIDE * SIDE],
            group g of [1, 1, SIDE * SIDE],
            parts in parts.atomic()
        ) {
            let ([slice, tile_y, tile_x], [_, _, item]) = (g.index(), g.local_index());
            // Two rows are interleaved, so that fewer different values are read at once, and from different banks.
            let (row, column) = (item / (2 * SIDE) * 2 + item % 2, item / 2 % SIDE);
            let (top, left) = (tile_y * (2 * HIGH * SIDE) + row, tile_x * (2 * WIDE * SIDE));
            let of_a = |step: usize, half: usize| -> [T; HIGH] {
                let j = slice * depth + step * SIDE + column;
                array::from_fn(|i| padded(&a[..], m, k, top + (half * HIGH + i) * SIDE, j))
            };
            let of_b = |step: usize, half: usize| -> [T; WIDE] {
                let j = slice * depth + step * SIDE + item / SIDE;
                array::from_fn(|i| padded(&b[..], k, n, j, left + item % SIDE + (half * WIDE + i) * SIDE))
            };
            let fetch = |step: usize| ([of_a(step, 0), of_a(step, 1)], [of_b(step, 0), of_b(step, 1)]);

            let (mut sums, mut next) = ([[[[T::ZERO; WIDE]; HIGH]; 2]; 2], fetch(0));
            for step in 0..steps {
                let (upper, lower) = (g.share(next.0[0]), g.share(next.0[1]));
                let (first, second) = (g.share(next.1[0]), g.share(next.1[1]));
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
            for i in 0..2 * HIGH {
                for j in 0..2 * WIDE {
                    let (y, x) = (top + i * SIDE, left + column + j * SIDE);
                    if (y < m) & (x < n) {
                        parts[(slice * m + y) * n + x].store(sums[i / HIGH][j / WIDE][i % HIGH][j % WIDE]);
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
        let (tile, depth) = plan::<f32>([4096; 3], UNITS, 64);
        assert_eq!((tile.size, depth), ([128, 128], 4096));
        assert_eq!(plan::<f32>([4096; 3], UNITS, 16).0.size, [64, 64]);
        assert_eq!(plan::<f32>([8, 4096, 4096], UNITS, 64).0.size, [32, 128]);
        assert_eq!(plan::<f64>([4096, 4096, 8], UNITS, 64).0.size, [128, 32]);
        for sizes @ [m, k, n] in
            [[512; 3], [1000; 3], [2047; 3], [64, 1 << 20, 64], [8, 4096, 4096], [1 << 20, 16, 16]]
        {
            let (tile, depth) = plan::<f32>(sizes, UNITS, 64);
            let groups = tile.count(sizes) * k.div_ceil(depth);
            let busy = groups as f64 / groups.next_multiple_of(UNITS) as f64;
            assert!(
                depth % SIDE == 0 && busy > 0.9,
                "{m}×{k}×{n}: {groups} groups of {:?}",
                tile.size
            );
        }
    }

    /// Which of them a test of `matmul` reaches depends on the device.
    #[test]
    fn every_size_of_tile_gives_the_product() -> Result<()> {
        let (queue, sizes @ [m, k, n]) = (crate::queue::Queue::try_new()?, [129, 293, 131]);
        let [left, right] =
            [m * k, k * n].map(|len| Vec::from_iter((0..len).map(|i| (i * i % 11) as f32 - 5.0)));
        let element =
            |i: usize| (0..k).map(|j| left[i / n * k + j] * right[j * n + i % n]).sum::<f32>();
        let (a, b) = (queue.upload(&left)?, queue.upload(&right)?);
        // The last has more slices than a group has rows.
        for (tile, depth) in Tile::all().into_iter().zip([304, 160, 48, 32, 16]) {
            let (factors, mut c) = (
                Factors { a: a.view(..), b: b.view(..), sizes },
                queue.alloc_filled(m * n, f32::NAN)?,
            );
            crate::compute::as_one(&queue, "tiles", |recorder| {
                (tile.multiply)(recorder, factors, depth, &mut c.view_mut(..))
            })?;
            assert!(queue.download(&c)?.wait()?.into_iter().eq((0..m * n).map(element)));
        }
        Ok(())
    }
}
