//! Finds clusters by Lloyd's method: arrays as elements, rows, and float atomics.

#![forbid(unsafe_code)]

use oneapi_rs::prelude::*;

const POINTS: usize = 20_000;
const CLUSTERS: usize = 5;
const DIMENSIONS: usize = 3;

type Point = [f32; DIMENSIONS];

#[device]
fn nearest(point: &Point, centres: &[Point]) -> usize {
    let distances = centres
        .iter()
        .map(|centre| point.iter().zip(centre).map(|(a, b)| (a - b) * (a - b)).sum::<f32>());
    distances
        .enumerate()
        .fold((0, f32::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
        .0
}

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut point = |n: usize| {
        std::array::from_fn(|axis| (n % CLUSTERS * (axis + 1) % 7) as f32 + 2.0 * rng.f32())
    };
    let host: Vec<Point> = (0..POINTS).map(&mut point).collect();

    let (points, mut centres) = (queue.upload(&host)?, queue.upload(&host[..CLUSTERS])?);
    let mut labels = buffer![&queue; CLUSTERS; POINTS]?;
    // For each cluster, the sum of its points and then their number.
    let mut sums = buffer![&queue; 0.0_f32; CLUSTERS * (DIMENSIONS + 1)]?;
    let (mut rounds, mut moved) = (0, POINTS);
    while moved > 0 && rounds < 300 {
        queue.fill(&mut sums, 0.0)?;
        moved =
            reduce!(&queue, Sum, (label in &mut labels, point in &points, sums in sums.atomic()) {
                let before = std::mem::replace(label, nearest(point, &centres[..]));
                let own = &sums[*label * (DIMENSIONS + 1)..];
                for (sum, &part) in own.iter().zip(point) {
                    sum.fetch_add(part);
                }
                own[DIMENSIONS].fetch_add(1.0);
                usize::from(before != *label)
            })?
            .wait()?;
        each!(&queue, (centre in &mut centres, sums in sums.rows(DIMENSIONS + 1)) {
            *centre = std::array::from_fn(|axis| sums[axis] / sums[DIMENSIONS])
        })?;
        rounds += 1;
    }

    // Each centre is the mean of the points that are nearest to it.
    let centres = queue.download(&centres)?.wait()?;
    for (label, centre) in centres.iter().enumerate() {
        let own: Vec<_> = host.iter().filter(|point| nearest(point, &centres) == label).collect();
        let mean =
            |axis: usize| own.iter().map(|point| point[axis]).sum::<f32>() / own.len() as f32;
        assert!((0..DIMENSIONS).all(|axis| (mean(axis) - centre[axis]).abs() < 1e-2));
    }
    println!("{CLUSTERS} centres are correct after {rounds} rounds");
    Ok(())
}
