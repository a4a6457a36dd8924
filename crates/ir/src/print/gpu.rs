//! How many items a GPU's work-item takes, and which.
//!
//! A GPU reaches the speed of its memory only if each work-item has about 16 bytes on their way. So a
//! short body runs for a *pack* of neighbouring items, whose elements are moved at once. A body that
//! reads around its position instead gains more from work-groups that are tiles of its grid.

use super::{Fold, Spread, loops};
use crate::link::Task;
use crate::program::{Op, Program, Statement, Var, matching, visit};
use crate::syntax::Operator;
use std::collections::HashMap;

const PACK_BYTES: usize = super::ALIGNMENT;
/// How many bytes a work-item of a reduction reads at a time.
const FOLD_BYTES: usize = 64;
/// How many statements the copies of a body may have in all.
const MOST_UNROLLED: usize = 2048;
const SHORT_ROUND: usize = 128;
/// What a maths function or a division of integers counts as.
const COSTLY: usize = 24;
/// Each read at an item's position, in a pack, fetches as much as the whole pack's elements.
const MOST_READS_BESIDE: usize = 3;
/// How many items of a grid one work-item of a short body takes.
const STACK: usize = 4;

impl Program {
    /// `tiles` is whether the device can launch the items as a grid.
    pub(super) fn spread_on_a_gpu(&self, tiles: bool) -> Spread {
        let size = self.weight(&self.body);
        let copies = size.map_or(1, |size| (MOST_UNROLLED / size.max(1)).max(1));
        let (tiles, reads) = (tiles && self.dimensions > 1, self.axes_of_reads());
        let packs = self.widest_element().filter(|widest| match self.dimensions {
            1 => reads.len() <= MOST_READS_BESIDE || *widest < 4,
            _ => reads.iter().all(|axes| axes.is_power_of_two()),
        });
        match packs.map(|widest| ((PACK_BYTES / widest).min(1 << copies.ilog2()), widest)) {
            Some((len, widest)) if size.is_some() && (len > 1 || widest == PACK_BYTES) => {
                Spread::Packs(len)
            }
            _ if tiles => Spread::Tiles(STACK.min(1 << copies.ilog2())),
            _ => Spread::Linear,
        }
    }

    /// `group` is the size of a work-group. If the values are `stored`, the body is no part of it.
    pub(super) fn fold_on_a_gpu(&self, group: usize, aligned: bool, stored: bool) -> Fold {
        let body = if stored { Some(0) } else { self.weight(&self.body) };
        let weight = body.zip(self.weight(&self.operator)).map(|(body, operator)| body + operator);
        let copies = weight.map_or(1, |weight| (MOST_UNROLLED / weight.max(1)).max(1));
        let widest = self.widest_element().filter(|_| !stored);
        // Only a reduction needs no registers for the values.
        let held = if let Task::Reduce(_) = self.task { 1 } else { self.folded().layout().0 };
        let size = held.next_power_of_two().max(widest.unwrap_or(4));
        // Longer tiles look back less often.
        let bytes = if let Task::Reduce(_) = self.task { FOLD_BYTES } else { 2 * FOLD_BYTES };
        let len = (bytes / size).clamp(1, 32).min(1 << copies.ilog2());
        let pack = (PACK_BYTES / size).clamp(1, len);
        Fold::Warps { group, depth: len / pack, pack, whole: aligned && widest.is_some() }
    }

    /// Whether the operator is short enough to be copied to each of its many uses.
    pub(super) fn has_short_operator(&self) -> bool {
        self.weight(&self.operator).is_some_and(|weight| weight <= 2 * SHORT_ROUND)
    }

    /// About how many instructions these come to, unless they have a loop that is not unrolled.
    fn weight(&self, statements: &[Statement]) -> Option<usize> {
        let is_long = |statement: &Statement| match statement {
            _ if self.is_costly(statement) => true,
            Statement::Let(var) => match self.op(*var) {
                Some(Op::Divide(..) | Op::Binary(Operator::Rem, ..) | Op::Atomic(..)) => true,
                Some(Op::Method(name, _)) => ["div", "rem", "pow"].iter().any(|s| name.contains(s)),
                _ => false,
            },
            other => matches!(other, Statement::Print(..)),
        };
        Some(loops::size(self, statements)? + COSTLY * matching(statements, is_long).len())
    }

    /// Whether a loop's rounds are short and read a buffer or local memory, so that the reads of several should overlap.
    pub(super) fn waits_for_reads(&self, round: &[Statement]) -> bool {
        let reads = |statement: &Statement| matches!(statement, Statement::Let(var) if self.reads_a_buffer(*var));
        self.weight(round).is_some_and(|weight| weight <= SHORT_ROUND)
            && !matching(round, reads).is_empty()
    }

    fn reads_a_buffer(&self, var: Var) -> bool {
        let Some(&Op::Load(address)) = self.op(var) else { return false };
        self.elements.iter().all(|element| element.var != address)
            && self.root(address).map_or(self.group.is_some(), |root| matches!(root, Op::Word(_)))
    }

    /// In bytes, if all the elements suit packs. Rows and columns are far apart for the items of one.
    fn widest_element(&self) -> Option<usize> {
        let elements = self.elements.iter().map(|element| self.ty(element.var).peeled());
        let suits = |size: &usize| size.is_power_of_two() && *size <= PACK_BYTES;
        let sizes: Option<Vec<_>> = (elements
            .chain((self.task == Task::Map).then_some(&self.value)))
        .map(|ty| Some(ty.layout().0).filter(suits))
        .collect();
        sizes?.into_iter().max().filter(|_| !self.has_rows_or_columns)
    }

    /// For each read of a buffer at a place that follows from the position, a bit for each axis that it
    /// follows. It guides only speed, so it ignores what loops and branches carry.
    fn axes_of_reads(&self) -> Vec<u8> {
        let (mut axes, mut reads) = (HashMap::<Var, u8>::new(), Vec::new());
        visit(&self.body, &mut |statement| {
            let (var, from) = match *statement {
                Statement::Let(var) => (var, self.reads(statement)),
                Statement::Exit { label, value: Some(value), .. } => {
                    (self.results[label].unwrap_or(value), vec![value])
                }
                _ => return,
            };
            let followed =
                from.iter().filter_map(|var| axes.get(var)).fold(0, |all, one| all | one);
            let own = match self.op(var) {
                _ if self.elements.iter().any(|element| element.var == var) => 0,
                Some(Op::Index) => (1 << self.dimensions) - 1,
                Some(Op::Position(axis)) => 1 << axis,
                _ if self.reads_a_buffer(var) => {
                    reads.extend((followed != 0).then_some(followed));
                    0
                }
                _ => followed,
            };
            *axes.entry(var).or_default() |= own;
        });
        reads
    }
}
