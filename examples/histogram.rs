//! Counts bytes with atomics, in local and then in global memory.

use oneapi_rs::prelude::*;

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let histogram = Kernel::from_source(&queue, include_str!("histogram.cpp"), "histogram")?;
    let bytes: Vec<u8> = (0..1_000_003_u64).map(|i| (i * i / 7) as u8).collect();

    let mut total = buffer![&queue; 0_u32; 256]?;
    let arguments = (&queue.upload(&bytes)?, bytes.len(), &mut total, Local::<u32>::new(256));
    // SAFETY: groups have 256 items, one for each bin, and bins are shared only through atomics.
    unsafe { queue.launch(NdRange::from_groups([64], [256]), &histogram, arguments) }?;

    let mut expected = [0; 256];
    bytes.iter().for_each(|byte| expected[usize::from(*byte)] += 1);
    assert_eq!(queue.download(&total)?.wait()?, expected);
    println!("the histogram of {} bytes is correct", bytes.len());
    Ok(())
}
