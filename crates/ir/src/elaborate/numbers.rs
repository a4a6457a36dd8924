//! The methods of numbers.

use super::calls::BuiltIn;
use super::{Elaborator, Flow, Value};
use crate::methods;
use crate::program::{Op, Var};
use crate::syntax::Operator::{self, Add, Div, Ge, Le, Lt, Mul, Rem, Shl, Shr, Sub};
use crate::types::{BOOL, Kind, Ty};

fn operator_named(name: &str) -> Option<Operator> {
    let known = [
        ("add", Add),
        ("sub", Sub),
        ("mul", Mul),
        ("div", Div),
        ("rem", Rem),
        ("shl", Shl),
        ("shr", Shr),
    ];
    known.into_iter().find(|(known, _)| *known == name).map(|(_, operator)| operator)
}

impl Elaborator {
    /// The receiver is the first operand.
    pub(super) fn of_numbers(&mut self, call: &BuiltIn<'_>, operands: Vec<Var>) -> Flow<Value> {
        let operands = operands
            .into_iter()
            .map(|operand| self.peeled_value(operand))
            .collect::<Flow<Vec<_>>>()?;
        let Some(Ty::Number(kind)) = operands.first().map(|first| self.ty(*first)) else {
            return self.refuse(format!(
                "a device has `{}` only for numbers; add `#[device]` to this one",
                call.name
            ));
        };
        if methods::find(methods::OF_NUMBERS_GIVING_PAIRS, call.name).is_some() {
            return self.pair(call, kind, &operands).map(Value::Var);
        }
        let Some(name) = methods::find(methods::OF_NUMBERS, call.name) else {
            return self.no_method(call, &kind);
        };
        let result = Ty::Number(self.probe(call)?);
        let value = match (name.strip_prefix("checked_"), &operands[..]) {
            (Some(name), _) => return self.checked(name, kind, &operands),
            (_, [bits]) if name == "from_bits" => {
                self.emit(Op::Method(name, vec![*bits]), result.clone())
            }
            _ => self.standard(name, kind, &operands)?,
        };
        self.cast(value, &result).map(Value::Var)
    }

    /// The kind of the result, once the method that Rust chose is seen to be the standard one.
    fn probe(&mut self, call: &BuiltIn<'_>) -> Flow<Kind> {
        let key = (self.frame.function.link.instance, call.hole);
        let outcome = match (self.probed.get(&key), &call.callee.probe) {
            (Some(kind), _) => Ok(*kind),
            (None, Some(probe)) => probe.0(),
            (None, None) => Err("this one cannot be compared with it".to_owned()),
        };
        match outcome {
            Ok(kind) => Ok(*self.probed.entry(key).or_insert(kind)),
            Err(problem) => self.refuse(format!(
                "a device has only the standard `{}`, and {problem}; add `#[device]` to the trait and its `impl`, or \
                 write the method's formula in the body",
                call.name
            )),
        }
    }

    fn standard(&mut self, name: &'static str, kind: Kind, operands: &[Var]) -> Flow<Var> {
        let operator = name.strip_prefix("wrapping_").and_then(operator_named);
        match (name, operator, operands) {
            ("from" | "from_f32" | "from_f64" | "into" | "to_f32" | "to_f64", _, [value]) => {
                return Ok(*value);
            }
            (_, Some(operator @ (Add | Sub | Mul | Shl | Shr)), [a, b]) => {
                return self.arithmetic(operator, *a, *b);
            }
            ("wrapping_add_signed", _, [a, b]) => {
                return self.cast(*b, &Ty::Number(kind)).and_then(|b| self.arithmetic(Add, *a, b));
            }
            (
                "div_ceil" | "div_euclid" | "rem_euclid" | "wrapping_div" | "wrapping_rem",
                _,
                [a, b],
            ) if !kind.is_float() => {
                self.check_division(*a, *b, operator.is_none())?;
            }
            ("ilog2", _, [value]) => {
                let positive = self.against(Ge, *value, 1)?;
                self.check(positive, "the number is not positive")?;
            }
            ("clamp", _, [_, low, high]) => {
                let ordered = self.in_order(*low, *high)?;
                self.check(ordered, "the lower bound is above the upper, or one is NaN")?;
            }
            _ => {}
        }
        let result = match name {
            _ if name.starts_with("is_") => Kind::Bool,
            "count_ones" | "count_zeros" | "ilog2" | "leading_zeros" | "trailing_zeros" => {
                Kind::U32
            }
            "abs_diff" | "to_bits" | "unsigned_abs" => kind.unsigned(),
            _ => kind,
        };
        Ok(self.emit(Op::Method(name, operands.to_vec()), Ty::Number(result)))
    }

    /// `low <= high`, which is a constant for two literals.
    fn in_order(&mut self, low: Var, high: Var) -> Flow<Var> {
        let [a, b] =
            [low, high].map(|bound| match (self.program.op(bound), self.ty(bound).kind()) {
                (Some(Op::Constant(bits)), Some(Kind::F32)) => f32::from_bits(*bits as u32).into(),
                (Some(Op::Constant(bits)), Some(Kind::F64)) => f64::from_bits(*bits),
                _ => f64::NAN,
            });
        if a <= b { Ok(self.truth(true)) } else { self.arithmetic(Le, low, high) }
    }

    /// The method `checked_` and `name`, of integers.
    fn checked(&mut self, name: &'static str, kind: Kind, operands: &[Var]) -> Flow<Value> {
        let ok = match (name, operands) {
            ("sub", [a, b]) if !kind.is_signed_integer() => self.arithmetic(Ge, *a, *b)?,
            ("div" | "div_euclid" | "rem" | "rem_euclid", [a, b]) => {
                self.divisible(*a, *b, true)?
            }
            ("shl" | "shr", [_, count]) => self.against(Lt, *count, kind.width().into())?,
            _ => self.fits(name, operands)?,
        };
        self.optional(ok, |this| {
            let name = match name {
                "add_signed" => "wrapping_add_signed",
                "neg" => "wrapping_neg",
                other => other,
            };
            match (operator_named(name), operands) {
                (Some(operator), [a, b]) => this.arithmetic(operator, *a, *b),
                _ => this.standard(name, kind, operands),
            }
        })
    }

    /// Whether the result of an operation on integers fits their type.
    fn fits(&mut self, name: &str, operands: &[Var]) -> Flow<Var> {
        let known = "abs_fits add_fits add_signed_fits mul_fits neg_fits pow_fits sub_fits";
        match methods::find(known, &format!("{name}_fits")) {
            Some(test) => Ok(self.emit(Op::Method(test, operands.to_vec()), BOOL)),
            None => self.refuse("a device has no such method"),
        }
    }

    /// These have no probe. Where rustc knows the type, it prefers the standard method.
    fn pair(&mut self, call: &BuiltIn<'_>, kind: Kind, operands: &[Var]) -> Flow<Var> {
        let name = call.name.strip_prefix("overflowing_").unwrap_or(call.name);
        let fields = match (operator_named(name), operands) {
            _ if !call.callee.concrete => {
                return self.refuse("a device has this method only where the type is known");
            }
            (Some(operator), [a, b]) if kind.is_integer() => {
                let (value, fits) =
                    (self.arithmetic(operator, *a, *b)?, self.fits(name, operands)?);
                [value, self.emit(Op::Not(fits), BOOL)]
            }
            (None, [_]) if kind.is_float() => {
                [self.standard("sin", kind, operands)?, self.standard("cos", kind, operands)?]
            }
            _ => return self.no_method(call, &kind),
        };
        Ok(self.tuple(&fields))
    }

    /// The lesser or the greater of two integers.
    pub(super) fn extreme(&mut self, least: bool, a: Var, b: Var) -> Flow<Var> {
        match (self.ty(a), self.program.constant(a).zip(self.program.constant(b))) {
            (ty, _) if ty != self.ty(b) => self.coerce(b, &ty),
            (Ty::Number(_), Some((first, second))) => {
                Ok(if (first < second) == least { a } else { b })
            }
            (Ty::Number(kind), None) if !kind.is_float() => {
                self.standard(if least { "min" } else { "max" }, kind, &[a, b])
            }
            (other, _) => self.refuse(format!(
                "a device orders only integers in this way, and not a `{other}`; use `if`"
            )),
        }
    }
}
