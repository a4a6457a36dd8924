//! Where a launch's items lie, with the extra ones that fill its last work-groups.

use super::Prover;
use super::interval::Interval;
use crate::program::Op;
use crate::types::Kind;
use crate::words::{EXTENTS, ITEMS, STARTS};

fn below(count: i128) -> Interval {
    Interval::new(0, (count - 1).max(0))
}

impl Prover<'_> {
    /// For each axis of a group, its size and the most items that the groups must cover.
    fn axes(&self) -> Vec<(i128, i128)> {
        let size = self.program.group.as_ref().map_or(&[1][..], |group| &group.size);
        let extent = |axis| if size.len() == 1 { ITEMS } else { EXTENTS + axis };
        let axis = |(axis, size): (usize, &usize)| {
            (*size as i128, self.word(extent(axis), Kind::U64).high)
        };
        size.iter().enumerate().map(axis).collect()
    }

    pub(super) fn has_whole_groups(&self) -> bool {
        self.launch.is_some() && self.axes().iter().all(|(size, extent)| extent % size == 0)
    }

    /// The range of an operation that tells where an item is; see `groups.hpp`.
    pub(super) fn position(&self, op: &Op) -> Interval {
        let (axes, most) = (self.axes(), |word| self.word(word, Kind::U64).high);
        let extra = |(size, extent): (i128, i128)| (-extent).rem_euclid(size);
        let whole = self.has_whole_groups();
        match *op {
            Op::Inside => Interval::new(whole.into(), 1),
            Op::Member(axis) => below(axes[axis].0),
            Op::Group(axis) => below((axes[axis].1 + extra(axes[axis])) / axes[axis].0),
            Op::Position(axis) => {
                below(most(EXTENTS + axis) + axes.get(axis).copied().map_or(0, extra))
                    .plus(self.word(STARTS + axis, Kind::U64))
            }
            _ if axes.len() == 1 => below(most(ITEMS) + extra(axes[0])),
            _ => below(most(ITEMS) + i128::from(!whole)),
        }
    }
}
