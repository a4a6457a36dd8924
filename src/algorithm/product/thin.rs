//! Products with only a few rows or columns. Memory sets their speed, so they read the large matrix in its order.

use super::{Factors, in_slices, scratch};
use crate::buffer::ViewMut;
use crate::compute::Float;
use crate::compute::shapes::is_cpu;
use crate::graph::Recorder;
use crate::queue::Sink;
use crate::{Result, each, reduce};

/// The most rows or columns of a thin product.
pub(super) const FEW: usize = 4;
/// From this length on, a row of `a` is worth several items.
pub(super) const LONG: usize = 128;

/// How many items take turns at the terms of one sum.
const LANES: usize = 16;

/// For few rows, or a tiny `b`. Neighbouring items take neighbouring columns of `b`.
pub(super) fn by_columns<T: Float>(
    recorder: &Recorder,
    Factors { a, b, sizes: [m, k, n] }: Factors<'_, T>,
    c: &mut ViewMut<'_, T>,
) -> Result<()> {
    let depth = k.isqrt().max(32).min(k);
    in_slices(recorder, [k, depth], c, |slices, parts| {
        each!(recorder, (index [slice, y, x] in [slices, m, n], part in parts) {
            let mut sum = T::ZERO;
            for step in 0..depth {
                let j = slice * depth + step;
                if j < k {
                    sum = a[y * k + j].mul_add(b[j * n + x], sum);
                }
            }
            *part = sum
        })
    })
}

/// For few columns. Neighbouring items take neighbouring terms of one sum, and a reduction adds their totals.
pub(super) fn by_rows<T: Float>(
    recorder: &Recorder,
    Factors { a, b, sizes: [m, k, n] }: Factors<'_, T>,
    c: &mut ViewMut<'_, T>,
) -> Result<()> {
    let most_steps = if is_cpu(recorder.queue().device()) { 256 } else { 64 };
    let slices = k.div_ceil(LANES * most_steps);
    let steps = k.div_ceil(LANES * slices);
    // SAFETY: the first kernel fills the one, and the second the other.
    let (mut transposed, mut parts) = unsafe {
        (
            scratch::<T>(recorder, if n > 1 { b.len() } else { 0 })?,
            scratch::<T>(recorder, c.len() * slices * LANES)?,
        )
    };
    if n > 1 {
        each!(recorder, (index [x, j] in [n, k], to in &mut transposed) { *to = b[j * n + x] })?;
    }
    let columns = if n > 1 { transposed.view(..) } else { b };
    let (jobs, whole) = (m * n * slices, k - k % LANES);
    each!(recorder, (index [job, lane] in [jobs, LANES], group _ of [16, LANES], part in &mut parts) {
        if job >= jobs {
            return;
        }
        let (y, x, slice) = (job / slices / n, job / slices % n, job % slices);
        let term = |j: usize, sum: T| a[y * k + j].mul_add(columns[x * k + j], sum);
        let mut sum = T::ZERO;
        for step in 0..steps {
            // A CPU would mask the reads behind a test that differs between lanes.
            let first = (slice * steps + step) * LANES;
            if first + LANES <= k {
                sum = term(first + lane, sum);
            }
        }
        let rest = whole + lane;
        *part = if slice == 0 && rest < k { term(rest, sum) } else { sum }
    })?;
    reduce!(recorder, Sum => c, (&part in &parts) { part })
}
