//! The methods of an element that all items share.

use super::calls::BuiltIn;
use super::{Elaborator, Flow, Value};
use crate::methods;
use crate::program::{Op, Var};
use crate::types::{BOOL, Field, Struct, Ty};
use std::sync::Arc;

/// No field of a user's has this name.
const SUCCEEDED: &str = "is ok";

impl Ty {
    /// The `Result<T, T>` of an exchange. Its fields are those of an `Option`.
    fn result(value: Ty) -> Ty {
        let fields = [(SUCCEEDED, BOOL), ("the value", value)].map(|(name, ty)| Field {
            name,
            ty,
            offset: 0,
        });
        Ty::Struct(Arc::new(Struct {
            name: "Result",
            fields: fields.into(),
            size: 0,
            align: 1,
            derives_equality: true,
            sums_by_field: false,
        }))
    }

    pub(crate) fn is_result(&self) -> bool {
        matches!(self, Ty::Struct(own) if own.fields.first().is_some_and(|field| field.name == SUCCEEDED))
    }
}

impl Elaborator {
    pub(super) fn of_cell(
        &mut self,
        call: &BuiltIn<'_>,
        cell: Var,
        arguments: &[Value],
    ) -> Flow<Value> {
        let (own, _) = self.target(cell)?;
        let (Ty::Cell(ty), Some(name)) = (&own, methods::find(methods::OF_ATOMICS, call.name))
        else {
            return self.no_method(call, &own);
        };
        let kind = ty.kind().filter(|kind| kind.size() >= 4);
        let bitwise = matches!(name, "fetch_and" | "fetch_nand" | "fetch_or" | "fetch_xor");
        match (name, arguments) {
            ("load", []) | ("store" | "__store_in_a_run", [_]) => self.atomic(name, cell, arguments, ty),
            _ if kind.is_none_or(|kind| bitwise && kind.is_float()) => {
                self.refuse(format!("a device has `{name}` only for numbers of 32 and 64 bits, and not for a `{ty}`; widen it"))
            }
            ("compare_exchange" | "compare_exchange_weak", [_, _]) => {
                self.atomic("compare_exchange", cell, arguments, ty)
            }
            ("fetch_update", [closure]) => self.update(cell, closure, ty),
            (_, [_]) => self.atomic(name, cell, arguments, ty),
            _ => self.no_method(call, &own),
        }
    }

    fn atomic(
        &mut self,
        name: &'static str,
        cell: Var,
        arguments: &[Value],
        ty: &Ty,
    ) -> Flow<Value> {
        let values = arguments
            .iter()
            .map(|value| self.as_var(value.clone()).and_then(|value| self.coerce(value, ty)));
        let operands = [Ok(cell)].into_iter().chain(values).collect::<Flow<_>>()?;
        let result = match name {
            "store" | "__store_in_a_run" => Ty::unit(),
            "compare_exchange" => Ty::result(ty.clone()),
            _ => ty.clone(),
        };
        Ok(Value::Var(self.emit(Op::Atomic(name, operands), result)))
    }

    fn update(&mut self, cell: Var, closure: &Value, ty: &Ty) -> Flow<Value> {
        self.block(|this, end| {
            this.forever(|this, again| {
                let old = this.emit(Op::Atomic("load", vec![cell]), ty.clone());
                let new = this.run(closure, &[old])?;
                let (some, new) = (this.field(new, 0)?, this.field(new, 1)?);
                let exchange = |this: &mut Self| {
                    let outcome = this.atomic(
                        "compare_exchange",
                        cell,
                        &[Value::Var(old), Value::Var(new)],
                        ty,
                    )?;
                    let done = this.as_var(outcome).and_then(|outcome| this.field(outcome, 0))?;
                    this.exit_unless(done, again).map(|()| this.unit())
                };
                this.branch(some, exchange, |this| Ok(this.unit()))?;
                let outcome = this.make(vec![some, old], Ty::result(ty.clone()))?;
                this.exit(end, Value::Var(outcome)).map(drop)
            })
        })
    }
}
