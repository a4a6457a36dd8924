//! The methods of `Option`, and of the `Result` that atomics give.

use super::calls::BuiltIn;
use super::{Elaborator, Flow, Value};
use crate::program::{Op, Var};
use crate::syntax::Expr;
use crate::types::{BOOL, Ty};
use std::sync::Arc;

impl Elaborator {
    pub(super) fn some(&mut self, value: Var) -> Var {
        let (yes, ty) = (self.truth(true), Ty::Option(Arc::new(self.ty(value))));
        self.emit(Op::Make(vec![yes, value]), ty)
    }

    /// What `then` gives if `condition` holds, and else `None` of the same type.
    fn or_none(
        &mut self,
        condition: Var,
        then: impl FnOnce(&mut Self) -> Flow<Var>,
    ) -> Flow<Value> {
        let ty = std::cell::OnceCell::new();
        self.branch(
            condition,
            |this| then(this).inspect(|option| _ = ty.set(this.ty(*option))).map(Value::Var),
            |this| match ty.get() {
                Some(ty @ Ty::Option(_)) => Ok(Value::Var(this.emit(Op::Zero, ty.clone()))),
                _ => this.refuse("it never gives a value; use `if`"),
            },
        )
    }

    /// `Some` of what `then` gives if `condition` holds.
    pub(super) fn optional(
        &mut self,
        condition: Var,
        then: impl FnOnce(&mut Self) -> Flow<Var>,
    ) -> Flow<Value> {
        self.or_none(condition, |this| then(this).map(|value| this.some(value)))
    }

    /// Calls a closure that gives a variable.
    pub(super) fn run(&mut self, closure: &Value, arguments: &[Var]) -> Flow<Var> {
        let value = self.apply(closure, arguments.iter().copied().map(Value::Var).collect())?;
        self.as_var(value)
    }

    pub(super) fn of_bool(
        &mut self,
        call: &BuiltIn<'_>,
        condition: Var,
        arguments: &[Value],
    ) -> Flow<Value> {
        match (call.name, arguments) {
            ("then", [closure]) => self.optional(condition, |this| this.run(closure, &[])),
            ("then_some", [Value::Var(value)]) => self.optional(condition, |_| Ok(*value)),
            _ => self.no_method(call, &BOOL),
        }
    }

    pub(super) fn of_option(
        &mut self,
        call: &BuiltIn<'_>,
        place: Var,
        arguments: &[Expr],
    ) -> Flow<Value> {
        let (ty, _) = self.target(place)?;
        let option = self.load(place)?;
        let (some, value) = (self.field(option, 0)?, self.field(option, 1)?);
        if matches!(call.name, "unwrap" | "expect") {
            return self.check(some, "there is no value").map(|()| Value::Var(value));
        }
        let give = |var| move |_: &mut Self| Ok(Value::Var(var));
        let none = self.emit(Op::Not(some), BOOL);
        match (call.name, &self.values(arguments)?[..]) {
            ("is_some" | "is_ok", []) => Ok(Value::Var(some)),
            ("is_none" | "is_err", []) => Ok(Value::Var(none)),
            ("ok", []) => self.optional(some, |_| Ok(value)),
            ("err", []) => self.optional(none, |_| Ok(value)),
            ("unwrap_or", [Value::Var(other)]) => self.branch(some, give(value), give(*other)),
            _ if ty.is_result() => self.no_method(call, &ty),
            ("unwrap_or_else", [other]) => {
                self.branch(some, give(value), |this| this.apply(other, Vec::new()))
            }
            // The user's types may have any default.
            ("unwrap_or_default", [])
                if !ty.any(&|ty| matches!(ty, Ty::Struct(_) | Ty::Enum(_) | Ty::Ref(..))) =>
            {
                let zero = self.emit(Op::Zero, self.ty(value));
                self.branch(some, give(value), give(zero))
            }
            ("or", [Value::Var(other)]) => self.branch(some, give(option), give(*other)),
            ("or_else", [other]) => {
                self.branch(some, give(option), |this| this.apply(other, Vec::new()))
            }
            ("and", [Value::Var(other)]) => self.or_none(some, |_| Ok(*other)),
            ("and_then", [closure]) => self.or_none(some, |this| this.run(closure, &[value])),
            ("map", [closure]) => self.optional(some, |this| this.run(closure, &[value])),
            ("map_or", [Value::Var(other), closure]) => {
                self.branch(some, |this| this.apply(closure, vec![Value::Var(value)]), give(*other))
            }
            ("map_or_else", [other, closure]) => self.branch(
                some,
                |this| this.apply(closure, vec![Value::Var(value)]),
                |this| this.apply(other, Vec::new()),
            ),
            ("is_some_and" | "is_none_or", [closure]) => {
                let otherwise = self.truth(call.name == "is_none_or");
                self.branch(
                    some,
                    |this| this.apply(closure, vec![Value::Var(value)]),
                    give(otherwise),
                )
            }
            ("filter", [closure]) => self.or_none(some, |this| {
                let address = this.address(value);
                let kept = this
                    .run(closure, &[address])
                    .and_then(|kept| this.optional(kept, |_| Ok(value)))?;
                this.as_var(kept)
            }),
            ("copied" | "cloned", []) => self.optional(some, |this| this.load(value)),
            ("as_ref" | "as_mut", []) => self.optional(some, |this| {
                let address = this.field_address(place, 1)?;
                this.borrow(address, call.name == "as_mut")
            }),
            ("take", []) => {
                let empty = self.emit(Op::Zero, ty);
                self.replace(place, empty).map(Value::Var)
            }
            ("replace", [Value::Var(new)]) => {
                let new = self.some(*new);
                self.replace(place, new).map(Value::Var)
            }
            _ => self.no_method(call, &ty),
        }
    }

    pub(super) fn replace(&mut self, place: Var, new: Var) -> Flow<Var> {
        let old = self.load(place)?;
        self.store(place, new).map(|()| old)
    }

    pub(super) fn swap(&mut self, a: Var, b: Var) -> Flow<Value> {
        let first = self.load(a)?;
        let second = self.replace(b, first)?;
        self.store(a, second).map(|()| self.unit())
    }
}
