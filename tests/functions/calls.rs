//! Host functions of SYCL C++, on the default device.

use oneapi_rs::Result;
use oneapi_rs::interop::functions::Function;
use oneapi_rs::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Point([i32; 2]);

fn plain(name: &str) -> Function {
    include_functions!("plain").get_function(name).unwrap()
}

fn call(queue: &Queue, function: &Function, arguments: impl KernelArgumentList) -> Result<Event> {
    // SAFETY: the tests give buffers that fit their lengths.
    unsafe { queue.call(function, arguments) }
}

fn both_orders() -> [Queue; 2] {
    [Queue::new(), Queue::builder().out_of_order().build().unwrap()]
}

fn refusal<T: std::fmt::Debug>(result: Result<T>) -> String {
    let error = result.unwrap_err();
    assert!(matches!(error, Error::InvalidArgument { .. }), "{error}");
    error.to_string()
}

fn iterated(value: u32, rounds: u32) -> u32 {
    (0..rounds).fold(value, |value, _| (value ^ value >> 7).wrapping_mul(3))
}

#[test]
fn a_call_is_ordered_by_its_buffers_across_queues() -> Result<()> {
    let (iterate, other, len) = (plain("iterate"), Queue::new(), 1 << 20);
    for queue in both_orders() {
        let (mut from, mut to) =
            (buffer![&other; 0_u32; len]?, queue.alloc_host::<u32>(len)?.wait()?);
        let mut between = buffer![&other; 0_u32; len]?;
        for value in 1..4_u32 {
            other.fill(&mut from, value)?;
            call(&queue, &iterate, (&from, &mut between, len, 300_u32))?;
            other.fill(&mut from, 0)?;
            call(&other, &iterate, (&between, &mut to, len, 1_u32))?;
            let expected = iterated(value, 301);
            assert!(to.iter().all(|element| *element == expected));
        }
    }
    Ok(())
}

#[test]
fn a_call_returns_while_its_kernel_runs() -> Result<()> {
    let (queue, rounds) = (Queue::new(), 200_000_000);
    let (from, mut to) = (buffer![&queue; 5_u32]?, buffer![&queue; 0_u32]?);
    let event = call(&queue, &plain("iterate"), (&from, &mut to, 1_usize, rounds))?;
    assert_ne!(event.status()?, EventStatus::Complete);
    let (sender, receiver) = std::sync::mpsc::channel();
    event.on_complete(move |result| sender.send(result).unwrap());
    receiver.recv().unwrap()?;
    assert_eq!(queue.download(&to)?.wait()?, [iterated(5, rounds)]);
    Ok(())
}

#[test]
fn a_function_may_touch_shared_memory_itself() -> Result<()> {
    let (other, len) = (Queue::new(), 8 << 20);
    for queue in both_orders() {
        let mut shared = queue.alloc_shared::<u32>(len)?.wait()?;
        (0..=20).try_for_each(|value| other.fill(&mut shared, value).map(drop))?;
        call(&queue, &plain("add_first"), (&mut shared, len))?;
        assert!(shared[0] == 40 && shared[1..].iter().all(|element| *element == 80));
    }
    Ok(())
}

#[test]
fn arguments_and_results_are_checked() -> Result<()> {
    let (queue, scale, shift) = (Queue::new(), plain("math::scale<float>"), plain("shift"));
    assert_eq!(scale.signature().to_string(), "(float* data, int len, float factor)");
    let mut data = buffer![&queue; 1.0_f32, 2.0, 3.0]?;
    call(&queue, &scale, (Named("factor", 2.0_f32), data.view_mut(1..), 2))?;
    assert_eq!(
        refusal(call(&queue, &scale, (&mut data, 3, 2.0))),
        "function `math::scale<float>`, parameter 2 (`factor`): expected float, got f64; write 2.0_f32"
    );
    assert!(refusal(call(&queue, &scale, (&mut data, 3))).contains("takes 3 arguments"));
    assert!(refusal(call(&queue, &scale, (&buffer![&queue; 1]?, 1, 2.0_f32))).contains("(`data`)"));
    let elsewhere = Queue::builder().context(&Context::new(&[queue.get_device()])?).build()?;
    let foreign = call(&elsewhere, &scale, (&mut data, 3, 2.0_f32));
    assert!(matches!(foreign, Err(Error::WrongContext { .. })));
    assert_eq!(queue.download(&data)?.wait()?, [1.0, 4.0, 6.0]);

    let (mut points, by) = (buffer![&queue; Point([1, 2])]?, Point([10, 20]));
    assert!(refusal(call(&queue, &shift, (&mut points, by))).contains("returns point"));
    // SAFETY: there is one point.
    unsafe {
        assert!(refusal(queue.call_returning::<u8>(&shift, (&mut points, by))).contains("not u8"));
        assert!(refusal(queue.call_returning::<u8>(&scale, ())).contains("returns no value"));
        assert_eq!(
            queue.call_returning::<Point>(&shift, (&mut points, by))?.wait()?,
            Point([-10, -20])
        );
    }
    assert_eq!(queue.download(&points)?.wait()?, [Point([11, 22])]);
    assert!(refusal(include_functions!("plain").get_function("main")).contains("`iterate`, `"));
    Ok(())
}

#[test]
fn any_exception_is_an_error_and_the_work_before_it_keeps_its_place() -> Result<()> {
    for queue in both_orders() {
        let mut count = buffer![&queue; 0_u32]?;
        for (how, text) in
            (0..).zip(["on purpose", "unknown type", "out of memory", "cannot call `fail`"])
        {
            let error = call(&queue, &plain("fail"), (&mut count, how)).unwrap_err();
            assert!(error.to_string().contains(text), "{error}");
        }
        assert_eq!(Queue::new().download(&count)?.wait()?, [4]);
    }
    Ok(())
}

#[test]
fn host_tasks_end_inside_the_command() -> Result<()> {
    let tasks = include_functions!("tasks");
    for queue in both_orders() {
        let mut digits = queue.alloc_shared::<u32>(1)?.wait()?;
        for digit in [1_u32, 2] {
            call(&queue, &tasks.get_function("append")?, (&mut digits, digit))?.on_complete(drop);
            each!(&queue, (digits in &mut digits) { *digits += 7 })?;
            let error = call(&queue, &tasks.get_function("fail_later")?, ()).unwrap_err();
            assert!(error.to_string().contains("in a task"), "{error}");
        }
        assert_eq!(digits[0], 1727);
    }
    Ok(())
}

/// If the machine has an old driver for Intel's GPUs, how they are read is rewritten for all devices.
#[test]
fn ids_keep_their_values() -> Result<()> {
    let queue = Queue::builder().device(&Device::select("cpu,gpu")?).build()?;
    let mut out = buffer![&queue; 0_usize; 240]?;
    call(&queue, &plain("sum_ids"), (&mut out,))?;
    let along =
        |id, all: usize, local| id + 3 * (id % local) + 7 * (id / local) + local + 2 * all / local;
    let expected = (0..240).map(|i| {
        (along(i / 120, 2, 1) * 1000 + along(i / 20 % 6, 6, 3)) * 1000 + along(i % 20, 20, 4)
    });
    assert_eq!(queue.download(&out)?.wait()?, Vec::from_iter(expected));
    Ok(())
}

#[test]
fn doubles_run_or_are_refused_by_name() -> Result<()> {
    let queue = Queue::new();
    let mut data = buffer![&queue; 0.0_f64]?;
    match call(&queue, &plain("math::scale<double>"), (&mut data, 1, f64::INFINITY)) {
        Err(error @ Error::Unsupported { .. }) if !queue.get_device().has(Aspect::Fp64) => {
            assert!(error.to_string().contains("fp64"), "{error}")
        }
        called => assert!(called.and(queue.download(&data))?.wait()?[0].is_nan()),
    }
    Ok(())
}
