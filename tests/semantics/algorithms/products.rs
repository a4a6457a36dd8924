//! `matmul`, against three plain loops. Small whole numbers make every order of the sums exact.

use crate::{assert_error, read};
use oneapi_rs::algorithm::matmul;
use oneapi_rs::compute::Float;
use oneapi_rs::prelude::*;
use oneapi_rs::{Result, map};

fn plain<T: Float>(a: &[T], b: &[T], [m, k, n]: [usize; 3]) -> Vec<T> {
    let element =
        |i: usize| (0..k).fold(T::ZERO, |sum, j| sum + a[i / n * k + j] * b[j * n + i % n]);
    (0..m * n).map(element).collect()
}

fn whole<T: Float>(len: usize, seed: u64) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| T::from_f32(rng.i8(-4..=4).into())).collect()
}

/// Each matrix is a view at an odd offset, between NaNs that must be neither read nor written.
fn check<T: Float>(queue: &Queue, a: &[T], b: &[T], sizes @ [m, _, n]: [usize; 3]) -> Result<()> {
    let nan = T::from_f32(f32::NAN);
    let framed = |inner: &[T]| [&[nan], inner, &[nan; 200]].concat();
    let (left, right) = (queue.upload(&framed(a))?, queue.upload(&framed(b))?);
    let mut c = queue.upload(&framed(&vec![T::MAX; m * n]))?;
    let (left, right) = (left.view(1..=a.len()), right.view(1..=b.len()));
    matmul(queue, &left, &right, &mut c.view_mut(1..=m * n), sizes)?;
    for (at, (found, wanted)) in
        read(queue, &c).into_iter().zip(framed(&plain(a, b, sizes))).enumerate()
    {
        assert!(
            found == wanted || found.is_nan() && wanted.is_nan(),
            "{sizes:?} at {at}: {found:?}, not {wanted:?}"
        );
    }
    Ok(())
}

fn check_all<T: Float>(all: impl IntoIterator<Item = [usize; 3]>) -> Result<()> {
    let queue = Queue::new();
    all.into_iter()
        .try_for_each(|[m, k, n]| check::<T>(&queue, &whole(m * k, 1), &whole(k * n, 2), [m, k, n]))
}

/// One for each kernel, with and without slices. No size is a multiple of a tile's.
const WAYS: [[usize; 3]; 7] = [
    [127, 35, 251],
    [61, 19, 59],
    [7, 2101, 9],
    [3, 131, 37],
    [2, 7, 3],
    [37, 131, 1],
    [3, 8209, 2],
];

#[test]
fn any_size_of_f32() -> Result<()> {
    let edges =
        [4, 6, 8, 16, 32, 48, 64, 128].into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]);
    let edges = Vec::from_iter([0, 1, 2].into_iter().chain(edges));
    let around = edges.iter().flat_map(|&len| {
        [
            [len, 17, 125],
            [125, len, 33],
            [125, 17, len],
            [len, 129, 1],
            [3, len, 2],
            [1, 33, len],
            [len, 3, len],
        ]
    });
    check_all::<f32>(WAYS.into_iter().chain(around).chain([
        [385, 2, 17],
        [385, 3, 5],
        [9, 70_001, 7],
        [0, 0, 0],
        [1, 1, 1],
        [1, 4096, 1],
    ]))
}

#[test]
fn f64_in_tiles_and_along_rows() -> Result<()> {
    check_all::<f64>([WAYS[0], WAYS[5]])
}

/// Padding is zero, and a product of that with infinity would be NaN.
#[test]
fn infinity_and_nan_reach_only_their_own_row_or_column() -> Result<()> {
    let queue = Queue::new();
    WAYS.into_iter().try_for_each(|[m, k, n]| {
        let (mut a, mut b) = (vec![1.0; m * k], vec![2.0; k * n]);
        (a[0], a[m * k - 1], b[k * n - 1]) = (f32::NAN, f32::INFINITY, f32::INFINITY);
        check(&queue, &a, &b, [m, k, n])
    })
}

#[test]
fn it_is_one_command_that_can_be_recorded() -> Result<()> {
    let (queue, sizes @ [m, k, n]) = (Queue::new(), WAYS[2]);
    let (mut a, b) = (buffer![&queue; 0.0_f32; m * k]?, whole(k * n, 3));
    let (right, mut c) = (queue.upload(&b)?, buffer![&queue; 0.0; m * n]?);
    let graph = Graph::record(&queue, |recorder| matmul(recorder, &a, &right, &mut c, sizes))?;
    for seed in [4, 5] {
        queue.write(&whole(m * k, seed), &mut a)?;
        queue.replay(&graph, (&a, &right, &mut c))?;
        assert_eq!(read(&queue, &c), plain(&whole(m * k, seed), &b, sizes));
    }
    Ok(())
}

#[test]
fn a_failure_comes_from_the_factors_and_not_from_the_former_result() -> Result<()> {
    let (queue, sizes @ [m, k, n]) = (Queue::new(), WAYS[1]);
    let failed = |len: usize| map!(&queue, (index i in 0..len) { (9 / i) as f32 });
    let (a, b, mut c) =
        (buffer![&queue; 1.0; m * k]?, buffer![&queue; 2.0; k * n]?, failed(m * n)?);
    matmul(&queue, &a, &b, &mut c, sizes)?;
    assert_eq!(read(&queue, &c), vec![2.0 * k as f32; m * n]);
    matmul(&queue, &failed(m * k)?, &b, &mut c, sizes)?;
    assert_error!(queue.download(&c)?.wait(), KernelFault, "9 / i");
    assert_error!(queue.wait(), KernelFault);
    Ok(())
}

#[test]
fn wrong_sizes_are_refused() -> Result<()> {
    let queue = Queue::new();
    let (six, none, mut c) =
        (buffer![&queue; 1.0_f32; 6]?, buffer![&queue; 0.0; 0]?, buffer![&queue; 7.0; 4]?);
    assert_error!(
        matmul(&queue, &six, &six, &mut c, [2, 2, 2]),
        InvalidArgument,
        "6 elements for `a`",
        "2×2"
    );
    assert_error!(matmul(&queue, &six, &six, &mut c, [2, 3, 1]), InvalidArgument, "`b`", "3×1");
    assert_error!(matmul(&queue, &six, &six, &mut c, [3, 2, 3]), InvalidArgument, "`c`", "has 9");
    // The product of these sizes wraps to 4.
    assert_error!(
        matmul(&queue, &none, &none, &mut c, [(1 << 62) + 1, 0, 4]),
        InvalidArgument,
        "`c`"
    );
    assert_eq!(read(&queue, &c), [7.0; 4]);
    Ok(())
}
