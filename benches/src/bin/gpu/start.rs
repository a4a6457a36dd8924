//! How long kernels take to be ready in a new process.

use benches::Result;
use oneapi_rs::prelude::*;
use std::ffi::OsStr;
use std::process::Command;
use std::time::Instant;

/// The whole process is timed if it tells no time of its own.
pub fn in_a_new_process(what: &str, cache: &OsStr) -> Result<f64> {
    let start = Instant::now();
    let output =
        Command::new(std::env::current_exe()?).arg(what).env("ONEAPI_RS_CACHE", cache).output()?;
    let whole = start.elapsed().as_secs_f64();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(if output.stdout.is_empty() {
        whole
    } else {
        String::from_utf8(output.stdout)?.trim().parse()?
    })
}

fn add<const N: usize>(queue: &Queue, to: &mut DeviceBuffer<f32>, x: &DeviceBuffer<f32>) -> Result {
    each!(queue, (index i, to in to) { *to += x[i / 2].sqrt() * const { N as f32 } })?;
    Ok(())
}

pub fn in_this_process(what: &str) -> Result {
    let queue = &Queue::try_new()?;
    let (x, mut y) = (queue.upload(&[4.0_f32; 64])?, queue.upload(&[0.0_f32; 64])?);
    queue.wait()?;
    let start = Instant::now();
    let expected = match what {
        "body" => add::<1>(queue, &mut y, &x).map(|()| 2.0)?,
        "source" => {
            let kernel = Kernel::from_source(queue, crate::sources::SOURCE, "shuffles")?;
            // SAFETY: there is one element of each for each work-item.
            unsafe { queue.launch(NdRange::new([64], [64]), &kernel, (&mut y, &x)) }.map(|_| 4.0)?
        }
        _ => {
            let ten = [
                add::<1>, add::<2>, add::<3>, add::<4>, add::<5>, add::<6>, add::<7>, add::<8>,
                add::<9>, add::<10>,
            ];
            ten.iter().try_for_each(|add| add(queue, &mut y, &x)).map(|()| 110.0)?
        }
    };
    queue.wait()?;
    let seconds = start.elapsed().as_secs_f64();
    assert_eq!(queue.download(&y)?.wait()?, [expected; 64]);
    if what != "process" {
        println!("{seconds}");
    }
    Ok(())
}
