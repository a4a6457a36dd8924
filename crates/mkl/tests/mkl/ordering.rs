//! oneMKL's calls among other commands, futures and exit.

use crate::support::*;
use futures::executor::block_on;
use oneapi_rs::prelude::*;
use oneapi_rs_mkl::blas::{self, Matrix};
use oneapi_rs_mkl::fft::{Fft, RealFft};
use oneapi_rs_mkl::{Complex, rng::Rng};
use std::process::Command;
use std::time::Duration;

const LEN: usize = 1 << 21;

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn calls_follow_and_precede_commands_of_any_queue() -> Result {
    let queues = queues();
    for (other, queue) in [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(a, b)| (&queues[a], &queues[b])) {
        let (mut x, mut y) = (other.alloc_filled(LEN, 0.0)?, other.alloc_filled(LEN, 0.0)?);
        for _ in 0..5 {
            for _ in 0..4 {
                each!(other, (x in &mut x) { *x += 1.0 })?;
            }
            blas::axpy(queue, 1.0_f64, &x, &mut y)?;
            each!(other, (y in &mut y) { *y *= 2.0 })?;
        }
        let expected = (1..=5).fold(0.0, |y, round| 2.0 * (y + 4.0 * f64::from(round)));
        assert!(read(other, &y).iter().all(|y| *y == expected));
    }
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn events_and_values_can_be_awaited_dropped_or_forgotten() -> Result {
    for queue in queues() {
        block_on(async {
            let (x, mut y) = (queue.alloc_filled(LEN, 1.0)?, queue.alloc_filled(LEN, 2.0)?);
            drop(blas::dot(&queue, &x, &y)?);
            std::mem::forget(blas::nrm2(&queue, &x)?);
            blas::axpy(&queue, 3.0_f64, &x, &mut y)?.await?;
            let dot = blas::dot(&queue, &x, &y)?;
            drop((x, y));
            assert_eq!(dot.await?, 5.0 * LEN as f64);

            let mut data = queue.alloc_filled(LEN, Complex::from(1.0_f32))?;
            let event = Fft::new(&queue, [LEN])?.forward(&mut data)?;
            queue.fill(&mut data.view_mut(1..), Complex::from(7.0))?.await?;
            event.await?;
            let found = read(&queue, &data.view(..2));
            // With AVX-512, oneMKL does not add even ones exactly.
            assert!((found[0] / LEN as f32 - 1.0).norm() < 1e-6, "the sum is {}", found[0]);
            assert_eq!(found[1], Complex::from(7.0));
            queue.wait()
        })?;
    }
    Ok(())
}

/// Leaves `x` as it is, and takes some tenths of a second.
fn slow(queue: &Queue, x: &mut DeviceBuffer<f64>) -> Result<Event> {
    each!(queue, (index i, x in x) {
        let mut root = *x;
        for _step in 0..if i == 0 { 20_000_000 } else { 0 } {
            root = (root + 1.0).sqrt();
        }
        if root < 0.0 { *x = root }
    })
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn calls_return_before_their_turn_and_hold_up_no_other_thread() -> Result {
    for queue in queues() {
        let (mut x, mut y) = (queue.alloc_filled(64, 1.0)?, queue.alloc_filled(64, 1.0)?);
        let (fft, mut other) = (Fft::<f64>::new(&queue, [32])?, queue.alloc_filled(64, 0.0)?);
        let ahead = slow(&queue, &mut x)?;
        let added = blas::axpy(&queue, 2.0, &x, &mut y)?;
        let dot = blas::dot(&queue, &x, &y)?;
        let transformed = fft.forward(&mut x.view_mut(..).cast()?)?;
        drop(fft);
        let unrelated = std::thread::scope(|scope| {
            scope.spawn(|| Rng::new(1).fill_normal(&queue, &mut other, 0.0, 1.0)).join().unwrap()
        })?;
        for event in [&added, dot.event(), &transformed, &ahead] {
            assert_ne!(event.status()?, EventStatus::Complete);
        }
        assert_eq!(dot.wait()?, 192.0);
        unrelated.wait()?;
        assert_eq!(read(&queue, &x.view(..3)), [32.0, 32.0, 0.0]);
    }
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn a_call_has_times_and_a_name_on_a_profiling_queue() -> Result {
    let queue = Queue::builder().device(&Device::select("cpu")?).profiling().build()?;
    let (mut x, mut y) = (queue.alloc_filled(LEN, 1.0)?, queue.alloc_filled(LEN, 1.0)?);
    let (ahead, call) = (slow(&queue, &mut x)?, blas::axpy(&queue, 1.0, &x, &mut y)?);
    let [behind, call, ahead] =
        [queue.fill(&mut y, 0.0)?, call, ahead].map(|event| event.get_profiling_info().unwrap());
    assert!(
        ahead.end <= call.start && call.start < call.end && call.end <= behind.start,
        "{ahead:?} {call:?} {behind:?}"
    );
    let mut trace = Vec::new();
    queue.write_trace(&mut trace)?;
    assert!(String::from_utf8_lossy(&trace).contains("axpy"));
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn a_graph_replays_each_family_and_draws_new_numbers() -> Result {
    for queue in queues() {
        let numbers = || queue.alloc_filled(16, 0.0_f32);
        let (mut x, mut back, mut direct, mut norm) =
            (numbers()?, numbers()?, numbers()?, queue.alloc_filled(1, 0.0)?);
        Rng::new(3).fill_uniform(&queue, &mut direct, 0.0, 1.0)?;
        let graph = Graph::record(&queue, |recorder| {
            let (fft, mut spectrum) =
                (RealFft::new(&queue, [16])?, queue.alloc_filled(9, Complex::from(0.0))?);
            Rng::new(3).fill_uniform_on(recorder, &mut x, 0.0, 1.0)?;
            fft.forward_on(recorder, &x, &mut spectrum)?;
            each!(recorder, (z in &mut spectrum) { *z *= 3.0 })?;
            fft.inverse_on(recorder, &spectrum, &mut back)?;
            blas::axpy_on(recorder, -2.0, &x, &mut back)?;
            blas::nrm2_on(recorder, &back, &mut norm)
        })?;
        assert_eq!(read(&queue, &x), [0.0; 16]);
        let mut drawn = Vec::new();
        for _ in 0..3 {
            queue.replay(&graph, (&mut x, &mut back, &mut norm))?;
            let found = read(&queue, &x);
            assert!(
                (read(&queue, &norm)[0] - found.iter().map(|x| x * x).sum::<f32>().sqrt()).abs()
                    < 1e-4
            );
            assert!(!drawn.contains(&found));
            drawn.push(found);
        }
        assert_eq!(drawn[0], read(&queue, &direct));
    }
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn dropping_a_plan_does_not_wait_for_its_queue() -> Result {
    for queue in queues() {
        let fft = Fft::new(&queue, [64])?;
        let mut data = queue.alloc_filled(64, Complex::from(1.0_f32))?;
        fft.forward(&mut data)?;
        let mut slow = queue.alloc_filled(1, 0.5_f64)?;
        let event = each!(&queue, (x in &mut slow) {
            for _step in 0..20_000_000 {
                *x = (*x + 1.0).sqrt();
            }
        })?;
        drop(fft);
        assert_ne!(event.status()?, EventStatus::Complete);
        // The descriptor is being freed meanwhile, which must not hold later commands back.
        (0..20).try_for_each(|_| block_on(queue.fill(&mut data, Complex::from(0.0))?))?;
    }
    Ok(())
}

/// The CPU driver can deadlock if a thread blocks on an out-of-order queue while others wait too.
#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn calls_on_out_of_order_queues_end_while_other_threads_wait() -> Result {
    fn work(queue: &Queue) -> Result {
        let (x, mut y) = (queue.alloc_filled(4096, 1.0)?, queue.alloc_filled(4096, 0.0)?);
        for round in 0..1000 {
            queue.fill(&mut y, round as f32)?;
            blas::axpy(queue, 1.0, &x, &mut y)?;
            assert_eq!(read(queue, &y.view(..1)), [round as f32 + 1.0]);
        }
        Ok(())
    }
    let (sender, results) = std::sync::mpsc::channel();
    let pairs = 2 * std::thread::available_parallelism().map_or(1, usize::from);
    for queue in (0..pairs).flat_map(|_| queues()) {
        let sender = sender.clone();
        std::thread::spawn(move || sender.send(work(&queue)));
    }
    (0..2 * pairs).try_for_each(|_| results.recv_timeout(Duration::from_secs(120)).unwrap())
}

fn work_for_ever(queue: &Queue, started: &std::sync::mpsc::Sender<()>) -> Result {
    let (mut a, mut c) = (queue.alloc_filled(1 << 16, 0.0)?, queue.alloc_filled(1 << 16, 0.0)?);
    loop {
        Rng::new(1).fill_normal(queue, &mut a, 0.0_f32, 1.0)?;
        let square = Matrix::row_major(&a, 256, 256);
        blas::gemm(queue, 1.0, square, square, 0.0, Matrix::row_major(&mut c, 256, 256))?;
        Fft::<f32>::new(queue, [128, 256])?.forward(&mut c.view_mut(..).cast()?)?;
        _ = started.send(());
    }
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn exit_with_work_in_flight_is_clean() {
    const DELAY: &str = "MKL_TEST_EXIT_DELAY";
    if let Ok(delay) = std::env::var(DELAY) {
        let (started, wait) = std::sync::mpsc::channel();
        for queue in queues() {
            let started = started.clone();
            std::thread::spawn(move || work_for_ever(&queue, &started).unwrap());
        }
        drop(started);
        wait.recv().unwrap();
        std::thread::sleep(Duration::from_millis(delay.parse().unwrap()));
        std::process::exit(42);
    }
    for delay in ["0", "3", "10", "30"] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--include-ignored", "exit_with_work_in_flight"]).env(DELAY, delay);
        let output = child.output().unwrap();
        assert_eq!(output.status.code(), Some(42), "{output:?}");
    }
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn a_failure_follows_the_data_unless_a_call_overwrites_it() -> Result {
    let (queue, zero) = (Queue::try_new()?, 0);
    let ones = queue.alloc_filled(16, 1.0_f32)?;
    let spectrum = queue.upload(&[Complex::new(1.0_f32, 0.0); 3])?;
    let survives = |call: &dyn Fn(&mut DeviceBuffer<f32>) -> oneapi_rs::Result<Event>| {
        let mut y = queue.alloc_filled(4, 0.0)?;
        each!(&queue, (y in &mut y) { *y = (1 / zero) as f32 })?;
        call(&mut y)?;
        match queue.download(&y)?.wait() {
            Err(Error::KernelFault { .. }) => Ok(true),
            other => other.map(|_| false),
        }
    };
    let square = |side| Matrix::row_major(&ones, side, side);
    for (beta, kept) in [(0.0, false), (1.0, true)] {
        let gemm = |y: &mut DeviceBuffer<f32>, side| {
            blas::gemm(
                &queue,
                1.0,
                square(side),
                square(side),
                beta,
                Matrix::row_major(y, side, side),
            )
        };
        assert_eq!(survives(&|y| gemm(y, 2))?, kept);
        assert!(survives(&|y| gemm(y, 1))?);
        assert_eq!(
            survives(&|y| blas::gemv(&queue, 1.0, square(4), &ones.view(..4), beta, y))?,
            kept
        );
    }
    assert!(survives(&|y| blas::axpy(&queue, 1.0, &ones.view(..4), y))?);
    assert!(!survives(&|y| Rng::new(1).fill_normal(&queue, y, 0.0, 1.0))?);
    assert!(survives(&|y| Rng::new(1).fill_normal(&queue, &mut y.view_mut(1..), 0.0, 1.0))?);
    assert!(!survives(&|y| RealFft::new(&queue, [4])?.inverse(&spectrum, y))?);
    assert!(queue.wait().is_err());
    Ok(())
}
