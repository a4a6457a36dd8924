//! The product of two matrices.

mod panels;
mod thin;
mod tiles;

use super::scratch;
use crate::buffer::sealed::Memory;
use crate::buffer::{Destination, Source, View, ViewMut};
use crate::compute::shapes::is_cpu;
use crate::compute::{Float, Target, as_one};
use crate::error::error;
use crate::graph::Recorder;
use crate::queue::{Sink, Submission};
use crate::{Result, device, each};

/// A GPU's work-group is a square of this many items on a side, and takes as many terms of its sums in each step.
const SIDE: usize = 16;

/// Sets `c` to the product of `a` and `b`. All are row-major: `a` has `m` rows of `k`, `b` has `k` rows of
/// `n`, and `c` has `m` rows of `n`.
///
/// ```
/// use oneapi_rs::algorithm::matmul;
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let a = buffer![&queue; 1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0]?;
/// let (b, mut c) = (buffer![&queue; 1.0, 0.0, -2.0]?, buffer![&queue; 0.0; 2]?);
/// matmul(&queue, &a, &b, &mut c, [2, 3, 1])?;
/// assert_eq!(queue.download(&c)?.wait()?, [-5.0, -8.0]);
/// # Ok::<(), Error>(())
/// ```
///
/// Any size may be 0, and if `k` is, `c` becomes zeros. Products and sums may be fused, and are added in an order
/// that depends on the sizes and the device, and is the same on every run. Floats of 16 bits are computed in
/// `f32`, and rounded once.
///
/// # Errors
/// - [`InvalidArgument`](crate::Error::InvalidArgument) if a length is not that of its matrix.
/// - [`Unsupported`](crate::Error::Unsupported) if the device lacks `T`.
/// - [`OutOfMemory`](crate::Error::OutOfMemory) if the scratch memory cannot be had. On a CPU that is about the
///   size of `b`.
/// - [Those of every algorithm](super#errors).
pub fn matmul<D: Target, T: Float>(
    target: &D,
    a: &impl Source<T>,
    b: &impl Source<T>,
    c: &mut impl Destination<T>,
    [m, k, n]: [usize; 3],
) -> Result<D::Output> {
    let (a, b, mut c) = (View::of(a), View::of(b), ViewMut::of(c));
    require_shape("a", a.len(), [m, k])?;
    require_shape("b", b.len(), [k, n])?;
    require_shape("c", c.len(), [m, n])?;
    as_one(target, "matmul", |recorder| {
        // Atomic stores do not show that every element is replaced, and with it any failure that `c` held.
        let allocation = c.__region().allocation;
        let whole = c.len() * size_of::<T>() == allocation.size();
        recorder.accept(Submission::default().sets(allocation, whole), |_| Ok(()))?;
        match size_of::<T>() {
            _ if a.is_empty() || b.is_empty() => recorder.fill(&mut c, T::ZERO),
            2 => widened(recorder, Factors { a, b, sizes: [m, k, n] }, &mut c),
            _ => multiply(recorder, Factors { a, b, sizes: [m, k, n] }, &mut c),
        }
    })
}

fn require_shape(name: &str, len: usize, [rows, columns]: [usize; 2]) -> Result<()> {
    let wanted = rows as u128 * columns as u128;
    match wanted == len as u128 {
        true => Ok(()),
        false => Err(error!(
            InvalidArgument,
            "`matmul` got {len} elements for `{name}`, and a matrix of {rows}×{columns} has {wanted}; the sizes are \
             [m, k, n], for `a` of m×k, `b` of k×n and `c` of m×n"
        )),
    }
}

/// Two matrices that fit each other, of which neither is empty.
#[derive(Clone, Copy)]
struct Factors<'a, T: Float> {
    a: View<'a, T>,
    b: View<'a, T>,
    sizes: [usize; 3],
}

fn multiply<T: Float>(
    recorder: &Recorder,
    factors: Factors<'_, T>,
    c: &mut ViewMut<'_, T>,
) -> Result<()> {
    let ([m, k, n], on_cpu) = (factors.sizes, is_cpu(recorder.queue().device()));
    // A panel or a tile soon pays, if there are the rows to fill it.
    if n <= (if m > thin::FEW { 1 } else { thin::FEW }) && k >= thin::LONG {
        thin::by_rows(recorder, factors, c)
    } else if m <= thin::FEW || (!on_cpu && k * n <= SIDE) {
        thin::by_columns(recorder, factors, c)
    } else if on_cpu {
        panels::multiply(recorder, factors, c)
    } else {
        tiles::multiply(recorder, factors, c)
    }
}

/// A sum in 16 bits would stop growing after a few hundred terms.
fn widened<T: Float>(
    recorder: &Recorder,
    Factors { a, b, sizes }: Factors<'_, T>,
    c: &mut ViewMut<'_, T>,
) -> Result<()> {
    // SAFETY: the conversions fill the first two, and the product the third.
    let (mut left, mut right, mut product) = unsafe {
        (scratch(recorder, a.len())?, scratch(recorder, b.len())?, scratch(recorder, c.len())?)
    };
    for (wide, narrow) in [(&mut left, a), (&mut right, b)] {
        each!(recorder, (wide in wide, &narrow in &narrow) { *wide = narrow.to_f32() })?;
    }
    multiply(
        recorder,
        Factors { a: left.view(..), b: right.view(..), sizes },
        &mut product.view_mut(..),
    )?;
    each!(recorder, (c in c, &wide in &product) { *c = T::from_f32(wide) })
}

/// Cuts the `k` terms of each sum into slices of `depth`, so that a small `c` can keep a device busy.
/// `partial` is given their number, and must fill one `c` for each.
fn in_slices<T: Float>(
    recorder: &Recorder,
    [k, depth]: [usize; 2],
    c: &mut ViewMut<'_, T>,
    partial: impl FnOnce(usize, &mut ViewMut<'_, T>) -> Result<()>,
) -> Result<()> {
    let (slices, len) = (k.div_ceil(depth), c.len());
    if slices == 1 {
        return partial(1, c);
    }
    // SAFETY: `partial` fills it.
    let mut parts = unsafe { scratch(recorder, len.saturating_mul(slices)) }?;
    partial(slices, &mut parts.view_mut(..))?;
    if slices <= SIDE || is_cpu(recorder.queue().device()) {
        return each!(recorder, (c in c, column in parts.columns(len)) {
            *c = column.iter().fold(T::ZERO, |sum, &part| sum + part)
        });
    }
    // One item of a GPU would wait for each of many slices in turn.
    each!(recorder, (index [first, i] in [SIDE, len], group g of [SIDE, SIDE], c in c.atomic()) {
        let own = (first..slices).step_by(SIDE).fold(T::ZERO, |sum, slice| sum + padded(&parts[..], slices, len, slice, i));
        let (all, [_, column]) = (g.share(own), g.local_index());
        if (first == 0) & (i < len) {
            c[i].store((0..SIDE).fold(T::ZERO, |sum, row| sum + all[row * SIDE + column]));
        }
    })
}

/// The element at `y` and `x`, or zero outside the matrix.
#[device(crate = crate)]
fn padded<T: Float>(matrix: &[T], rows: usize, columns: usize, y: usize, x: usize) -> T {
    if (y < rows) & (x < columns) { matrix[y * columns + x] } else { T::ZERO }
}
