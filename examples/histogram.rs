//! Counts bytes with atomics.

#![forbid(unsafe_code)]

use oneapi_rs::prelude::*;

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let bytes: Vec<u8> = (0..1_000_003_u64).map(|i| (i * i / 7) as u8).collect();

    let mut counts = buffer![&queue; 0_u32; 256]?;
    each!(&queue, (&byte in &queue.upload(&bytes)?, counts in counts.atomic()) {
        counts[usize::from(byte)].fetch_add(1);
    })?;

    let mut expected = [0; 256];
    bytes.iter().for_each(|byte| expected[usize::from(*byte)] += 1);
    assert_eq!(queue.download(&counts)?.wait()?, expected);
    println!("the histogram of {} bytes is correct", bytes.len());
    Ok(())
}
