//! Buries a tone in noise, recovers it with a low-pass filter, and measures what is left.

use oneapi_rs::prelude::*;
use oneapi_rs_mkl::{Complex, blas, fft::RealFft, rng::Rng};

const LEN: usize = 1 << 16;

fn main() -> oneapi_rs::Result<()> {
    let queue = Queue::try_new()?;
    let sample = |i| (std::f32::consts::TAU * 5.0 * i as f32 / LEN as f32).sin();
    let tone = queue.upload(&(0..LEN).map(sample).collect::<Vec<_>>())?;

    let mut signal = queue.alloc_like(&tone)?.wait()?;
    Rng::new(42).fill_normal(&queue, &mut signal, 0.0, 1.0)?;
    let before = blas::nrm2(&queue, &signal)?.wait()?;
    blas::axpy(&queue, 1.0, &tone, &mut signal)?;

    let fft = RealFft::new(&queue, [LEN])?;
    let mut spectrum = queue.alloc_device(fft.spectrum_len())?.wait()?;
    fft.forward(&signal, &mut spectrum)?;
    queue.fill(&mut spectrum.view_mut(16..), Complex::ZERO)?;
    fft.inverse(&spectrum, &mut signal)?;

    blas::axpy(&queue, -1.0, &tone, &mut signal)?;
    let after = blas::nrm2(&queue, &signal)?.wait()?;
    assert!(after < before / 20.0, "the filter left noise of norm {after}");
    println!("correct: the noise fell from {before:.1} to {after:.1}");
    Ok(())
}
