//! Each call gives what the table of `docs/groups.md` says, at the edges too.

use crate::read;
use oneapi_rs::Result;
use oneapi_rs::compute::{Float, Group, Number};
use oneapi_rs::prelude::*;
use oneapi_rs::{exclusive_scan, filter_map, map};

/// The values that the items of each group have, where extra ones have zero.
fn padded<T: Number>(values: &[T], size: usize) -> Vec<Vec<T>> {
    values
        .chunks(size)
        .map(|own| Vec::from_iter(own.iter().copied().chain([T::ZERO; 1024]).take(size)))
        .collect()
}

fn totals<T: Number, const SIZE: usize>(number: fn(usize) -> T) -> Result<()> {
    let queue = Queue::new();
    for len in [0, 1, SIZE, 3 * SIZE, 3 * SIZE + 1] {
        let values = Vec::from_iter((0..len).map(number));
        let x = queue.upload(&values)?;
        let found = map!(&queue, (group g of SIZE, &x in &x) {
            let next = g.share(x)[(g.local_index() + 1) % SIZE];
            [g.sum(x), g.min(x), g.max(x), g.prefix_sum(x), g.broadcast(x, SIZE / 2), next]
        })?;
        let expected = padded(&values, SIZE).into_iter().flat_map(|all| {
            let extreme = |wins: fn(&T, &T) -> bool| {
                all.iter().fold(all[0], |a, b| if wins(b, &a) { *b } else { a })
            };
            let (sum, min, max) =
                (|len| all[..len].iter().copied().sum(), extreme(T::lt), extreme(T::gt));
            Vec::from_iter(
                (0..SIZE)
                    .map(|k| [sum(SIZE), min, max, sum(k), all[SIZE / 2], all[(k + 1) % SIZE]]),
            )
        });
        assert_eq!(
            read(&queue, &found),
            Vec::from_iter(expected.take(len)),
            "{len} in groups of {SIZE}"
        );
    }
    Ok(())
}

#[test]
fn totals_of_every_width_and_size() -> Result<()> {
    totals::<i8, 1>(|i| (i * 37) as i8)?;
    totals::<u8, 33>(|i| (i * 37) as u8)?;
    totals::<i16, 7>(|i| (i * 9973) as i16)?;
    totals::<u32, 1024>(|i| (i as u32).wrapping_mul(2_654_435_761))?;
    totals::<i64, 100>(|i| (i as i64 - 150) << 40)?;
    totals::<f32, 256>(|i| (i % 19) as f32 - 7.0)?;
    totals::<f64, 300>(|i| (i % 23) as f64 - 30.0)
}

#[test]
fn extremes_ignore_nan() -> Result<()> {
    let queue = Queue::new();
    let x = buffer![&queue; f32::NAN, 2.0, -1.0, f32::NAN, f32::NAN, f32::NAN]?;
    let found = read(&queue, &map!(&queue, (group g of 3, &x in &x) { [g.min(x), g.max(x)] })?);
    assert_eq!([found[0], found[5]], [[-1.0, 2.0], [f32::INFINITY, f32::NEG_INFINITY]]);
    Ok(())
}

/// Composes maps `x -> a * x + b`, which is not commutative.
#[device]
fn compose(first: (u32, u32), then: (u32, u32)) -> (u32, u32) {
    (first.0 * then.0, first.1 * then.0 + then.1)
}

fn in_order<const SIZE: usize>() -> Result<()> {
    let (queue, limit) = (Queue::new(), SIZE + 1);
    let found = map!(&queue, (index i in 0..2 * SIZE, group g of SIZE) {
        let (a, b) = g.reduce((2 * i as u32 + 1, i as u32), compose);
        [a, b, g.any(i == limit) as u32, g.all(i < limit) as u32]
    })?;
    let expected = (0..2 * SIZE).map(|i| {
        let own = i / SIZE * SIZE..(i / SIZE + 1) * SIZE;
        let (a, b) = own.clone().map(|i| (2 * i as u32 + 1, i as u32)).reduce(compose).unwrap();
        [a, b, own.contains(&limit).into(), (own.end <= limit).into()]
    });
    assert_eq!(read(&queue, &found), Vec::from_iter(expected));
    Ok(())
}

#[test]
fn reduce_keeps_the_order() -> Result<()> {
    [in_order::<1>, in_order::<17>, in_order::<64>, in_order::<290>, in_order::<512>]
        .iter()
        .try_for_each(|test| test())
}

#[test]
fn positions_in_three_dimensions() -> Result<()> {
    let queue = Queue::new();
    for [d, h, w] in [[2, 3, 4], [4, 6, 8], [5, 4, 9], [1, 1, 1]] {
        let mut extras = buffer![&queue; 0_usize]?;
        let found = map!(&queue, (index i, index [z, y, x] in [1..d + 1, 0..h, 0..w], group g of [2, 3, 4], extras in extras.atomic()) {
            assert!((i < d * h * w) == (z <= d && y < h && x < w));
            if i >= d * h * w {
                extras[0].fetch_add(1);
            }
            [g.index(), g.local_index(), g.size(), g.broadcast([z, y, x], [1, 2, 3]), g.share([z, y, x])[13]]
        })?;
        let expected = (0..d * h * w).map(|i| {
            let [z, y, x] = [i / w / h, i / w % h, i % w];
            let at = |a, b, c| [z / 2 * 2 + 1 + a, y / 3 * 3 + b, x / 4 * 4 + c];
            [[z / 2, y / 3, x / 4], [z % 2, y % 3, x % 4], [2, 3, 4], at(1, 2, 3), at(1, 0, 1)]
        });
        assert_eq!(read(&queue, &found), Vec::from_iter(expected));
        let all = d.next_multiple_of(2) * h.next_multiple_of(3) * w.next_multiple_of(4);
        assert_eq!(read(&queue, &extras), [all - d * h * w]);
    }
    Ok(())
}

#[test]
fn groups_of_one_axis_cut_any_shape_and_tall_grids_run() -> Result<()> {
    let queue = Queue::new();
    let sums = map!(&queue, (index [y, x] in [3, 3], group g of 4) { g.sum(10 * y + x) })?;
    assert_eq!(read(&queue, &sums), [13, 13, 13, 13, 64, 64, 64, 64, 22 + 30 + 31 + 32]);
    let tall = map!(&queue, (index [y, x] in [70_000, 4], group g of [1, 2]) { [g.index()[0], g.index()[1], g.sum(y + x)] })?;
    assert!(read(&queue, &tall).into_iter().eq((0..280_000).map(|i| [
        i / 4,
        i % 4 / 2,
        i / 4 * 2 + (i & 2) * 2 + 1
    ])));
    Ok(())
}

#[test]
fn extra_items_have_a_private_zero_and_empty_parts() -> Result<()> {
    let queue = Queue::new();
    let (mut x, mut rows, mut columns) =
        (buffer![&queue; 5_usize; 7]?, buffer![&queue; 1_u8; 12]?, buffer![&queue; 1_u8; 17]?);
    let (mut own_rows, mut own_columns) = (rows.view_mut(..10), columns.view_mut(..15));
    each!(&queue, (group g of 4, x in &mut x.view_mut(..5), row in own_rows.rows_mut(2), column in own_columns.columns_mut(5)) {
        *x += 1;
        *x = g.sum(*x + 100 * row.len() + 10_000 * column.len());
        row.fill(9);
        column.fill(8);
    })?;
    assert_eq!(read(&queue, &x), [120_824, 120_824, 120_824, 120_824, 30_209, 5, 5]);
    assert_eq!(read(&queue, &rows)[9..], [9, 1, 1]);
    assert_eq!(read(&queue, &columns)[14..], [8, 1, 1]);
    Ok(())
}

#[test]
fn a_tile_holds_its_halo() -> Result<()> {
    const SIDE: usize = 8;
    let (queue, n) = (Queue::new(), 21);
    let values = Vec::from_iter((0..n * n).map(|i| (i * i % 101) as i32));
    let image = queue.upload(&values)?;
    let blurred = map!(&queue, (index _ in [n, n], group g of [SIDE, SIDE]) {
        let ([top, left], [y, x]) = (g.index(), g.local_index());
        let tile = g.tile((SIDE + 2) * (SIDE + 2), |k| {
            let [y, x] = [(top * SIDE + k / (SIDE + 2)).wrapping_sub(1), (left * SIDE + k % (SIDE + 2)).wrapping_sub(1)];
            if y < n && x < n { image[y * n + x] } else { 0 }
        });
        (0..9).map(|k| tile[(y + k / 3) * (SIDE + 2) + x + k % 3]).sum::<i32>() + g.tile(0, |_| 1).len() as i32
    })?;
    let at = |y: usize, x: usize| if y < n && x < n { values[y * n + x] } else { 0 };
    let expected = (0..n * n).map(|i| {
        (0..9).map(|k| at((i / n + k / 3).wrapping_sub(1), (i % n + k % 3).wrapping_sub(1))).sum()
    });
    assert_eq!(read(&queue, &blurred), Vec::<i32>::from_iter(expected));
    Ok(())
}

#[device]
fn product<T: Float>(g: &Group<[usize; 2]>, [a, b]: [&[T]; 2], [y, x]: [usize; 2], n: usize) -> T {
    let ([row, column], mut sum) = (g.local_index(), T::ZERO);
    for k in (0..n).step_by(16) {
        let left = g.share(a[y * n + k + column]);
        let right = g.share(b[(k + row) * n + x]);
        for j in 0..16 {
            sum += left[row * 16 + j] * right[j * 16 + column];
        }
    }
    sum
}

#[test]
fn a_device_function_multiplies_in_tiles() -> Result<()> {
    let (queue, n) = (Queue::new(), 80);
    let [left, right] =
        [7, 11].map(|modulus| Vec::from_iter((0..n * n).map(|i| (i % modulus) as f32 / 3.0)));
    let (a, b) = (queue.upload(&left)?, queue.upload(&right)?);
    let c = map!(&queue, (index at in [n, n], group g of [16, 16]) { product(g, [&a[..], &b[..]], at, n) })?;
    let expected = (0..n * n)
        .map(|i| (0..n).fold(0.0, |sum, k| sum + left[i / n * n + k] * right[k * n + i % n]));
    assert_eq!(read(&queue, &c), Vec::from_iter(expected));
    Ok(())
}

#[test]
fn atomics_start_afresh_in_each_round() -> Result<()> {
    let queue = Queue::new();
    let found = map!(&queue, (index i in 0..512, group g of 128) {
        let mut seen = 0.0;
        for round in 0..40 {
            let (counts, sums) = (g.atomics([round as u32, 0, 0]), g.atomics([0.5_f32; 200]));
            counts[i % 3].fetch_add(1);
            sums[199].fetch_add(2.0);
            g.barrier();
            seen += counts[0].load() as f32 + sums[199].load();
        }
        seen
    })?;
    let expected = (0..512).map(|i| {
        (780 + 40 * (i / 128 * 128..).take(128).filter(|k| k % 3 == 0).count()) as f32
            + 40.0 * 256.5
    });
    assert_eq!(read(&queue, &found), Vec::from_iter(expected));
    Ok(())
}

#[test]
fn folds_take_group_bodies_and_leave_out_the_extra_items() -> Result<()> {
    let queue = Queue::new();
    assert_eq!(
        reduce!(&queue, Sum, (index _ in [3, 5], group g of [2, 2]) { (1, g.sum(1)) })?.wait()?,
        (15, 60)
    );
    assert_eq!(
        reduce!(&queue, Min, (index i in 0..5, group g of 4) { g.max(i) + 9 - i })?.wait()?,
        9
    );
    let mut starts = buffer![&queue; 0_usize; 5]?;
    exclusive_scan!(&queue, Sum => &mut starts, (index i in 0..5, group g of 2) { g.sum(i) })?;
    assert_eq!(read(&queue, &starts), [0, 1, 2, 7, 12]);
    let x = buffer![&queue; 3, 9, 4, 1, 7]?;
    let winners =
        filter_map!(&queue, (group g of 2, &x in &x) { (x == g.max(x)).then_some(x) })?.wait()?;
    assert_eq!(read(&queue, &winners), [9, 4, 7]);
    Ok(())
}

/// Intel's CPU driver gets this wrong in OpenCL C; see `docs/kernels.md`.
fn butterflies<T: Float>() -> Result<()> {
    let queue = Queue::new();
    let weights = queue.upload(&Vec::from_iter((0..64).map(|w| T::from_f64(w as f64))))?;
    let mut pairs = buffer![&queue; [T::ONE, T::from_f64(3.0)]; 64]?;
    let mut unfused = buffer![&queue; [T::ONE, T::from_f64(3.0)]; 64]?;
    each!(&queue, (group g of 64, pair in &mut pairs, &w in &weights) {
        let [lo, hi] = *pair;
        let (lo, hi) = (w.mul_add(hi, lo), (-w).mul_add(hi, lo));
        g.barrier();
        *pair = [w.mul_add(hi, lo), (-w).mul_add(hi, lo)]
    })?;
    each!(&queue, (group g of 64, pair in &mut unfused, &w in &weights) {
        let [lo, hi] = *pair;
        let (lo, hi) = (w * hi + lo, -w * hi + lo);
        g.barrier();
        *pair = [w * hi + lo, -w * hi + lo]
    })?;
    let step = |[lo, hi]: [f64; 2], w: f64| [lo + w * hi, lo - w * hi];
    let expected = Vec::from_iter(
        (0..64).map(|w| step(step([1.0, 3.0], w as f64), w as f64).map(T::from_f64)),
    );
    assert_eq!(read(&queue, &unfused), expected);
    assert_eq!(read(&queue, &pairs), expected);
    Ok(())
}

#[test]
fn products_of_both_signs_survive_a_barrier() -> Result<()> {
    butterflies::<f64>().and_then(|()| butterflies::<f32>())
}

/// The driver's optimiser would make a negation of each, and then give all items the last one's.
#[test]
fn whatever_negates_survives_a_barrier() -> Result<()> {
    const SIGNS: [f32; 2] = [1.0, -1.0];
    #[device]
    fn negations(w: f32) -> [f32; 12] {
        let looped = (0..2).fold(w, |w, k| w * (1 - 2 * k) as f32);
        let flipped = [w.to_bits() ^ 1 << 31, w.to_bits() | 1 << 31].map(f32::from_bits);
        let signs =
            [w * -1.0, w / -1.0, -0.0 - w, w.copysign(-1.0), w * (-2.0_f32).signum(), w * SIGNS[1]];
        [
            -w,
            -w.abs() + 1.0,
            looped,
            flipped[0],
            flipped[1],
            signs[0],
            signs[1],
            signs[2],
            signs[3],
            signs[4],
            signs[5],
            w * (0.5 - 1.5),
        ]
    }
    let queue = Queue::new();
    let found = map!(&queue, (index i in 0..128, group g of 64) {
        let before = negations(i as f32 * 0.3 + 1.0);
        g.share(before)[0].iter().zip(before).for_each(|(first, own)| assert!(*first >= own));
        g.barrier();
        before
    })?;
    assert_eq!(
        read(&queue, &found),
        Vec::from_iter((0..128).map(|i| negations(i as f32 * 0.3 + 1.0)))
    );
    Ok(())
}

#[test]
fn the_result_of_an_atomic_stays_with_its_item() -> Result<()> {
    let queue = Queue::new();
    let found = map!(&queue, (index _ in 0..64, group g of 64) {
        let (integers, floats) = (g.atomics([0_u32; 2]), g.atomics([0.0_f32]));
        let swapped = integers[1].swap(g.local_index() as u32 + 1);
        let tickets = [integers[0].fetch_add(1), -floats[0].fetch_sub(1.0) as u32, swapped];
        g.barrier();
        [tickets[0], tickets[1], if swapped == 0 { integers[1].load() } else { swapped } - 1]
    })?;
    for kind in 0..3 {
        let mut tickets = Vec::from_iter(read(&queue, &found).iter().map(|all| all[kind]));
        tickets.sort_unstable();
        assert_eq!(tickets, Vec::from_iter(0..64));
    }
    Ok(())
}

#[test]
fn the_words_of_a_group_stay_free_as_names() -> Result<()> {
    let queue = Queue::new();
    let x = buffer![&queue; 1, 2]?;
    assert_eq!(reduce!(&queue, Sum, (group in &x, of in &x, group size of [2]) { group * of + size.sum(1) })?.wait()?, 9);
    Ok(())
}
