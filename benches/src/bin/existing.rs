//! Bodies that the released version takes too. `run` builds this once against each.

use oneapi_rs::prelude::*;
use std::process::Command;
use std::time::Instant;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn time(count: u32, mut work: impl FnMut() -> oneapi_rs::Result<()>) -> Result<f64> {
    let start = Instant::now();
    (0..count).try_for_each(|_| work())?;
    Ok(start.elapsed().as_secs_f64() / f64::from(count))
}

fn element(queue: &Queue, all: &DeviceBuffer<f32>, at: usize) -> Result<f32> {
    Ok(queue.download(&all.view(at..=at))?.wait()?[0])
}

/// In a new process, once the device is awake.
fn first_call(cache: &std::ffi::OsStr) -> Result<f64> {
    let output = Command::new(std::env::current_exe()?)
        .arg("--first")
        .env("ONEAPI_RS_CACHE", cache)
        .output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

fn main() -> Result {
    let queue = &Queue::try_new()?;
    if std::env::args().any(|argument| argument == "--first") {
        let (x, mut y) = (queue.upload(&[4.0_f32; 64])?, queue.upload(&[1.0_f32; 64])?);
        queue.wait()?;
        println!(
            "{}",
            time(1, || each!(queue, (index i, y in &mut y) { *y += x[i / 2].sqrt() })?.wait())?
        );
        assert_eq!(element(queue, &y, 63)?, 3.0);
        return Ok(());
    }
    let (n, cache) = (std::hint::black_box(4000), tempfile::tempdir()?);
    let (a, b, mut out) = (
        buffer![queue; 1.0_f32; n * n]?,
        buffer![queue; 2.0_f32; n * n]?,
        buffer![queue; 0.0_f32; n * n]?,
    );
    for task in std::io::stdin().lines() {
        queue.fill(&mut out.view_mut(..2 * n), 0.0)?.wait()?;
        let (seconds, expected) = match &*task? {
            "divided-stencil" => {
                let run = || {
                    each!(queue, (index i, out in &mut out) {
                        let y = i / n;
                        let x = i % n;
                        if y > 0 && y < n - 1 && x > 0 && x < n - 1 {
                            *out = a[i - n] + a[i + n] + a[i - 1] + a[i + 1]
                        }
                    })?
                    .wait()
                };
                (time(2, run)?, 4.0)
            }
            "divided-bias" => (
                time(2, || {
                    each!(queue, (index i, out in &mut out, &a in &a) { *out = a + b[i % n] })?
                        .wait()
                })?,
                3.0,
            ),
            "triad" => (
                time(4, || {
                    each!(queue, (out in &mut out, &a in &a, &b in &b) { *out = a + 3.0 * b })?
                        .wait()
                })?,
                7.0,
            ),
            "dot" => {
                let run = || {
                    reduce!(queue, Sum, (&a in &a, &b in &b) { a * b })?
                        .wait()
                        .map(|dot: f32| assert_eq!(dot, 32e6))
                };
                (time(4, run)?, 0.0)
            }
            "call" => (
                time(500, || {
                    each!(queue, (index i, out in &mut out.view_mut(n..n + 16)) { *out += a[i] })
                        .map(drop)
                })?,
                500.0,
            ),
            "first-cold" => (first_call("off".as_ref())?, 0.0),
            "first-warm" => (first_call(cache.path().as_os_str())?, 0.0),
            other => return Err(format!("no task {other}").into()),
        };
        assert_eq!(element(queue, &out, n + 1)?, expected);
        println!("{seconds}");
    }
    Ok(())
}
