//! Writing statements: operations, blocks with their exits, loops and checks.

use super::{Elaborator, Flow, MOST_NESTED, Stop, Value};
use crate::program::{Fact, Hazard, Label, Op, Routine, Statement, Var, Variable};
use crate::types::{BOOL, Kind, Ty};

/// Whether control gets past something, unless it was refused.
fn reached<T>(outcome: Flow<T>) -> Flow<Option<T>> {
    match outcome {
        Err(Stop::Diverged) => Ok(None),
        other => other.map(Some),
    }
}

impl Elaborator {
    pub(super) fn declare(&mut self, ty: Ty, op: Option<Op>, mutable: bool) -> Var {
        let var = self.program.variables.len();
        self.statements.extend(op.is_some().then_some(Statement::Let(var)));
        self.program.variables.push(Variable { ty, op, mutable, name: String::new() });
        var
    }

    pub(super) fn emit(&mut self, op: Op, ty: Ty) -> Var {
        self.declare(ty, Some(op), false)
    }

    pub(super) fn integer(&mut self, value: i128, kind: Kind) -> Var {
        self.emit(Op::Constant(kind.bits_of(value)), Ty::Number(kind))
    }

    pub(super) fn truth(&mut self, value: bool) -> Var {
        self.integer(value.into(), Kind::Bool)
    }

    pub(super) fn tuple(&mut self, fields: &[Var]) -> Var {
        let ty = Ty::Tuple(fields.iter().map(|field| self.ty(*field)).collect());
        self.emit(Op::Make(fields.to_vec()), ty)
    }

    pub(super) fn unit(&mut self) -> Value {
        Value::Var(self.tuple(&[]))
    }

    pub(super) fn fact(&mut self) -> Fact {
        self.program.facts += 1;
        self.program.facts - 1
    }

    /// Stops the item unless `ok`.
    pub(super) fn check(&mut self, ok: Var, problem: &str) -> Flow<()> {
        let ok = self.coerce(ok, &BOOL)?;
        let (hazards, new) = (
            &mut self.program.hazards,
            Hazard { site: self.site.clone(), problem: problem.into() },
        );
        let hazard = hazards.iter().position(|known| *known == new).unwrap_or_else(|| {
            hazards.push(new);
            hazards.len() - 1
        });
        let fact = self.fact();
        self.statements.push(Statement::Check { ok, hazard, fact });
        if self.program.constant(ok) == Some(0) { Err(Stop::Diverged) } else { Ok(()) }
    }

    /// A block that `inside` may leave by its label. What it gives at its end is one more exit.
    pub(super) fn block(
        &mut self,
        inside: impl FnOnce(&mut Self, Label) -> Flow<Value>,
    ) -> Flow<Value> {
        let (label, start) = (self.left.len(), self.statements.len());
        self.left.push(false);
        self.program.results.push(None);
        self.open += 1;
        let outcome = match self.open > MOST_NESTED {
            true => self.refuse(format!(
                "its branches, loops and calls nest over {MOST_NESTED} deep; use `match` or a table"
            )),
            false => inside(self, label),
        };
        self.open -= 1;
        if !self.left[label] {
            return outcome;
        }
        reached(outcome.and_then(|value| self.exit(label, value)))?;
        let body = self.statements.split_off(start);
        self.statements.push(Statement::Block(label, body));
        self.held.clear();
        Ok(self.program.results[label].map_or_else(|| self.unit(), Value::Var))
    }

    /// Leaves a block with `value`.
    pub(super) fn exit(&mut self, label: Label, value: Value) -> Flow<Value> {
        let value = self.as_var(value)?;
        let value = match self.program.results[label] {
            None if self.ty(value) == Ty::unit() => None,
            None if self.left[label] => return self.refuse("its branches give different types"),
            None => {
                self.program.results[label] = Some(self.declare(self.ty(value), None, false));
                Some(value)
            }
            Some(result) => {
                let ty = common(&self.ty(result), &self.ty(value));
                self.program.variables[result].ty = ty.clone();
                Some(self.coerce(value, &ty)?)
            }
        };
        self.left[label] = true;
        self.statements.push(Statement::Exit { label, value, unless: None });
        Err(Stop::Diverged)
    }

    /// Leaves a block that gives nothing, unless `condition` holds.
    pub(super) fn exit_unless(&mut self, condition: Var, label: Label) -> Flow<()> {
        let condition = self.coerce(condition, &BOOL)?;
        if self.program.constant(condition) != Some(1) {
            self.left[label] = true;
            self.statements.push(Statement::Exit { label, value: None, unless: Some(condition) });
        }
        Ok(())
    }

    /// Gives what `first` does, unless that leaves by its label; then what `second` does.
    pub(super) fn either(
        &mut self,
        first: impl FnOnce(&mut Self, Label) -> Flow<Value>,
        second: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        self.block(|this, end| {
            this.block(|this, otherwise| {
                let value = first(this, otherwise)?;
                this.exit(end, value)
            })?;
            second(this)
        })
    }

    pub(super) fn branch(
        &mut self,
        condition: Var,
        then: impl FnOnce(&mut Self) -> Flow<Value>,
        otherwise: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        self.either(
            |this, label| this.exit_unless(condition, label).and_then(|()| then(this)),
            otherwise,
        )
    }

    /// The body of a loop. Leaving by the label goes on with the next round.
    fn round(&mut self, inside: impl FnOnce(&mut Self, Label) -> Flow<()>) -> Flow<Vec<Statement>> {
        let start = self.statements.len();
        self.held.clear();
        reached(self.block(|this, next| inside(this, next).map(|()| this.unit())))?;
        self.held.clear();
        Ok(self.statements.split_off(start))
    }

    pub(super) fn forever(
        &mut self,
        inside: impl FnOnce(&mut Self, Label) -> Flow<()>,
    ) -> Flow<Value> {
        let body = self.round(inside)?;
        self.statements.push(Statement::Loop(body));
        Err(Stop::Diverged)
    }

    /// Writes a [`Routine`], and returns the type of its value. One that cannot end is given the type
    /// `otherwise`.
    pub(super) fn routine(
        &mut self,
        parameters: &[Ty],
        otherwise: Option<&Ty>,
        inside: impl FnOnce(&mut Self, &[Var]) -> Flow<Var>,
    ) -> Flow<Ty> {
        let (start, first) = (self.statements.len(), self.program.variables.len());
        let parameters =
            Vec::from_iter(parameters.iter().map(|ty| self.declare(ty.clone(), None, false)));
        self.held.clear();
        let result = match (reached(inside(self, &parameters))?, otherwise) {
            (Some(result), _) => result,
            (None, Some(ty)) => self.emit(Op::Zero, ty.clone()),
            (None, None) => return self.refuse("its closure never gives a value"),
        };
        self.held.clear();
        let body = self.statements.split_off(start);
        self.statements.push(Statement::Routine(Routine { first, parameters, body, result }));
        Ok(self.ty(result))
    }

    /// Gives `inside` each `usize` from 0 up to and including `last`.
    pub(super) fn count_to(
        &mut self,
        last: Var,
        inside: impl FnOnce(&mut Self, Var, Label) -> Flow<()>,
    ) -> Flow<()> {
        let counter = self.declare(self.ty(last), None, false);
        let body = self.round(|this, next| inside(this, counter, next))?;
        self.statements.push(Statement::For { counter, last, body });
        Ok(())
    }
}

/// The type of a block that has given `first` and now gives `second`. It differs from `first` only in
/// ways that C++ converts by itself.
fn common(first: &Ty, second: &Ty) -> Ty {
    let (Ty::Ref(a, a_mutable), Ty::Ref(b, b_mutable)) = (first, second) else {
        return first.clone();
    };
    let to = match (&**a, &**b) {
        (Ty::Array(element, _), Ty::Array(..) | Ty::Slice(_)) if a != b => {
            Ty::Slice(element.clone())
        }
        (same, _) => same.clone(),
    };
    to.reference(*a_mutable && *b_mutable)
}
