//! FFTs against the definition.

use crate::support::*;
use oneapi_rs::prelude::*;
use oneapi_rs_mkl::fft::{Fft, RealFft};
use oneapi_rs_mkl::{Complex, Float};

fn by_definition(shape: &[usize], signal: &[Complex<f64>]) -> Vec<Complex<f64>> {
    let turns = |mut k: usize, mut n: usize| {
        shape.iter().rev().fold(0.0, |turns, side| {
            let part = (k % side * (n % side)) as f64 / *side as f64;
            (k, n) = (k / side, n / side);
            turns + part
        })
    };
    let term = |k, n: usize| signal[n] * Complex::cis(-std::f64::consts::TAU * turns(k, n));
    (0..signal.len()).map(|k| (0..signal.len()).map(|n| term(k, n)).sum()).collect()
}

fn wide<T: Float>(values: &[Complex<T>]) -> Vec<Complex<f64>> {
    values.iter().map(|value| Complex::new(value.re.into(), value.im.into())).collect()
}

#[track_caller]
fn assert_near<T>(found: &[Complex<f64>], expected: &[Complex<f64>]) {
    let tolerance = if size_of::<T>() == 4 { 1e-3 } else { 1e-9 };
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).norm() < tolerance, "{found} is not {expected}");
    }
}

fn transforms<T: Float + From<i16>, const D: usize>(queue: &Queue, shape: [usize; D]) -> Result {
    let len = shape.iter().product();
    let (fft, real) = (Fft::<T>::new(queue, shape)?, RealFft::<T>::new(queue, shape)?);
    for seed in [1, 2] {
        let host: Vec<Complex<T>> = bytemuck::cast_slice(&numbers::<T>(2 * len, seed)).to_vec();
        let mut data = queue.upload(&host)?;
        fft.forward(&mut data)?;
        assert_near::<T>(&wide(&read(queue, &data)), &by_definition(&shape, &wide(&host)));
        fft.inverse(&mut data)?;
        assert_near::<T>(&wide(&read(queue, &data)), &wide(&host));

        let complex = |values: &[T]| widened(values).iter().map(Complex::from).collect::<Vec<_>>();
        let host = numbers::<T>(len, seed);
        let (signal, last) = (queue.upload(&host)?, shape[D - 1]);
        let whole = by_definition(&shape, &complex(&host));
        let half: Vec<_> = whole.chunks(last).flat_map(|row| row[..=last / 2].to_vec()).collect();
        let mut spectrum = queue.alloc_device(real.spectrum_len())?.wait()?;
        let mut back = queue.alloc_like(&signal)?.wait()?;
        real.forward(&signal, &mut spectrum)?;
        real.inverse(&spectrum, &mut back)?;
        // Both inputs are read after their use, to show that they were kept.
        assert_eq!(widened(&read(queue, &signal)), widened(&host));
        assert_near::<T>(&wide(&read(queue, &spectrum)), &half);
        assert_near::<T>(&complex(&read(queue, &back)), &complex(&host));
    }
    Ok(())
}

fn shapes<T: Float + From<i16>>(queue: &Queue) -> Result {
    [[1], [2], [16], [97]].into_iter().try_for_each(|shape| transforms::<T, 1>(queue, shape))?;
    [[4, 6], [5, 7], [1, 8], [8, 1]].into_iter().try_for_each(|s| transforms::<T, 2>(queue, s))?;
    [[2, 4, 8], [3, 5, 7], [4, 1, 3], [1, 1, 1]]
        .into_iter()
        .try_for_each(|shape| transforms::<T, 3>(queue, shape))
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn transforms_match_the_definition_and_keep_their_inputs() -> Result {
    queues().iter().try_for_each(|queue| shapes::<f32>(queue).and(shapes::<f64>(queue)))
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn threads_share_a_plan() -> Result {
    let [_, queue] = queues();
    let fft = Fft::<f64>::new(&queue, [1009])?;
    let work = |level: f64| {
        for _ in 0..50 {
            let mut data = queue.alloc_filled(1009, Complex::from(level)).unwrap();
            fft.forward(&mut data).unwrap();
            let mut expected = vec![Complex::from(0.0); 1009];
            expected[0].re = 1009.0 * level;
            assert_near::<f64>(&read(&queue, &data), &expected);
        }
    };
    std::thread::scope(|scope| _ = [1.0, 2.0, 3.0].map(|level| scope.spawn(move || work(level))));
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn wrong_lengths_are_refused() -> Result {
    let [queue, _] = queues();
    let mut four = queue.alloc_device::<Complex<f32>>(4)?.wait()?;
    let mut signal = queue.alloc_device::<f32>(8)?.wait()?;
    let real = RealFft::new(&queue, [2, 4])?;
    let text = |result: Result<Event>| result.unwrap_err().to_string();
    assert!(
        text(Fft::new(&queue, [5])?.forward(&mut four)).contains("5 elements in `data`, not 4")
    );
    assert!(text(real.forward(&signal, &mut four)).contains("6 elements in `spectrum`, not 4"));
    assert!(text(real.inverse(&four, &mut signal.view_mut(1..))).contains("`signal`, not 7"));
    Ok(())
}

fn round_trip<const D: usize>(queue: &Queue, shape: [usize; D]) -> Result {
    let host = numbers::<f32>(shape.iter().product(), 1);
    let (fft, signal) = (RealFft::new(queue, shape)?, queue.upload(&host)?);
    let mut spectrum = queue.alloc_device(fft.spectrum_len())?.wait()?;
    let mut back = queue.alloc_like(&signal)?.wait()?;
    fft.forward(&signal, &mut spectrum)?;
    fft.inverse(&spectrum, &mut back)?;
    assert!(read(queue, &signal) == host, "the signal of {shape:?} has changed");
    assert!(read(queue, &back).iter().zip(&host).all(|(a, b)| (a - b).abs() < 1e-3));
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn large_real_transforms_keep_their_signal() -> Result {
    let [queue, _] = queues();
    round_trip(&queue, [1 << 20])?;
    round_trip(&queue, [100_003])?;
    round_trip(&queue, [512, 384])?;
    round_trip(&queue, [60, 70, 51])
}
