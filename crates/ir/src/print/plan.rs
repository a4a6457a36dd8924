//! Which kernels a body becomes, and how they spread its items over work-items.

use super::{Processor, Target};
use crate::link::{Reduction, Task};
use crate::program::{Op, Program, Statement, Var, matching, visit};
use crate::types::Ty;

/// The usual size of a work-group on a GPU.
pub const GPU_GROUP: usize = 256;
/// How many work-items of a GPU exchange values without local memory, where the target `has_warps`.
pub const WARP: usize = 32;
/// How many bytes of local memory the values of a tile may take.
const TILE_BYTES: usize = 32 << 10;

/// How a kernel that only runs the body spreads its items. `shapes.hpp` has most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spread {
    /// One work-item for each, in a row.
    Linear,
    /// One for each, in as many dimensions as their positions have.
    Grid,
    /// One for a few in a row, with no vectors of items; see `rows.rs`.
    Rows,
    /// One for this many neighbours in the row; see `gpu.rs`.
    Packs(usize),
    /// As `Grid`, but one for this many neighbours along the slowest axis, and a group is a tile.
    Tiles(usize),
    /// In the body's own work-groups. If they are too many for a grid, they lie in a row.
    Groups { in_a_row: bool },
}

/// How the kernels of a reduction, a scan or a filter take their values; see `reduce.hpp` and `scan.hpp`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fold {
    /// On a CPU, a work-item runs along memory. A scan's takes this many.
    Chunks(usize),
    /// A CPU makes vectors of work-items, which take neighbouring values, or else each a piece.
    Lanes,
    Pieces,
    /// On a GPU, each work-item of a `group` takes `depth` packs of `pack` neighbours at a time. If
    /// `whole`, the elements of a pack are moved at once.
    Warps {
        group: usize,
        depth: usize,
        pack: usize,
        whole: bool,
    },
}

/// With both, the first kernel stores the body's values for the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub spread: Option<Spread>,
    pub fold: Option<Fold>,
}

impl Fold {
    /// How many values a work-group of a scan or filter takes, and its size.
    pub fn tile(self) -> (usize, usize) {
        match self {
            Fold::Warps { group, depth, pack, .. } => (group * depth * pack, group),
            Fold::Chunks(len) => (len, 1),
            Fold::Lanes | Fold::Pieces => (1, 1),
        }
    }
}

impl Plan {
    /// How many items a work-item runs side by side.
    pub(super) fn pack(self) -> usize {
        match (self.spread, self.fold) {
            (Some(Spread::Packs(len) | Spread::Tiles(len)), _) => len,
            (_, Some(Fold::Warps { pack, .. })) => pack,
            _ => 1,
        }
    }

    pub(super) fn has_packs(self) -> bool {
        match self.spread {
            Some(spread) => matches!(spread, Spread::Packs(_)),
            None => matches!(self.fold, Some(Fold::Warps { whole: true, .. })),
        }
    }

    /// Whether the body is handed its elements.
    pub(super) fn copies_elements(self) -> bool {
        self.has_packs() || matches!(self.spread, Some(Spread::Groups { .. }))
    }
}

impl Program {
    pub(super) fn plan(&self, target: Target) -> Plan {
        let folds = !matches!(self.task, Task::Each | Task::Map);
        // A CPU makes no vectors of a loop that calls a maths function or has another inside.
        let stays_scalar = |statement: &Statement| {
            self.is_costly(statement)
                || matches!(statement, Statement::Loop(_) | Statement::For { .. })
        };
        let stores = self.group.is_some()
            || matches!(target.processor, Processor::Cpu { .. })
                && !matches!(self.task, Task::Reduce(_))
                && !matching(&self.body, stays_scalar).is_empty();
        Plan {
            spread: (stores || !folds).then(|| self.spread(target.processor)),
            fold: folds.then(|| self.fold(target.processor, stores)),
        }
    }

    fn spread(&self, processor: Processor) -> Spread {
        use Processor::*;
        match processor {
            _ if self.group.is_some() => {
                Spread::Groups { in_a_row: matches!(processor, Gpu { tiles: false, .. }) }
            }
            Cpu { long_rows: true, .. } if self.can_run_along_rows() => Spread::Rows,
            Cpu { .. } if self.dimensions > 1 => Spread::Grid,
            Cpu { .. } => Spread::Linear,
            Gpu { tiles, .. } => self.spread_on_a_gpu(tiles),
        }
    }

    fn fold(&self, processor: Processor, stored: bool) -> Fold {
        let size = self.folded().layout().0.next_power_of_two();
        match (processor, self.task) {
            (Processor::Gpu { aligned, .. }, _) => {
                self.fold_on_a_gpu((TILE_BYTES / size).clamp(WARP, GPU_GROUP), aligned, stored)
            }
            // The driver makes no vectors of a loop that chooses the parts of a tuple.
            (
                Processor::Cpu { one_run: true, .. },
                Task::Reduce(Reduction::Min | Reduction::Max),
            ) if !stored && self.value.kind().is_none() => Fold::Lanes,
            (Processor::Cpu { one_run, .. }, Task::Reduce(by)) if !stored && !self.is_light() => {
                if one_run && by != Reduction::Combine {
                    Fold::Lanes
                } else {
                    Fold::Pieces
                }
            }
            (_, Task::Filter) => Fold::Chunks(TILE_BYTES / 2 / size),
            _ => Fold::Chunks(2 * TILE_BYTES / size),
        }
    }

    /// The type of the values that are combined or kept.
    pub fn folded(&self) -> &Ty {
        match (self.task, &self.value) {
            (Task::Filter, Ty::Option(kept)) => kept,
            (_, value) => value,
        }
    }

    /// Whether it is so little work that memory sets its speed.
    fn is_light(&self) -> bool {
        let mut work = 0;
        visit(&self.body, &mut |statement| {
            work += match statement {
                Statement::Let(var) => match self.op(*var) {
                    _ if self.is_costly(statement) => 100,
                    Some(Op::Method(..) | Op::Binary(..) | Op::Cast(_)) => 1,
                    Some(Op::Divide(..) | Op::Atomic(..)) => 100,
                    Some(Op::Position(_)) if self.dimensions > 1 => 100,
                    _ => 0,
                },
                Statement::Loop(_) | Statement::For { .. } | Statement::Check { .. } => 100,
                _ => 0,
            }
        });
        work <= 8
    }

    /// The element and the length of the local memory that a collective call takes.
    pub(super) fn storage(&self, call: Var, target: Target) -> Option<(&Ty, usize)> {
        let (Op::Collective(name, _), items) = (self.op(call)?, self.group.as_ref()?.items())
        else {
            return None;
        };
        match (*name, self.ty(call).peeled()) {
            ("barrier" | "any" | "all", _) => None,
            (_, Ty::Array(element, len)) if self.ty(call).has_references() => Some((element, *len)),
            (_, ty) if target.has_warps => Some((ty, items.div_ceil(WARP))),
            ("reduce", ty) => Some((ty, items)),
            _ => None,
        }
    }
}
