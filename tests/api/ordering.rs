//! The one rule: commands and the host wait for what they conflict with.
#![forbid(unsafe_code)]

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

fn pair(queue: &Queue) -> Result<(Vec<u32>, DeviceBuffer<u32>, HostBuffer<u32>)> {
    let data = counting(LARGE);
    let (device, host) = (queue.upload(&data)?, queue.alloc_host(LARGE)?.wait()?);
    Ok((data, device, host))
}

#[test]
fn reading_a_host_buffer_waits_for_the_copy_into_it() -> Result<()> {
    for queue in both_orders() {
        let (data, device, mut host) = pair(&queue)?;
        queue.copy(&device, &mut host)?;
        assert_eq!(host[LARGE - 1], LARGE as u32);
        assert!(host[..] == data);
    }
    Ok(())
}

#[test]
fn writing_a_host_buffer_waits_for_the_copy_out_of_it() -> Result<()> {
    for queue in both_orders() {
        let (_, mut device, mut host) = pair(&queue)?;
        host.fill(7);
        queue.copy(&host, &mut device)?;
        host[LARGE - 1] = 9;
        assert!(contents(&queue, &device).iter().all(|x| *x == 7));
    }
    Ok(())
}

#[test]
fn writing_a_shared_buffer_waits_for_the_copy_into_it() -> Result<()> {
    let queue = Queue::new();
    let device = queue.upload(&counting(LARGE))?;
    let mut shared = queue.alloc_shared(LARGE)?.wait()?;
    queue.copy(&device, &mut shared)?;
    shared[LARGE - 1] = 0;
    queue.wait()?;
    assert_eq!(shared[LARGE - 2..], [LARGE as u32 - 1, 0]);
    Ok(())
}

#[test]
fn forgetting_events_and_pending_values_changes_nothing() -> Result<()> {
    let queue = Queue::new();
    let (data, device, mut host) = pair(&queue)?;
    std::mem::forget(queue.download(&device)?);
    drop(queue.download(&device)?);
    std::mem::forget(queue.copy(&device, &mut host)?);
    assert_eq!(host[LARGE - 1], LARGE as u32);
    assert!(host[..] == data);
    Ok(())
}

#[test]
fn a_dropped_source_is_not_reused_until_its_copy_ends() -> Result<()> {
    let first = private_queue();
    let second = Queue::builder().context(&first.get_context()).build()?;
    let (data, device, mut host) = pair(&first)?;
    first.copy(&device, &mut host)?;
    drop(device);
    let _zeroed = second.alloc_device::<u32>(LARGE)?.wait()?;
    assert!(host[..] == data);
    Ok(())
}

#[test]
fn a_dropped_destination_is_not_written_into_its_successor() -> Result<()> {
    let first = private_queue();
    let second = Queue::builder().context(&first.get_context()).build()?;
    for successor_queue in [&first, &second] {
        let (_, device, mut host) = pair(&first)?;
        for _ in 0..4 {
            first.copy(&device, &mut host)?;
        }
        drop(host);
        let successor = successor_queue.alloc_host::<u32>(LARGE)?.wait()?;
        first.wait()?;
        assert!(successor.iter().all(|x| *x == 0));
    }
    Ok(())
}

#[test]
fn dropping_everything_leaves_the_command_running() -> Result<()> {
    let queue = private_queue();
    queue.get_context().set_pool_limit(0);
    let data = counting(LARGE);
    let pending = queue.download(&queue.upload(&data)?)?;
    drop(queue);
    assert!(pending.wait()? == data);
    Ok(())
}

#[test]
fn a_second_queue_sees_writes_and_waits_for_reads() -> Result<()> {
    let [first, second] = both_orders();
    let (data, mut device, mut host) = pair(&first)?;
    let mut middle = first.alloc_like(&device)?.wait()?;
    first.copy(&device, &mut middle)?;
    second.fill(&mut device.view_mut(LARGE - 1..), 0)?;
    second.copy(&middle, &mut host)?;
    first.fill(&mut middle.view_mut(LARGE - 1..), 0)?;
    assert!(host[..] == data);
    Ok(())
}

#[test]
fn an_empty_write_on_another_queue_does_not_hide_an_earlier_one() -> Result<()> {
    let first = Queue::new();
    for second in both_orders() {
        let (_, device, mut host) = pair(&first)?;
        first.copy(&device, &mut host)?;
        second.fill(&mut host.view_mut(..0), 0)?;
        assert_eq!(host[LARGE - 1], LARGE as u32);
    }
    Ok(())
}

#[test]
fn a_write_waits_for_every_unordered_read() -> Result<()> {
    let queue = Queue::builder().out_of_order().build()?;
    let data = counting(LARGE / 8);
    let mut device = queue.upload(&data)?;
    let reads = (0..20).map(|_| queue.download(&device)).collect::<Result<Vec<_>>>()?;
    queue.fill(&mut device, 0)?;
    for read in reads {
        assert!(read.wait()? == data);
    }
    Ok(())
}

#[test]
fn threads_copying_between_shared_buffers_do_not_deadlock() -> Result<()> {
    let queues = both_orders();
    let (mut a, mut b) =
        (queues[0].upload(&[1_u32, 1, 0, 0])?, queues[0].upload(&[2_u32, 2, 0, 0])?);
    let ((a_in, a_out), (b_in, b_out)) = (a.view_mut(..).split_at(2), b.view_mut(..).split_at(2));
    std::thread::scope(|scope| {
        for (queue, source, mut destination) in
            [(&queues[0], a_in, b_out), (&queues[1], b_in, a_out)]
        {
            scope.spawn(move || {
                (0..3000).for_each(|_| drop(queue.copy(&source, &mut destination).unwrap()))
            });
        }
    });
    assert_eq!([contents(&queues[0], &a), contents(&queues[0], &b)], [[1, 1, 2, 2], [2, 2, 1, 1]]);
    Ok(())
}

#[test]
fn after_orders_unrelated_commands_in_any_context() -> Result<()> {
    let slow_queue = Queue::new();
    let [in_order, out_of_order] = both_orders();
    for queue in [in_order, out_of_order, private_queue()] {
        let mut small = queue.upload(&[0_u8])?;
        let slow = keep_busy(&slow_queue);
        queue.after(&[&slow]).fill(&mut small, 1)?.wait()?;
        assert_eq!(slow.status()?, EventStatus::Complete);
    }
    Ok(())
}

#[test]
fn advice_keeps_its_place_behind_another_queue() -> Result<()> {
    for queue in both_orders() {
        let shared = queue.alloc_shared::<u8>(1)?.wait()?;
        let slow = keep_busy(&Queue::new());
        queue
            .after(&[&slow])
            .mem_advise(&shared, oneapi_rs::usm::MemoryAdvice::ReadMostly)?
            .wait()?;
        assert_eq!(slow.status()?, EventStatus::Complete);
    }
    Ok(())
}

#[test]
fn a_graph_of_empty_commands_does_not_hide_an_earlier_write() -> Result<()> {
    let [first, second] = both_orders();
    let (_, device, mut host) = pair(&first)?;
    let graph = Graph::record(&second, |recorder| {
        (0..2).try_for_each(|_| recorder.fill(&mut host.view_mut(..0), 0))
    })?;
    for _ in 0..3 {
        host[LARGE - 1] = 0;
        first.copy(&device, &mut host)?;
        second.replay(&graph, &mut host)?;
        assert_eq!(host[LARGE - 1], LARGE as u32);
    }
    Ok(())
}

#[test]
fn a_barrier_follows_all_earlier_commands() -> Result<()> {
    for queue in both_orders() {
        // An idle queue's barrier may have no native event to call back from.
        let (sender, receiver) = std::sync::mpsc::channel();
        queue.barrier()?.on_complete(move |result| sender.send(result).unwrap());
        receiver.recv().unwrap()?;
        // On a CPU these are kernels, and with an in-order queue SYCL does not see them.
        let mut buffer = queue.alloc_device::<u32>(LARGE)?.wait()?;
        let slow = (1..50).map(|value| queue.fill(&mut buffer, value).unwrap()).last().unwrap();
        // Waiting would itself wait for the earlier commands.
        let barrier = queue.barrier()?;
        while barrier.status()? != EventStatus::Complete {
            std::thread::yield_now();
        }
        assert_eq!(slow.status()?, EventStatus::Complete);
    }
    Ok(())
}

#[test]
fn empty_commands_keep_their_place_in_the_order() -> Result<()> {
    let queue = Queue::new();
    let (source, mut empty) = (queue.upload::<f32>(&[])?, queue.upload::<f32>(&[])?);
    let mut large = queue.alloc_device::<u32>(LARGE)?.wait()?;
    for case in 0..6 {
        let earlier = (0..8).map(|_| queue.fill(&mut large, 0).unwrap()).last().unwrap();
        let event = match case {
            0 => queue.copy(&source, &mut empty)?,
            1 => queue.fill(&mut empty, 0.0)?,
            2 => queue.fill(&mut empty, 1.5)?,
            3 => queue.write(&[], &mut empty)?,
            4 => queue.download(&empty)?.event().clone(),
            _ => queue.alloc_host::<u8>(0)?.event().clone(),
        };
        // By status alone: waiting for a command also waits for those before it.
        while event.status()? != EventStatus::Complete {}
        assert_eq!(earlier.status()?, EventStatus::Complete, "case {case}");
        futures::executor::block_on(event)?;
    }
    Ok(())
}
