//! More elements than 32 bits can count.

use crate::read;
use oneapi_rs::Result;
use oneapi_rs::algorithm::{histogram, lower_bound, sort, unique};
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
