//! The core's model test, with oneMKL's calls among its commands.

#[path = "../../../../tests/model/programs.rs"]
mod programs;

use crate::support::*;
use oneapi_rs_mkl::{blas, rng::Rng};
use std::sync::LazyLock;

/// The bits that a fill with the seed 7 begins with.
static DRAWN: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let [queue, _] = queues();
    let mut numbers = queue.alloc_filled(1 << 17, 0.0_f32).unwrap();
    // From 0 to 1, no rounding depends on how the work is divided.
    Rng::new(7).fill_uniform(&queue, &mut numbers, 0.0, 1.0).unwrap();
    bytemuck::cast_slice(&read(&queue, &numbers)).to_vec()
});

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn random_programs_agree_with_vectors() -> Result {
    programs::check(|queue, rng, (from, values), (to, model)| {
        let (x, mut y) = (from.cast::<f32>()?, to.cast::<f32>()?);
        let sum = |(x, y): (&u32, &u32)| (f32::from_bits(*x) + f32::from_bits(*y)).to_bits();
        let sums: Vec<_> = values.iter().zip(&*model).map(sum).collect();
        // Only for these is the sum's every bit certain.
        let is_plain = |bits: &u32| *bits == 0 || f32::from_bits(*bits).is_normal();
        if rng.u8(..4) > 0 && values.iter().chain(&*model).chain(&sums).all(is_plain) {
            model.copy_from_slice(&sums);
            return blas::axpy(queue, 1.0, &x, &mut y);
        }
        model.copy_from_slice(&DRAWN[..model.len()]);
        Rng::new(7).fill_uniform(queue, &mut y, 0.0, 1.0)
    })
}
