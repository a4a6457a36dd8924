//! The forms that can be awaited, of calls that would block.
#![forbid(unsafe_code)]

use crate::support::*;
use futures::FutureExt;
use futures::executor::block_on;
use futures::future::{try_join, try_join_all};
use oneapi_rs::prelude::*;
use oneapi_rs::{Result, algorithm, filter_map, map};
use std::pin::pin;
use std::sync::Arc;

#[tokio::test]
async fn a_body_is_built_while_its_task_is_pending_and_runs_once() -> Result<()> {
    let queue = private_queue();
    let (mut x, mut y) = (queue.upload(&[1_u32; 4])?, queue.upload(&[2_u32; 4])?);
    let add = |queue: &Queue, x: &mut DeviceBuffer<u32>| each!(queue, (x in x) { *x += 10 });
    // Given up while its build runs.
    assert!(queue.when_ready(|queue| add(queue, &mut x)).now_or_never().is_none());
    try_join(
        queue.when_ready(|queue| add(queue, &mut x)),
        queue.when_ready(|queue| add(queue, &mut y)),
    )
    .await?;
    assert_eq!([contents(&queue, &x), contents(&queue, &y)], [[11; 4], [12; 4]]);
    // Now there is nothing to await.
    queue.when_ready(|queue| add(queue, &mut x)).now_or_never().unwrap()?.await?;
    assert_eq!(contents(&queue, &x), [21; 4]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_closure_is_repeated_only_while_it_has_written_nothing_older() -> Result<()> {
    let queue = private_queue();
    let work = async move {
        let (mut total, mut calls) = (queue.upload(&[100_u32])?, Vec::new());
        let submit = |queue: &Queue| {
            calls.push(0);
            let squares = map!(queue, (&x in &queue.upload(&[1_u32, 2, 3])?) { x * x })?;
            *calls.last_mut().unwrap() = 1;
            // An error that is ignored must not let a later command run.
            _ = each!(queue, (total in &mut total) { *total += squares[2] });
            queue.copy(&squares.view(..0), &mut total.view_mut(..0))?;
            *calls.last_mut().unwrap() = 2;
            each!(queue, (total in &mut total) { *total *= 2 })
        };
        queue.when_ready(submit).await?.await?;
        assert_eq!(contents(&queue, &total), [218]);
        calls.dedup_by(|later, earlier| later == earlier && *later < 2);
        assert_eq!(calls, [0, 1, 2]);
        Ok(())
    };
    tokio::spawn(work).await.unwrap()
}

#[test]
fn a_closure_may_use_another_handle_and_is_told_of_a_failed_build() -> Result<()> {
    let queue = private_queue();
    let (other, mut x) = (queue.named("other"), queue.upload(&[1_u32])?);
    let add = |queue: &Queue, x: &mut DeviceBuffer<u32>| each!(queue, (x in x) { *x += 1 });
    add(&queue, &mut x)?;
    let sum = block_on(queue.when_ready(|queue| {
        let too_large = reduce!(queue, Sum, (group _g of 65_536, &x in &x) { x });
        if !matches!(too_large, Err(Error::InvalidRange { .. })) {
            return too_large;
        }
        add(&other, &mut x)?;
        reduce!(queue, Sum, (&x in &x) { x })
    }))?;
    assert_eq!(sum.wait()?, 3);
    Ok(())
}

#[test]
fn a_fault_of_a_call_that_was_repeated_is_reported_once() -> Result<()> {
    let (queue, zero) = (private_queue(), 0);
    let (faulty, _) = block_on(queue.when_ready(|queue| {
        let mut own = queue.upload(&[1])?;
        Ok((
            each!(queue, (x in &mut own) { *x /= zero })?,
            each!(queue, (x in &mut own) { *x = 1 })?,
        ))
    }))?;
    assert_error!(faulty.wait(), KernelFault);
    queue.wait()
}

#[test]
fn algorithms_graphs_and_refusals_can_be_awaited() -> Result<()> {
    let queue = private_queue();
    let mut keys = queue.upload(&[3_u32, 1, 2])?;
    block_on(async {
        let graph = queue
            .when_ready(|queue| {
                Graph::record(queue, |recorder| algorithm::sort(recorder, &mut keys))
            })
            .await?;
        queue.replay(&graph, (&mut keys,))?;
        let odd = queue.when_ready(
            |queue| filter_map!(queue, (&key in &keys) { (key % 2 == 1).then_some(key) }),
        );
        assert_eq!(contents(&queue, &odd.await?.await?), [1, 3]);
        let huge = queue
            .when_ready(|queue| each!(queue, (group _g of 65_536, key in &mut keys) { *key = 0 }));
        assert!(huge.await.unwrap_err().to_string().contains("65536"));
        Ok(())
    })
}

#[test]
fn bundles_are_built_side_by_side_and_a_mistake_is_the_futures_error() -> Result<()> {
    let queue = Queue::new();
    let text = format!("{PRELUDE}KERNEL(1) void put(int *out) {{ *out = VALUE; }}");
    let source = queue.get_context().create_kernel_bundle_from_source(&text)?;
    let [one, two, wrong] =
        ["1", "2", "nonsense"].map(|value| source.clone().define("VALUE", value).build_async());
    drop(source);
    assert_error!(block_on(wrong), Build, "nonsense");
    let mut out = queue.upload(&[0])?;
    for (value, bundle) in (1..).zip(block_on(try_join_all([one, two]))?) {
        launch(&queue, 1, &bundle.get_kernel("put")?, (&mut out,))?;
        assert_eq!(contents(&queue, &out), [value]);
    }
    Ok(())
}

#[test]
fn work_in_the_background_runs_at_once_and_a_panic_is_an_error() -> Result<()> {
    let (queue, meeting) = (Queue::new(), Arc::new(std::sync::Barrier::new(4)));
    let start = |number| {
        let meeting = meeting.clone();
        queue.in_background(move |queue| {
            meeting.wait();
            queue.download(&queue.upload(&[number])?)?.wait()
        })
    };
    let all = [1, 2, 3].map(start);
    // Nothing has polled them yet.
    meeting.wait();
    assert_eq!(block_on(try_join_all(all))?, [[1], [2], [3]]);
    assert_error!(
        block_on(queue.in_background(|_| -> Result<()> { panic!("on purpose") })),
        Runtime,
        "panicked"
    );
    Ok(())
}

#[test]
fn a_full_queue_is_awaited_and_loses_no_command() -> Result<()> {
    for queue in both_orders() {
        let mut count = queue.upload(&[0_u32])?;
        let mut add = |queue: &Queue| each!(queue, (count in &mut count) { *count += 1 });
        add(&queue)?.wait()?;
        // On another queue, since each of its commands that ended would make room on this one.
        let other = Queue::new();
        let mut busy = keep_busy(&other);
        let (mut behind, mut added) = (queue.after(&[&busy]), 1);
        while behind.ready().now_or_never().is_some() {
            // NVIDIA's driver can hold up a launch until then, for reasons of its own.
            if busy.status()? == EventStatus::Complete {
                busy = keep_busy(&other);
                behind = queue.after(&[&busy]);
            }
            added += add(&behind).map(|_| 1)?;
            assert!(added < 20_000, "the queue never filled");
        }
        block_on(async {
            behind.ready().await;
            for _ in 0..2000 {
                behind.when_ready(&mut add).await?;
            }
            Ok::<_, Error>(())
        })?;
        assert_eq!(contents(&queue, &count), [added + 2000]);
    }
    Ok(())
}

#[test]
fn a_loop_of_calls_that_are_ready_lets_other_tasks_run() {
    let queue = Queue::new();
    let calls = async {
        for _ in 0..100 {
            queue.when_ready(|_| Ok(())).await.unwrap();
        }
    };
    assert!(calls.now_or_never().is_none());
}

#[test]
fn large_transfers_are_pending_behind_other_work_and_can_be_dropped() {
    // Alone, since another test that frees memory can hold a GPU's driver up.
    isolated(|child| child, || large_transfers().unwrap());
}

fn large_transfers() -> Result<()> {
    let (queue, data) = (Queue::new(), Arc::<[u32]>::from(counting(LARGE)));
    let mut written = queue.alloc_filled(LARGE + 1, 7_u32)?;
    let busy = keep_busy(&queue);
    let uploaded = {
        let mut upload = pin!(queue.upload_async(data.clone()));
        assert!(upload.as_mut().now_or_never().is_none());
        assert!(
            queue.write_async(vec![9; LARGE], &mut written.view_mut(1..)).now_or_never().is_none()
        );
        assert!(queue.download_async(&written).now_or_never().is_none());
        assert_ne!(busy.status()?, EventStatus::Complete);
        block_on(upload)?
    };
    assert!(contents(&queue, &uploaded) == *data);
    let found = contents(&queue, &written.view(1..));
    assert!(found == vec![7; LARGE] || found == vec![9; LARGE]);

    block_on(queue.write_async(data.clone(), &mut written.view_mut(1..)))?;
    assert!(contents(&queue, &written) == [&[7], &*data].concat());
    assert_error!(block_on(queue.write_async(data, &mut written)), LengthMismatch);
    assert_error!(
        block_on(private_queue().write_async([1], &mut written.view_mut(..1))),
        WrongContext
    );
    assert!(block_on(queue.upload_async(Vec::<u8>::new()))?.is_empty());
    Ok(())
}

#[tokio::test]
async fn an_awaited_download_can_be_dropped_and_gives_the_data_or_its_failure() -> Result<()> {
    let (queue, data) = (private_queue(), counting(LARGE));
    let mut buffer = queue.upload(&data)?;
    keep_busy(&queue);
    assert!(queue.download_async(&buffer).now_or_never().is_none());
    for len in [0, 3, LARGE - 1] {
        assert!(queue.download_async(&buffer.view(1..=len)).await? == data[1..=len]);
    }
    assert_error!(private_queue().download_async(&buffer).await, WrongContext);
    let faulty = each!(&queue, (x in &mut buffer.view_mut(..1)) { *x /= *x - 1 })?;
    assert_error!(queue.download_async(&buffer).await, KernelFault);
    assert_error!(faulty.await, KernelFault);
    let task = tokio::spawn(async move { queue.download_async(&buffer).await });
    assert!(task.await.unwrap()?[1..] == data[1..]);
    Ok(())
}
