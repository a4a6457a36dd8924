//! Bodies with work-groups, with all their checks. `groups.cpp` has the same algorithms with none.

use crate::{Ways, fraction, hash, numbers, on_device};
use benches::Result;
use oneapi_rs::prelude::*;
use oneapi_rs::range::LaunchRange;
use std::hint::black_box;

type Floats = DeviceBuffer<f32>;
type Run = Box<dyn Fn(&mut Floats, &Floats) -> oneapi_rs::Result<Event>>;

/// The side of a tile of a transpose, and the items of a group of N-body or softmax.
const SIDE: usize = 16;
const GROUP: usize = 256;

fn input(i: usize) -> f32 {
    fraction(hash(i))
}

/// Every job reads one array and writes another. `host` gives an element of the result.
fn ways(
    queue: &'static Queue,
    (name, range, n): (&str, impl LaunchRange + Copy + 'static, usize),
    [from, to]: [usize; 2],
    host: impl Fn(usize) -> f32,
    ours: impl Fn(&mut Floats, &Floats) -> oneapi_rs::Result<Event> + 'static,
) -> Result<Ways> {
    let (values, mut ways) = (numbers(from, fraction), Ways::new());
    let mut add = |way, run: Run| -> Result {
        let (a, mut out) = (queue.upload(&values)?, buffer![queue; 0.0; to]?);
        run(&mut out, &a)?;
        for i in (0..16).map(|k| k * 0x9e37_79b9 % to).chain([to - 1]) {
            let (found, expected) = (queue.download(&out.view(i..=i))?.wait()?[0], host(i));
            if (found - expected).abs() > 1e-4 * expected.abs() || found.is_nan() {
                return Err(format!("{way} gives {found} at {i}, and the host {expected}").into());
            }
        }
        ways.insert(way, on_device(queue, move || run(&mut out, &a)));
        Ok(())
    };
    add("ours", Box::new(ours))?;
    if queue.get_device().has(Aspect::Cpu) {
        let source =
            queue.get_context().create_kernel_bundle_from_source(include_str!("groups.cpp"))?;
        let kernel = source.option("-ffp-contract=off").build()?.get_kernel(name)?;
        // SAFETY: each kernel indexes as the checked body beside it does.
        add("sycl", Box::new(move |out, a| unsafe { queue.launch(range, &kernel, (out, a, n)) }))?;
    }
    Ok(ways)
}

pub fn job(queue: &'static Queue, name: &str) -> Result<Ways> {
    match (name, queue.get_device().has(Aspect::Cpu)) {
        ("product", true) => product::<16>(queue, black_box(1024)),
        ("product", false) => product::<32>(queue, black_box(4096)),
        ("n-body", cpu) => n_body(queue, black_box(if cpu { 4096 } else { 1 << 16 })),
        ("transpose", cpu) => transpose(queue, black_box(if cpu { 4096 } else { 16_384 })),
        ("softmax", cpu) => softmax(queue, black_box(if cpu { 1 << 24 } else { 1 << 28 })),
        _ => Err(format!("no job {name}").into()),
    }
}

/// The input holds one matrix after the other.
fn product<const TILE: usize>(queue: &'static Queue, n: usize) -> Result<Ways> {
    let host = |i: usize| (0..n).map(|k| input(i / n * n + k) * input(n * n + k * n + i % n)).sum();
    ways(
        queue,
        ("product", NdRange::new([n, n], [TILE; 2]), n),
        [2 * n * n, n * n],
        host,
        move |out, both| {
            let (a, b) = both.view(..).split_at(n * n);
            each!(queue, (index [y, x] in [n, n], group g of [TILE, TILE], out in out) {
                let [row, column] = g.local_index();
                let mut sum = 0.0;
                for k in (0..n).step_by(TILE) {
                    let left = g.share(a[y * n + k + column]);
                    let right = g.share(b[(k + row) * n + x]);
                    for j in 0..TILE {
                        sum += left[row * TILE + j] * right[j * TILE + column];
                    }
                }
                *out = sum
            })
        },
    )
}

/// Adds the pull of `other` on `on`. Each is a position and a mass.
#[device]
fn pulled(sum: [f32; 3], on: [f32; 4], other: [f32; 4]) -> [f32; 3] {
    let (x, y, z) = (other[0] - on[0], other[1] - on[1], other[2] - on[2]);
    let square = x * x + y * y + z * z + 0.01;
    let scale = other[3] / (square * square.sqrt());
    [sum[0] + x * scale, sum[1] + y * scale, sum[2] + z * scale]
}

fn n_body(queue: &'static Queue, n: usize) -> Result<Ways> {
    let body = |i: usize| std::array::from_fn(|k| input(4 * i + k));
    let host = |i| {
        (0..n).fold([0.0; 3], |sum, j| pulled(sum, body(i), body(j))).iter().map(|v| v * v).sum()
    };
    ways(queue, ("n_body", NdRange::new([n], [GROUP]), n), [4 * n, n], host, move |out, all| {
        let all = all.view(..).cast::<[f32; 4]>()?;
        each!(queue, (group g of GROUP, out in out, &on in &all) {
            let mut sum = [0.0; 3];
            for start in (0..n).step_by(GROUP) {
                for &other in g.share(all[start + g.local_index()]) {
                    sum = pulled(sum, on, other);
                }
            }
            *out = sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]
        })
    })
}

fn transpose(queue: &'static Queue, n: usize) -> Result<Ways> {
    ways(
        queue,
        ("transpose", NdRange::new([n, n], [SIDE; 2]), n),
        [n * n; 2],
        |i| input(i % n * n + i / n),
        move |out, a| {
            each!(queue, (index _ in [n, n], group g of [SIDE, SIDE], out in out) {
                let ([top, left], [y, x]) = (g.index(), g.local_index());
                *out = g.share(a[(left * SIDE + y) * n + top * SIDE + x])[x * SIDE + y]
            })
        },
    )
}

/// A group takes a row, and each item four numbers of it.
fn softmax(queue: &'static Queue, len: usize) -> Result<Ways> {
    let width = 4 * GROUP;
    let host = |i: usize| {
        input(i).exp() / (0..width).map(|k| input(i / width * width + k).exp()).sum::<f32>()
    };
    ways(
        queue,
        ("softmax", NdRange::new([len / 4], [GROUP]), len),
        [len; 2],
        host,
        move |out, a| {
            each!(queue, (group g of GROUP, out in &mut out.view_mut(..).cast::<[f32; 4]>()?, &x in &a.view(..).cast::<[f32; 4]>()?) {
                let most = g.max(x[0].max(x[1]).max(x[2].max(x[3])));
                let powers = x.map(|x| (x - most).exp());
                let sum = g.sum(powers[0] + powers[1] + powers[2] + powers[3]);
                *out = powers.map(|power| power / sum)
            })
        },
    )
}
