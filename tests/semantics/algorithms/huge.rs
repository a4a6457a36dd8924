//! More elements than 32 bits can count.

use crate::read;
use oneapi_rs::Result;
use oneapi_rs::algorithm::{histogram, lower_bound, matmul, sort, unique};
use oneapi_rs::prelude::*;
use oneapi_rs::{filter_map, inclusive_scan, map};

const LEN: usize = (1 << 32) + (1 << 25);

#[test]
#[ignore = "needs 18 GB"]
fn past_32_bits() -> Result<()> {
    let queue = Queue::new();
    // Each value comes as often as any other.
    let mut x = map!(&queue, (index i in 0..LEN, group _ of 256) { (i * 37 + i / 256) as u8 })?;
    let mut counts = buffer![&queue; 0_usize; 1]?;
    histogram(&queue, &x, .., &mut counts)?;
    assert_eq!(read(&queue, &counts), [LEN]);
    let last =
        reduce!(&queue, Combine(0, |a, b| if b > 0 { b } else { a }), (index i, _ in &x) { i })?;
    assert_eq!(last.wait()?, LEN - 1);

    let kept = filter_map!(&queue, (&x in &x) { (x > 0).then_some(x) })?.wait()?;
    assert_eq!(kept.len(), LEN / 256 * 255);
    assert_eq!(reduce!(&queue, Sum, (&x in &kept) { x as usize })?.wait()?, LEN / 2 * 255);
    drop(kept);

    sort(&queue, &mut x)?;
    assert_eq!(
        reduce!(&queue, Sum, (index i, &x in &x) { (x as usize != i / (LEN / 256)) as usize })?
            .wait()?,
        0
    );
    assert_eq!(read(&queue, &unique(&queue, &x)?.wait()?), Vec::from_iter(0..=255));
    lower_bound(&queue, &x, &buffer![&queue; 255]?, &mut counts)?;
    assert_eq!(read(&queue, &counts), [LEN / 256 * 255]);

    inclusive_scan!(&queue, Sum => &mut x, (index i in 0..LEN) { 1 + (i == 1 << 32) as u8 })?;
    assert_eq!(
        reduce!(&queue, Sum, (index i, &x in &x) { (x != (i + 1 + (i >> 32)) as u8) as usize })?
            .wait()?,
        0
    );
    Ok(())
}

/// The large matrix is `c`, and then `a` and `b`. Its 17 GB are one allocation, which Intel's CPU driver grants
/// with 35 GB of memory, or with `CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE=18GB`.
#[test]
#[ignore = "needs 18 GB"]
fn products_past_32_bits() -> Result<()> {
    const SIDE: usize = (1 << 16) + 17;
    let queue = Queue::new();
    let column = map!(&queue, (index i in 0..SIDE) { (i % 5) as f32 })?;
    let row = map!(&queue, (index i in 0..SIDE) { (i % 3) as f32 })?;
    let mut large = queue.alloc_filled(SIDE * SIDE, f32::NAN)?;
    matmul(&queue, &column, &row, &mut large, [SIDE, 1, SIDE])?;
    let wrong = reduce!(&queue, Sum, (index [y, x] in [SIDE, SIDE], &c in &large) {
        (c != (y % 5 * (x % 3)) as f32) as usize
    })?;
    assert_eq!(wrong.wait()?, 0);

    let [columns, rows] = [5, 3].map(|period| (0..SIDE).map(|i| i % period).sum::<usize>());
    for few in [1, 5] {
        let (ones, mut c) = (buffer![&queue; 1.0; few * SIDE]?, buffer![&queue; 0.0; few * SIDE]?);
        matmul(&queue, &large, &ones, &mut c, [SIDE, SIDE, few])?;
        assert!(
            read(&queue, &c).into_iter().eq((0..few * SIDE).map(|i| (i / few % 5 * rows) as f32))
        );
    }
    let (ones, mut c) = (buffer![&queue; 1.0; SIDE]?, buffer![&queue; 0.0; SIDE]?);
    matmul(&queue, &ones, &large, &mut c, [1, SIDE, SIDE])?;
    assert!(read(&queue, &c).into_iter().eq((0..SIDE).map(|x| (x % 3 * columns) as f32)));
    Ok(())
}
