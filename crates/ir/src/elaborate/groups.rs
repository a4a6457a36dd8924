//! The methods of a work-group. `uniformity` checks where they are called.

use super::calls::BuiltIn;
use super::{Elaborator, Flow, Value};
use crate::methods;
use crate::program::{Group, Op, Var};
use crate::syntax::Operator::{Add, Lt, Mul};
use crate::types::{BOOL, Ty, USIZE};
use std::collections::HashMap;
use std::sync::Arc;

impl Elaborator {
    /// The value of the binding.
    pub(super) fn group(&mut self, size: &[usize], is_array: bool) -> Flow<Var> {
        let items =
            size.iter().try_fold(1_u32, |all, one| all.checked_mul(u32::try_from(*one).ok()?));
        if !(1..=3).contains(&size.len()) || items.is_none_or(|items| items == 0) {
            return self.refuse(format!("there is no group of {size:?}"));
        }
        let group = Group { size: size.to_vec(), whole: self.fact(), sites: HashMap::new() };
        (self.program.group, self.group_is_array) = (Some(group), is_array);
        let nothing = self.emit(Op::Zero, Ty::Group);
        Ok(self.address(nothing))
    }

    pub(super) fn of_group(&mut self, call: &BuiltIn<'_>, arguments: &[Value]) -> Flow<Value> {
        let (Some(group), Some(name)) = (
            &self.program.group,
            methods::find(methods::COLLECTIVE, call.name)
                .or(methods::find(methods::OF_GROUPS, call.name)),
        ) else {
            return self.no_method(call, &Ty::Group);
        };
        let (size, items) = (group.size.clone(), group.items());
        Ok(Value::Var(match (name, arguments) {
            ("index", []) => self.along_axes(size.len(), Op::Group),
            ("local_index", []) => self.along_axes(size.len(), Op::Member),
            ("size", []) => self.along_axes(size.len(), |axis| Op::Constant(size[axis] as u64)),
            ("barrier", []) => self.together(name, Vec::new(), Ty::unit()),
            ("any" | "all", &[Value::Var(value)]) => {
                self.coerce(value, &BOOL).map(|value| self.together(name, vec![value], BOOL))?
            }
            ("sum" | "min" | "max" | "prefix_sum", &[Value::Var(value)])
                if matches!(self.ty(value), Ty::Number(_)) && self.ty(value) != BOOL =>
            {
                self.together(name, vec![value], self.ty(value))
            }
            ("share", &[Value::Var(value)]) => {
                self.shared(name, vec![value], self.ty(value), items)?
            }
            ("broadcast", &[Value::Var(value), Value::Var(from)]) => {
                let (from, zero) = (self.member(from, &size)?, self.usize(0));
                let one = self.shared(name, vec![value, from], self.ty(value), 1)?;
                self.element(one, zero).and_then(|element| self.load(element))?
            }
            ("tile", &[Value::Var(len), ref closure]) => {
                let Some(len) = self.program.constant(len) else {
                    return self.refuse(
                        "the length of a tile must be a constant with no call or index in it; put it in `const { … }`",
                    );
                };
                let ty =
                    self.for_indices(len as usize, |this, index| this.run(closure, &[index]))?;
                self.shared(name, Vec::new(), ty, len as usize)?
            }
            ("atomics", &[Value::Var(first)]) => {
                let Ty::Array(element, len) = self.ty(first) else {
                    return self.refuse("it takes an array");
                };
                self.require_element(&element)?;
                self.for_indices(len, |this, index| match this.program.op(first) {
                    Some(&Op::Repeat(each)) => Ok(each),
                    _ => {
                        let all = this.address(first);
                        this.element(all, index).and_then(|element| this.load(element))
                    }
                })?;
                self.shared(name, Vec::new(), Ty::Cell(element), len)?
            }
            ("reduce", &[Value::Var(value), ref closure]) => {
                let ty = self.ty(value);
                self.require_shareable(&ty)?;
                self.routine(&[ty.clone(), ty.clone()], Some(&ty), |this, operands| {
                    this.run(closure, operands).and_then(|result| this.coerce(result, &ty))
                })?;
                self.together(name, vec![value], ty)
            }
            _ => return self.no_method(call, &Ty::Group),
        }))
    }

    fn along_axes(&mut self, axes: usize, op: impl Fn(usize) -> Op) -> Var {
        let all = Vec::from_iter((0..axes).map(|axis| self.emit(op(axis), USIZE)));
        match self.group_is_array {
            true => self.emit(Op::Make(all), Ty::Array(Arc::new(USIZE), axes)),
            false => all[0],
        }
    }

    /// The row-major number of the item that `from` names, by that number or by its position.
    fn member(&mut self, from: Var, size: &[usize]) -> Flow<Var> {
        let axes = match self.ty(from) {
            USIZE => vec![(from, size.iter().product())],
            _ => (size.iter().enumerate())
                .map(|(axis, size)| Ok((self.field(from, axis)?, *size)))
                .collect::<Flow<_>>()?,
        };
        let zero = self.usize(0);
        axes.into_iter().try_fold(zero, |number, (along, size)| {
            let inside = self.against(Lt, along, size as i128)?;
            self.check(inside, "the group has no such item")?;
            self.against(Mul, number, size as i128)
                .and_then(|start| self.arithmetic(Add, start, along))
        })
    }

    /// Writes the routine that gives each of `len` elements, and returns their type.
    fn for_indices(
        &mut self,
        len: usize,
        element: impl FnOnce(&mut Self, Var) -> Flow<Var>,
    ) -> Flow<Ty> {
        self.routine(&[USIZE], None, |this, parameters| {
            let (first, last) = (this.usize(0), this.usize(len.saturating_sub(1)));
            let index = this.emit(Op::Within(parameters[0], first, last), USIZE);
            element(this, index)
        })
    }

    fn together(&mut self, name: &'static str, operands: Vec<Var>, ty: Ty) -> Var {
        let var = self.emit(Op::Collective(name, operands), ty);
        if let Some(group) = &mut self.program.group {
            group.sites.insert(var, self.site.clone());
        }
        var
    }

    /// A call that gives a slice of local memory.
    fn shared(
        &mut self,
        name: &'static str,
        operands: Vec<Var>,
        element: Ty,
        len: usize,
    ) -> Flow<Var> {
        self.require_shareable(&element)?;
        let element = Arc::new(element);
        let array = self.together(name, operands, Ty::Array(element.clone(), len).reference(false));
        self.coerce(array, &Ty::Slice(element).reference(false))
    }

    /// A reference may lead to what only one item can reach.
    fn require_shareable(&self, ty: &Ty) -> Flow<()> {
        match ty.has_references() {
            true => self.refuse(format!("items cannot share a `{ty}`; share what it refers to")),
            false => Ok(()),
        }
    }
}
