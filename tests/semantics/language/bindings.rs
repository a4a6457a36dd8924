//! Shapes, rows, columns and atomics.

use crate::*;
use geometry::Vec3;
use oneapi_rs::compute::{Atomic, Column, Target};

#[test]
fn positions_are_row_major_and_may_start_above_zero() -> Result<()> {
    let queue = Queue::new();
    for [d, h, w] in [[2, 3, 4], [1, 1, 1], [5, 0, 3], [3, 67, 129], [2, 2100, 1], [1, 2, 5000]] {
        let mut out = queue.alloc_filled(d * h * w, [0; 3])?;
        let cells = || (0..d * h * w).map(|i| [i / w / h, i / w % h, i % w]);
        each!(&queue, (index [z, y, x] in [d, 7..7 + h, 1..=w], out in &mut out) { *out = [z, y - 7, x - 1] })?;
        assert!(read(&queue, &out).into_iter().eq(cells()));
        let shape = [d * h, w];
        each!(&queue, (index [y, x] in shape, index i, out in &mut out) { *out = [i, y, x] })?;
        assert!(read(&queue, &out).into_iter().eq((0..d * h * w).map(|i| [i, i / w, i % w])));
        let sum = reduce!(&queue, Sum, (index [z, y, x] in [d, h, w]) { z * 1_000_000 + y * x })?;
        assert_eq!(sum.wait()?, cells().map(|[z, y, x]| z * 1_000_000 + y * x).sum());
    }
    assert_eq!(
        reduce!(&queue, Min, (index i in usize::MAX - 2..=usize::MAX) { i })?.wait()?,
        usize::MAX - 2
    );
    Ok(())
}

#[device]
fn accumulate(column: &mut Column<u32>, terms: &Column<u32>) {
    for row in 1..column.len() {
        column[row] = column[row - 1] + terms[row];
    }
}

fn double_rows<T: Target>(
    target: &T,
    all: &mut impl Destination<u32>,
    width: usize,
) -> Result<T::Output> {
    each!(target, (row in all.rows_mut(width)) { for v in row.iter_mut() { *v *= 2 } })
}

#[test]
fn rows_and_columns_cut_a_matrix() -> Result<()> {
    let queue = Queue::new();
    let (terms, mut all) = (buffer![&queue; 1_u32, 2, 3, 4, 5, 6]?, buffer![&queue; 1_u32; 8]?);
    each!(&queue, (c in all.view_mut(1..7).columns_mut(2), t in terms.columns(2)) { accumulate(c, t) })?;
    assert_eq!(read(&queue, &all), [1, 1, 1, 4, 5, 9, 11, 1]);
    double_rows(&queue, &mut all.view_mut(2..), 3)?;
    let mut sums = buffer![&queue; 0; 2]?;
    each!(&queue, (sum in &mut sums, row in all.rows(4)) { *sum = row.iter().sum::<u32>() })?;
    assert_eq!(read(&queue, &sums), [12, 52]);
    assert_eq!(
        reduce!(&queue, Max, (c in all.columns(4)) { c[1] - c[0] })?.wait()?,
        20_u32.max(2_u32.wrapping_sub(8))
    );

    let graph = Graph::record(&queue, |recorder| double_rows(recorder, &mut sums, 2))?;
    queue.replay(&graph, &mut sums)?;
    assert_eq!(read(&queue, &sums), [24, 104]);
    Ok(())
}

#[test]
fn a_binding_can_be_chosen_and_then_written() -> Result<()> {
    let queue = Queue::new();
    let (mut a, mut b) = (buffer![&queue; 0; 2]?, buffer![&queue; 0; 2]?);
    each!(&queue, (index i, x in &mut a, y in &mut b) { let chosen = if i == 0 { x } else { y }; *chosen = 7 })?;
    each!(&queue, (x in &mut a, y in &mut b) { for either in [x, y] { *either += 1 } })?;
    assert_eq!([read(&queue, &a), read(&queue, &b)], [[8, 1], [1, 8]]);
    Ok(())
}

#[test]
fn shapes_that_do_not_fit_are_refused() -> Result<()> {
    let queue = Queue::new();
    let mut x = buffer![&queue; 1_u32; 6]?;
    assert_error!(double_rows(&queue, &mut x, 0), InvalidArgument, "rows of 0");
    assert_error!(double_rows(&queue, &mut x, 4), InvalidArgument, "6 elements into rows of 4");
    for shape in [[2, 2], [1 << 32, 1 << 32], [usize::MAX, 3]] {
        assert_error!(
            each!(&queue, (index [_, _] in shape, x in &mut x) { *x = 0 }),
            InvalidArgument
        );
    }
    assert_error!(
        each!(&queue, (x in x.atomic()) { x[0].store(0) }),
        InvalidArgument,
        "how many items"
    );
    assert_eq!(read(&queue, &x), [1; 6]);
    Ok(())
}

#[device]
fn count(bins: &Atomic<u32>, key: usize) -> u32 {
    bins[key % bins.len()].fetch_add(1)
}

#[test]
fn atomics_lose_no_update() -> Result<()> {
    const N: usize = 100_000;
    let queue = Queue::new();
    let (mut bins, mut tickets) = (buffer![&queue; 0_u32; 4]?, buffer![&queue; 0_u32; N]?);
    let (mut floats, mut doubles) = (buffer![&queue; 0.0_f32; 3]?, buffer![&queue; 0.0_f64; 2]?);
    let (mut signed, mut bits) = (buffer![&queue; 0_i64; 4]?, buffer![&queue; 0, !0, 0, 0_u32]?);
    each!(&queue, (index i, ticket in &mut tickets, bins in bins.atomic(), f in floats.atomic(), d in doubles.atomic(),
                   s in signed.atomic(), b in bits.atomic()) {
        *ticket = count(bins, i) * 4 + i as u32 % 4;
        f[0].fetch_add(0.5);
        f[1].fetch_min(-(i as f32));
        f[2].fetch_max(if i % 2 == 0 { i as f32 } else { f32::NAN });
        d[i % 2].fetch_sub(i as f64);
        s[0].fetch_min(5 - i as i64);
        s[1].fetch_max(5 - i as i64);
        let _ = s[2].fetch_update(|n| (n < 777).then_some(n + 1));
        let mut seen = s[3].load();
        while let Err(now) = s[3].compare_exchange(seen, seen - 2) {
            seen = now;
        }
        b[0].fetch_or(1 << (i % 20));
        b[1].fetch_and(!(1 << (i % 20)));
        b[2].fetch_xor(i as u32 * 3);
        b[3].swap(9);
    })?;
    let mut tickets = read(&queue, &tickets);
    tickets.sort();
    assert!(tickets.into_iter().eq(0..N as u32));
    assert_eq!(read(&queue, &floats), [50_000.0, -99_999.0, 99_998.0]);
    assert_eq!(read(&queue, &doubles), [-49_999.0 * 50_000.0, -50_000.0 * 50_000.0]);
    assert_eq!(read(&queue, &signed), [-99_994, 5, 777, -200_000]);
    assert_eq!(
        read(&queue, &bits),
        [0xfffff, !0xfffff, (0..N as u32).fold(0, |all, i| all ^ i * 3), 9]
    );
    Ok(())
}

#[test]
fn any_element_can_be_scattered_without_touching_its_neighbours() -> Result<()> {
    let queue = Queue::new();
    let (mut bytes, mut places) =
        (buffer![&queue; 7_u8; 2001]?, buffer![&queue; Vec3::ZERO; 1000]?);
    each!(&queue, (index i in 0..1000, b in bytes.view_mut(1..).atomic(), p in places.atomic()) {
        b[2 * i].store(b[2 * i].load() + i as u8);
        p[999 - i].store(Vec3::new(i as f32, 1.0, 2.0));
    })?;
    let expected = (0..2001).map(|k| if k % 2 == 1 { 7 + (k / 2) as u8 } else { 7 });
    assert!(read(&queue, &bytes).into_iter().eq(expected));
    assert!(
        read(&queue, &places)
            .into_iter()
            .eq((0..1000).rev().map(|i| Vec3::new(i as f32, 1.0, 2.0)))
    );
    Ok(())
}

#[device]
fn spread(row: &mut [f32]) {
    let mut sum = 0.1;
    for v in row.iter_mut() {
        *v = v.floor() * 1.1;
        sum = *v - sum;
    }
    let total: f64 = row.iter().map(|v| f64::from(v * 0.3).round() * 0.7).sum();
    for k in 1..row.len() {
        row[k] = row[k].ceil() + row[k - 1].min(sum) + total as f32;
    }
}

#[device]
fn chain(row: &mut [f32]) {
    for k in 1..row.len() {
        row[k] += (row[k - 1] / 3.0).floor();
    }
}

#[test]
fn calls_along_rows_see_every_earlier_round() -> Result<()> {
    let queue = Queue::new();
    for width in [1, 5, 16, 255, 256, 257, 1000] {
        let mut host = Vec::from_iter((0..70 * width).map(|k| (k * k % 1009) as f32 / 7.0));
        let mut all = queue.upload(&host)?;
        each!(&queue, (row in all.rows_mut(width)) { spread(row) })?;
        each!(&queue, (row in all.rows_mut(width)) { chain(row) })?;
        host.chunks_mut(width).for_each(spread);
        host.chunks_mut(width).for_each(chain);
        assert_eq!(read(&queue, &all), host, "{width}");
    }
    let (table, mut row) = (buffer![&queue; 2.5_f32; 300]?, buffer![&queue; 0.0_f32; 600]?);
    let event = each!(&queue, (row in row.rows_mut(600)) { for k in 0..row.len() { row[k] = table[k].floor() } })?;
    assert_error!(event.wait(), KernelFault, "`table[k]`");
    assert_eq!(read(&queue, &row), [[2.0; 300], [0.0; 300]].concat());
    Ok(())
}
