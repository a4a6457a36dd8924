//! Steps of whole programs, against rayon.

use crate::{Job, Result, both, noise};
use oneapi_rs::prelude::*;
use rayon::prelude::*;
use std::hint::black_box;

pub fn heat(queue: &'static Queue) -> Result<Job> {
    let (n, rate) = black_box((2048, 0.2));
    let (host, u) = both(queue, noise(n * n))?;
    Job::new(queue, n * n, move |out| {
        out.par_chunks_mut(n).enumerate().skip(1).take(n - 2).for_each(|(y, out)| {
            let [up, row, down] = [y - 1, y, y + 1].map(|y| &host[y * n..][..n]);
            for x in 1..n - 1 {
                out[x] = row[x] + rate * (up[x] + down[x] + row[x - 1] + row[x + 1] - 4.0 * row[x]);
            }
        })
    })
    .way("each", move |out| {
        each!(queue, (index [y, x] in [n, n], out in out) {
            if (1..n - 1).contains(&y) && (1..n - 1).contains(&x) {
                let at = |y: usize, x: usize| u[y * n + x];
                *out = at(y, x) + rate * (at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1) - 4.0 * at(y, x));
            }
        })
    })
}

const DX: [isize; 9] = [0, 1, 0, -1, 0, 1, -1, -1, 1];
const DY: [isize; 9] = [0, 0, 1, 0, -1, 1, 1, -1, -1];
const WEIGHTS: [f32; 9] =
    [4. / 9., 1. / 9., 1. / 9., 1. / 9., 1. / 9., 1. / 36., 1. / 36., 1. / 36., 1. / 36.];

/// Streams into a cell of a periodic lattice, and collides. Each direction is a plane of `from`.
#[device]
#[inline(always)]
fn relax(from: &[f32], [y, x]: [usize; 2], [height, width]: [usize; 2]) -> [f32; 9] {
    let before = |at: usize, step: isize, len: usize| (at + len).wrapping_add_signed(-step) % len;
    let f: [f32; 9] = std::array::from_fn(|k| {
        from[(k * height + before(y, DY[k], height)) * width + before(x, DX[k], width)]
    });
    let density: f32 = f.iter().sum();
    let [ux, uy] = [DX, DY].map(|d| (0..9).map(|k| f[k] * d[k] as f32).sum::<f32>() / density);
    std::array::from_fn(|k| {
        let along = 3.0 * (DX[k] as f32 * ux + DY[k] as f32 * uy);
        let balance =
            WEIGHTS[k] * density * (1.0 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy));
        f[k] + 1.2 * (balance - f[k])
    })
}

pub fn d2q9(queue: &'static Queue) -> Result<Job> {
    let shape @ [height, width] = black_box([500, 1000]);
    let cells = height * width;
    let (host, from) = both(queue, noise(9 * cells))?;
    Job::new(queue, 9 * cells, move |out| {
        let mut rows: Vec<Vec<_>> = (0..height).map(|_| Vec::new()).collect();
        out.chunks_mut(width).enumerate().for_each(|(number, row)| rows[number % height].push(row));
        rows.into_par_iter().enumerate().for_each(|(y, mut planes)| {
            for x in 0..width {
                planes
                    .iter_mut()
                    .zip(relax(host, [y, x], shape))
                    .for_each(|(row, value)| row[x] = value);
            }
        })
    })
    .way("each", move |out| {
        each!(queue, (index at in [height, width], cell in out.columns_mut(cells)) {
            let relaxed = relax(&from[..], at, shape);
            for k in 0..9 {
                cell[k] = relaxed[k];
            }
        })
    })
}

#[device]
fn normalise(out: &mut [f32], row: &[f32], gain: &[f32]) {
    let count = row.len() as f32;
    let mean = row.iter().sum::<f32>() / count;
    let variance = row.iter().map(|v| (v - mean) * (v - mean)).sum::<f32>() / count;
    let scale = 1.0 / (variance + 1e-5).sqrt();
    for ((out, v), gain) in out.iter_mut().zip(row).zip(gain) {
        *out = (v - mean) * scale * gain;
    }
}

pub fn layer_norm(queue: &'static Queue) -> Result<Job> {
    let (rows, width) = black_box((8192, 768));
    let ((host, x), (gains, gain)) =
        (both(queue, noise(rows * width))?, both(queue, noise(width))?);
    Job::new(queue, rows * width, move |out| {
        out.par_chunks_mut(width).zip(host.par_chunks(width)).for_each(|(out, row)| normalise(out, row, gains))
    })
    .way("each", move |out| each!(queue, (out in out.rows_mut(width), row in x.rows(width)) { normalise(out, row, &gain[..]) }))
}

#[device]
fn soften(out: &mut [f32], row: &[f32]) {
    let most = row.iter().fold(f32::NEG_INFINITY, |most, &v| most.max(v));
    let mut sum = 0.0;
    for (out, v) in out.iter_mut().zip(row) {
        *out = (v - most).exp();
        sum += *out;
    }
    for out in out.iter_mut() {
        *out /= sum;
    }
}

pub fn softmax(queue: &'static Queue) -> Result<Job> {
    let (rows, width) = black_box((8192, 768));
    let (host, x) = both(queue, noise(rows * width))?;
    Job::new(queue, rows * width, move |out| {
        out.par_chunks_mut(width).zip(host.par_chunks(width)).for_each(|(out, row)| soften(out, row))
    })
    .way("each", move |out| each!(queue, (out in out.rows_mut(width), row in x.rows(width)) { soften(out, row) }))
}

const DIMENSIONS: usize = 8;

#[device]
fn nearest(point: &[f32; DIMENSIONS], centres: &[[f32; DIMENSIONS]]) -> usize {
    let (mut best, mut least) = (0, f32::INFINITY);
    for (k, centre) in centres.iter().enumerate() {
        let distance: f32 = point.iter().zip(centre).map(|(a, b)| (a - b) * (a - b)).sum();
        if distance < least {
            (best, least) = (k, distance);
        }
    }
    best
}

/// `sums` has a row for each centre: the sum of its points, and their number.
#[device]
fn add_point(sums: &mut [f32], label: usize, point: &[f32; DIMENSIONS]) {
    let own = &mut sums[label * (DIMENSIONS + 1)..];
    for (sum, part) in own.iter_mut().zip(point) {
        *sum += part;
    }
    own[DIMENSIONS] += 1.0;
}

/// Labels the points, and sums each centre's, first for blocks of them.
pub fn k_means(queue: &'static Queue) -> Result<Job> {
    let (count, k, block) = black_box((1 << 20, 16, 4096));
    let points =
        |count| both::<[f32; DIMENSIONS]>(queue, noise(count * DIMENSIONS).as_chunks().0.into());
    let ((host, points), (means, centres), len) =
        (points(count)?, points(k)?, k * (DIMENSIONS + 1));
    let (mut labels, mut partial) =
        (buffer![queue; 0_u32; count]?, buffer![queue; 0.0; count / block * len]?);
    Job::new(queue, len, move |out| {
        let of_block = |points: &[_]| {
            let mut sums = vec![0.0; len];
            points.iter().for_each(|point| add_point(&mut sums, nearest(point, means), point));
            sums
        };
        let add = |a: Vec<f32>, b: Vec<f32>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        out.copy_from_slice(&host.par_chunks(block).map(of_block).reduce(|| vec![0.0; len], add));
    })
    .way("each", move |out| {
        each!(queue, (label in &mut labels, point in points) { *label = nearest(point, &centres[..]) as u32 })?;
        each!(queue, (sums in partial.rows_mut(len), labels in labels.rows(block), points in points.rows(block)) {
            sums.fill(0.0);
            for (&label, point) in labels.iter().zip(points) {
                add_point(sums, label as usize, point);
            }
        })?;
        each!(queue, (out in out, sums in partial.columns(len)) { *out = sums.iter().sum() })
    })
}
