//! Long runs, each in a process of its own. `cargo test --release --test api soak -- --ignored`

use crate::support::*;
use futures::executor::block_on;
use oneapi_rs::prelude::*;

/// Runs `work` a tenth of `count` times to warm up, and then `count` times.
fn assert_flat(count: usize, mut work: impl FnMut()) {
    let mut measure = |count| {
        (0..count).for_each(|_| work());
        ["VmRSS", "Threads"].map(process_status)
    };
    let ([memory, threads], [memory_after, threads_after]) = (measure(count / 10), measure(count));
    eprintln!("{memory} KiB and {threads} threads became {memory_after} and {threads_after}");
    // One leaked event for each round would hold 50 MB or more.
    assert!(memory_after < memory + 8 * 1024 && threads_after <= threads);
}

#[test]
#[ignore = "takes half a minute"]
fn a_million_launches_keep_memory_and_threads_flat() {
    isolated(
        |child| child,
        || {
            for queue in both_orders() {
                let mut total = buffer![&queue; 0_usize].unwrap();
                assert_flat(1_000_000, || {
                    drop(each!(&queue, (x in &mut total) { *x += 1 }).unwrap())
                });
                assert_eq!(contents(&queue, &total), [1_100_000]);
            }
        },
    );
}

#[test]
#[ignore = "takes ten seconds"]
fn failures_that_nobody_asks_for_keep_memory_flat() {
    isolated(
        |child| child,
        || {
            let (queue, zero) = (Queue::new(), 0);
            let mut x = buffer![&queue; 1].unwrap();
            assert_flat(300_000, || drop(each!(&queue, (x in &mut x) { *x /= zero }).unwrap()));
            assert_error!(queue.download(&x).unwrap().wait(), KernelFault, "divisor is zero");
        },
    );
}

#[test]
#[ignore = "takes half a minute"]
fn a_hundred_thousand_awaits_keep_memory_and_threads_flat() {
    isolated(
        |child| child,
        || {
            let (queue, mut round) = (Queue::new(), 0_u8);
            let mut buffer = queue.alloc_device::<u8>(1 << 20).unwrap().wait().unwrap();
            // Starts the waking thread, which a fast device might need only later.
            block_on(keep_busy(&queue)).unwrap();
            // On a CPU the fill outlasts a first poll, so that thread does the waking.
            assert_flat(100_000, || {
                round = round.wrapping_add(1);
                queue.fill(&mut buffer, round).unwrap();
                assert_eq!(block_on(queue.download(&buffer.view(..1)).unwrap()).unwrap(), [round]);
            });
        },
    );
}
