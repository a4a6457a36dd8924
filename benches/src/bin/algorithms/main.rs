//! Scans, sorts and work-groups, beside the host or unchecked SYCL. `peers/cub.cu` and `peers/dpl.cpp` have
//! the same tasks.
//!
//! A task is `job/way`. Our first result is compared with the host's.

mod groups;
mod library;
mod products;

use benches::{Result, serve, time};
use oneapi_rs::prelude::*;
use rayon::prelude::*;
use std::collections::HashMap;

/// Each gives the seconds of one run.
type Ways = HashMap<&'static str, Box<dyn FnMut() -> Result<f64>>>;

/// As in `peers/contender.hpp`.
fn hash(i: usize) -> u64 {
    let mixed = (i as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    mixed ^ mixed >> 32
}

fn numbers<T: Send>(len: usize, number: fn(u64) -> T) -> Vec<T> {
    (0..len).into_par_iter().map(|i| number(hash(i))).collect()
}

/// In `0.0..1.0`.
fn fraction(hash: u64) -> f32 {
    (hash >> 40) as f32 / (1 << 24) as f32
}

fn on_host(mut run: impl FnMut() + 'static) -> Box<dyn FnMut() -> Result<f64>> {
    Box::new(move || {
        run();
        time(3, |_| {
            run();
            Ok(())
        })
    })
}

/// A few runs in a row, after one that wakes the device.
fn on_device<T>(
    queue: &'static Queue,
    mut run: impl FnMut() -> oneapi_rs::Result<T> + 'static,
) -> Box<dyn FnMut() -> Result<f64>> {
    Box::new(move || {
        run().and_then(|_| queue.wait())?;
        Ok(time(1, |_| {
            Ok((0..3).try_for_each(|_| run().map(drop)).and_then(|()| queue.wait())?)
        })? / 3.0)
    })
}

fn require<T: Pod + Send + Sync>(
    queue: &Queue,
    found: &impl Source<T>,
    right: impl Fn(usize, T) -> bool + Sync,
) -> Result {
    let wrong = queue
        .download(found)?
        .wait()?
        .into_par_iter()
        .enumerate()
        .position_first(|(i, value)| !right(i, value));
    wrong.map_or(Ok(()), |at| Err(format!("element {at} is wrong").into()))
}

fn main() -> Result {
    let (queue, mut current) =
        (&*Box::leak(Box::new(Queue::try_new()?)), (String::new(), Ways::new()));
    // The peers keep their scratch memory too.
    queue.get_context().set_pool_limit(8 << 30);
    serve(|task| {
        let (job, way) = task.split_once('/').ok_or("a task is job/way")?;
        if current.0 != job {
            current = (job.to_owned(), Ways::new());
            current.1 = match job.strip_prefix("tiled-") {
                Some(name) => groups::job(queue, name)?,
                None if job.starts_with("matmul-") => products::job(queue, job)?,
                None => library::job(queue, job)?,
            };
        }
        current.1.get_mut(way).ok_or("no such way")?()
    })
}
