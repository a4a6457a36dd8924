//! The macros and `algorithm::`.

use crate::{Ways, fraction, numbers, on_device, on_host, require};
use benches::{Result, time};
use oneapi_rs::compute::Number;
use oneapi_rs::prelude::*;
use oneapi_rs::{algorithm, filter_map, inclusive_scan};
use rayon::prelude::*;
use std::hint::black_box;

pub fn job(queue: &'static Queue, name: &str) -> Result<Ways> {
    let len = if queue.get_device().has(Aspect::Cpu) { 1 << 24 } else { 1 << 28 };
    match name {
        "scan-u32" => scan(queue, numbers(len, |hash| hash as u32 % 4)),
        // Every sum is exact.
        "scan-f32" => scan(queue, numbers(len, |hash| (hash % 3) as f32 - 1.0)),
        "sort-u32" => sort(queue, numbers(len, |hash| hash as u32)),
        "sort-u64" => sort(queue, numbers(len, |hash| hash)),
        "sort-pairs" => sort_pairs(queue, numbers(len, |hash| hash as u32)),
        "filter" => filter(queue, numbers(len, |hash| hash as i32)),
        "histogram" => histogram(queue, numbers(len, |hash| hash as u8 as i32)),
        "argmax" => argmax(queue, numbers(len, fraction)),
        "long-rows" => rows(queue, numbers(len, |hash| (hash % 4) as f32), 1 << 16),
        "short-rows" => rows(queue, numbers(len, |hash| (hash % 4) as f32), 32),
        "group-by" => group_by(queue, numbers(1_000_000, |hash| (hash % 1000) as u32)),
        _ => Err(format!("no job {name}").into()),
    }
}

/// Both ways write `len` sums, which must agree.
fn writing_sums<T: Number>(
    queue: &'static Queue,
    len: usize,
    host: impl Fn(&mut [T]) + 'static,
    device: impl Fn(&mut DeviceBuffer<T>) -> oneapi_rs::Result<Event> + 'static,
) -> Result<Ways> {
    let (mut expected, mut sums) = (vec![T::ZERO; len], queue.alloc_device(len)?.wait()?);
    host(&mut expected);
    device(&mut sums)?;
    require(queue, &sums, |i, sum| sum == expected[i])?;
    Ok(Ways::from([
        ("ours", on_device(queue, move || device(&mut sums))),
        ("host", on_host(move || host(black_box(&mut expected)))),
    ]))
}

fn scan<T: Number>(queue: &'static Queue, values: Vec<T>) -> Result<Ways> {
    let (x, len) = (queue.upload(&values)?, values.len());
    let host = move |sums: &mut [T]| {
        let mut total = T::ZERO;
        for (sum, value) in sums.iter_mut().zip(&values) {
            total += *value;
            *sum = total;
        }
    };
    let device =
        move |sums: &mut DeviceBuffer<T>| inclusive_scan!(queue, Sum => sums, (&x in &x) { x });
    writing_sums(queue, len, host, device)
}

/// It times `run` alone.
fn after<T: 'static>(
    mut state: T,
    reset: impl Fn(&mut T) -> Result + 'static,
    run: impl Fn(&mut T) -> Result + 'static,
) -> Box<dyn FnMut() -> Result<f64>> {
    Box::new(move || reset(&mut state).and_then(|()| time(1, |_| run(&mut state))))
}

fn host_sort<T: Copy + Send + 'static, K: Ord>(
    values: Vec<T>,
    key: impl Fn(&T) -> K + Sync + 'static,
) -> Box<dyn FnMut() -> Result<f64>> {
    let sort = move |own: &mut Vec<T>| {
        own.par_sort_unstable_by_key(&key);
        Ok(())
    };
    let reset = move |own: &mut Vec<T>| {
        own.clone_from(&values);
        Ok(())
    };
    after(Vec::new(), reset, sort)
}

fn sort<T: Number + Ord>(queue: &'static Queue, values: Vec<T>) -> Result<Ways> {
    let (source, mut keys, mut expected) =
        (queue.upload(&values)?, queue.upload(&values)?, values.clone());
    expected.par_sort_unstable();
    algorithm::sort(queue, &mut keys)?;
    require(queue, &keys, |i, key| key == expected[i])?;
    let ours = after(
        keys,
        move |keys| Ok(queue.copy(&source, keys)?.wait()?),
        |keys| Ok(algorithm::sort(queue, keys)?.wait()?),
    );
    Ok(Ways::from([("ours", ours), ("host", host_sort(values, |key| *key))]))
}

fn sort_pairs(queue: &'static Queue, keys: Vec<u32>) -> Result<Ways> {
    let pairs: Vec<_> = keys.par_iter().enumerate().map(|(i, key)| (*key, i as u32)).collect();
    let (source, mut own, mut expected) =
        (queue.upload(&keys)?, (queue.upload(&keys)?, queue.upload(&keys)?), pairs.clone());
    let reset = move |(keys, values): &mut (DeviceBuffer<u32>, DeviceBuffer<u32>)| {
        Ok(each!(queue, (index i, key in keys, value in values) { (*key, *value) = (source[i], i as u32) })?.wait()?)
    };
    let run = |(keys, values): &mut (_, DeviceBuffer<u32>)| {
        Ok(algorithm::sort_pairs(queue, keys, values)?.wait()?)
    };
    expected.par_sort_unstable();
    reset(&mut own).and_then(|()| run(&mut own))?;
    require(queue, &own.0, |i, key| key == expected[i].0)?;
    require(queue, &own.1, |i, value| value == expected[i].1)?;
    Ok(Ways::from([("ours", after(own, reset, run)), ("host", host_sort(pairs, |pair| pair.0))]))
}

fn filter(queue: &'static Queue, values: Vec<i32>) -> Result<Ways> {
    let x = queue.upload(&values)?;
    let host = move || values.par_iter().copied().filter(|x| *x > 0).collect::<Vec<_>>();
    let device =
        move || filter_map!(queue, (&x in &x) { if x > 0 { Some(x) } else { None } })?.wait();
    if queue.download(&device()?)?.wait()? != host() {
        return Err("the filter is wrong".into());
    }
    Ok(Ways::from([
        ("ours", on_device(queue, device)),
        ("host", on_host(move || drop(black_box(host())))),
    ]))
}

/// Each thread adds to totals of its own.
fn totals<T: Number>(
    len: usize,
    bins: usize,
    add: impl Fn(&mut [T], std::ops::Range<usize>) + Sync,
) -> Vec<T> {
    let part = len.div_ceil(4 * rayon::current_num_threads());
    let own = |number: usize| {
        let mut totals = vec![T::ZERO; bins];
        add(&mut totals, number * part..len.min(number * part + part));
        totals
    };
    let sum = |a: Vec<T>, b: Vec<T>| a.into_iter().zip(b).map(|(a, b)| a + b).collect();
    (0..len.div_ceil(part)).into_par_iter().map(own).reduce(|| vec![T::ZERO; bins], sum)
}

fn histogram(queue: &'static Queue, values: Vec<i32>) -> Result<Ways> {
    let (x, mut counts) = (queue.upload(&values)?, buffer![queue; 0_u32; 256]?);
    let host = move || {
        totals(values.len(), 256, |counts: &mut [u32], part| {
            values[part].iter().for_each(|x| counts[*x as usize] += 1)
        })
    };
    algorithm::histogram(queue, &x, 0..256, &mut counts)?;
    let expected = host();
    require(queue, &counts, |i, count| count == expected[i])?;
    let ours = on_device(queue, move || algorithm::histogram(queue, &x, 0..256, &mut counts));
    Ok(Ways::from([("ours", ours), ("host", on_host(move || drop(black_box(host()))))]))
}

fn group_by(queue: &'static Queue, keys: Vec<u32>) -> Result<Ways> {
    let values = numbers(keys.len(), |hash| (hash >> 60) as f64);
    let (own_keys, own_values, mut sums) =
        (queue.upload(&keys)?, queue.upload(&values)?, buffer![queue; 0.0; 1000]?);
    let host = move || {
        totals(keys.len(), 1000, |sums: &mut [f64], part| {
            keys[part.clone()]
                .iter()
                .zip(&values[part])
                .for_each(|(key, value)| sums[*key as usize] += value)
        })
    };
    algorithm::sum_by_key(queue, &own_keys, &own_values, &mut sums)?;
    let expected = host();
    require(queue, &sums, |i, sum| sum == expected[i])?;
    let ours = on_device(queue, move || {
        algorithm::sum_by_key(queue, &own_keys, &own_values, &mut sums)?.wait()
    });
    Ok(Ways::from([("ours", ours), ("host", on_host(move || drop(black_box(host()))))]))
}

/// The first of the greatest.
#[device]
fn greater(a: (f32, usize), b: (f32, usize)) -> (f32, usize) {
    if b.0 > a.0 { b } else { a }
}

fn argmax(queue: &'static Queue, values: Vec<f32>) -> Result<Ways> {
    let (x, none) = (queue.upload(&values)?, (f32::NEG_INFINITY, 0));
    let host = move || values.par_iter().enumerate().map(|(i, x)| (*x, i)).reduce(|| none, greater);
    let device =
        move || reduce!(queue, Combine(none, greater), (index i, &x in &x) { (x, i) })?.wait();
    if device()? != host() {
        return Err("the argmax is wrong".into());
    }
    Ok(Ways::from([
        ("ours", on_device(queue, device)),
        ("host", on_host(move || _ = black_box(host()))),
    ]))
}

fn rows(queue: &'static Queue, values: Vec<f32>, width: usize) -> Result<Ways> {
    let (x, len) = (queue.upload(&values)?, values.len() / width);
    let host = move |sums: &mut [f32]| {
        sums.par_iter_mut()
            .zip(values.par_chunks(width))
            .for_each(|(sum, row)| *sum = row.iter().sum())
    };
    let device = move |sums: &mut DeviceBuffer<f32>| reduce!(queue, Sum => sums, (&x in &x) { x });
    writing_sums(queue, len, host, device)
}
