//! The pool of dropped memory.
#![forbid(unsafe_code)]

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

const MIB: usize = 1 << 20;

#[test]
fn reused_memory_reads_zero() -> Result<()> {
    let queue = private_queue();
    let mut first = queue.alloc_host::<u8>(MIB)?.wait()?;
    first.fill(0xff);
    let address = first.as_ptr();
    drop(first);
    let second = queue.alloc_host::<u32>(MIB / 4)?.wait()?;
    assert_eq!(second.as_ptr().cast(), address);
    assert!(second.iter().all(|x| *x == 0));
    Ok(())
}

#[test]
fn the_pool_keeps_to_its_limit_and_can_be_trimmed() -> Result<()> {
    let queue = private_queue();
    let context = queue.get_context();
    context.set_pool_limit(5 * MIB);
    assert_eq!(context.pool_limit(), 5 * MIB);
    let sizes = [1, 2, 3, 8].map(|size| {
        drop(queue.alloc_device::<u8>(size * MIB).unwrap());
        context.pool_size() / MIB
    });
    // The oldest makes room, and a block above the limit displaces nothing.
    assert_eq!(sizes, [1, 3, 5, 5]);
    context.trim_pool();
    assert_eq!(context.pool_size(), 0);
    Ok(())
}

#[test]
fn the_pool_is_trimmed_before_memory_is_called_exhausted() -> Result<()> {
    let queue = private_queue();
    drop(queue.alloc_device::<u8>(MIB)?);
    assert_eq!(queue.get_context().pool_size(), MIB);
    assert_error!(queue.alloc_host::<u8>(1 << 50), OutOfMemory);
    assert_eq!(queue.get_context().pool_size(), 0);
    Ok(())
}

#[test]
fn dropping_a_busy_buffer_does_not_wait_even_without_a_pool() -> Result<()> {
    let queue = private_queue();
    queue.get_context().set_pool_limit(0);
    let mut buffer = queue.alloc_device::<u8>(MIB)?.wait()?;
    keep_busy(&queue);
    let event = queue.fill(&mut buffer, 1)?;
    drop(buffer);
    assert_ne!(event.status()?, EventStatus::Complete);
    queue.wait()
}

#[test]
fn evicted_memory_and_dropped_contexts_go_back_to_the_system() {
    isolated(
        |child| child,
        || {
            let round = |limit| {
                let queue = private_queue();
                queue.get_context().set_pool_limit(limit);
                drop(queue.alloc_host::<u8>(256 * MIB).unwrap().wait().unwrap());
            };
            let keeps_the_driver_loaded = Queue::new();
            keeps_the_driver_loaded.upload(&[0]).unwrap();
            let before = process_status("VmRSS");
            [0, usize::MAX, 0, usize::MAX].into_iter().for_each(round);
            assert_memory_returns_to(before);
        },
    );
}

#[test]
fn dropped_downloads_let_their_vectors_go_without_a_wait() {
    isolated(
        |child| child,
        || {
            let queue = Queue::new();
            queue.get_context().set_pool_limit(0);
            let buffer = queue.alloc_device::<u8>(40 * MIB).unwrap().wait().unwrap();
            let before = process_status("VmRSS");
            (0..10).for_each(|_| drop(queue.download(&buffer).unwrap()));
            let end = queue.barrier().unwrap();
            while end.status().unwrap() != EventStatus::Complete {}
            assert_memory_returns_to(before);
        },
    );
}

/// Waits until the process holds less than 200 MiB more than `before`, which is in KiB.
fn assert_memory_returns_to(before: usize) {
    let freed = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        process_status("VmRSS") < before + 200 * 1024
    });
    assert!(freed, "{before} KiB grew to {}", process_status("VmRSS"));
}
