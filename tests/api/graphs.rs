//! Recording and replaying. Each graph is replayed several times, as a GPU's first replay differs.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

#[test]
fn every_kind_of_command_replays_with_new_inputs_and_values() -> Result<()> {
    let [recording, other] = both_orders();
    let add = build(
        &recording,
        "KERNEL(1) void add(int *data, int amount) { data[ITEM(1).get_global_id(0)] += amount; }",
    )?
    .get_kernel("add")?;
    let (mut input, mut out) =
        (recording.alloc_host::<i32>(2)?.wait()?, recording.alloc_shared::<i32>(3)?.wait()?);
    let factor = 10;
    let mut graph = Graph::record(&recording, |recorder| {
        // The graph outlives this buffer.
        let mut scratch = buffer![&recording; 0; 3]?;
        recorder.fill(&mut scratch, 5)?;
        recorder.copy(&input, &mut scratch.view_mut(1..))?;
        // SAFETY: one element for each work-item, whatever the amount.
        unsafe { recorder.launch(3, &add, (&mut scratch, 1)) }?;
        each!(recorder, (out in &mut out, &x in &scratch) { *out = factor * x + factor })
    })?;
    drop(add);
    // Would free the scratch buffer, and hand it out again, if the graph did not hold it.
    recording.get_context().trim_pool();
    let bystander = buffer![&recording; 9; 3]?;
    assert_eq!(out[..], [0; 3], "recording ran something");
    let original = graph.clone();
    for (round, queue) in (0..8).zip([&recording, &other].into_iter().cycle()) {
        if round == 4 {
            graph.set_captured(3, "factor", 100)?;
            // SAFETY: see above.
            unsafe { graph.set_argument(2, "amount", 2) }?;
        }
        let (factor, amount) = if round < 4 { (10, 1) } else { (100, 2) };
        input.copy_from_slice(&[round, -round]);
        queue.replay(&graph, (&mut out, &input))?;
        assert_eq!(out[..], [5, round, -round].map(|x| factor * (x + amount + 1)));
    }
    recording.replay(&original, (&input, &mut out))?;
    drop((original, graph, input));
    assert_eq!(out[..], [70, 90, -50]);
    assert_eq!(contents(&recording, &bystander), [9; 3]);
    Ok(())
}

#[test]
fn mistakes_are_reported_while_recording() -> Result<()> {
    let queue = Queue::new();
    let kernel = build(&queue, "KERNEL(1) void put(int *out, int value) { *out = value; }")?
        .get_kernel("put")?;
    let (mut a, foreign, k) = (buffer![&queue; 1, 2]?, buffer![&private_queue(); 0, 0]?, 1);
    let mut graph = Graph::record(&queue, |recorder| {
        assert_error!(recorder.copy(&buffer![&queue; 0]?, &mut a), LengthMismatch);
        assert_error!(recorder.copy(&foreign, &mut a), WrongContext);
        // SAFETY: the kernel writes one element.
        unsafe {
            assert_error!(
                recorder.launch(1, &kernel, (&mut a, 1.0)),
                InvalidArgument,
                "expected int"
            );
            assert_error!(recorder.launch([1, 1], &kernel, (&mut a, 1)), InvalidRange);
            recorder.launch(1, &kernel, (&mut a, 7))?;
        }
        each!(recorder, (a in &mut a) { *a += k })
    })?;
    assert_error!(graph.set_captured(2, "k", 1), InvalidArgument, "the graph has 2");
    assert_error!(graph.set_captured(0, "value", 1), InvalidArgument, "not an `each!`");
    assert_error!(graph.set_captured(1, "j", 1), InvalidArgument, "\"k\"");
    assert_error!(graph.set_captured(1, "k", 1.0), InvalidArgument, "as i32, not f64");
    // SAFETY: it is refused.
    let refused = unsafe { graph.set_argument(0, "out", 0_u64) };
    assert_error!(refused, InvalidArgument, "expected int*");
    queue.replay(&graph, &mut a)?;
    assert_eq!(contents(&queue, &a), [8, 3]);
    Ok(())
}

#[test]
fn a_replay_must_borrow_each_live_buffer_whole_and_once() -> Result<()> {
    let queue = Queue::new();
    let (mut a, b, unrelated) = (buffer![&queue; 0]?, buffer![&queue; 1]?, buffer![&queue; 2]?);
    let graph = Graph::record(&queue, |recorder| recorder.copy(&b, &mut a))?;
    assert_error!(
        queue.replay(&graph, &mut a),
        InvalidArgument,
        "device buffer",
        "i32",
        "command 0 reads is missing"
    );
    assert_error!(queue.replay(&graph, (&a, &b)), InvalidArgument, "borrow 0 is written", "`&mut`");
    assert_error!(queue.replay(&graph, (&mut a.view_mut(..), &b)), InvalidArgument, "is a view");
    assert_error!(queue.replay(&graph, (&mut a, [&b, &b])), InvalidArgument, "borrow 2 repeats");
    assert_error!(
        queue.replay(&graph, (&mut a, vec![&b, &unrelated])),
        InvalidArgument,
        "borrow 2 is not used"
    );
    assert_error!(private_queue().replay(&graph, (&mut a, &b)), WrongContext);
    assert_eq!(contents(&queue, &a), [0]);
    drop(b);
    queue.replay(&graph, &mut a)?;
    assert_eq!(contents(&queue, &a), [1]);
    let empty = Graph::record(&queue, |_| Ok(()))?;
    (0..3).try_for_each(|_| queue.replay(&empty, ())?.wait())
}

#[test]
fn each_replay_reports_its_own_fault() -> Result<()> {
    for queue in both_orders() {
        let (mut divisor, mut out) = (buffer![&queue; 0]?, buffer![&queue; 0]?);
        let graph = Graph::record(
            &queue,
            |recorder| each!(recorder, (out in &mut out, &d in &divisor) { *out += 6 / d }),
        )?;
        let mut events = Vec::new();
        for value in [1, 0, 2, 0, 3] {
            queue.fill(&mut divisor, value)?;
            events.push(queue.replay(&graph, (&mut out, &divisor))?);
        }
        assert_eq!(
            events.iter().map(|event| event.wait().is_ok()).collect::<Vec<_>>(),
            [true, false, true, false, true]
        );
        assert_eq!(contents(&queue, &out), [11]);
    }
    Ok(())
}

#[test]
fn a_changed_value_can_make_a_proved_body_fault_and_mend_it() -> Result<()> {
    let queue = Queue::new();
    let (table, mut out, at) = (buffer![&queue; 5, 6]?, buffer![&queue; 0]?, 0_usize);
    let mut graph =
        Graph::record(&queue, |recorder| each!(recorder, (out in &mut out) { *out += table[at] }))?;
    for at in [0_usize, 2, 1, 9, 1] {
        graph.set_captured(0, "at", at)?;
        for _ in 0..3 {
            assert_eq!(queue.replay(&graph, (&mut out, &table))?.wait().is_ok(), at < 2);
        }
    }
    assert_eq!(contents(&queue, &out), [51]);
    Ok(())
}

#[test]
fn a_replay_that_nobody_waits_for_lets_its_memory_go() -> Result<()> {
    let queue = private_queue();
    let (context, mut buffer) = (queue.get_context(), queue.alloc_device::<u8>(1 << 20)?.wait()?);
    let graph = Graph::record(&queue, |recorder| recorder.fill(&mut buffer, 1))?;
    queue.replay(&graph, &mut buffer)?;
    drop((queue, graph, buffer));
    let returned = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        context.pool_size() == 1 << 20
    });
    assert!(returned);
    Ok(())
}

/// A GPU's graph is built at its second replay, from kernels that other threads are launching.
#[test]
fn graphs_that_share_a_kernel_across_threads_keep_their_own_arguments() {
    let count = || {
        let queue = Queue::new();
        let mut total = buffer![&queue; 0]?;
        for _ in 0..100 {
            let graph = Graph::record(&queue, |recorder| {
                (0..5).try_for_each(|_| each!(recorder, (x in &mut total) { *x += 1 }))
            })?;
            (0..2).try_for_each(|_| queue.replay(&graph, &mut total).map(drop))?;
        }
        queue.download(&total)?.wait()
    };
    std::thread::scope(|scope| {
        for thread in [(); 4].map(|()| scope.spawn(count)) {
            assert_eq!(thread.join().unwrap().unwrap(), [1000]);
        }
    });
}

#[test]
fn a_replay_keeps_to_the_recorded_buffers_and_commands() -> Result<()> {
    let queue = Queue::new();
    let (mut a, mut b, mut runs) = (buffer![&queue; 0]?, buffer![&queue; 0]?, buffer![&queue; 0]?);
    let graph = Graph::record(&queue, |recorder| {
        each!(&queue, (runs in &mut runs) { *runs += 1 })?;
        each!(recorder, (b in &mut b, &a in &a) { *b = a + 1 })
    })?;
    for _ in 0..10 {
        queue.replay(&graph, (&mut a, &mut b))?;
        std::mem::swap(&mut a, &mut b);
    }
    assert_eq!([&a, &b, &runs].map(|buffer| contents(&queue, buffer)[0]), [0, 1, 1]);
    Ok(())
}
