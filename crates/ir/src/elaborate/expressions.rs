//! Values and places.

use super::iterators::Range;
use super::{Elaborator, Flow, Stop, Value};
use crate::link::Hole;
use crate::program::{Op, Statement, Var};
use crate::syntax::{self, Expr};
use crate::types::Ty;

impl Elaborator {
    pub(super) fn var(&mut self, expression: &Expr) -> Flow<Var> {
        let value = self.value(expression)?;
        self.as_var(value)
    }

    pub(super) fn vars(&mut self, expressions: &[Expr]) -> Flow<Vec<Var>> {
        expressions.iter().map(|expression| self.var(expression)).collect()
    }

    pub(super) fn values(&mut self, expressions: &[Expr]) -> Flow<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    pub(super) fn value(&mut self, expression: &Expr) -> Flow<Value> {
        Ok(Value::Var(match expression {
            Expr::At(site, inner) => return self.at(site, |this| this.value(inner)),
            Expr::Constant(hole) => self.constant_in(*hole)?,
            Expr::Input(_)
            | Expr::Local(_)
            | Expr::Deref(_)
            | Expr::Field(..)
            | Expr::Index(..) => {
                return self.place(expression, false).and_then(|place| self.read(place));
            }
            Expr::Borrow(place, mutable) => match self.place(place, *mutable)? {
                Value::Var(address) => self.borrow(address, *mutable)?,
                Value::Range(_) | Value::Iterator(_) if *mutable => {
                    return self
                        .refuse("an iterator can only be used up whole; pass it without `&mut`");
                }
                other => return Ok(other),
            },
            Expr::Neg(operand, device) => return self.unary(Op::Neg, operand, *device),
            Expr::Not(operand, device) => return self.unary(Op::Not, operand, *device),
            Expr::Binary(operator, operands, device) => {
                return self.binary(*operator, operands, *device);
            }
            Expr::Compound(operator, operands, device, left_first) => {
                return self.compound(*operator, operands, *device, *left_first);
            }
            Expr::Assign(operands) => return self.assign(&operands.0, &operands.1),
            Expr::Cast(operand, to) => {
                let (operand, to) = (self.var(operand)?, self.type_in(*to)?);
                self.cast(operand, &to)?
            }
            Expr::Range(start, end, inclusive) => {
                let mut bound =
                    |end: &Option<Box<Expr>>| end.as_ref().map(|end| self.var(end)).transpose();
                return Ok(Value::Range(Range {
                    start: bound(start)?,
                    end: bound(end)?,
                    inclusive: *inclusive,
                }));
            }
            Expr::Tuple(fields) => self.vars(fields).map(|fields| self.tuple(&fields))?,
            Expr::Array(elements, ty) => {
                let (elements, ty) = (self.vars(elements)?, self.type_in(*ty)?);
                self.make(elements, ty)?
            }
            Expr::Repeat(element, ty) => {
                let (element, ty) = (self.var(element)?, self.type_in(*ty)?);
                let Ty::Array(wanted, _) = &ty else { return self.refuse("it is no array") };
                let element = self.coerce(element, wanted)?;
                self.emit(Op::Repeat(element), ty)
            }
            Expr::Struct(ty, fields, rest) => self.structure(*ty, fields, rest.as_deref())?,
            Expr::Closure(closure) => return self.closure(closure),
            Expr::Apply(callee, arguments) => {
                let (callee, arguments) = (self.value(callee)?, self.values(arguments)?);
                return self.apply(&callee, arguments);
            }
            Expr::Call(name, callee, arguments) => return self.call(name, *callee, arguments),
            Expr::Method(name, callee, arguments) => return self.method(name, *callee, arguments),
            Expr::Library(name, result, arguments) => {
                return self.library(name, *result, arguments);
            }
            Expr::Assert(condition, message) => {
                let ok = self.var(condition).and_then(|ok| self.peeled_value(ok))?;
                return self.check(ok, message).map(|()| self.unit());
            }
            Expr::Panic(message) => {
                let never = self.truth(false);
                return self.check(never, message).and(Err(Stop::Diverged));
            }
            Expr::Print(printer, arguments) => return self.print(*printer, arguments),
            _ => return self.control(expression),
        }))
    }

    pub(super) fn constant_in(&mut self, hole: syntax::Hole) -> Flow<Var> {
        match self.frame.function.clone().hole(hole) {
            Some(Hole::Constant(ty, numbers)) => self.constant(ty, numbers),
            _ => self.refuse("a constant is missing"),
        }
    }

    /// The value in a place.
    pub(super) fn read(&mut self, place: Value) -> Flow<Value> {
        if let Value::Var(address) = place { self.load(address).map(Value::Var) } else { Ok(place) }
    }

    /// The address of a place, or of a copy of any other value. What is no variable stands for itself.
    /// `mutable` tells that the place is about to be written.
    pub(super) fn place(&mut self, expression: &Expr, mutable: bool) -> Flow<Value> {
        Ok(Value::Var(match expression {
            Expr::At(site, inner) => return self.at(site, |this| this.place(inner, mutable)),
            Expr::Input(index) if *index < self.inputs.len() => self.inputs[*index],
            Expr::Input(_) => return self.refuse("a capture is missing"),
            Expr::Local(local) => match self.frame.locals.get(*local).cloned().flatten() {
                Some(Value::Var(var)) => self.address(var),
                Some(other) => return Ok(other),
                None => {
                    return self.refuse(
                        "a variable is used before it is set; give it a value in its `let`",
                    );
                }
            },
            Expr::Deref(operand) => match self.value(operand)? {
                Value::Var(address) => self.target(address).map(|_| address)?,
                other => return Ok(other),
            },
            Expr::Field(base, name) => {
                let base = self.address_of(base, mutable).and_then(|base| self.peel(base))?;
                let index = self.field_index(&self.target(base)?.0, name)?;
                self.field_address(base, index)?
            }
            Expr::Index(operands, device) => {
                let base =
                    self.address_of(&operands.0, mutable).and_then(|base| self.peel(base))?;
                let index = self.value(&operands.1)?;
                match self.operator_in(device[usize::from(mutable)]).or(self.operator_in(device[0]))
                {
                    Some(function) => self
                        .call_device(function, vec![Value::Var(base), index])
                        .and_then(|value| self.as_var(value))?,
                    None => self.index(base, &index)?,
                }
            }
            _ => match self.value(expression)? {
                Value::Var(value) => self.temporary(value, mutable)?,
                other => return Ok(other),
            },
        }))
    }

    pub(super) fn address_of(&mut self, expression: &Expr, mutable: bool) -> Flow<Var> {
        let place = self.place(expression, mutable)?;
        self.as_var(place)
    }

    fn assign(&mut self, place: &Expr, value: &Expr) -> Flow<Value> {
        let value = self.var(value)?;
        // A `let` without a value gets its type here.
        if let Expr::Local(local) = place
            && let Some(None) = self.frame.locals.get(*local)
        {
            let var = self.declare(self.ty(value), None, true);
            self.set_local(*local, Value::Var(var))?;
        }
        let address = self.address_of(place, true)?;
        self.store(address, value).map(|()| self.unit())
    }

    pub(super) fn make(&mut self, fields: Vec<Var>, ty: Ty) -> Flow<Var> {
        if fields.len() != ty.field_count() {
            return self.refuse(format!("it does not make a whole `{ty}`"));
        }
        let fields = fields.into_iter().zip(ty.fields()).map(|(field, ty)| self.coerce(field, &ty));
        let fields = fields.collect::<Flow<_>>()?;
        Ok(self.emit(Op::Make(fields), ty))
    }

    fn structure(
        &mut self,
        ty: syntax::Hole,
        given: &[(String, Expr)],
        rest: Option<&Expr>,
    ) -> Flow<Var> {
        let values = given.iter().map(|(_, value)| self.var(value)).collect::<Flow<Vec<_>>>()?;
        let (rest, ty) = (rest.map(|rest| self.var(rest)).transpose()?, self.type_in(ty)?);
        let fields = match &ty {
            Ty::Option(_) => [self.truth(true)].into_iter().chain(values).collect(),
            Ty::Struct(own) => {
                let fields = own.fields.iter().enumerate().filter_map(|(index, field)| {
                    let position = given.iter().position(|(name, _)| name == field.name);
                    position
                        .map(|position| Ok(values[position]))
                        .or_else(|| Some(self.field(rest?, index)))
                });
                fields.collect::<Flow<_>>()?
            }
            _ => return self.refuse(format!("a `{ty}` cannot be made in this way")),
        };
        self.make(fields, ty)
    }

    fn print(&mut self, printer: syntax::Hole, arguments: &[Expr]) -> Flow<Value> {
        let values = self.vars(arguments)?.into_iter().map(|value| self.peeled_value(value));
        let values = values.collect::<Flow<Vec<_>>>()?;
        let kinds = values.iter().map(|value| match self.ty(*value) {
            Ty::Number(kind) => Ok(kind),
            other => self.refuse(format!(
                "only numbers can be printed, and not a `{other}`; print its parts"
            )),
        });
        let kinds = kinds.collect::<Flow<_>>()?;
        let Some(Hole::Printer(printer)) = self.frame.function.hole(printer) else {
            return self.refuse("its format is missing");
        };
        self.statements.push(Statement::Print(self.program.printers.len(), values));
        self.program.printers.push((printer.clone(), kinds));
        Ok(self.unit())
    }
}
