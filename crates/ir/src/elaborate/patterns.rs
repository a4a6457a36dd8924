//! Testing a place against a pattern, and binding its names.

use super::{Elaborator, Flow, Value};
use crate::program::{Label, Op, Var};
use crate::syntax::{self, Literal, Operator, Pattern};
use crate::types::{Kind, Ty};

impl Pattern {
    /// Whether it has a `ref mut`.
    pub(super) fn borrows_mutably(&self) -> bool {
        self.any(&|part| matches!(part, Pattern::Bind(_, _, Some(true), _)))
    }

    pub(super) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Pattern::Bind(.., inner)
                | Pattern::Typed(inner, _)
                | Pattern::Reference(inner)
                | Pattern::Case(_, inner) => inner.any(test),
                Pattern::Sequence(first, last) => {
                    first.iter().chain(last.iter().flatten()).any(|part| part.any(test))
                }
                Pattern::Struct(fields) => fields.iter().any(|(_, field)| field.any(test)),
                _ => false,
            }
    }
}

/// How a pattern is being matched.
#[derive(Clone, Copy)]
struct Mode {
    /// The block to leave if it does not match. With none, it is known to.
    otherwise: Option<Label>,
    /// Once a reference has been looked through, names become references: mutable ones or not.
    reference: Option<bool>,
}

impl Elaborator {
    /// Binds a pattern that matches every value.
    pub(super) fn bind(&mut self, pattern: &Pattern, value: Value) -> Flow<()> {
        let place = match value {
            Value::Var(value) => Value::Var(self.temporary(value, pattern.borrows_mutably())?),
            other => other,
        };
        self.test(pattern, place, None)
    }

    pub(super) fn test(
        &mut self,
        pattern: &Pattern,
        place: Value,
        otherwise: Option<Label>,
    ) -> Flow<()> {
        match (pattern, place) {
            (_, Value::Var(address)) => {
                self.test_at(pattern, address, Mode { otherwise, reference: None })
            }
            (Pattern::Wild, _) => Ok(()),
            (Pattern::Typed(inner, _), other) => self.test(inner, other, otherwise),
            (Pattern::Bind(_, true, ..), Value::Range(_) | Value::Iterator(_)) => self.refuse(
                "a range or iterator cannot be `mut`; use it up in one `for`, `sum` or `fold`",
            ),
            (Pattern::Bind(local, ..), other) => self.set_local(*local, other),
            (_, other) => self.as_var(other).map(drop),
        }
    }

    pub(super) fn set_local(&mut self, local: syntax::Local, value: Value) -> Flow<()> {
        let Some(name) = self.frame.function.syntax.locals.get(local) else {
            return self.refuse("a name is missing");
        };
        if let Value::Var(var) = value
            && self.program.variables[var].name.is_empty()
        {
            self.program.variables[var].name.clone_from(name);
        }
        self.frame.locals[local] = Some(value);
        Ok(())
    }

    /// `value`, coerced to the type in `hole` if there is one.
    pub(super) fn as_declared(&mut self, value: Value, hole: Option<syntax::Hole>) -> Flow<Value> {
        match (value, hole.and_then(|hole| self.declared(hole))) {
            (Value::Var(var), Some(ty)) => self.coerce(var, &ty).map(Value::Var),
            (value, _) => Ok(value),
        }
    }

    fn require(&mut self, condition: Var, mode: Mode) -> Flow<()> {
        mode.otherwise.map_or(Ok(()), |label| self.exit_unless(condition, label))
    }

    fn test_at(&mut self, pattern: &Pattern, address: Var, mut mode: Mode) -> Flow<()> {
        let (ty, _) = self.target(address)?;
        match (pattern, &ty) {
            (Pattern::Wild, _) => Ok(()),
            (Pattern::Bind(local, mutable, reference, inner), _) => {
                self.test_at(inner, address, mode)?;
                let value = match reference.or(mode.reference.filter(|_| !mutable)) {
                    Some(mutable) => self.borrow(address, mutable)?,
                    None => self.load(address)?,
                };
                let var = if *mutable { self.variable(value)? } else { value };
                self.set_local(*local, Value::Var(var))
            }
            (Pattern::Typed(inner, hole), _)
                if self.declared(*hole).is_none_or(|declared| declared == ty) =>
            {
                self.test_at(inner, address, mode)
            }
            (Pattern::Typed(inner, hole), _) => {
                let value = self
                    .load(address)
                    .and_then(|value| self.as_declared(Value::Var(value), Some(*hole)))?;
                let address = self.as_var(value).map(|value| self.address(value))?;
                self.test_at(inner, address, mode)
            }
            (Pattern::Reference(inner), _) => {
                let address = self.load(address)?;
                self.test_at(inner, address, Mode { reference: None, ..mode })
            }
            (Pattern::Or(cases), _) => {
                let Some((last, others)) = cases.split_last().filter(|_| mode.otherwise.is_some())
                else {
                    return Ok(());
                };
                let any = self.block(|this, matched| {
                    for case in others {
                        this.block(|this, next| {
                            this.test_at(case, address, Mode { otherwise: Some(next), ..mode })?;
                            let nothing = this.unit();
                            this.exit(matched, nothing)
                        })?;
                    }
                    this.test_at(last, address, mode).map(|()| this.unit())
                });
                any.map(drop)
            }
            (_, Ty::Ref(_, mutable)) => {
                mode.reference = Some(*mutable && mode.reference != Some(false));
                self.load(address).and_then(|address| self.test_at(pattern, address, mode))
            }
            (Pattern::Equal(literal), _) => self.compare_with(address, Operator::Eq, literal, mode),
            (Pattern::Range(start, end, inclusive), _) => {
                start
                    .iter()
                    .try_for_each(|start| self.compare_with(address, Operator::Ge, start, mode))?;
                let below = if *inclusive { Operator::Le } else { Operator::Lt };
                end.iter().try_for_each(|end| self.compare_with(address, below, end, mode))
            }
            (Pattern::None, Ty::Option(_)) => self.test_case(false, &Pattern::Wild, address, mode),
            (Pattern::Case(name, inner), Ty::Option(_)) if name == "Some" => {
                self.test_case(true, inner, address, mode)
            }
            (Pattern::Case(name, inner), _) if ty.is_result() => {
                self.test_case(name == "Ok", inner, address, mode)
            }
            (Pattern::Struct(fields), _) => fields.iter().try_for_each(|(name, field)| {
                let index = self.field_index(&ty, name)?;
                self.field_address(address, index)
                    .and_then(|address| self.test_at(field, address, mode))
            }),
            (Pattern::Sequence(first, last), Ty::Slice(_)) => {
                self.test_slice(first, last.as_deref(), address, mode)
            }
            (Pattern::Sequence(first, last), Ty::Tuple(_) | Ty::Array(..) | Ty::Struct(_))
                if !ty.is_result() =>
            {
                let last = (0..ty.field_count()).rev().zip(last.iter().flatten().rev());
                first.iter().enumerate().chain(last).try_for_each(|(index, field)| {
                    self.field_address(address, index)
                        .and_then(|address| self.test_at(field, address, mode))
                })
            }
            _ => self.refuse(format!(
                "this pattern cannot match a `{ty}` on a device; compare its parts"
            )),
        }
    }

    fn test_case(&mut self, flag: bool, inner: &Pattern, address: Var, mode: Mode) -> Flow<()> {
        let (found, wanted) =
            (self.field_address(address, 0).and_then(|flag| self.load(flag))?, self.truth(flag));
        let same = self.arithmetic(Operator::Eq, found, wanted)?;
        self.require(same, mode)?;
        self.field_address(address, 1).and_then(|value| self.test_at(inner, value, mode))
    }

    fn test_slice(
        &mut self,
        first: &[Pattern],
        last: Option<&[Pattern]>,
        slice: Var,
        mode: Mode,
    ) -> Flow<()> {
        let (len, count) = (self.len(slice)?, self.usize(first.len() + last.map_or(0, <[_]>::len)));
        let fits =
            self.arithmetic(if last.is_some() { Operator::Ge } else { Operator::Eq }, len, count)?;
        match mode.otherwise {
            Some(label) => self.exit_unless(fits, label)?,
            None => self.check(fits, "the slice does not fit the pattern")?,
        }
        for (index, pattern) in first.iter().enumerate() {
            let index = self.usize(index);
            self.element(slice, index).and_then(|element| self.test_at(pattern, element, mode))?;
        }
        (1..).zip(last.unwrap_or_default().iter().rev()).try_for_each(|(back, pattern)| {
            let back = self.usize(back);
            let index = self.arithmetic(Operator::Sub, len, back)?;
            self.element(slice, index).and_then(|element| self.test_at(pattern, element, mode))
        })
    }

    fn compare_with(
        &mut self,
        address: Var,
        operator: Operator,
        literal: &Literal,
        mode: Mode,
    ) -> Flow<()> {
        let value = self.load(address)?;
        let ty = self.ty(value);
        let other = match (literal, &ty) {
            (Literal::Constant(hole), _) => self.constant_in(*hole)?,
            (Literal::Integer(integer), Ty::Number(kind)) if !kind.is_float() => {
                self.integer(*integer, *kind)
            }
            (Literal::Float(digits), Ty::Number(Kind::F32)) if digits.parse::<f32>().is_ok() => {
                self.emit(Op::Constant(digits.parse().map_or(0, f32::to_bits).into()), ty)
            }
            (Literal::Float(digits), Ty::Number(Kind::F64)) if digits.parse::<f64>().is_ok() => {
                self.emit(Op::Constant(digits.parse().map_or(0, f64::to_bits)), ty)
            }
            _ => {
                return self.refuse(format!(
                    "this literal cannot match a `{ty}` on a device; use a guard"
                ));
            }
        };
        let holds = self.compare(operator, value, other, true)?;
        self.require(holds, mode)
    }
}
