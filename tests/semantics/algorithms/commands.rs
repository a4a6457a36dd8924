//! Each algorithm is one command: ordered by its buffers, recordable, and refused whole.

use crate::inputs::random;
use crate::{assert_error, read};
use oneapi_rs::Result;
use oneapi_rs::algorithm::{
    argsort, histogram, lower_bound, sort, sort_by, sort_pairs, sum_by_key,
};
use oneapi_rs::compute::Target;
use oneapi_rs::prelude::*;
use oneapi_rs::{filter_map, inclusive_scan, map};

const LEN: usize = 20_000;

struct Buffers {
    keys: DeviceBuffer<u32>,
    order: DeviceBuffer<u32>,
    sums: DeviceBuffer<u32>,
    counts: DeviceBuffer<u32>,
}

impl Buffers {
    fn new(queue: &Queue) -> Result<Self> {
        let zeros = |len| buffer![queue; 0_u32; len];
        Ok(Self {
            keys: queue.upload(&random(LEN, 5))?,
            order: zeros(LEN)?,
            sums: zeros(LEN)?,
            counts: zeros(8)?,
        })
    }

    /// Each command depends on the one before, and they may go to two targets in turn.
    fn run<T: Target>(&mut self, [a, b]: [&T; 2], scale: u32) -> Result<()> {
        let Self { keys, order, sums, counts } = self;
        inclusive_scan!(a, Sum => sums, (&key in &*keys) { key * scale })?;
        argsort(b, sums, order)?;
        sort_pairs(a, order, keys)?;
        sort_by!(b, keys, |x, y| x % 1000 < y % 1000)?;
        sort(a, sums)?;
        lower_bound(b, sums, keys, order)?;
        histogram(a, order, 0..=LEN as u32, counts)?;
        sum_by_key(b, &counts.view(..), &keys.view(..8), sums)?;
        reduce!(a, Sum => counts, (&sum in &*sums, &place in &*order) { sum ^ place })?;
        Ok(())
    }

    fn read(&self, queue: &Queue) -> [Vec<u32>; 4] {
        [&self.keys, &self.order, &self.sums, &self.counts].map(|buffer| read(queue, buffer))
    }
}

#[test]
fn queues_out_of_order_and_graphs_give_the_same() -> Result<()> {
    let queue = Queue::new();
    let others = [(); 2].map(|()| Queue::builder().out_of_order().build().unwrap());
    let (mut plain, mut crossed, mut recorded) =
        (Buffers::new(&queue)?, Buffers::new(&queue)?, Buffers::new(&queue)?);
    let mut graph = Graph::record(&queue, |recorder| recorded.run([recorder; 2], 1))?;
    for scale in [1, 1, 1, 3] {
        plain.run([&queue; 2], scale)?;
        crossed.run(others.each_ref(), scale)?;
        if scale > 1 {
            graph.set_captured(0, "scale", scale)?;
        }
        queue.replay(
            &graph,
            (&mut recorded.keys, &mut recorded.order, &mut recorded.sums, &mut recorded.counts),
        )?;
        assert!(
            plain.read(&queue) == crossed.read(&queue)
                && plain.read(&queue) == recorded.read(&queue)
        );
    }
    assert_error!(graph.set_captured(4, "len", 1_usize), InvalidArgument, "is not an `each!`");
    assert_error!(graph.set_captured(9, "scale", 1_u32), InvalidArgument, "the graph has 9");
    Ok(())
}

#[test]
fn a_failure_follows_the_data_through_them() -> Result<()> {
    let queue = Queue::new();
    for len in [1, 100] {
        let mut keys = map!(&queue, (index i in 0..len) { 9 / i })?;
        sort(&queue, &mut keys)?;
        assert_error!(
            filter_map!(&queue, (&key in &keys) { Some(key) })?.wait(),
            KernelFault,
            "9 / i"
        );
        assert_error!(queue.wait(), KernelFault);
    }
    Ok(())
}

#[test]
fn a_refusal_changes_nothing() -> Result<()> {
    let queue = Queue::new();
    let (mut keys, mut short) =
        (queue.upload(&Vec::from_iter((0..300).rev()))?, buffer![&queue; 1_u8; 300]?);
    assert_error!(
        sort_pairs(&queue, &mut keys, &mut short.view_mut(1..)),
        InvalidArgument,
        "300 keys and 299 values"
    );
    assert_error!(argsort(&queue, &keys, &mut short), InvalidArgument, "299", "u8");
    assert_error!(lower_bound(&queue, &keys, &keys, &mut short), InvalidArgument, "300", "u8");
    assert_error!(map!(&queue, (index i in 0..1 << 50) { i }), OutOfMemory);
    assert_error!(filter_map!(&queue, (index i in 0..1 << 50) { Some(i) }), OutOfMemory);
    assert!(read(&queue, &keys).into_iter().eq((0..300).rev()) && read(&queue, &short) == [1; 300]);
    Ok(())
}
