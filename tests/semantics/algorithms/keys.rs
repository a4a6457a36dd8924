//! Selecting, counting, and totals by key.

use crate::inputs::{Key, assert_same, for_inputs, random};
use crate::{assert_error, read};
use oneapi_rs::Result;
use oneapi_rs::algorithm::{Operator, histogram, partition, reduce_by_key, sum_by_key, unique};
use oneapi_rs::prelude::*;

#[test]
fn unique_is_dedup() {
    for_inputs(|queue, input| {
        let mut values = input.values::<f32>();
        let found = unique(queue, &input.banded(queue, &values).view())?.wait()?;
        values.dedup();
        assert_same(&read(queue, &found), &values);
        Ok(())
    });
}

#[test]
fn partition_keeps_the_order_of_both_sides() {
    for_inputs(|queue, input| {
        let (values, limit) = (input.values::<i64>(), 1);
        let mut own = input.banded(queue, &values);
        let passed = partition!(queue, &mut own.view_mut(), |&x| x < limit)?.wait()?;
        let (front, back): (Vec<i64>, Vec<i64>) = values.into_iter().partition(|x| *x < limit);
        assert_eq!(passed, front.len());
        own.assert_holds(queue, &[front, back].concat());
        Ok(())
    });
}

#[test]
fn runs_of_keys_have_their_totals() {
    for_inputs(|queue, input| {
        let keys = Vec::from_iter(input.values::<u8>().into_iter().map(|key| [key / 2, key / 128]));
        let values = Vec::from_iter(
            random::<i8>(input.len, 3)
                .into_iter()
                .map(|v| if v == 0 { f64::NAN } else { v.into() }),
        );
        let (own_keys, own_values) = (input.banded(queue, &keys), input.banded(queue, &values));
        let pairs = Vec::from_iter(keys.into_iter().zip(values));
        let operators: [(_, _, fn(_, _) -> _); 3] = [
            (Operator::Sum, 0.0, |a: f64, b: f64| a + b),
            (Operator::Min, f64::INFINITY, f64::min),
            (Operator::Max, f64::NEG_INFINITY, f64::max),
        ];
        let (operator, identity, combine) = operators[input.len % 3];
        let (firsts, totals) =
            reduce_by_key(queue, operator, &own_keys.view(), &own_values.view())?.wait()?;
        let runs = || pairs.chunk_by(|a, b| a.0 == b.0);
        assert_same(&read(queue, &firsts), &Vec::from_iter(runs().map(|run| run[0].0)));
        let number = |total: f64| total.max(-1e9);
        let expected = runs().map(|run| run.iter().map(|pair| pair.1).fold(identity, combine));
        assert_same(
            &Vec::from_iter(read(queue, &totals).into_iter().map(number)),
            &Vec::from_iter(expected.map(number)),
        );
        Ok(())
    });
}

#[test]
fn sums_by_scattered_keys() -> Result<()> {
    for_inputs(|queue, input| {
        let keys =
            Vec::from_iter(input.values::<u16>().into_iter().map(|key| i32::from(key % 1000)));
        let (values, mut expected) = (random::<i64>(input.len, 4), vec![0_i64; 1001]);
        let mut sums = input.banded(queue, &[5; 1001]);
        sum_by_key(
            queue,
            &input.banded(queue, &keys).view(),
            &input.banded(queue, &values).view(),
            &mut sums.view_mut(),
        )?;
        keys.iter().zip(values).for_each(|(key, value)| expected[*key as usize] += value);
        sums.assert_holds(queue, &expected);
        Ok(())
    });
    let queue = Queue::new();
    for (key, len) in [(-1_i8, 300), (3, 3), (0, 0)] {
        let event = sum_by_key(
            &queue,
            &buffer![&queue; key]?,
            &buffer![&queue; 1.0_f32]?,
            &mut buffer![&queue; 0.0; len]?,
        )?;
        assert_error!(event.wait(), KernelFault, "no position in its sums");
    }
    Ok(())
}

fn counts<T: Key>(
    range: impl std::ops::RangeBounds<T> + Clone,
    bins: usize,
    bin: impl Fn(T) -> usize,
) {
    for_inputs(|queue, input| {
        let (values, mut expected) = (input.values::<T>(), vec![0_u32; bins]);
        let mut counts = input.banded(queue, &vec![5_u32; bins]);
        histogram(
            queue,
            &input.banded(queue, &values).view(),
            range.clone(),
            &mut counts.view_mut(),
        )?;
        values
            .iter()
            .filter(|value| range.contains(value))
            .for_each(|value| expected[bin(*value)] += 1);
        counts.assert_holds(queue, &expected);
        Ok(())
    });
}

#[test]
fn histograms() {
    counts::<u8>(.., 256, usize::from);
    counts::<i16>(-1000..=2000, 700, |x| (x + 1000) as usize * 700 / 3001);
    counts::<i16>(-30_000..30_000, 20_000, |x| (i32::from(x) + 30_000) as usize / 3);
    counts::<i64>(.., 4, |x| (x >> 62) as usize + 2);
    counts::<f32>(0.0..2.0, 16, |x| (x * 8.0) as usize);
    counts::<f64>(0.0..=1.5, 3, |x| 2.min((x * 2.0) as usize));
}

#[test]
fn a_histogram_refuses_what_it_cannot_cut() -> Result<()> {
    let queue = Queue::new();
    let (integers, floats, mut counts) =
        (buffer![&queue; 1_u64; 300]?, buffer![&queue; 1.0_f32]?, buffer![&queue; 9_u32; 7]?);
    assert_error!(histogram(&queue, &integers, 5..5, &mut counts), InvalidArgument, "empty");
    assert_error!(histogram(&queue, &integers, .., &mut counts), InvalidArgument, "multiple");
    assert_error!(
        histogram(&queue, &integers, 0..7, &mut counts.view_mut(..0)),
        InvalidArgument,
        "no bins"
    );
    assert_error!(
        histogram(&queue, &integers, 0..7, &mut buffer![&queue; 0_u8; 7]?),
        InvalidArgument,
        "300",
        "u8"
    );
    for range in [0.0..f32::NAN, 1.0..0.0, f32::MIN..f32::MAX] {
        assert_error!(histogram(&queue, &floats, range, &mut counts), InvalidArgument, "finite");
    }
    assert_eq!(read(&queue, &counts), [9; 7]);
    Ok(())
}
