//! Waiting, awaiting, callbacks and profiling.
#![forbid(unsafe_code)]

use crate::support::*;
use futures::FutureExt;
use futures::executor::block_on;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;
use std::sync::{Arc, mpsc};
use std::task::{Wake, Waker};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

/// Polls once with a waker that calls `on_wake`, and expects the event to be pending.
fn register(event: &mut Event, on_wake: impl Fn() + Send + Sync + 'static) {
    struct Calls<F>(F);
    impl<F: Fn()> Wake for Calls<F> {
        fn wake(self: Arc<Self>) {
            self.0();
        }
    }
    let waker = Waker::from(Arc::new(Calls(on_wake)));
    assert!(event.poll_unpin(&mut std::task::Context::from_waker(&waker)).is_pending());
}

#[tokio::test(flavor = "multi_thread")]
async fn buffers_cross_await_inside_tokio_spawn() -> Result<()> {
    let queue = Queue::new();
    let tasks: Vec<_> = (0..8_u32)
        .map(|task| {
            let queue = queue.clone();
            tokio::spawn(async move {
                let mut device = queue.alloc_device::<u32>(LARGE / 8).unwrap().await.unwrap();
                let mut host = queue.alloc_host::<u32>(2).unwrap().await.unwrap();
                queue.fill(&mut device, task).unwrap().await.unwrap();
                queue.copy(&device.view(..2), &mut host).unwrap().await.unwrap();
                host
            })
        })
        .collect();
    for (task, handle) in (0..).zip(tasks) {
        assert_eq!(handle.await.unwrap()[..], [task; 2]);
    }
    Ok(())
}

#[tokio::test]
async fn a_cancelled_wait_can_be_taken_up_again() -> Result<()> {
    let queue = Queue::new();
    let buffer = queue.upload(&[1, 2, 3])?;
    keep_busy(&queue);
    let (abandoned, mut kept) = (queue.download(&buffer)?, queue.download(&buffer)?);
    tokio::select! {
        _ = abandoned => panic!("the queue was not busy"),
        _ = &mut kept => panic!("the queue was not busy"),
        () = tokio::time::sleep(Duration::from_millis(1)) => {}
    }
    assert_eq!((&mut kept).await?, [1, 2, 3]);
    assert_error!(kept.await, InvalidArgument, "already given");
    Ok(())
}

#[test]
fn cancelling_frees_the_waker_at_once() {
    let queue = Queue::new();
    let (mut event, token) = (keep_busy(&queue), Arc::new(()));
    let held = token.clone();
    register(&mut event, move || _ = &held);
    assert_eq!(Arc::strong_count(&token), 2);
    drop(event);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn every_clone_is_woken_though_another_waker_panics() {
    let mut clones = vec![keep_busy(&Queue::new()); 4];
    register(&mut clones[0], || panic!("a waker that panics on purpose"));
    let (sender, receiver) = mpsc::channel();
    for clone in &mut clones[1..] {
        let sender = sender.clone();
        register(clone, move || sender.send(()).unwrap());
    }
    for clone in &mut clones[1..] {
        receiver.recv_timeout(PATIENCE).unwrap();
        assert!(matches!(clone.now_or_never(), Some(Ok(()))));
    }
}

#[test]
fn a_finished_event_wakes_while_another_queue_is_busy() {
    isolated(
        |child| child,
        || {
            // On two cores the CPU driver has one worker, which an in-order queue never lets go of.
            let [idle, busy] = both_orders();
            let mut buffer = idle.alloc_device::<u32>(LARGE).unwrap().wait().unwrap();
            let mut slow = keep_busy(&busy);
            register(&mut slow, || ());
            block_on(idle.fill(&mut buffer, 0).unwrap()).unwrap();
            assert_ne!(slow.status().unwrap(), EventStatus::Complete);
        },
    );
}

#[test]
fn ten_thousand_awaited_events_take_linear_time_and_leak_nothing() {
    /// The processor time used so far, in clock ticks. Unlike the wall clock, it does not count
    /// what other tests are doing.
    fn ticks() -> usize {
        let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
        stat.rsplit(')')
            .next()
            .unwrap()
            .split_whitespace()
            .skip(11)
            .take(2)
            .map(|n| n.parse::<usize>().unwrap())
            .sum()
    }
    isolated(
        |child| child,
        || {
            let queue = Queue::new();
            let mut buffer = queue.alloc_device::<u8>(1 << 18).unwrap().wait().unwrap();
            let mut round = |events: usize| {
                let start = ticks();
                // Each is polled as it is submitted, so that most go through the waking thread.
                let fills = (0..events).map(|i| queue.fill(&mut buffer, i as u8).unwrap());
                let polled = fills.inspect(|event| drop(event.clone().now_or_never()));
                assert_eq!(block_on(futures::future::try_join_all(polled)).unwrap().len(), events);
                ticks() - start
            };
            round(10_000);
            round(10_000);
            let (threads, memory) = (process_status("Threads"), process_status("VmRSS"));
            let in_parts: usize = (0..10).map(|_| round(1_000)).sum();
            let at_once = (0..8).map(|_| round(10_000)).min().unwrap();
            // Quadratic time would make the ratio 10.
            assert!(at_once <= 4 * in_parts + 5, "{at_once} ticks against {in_parts}");
            assert!(process_status("Threads") <= threads + 1);
            // An event that leaked would hold over 500 bytes: 45 MB in all.
            let grown = process_status("VmRSS").saturating_sub(memory);
            assert!(grown < 12 * 1024, "memory grew by {grown} KiB");
        },
    );
}

#[test]
fn a_queue_takes_one_helper_however_its_awaits_follow_each_other() {
    isolated(
        |child| child,
        || {
            let queue = Queue::new();
            let mut buffer = queue.alloc_device::<u8>(1 << 20).unwrap().wait().unwrap();
            for i in 0..5_000 {
                block_on(queue.fill(&mut buffer, i as u8).unwrap()).unwrap();
            }
            let threads = std::fs::read_dir("/proc/self/task").unwrap();
            let names = threads.flat_map(|id| std::fs::read_to_string(id?.path().join("comm")));
            let helpers = names.filter(|name| name.trim() == "oneapi-rs-help").count();
            assert!(helpers <= 1, "{helpers} helpers");
        },
    );
}

#[test]
fn callbacks_run_once_after_completion_and_may_use_the_queue() -> Result<()> {
    let queue = Queue::new();
    let mut buffer = queue.alloc_device::<u32>(LARGE)?.wait()?;
    let event = queue.fill(&mut buffer, 5)?;
    let (sender, receiver) = mpsc::channel();
    let (seen, late) = (event.clone(), sender.clone());
    event.on_complete(|_| panic!("a callback that panics on purpose"));
    event.on_complete(move |result| {
        assert!(result.is_ok() && seen.status().unwrap() == EventStatus::Complete);
        sender.send(block_on(queue.download(&buffer).unwrap()).unwrap()[LARGE - 1]).unwrap();
    });
    assert_eq!(receiver.recv_timeout(PATIENCE), Ok(5));
    event.on_complete(move |_| late.send(6).unwrap());
    assert_eq!(receiver.iter().collect::<Vec<_>>(), [6]);
    Ok(())
}

#[test]
fn profiling_times_are_ordered_and_need_a_profiling_queue() -> Result<()> {
    let queue = Queue::builder().profiling().build()?;
    let mut buffer = queue.alloc_device::<u32>(LARGE)?.wait()?;
    let start = std::time::Instant::now();
    let events = [queue.fill(&mut buffer, 1)?, queue.fill(&mut buffer, 0)?];
    let (first, second) = (events[0].get_profiling_info()?, events[1].get_profiling_info()?);
    assert!(
        first.submit <= first.start && first.start < first.end && first.end <= second.start,
        "{first:?} {second:?}"
    );
    assert!(first.duration() + second.duration() <= start.elapsed());
    assert!(queue.barrier()?.get_profiling_info()?.end >= second.end);
    assert_error!(Queue::new().barrier()?.get_profiling_info(), InvalidArgument, "profiling()");
    Ok(())
}

#[test]
fn a_queue_bounds_its_commands_in_flight() -> Result<()> {
    for queue in both_orders() {
        let mut buffer = queue.upload(&[0_u8])?;
        let slow = keep_busy(&Queue::new());
        for _ in 0..1100 {
            queue.after(&[&slow]).fill(&mut buffer, 1)?;
        }
        assert_eq!(slow.status()?, EventStatus::Complete);
    }
    Ok(())
}

#[test]
fn a_queue_bounds_the_host_memory_that_it_sets_aside() -> Result<()> {
    let (queue, data) = (Queue::new(), vec![1_u8; 4 << 20]);
    let (mut buffer, rect) = (queue.upload(&data)?, Rect::new_2d([0, 0], [2048, 2048], 2048));
    for as_rect in [false, true] {
        let slow = keep_busy(&Queue::new());
        let behind = queue.after(&[&slow]);
        for _ in 0..18 {
            if as_rect {
                behind.write_rect(&data, rect, &mut buffer, rect)
            } else {
                behind.write(&data, &mut buffer)
            }?;
        }
        assert_eq!(slow.status()?, EventStatus::Complete);
    }
    Ok(())
}
