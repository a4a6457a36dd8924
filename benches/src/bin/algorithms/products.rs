//! `algorithm::matmul`, beside oneMKL on the same buffers. `peers/cublas.cu` has the same tasks.

use crate::{Ways, fraction, hash, on_device};
use benches::Result;
use oneapi_rs::algorithm::matmul;
use oneapi_rs::compute::Float;
use oneapi_rs::prelude::*;
use oneapi_rs_mkl::blas::{Matrix, gemm};
use std::rc::Rc;

/// A job is `matmul-TYPE-M-K-N`.
pub fn job(queue: &'static Queue, name: &str) -> Result<Ways> {
    let words = Vec::from_iter(name.split('-'));
    let [_, ty, m, k, n] = words[..] else {
        return Err("a product has a type and three sizes".into());
    };
    let sizes = [m.parse()?, k.parse()?, n.parse()?];
    if ty == "f32" { ways::<f32>(queue, sizes) } else { ways::<f64>(queue, sizes) }
}

fn ways<T: Float + oneapi_rs_mkl::Float>(
    queue: &'static Queue,
    [m, k, n]: [usize; 3],
) -> Result<Ways> {
    let entry = |i: usize| f64::from(fraction(hash(i)) - 0.5);
    let matrix = |all: std::ops::Range<usize>| {
        queue.upload(&Vec::from_iter(all.map(|i| T::from_f64(entry(i)))))
    };
    let factors = Rc::new((matrix(0..m * k)?, matrix(m * k..m * k + k * n)?));
    // Some elements and the last, against sums in `f64`.
    let check = move |c: &DeviceBuffer<T>| -> Result {
        let c = queue.download(c)?.wait()?;
        let is_right = |at: usize| {
            let sum: f64 =
                (0..k).map(|j| entry(at / n * k + j) * entry(m * k + j * n + at % n)).sum();
            (c[at].to_f64() - sum).abs() <= k as f64 * T::EPSILON.to_f64()
        };
        let mut places = (0..256).map(|i| hash(i) as usize % c.len()).chain([c.len() - 1]);
        if places.all(is_right) { Ok(()) } else { Err("a product is wrong".into()) }
    };
    let mut ways = Ways::new();
    for way in ["ours"].into_iter().chain(queue.get_device().has(Aspect::Cpu).then_some("mkl")) {
        let factors = factors.clone();
        let run = move |c: &mut DeviceBuffer<T>| {
            let (a, b) = &*factors;
            if way == "ours" {
                return matmul(queue, a, b, c, [m, k, n]);
            }
            let (a, b) = (Matrix::row_major(a, m, k), Matrix::row_major(b, k, n));
            gemm(queue, T::ONE, a, b, T::ZERO, Matrix::row_major(c, m, n))
        };
        let mut c = queue.alloc_filled(m * n, T::ZERO)?;
        run(&mut c)?;
        check(&c)?;
        ways.insert(way, on_device(queue, move || run(&mut c)));
    }
    Ok(ways)
}
