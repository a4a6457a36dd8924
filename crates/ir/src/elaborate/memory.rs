//! Addresses, loads, stores and coercions.
//!
//! Every place is reached through its address. Where that is of a variable that never changes, a
//! load gives the variable itself, so that proofs see through references and tuples.

use super::{Elaborator, Flow};
use crate::program::{Op, Statement, Var};
use crate::types::Ty;

impl Elaborator {
    /// The type that `address` refers to, and whether it may be written.
    pub(super) fn target(&self, address: Var) -> Flow<(Ty, bool)> {
        match self.program.ty(address) {
            Ty::Ref(to, mutable) => Ok((Ty::clone(to), *mutable)),
            other => self.refuse(format!(
                "a `{other}` cannot be dereferenced on a device; use a field or a method"
            )),
        }
    }

    pub(super) fn address(&mut self, var: Var) -> Var {
        let mutable = self.program.variables[var].mutable;
        match self.program.op(var) {
            Some(Op::Load(table)) if matches!(self.program.op(*table), Some(Op::Table(_))) => {
                *table
            }
            _ => self.emit(Op::Address(var), self.ty(var).reference(mutable)),
        }
    }

    /// A new mutable variable that holds `value`.
    pub(super) fn variable(&mut self, value: Var) -> Flow<Var> {
        // A large array is made in place.
        if let Some(op @ (Op::Repeat(_) | Op::Zero)) = self.program.op(value) {
            return Ok(self.declare(self.ty(value), Some(op.clone()), true));
        }
        let var = self.declare(self.ty(value), None, true);
        let address = self.address(var);
        self.store(address, value).map(|()| var)
    }

    /// The address of a copy of `value`.
    pub(super) fn temporary(&mut self, value: Var, mutable: bool) -> Flow<Var> {
        let var = if mutable { self.variable(value)? } else { value };
        Ok(self.address(var))
    }

    /// The variable that `address` refers to, if that is plain to see.
    fn referent(&self, address: Var) -> Option<Var> {
        match *self.program.op(address)? {
            Op::Address(var) => Some(var),
            Op::Weaken(same) => self.referent(same),
            _ => None,
        }
    }

    /// Refuses a type that lies only behind references.
    fn require_sized(&self, ty: &Ty) -> Flow<()> {
        match ty {
            Ty::Slice(_) | Ty::Column(_) | Ty::Cell(_) | Ty::Recursive => self.refuse(format!(
                "a `{ty}` cannot be copied or compared whole; go through its elements"
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn load(&mut self, address: Var) -> Flow<Var> {
        let (ty, _) = self.target(address)?;
        self.require_sized(&ty)?;
        let Some(var) = self.referent(address) else { return Ok(self.emit(Op::Load(address), ty)) };
        if !self.program.variables[var].mutable {
            return Ok(var);
        }
        let value =
            self.held.get(&var).copied().unwrap_or_else(|| self.emit(Op::Load(address), ty));
        self.held.insert(var, value);
        Ok(value)
    }

    pub(super) fn store(&mut self, address: Var, value: Var) -> Flow<()> {
        let (ty, mutable) = self.target(address)?;
        if !mutable {
            return self.refuse(
                "this place can only be read; a `move` closure cannot change what it has taken",
            );
        }
        self.require_sized(&ty)?;
        let value = self.coerce(value, &ty)?;
        match self.referent(address) {
            Some(var) => _ = self.held.insert(var, value),
            None => self.held.clear(),
        }
        self.statements.push(Statement::Store { address, value });
        Ok(())
    }

    /// The address of what lies behind any references at `address`.
    pub(super) fn peel(&mut self, mut address: Var) -> Flow<Var> {
        while let (Ty::Ref(..), _) = self.target(address)? {
            address = self.load(address)?;
        }
        Ok(address)
    }

    /// What lies behind any references of `value`.
    pub(super) fn peeled_value(&mut self, mut value: Var) -> Flow<Var> {
        while let Ty::Ref(..) = self.program.ty(value) {
            value = self.load(value)?;
        }
        Ok(value)
    }

    pub(super) fn field(&mut self, whole: Var, index: usize) -> Flow<Var> {
        let Some(ty) = self.ty(whole).field(index) else {
            return self.refuse("it has no such field");
        };
        Ok(match self.program.op(whole) {
            Some(Op::Make(fields)) => fields[index],
            _ => self.emit(Op::Field(whole, index), ty),
        })
    }

    pub(super) fn field_address(&mut self, address: Var, index: usize) -> Flow<Var> {
        let (whole, mutable) = self.target(address)?;
        let Some(ty) = whole.field(index) else { return self.refuse("it has no such field") };
        match self.referent(address) {
            Some(var) if !self.program.variables[var].mutable && ty.layout().0 <= 64 => {
                let field = self.field(var, index)?;
                Ok(self.address(field))
            }
            _ => Ok(self.emit(Op::FieldAddress(address, index), ty.reference(mutable))),
        }
    }

    /// The position of a field of a struct or tuple.
    pub(super) fn field_index(&self, ty: &Ty, name: &str) -> Flow<usize> {
        let index = match ty {
            Ty::Struct(own) => own.fields.iter().position(|field| field.name == name),
            Ty::Tuple(_) => name.parse().ok(),
            _ => None,
        };
        index.map_or_else(|| self.refuse(format!("a `{ty}` has no field `{name}` on a device")), Ok)
    }

    /// `address` as a reference that may write only if `mutable`.
    pub(super) fn borrow(&mut self, address: Var, mutable: bool) -> Flow<Var> {
        let (ty, _) = self.target(address)?;
        self.coerce(address, &ty.reference(mutable))
    }

    /// Converts as Rust does where a type is declared, and refuses any other difference.
    pub(super) fn coerce(&mut self, value: Var, wanted: &Ty) -> Flow<Var> {
        let ty = self.ty(value);
        match (&ty, wanted) {
            _ if ty == *wanted => return Ok(value),
            (Ty::Ref(from, may), Ty::Ref(to, must)) => match (&**from, &**to) {
                (Ty::Ref(..), _) if from != to => {
                    return self.load(value).and_then(|inner| self.coerce(inner, wanted));
                }
                _ if *must && !may => {}
                (Ty::Array(a, _), Ty::Slice(b)) if a == b => {
                    return Ok(self.emit(Op::Weaken(value), wanted.clone()));
                }
                (a, b) if a == b => return Ok(self.emit(Op::Weaken(value), wanted.clone())),
                _ => {}
            },
            (Ty::Tuple(from), Ty::Tuple(to)) if from.len() == to.len() => {
                let fields = to.iter().enumerate().map(|(index, to)| {
                    let field = self.field(value, index)?;
                    self.coerce(field, to)
                });
                let fields = fields.collect::<Flow<Vec<_>>>()?;
                return Ok(self.tuple(&fields));
            }
            _ => {}
        }
        self.refuse(format!(
            "it has a `{ty}` where a `{wanted}` is needed; write the conversion out"
        ))
    }
}
