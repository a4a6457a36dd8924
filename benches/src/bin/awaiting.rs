//! What `.await` costs, and how long the crate keeps an executor's one thread from its other tasks.

#[path = "../../../examples/service/engine.rs"]
mod engine;

use benches::{Result, serve, time};
use futures::future::{Either, join_all, select, try_join_all, try_join4};
use oneapi_rs::prelude::*;
use std::pin::pin;
use std::process::Command;
use std::time::{Duration, Instant};

const IOTA: &str = include_str!("../iota.cpp");
const BEAT: Duration = Duration::from_millis(1);

/// Adds 1 to each element, slowly.
fn heavy(queue: &Queue, x: &mut DeviceBuffer<f32>, steps: u32) -> oneapi_rs::Result<Event> {
    each!(queue, (x in x) {
        let mut root = *x;
        for _ in 0..steps {
            root = (root + 2.0).sqrt();
        }
        *x += (root / 2.0).round();
    })
}

/// The longest that a task which sleeps for a millisecond at a time is late while `work` runs.
async fn stall(work: impl Future<Output = Result>) -> Result<f64> {
    let (mut work, mut longest) = (pin!(work), Duration::ZERO);
    loop {
        let (start, beat) = (Instant::now(), pin!(tokio::time::sleep(BEAT)));
        let first = select(beat, &mut work).await;
        longest = longest.max(start.elapsed().saturating_sub(BEAT));
        if let Either::Right((result, _)) = first {
            return result.map(|()| longest.as_secs_f64());
        }
    }
}

/// Four bodies and two source bundles at once.
async fn build(queue: &Queue) -> Result {
    let source = queue.get_context().create_kernel_bundle_from_source(IOTA)?;
    let bundles = [1, 2].map(|version| source.clone().define("VERSION", version).build_async());
    let (mut x, y) = (queue.alloc_filled(1000, 1.0)?, queue.alloc_filled(1000, 2.0_f32)?);
    let (_, sum, min, max) = try_join4(
        queue.when_ready(|queue| heavy(queue, &mut x, 100)),
        queue.when_ready(|queue| reduce!(queue, Sum, (&y in &y) { y })),
        queue.when_ready(|queue| reduce!(queue, Min, (&y in &y) { y * y })),
        queue.in_background(|queue| reduce!(queue, Max, (index i in 0..1000) { i as f32 })),
    )
    .await?;
    assert_eq!(try_join_all([sum, min, max]).await?, [2000.0, 4.0, 999.0]);
    // Each is dropped while others may still be building.
    try_join_all(bundles.map(|bundle| async { bundle.await?.get_kernel("iota").map(drop) }))
        .await?;
    Ok(())
}

/// How long the service example takes for a tiny request, just after eight heavy ones have timed out.
async fn tiny(queue: &Queue) -> Result<f64> {
    let engine = engine::Engine::warm(queue.clone()).await?;
    let heavy = [(); 8].map(|()| tokio::time::timeout(50 * BEAT, engine.longest_chain(1..1 << 50)));
    assert!(join_all(heavy).await.iter().all(|outcome| outcome.is_err()));
    let start = Instant::now();
    assert_eq!(engine.longest_chain(27..28).await?, engine::chain_length(27));
    Ok(start.elapsed().as_secs_f64())
}

async fn run(queue: &Queue, task: &str) -> Result<f64> {
    let len = if queue.get_device().has(Aspect::Cpu) { 1 << 16 } else { 1 << 25 };
    let mut x = queue.alloc_filled(len, 0.0)?;
    let (start, mut launches) = (Instant::now(), 4);
    let seconds = match task {
        "waited" => time(launches, |_| Ok(heavy(queue, &mut x, 1000)?.wait()?))?,
        "awaited" => {
            for _ in 0..launches {
                heavy(queue, &mut x, 1000)?.await?;
            }
            start.elapsed().as_secs_f64() / launches as f64
        }
        "full" => {
            launches = 4000;
            stall(async {
                for _ in 0..launches {
                    queue.when_ready(|queue| heavy(queue, &mut x, 10)).await?;
                }
                Ok(queue.when_ready(Queue::barrier).await?.await?)
            })
            .await?
        }
        "download" => {
            x = queue.alloc_filled(1 << 27, launches as f32)?;
            let mut data = Vec::new();
            let longest = stall(async {
                data = queue.download_async(&x).await?;
                Ok(())
            })
            .await?;
            assert!(data.len() == x.len() && data.iter().all(|&value| value == launches as f32));
            longest
        }
        _ => {
            let data = vec![launches as f32; 1 << 27];
            stall(async {
                x = queue.upload_async(data).await?;
                Ok(())
            })
            .await?
        }
    };
    assert_eq!(queue.download(&x.view(x.len() - 1..))?.await?, [launches as f32]);
    Ok(seconds)
}

fn main() -> Result {
    let (queue, executor) =
        (Queue::try_new()?, tokio::runtime::Builder::new_current_thread().enable_time().build()?);
    if std::env::args().any(|argument| argument == "--build") {
        println!("{}", executor.block_on(stall(build(&queue)))?);
        return Ok(());
    }
    serve(|task| match task {
        "tiny" => executor.block_on(tiny(&queue)),
        "build" => {
            let mut child = Command::new(std::env::current_exe()?);
            let output = child.arg("--build").env("ONEAPI_RS_CACHE", "off").output()?;
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            Ok(String::from_utf8(output.stdout)?.trim().parse()?)
        }
        _ => executor.block_on(run(&queue, task)),
    })
}
