//! Jobs that are mostly indexing, against `indexed.cl`.

use crate::{Job, Result, both, hash, kept, noise};
use oneapi_rs::prelude::*;
use oneapi_rs::range::LaunchRange;
use std::hint::black_box;

struct Unchecked<R>(&'static Queue, &'static Kernel, R);

fn unchecked<R>(queue: &'static Queue, name: &str, range: R) -> Result<Unchecked<R>> {
    let bundle =
        queue.get_context().create_kernel_bundle_from_opencl(include_str!("indexed.cl"))?;
    Ok(Unchecked(queue, kept(bundle.build()?.get_kernel(name)?), range))
}

impl<R: LaunchRange + Copy> Unchecked<R> {
    fn run(&self, arguments: impl KernelArgumentList) -> oneapi_rs::Result<Event> {
        // SAFETY: each kernel indexes as the checked body beside it does.
        unsafe { self.0.launch(self.2, self.1, arguments) }
    }
}

pub fn stencil_2d(queue: &'static Queue) -> Result<Job> {
    let n = black_box(4096);
    let (host, a) = both(queue, noise(n * n))?;
    let peer = unchecked(queue, "stencil_2d", NdRange::new([n, n], [n, 1]))?;
    Job::by_index(queue, n * n, move |i| {
        match [i / n, i % n].iter().all(|at| (1..n - 1).contains(at)) {
            true => 0.25 * (host[i - n] + host[i + n] + host[i - 1] + host[i + 1]),
            false => 0.0,
        }
    })
    .way("opencl", move |out| peer.run((out, a, n)))?
    .way("each", move |out| {
        each!(queue, (index [y, x] in [n, n], out in out) {
            if y > 0 && y < n - 1 && x > 0 && x < n - 1 {
                let i = y * n + x;
                *out = 0.25 * (a[i - n] + a[i + n] + a[i - 1] + a[i + 1]);
            }
        })
    })
}

pub fn stencil_3d(queue: &'static Queue) -> Result<Job> {
    let n = black_box(256);
    let (host, a) = both(queue, noise(n * n * n))?;
    let peer = unchecked(queue, "stencil_3d", NdRange::new([n, n, n], [n, 16, 1]))?;
    Job::by_index(queue, n * n * n, move |i| match [i / n / n, i / n % n, i % n].iter().all(|at| (1..n - 1).contains(at)) {
        true => [n * n, n, 1].iter().map(|step| host[i - step] + host[i + step]).sum::<f32>() - 6.0 * host[i],
        false => 0.0,
    })
    .way("opencl", move |out| peer.run((out, a, n)))?
    .way("each", move |out| {
        each!(queue, (index [z, y, x] in [n, n, n], out in out) {
            if z > 0 && z < n - 1 && y > 0 && y < n - 1 && x > 0 && x < n - 1 {
                let i = (z * n + y) * n + x;
                *out = a[i - n * n] + a[i + n * n] + a[i - n] + a[i + n] + a[i - 1] + a[i + 1] - 6.0 * a[i];
            }
        })
    })
}

pub fn convolution(queue: &'static Queue) -> Result<Job> {
    let n = black_box(2048);
    let ((host, a), (taps, weights)) =
        (both(queue, noise((n + 4) * (n + 4)))?, both(queue, noise(25))?);
    let peer = unchecked(queue, "convolution", NdRange::new([n, n], [n, 1]))?;
    Job::by_index(queue, n * n, move |i| {
        (0..25).map(|k| taps[k] * host[(i / n + k / 5) * (n + 4) + i % n + k % 5]).sum()
    })
    .way("opencl", move |out| peer.run((out, a, weights, n)))?
    .way("each", move |out| {
        each!(queue, (index [y, x] in [n, n], out in out) {
            let mut sum = 0.0;
            for v in 0..5 {
                for u in 0..5 {
                    sum += weights[v * 5 + u] * a[(y + v) * (n + 4) + x + u];
                }
            }
            *out = sum
        })
    })
}

pub fn bias(queue: &'static Queue) -> Result<Job> {
    let n = black_box(4096);
    let ((host, a), (row, b)) = (both(queue, noise(n * n))?, both(queue, noise(n))?);
    let peer = unchecked(queue, "bias", NdRange::new([n, n], [n, 1]))?;
    Job::by_index(queue, n * n, move |i| host[i] + row[i % n])
        .way("opencl", move |out| peer.run((out, a, b, n)))?
        .way("each", move |out| each!(queue, (index [_, x] in [n, n], out in out, &a in a) { *out = a + b[x] }))
}

pub fn product(queue: &'static Queue) -> Result<Job> {
    let n = black_box(512);
    let ((left, a), (right, b)) = (both(queue, noise(n * n))?, both(queue, noise(n * n + 1))?);
    let peer = unchecked(queue, "product", NdRange::new([n, n], [n, 8]))?;
    Job::by_index(queue, n * n, move |i| {
        (0..n).map(|k| left[i / n * n + k] * right[k * n + i % n]).sum()
    })
    .way("opencl", move |out| peer.run((out, a, b, n)))?
    .way("each", move |out| {
        each!(queue, (index [y, x] in [n, n], out in out) {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[y * n + k] * b[k * n + x];
            }
            *out = sum
        })
    })
}

/// Rows have 5 to 20 elements, within 4,096 of the diagonal.
pub fn csr(queue: &'static Queue) -> Result<Job> {
    let (n, mut offsets, mut places) = (1 << 20, vec![0], Vec::new());
    for row in 0..n as u32 {
        places
            .extend((0..5 + hash(row) % 16).map(|k| (row + hash(row * 32 + k) % 4096) % n as u32));
        offsets.push(places.len() as u32);
    }
    let ((numbers, values), (vector, x)) =
        (both(queue, noise(places.len()))?, both(queue, noise(n))?);
    let ((offsets, starts), (places, columns)) = (both(queue, offsets)?, both(queue, places)?);
    let peer = unchecked(queue, "csr", NdRange::new([n], [4096]))?;
    Job::by_index(queue, n, move |row| {
        (offsets[row] as usize..offsets[row + 1] as usize)
            .map(|k| numbers[k] * vector[places[k] as usize])
            .sum()
    })
    .way("opencl", move |out| peer.run((out, starts, columns, values, x)))?
    .way("each", move |out| {
        each!(queue, (index row, out in out) {
            let mut sum = 0.0;
            for k in starts[row] as usize..starts[row + 1] as usize {
                sum += values[k] * x[columns[k] as usize];
            }
            *out = sum
        })
    })
}
