//! Ordinary jobs as natural kernel bodies, beside unchecked OpenCL C or rayon.
//!
//! A task is `job/way`. Each way's first result is compared with the host's.

mod arithmetic;
mod indexed;
mod programs;

use benches::{Result, serve, time};
use oneapi_rs::prelude::*;
use rayon::prelude::*;
use std::collections::HashMap;

type Floats = DeviceBuffer<f32>;

/// The ways of doing one job.
struct Job {
    queue: &'static Queue,
    expected: Vec<f32>,
    ways: HashMap<&'static str, Box<dyn FnMut() -> Result>>,
}

/// Inputs last as long as the process, so that the ways can share them.
fn kept<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// The same numbers on the host and on the device.
fn both<T: Pod>(queue: &Queue, host: Vec<T>) -> Result<(&'static [T], &'static DeviceBuffer<T>)> {
    let device = kept(queue.upload(&host)?);
    Ok((host.leak(), device))
}

#[device]
fn hash(mut n: u32) -> u32 {
    n = (n ^ n >> 16).wrapping_mul(0x7feb_352d);
    n = (n ^ n >> 15).wrapping_mul(0x846c_a68b);
    n ^ n >> 16
}

/// In `0.0..1.0`, and never 0.
#[device]
fn uniform(seed: u32) -> f32 {
    ((hash(seed) >> 9) as f32 + 0.5) / (1 << 23) as f32
}

fn noise(len: usize) -> Vec<f32> {
    (0..len).map(|i| uniform((i + len) as u32)).collect()
}

impl Job {
    /// `host` writes the right result, and is the way `rayon`.
    fn new(queue: &'static Queue, len: usize, host: impl Fn(&mut [f32]) + 'static) -> Self {
        let mut out = vec![0.0; len];
        host(&mut out);
        let mut job = Self { queue, expected: out.clone(), ways: HashMap::new() };
        let run = move || {
            host(std::hint::black_box(&mut out));
            Ok(())
        };
        job.ways.insert("rayon", Box::new(run));
        job
    }

    /// For a job whose every element is a function of its index.
    fn by_index(
        queue: &'static Queue,
        len: usize,
        element: impl Fn(usize) -> f32 + Sync + 'static,
    ) -> Self {
        Self::new(queue, len, move |out| {
            out.par_iter_mut().enumerate().for_each(|(i, out)| *out = element(i))
        })
    }

    fn way(
        mut self,
        name: &'static str,
        mut run: impl FnMut(&mut Floats) -> oneapi_rs::Result<Event> + 'static,
    ) -> Result<Self> {
        let mut out = self.queue.alloc_filled(self.expected.len(), 0.0)?;
        run(&mut out)?.wait()?;
        let found = self.queue.download(&out)?.wait()?;
        let close = |(a, b): &(&f32, &f32)| (*a - *b).abs() <= 1e-3 * b.abs() + 1e-5;
        if let Some((found, expected)) = found.iter().zip(&self.expected).find(|pair| !close(pair))
        {
            return Err(format!("{name} gives {found}, and the host {expected}").into());
        }
        self.ways.insert(name, Box::new(move || Ok(run(&mut out)?.wait()?)));
        Ok(self)
    }
}

fn job(queue: &'static Queue, name: &str) -> Result<Job> {
    match name {
        "stencil-2d" => indexed::stencil_2d(queue),
        "stencil-3d" => indexed::stencil_3d(queue),
        "convolution" => indexed::convolution(queue),
        "bias" => indexed::bias(queue),
        "product" => indexed::product(queue),
        "csr" => indexed::csr(queue),
        "heat" => programs::heat(queue),
        "d2q9" => programs::d2q9(queue),
        "layer-norm" => programs::layer_norm(queue),
        "softmax" => programs::softmax(queue),
        "k-means" => programs::k_means(queue),
        "n-body" => arithmetic::n_body(queue),
        "rays" => arithmetic::rays(queue),
        "monte-carlo" => arithmetic::monte_carlo(queue),
        _ => Err(format!("no job {name}").into()),
    }
}

fn main() -> Result {
    let (queue, mut jobs) = (kept(Queue::try_new()?), HashMap::new());
    serve(|task| {
        let (name, way) = task.split_once('/').ok_or("a task is job/way")?;
        if !jobs.contains_key(name) {
            jobs.insert(name.to_owned(), job(queue, name)?.ways);
        }
        let run = jobs.get_mut(name).and_then(|ways| ways.get_mut(way)).ok_or("no such way")?;
        // The first repetition wakes the threads.
        run()?;
        time(6, |_| run())
    })
}
