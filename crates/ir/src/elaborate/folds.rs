//! The operator of a reduction or a scan.

use super::{Elaborator, Flow, MOST_FOLDED, Value};
use crate::link::{Input, Reduction, Task};
use crate::program::{Op, Var};
use crate::syntax::Operator;
use crate::types::{Kind, Ty};

impl Reduction {
    /// The bits of the number that changes nothing.
    pub fn identity(self, kind: Kind) -> u64 {
        let infinity = match kind {
            Kind::F64 => f64::INFINITY.to_bits(),
            Kind::F32 => f32::INFINITY.to_bits().into(),
            Kind::F16 => 0x7c00,
            _ => 0x7f80,
        };
        match (self, kind.is_float()) {
            (Reduction::Min, true) => infinity,
            (Reduction::Max, true) => infinity | 1 << (kind.width() - 1),
            (Reduction::Min, false) => kind.bits_of(kind.limits().1),
            (Reduction::Max, false) => kind.bits_of(kind.limits().0),
            _ => 0,
        }
    }
}

impl Elaborator {
    /// Sees that `task` can take values of `ty`, and writes the routines of its operator if it has one.
    pub(super) fn operator(
        &mut self,
        task: Task,
        ty: &Ty,
        inputs: &[Input],
        firsts: &[usize],
    ) -> Flow<()> {
        let written = match (task, ty) {
            (Task::Each, _) => return Ok(()),
            (Task::Filter, Ty::Option(value)) => Some(&**value),
            (Task::Filter, _) => return self.refuse("its body must give an `Option`"),
            (Task::Reduce(_), _) => None,
            _ => Some(ty),
        };
        written.into_iter().try_for_each(|element| self.require_element(element))?;
        if ty.has_references() {
            return self.refuse(format!("its body gives a `{ty}`; give what that refers to"));
        }
        let size = written.unwrap_or(ty).layout().0;
        if size > if task == Task::Map { super::MOST_PRIVATE } else { MOST_FOLDED } {
            return self.refuse(format!(
                "its body gives a `{ty}`, and {size} bytes are too many; take a part at a time"
            ));
        }

        let (Some(by), function) = (task.reduction(), self.frame.function.clone()) else {
            return Ok(());
        };
        for parameters in [vec![], vec![ty.clone(); 2]] {
            self.routine(&parameters, Some(ty), |this, operands| {
                let (Reduction::Combine, Some((identity, closure))) =
                    (by, &function.syntax.combine)
                else {
                    return this.by_parts(by, ty, operands);
                };
                this.take_inputs(inputs, firsts)?;
                let value = match operands {
                    [] => this.var(identity)?,
                    _ => this.value(closure).and_then(|closure| this.run(&closure, operands))?,
                };
                this.coerce(value, ty)
            })?;
        }
        Ok(())
    }

    /// Combines two values, number by number. With none, it gives the identity.
    pub(super) fn by_parts(&mut self, by: Reduction, ty: &Ty, operands: &[Var]) -> Flow<Var> {
        match (ty, operands) {
            (Ty::Number(kind), []) if *kind != Kind::Bool => {
                Ok(self.emit(Op::Constant(by.identity(*kind)), ty.clone()))
            }
            (Ty::Number(_), &[a, b]) if by == Reduction::Sum => {
                self.arithmetic(Operator::Add, a, b)
            }
            // The left side is never NaN, so a comparison ignores a NaN on the right.
            (Ty::Number(_), &[a, b]) => {
                let beats = if by == Reduction::Min { Operator::Lt } else { Operator::Gt };
                let wins = self.arithmetic(beats, b, a)?;
                Ok(self.emit(Op::Select(wins, b, a), ty.clone()))
            }
            (Ty::Tuple(_), _) => self.by_fields(by, ty, operands),
            (Ty::Struct(own), _) if own.sums_by_field && by == Reduction::Sum => {
                self.by_fields(by, ty, operands)
            }
            (Ty::Array(element, _), _) => {
                let array = self.tabulate(Some(ty.clone()), |this, index| {
                    let parts = operands.iter().map(|whole| {
                        let address = this.address(*whole);
                        this.element(address, index).and_then(|element| this.load(element))
                    });
                    let parts = parts.collect::<Flow<Vec<_>>>()?;
                    this.by_parts(by, element, &parts).map(Value::Var)
                })?;
                self.as_var(array)
            }
            _ => self.refuse(format!("`{by:?}` takes no `{ty}`; use `Combine`")),
        }
    }

    fn by_fields(&mut self, by: Reduction, ty: &Ty, operands: &[Var]) -> Flow<Var> {
        let fields = ty.fields().enumerate().map(|(index, ty)| {
            let parts = operands.iter().map(|whole| self.field(*whole, index));
            parts.collect::<Flow<Vec<_>>>().and_then(|parts| self.by_parts(by, &ty, &parts))
        });
        fields.collect::<Flow<Vec<_>>>().and_then(|fields| self.make(fields, ty.clone()))
    }
}
