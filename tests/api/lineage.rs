//! A failure that no event has reported follows the data.
#![forbid(unsafe_code)]

use crate::support::*;
use futures::executor::block_on;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

const PARTIAL: [i32; 4] = [5, 0, 6, 0];

/// Leaves `PARTIAL` in four zeros.
fn divide(queue: &Queue, y: &mut impl Destination<i32>) -> Result<Event> {
    let (x, d) = (queue.upload(&[10, 20, 30, 40])?, queue.upload(&[2, 0, 5, 0])?);
    each!(queue, (y in y, &x in &x, &d in &d) { *y = x / d })
}

fn spoiled(queue: &Queue) -> Result<(DeviceBuffer<i32>, Event)> {
    let mut y = buffer![queue; 0; 4]?;
    let event = divide(queue, &mut y)?;
    Ok((y, event))
}

fn fetch(queue: &Queue, source: &impl Source<i32>) -> Result<Vec<i32>> {
    queue.download(source)?.wait()
}

fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join().unwrap())
}

#[test]
fn every_way_to_the_host_gives_the_failure_and_none_settles_it() -> Result<()> {
    for queue in both_orders() {
        let (y, _) = spoiled(&queue)?;
        let (mut host, mut shared) = (queue.alloc_host(4)?.wait()?, queue.alloc_shared(4)?.wait()?);
        queue.copy(&y, &mut host)?.wait()?;
        queue.copy(&y, &mut shared)?;
        let all = Rect::new_2d([0, 0], [2, 2], 2);
        for result in [
            fetch(&queue, &y).map(drop),
            block_on(queue.download(&y.view(..1))?).map(drop),
            queue.download(&y)?.event().wait(),
            queue.read(&y, &mut [0; 4]),
            queue.read_rect(&y, all, &mut [0; 4], all),
            reduce!(&queue, Sum, (&y in &y) { y })?.wait().map(drop),
            host.wait().map(drop),
            shared.wait().map(drop),
            elsewhere(|| fetch(&queue, &y).map(drop)),
        ] {
            assert_error!(
                result,
                KernelFault,
                "lineage.rs:",
                "`x / d`",
                "depends on",
                "`Queue::wait`"
            );
        }
        assert_eq!(host, PARTIAL);
    }
    Ok(())
}

#[test]
fn a_transfer_in_chunks_gives_it_and_clears_it() -> Result<()> {
    let queue = Queue::new();
    let (mut y, mut numbers) = (buffer![&queue; 0; LARGE]?, vec![1; LARGE]);
    divide(&queue, &mut y.view_mut(..4))?;
    assert_error!(queue.read(&y, &mut numbers), KernelFault);
    queue.write(&numbers, &mut y)?;
    queue.read(&y, &mut numbers)
}

#[test]
fn it_passes_through_commands_and_queues_and_spares_the_rest() -> Result<()> {
    let queues = [Queue::new(), Queue::new(), Queue::builder().out_of_order().build()?];
    let clean = buffer![&queues[0]; 1; 4]?;
    let (mut last, event) = spoiled(&queues[0])?;
    let mut beside = buffer![&queues[0]; 0; 4]?;
    for (step, queue) in queues.iter().cycle().take(3000).enumerate() {
        let mut next = buffer![queue; 0; 4]?;
        match step % 4 {
            0 => queue.copy(&last, &mut next),
            1 => {
                each!(queue, (next in &mut next, &last in &last, &one in &clean) { *next = last * one })
            }
            2 => each!(queue, (index i, next in &mut next) { *next += last[i] }),
            _ => queue.copy_rect(
                &last,
                Rect::new_2d([0, 0], [4, 1], 4),
                &mut next,
                Rect::new_2d([0, 0], [4, 1], 4),
            ),
        }?;
        each!(queue, (total in &mut beside, &one in &clean) { *total += one })?;
        last = next;
    }
    assert_error!(fetch(&queues[2], &last), KernelFault, "`x / d`");
    assert_eq!(fetch(&queues[0], &clean)?, [1; 4]);
    assert_eq!(fetch(&queues[0], &beside)?, [3000; 4]);
    assert_error!(event.wait(), KernelFault);
    assert_eq!(elsewhere(|| fetch(&queues[1], &last))?, PARTIAL);
    Ok(())
}

#[test]
fn only_overwriting_all_of_a_buffer_clears_it() -> Result<()> {
    let queue = &Queue::new();
    let (ones, row) = (&buffer![queue; 1; 4]?, Rect::new_2d([0, 0], [4, 1], 4));
    type Change<'a> = &'a dyn Fn(&mut DeviceBuffer<i32>) -> Result<Event>;
    let changes: [(Change<'_>, bool); 14] = [
        (&|y| queue.fill(y, 1), true),
        (&|y| queue.fill(&mut y.view_mut(..).cast::<u8>()?, 1), true),
        (&|y| queue.write(&[1; 4], y), true),
        (&|y| queue.copy(ones, y), true),
        (&|y| queue.write_rect(&[1; 4], row, y, row), true),
        (&|y| each!(queue, (y in y) { *y = 1; *y += *y }), true),
        (&|y| each!(queue, (index i, y in y) { if i < 2 { *y = 1 } else { *y = 2 } }), true),
        (&|y| queue.fill(&mut y.view_mut(1..), 1), false),
        (&|y| each!(queue, (y in &mut y.view_mut(..3)) { *y = 1 }), false),
        (&|y| each!(queue, (y in y) { *y += 1 }), false),
        (&|y| each!(queue, (y in y) { *y = y.signum() }), false),
        (&|y| each!(queue, (y in y) { let old = *y; *y = 1; *y = old }), false),
        (&|y| each!(queue, (index i, y in y) { if i < 2 { *y = 1 } }), false),
        (&|y| each!(queue, (index i, y in y) { for _ in 0..i { *y = 1 } }), false),
    ];
    for (number, (change, clears)) in changes.into_iter().enumerate() {
        let (mut y, _) = spoiled(queue)?;
        change(&mut y)?;
        assert_eq!(fetch(queue, &y).is_ok(), clears, "change {number}");
    }

    let mut host = queue.alloc_host(4)?.wait()?;
    divide(queue, &mut host)?;
    host[0] = 1;
    assert_error!(host.wait(), KernelFault);
    host.copy_from_slice(&[2; 4]);
    assert_eq!(fetch(queue, &host)?, [2; 4]);
    assert_error!(queue.wait(), KernelFault);
    Ok(())
}

#[test]
fn an_overwrite_that_fails_clears_nothing() -> Result<()> {
    let queue = Queue::new();
    let (mut y, first) = spoiled(&queue)?;
    assert_error!(divide(&queue, &mut y)?.wait(), KernelFault);
    assert_error!(fetch(&queue, &y), KernelFault);
    assert_error!(first.wait(), KernelFault);
    assert_eq!(fetch(&queue, &y)?, PARTIAL);
    Ok(())
}

#[test]
fn failures_of_many_queues_in_one_buffer_are_each_accounted_for() -> Result<()> {
    let (queue, zero) = (Queue::new(), 0);
    for skipped in [None, Some(0), Some(50), Some(99)] {
        let mut y = buffer![&queue; 1]?;
        for request in 0..100 {
            let own = Queue::new();
            each!(&own, (y in &mut y) { *y /= zero })?;
            if skipped != Some(request) {
                assert_error!(own.wait(), KernelFault);
            }
        }
        assert_eq!(fetch(&queue, &y).is_ok(), skipped.is_none(), "{skipped:?}");
        assert_error!(elsewhere(|| fetch(&queue, &y)), KernelFault);
    }
    Ok(())
}

#[test]
fn reused_memory_carries_nothing_over() -> Result<()> {
    let queue = private_queue();
    let (y, event) = spoiled(&queue)?;
    let address = oneapi_rs::interop::native::usm_pointer(&y);
    drop(y);
    let next = [(); 3].map(|()| buffer![&queue; 3; 4].unwrap());
    assert!(next.iter().any(|next| oneapi_rs::interop::native::usm_pointer(next) == address));
    for next in &next {
        assert_eq!(reduce!(&queue, Sum, (&x in next) { x })?.wait()?, 12);
    }
    assert_error!(event.wait(), KernelFault);
    Ok(())
}

#[test]
fn queue_wait_settles_it_for_the_calling_thread_alone() -> Result<()> {
    let queue = Queue::new();
    let (y, _) = spoiled(&queue)?;
    elsewhere(|| {
        assert_error!(queue.wait(), KernelFault, "`x / d`");
        assert_eq!(fetch(&queue, &y).unwrap(), PARTIAL);
    });
    elsewhere(|| queue.wait())?;
    assert_error!(fetch(&queue, &y), KernelFault);
    // The submitter still hears of its own command.
    assert_error!(queue.wait(), KernelFault, "`x / d`");
    queue.wait()?;
    let download = queue.download(&y)?;
    assert_eq!(elsewhere(|| download.wait())?, PARTIAL);
    elsewhere(|| {
        assert_error!(fetch(&queue, &y), KernelFault);
        // The cure that the message names works on any thread.
        assert_error!(queue.wait(), KernelFault, "`x / d`");
        assert_eq!(fetch(&queue, &y).unwrap(), PARTIAL);
        queue.wait().unwrap();
    });

    let (later, _) = spoiled(&queue)?;
    assert_error!(fetch(&queue, &later), KernelFault);
    Ok(())
}

#[test]
fn queue_wait_names_every_failure_that_it_settles() -> Result<()> {
    let queue = Queue::new();
    let ((y, _), mut z) = (spoiled(&queue)?, buffer![&queue; 7]?);
    each!(&queue, (z in &mut z) { *z = y[9] })?;
    assert_error!(queue.wait(), KernelFault, "`x / d`", "; also, the kernel at", "`y[9]`");
    assert_eq!(fetch(&queue, &z)?, [7]);
    Ok(())
}

#[test]
fn of_many_failures_in_one_buffer_the_last_unreported_one_still_shows() -> Result<()> {
    let queue = Queue::new();
    for (count, held_back) in [(3, 1), (200, 0), (200, 77), (200, 199)] {
        let mut y = buffer![&queue; 1]?;
        let zero = 0;
        let fault = |_| each!(&queue, (y in &mut y) { *y /= zero });
        let mut events = (0..count).map(fault).collect::<Result<Vec<_>>>()?;
        assert_error!(fetch(&queue, &y), KernelFault);
        let last = events.remove(held_back);
        assert!(events.iter().all(|event| event.wait().is_err()));
        assert_error!(fetch(&queue, &y), KernelFault);
        assert_error!(last.wait(), KernelFault);
        assert_eq!(fetch(&queue, &y)?, [1]);
    }
    queue.wait()
}

#[test]
fn a_replay_passes_it_on_and_a_good_replay_clears_it() -> Result<()> {
    let queue = Queue::new();
    let (mut d, mut y) = (buffer![&queue; 0]?, buffer![&queue; 0]?);
    let graph = Graph::record(&queue, |recorder| {
        let mut scratch = queue.alloc_device(1)?.wait()?;
        each!(recorder, (q in &mut scratch, &d in &d) { *q = 12 / d })?;
        recorder.copy(&scratch, &mut y)
    })?;
    queue.replay(&graph, (&d, &mut y))?;
    assert_error!(fetch(&queue, &y), KernelFault, "`12 / d`");
    queue.fill(&mut d, 4)?;
    queue.replay(&graph, (&d, &mut y))?;
    assert_eq!(fetch(&queue, &y)?, [3]);
    Ok(())
}

#[test]
fn it_passes_through_an_image() -> Result<()> {
    let Some(queue) = image_queue() else { return Ok(()) };
    let (y, _) = spoiled(&queue)?;
    let mut image = queue.upload_image::<oneapi_rs::image::R32Uint, 2>([2, 2], &[0; 4])?;
    queue.copy_buffer_to_image(&y.view(..).cast()?, &mut image, ..)?;
    queue.fill_image(&mut image, [0..2, 0..1], 1)?;
    assert_error!(queue.download_image(&image, ..)?.wait(), KernelFault);
    queue.fill_image(&mut image, .., 1)?;
    assert_eq!(queue.download_image(&image, ..)?.wait()?, [1; 4]);
    Ok(())
}

#[test]
fn a_failure_that_nobody_saw_is_printed_once() -> Result<()> {
    const CASE: &str = "ONEAPI_RS_TEST_CASE";
    if let Ok(case) = std::env::var(CASE) {
        let queue = Queue::new();
        // With no operand that is dropped early, which would keep the command in the pool.
        let (mut y, d) = (buffer![&queue; 1; 4]?, 0);
        let mut fault = || each!(&queue, (x in &mut y) { *x = *x / d + 1 });
        let event = fault()?;
        match case.as_str() {
            "dropped" => {}
            "repeated" => (0..2000).try_for_each(|_| fault().map(drop))?,
            "exit" => std::process::exit(0),
            "one of two waited" => drop(fault()?.wait()),
            "long before exit" => {
                queue.barrier()?.wait()?;
                drop((y, event, queue));
                eprintln!("still running");
            }
            "waited" => drop(event.wait()),
            "downloaded" => drop(fetch(&queue, &y)),
            _ => drop(queue.wait()),
        }
        return Ok(());
    }
    let unseen = ["dropped", "repeated", "exit", "one of two waited", "long before exit"];
    for case in unseen.into_iter().chain(["waited", "downloaded", "queue waited"]) {
        let output = rerun().env(CASE, case).output().unwrap();
        assert_clean(&output);
        let printed = String::from_utf8_lossy(&output.stderr);
        let lines = printed.lines().take_while(|line| *line != "still running");
        let named = lines.filter(|line| line.contains("`*x / d`")).count();
        assert_eq!(named, usize::from(unseen.contains(&case)), "{case}: {printed}");
    }
    Ok(())
}
