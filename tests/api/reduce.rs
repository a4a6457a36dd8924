//! `reduce!`.
#![forbid(unsafe_code)]

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

fn sum_min_max<T: Scalar>(queue: &Queue, values: &[T]) -> Result<[T; 3]> {
    let values = queue.upload(values)?;
    let sum = reduce!(queue, Sum, (&x in &values) { x })?;
    let min = reduce!(queue, Min, (&x in &values) { x })?;
    let max = reduce!(queue, Max, (&x in &values) { x })?;
    Ok([sum.wait()?, min.wait()?, max.wait()?])
}

#[test]
fn integers_agree_with_a_fold_at_every_depth_of_the_tree() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(7);
    let values: Vec<i16> = (0..4096 * 4096 + 1).map(|_| rng.u64(..) as i16 / 2).collect();
    for (queue, len) in
        both_orders().iter().cycle().zip([0, 1, 31, 33, 4096, 4097, 1_000_003, values.len()])
    {
        let values = &values[..len];
        let fold = |start, step: fn(i16, i16) -> i16| values.iter().copied().fold(start, step);
        let expected =
            [fold(0, i16::wrapping_add), fold(i16::MAX, i16::min), fold(i16::MIN, i16::max)];
        assert_eq!(sum_min_max(queue, values)?, expected, "{len}");
    }
    Ok(())
}

#[test]
fn empty_input_gives_the_identity_and_only_sum_keeps_nan() -> Result<()> {
    let queue = Queue::new();
    assert_eq!(sum_min_max::<f32>(&queue, &[])?, [0.0, f32::INFINITY, f32::NEG_INFINITY]);
    assert_eq!(sum_min_max(&queue, &[f32::NAN])?[1..], [f32::INFINITY, f32::NEG_INFINITY]);
    let mut values = vec![f32::NAN; 10_000];
    (values[77], values[9_000]) = (-2.0, 3.0);
    let [sum, min, max] = sum_min_max(&queue, &values)?;
    assert!(sum.is_nan() && [min, max] == [-2.0, 3.0]);
    Ok(())
}

#[test]
fn long_float_sums_are_accurate_and_repeat_exactly() -> Result<()> {
    let queue = Queue::new();
    let mut rng = fastrand::Rng::with_seed(8);
    for values in [vec![0.1_f32; 1 << 24], (0..3_000_017).map(|_| rng.f32()).collect()] {
        let exact: f64 = values.iter().copied().map(f64::from).sum();
        let first = sum_min_max(&queue, &values)?[0];
        // A running sum of the first input is off by 15%.
        assert!((f64::from(first) / exact - 1.0).abs() < 5e-6, "{first} against {exact}");
        for _ in 0..5 {
            assert_eq!(sum_min_max(&queue, &values)?[0].to_bits(), first.to_bits());
        }
    }
    Ok(())
}

#[test]
fn the_body_runs_once_for_each_element_and_may_write() -> Result<()> {
    let queue = Queue::new();
    let mut visits = buffer![&queue; 0_u8; 5003]?;
    let sum = reduce!(&queue, Sum, (index i, v in &mut visits) { *v += 1; if i.is_multiple_of(2) { i } else { 0 } })?;
    assert_eq!(sum.wait()?, 2501 * 2502);
    assert_eq!(contents(&queue, &visits), [1; 5003]);
    Ok(())
}
