//! Ranges of integers, and what Rust's operators make of them.

use crate::syntax::Operator;
use crate::types::Kind;

/// From `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub(super) low: i128,
    pub(super) high: i128,
}

impl Interval {
    /// Every integer of every type, and more.
    pub(super) const ALL: Self = Self::new(-1 << 66, 1 << 66);
    pub(super) const EMPTY: Self = Self::new(Self::ALL.high, Self::ALL.low);

    pub(super) const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub(super) fn exactly(value: i128) -> Self {
        Self::new(value, value)
    }

    pub(super) fn of(kind: Kind) -> Self {
        let (low, high) = kind.limits();
        Self::new(low, high)
    }

    pub(super) fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub(super) fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub(super) fn lies_in(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub(super) fn meet(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.is_empty() { Self::EMPTY } else { both }
    }

    pub(super) fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// Where its values land when they wrap to `kind`.
    pub(super) fn wrapped(self, kind: Kind) -> Self {
        let [low, high] = [self.low, self.high].map(|end| kind.integer(end as u64));
        if self.high.checked_sub(self.low) == Some(high - low) && low <= high {
            Self::new(low, high)
        } else {
            Self::of(kind)
        }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self::new(self.low + other.low, self.high + other.high)
    }

    pub(super) fn minus(self, other: Self) -> Self {
        Self::new(self.low - other.high, self.high - other.low)
    }

    fn times(self, other: Self) -> Self {
        let corners =
            [self.low, self.high].map(|a| [other.low, other.high].map(|b| a.checked_mul(b)));
        let hull = |all: Self, corner: &Option<i128>| Some(all.hull(Self::exactly((*corner)?)));
        let all = corners.as_flattened().iter().try_fold(Self::EMPTY, hull);
        all.filter(|all| all.lies_in(Self::ALL)).unwrap_or(Self::ALL)
    }

    fn magnitude(self) -> Self {
        Self::new(self.low.max(-self.high).max(0), self.high.max(-self.low))
    }

    fn least(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.min(other.high))
    }

    fn greatest(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.max(other.high))
    }

    /// Those of its values for which `operator` can hold against a value of `other`.
    pub(super) fn satisfying(self, operator: Operator, other: Self) -> Self {
        let Self { low, high } = self;
        self.meet(match operator {
            Operator::Lt => Self::new(low, other.high - 1),
            Operator::Le => Self::new(low, other.high),
            Operator::Gt => Self::new(other.low + 1, high),
            Operator::Ge => Self::new(other.low, high),
            Operator::Eq => other,
            _ => Self::new(
                low + i128::from(other.single() == Some(low)),
                high - i128::from(other.single() == Some(high)),
            ),
        })
    }

    /// `a operator b`, where `kind` is the result's. Neither is empty.
    pub(super) fn binary(operator: Operator, a: Self, b: Self, kind: Kind) -> Self {
        use Operator::*;
        let (natural, dividing) = (a.low >= 0 && b.low >= 0, a.low >= 0 && b.low > 0);
        let shifts = b.lies_in(Self::new(0, i128::from(kind.width()) - 1));
        let ones = |value: i128| (1 << (128 - value.leading_zeros())) - 1;
        let unwrapped = match operator {
            Add => a.plus(b),
            Sub => a.minus(b),
            Mul => a.times(b),
            Div if dividing => Self::new(a.low / b.high, a.high / b.low),
            Rem if dividing && a.high < b.low => a,
            Rem => {
                let most = (b.magnitude().high - 1).max(0);
                Self::new(a.low.clamp(-most, 0), a.high.clamp(0, most))
            }
            BitAnd if kind == Kind::Bool => a.least(b),
            BitOr if kind == Kind::Bool => a.greatest(b),
            BitAnd if natural => Self::new(0, a.high.min(b.high)),
            BitAnd if a.low >= 0 || b.low >= 0 => {
                Self::new(0, if a.low >= 0 { a.high } else { b.high })
            }
            BitOr | BitXor if natural => Self::new(0, ones(a.high.max(b.high))),
            Shl if shifts => a.times(Self::new(1 << b.low, 1 << b.high)),
            Shr if shifts && natural => Self::new(a.low >> b.high, a.high >> b.low),
            Eq | Ne | Lt | Le | Gt | Ge => {
                let can = |operator| i128::from(!a.satisfying(operator, b).is_empty());
                Self::new(1 - can(negated(operator)), can(operator))
            }
            _ => Self::ALL,
        };
        unwrapped.wrapped(kind)
    }

    /// A method of integers, where `kind` is the result's. No operand is empty.
    pub(super) fn method(name: &str, operands: &[Self], kind: Kind) -> Self {
        let all = Self::of(kind);
        let saturated =
            |sum: Self| sum.greatest(Self::exactly(all.low)).least(Self::exactly(all.high));
        let unwrapped = match (name, operands) {
            ("min", [a, b]) => a.least(*b),
            ("max", [a, b]) => a.greatest(*b),
            ("clamp", [a, low, high]) => a.greatest(*low).least(*high),
            ("abs" | "unsigned_abs", [a]) => a.magnitude(),
            ("abs_diff", [a, b]) => a.minus(*b).magnitude(),
            ("saturating_add", [a, b]) => saturated(a.plus(*b)),
            ("saturating_sub", [a, b]) => saturated(a.minus(*b)),
            ("rem_euclid", [_, b]) => Self::new(0, (b.magnitude().high - 1).max(0)),
            ("count_ones" | "count_zeros" | "leading_zeros" | "trailing_zeros", _) => {
                Self::new(0, 64)
            }
            _ => Self::ALL,
        };
        unwrapped.wrapped(kind)
    }
}

/// The comparison of integers that holds when this one does not.
pub(super) fn negated(operator: Operator) -> Operator {
    use Operator::*;
    match operator {
        Eq => Ne,
        Ne => Eq,
        Lt => Ge,
        Ge => Lt,
        Le => Gt,
        _ => Le,
    }
}

/// The comparison with its sides exchanged.
pub(super) fn mirrored(operator: Operator) -> Operator {
    use Operator::*;
    match operator {
        Lt => Gt,
        Gt => Lt,
        Le => Ge,
        Ge => Le,
        other => other,
    }
}

#[cfg(test)]
#[test]
fn every_result_lies_in_its_interval() {
    use Operator::*;
    macro_rules! check {
        ($type:ident, $kind:expr, $ends:expr) => {
            let ends: [$type; 9] = $ends;
            let ranges = ends
                .iter()
                .flat_map(|a| ends.iter().filter(move |b| a <= b).map(move |b| (*a, *b)));
            let samples = |(low, high): ($type, $type)| {
                let near = [low.saturating_add(1), high.saturating_sub(1), low.midpoint(high)];
                ends.into_iter().chain(near).filter(move |value| (low..=high).contains(value))
            };
            let operators: [(_, fn($type, $type) -> Option<$type>); 16] = [
                (Add, |a, b| Some(a.wrapping_add(b))),
                (Sub, |a, b| Some(a.wrapping_sub(b))),
                (Mul, |a, b| Some(a.wrapping_mul(b))),
                (Div, $type::checked_div),
                (Rem, $type::checked_rem),
                (BitAnd, |a, b| Some(a & b)),
                (BitOr, |a, b| Some(a | b)),
                (BitXor, |a, b| Some(a ^ b)),
                (Shl, |a, b| Some(a.wrapping_shl(b as u32))),
                (Shr, |a, b| Some(a.wrapping_shr(b as u32))),
                (Eq, |a, b| Some((a == b).into())),
                (Ne, |a, b| Some((a != b).into())),
                (Lt, |a, b| Some((a < b).into())),
                (Le, |a, b| Some((a <= b).into())),
                (Gt, |a, b| Some((a > b).into())),
                (Ge, |a, b| Some((a >= b).into())),
            ];
            let methods: [(_, fn($type, $type) -> Option<$type>); 6] = [
                ("min", |a, b| Some(a.min(b))),
                ("max", |a, b| Some(a.max(b))),
                ("abs_diff", |a, b| Some(a.abs_diff(b) as $type)),
                ("saturating_add", |a, b| Some(a.saturating_add(b))),
                ("saturating_sub", |a, b| Some(a.saturating_sub(b))),
                ("rem_euclid", $type::checked_rem_euclid),
            ];
            for (left, right) in ranges.clone().flat_map(|a| ranges.clone().map(move |b| (a, b))) {
                let [a, b] =
                    [left, right].map(|(low, high)| Interval::new(low.into(), high.into()));
                let claims =
                    operators.map(|(operator, run)| (Interval::binary(operator, a, b, $kind), run));
                let more = methods.map(|(name, run)| (Interval::method(name, &[a, b], $kind), run));
                for (number, (claim, run)) in claims.into_iter().chain(more).enumerate() {
                    for value in
                        samples(left).flat_map(|x| samples(right).filter_map(move |y| run(x, y)))
                    {
                        let value = Interval::exactly(value.into());
                        assert!(
                            value.lies_in(claim),
                            "{number} of {a:?} and {b:?}: {value:?} is not in {claim:?}"
                        );
                    }
                }
            }
        };
    }
    check!(i8, Kind::I8, [i8::MIN, -100, -2, -1, 0, 1, 7, 64, i8::MAX]);
    check!(u8, Kind::U8, [0, 1, 2, 7, 8, 16, 128, 254, u8::MAX]);
    check!(i64, Kind::I64, [i64::MIN, -1 << 32, -3, -1, 0, 1, 63, 1 << 32, i64::MAX]);
    check!(u64, Kind::U64, [0, 1, 3, 63, 64, 1 << 32, 1 << 63, u64::MAX - 1, u64::MAX]);
}
