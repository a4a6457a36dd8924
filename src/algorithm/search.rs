//! Binary searches, many at once.

use super::require_equal;
use super::words::{Order, Word, require_room, with_word};
use crate::buffer::{Destination, Source, View, ViewMut};
use crate::compute::{Integer, Scalar, Target, as_one};
use crate::graph::Recorder;
use crate::{Result, each};
use oneapi_rs_ir::types::Kind;

/// For each of `queries`, writes how many of `sorted` are less: the first position at which it could be
/// inserted. `sorted` is in the order of [`sort`](super::sort); if not, some position is written.
///
/// ```
/// use oneapi_rs::algorithm::lower_bound;
/// use oneapi_rs::prelude::*;
///
/// let queue = Queue::try_new()?;
/// let (sorted, mut positions) = (buffer![&queue; 1, 4, 4, 9]?, buffer![&queue; 0_u32; 2]?);
/// lower_bound(&queue, &sorted, &buffer![&queue; 4, 10]?, &mut positions)?;
/// assert_eq!(queue.download(&positions)?.wait()?, [1, 4]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// - [`InvalidArgument`](crate::Error::InvalidArgument) if `queries` and `positions` differ in length, or `I`
///   cannot hold the length of `sorted`.
/// - [Those of every algorithm](crate::algorithm#errors).
pub fn lower_bound<D: Target, K: Scalar, I: Integer>(
    target: &D,
    sorted: &impl Source<K>,
    queries: &impl Source<K>,
    positions: &mut impl Destination<I>,
) -> Result<D::Output> {
    bounds(target, false, [View::of(sorted), View::of(queries)], ViewMut::of(positions))
}

/// As [`lower_bound`], but it counts the equal ones too, and so gives the last such position.
///
/// # Errors
/// - [`InvalidArgument`](crate::Error::InvalidArgument) if `queries` and `positions` differ in length, or `I`
///   cannot hold the length of `sorted`.
/// - [Those of every algorithm](crate::algorithm#errors).
pub fn upper_bound<D: Target, K: Scalar, I: Integer>(
    target: &D,
    sorted: &impl Source<K>,
    queries: &impl Source<K>,
    positions: &mut impl Destination<I>,
) -> Result<D::Output> {
    bounds(target, true, [View::of(sorted), View::of(queries)], ViewMut::of(positions))
}

fn bounds<D: Target, K: Scalar, I: Integer>(
    target: &D,
    upper: bool,
    [sorted, queries]: [View<'_, K>; 2],
    mut positions: ViewMut<'_, I>,
) -> Result<D::Output> {
    let name = if upper { "upper_bound" } else { "lower_bound" };
    require_equal(name, (queries.len(), "queries"), (positions.len(), "positions"))?;
    require_room::<I>(name, sorted.len(), "position")?;
    as_one(target, name, |recorder| {
        with_word!(W of size_of::<K>(), with_word!(P of size_of::<I>(), {
            search::<W, P>(recorder, K::__KIND, upper, [sorted.cast()?, queries.cast()?], positions.view_mut(..).cast()?)
        }))
    })
}

fn search<W: Word, P: Word>(
    recorder: &Recorder,
    kind: Kind,
    upper: bool,
    [sorted, queries]: [View<'_, W>; 2],
    mut positions: ViewMut<'_, P>,
) -> Result<()> {
    let (order, len) = (Order::<W>::of(kind), sorted.len());
    let steps = usize::BITS - len.leading_zeros();
    // All items take as many steps, so none waits for its neighbours.
    each!(recorder, (position in &mut positions, &query in &queries) {
        let (query, mut count) = (order.rank(query), 0);
        for step in (0..steps).rev() {
            let more = count + (1_usize << step);
            let key = order.rank(sorted[more.clamp(1, len) - 1]);
            if more <= len && (key < query || upper && key == query) {
                count = more;
            }
        }
        *position = P::cut_from(count)
    })
}
