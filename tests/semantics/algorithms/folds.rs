//! The macros.

use crate::inputs::{Key, assert_same, for_inputs, random};
use crate::{assert_error, read};
use oneapi_rs::Result;
use oneapi_rs::compute::Integer;
use oneapi_rs::prelude::*;
use oneapi_rs::{exclusive_scan, filter_map, inclusive_scan, map};

/// The map `x -> scale * x + shift`. Composing them is associative, and not commutative.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Affine {
    scale: u32,
    shift: u32,
    steps: u32,
}

const SAME: Affine = Affine { scale: 1, shift: 0, steps: 0 };

#[device]
fn affine(x: u32) -> Affine {
    Affine { scale: x | 1, shift: x >> 7, steps: 1 }
}

#[device]
fn then(a: Affine, b: Affine) -> Affine {
    Affine {
        scale: a.scale * b.scale,
        shift: a.shift * b.scale + b.shift,
        steps: a.steps + b.steps,
    }
}

/// A body that a CPU runs in another way.
#[device]
fn stirred(x: u32) -> u32 {
    (0..x % 3).fold(x, |x, _| x * 31 + 7)
}

fn running<T: Copy>(
    values: impl IntoIterator<Item = T>,
    first: T,
    combine: impl Fn(T, T) -> T,
) -> Vec<T> {
    let mut values = values.into_iter();
    std::iter::successors(Some(first), |total| Some(combine(*total, values.next()?))).collect()
}

fn scans<T: Key + Integer>() {
    for_inputs(|queue, input| {
        let values = input.values::<T>();
        let (x, mut sums, mut most) = (
            input.banded(queue, &values),
            input.banded(queue, &values),
            input.banded(queue, &values),
        );
        inclusive_scan!(queue, Sum => &mut sums.view_mut(), (&x in &x.view()) { x })?;
        exclusive_scan!(queue, Max => &mut most.view_mut(), (&x in &x.view()) { x })?;
        sums.assert_holds(queue, &running(values.iter().copied(), T::ZERO, T::add)[1..]);
        most.assert_holds(queue, &running(values.iter().copied(), T::MIN, T::max)[..input.len]);
        Ok(())
    });
}

#[test]
fn scans_of_each_width() {
    scans::<i8>();
    scans::<u32>();
    scans::<i64>();
}

#[test]
fn combine_keeps_the_order_and_runs_each_body_once() {
    for_inputs(|queue, input| {
        let values = input.values::<u32>();
        let (x, mut runs) =
            (input.banded(queue, &values), input.banded(queue, &vec![0_u32; input.len]));
        let [mut light, mut heavy] = [(); 2].map(|()| input.banded(queue, &vec![SAME; input.len]));
        inclusive_scan!(queue, Combine(SAME, then) => &mut light.view_mut(), (&x in &x.view(), runs in &mut runs.view_mut()) { *runs += 1; affine(x) })?;
        exclusive_scan!(queue, Combine(SAME, |a, b| then(a, then(SAME, b))) => &mut heavy.view_mut(), (&x in &x.view(), runs in &mut runs.view_mut()) { *runs += 1; affine(stirred(x)) })?;
        let totals = [
            reduce!(queue, Combine(SAME, then), (&x in &x.view(), runs in &mut runs.view_mut()) { *runs += 1; affine(x) })?.wait()?,
            reduce!(queue, Combine(SAME, then), (&x in &x.view()) { affine(stirred(x)) })?.wait()?,
        ];
        let expected = [|x| x, stirred]
            .map(|body| running(values.iter().map(|x| affine(body(*x))), SAME, then));
        assert_eq!(totals, expected.each_ref().map(|all| all[input.len]));
        light.assert_holds(queue, &expected[0][1..]);
        heavy.assert_holds(queue, &expected[1][..input.len]);
        runs.assert_holds(queue, &vec![3; input.len]);
        Ok(())
    });
}

#[test]
fn a_destination_cuts_the_items_into_runs() -> Result<()> {
    let queue = Queue::new();
    let widths = [0, 1, 3, 16, 17, 64, 100, 511, 512, 2049, 4096, 4097, 70_000];
    for (rows, width) in widths
        .into_iter()
        .flat_map(|width| [1, 5, 1 + 90_000 / (width + 1)].map(|rows| (rows, width)))
    {
        let values = random::<u32>(rows * width, width as u64);
        let (x, mut sums, mut least) =
            (queue.upload(&values)?, buffer![&queue; 9; rows]?, buffer![&queue; [9; 2]; rows]?);
        let (mut light, mut heavy) = (buffer![&queue; SAME; rows]?, buffer![&queue; SAME; rows]?);
        reduce!(&queue, Sum => &mut sums, (&x in &x) { x })?;
        reduce!(&queue, Min => &mut least, (index [y, k] in [rows, width]) { [stirred(x[y * width + k]), k as u32] })?;
        reduce!(&queue, Combine(SAME, then) => &mut light, (&x in &x) { affine(x) })?;
        reduce!(&queue, Combine(SAME, then) => &mut heavy, (&x in &x) { affine(stirred(x)) })?;
        let rows = || (0..rows).map(|y| values[y * width..][..width].iter().copied());
        assert_same(
            &read(&queue, &sums),
            &Vec::from_iter(rows().map(|row| row.fold(0, u32::wrapping_add))),
        );
        let first = if width > 0 { 0 } else { u32::MAX };
        assert_same(
            &read(&queue, &least),
            &Vec::from_iter(rows().map(|row| [row.map(stirred).fold(u32::MAX, u32::min), first])),
        );
        assert_same(
            &read(&queue, &light),
            &Vec::from_iter(rows().map(|row| row.map(affine).fold(SAME, then))),
        );
        assert_same(
            &read(&queue, &heavy),
            &Vec::from_iter(rows().map(|row| row.map(stirred).map(affine).fold(SAME, then))),
        );
    }
    let (mut three, mut none) = (buffer![&queue; 7; 3]?, buffer![&queue; 7; 0]?);
    assert_error!(
        reduce!(&queue, Sum => &mut three, (index i in 0..4) { i }),
        InvalidArgument,
        "4 items into 3 equal runs"
    );
    assert_error!(
        reduce!(&queue, Sum => &mut none, (index i in 0..4) { i }),
        InvalidArgument,
        "into 0 equal runs"
    );
    assert_error!(
        inclusive_scan!(&queue, Sum => &mut three, (index i in 0..4) { i }),
        InvalidArgument,
        "4 items into 3"
    );
    reduce!(&queue, Sum => &mut none, (index i in 0..0) { i })?.wait()?;
    assert_eq!(read(&queue, &three), [7; 3]);
    Ok(())
}

#[test]
fn any_value_reaches_the_host() -> Result<()> {
    #[device]
    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Sign {
        Minus = -1,
        Plus = 1,
    }
    let (queue, modulus) = (Queue::new(), 1009);
    let x = buffer![&queue; 2.0_f32, f32::NAN, -3.0, 2.0]?;
    let parts =
        reduce!(&queue, Max, (index i, &x in &x) { (i as u8, (x, [-(i as i64), 5]), x as f64) })?
            .wait()?;
    assert_eq!(parts, (3, (2.0, [0, 5]), 2.0));
    let sign = |x: f32| if x < 0.0 { Sign::Minus } else { Sign::Plus };
    let first = reduce!(&queue, Combine(None, |a, b| a.or(b)), (index i, &x in &x) { (x < 0.0).then_some((true, Sign::Minus, i)) })?;
    assert_eq!(first.wait()?, Some((true, sign(-3.0), 2)));
    let factorial =
        reduce!(&queue, Combine(1, |a, b| a * b % modulus), (index i in 1..1009) { i })?;
    assert_eq!(factorial.wait()?, modulus - 1);
    let counts = reduce!(&queue, Sum, (index i in 0..5000) { let mut one = [0_u32; 256]; one[i % 250] = 1; one })?.wait()?;
    assert_eq!(counts, std::array::from_fn(|k| if k < 250 { 20 } else { 0 }));
    assert_error!(
        reduce!(&queue, Sum, (index _ in 0..2) { [0_u32; 257] }),
        Unsupported,
        "1028 bytes"
    );
    Ok(())
}

#[test]
fn floats_give_the_same_on_every_run() -> Result<()> {
    let (queue, len) = (Queue::new(), 1_500_003);
    let x = map!(&queue, (index i in 0..len) { (i * i % 1013) as f32 / 7.0 })?;
    let mut sums = queue.alloc_like(&x)?.wait()?;
    let mut run =
        || inclusive_scan!(&queue, Sum => &mut sums, (&x in &x) { x }).map(|_| read(&queue, &sums));
    let first = run()?;
    for _ in 0..if queue.get_device().has(Aspect::Cpu) { 3 } else { 200 } {
        assert_same(&run()?, &first);
    }
    let exact = running(read(&queue, &x).into_iter().map(f64::from), 0.0, |a, b| a + b);
    assert!(
        first
            .iter()
            .zip(&exact[1..])
            .all(|(found, exact)| (f64::from(*found) - exact).abs() <= 2e-5 * exact)
    );
    Ok(())
}

#[test]
fn maps_and_filters() {
    for_inputs(|queue, input| {
        let values = input.values::<u32>();
        let x = input.banded(queue, &values);
        let narrow = map!(queue, (&x in &x.view()) { (x >> 3) as u8 })?;
        assert_same(&read(queue, &narrow), &Vec::from_iter(values.iter().map(|x| (x >> 3) as u8)));
        let light =
            filter_map!(queue, (&x in &x.view()) { (x % 3 != 1).then_some(x as u16) })?.wait()?;
        assert_same(
            &read(queue, &light),
            &Vec::from_iter(values.iter().filter(|x| *x % 3 != 1).map(|x| *x as u16)),
        );
        let heavy = filter_map!(queue, (&x in &x.view()) { Some(affine(stirred(x).checked_sub(1 << 31)?)) })?.wait()?;
        let expected = values.iter().filter_map(|x| stirred(*x).checked_sub(1 << 31)).map(affine);
        assert_same(&read(queue, &heavy), &Vec::from_iter(expected));
        Ok(())
    });
}

#[test]
fn an_item_that_faults_leaves_nothing_of_the_pool() -> Result<()> {
    let (queue, len) = (Queue::new(), 9000);
    let (divisors, dirty) = (map!(&queue, (index i in 0..len) { (i % 4000 != 7) as u32 })?, || {
        buffer![&queue; 77_u32; len].map(drop)
    });
    let ones = read(&queue, &divisors);
    let (mut sums, mut products) = (buffer![&queue; 77; len]?, buffer![&queue; 77; 2]?);
    dirty()?;
    let quotients = map!(&queue, (&d in &divisors) { 1 / d })?;
    assert_error!(queue.download(&quotients)?.wait(), KernelFault, "1 / d");
    assert_error!(queue.wait(), KernelFault);
    assert_eq!(read(&queue, &quotients), ones);
    assert_error!(
        inclusive_scan!(&queue, Sum => &mut sums, (&d in &divisors) { 1 / d })?.wait(),
        KernelFault
    );
    assert_eq!(read(&queue, &sums), running(ones, 0, |a, b| a + b)[1..]);
    assert_error!(
        reduce!(&queue, Combine(1, |a, b| a * b) => &mut products, (&d in &divisors) { 1 / d })?
            .wait(),
        KernelFault
    );
    assert_eq!(read(&queue, &products), [1, 1]);
    assert_error!(filter_map!(&queue, (&d in &divisors) { Some(1 / d) })?.wait(), KernelFault);
    assert_error!(
        reduce!(&queue, Combine(1, |a, b| a / b), (&d in &divisors) { d })?.wait(),
        KernelFault,
        "a / b",
        "in its `Combine`"
    );
    Ok(())
}

/// Large values take over each other's storage, but not that of the result.
#[test]
fn a_large_value_lasts_to_the_end_of_its_body() -> Result<()> {
    let queue = Queue::new();
    let rows = map!(&queue, (index i in 0..2) {
        let row: [u32; 512] = std::array::from_fn(|k| (k + i) as u32);
        assert!(row.map(|v| v * v + 7)[i] > 0);
        row
    })?;
    assert!(read(&queue, &rows) == [0, 1].map(|i| std::array::from_fn(|k| k as u32 + i)));
    Ok(())
}
