//! The STREAM benchmark's four kernels and a dot product, in safe Rust.

#![forbid(unsafe_code)]

use oneapi_rs::prelude::*;
use std::time::Instant;

const LEN: usize = 1 << 26;
const ROUNDS: usize = 10;
const SCALAR: f32 = 0.4;
/// Each kernel, and the number of arrays that it moves.
const KERNELS: [(&str, usize); 5] =
    [("copy", 2), ("scale", 2), ("add", 3), ("triad", 3), ("dot", 2)];

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let (mut a, mut b, mut c) = (
        buffer![&queue; 0.1_f32; LEN]?,
        buffer![&queue; 0.2_f32; LEN]?,
        buffer![&queue; 0.0_f32; LEN]?,
    );
    let (mut best, mut dot) = ([f64::INFINITY; 5], 0.0);
    for _ in 0..ROUNDS {
        for (kernel, best) in best.iter_mut().enumerate() {
            let start = Instant::now();
            match kernel {
                0 => each!(&queue, (c in &mut c, &a in &a) { *c = a })?.wait()?,
                1 => each!(&queue, (b in &mut b, &c in &c) { *b = SCALAR * c })?.wait()?,
                2 => each!(&queue, (c in &mut c, &a in &a, &b in &b) { *c = a + b })?.wait()?,
                3 => each!(&queue, (a in &mut a, &b in &b, &c in &c) { *a = b + SCALAR * c })?
                    .wait()?,
                _ => dot = reduce!(&queue, Sum, (&a in &a, &b in &b) { a * b })?.wait()?,
            }
            *best = start.elapsed().as_secs_f64().min(*best);
        }
    }

    let (mut host_a, mut host_b, mut host_c) = (0.1, 0.2, 0.0);
    for _ in 0..ROUNDS {
        host_b = SCALAR * host_a;
        host_c = host_a + host_b;
        host_a = host_b + SCALAR * host_c;
    }
    for (buffer, expected) in [(&a, host_a), (&b, host_b), (&c, host_c)] {
        assert!(queue.download(buffer)?.wait()? == vec![expected; LEN]);
    }
    assert!((dot / (host_a * host_b * LEN as f32) - 1.0).abs() < 1e-4);

    println!("{}: the results are correct", queue.get_device());
    for ((name, arrays), seconds) in KERNELS.into_iter().zip(best) {
        println!("{name:<6}{:8.1} GB/s", (arrays * LEN * size_of::<f32>()) as f64 / seconds / 1e9);
    }
    Ok(())
}
