//! An item that faults writes nothing more, and its group stops at the next collective call.

use crate::{assert_error, read};
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

/// Runs a body in three groups of 64, where `table[i]` is out of range for item 70 alone. Gives how far
/// that item, the others of its group, and the other groups came.
macro_rules! progress {
    (|$g:ident, $x:ident, $fault:ident| $body:block) => {{
        let queue = Queue::new();
        let table = queue.upload(&Vec::from_iter((0..192).map(|i| if i == 70 { 1000 } else { 0_usize })))?;
        let mut out = buffer![&queue; 0_usize; 192]?;
        let event = each!(&queue, (index item, group $g of 64, $x in &mut out) {
            let $fault = || table[table[item]];
            $body
        })?;
        assert_error!(event.wait(), KernelFault, "table[table[item]]", "item 70");
        let out = read(&queue, &out);
        let stage = |i: usize| out[if i == 70 { 70 } else if i / 64 == 1 { 64 } else { 0 }];
        assert_eq!(out, Vec::from_iter((0..192).map(stage)));
        [out[70], out[64], out[0]]
    }};
}

#[test]
fn the_group_stops_at_the_next_call_and_no_sooner() -> Result<()> {
    assert_eq!(
        progress!(|g, x, fault| {
            *x = 1;
            *x = 2 + fault();
            g.barrier();
            *x = 3
        }),
        [1, 2, 3]
    );
    assert_eq!(
        progress!(|g, x, fault| {
            *x = g.sum(1);
            *x = 2 + fault();
            *x += 1
        }),
        [64, 3, 3]
    );
    assert_eq!(
        progress!(|g, x, fault| {
            *x = 1;
            *x = g.share(fault() + 2)[5]
        }),
        [1, 1, 2]
    );
    assert_eq!(
        progress!(|g, x, fault| {
            let a = g.share(4);
            *x = 1;
            *x = g.share(fault())[0] + a[0]
        }),
        [1, 1, 4]
    );
    Ok(())
}

#[test]
fn a_dead_item_follows_its_group_through_branches_and_loops() -> Result<()> {
    let (yes, no) = (true, false);
    assert_eq!(
        progress!(|g, x, fault| {
            *x = 1 + fault();
            if no {
                g.barrier()
            }
            *x = 2;
            g.barrier();
            *x = 3
        }),
        [0, 2, 3]
    );
    assert_eq!(
        progress!(|g, x, fault| {
            *x = 1 + fault();
            if yes {
                *x = 2;
                g.barrier()
            }
            *x = 3
        }),
        [0, 2, 3]
    );
    let rounds = 5;
    assert_eq!(
        progress!(|g, x, fault| {
            fault();
            for _ in 0..rounds {
                *x += 1;
                g.barrier()
            }
        }),
        [0, 1, 5]
    );
    assert_eq!(
        progress!(|g, x, fault| {
            for k in 0..rounds {
                g.barrier();
                if k == 4 {
                    fault();
                }
                *x += 1
            }
            *x += 10
        }),
        [4, 15, 15]
    );
    let count = progress!(|g, x, fault| {
        let mut left = rounds;
        while left > 0 {
            if left % 2 == 0 {
                g.barrier();
                fault();
            }
            (left, *x) = (left - 1, *x + 1);
        }
    });
    assert_eq!(count, [1, 3, 5]);
    Ok(())
}

#[test]
fn no_made_up_value_keeps_a_loop_running() -> Result<()> {
    assert_eq!(
        progress!(|g, x, fault| {
            while g.min(1 + fault()) == 0 {}
            *x = 1
        }),
        [0, 0, 1]
    );
    assert_eq!(
        progress!(|g, x, fault| {
            let all = g.share(1 + fault());
            while all[6] == 0 {}
            *x = 1
        }),
        [0, 0, 1]
    );
    Ok(())
}

#[test]
fn a_whole_group_can_fault_and_so_can_its_closures() -> Result<()> {
    let queue = Queue::new();
    let (table, mut out) = (buffer![&queue; 1_u32, 2]?, buffer![&queue; 0_u32; 96]?);
    let mut check = |launch: &dyn Fn(&mut DeviceBuffer<u32>) -> Result<Event>, blamed: &str| {
        queue.fill(&mut out, 0)?;
        assert_error!(launch(&mut out)?.wait(), KernelFault, blamed);
        let out = read(&queue, &out);
        assert!(out[..64].iter().all(|x| *x > 0) && out[64..] == [0; 32], "{out:?}");
        Ok::<_, Error>(())
    };
    check(
        &|out| each!(&queue, (group g of 32, x in out) { let n = table[g.index()]; loop { if n > 0 { break } g.barrier() } *x = n }),
        "table[g.index()]",
    )?;
    check(
        &|out| each!(&queue, (group g of 32, x in out) { *x = g.tile(70, |k| table[g.index() * (k / 69)])[0] }),
        "table[g.index() * (k / 69)]",
    )?;
    check(
        &|out| each!(&queue, (group g of 32, x in out) { *x = g.reduce(1, |a, b| a + b * table[g.index()]) }),
        "table[g.index()]",
    )?;
    check(
        &|out| each!(&queue, (group g of 32, x in out) { *x = g.broadcast(1, 30 + g.index()) }),
        "no such item",
    )
}

#[test]
fn an_extra_item_is_named_by_its_position() -> Result<()> {
    let queue = Queue::new();
    let event = each!(&queue, (index [y, x] in [3, 3], group g of [2, 2]) { assert!((y, x) != (2, 3)); g.barrier() })?;
    assert_error!(event.wait(), KernelFault, "item [2, 3]");
    Ok(())
}

#[test]
fn a_graph_checks_new_captures() -> Result<()> {
    let (queue, shift) = (Queue::new(), 0_usize);
    let (table, mut out) = (buffer![&queue; 1_u32; 512]?, buffer![&queue; 0_u32; 512]?);
    let mut graph = Graph::record(
        &queue,
        |recorder| each!(recorder, (index i, group g of 256, x in &mut out) { *x += g.sum(table[i + shift]) }),
    )?;
    queue.replay(&graph, (&table, &mut out))?;
    graph.set_captured(0, "shift", 1_usize)?;
    assert_error!(queue.replay(&graph, (&table, &mut out))?.wait(), KernelFault, "item 511");
    assert_eq!(read(&queue, &out)[255..257], [512, 256]);
    Ok(())
}

#[test]
fn a_fault_of_an_extra_item_says_so() -> Result<()> {
    let queue = Queue::new();
    let rows = buffer![&queue; 1_u32; 7]?;
    let event = each!(&queue, (group g of 4, row in rows.rows(1)) { g.sum(row[0].ilog2()); })?;
    assert_error!(event.wait(), KernelFault, "item 7, which is past the shape");
    let event = each!(&queue, (group g of 4, index i in 0..7) { g.sum(i.ilog2()); })?;
    assert_error!(event.wait(), KernelFault, "not positive (item 0, at");
    Ok(())
}
