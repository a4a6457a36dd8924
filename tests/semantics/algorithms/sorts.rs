//! Sorting and searching.

use crate::inputs::{Key, for_inputs, random};
use crate::{assert_error, read};
use oneapi_rs::Result;
use oneapi_rs::algorithm::{argsort, lower_bound, sort, sort_by, sort_pairs, upper_bound};
use oneapi_rs::prelude::*;

fn sorts<K: Key>() {
    for_inputs(|queue, input| {
        let mut values = input.values::<K>();
        let mut keys = input.banded(queue, &values);
        sort(queue, &mut keys.view_mut())?;
        values.sort_by(K::order);
        keys.assert_holds(queue, &values);
        Ok(())
    });
}

#[test]
fn narrow_integers() {
    [sorts::<i8>, sorts::<u8>, sorts::<i16>, sorts::<u16>].iter().for_each(|test| test());
}

#[test]
fn wide_integers() {
    [sorts::<i32>, sorts::<u32>, sorts::<i64>, sorts::<usize>].iter().for_each(|test| test());
}

#[test]
fn floats_sort_as_by_total_cmp() {
    sorts::<f32>();
    sorts::<f64>();
}

fn pairs<K: Key, V: Pod>() {
    for_inputs(|queue, input| {
        let (keys, values) = (input.values::<K>(), random::<V>(input.len, 1));
        let (mut own_keys, mut own_values) =
            (input.banded(queue, &keys), input.banded(queue, &values));
        sort_pairs(queue, &mut own_keys.view_mut(), &mut own_values.view_mut())?;
        let mut pairs = Vec::from_iter(keys.into_iter().zip(values));
        pairs.sort_by(|a, b| a.0.order(&b.0));
        let (keys, values): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        own_keys.assert_holds(queue, &keys);
        own_values.assert_holds(queue, &values);
        Ok(())
    });
}

#[test]
fn pairs_are_stable_with_any_value() {
    pairs::<f32, u32>();
    pairs::<u8, f64>();
    pairs::<i64, [u8; 3]>();
    pairs::<u16, u128>();
    pairs::<u16, [u8; 4]>();
    pairs::<u8, ()>();
}

#[test]
fn argsort_gives_the_stable_order() {
    for_inputs(|queue, input| {
        let values = input.values::<f32>();
        let (keys, mut order) =
            (input.banded(queue, &values), input.banded(queue, &vec![0_u32; input.len]));
        argsort(queue, &keys.view(), &mut order.view_mut())?;
        let mut expected = Vec::from_iter(0..input.len as u32);
        expected.sort_by(|a, b| values[*a as usize].total_cmp(&values[*b as usize]));
        order.assert_holds(queue, &expected);
        keys.assert_holds(queue, &values);
        Ok(())
    });
}

#[device]
fn shorter(a: &[u16; 3], b: &[u16; 3]) -> bool {
    a[0] < b[0]
}

#[test]
fn a_comparison_sorts_stably() {
    for_inputs(|queue, input| {
        let mut rows = Vec::from_iter(
            input.values::<u16>().into_iter().enumerate().map(|(i, key)| [key, i as u16, 9]),
        );
        let (mut own, mask) = (input.banded(queue, &rows), 0x0ff0);
        sort_by!(queue, &mut own.view_mut(), shorter)?;
        sort_by!(queue, &mut own.view_mut(), |a, b| a[0] & mask > b[0] & mask)?;
        rows.sort_by_key(|row| (!row[0] & mask, row[0]));
        own.assert_holds(queue, &rows);
        Ok(())
    });
}

#[test]
fn a_lawless_or_faulting_comparison_leaves_only_former_elements() -> Result<()> {
    let queue = Queue::new();
    let values = Vec::from_iter((0..5000_u32).map(|i| i * 7919 % 5003 * 2));
    let mut all = queue.upload(&[&[1; 8], &values[..], &[1; 8]].concat())?;
    drop(buffer![&queue; 1_u32; 5000]?);
    sort_by!(&queue, &mut all.view_mut(8..5008), |a, b| (a ^ b) % 3 > 0)?.wait()?;
    assert_error!(
        sort_by!(&queue, &mut all.view_mut(8..5008), |a, b| 1 / (a % 5) < b % 2)?.wait(),
        KernelFault,
        "1 / (a % 5)"
    );
    let all = read(&queue, &all);
    assert!(
        all[8..5008].iter().all(|value| values.contains(value))
            && all[..8] == [1; 8]
            && all[5008..] == [1; 8]
    );
    Ok(())
}

fn searches<K: Key>() {
    for_inputs(|queue, input| {
        let mut values = input.values::<K>();
        let queries = [&values[..input.len.min(200)], K::SPECIAL, &random(100, 2)].concat();
        values.sort_by(K::order);
        let (sorted, asked) = (input.banded(queue, &values), input.banded(queue, &queries));
        let (mut lower, mut upper) = (
            input.banded(queue, &vec![0_i32; queries.len()]),
            input.banded(queue, &vec![0; queries.len()]),
        );
        lower_bound(queue, &sorted.view(), &asked.view(), &mut lower.view_mut())?;
        upper_bound(queue, &sorted.view(), &asked.view(), &mut upper.view_mut())?;
        lower.assert_holds(
            queue,
            &Vec::from_iter(
                queries.iter().map(|q| values.partition_point(|v| v.order(q).is_lt()) as i32),
            ),
        );
        upper.assert_holds(
            queue,
            &Vec::from_iter(queries.iter().map(|q| values.partition_point(|v| v.order(q).is_le()))),
        );
        Ok(())
    });
}

#[test]
fn bounds_are_partition_points() {
    searches::<i16>();
    searches::<f64>();
}

/// A CPU sorts by the highest bits that differ, and must notice where those are not enough.
#[test]
fn clustered_keys_and_outliers() -> Result<()> {
    let queue = Queue::new();
    // Each mask leaves clusters of another size, far from each other.
    let masks = [0xf000_0000_000f_ffff, 0xffc0_0000_0000_00ff, 0xfffe_0000_00ff_ffff, 0xf_ffff, 3];
    for (len, mask) in [3000, 300_000].into_iter().flat_map(|len| masks.map(|mask| (len, mask))) {
        for outlier in [0, u64::MAX] {
            let mut keys = Vec::from_iter(random::<u64>(len, mask).iter().map(|key| key & mask));
            keys[len / 2] = outlier;
            let mut order = buffer![&queue; 0_u32; len]?;
            argsort(&queue, &queue.upload(&keys)?, &mut order)?;
            let mut expected = Vec::from_iter(0..len as u32);
            expected.sort_by_key(|i| keys[*i as usize]);
            assert!(read(&queue, &order) == expected, "{len} keys of {mask:x} and {outlier}");
        }
    }
    Ok(())
}
