//! Counting numbers in bins of one width.

use super::keyed::chunk_for;
use super::scratch;
use super::words::{Word, require_room, with_word};
use crate::buffer::{Destination, DeviceBuffer, Source, View, ViewMut};
use crate::compute::shapes::is_cpu;
use crate::compute::{Float, Integer, Scalar, Target, Value, as_one};
use crate::error::error;
use crate::graph::Recorder;
use crate::queue::Sink;
use crate::{Error, Result, device, each};
use bytemuck::Pod;
use oneapi_rs_ir::types::Kind;
use std::ops::{Bound, RangeBounds};

/// Cuts `range` into as many equal bins as there are `counts`, and counts the values in each. Values outside
/// the range, and NaNs, are not counted.
///
/// ```
/// use oneapi_rs::algorithm::histogram;
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let mut counts = buffer![&queue; 0_u32; 2]?;
/// histogram(&queue, &buffer![&queue; 0.1, 0.4, 1.0, 7.0]?, 0.0..=1.0, &mut counts)?;
/// assert_eq!(queue.download(&counts)?.wait()?, [2, 1]);
/// histogram(&queue, &buffer![&queue; 5_u8, 128, 255]?, .., &mut counts)?;
/// assert_eq!(queue.download(&counts)?.wait()?, [1, 2]);
/// # Ok::<(), Error>(())
/// ```
///
/// An integer's bin is exact. A float's is `(value - low) * (bins / (high - low))`, worked out in `f64` for
/// `f64` and otherwise in `f32`, so one within rounding of an edge may fall on either side.
///
/// # Errors
/// - [`InvalidArgument`](crate::Error::InvalidArgument) if `I` cannot hold the number of values; for no bins, an
///   empty range, or a range of floats that is not finite; or for a range of integers whose length times the bins is
///   2⁶⁴ or more, unless the bins divide it.
/// - [`OutOfMemory`](crate::Error::OutOfMemory) if the scratch memory cannot be had.
/// - [Those of every algorithm](crate::algorithm#errors).
pub fn histogram<D: Target, T: Scalar, I: Integer>(
    target: &D,
    values: &impl Source<T>,
    range: impl RangeBounds<T>,
    counts: &mut impl Destination<I>,
) -> Result<D::Output> {
    let (values, mut counts) = (View::of(values), ViewMut::of(counts));
    require_room::<I>("histogram", values.len(), "count")?;
    let (bins, range) = (
        counts.len(),
        [range.start_bound(), range.end_bound()].map(|end| end.map(|end| end.__bits())),
    );
    if bins == 0 {
        return Err(refuse("there are no bins"));
    }
    as_one(target, "histogram", |recorder| {
        let rows = match T::__KIND {
            Kind::F32 => count::<f32>(
                recorder,
                values.cast()?,
                bins,
                Scaled::<f32>::new::<f32>(range, bins)?,
            ),
            Kind::F64 => count::<f64>(
                recorder,
                values.cast()?,
                bins,
                Scaled::<f64>::new::<f64>(range, bins)?,
            ),
            #[cfg(feature = "half")]
            Kind::F16 => count::<half::f16>(
                recorder,
                values.cast()?,
                bins,
                Scaled::<f32>::new::<half::f16>(range, bins)?,
            ),
            #[cfg(feature = "half")]
            Kind::Bf16 => count::<half::bf16>(
                recorder,
                values.cast()?,
                bins,
                Scaled::<f32>::new::<half::bf16>(range, bins)?,
            ),
            kind => {
                with_word!(W of kind.size(), count_integers::<W>(recorder, values.cast()?, kind, range, bins))
            }
        }?;
        with_word!(W of size_of::<I>(), add_up::<W>(recorder, &rows, counts.view_mut(..).cast()?))
    })
}

fn refuse(problem: &str) -> Error {
    error!(InvalidArgument, "`histogram` cannot cut its range into bins: {problem}")
}

#[device(crate = crate)]
trait Bins<T>: Copy {
    /// If the value has none, this is past the last.
    fn bin(self, value: T) -> usize;
}

/// An integer's bin is its distance from the first, shifted.
#[device(crate = crate)]
#[derive(Clone, Copy)]
struct Shifted<W> {
    first: W,
    shift: u32,
}

/// Or else times `factor`, and divided by `divisor`.
#[device(crate = crate)]
#[derive(Clone, Copy)]
struct Divided<W> {
    first: W,
    farthest: W,
    factor: usize,
    divisor: usize,
}

#[device(crate = crate)]
impl<W: Word> Bins<W> for Shifted<W> {
    fn bin(self, value: W) -> usize {
        (value.wrapping_sub(self.first) >> self.shift).widen()
    }
}

#[device(crate = crate)]
impl<W: Word> Bins<W> for Divided<W> {
    fn bin(self, value: W) -> usize {
        let distance = value.wrapping_sub(self.first);
        if distance <= self.farthest {
            distance.widen() * self.factor / self.divisor
        } else {
            usize::MAX
        }
    }
}

fn count_integers<W: Word>(
    recorder: &Recorder,
    values: View<'_, W>,
    kind: Kind,
    range: [Bound<u64>; 2],
    bins: usize,
) -> Result<DeviceBuffer<usize>> {
    let ([start, end], (least, greatest)) =
        (range.map(|end| end.map(|bits| kind.integer(bits))), kind.limits());
    let inner = |end, step: i128, otherwise| match end {
        Bound::Included(end) => end,
        Bound::Excluded(end) => end + step,
        Bound::Unbounded => otherwise,
    };
    let (first, last, parts) = (inner(start, 1, least), inner(end, -1, greatest), bins as i128);
    let (factor, divisor) = match last - first + 1 {
        ..=0 => return Err(refuse("it is empty")),
        _ if bins == 1 => (0, 1),
        len if len % parts == 0 => (1, (len / parts) as usize),
        len if len * parts < 1 << 64 => (bins, len as usize),
        _ => {
            return Err(refuse(
                "it is too long for so many bins; make its length a multiple of their number",
            ));
        }
    };
    let [first, farthest] = [first, last - first].map(|word| W::cut_from(word as usize));
    match factor == 1 && divisor.is_power_of_two() {
        true => count(recorder, values, bins, Shifted { first, shift: divisor.ilog2() }),
        false => count(recorder, values, bins, Divided { first, farthest, factor, divisor }),
    }
}

/// `F` is the type in which it computes.
#[device(crate = crate)]
#[derive(Clone, Copy)]
struct Scaled<F> {
    low: F,
    high: F,
    /// Whether each end counts.
    ends: [bool; 2],
    scale: F,
    last: usize,
}

impl<F: Float> Scaled<F> {
    fn new<T: Float>(range: [Bound<u64>; 2], bins: usize) -> Result<Self> {
        let [low, high] = range.map(|end| match end {
            Bound::Included(bits) | Bound::Excluded(bits) => F::from_f64(
                bytemuck::pod_read_unaligned::<T>(&bits.to_le_bytes()[..size_of::<T>()]).to_f64(),
            ),
            Bound::Unbounded => F::INFINITY,
        });
        let (scale, ends) = (
            F::from_f64(bins as f64) / (high - low),
            range.map(|end| matches!(end, Bound::Included(_))),
        );
        match scale > F::ZERO && scale.is_finite() {
            true => Ok(Self { low, high, ends, scale, last: bins - 1 }),
            false => Err(refuse(
                "a range of floats needs a start below its end, and a finite distance between them",
            )),
        }
    }
}

macro_rules! scaled {
    ($($value:ty: $float:ident)*) => {$(
        #[device(crate = crate)]
        impl Bins<$value> for Scaled<$float> {
            fn bin(self, value: $value) -> usize {
                let (value, Self { low, high, ends, scale, last }) = ($float::from(value), self);
                let inside = (value > low || ends[0] && value == low) && (value < high || ends[1] && value == high);
                if inside { last.min(((value - low) * scale) as usize) } else { usize::MAX }
            }
        }
    )*};
}
scaled!(f32: f32 f64: f64);
#[cfg(feature = "half")]
scaled!(half::f16: f32 half::bf16: f32);

/// Gives rows of counts, whose sum is the histogram.
fn count<T: Pod + Value>(
    recorder: &Recorder,
    values: View<'_, T>,
    bins: usize,
    cut: impl Bins<T>,
) -> Result<DeviceBuffer<usize>> {
    let (len, chunk) = (values.len(), chunk_for(values.len(), bins));
    let on_cpu = is_cpu(recorder.queue().device());
    // SAFETY: it is zeroed next.
    let mut rows =
        unsafe { scratch(recorder, if on_cpu { len.div_ceil(chunk) * bins } else { bins }) }?;
    recorder.fill(&mut rows, 0)?;
    match bins {
        _ if on_cpu => each!(recorder, (index c, row in rows.rows_mut(bins)) {
            for &value in &values[c * chunk..len.min(c * chunk + chunk)] {
                if let Some(count) = row.get_mut(cut.bin(value)) {
                    *count += 1;
                }
            }
        }),
        ..=256 => count_in_groups::<T, 256>(recorder, values, cut, &mut rows),
        257..=4096 => count_in_groups::<T, 4096>(recorder, values, cut, &mut rows),
        _ => each!(recorder, (&value in &values, counts in rows.atomic()) {
            if let Some(count) = counts.get(cut.bin(value)) {
                count.fetch_add(1);
            }
        }),
    }?;
    Ok(rows)
}

/// Each group counts in local memory first. `N` is at least the number of bins.
fn count_in_groups<T: Pod + Value, const N: usize>(
    recorder: &Recorder,
    values: View<'_, T>,
    cut: impl Bins<T>,
    counts: &mut DeviceBuffer<usize>,
) -> Result<()> {
    const GROUP: usize = 256;
    /// How many values an item reads at once.
    const BATCH: usize = 8;
    let (len, last) = (values.len(), values.len().saturating_sub(1));
    let rounds = (len >> 22).clamp(1, 32);
    let chunk = rounds * BATCH * GROUP;
    each!(recorder, (index _ in 0..len.div_ceil(chunk) * GROUP, group g of GROUP, counts in counts.atomic()) {
        let own = g.atomics([0_u32; N]);
        for round in 0..rounds {
            let first = g.index() * chunk + round * BATCH * GROUP + g.local_index();
            let batch: [T; BATCH] = std::array::from_fn(|k| values[last.min(first + k * GROUP)]);
            for (k, value) in batch.into_iter().enumerate() {
                let bin = cut.bin(value);
                if first + k * GROUP < len && bin < N {
                    own[bin].fetch_add(1);
                }
            }
        }
        g.barrier();
        for bin in (g.local_index()..counts.len()).step_by(GROUP) {
            let count = own[bin].load();
            if count > 0 {
                counts[bin].fetch_add(count as usize);
            }
        }
    })
}

fn add_up<W: Word>(
    recorder: &Recorder,
    rows: &DeviceBuffer<usize>,
    mut counts: ViewMut<'_, W>,
) -> Result<()> {
    let bins = counts.len();
    each!(recorder, (count in &mut counts, column in rows.columns(bins)) { *count = W::cut_from(column.iter().sum()) })
}
