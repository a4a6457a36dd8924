//! A group that a device cannot have is an error that gives the limit.

use crate::{assert_error, read};
use oneapi_rs::Result;
use oneapi_rs::map;
use oneapi_rs::prelude::*;

#[test]
fn sizes_and_local_memory() -> Result<()> {
    let queue = Queue::new();
    let most = queue.get_device().get_info::<info::device::MaxWorkGroupSize>()?.to_string();
    assert_error!(
        each!(&queue, (index _ in 0..9, group g of 1 << 20) { g.barrier() }),
        InvalidRange,
        most
    );
    assert_error!(
        each!(&queue, (index _ in [9, 9], group g of [512, 512]) { g.barrier() }),
        InvalidRange,
        most
    );
    assert_error!(
        each!(&queue, (index _ in 0..9, group g of usize::MAX) { g.barrier() }),
        InvalidRange,
        most
    );
    assert_error!(
        each!(&queue, (index _ in 0..9, group g of 0) { g.barrier() }),
        InvalidRange,
        "no item"
    );
    assert_error!(
        each!(&queue, (index _ in 0..9, group g of [2, 2]) { g.barrier() }),
        Unsupported,
        "2 dimensions"
    );
    assert_error!(
        each!(&queue, (index _ in 0..9, group g of 2) { g.tile(1 << 20, |k| k); }),
        Unsupported,
        "8388624 bytes of local memory",
        "at most"
    );
    assert_error!(
        each!(&queue, (index _ in 0..9, group g of 2) { g.tile(usize::MAX, |k| k); }),
        Unsupported,
        "at most"
    );
    let len = 4;
    assert_error!(
        each!(&queue, (index _ in 0..9, group g of 2) { g.tile(len, |k| k); }),
        Unsupported,
        "constant"
    );
    assert_error!(
        each!(&queue, (index i in 0..9, group g of 2) { g.share(&i); }),
        Unsupported,
        "cannot share"
    );
    Ok(())
}

#[test]
fn large_private_arrays_last_through_a_barrier_or_are_refused() -> Result<()> {
    fn run<const LEN: usize>(queue: &Queue) -> Result<()> {
        let sums = map!(queue, (index i in 0..2048, group g of 1024) {
            let mut own = [1_u32; LEN];
            own[i % LEN] += i as u32;
            g.barrier();
            own.iter().sum::<u32>()
        })?;
        assert!(read(queue, &sums).into_iter().eq((LEN as u32..).take(2048)));
        Ok(())
    }
    let queue = Queue::new();
    run::<200>(&queue)?;
    match run::<16_000>(&queue) {
        Ok(()) => {}
        refused => assert_error!(refused, InvalidRange, "at most"),
    }
    Ok(())
}

#[test]
fn what_a_reference_carries_across_a_barrier_is_each_items_own() -> Result<()> {
    let queue = Queue::new();
    let mut rows = map!(&queue, (index i in 0..512) { [i as u32; 5] })?;
    let picked = map!(&queue, (index i, group g of 64, row in &mut rows) {
        let (mut even, mut odd, table) = (i as u32, 3 * i as u32, [i as u32, 1, 2 * i as u32]);
        let (own, cell) = (if i % 2 == 0 { &mut even } else { &mut odd }, &mut row[i % 5]);
        let entry = &table[i % 2 * 2];
        g.barrier();
        *own += *entry;
        *cell += 1;
        g.barrier();
        *own
    })?;
    assert!(read(&queue, &picked).into_iter().eq((0..512).map(|i| [2, 5][i as usize % 2] * i)));
    let expected = (0..512).map(|i| std::array::from_fn(|at| i as u32 + u32::from(at == i % 5)));
    assert_eq!(read(&queue, &rows), Vec::<[u32; 5]>::from_iter(expected));
    Ok(())
}
