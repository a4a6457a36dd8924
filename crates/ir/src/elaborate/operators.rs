//! Operators and casts.

use super::{Elaborator, Flow, Value};
use crate::link::{Describe, Hole};
use crate::program::{Op, Var};
use crate::syntax::{self, Expr, Operator};
use crate::types::{BOOL, Kind, Ty};

const DIVISION: &str = "the divisor is zero, or the quotient overflows";
/// How many fields or elements `==` compares one by one.
const MOST_COMPARED: usize = 256;

impl Elaborator {
    /// The `#[device]` implementation of an operator.
    pub(super) fn operator_in(&self, hole: syntax::Hole) -> Option<Describe> {
        if let Some(Hole::Operator(device)) = self.frame.function.hole(hole) {
            *device
        } else {
            None
        }
    }

    fn no_operator<T>(&self, operands: &[Var]) -> Flow<T> {
        let types: Vec<_> =
            operands.iter().map(|operand| format!("`{}`", self.ty(*operand))).collect();
        self.refuse(format!(
            "a device lacks this operator for {}; add `#[device]` to its `impl`, and in generic code move the \
             expression into a `#[device]` function",
            types.join(" and ")
        ))
    }

    pub(super) fn unary(
        &mut self,
        op: fn(Var) -> Op,
        operand: &Expr,
        device: syntax::Hole,
    ) -> Flow<Value> {
        let operand = self.var(operand)?;
        if let Some(function) = self.operator_in(device) {
            return self.call_device(function, vec![Value::Var(operand)]);
        }
        let operand = self.peeled_value(operand)?;
        match (op(operand), self.ty(operand)) {
            (Op::Neg(_), BOOL) => self.no_operator(&[operand]),
            (Op::Not(_), Ty::Number(kind)) if kind.is_float() => self.no_operator(&[operand]),
            (op, ty @ Ty::Number(_)) => Ok(Value::Var(self.emit(op, ty))),
            _ => self.no_operator(&[operand]),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        operands: &(Expr, Expr),
        device: Option<syntax::Hole>,
    ) -> Flow<Value> {
        let (left, right) = (self.var(&operands.0)?, self.var(&operands.1)?);
        match device.and_then(|hole| self.operator_in(hole)) {
            Some(function) => self.call_device(function, vec![Value::Var(left), Value::Var(right)]),
            None if operator.compares() => {
                self.compare(operator, left, right, false).map(Value::Var)
            }
            None => self.arithmetic(operator, left, right).map(Value::Var),
        }
    }

    pub(super) fn compound(
        &mut self,
        operator: Operator,
        operands: &(Expr, Expr),
        device: syntax::Hole,
        left_first: Option<syntax::Hole>,
    ) -> Flow<Value> {
        if let Some(function) = self.operator_in(device) {
            let (place, right) = (self.address_of(&operands.0, true)?, self.value(&operands.1)?);
            return self.call_device(function, vec![Value::Var(place), right]);
        }
        // Where rustc knows both for numbers, it evaluates the right side first.
        let left_first = left_first.map(|hole| self.constant_in(hole)).transpose()?;
        let (place, right) = match left_first.and_then(|first| self.program.constant(first)) {
            Some(1) => (self.address_of(&operands.0, true)?, self.var(&operands.1)?),
            _ => self
                .var(&operands.1)
                .and_then(|right| Ok((self.address_of(&operands.0, true)?, right)))?,
        };
        let result = self.load(place).and_then(|left| self.arithmetic(operator, left, right))?;
        self.store(place, result).map(|()| self.unit())
    }

    /// An operator of numbers, with its checks.
    pub(super) fn arithmetic(&mut self, operator: Operator, a: Var, b: Var) -> Flow<Var> {
        use Operator::*;
        let (a, b) = (self.peeled_value(a)?, self.peeled_value(b)?);
        let (Ty::Number(kind), Ty::Number(other)) = (self.ty(a), self.ty(b)) else {
            return self.no_operator(&[a, b]);
        };
        let fits = match operator {
            Shl | Shr => kind.is_integer() && other.is_integer(),
            BitAnd | BitOr | BitXor => kind == other && !kind.is_float(),
            _ => kind == other && (kind != Kind::Bool || operator.compares()),
        };
        if !fits {
            return self.no_operator(&[a, b]);
        }
        let result = if operator.compares() { Kind::Bool } else { kind };
        let op = match (
            operator,
            self.program.constant(a).zip(self.program.constant(b)),
            self.program.op(a),
        ) {
            (Add, Some((a, b)), _) => Op::Constant(kind.bits_of(a + b)),
            (Sub, Some((a, b)), _) => Op::Constant(kind.bits_of(a - b)),
            (Mul, Some((a, b)), _) => Op::Constant(kind.bits_of(a.wrapping_mul(b))),
            (Div, Some((a, b @ 1..)), _) => Op::Constant(kind.bits_of(a / b)),
            (Rem, Some((a, b @ 1..)), _) => Op::Constant(kind.bits_of(a % b)),
            (Shl | Shr, Some((a, b)), _) => {
                let count = b as u32 % kind.width();
                Op::Constant(kind.bits_of(if operator == Shl { a << count } else { a >> count }))
            }
            (Lt, Some((a, b)), _) => Op::Constant((a < b).into()),
            // So that `k..k + 4` has a known length.
            (Sub, _, Some(Op::Binary(Add, start, len))) if *start == b && !kind.is_float() => {
                return Ok(*len);
            }
            (Div | Rem, ..) if !kind.is_float() => {
                self.check_division(a, b, true)?;
                Op::Divide(operator, a, b, self.fact())
            }
            _ => Op::Binary(operator, a, b),
        };
        Ok(self.emit(op, Ty::Number(result)))
    }

    /// `a operator constant`.
    pub(super) fn against(&mut self, operator: Operator, a: Var, constant: i128) -> Flow<Var> {
        let Some(kind) = self.ty(a).kind().filter(|kind| !kind.is_float()) else {
            return self.no_operator(&[a]);
        };
        let b = self.integer(constant, kind);
        self.arithmetic(operator, a, b)
    }

    /// Whether integers can be divided. The least by −1 counts only if it `overflows`.
    pub(super) fn divisible(&mut self, a: Var, b: Var, overflows: bool) -> Flow<Var> {
        let not_zero = self.against(Operator::Ne, b, 0)?;
        let Some(kind) = self.ty(a).kind().filter(|kind| overflows && kind.is_signed_integer())
        else {
            return Ok(not_zero);
        };
        let (not_least, not_minus_one) =
            (self.against(Operator::Ne, a, kind.limits().0)?, self.against(Operator::Ne, b, -1)?);
        let fits = self.arithmetic(Operator::BitOr, not_least, not_minus_one)?;
        self.arithmetic(Operator::BitAnd, not_zero, fits)
    }

    pub(super) fn check_division(&mut self, a: Var, b: Var, overflows: bool) -> Flow<()> {
        self.divisible(a, b, overflows).and_then(|ok| self.check(ok, DIVISION))
    }

    /// A comparison of any values. That of a `pattern` needs no `PartialEq`.
    pub(super) fn compare(
        &mut self,
        operator: Operator,
        a: Var,
        b: Var,
        pattern: bool,
    ) -> Flow<Var> {
        use Operator::*;
        let (a, b) = (self.peeled_value(a)?, self.peeled_value(b)?);
        let ty = self.ty(a);
        let derived = match &ty {
            Ty::Number(_) => return self.arithmetic(operator, a, b),
            Ty::Enum(own) => own.derives_equality,
            Ty::Struct(own) => own.derives_equality,
            _ => true,
        };
        if ty != self.ty(b) || !(derived || pattern) {
            return self.refuse(format!(
                "a device compares a `{ty}` only by a derived `PartialEq`; put `#[derive(PartialEq)]` below \
                 `#[device]`, or compare its parts"
            ));
        }
        match (operator, &ty) {
            (Eq | Ne, Ty::Enum(_)) => Ok(self.emit(Op::Binary(operator, a, b), BOOL)),
            (Ne, _) => self.compare(Eq, a, b, pattern).map(|same| self.emit(Op::Not(same), BOOL)),
            (Eq, Ty::Option(_)) => {
                let (some, other) = (self.field(a, 0)?, self.field(b, 0)?);
                let both = self.arithmetic(BitAnd, some, other)?;
                let same = self.branch(
                    both,
                    |this| this.compare_fields(Eq, [a, b], 1, pattern).map(Value::Var),
                    |this| this.arithmetic(Eq, some, other).map(Value::Var),
                )?;
                self.as_var(same)
            }
            (Eq, _) | (_, Ty::Tuple(_) | Ty::Array(..)) if ty.field_count() <= MOST_COMPARED => {
                // The first fields that differ decide.
                let mut result = self.truth(matches!(operator, Eq | Le | Ge));
                for index in (0..ty.field_count()).rev() {
                    let same = self.compare_fields(Eq, [a, b], index, pattern)?;
                    result = match operator {
                        Eq => self.arithmetic(BitAnd, same, result)?,
                        _ => {
                            let decides = self.compare_fields(operator, [a, b], index, pattern)?;
                            self.emit(Op::Select(same, result, decides), BOOL)
                        }
                    };
                }
                Ok(result)
            }
            _ => self
                .refuse(format!("a device cannot compare a `{ty}` in this way; compare its parts")),
        }
    }

    fn compare_fields(
        &mut self,
        operator: Operator,
        [a, b]: [Var; 2],
        index: usize,
        pattern: bool,
    ) -> Flow<Var> {
        let (a, b) = (self.field(a, index)?, self.field(b, index)?);
        self.at(&self.site.clone(), |this| this.compare(operator, a, b, pattern))
    }

    pub(super) fn cast(&mut self, value: Var, to: &Ty) -> Flow<Var> {
        match (self.ty(value), to) {
            (from, Ty::Number(kind))
                if from != *to && from.kind().is_some() && *kind != Kind::Bool =>
            {
                Ok(match self.program.constant(value).filter(|_| !kind.is_float()) {
                    Some(constant) => self.integer(constant, *kind),
                    None => match (self.program.op(value), from.kind(), kind) {
                        // So that `T::from_f64(0.5)` runs on a device without `f64`.
                        (
                            Some(Op::Constant(bits)),
                            Some(Kind::F64),
                            Kind::F32 | Kind::F16 | Kind::Bf16,
                        ) => {
                            let bits = (f64::from_bits(*bits) as f32).to_bits().into();
                            let single = self.emit(Op::Constant(bits), Ty::Number(Kind::F32));
                            self.cast(single, to)?
                        }
                        _ => self.emit(Op::Cast(value), to.clone()),
                    },
                })
            }
            _ => self.coerce(value, to),
        }
    }
}
