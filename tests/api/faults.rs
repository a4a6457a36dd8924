//! Bodies that fault, and where a failed command's error goes.
#![forbid(unsafe_code)]

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

fn divide(queue: &Queue, a: i32, b: i32) -> Result<Event> {
    let mut x = buffer![queue; a]?;
    each!(queue, (x in &mut x) { *x %= b })
}

fn look_up(
    queue: &Queue,
    table: &impl Source<u32>,
    indices: &[usize],
) -> Result<(Result<()>, Vec<u32>)> {
    let (indices, mut out) = (queue.upload(indices)?, buffer![queue; 99; indices.len()]?);
    let event = each!(queue, (out in &mut out, &i in &indices) { *out = table[i] })?;
    Ok((event.wait(), contents(queue, &out)))
}

#[test]
fn an_index_out_of_range_is_an_error_and_reads_nothing() -> Result<()> {
    let queue = Queue::new();
    let table = buffer![&queue; 10, 11, 12]?;
    for wrong in [2, 1 << 32, 1 << 62, usize::MAX] {
        let (result, out) = look_up(&queue, &table.view(..2), &[1, wrong, 0])?;
        assert_error!(result, KernelFault, "faults.rs:", "`table[i]`", "out of range");
        assert_eq!(out, [11, 99, 10]);
    }
    assert_error!(look_up(&queue, &table.view(..0), &[0])?.0, KernelFault);
    look_up(&queue, &table, &[2])?.0?;
    queue.wait()
}

#[test]
fn divisions_and_clamps_fault_exactly_where_rust_panics() -> Result<()> {
    let queue = Queue::new();
    for (a, b) in [(1, 0), (0, 0), (i32::MIN, -1), (i32::MIN, 1), (i32::MAX, -1)] {
        assert_eq!(divide(&queue, a, b)?.wait().is_ok(), a.checked_rem(b).is_some(), "{a} % {b}");
    }
    let mut x = buffer![&queue; 1.0_f32]?;
    for (high, fine) in [(0.0, true), (-1.0, false), (f32::NAN, false)] {
        assert_eq!(each!(&queue, (x in &mut x) { *x = x.clamp(0.0, high) })?.wait().is_ok(), fine);
    }
    Ok(())
}

#[test]
fn a_fault_ends_its_body_and_a_reduction_gives_no_value() -> Result<()> {
    let queue = Queue::new();
    let divisors = buffer![&queue; 1_u64, 0, 1]?;
    // Were the quotient taken as 0, the loop would run for centuries.
    let sum = reduce!(&queue, Sum, (&d in &divisors) { let mut hash = 0; for k in 0..2 / d - 1 { hash = hash * hash + k } hash })?;
    assert_error!(futures::executor::block_on(sum), KernelFault, "`2 / d`", "divisor is zero");
    queue.wait()
}

#[test]
fn queue_wait_reports_the_first_error_that_nobody_saw_and_only_once() -> Result<()> {
    for queue in both_orders() {
        let (table, mut out) = (buffer![&queue; 0_u8]?, buffer![&queue; 0_u8]?);
        let (seen, held) = (divide(&queue, 1, 0)?, divide(&queue, 2, 0)?);
        each!(&queue, (out in &mut out) { *out = table[1] })?;
        // Enough to be retired, and their errors pruned, before anybody looks.
        (0..3000).try_for_each(|_| divide(&queue, 3, 0).map(drop))?;
        assert_error!(seen.wait(), KernelFault);
        assert_error!(seen.wait(), KernelFault);
        let (sender, receiver) = std::sync::mpsc::channel();
        held.on_complete(move |result| sender.send(result).unwrap());
        assert_error!(receiver.recv().unwrap(), KernelFault);
        assert_error!(queue.wait(), KernelFault, "`table[1]`");
        queue.wait()?;
        divide(&queue, 4, 2)?.wait()?;
    }
    Ok(())
}

/// On the CPU device such a kernel is a segmentation fault in the process itself.
#[test]
fn a_fault_on_a_gpu_is_an_error_for_every_waiter() {
    if Device::select("").unwrap().get_backend() != Backend::Cuda {
        return;
    }
    isolated(
        |child| child,
        || {
            let queue = Queue::new();
            let text = "KERNEL(1) void stop(int *out) { *out = 1; __builtin_trap(); }";
            let stop = build(&queue, text).unwrap().get_kernel("stop").unwrap();
            let (mut out, busy) = (buffer![&queue; 0].unwrap(), keep_busy(&queue));
            let event = launch(&queue, 1, &stop, (&mut out,)).unwrap();
            assert_error!(futures::executor::block_on(event.clone()), Runtime);
            assert_error!(event.wait(), Runtime);
            assert_error!(queue.download(&out).and_then(Pending::wait), Runtime);
            drop((stop, busy, out, queue));
        },
    );
}
