//! The range of a variable, and what a condition says of the variables in it.

use super::interval::{Interval, mirrored, negated};
use super::{Path, Prover, join};
use crate::program::{Op, Var};
use crate::syntax::Operator;
use crate::types::{Kind, Ty};

/// How many operations deep a condition is followed, forwards or backwards. This and the next bound
/// the time of a proof; giving up only keeps a check.
const DEPTH: u32 = 5;
/// How many variables a path remembers.
const REMEMBERED: usize = 48;

impl Prover<'_> {
    /// The kind of an integer, `bool` or enum.
    fn integer(&self, var: Var) -> Option<Kind> {
        self.program.ty(var).kind().filter(|kind| !kind.is_float())
    }

    pub(super) fn word(&self, word: usize, kind: Kind) -> Interval {
        self.launch.map_or(Interval::of(kind), |words| Interval::exactly(kind.integer(words[word])))
    }

    pub(super) fn define(&mut self, var: Var, path: &Path) {
        self.ranges[var] = self.evaluate(var, &|operand| self.range(operand, path));
        let Ty::Ref(to, _) = self.program.ty(var) else { return };
        self.lengths[var] = match (&**to, self.program.op(var)) {
            (Ty::Array(_, len), _) => Interval::exactly(*len as i128),
            (_, Some(Op::Sequence(_, len, _))) => self.range(*len, path),
            (_, Some(Op::Weaken(same))) => self.lengths[*same],
            _ => Interval::of(Kind::U64),
        };
    }

    pub(super) fn range(&self, var: Var, path: &Path) -> Interval {
        self.range_within(var, path, DEPTH)
    }

    /// A variable may have been set before the conditions on its operands, so it is worked out anew.
    fn range_within(&self, var: Var, path: &Path, depth: u32) -> Interval {
        let Some(kind) = self.integer(var) else { return self.ranges[var] };
        let mut range = self.ranges[var].meet(Interval::of(kind));
        for (_, known) in path.iter().filter(|(other, _)| *other == var) {
            range = range.meet(*known);
        }
        if depth > 0 && range.low < range.high && path.iter().any(|(other, _)| *other < var) {
            range = range
                .meet(self.evaluate(var, &|operand| self.range_within(operand, path, depth - 1)));
        }
        range
    }

    fn evaluate(&self, var: Var, of: &dyn Fn(Var) -> Interval) -> Interval {
        let Some(op) = self.program.op(var) else { return Interval::ALL };
        match (op, self.program.ty(var).kind()) {
            // It holds no integer.
            (_, Some(kind)) if kind.is_float() => Interval::EMPTY,
            (Op::Zero, _) => Interval::exactly(0),
            (Op::Table(table), _) => {
                let (ty, bits) = &self.program.tables[*table];
                let mut hull = Interval::EMPTY;
                each_integer(ty, &mut bits.iter(), &mut |value| {
                    hull = hull.hull(Interval::exactly(value))
                });
                hull
            }
            (Op::Make(parts), _) => {
                parts.iter().fold(Interval::EMPTY, |all, part| all.hull(of(*part)))
            }
            (Op::Select(condition, a, _), _) if of(*condition).single() == Some(1) => of(*a),
            (Op::Select(_, a, b), _) => of(*a).hull(of(*b)),
            // The range of a mutable variable is never set, and so holds everything.
            (Op::Address(whole), _) if self.program.variables[*whole].mutable => Interval::ALL,
            (Op::Address(whole) | Op::Repeat(whole) | Op::Field(whole, _) | Op::Load(whole), _) => {
                of(*whole)
            }
            (Op::FieldAddress(whole, _) | Op::Element(whole, _), _) => of(*whole),
            (Op::Sequence(whole, ..) | Op::Weaken(whole), _) => of(*whole),
            (_, Some(kind)) => self.compute(op, kind, of),
            (_, None) => Interval::ALL,
        }
    }

    fn compute(&self, op: &Op, kind: Kind, of: &dyn Fn(Var) -> Interval) -> Interval {
        if let Op::Len(sequence) = op {
            return self.lengths[*sequence];
        }
        let operands = op.operands();
        if operands.iter().any(|operand| self.integer(*operand).is_none()) {
            return Interval::of(kind);
        }
        let ranges: Vec<_> = operands.into_iter().map(of).collect();
        if ranges.iter().any(|range| range.is_empty()) {
            return Interval::of(kind);
        }
        match (op, &ranges[..]) {
            (Op::Constant(bits), _) => Interval::exactly(kind.integer(*bits)),
            (Op::Word(word), _) => self.word(*word, kind),
            (Op::Index | Op::Position(_) | Op::Inside | Op::Member(_) | Op::Group(_), _) => {
                self.position(op).wrapped(kind)
            }
            (Op::Neg(_), [a]) => Interval::exactly(0).minus(*a).wrapped(kind),
            (Op::Not(_), [a]) => Interval::exactly(-1).minus(*a).wrapped(kind),
            (Op::Cast(_), [a]) => a.wrapped(kind),
            (Op::Binary(operator, ..) | Op::Divide(operator, ..), [a, b]) => {
                Interval::binary(*operator, *a, *b, kind)
            }
            (Op::Within(..), [value, low, high]) => value.meet(Interval::new(low.low, high.high)),
            (Op::Method(name, _), all) => Interval::method(name, all, kind),
            _ => Interval::of(kind),
        }
    }

    /// What is known once `condition` is `truth`, or `None` if it cannot be.
    pub(super) fn assume(&self, condition: Var, truth: bool, mut path: Path) -> Option<Path> {
        self.narrow(condition, Interval::exactly(truth.into()), &mut path, 2 * DEPTH)?;
        Some(path)
    }

    /// Adds to `path` that `var` lies in `bounds`, and what follows for its operands.
    fn narrow(&self, var: Var, bounds: Interval, path: &mut Path, depth: u32) -> Option<()> {
        let Some(kind) = self.integer(var) else { return Some(()) };
        let before = self.range(var, path);
        let range = Some(before.meet(bounds)).filter(|range| !range.is_empty())?;
        if range == before {
            return Some(());
        }
        let op = self.program.op(var);
        // A comparison is remembered through its sides.
        if kind != Kind::Bool || !matches!(op, Some(Op::Binary(..) | Op::Not(_))) {
            path.retain(|(other, _)| *other != var);
            path.drain(..path.len().saturating_sub(REMEMBERED));
            path.push((var, range));
        }
        let Some(depth) = depth.checked_sub(1) else { return Some(()) };
        let truth = range.low == 1;
        if let Some(ways) = self.implied.get(&var) {
            let mut known = ways[usize::from(truth)].as_ref()?.iter();
            return known.try_for_each(|(var, range)| self.narrow(*var, *range, path, 0));
        }
        let Some(op) = op.filter(|op| op.operands().iter().all(|var| self.integer(*var).is_some()))
        else {
            return Some(());
        };
        match *op {
            Op::Not(a) if kind == Kind::Bool => {
                self.narrow(a, Interval::exactly((!truth).into()), path, depth)
            }
            Op::Cast(a) if self.range(a, path).lies_in(Interval::of(kind)) => {
                self.narrow(a, range, path, depth)
            }
            Op::Within(a, ..) => self.narrow(a, range, path, depth),
            Op::Binary(operator @ (Operator::BitAnd | Operator::BitOr), a, b)
                if kind == Kind::Bool =>
            {
                if truth == (operator == Operator::BitAnd) {
                    self.narrow(a, range, path, depth)?;
                    return self.narrow(b, range, path, depth);
                }
                let [a, b] = [a, b].map(|side| {
                    let mut way = path.clone();
                    self.narrow(side, range, &mut way, depth).map(|()| way)
                });
                *path = join(a, b)?;
                Some(())
            }
            Op::Binary(operator, a, b) | Op::Divide(operator, a, b, _) => {
                let (left, right) = (self.range(a, path), self.range(b, path));
                let fits = |result: Interval| result.lies_in(Interval::of(kind));
                let (left, right) = match operator {
                    _ if left.is_empty() || right.is_empty() => return Some(()),
                    _ if operator.compares() => {
                        let operator = if truth { operator } else { negated(operator) };
                        (
                            left.satisfying(operator, right),
                            right.satisfying(mirrored(operator), left),
                        )
                    }
                    Operator::Add if fits(left.plus(right)) => {
                        (range.minus(right), range.minus(left))
                    }
                    Operator::Sub if fits(left.minus(right)) => {
                        (range.plus(right), left.minus(range))
                    }
                    Operator::Div if left.low >= 0 && right.low > 0 => {
                        let past = (range.high + 1).saturating_mul(right.high);
                        (Interval::new(range.low.saturating_mul(right.low), past - 1), right)
                    }
                    Operator::Rem if left.low >= 0 && right.low > 0 => {
                        // The last dividend with a remainder that is small enough.
                        let over =
                            right.single().map_or(0, |divisor| left.high % divisor - range.high);
                        (Interval::new(range.low, left.high - over.max(0)), right)
                    }
                    _ => return Some(()),
                };
                self.narrow(a, left, path, depth)?;
                self.narrow(b, right, path, depth)
            }
            _ => Some(()),
        }
    }
}

/// Shows `see` each integer of a value of `ty`, whose numbers have these bits.
fn each_integer(ty: &Ty, bits: &mut std::slice::Iter<'_, u64>, see: &mut impl FnMut(i128)) {
    match ty.kind().map(|kind| (kind, bits.next())) {
        Some((kind, Some(bits))) if !kind.is_float() => see(kind.integer(*bits)),
        Some(_) => {}
        None => ty.fields().for_each(|field| each_integer(&field, bits, see)),
    }
}
