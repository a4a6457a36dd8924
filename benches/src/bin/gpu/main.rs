//! Natural bodies and SYCL source on a GPU. `peers/cuda.cu` has the same tasks.

mod indexed;
mod sources;
mod start;
mod streams;

use benches::{Result, serve, time};
use oneapi_rs::prelude::*;
use std::fmt::Debug;

/// The bytes of each array.
const ROOM: usize = (8 << 28) + 64;

/// Three arrays, which each task views as it likes.
struct Memory {
    queue: Queue,
    out: DeviceBuffer<u8>,
    inputs: [DeviceBuffer<u8>; 2],
}

/// What element `i` of an input holds: a whole number below 256.
#[device]
fn noise(input: usize, i: usize) -> u8 {
    (((i + input) as u32).wrapping_mul(2_654_435_761) >> 24) as u8
}

/// The output, zeroed, and the inputs.
type Views<'a, Out, In> = (ViewMut<'a, Out>, View<'a, In>, View<'a, In>);

impl Memory {
    /// The output starts `skew` elements into its array, and the inputs three times as many.
    fn views<Out: Pod, In: oneapi_rs::compute::Float>(
        &mut self,
        len: usize,
        skew: usize,
    ) -> Result<Views<'_, Out, In>> {
        self.views_by(len, skew, |queue, input, view| {
            each!(queue, (index i, x in view) { *x = In::from_f64(noise(input, i) as f64 / 256.0) })
        })
    }

    fn views_by<Out: Pod, In: Pod>(
        &mut self,
        len: usize,
        skew: usize,
        write: impl Fn(&Queue, usize, &mut ViewMut<'_, In>) -> oneapi_rs::Result<Event>,
    ) -> Result<Views<'_, Out, In>> {
        let bytes = |size: usize, skew: usize| size * skew..size * (skew + len);
        let (from, to) = (bytes(size_of::<In>(), 3 * skew), bytes(size_of::<Out>(), skew));
        for (input, array) in self.inputs.iter_mut().enumerate() {
            write(&self.queue, input, &mut array.view_mut(from.clone()).cast()?)?;
        }
        self.queue.fill(&mut self.out.view_mut(to.clone()), 0)?;
        let [a, b] = self.inputs.each_ref().map(|array| array.view(from.clone()).cast());
        Ok((self.out.view_mut(to).cast()?, a?, b?))
    }
}

/// The seconds of one of `count` launches in a row, after one that wakes the GPU.
fn launches(
    queue: &Queue,
    count: usize,
    mut launch: impl FnMut() -> oneapi_rs::Result<Event>,
) -> Result<f64> {
    launch()?.wait()?;
    let all = time(1, |_| {
        (0..count).try_for_each(|_| launch().map(drop))?;
        Ok(queue.wait()?)
    })?;
    Ok(all / count as f64)
}

/// Compares some elements, the first and last among them, with what the host gives.
fn check<T: Pod + Debug + Into<f64>>(
    queue: &Queue,
    out: &ViewMut<'_, T>,
    host: impl Fn(usize) -> T,
) -> Result {
    for i in (0..8).map(|k| k * 0x9e37_79b9 % out.len()).chain([out.len() - 1]) {
        let (found, expected): (f64, f64) =
            (queue.download(&out.view(i..=i))?.wait()?[0].into(), host(i).into());
        assert!(
            (found - expected).abs() <= 1e-4 * expected.abs(),
            "{found} at {i}, not {expected}"
        );
    }
    Ok(())
}

fn main() -> Result {
    if let Some(what) = std::env::args().nth(1) {
        return start::in_this_process(&what);
    }
    let (queue, cache) = (&Queue::try_new()?, tempfile::tempdir()?);
    let array = || buffer![queue; 0_u8; ROOM];
    let mut memory = Memory { queue: queue.clone(), out: array()?, inputs: [array()?, array()?] };
    let mut kernels = None;
    serve(|task| match task.split_once('/').ok_or("a task is kind/name")? {
        ("stream", name) => streams::run(queue, &mut memory, name, 0),
        ("skewed", name) => streams::run(queue, &mut memory, name, 1),
        ("indexed", name) => indexed::run(queue, &mut memory, name),
        ("source", name) => sources::run(queue, &mut memory, &mut kernels, name),
        ("warm", what) => start::in_a_new_process(what, cache.path().as_os_str()),
        ("cold", what) => start::in_a_new_process(what, "off".as_ref()),
        _ => Err(format!("no task {task}").into()),
    })
}
