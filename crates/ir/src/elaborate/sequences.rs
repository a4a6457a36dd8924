//! Arrays, slices and columns, each by a reference to it.

use super::calls::BuiltIn;
use super::iterators::Range;
use super::{Elaborator, Flow, Value};
use crate::program::{Op, Var};
use crate::syntax::Operator::{Add, BitAnd, Eq, Le, Lt, Sub};
use crate::types::{Ty, USIZE};
use std::sync::Arc;

const INDEX: &str = "the index is out of range";

/// A part of a sequence that may not lie inside it.
#[derive(Clone, Copy)]
enum Wanted {
    One(Var),
    /// Its start and its end.
    Many(Var, Var),
}

impl Elaborator {
    /// The type of a reference to one of its elements.
    fn element_reference(&self, sequence: Var) -> Flow<Ty> {
        let (ty, mutable) = self.target(sequence)?;
        match ty.element() {
            Some(element) => Ok(element.clone().reference(mutable)),
            None => self.refuse(format!(
                "a `{ty}` has no elements on a device; add `#[device]` to its `impl Index`"
            )),
        }
    }

    pub(super) fn len(&mut self, sequence: Var) -> Flow<Var> {
        self.element_reference(sequence)?;
        match (self.target(sequence)?.0, self.program.op(sequence)) {
            (Ty::Array(_, len), _) => Ok(self.usize(len)),
            (_, Some(Op::Sequence(_, len, _))) => Ok(*len),
            (_, Some(Op::Weaken(same))) => self.len(*same),
            _ => Ok(self.emit(Op::Len(sequence), USIZE)),
        }
    }

    /// The address of an element that is known to be there.
    pub(super) fn element(&mut self, sequence: Var, index: Var) -> Flow<Var> {
        let (ty, index) = (self.element_reference(sequence)?, self.coerce(index, &USIZE)?);
        match (self.target(sequence)?.0, self.program.constant(index)) {
            (Ty::Array(_, len), Some(index)) if index < len as i128 => {
                self.field_address(sequence, index as usize)
            }
            _ => Ok(self.emit(Op::Element(sequence, index), ty)),
        }
    }

    /// A slice that is known to lie inside.
    pub(super) fn subslice(&mut self, sequence: Var, start: Var, len: Var) -> Flow<Var> {
        let (ty, mutable) = self.target(sequence)?;
        let (Ty::Array(element, _) | Ty::Slice(element)) = ty else {
            return self.refuse(format!("a `{ty}` cannot be sliced; index it"));
        };
        let first = self.emit(Op::Element(sequence, start), Ty::Ref(Arc::clone(&element), mutable));
        Ok(self.emit(Op::Sequence(first, len, None), Ty::Slice(element).reference(mutable)))
    }

    /// The part that `index` names, and the conditions for its lying inside.
    fn locate(&mut self, sequence: Var, index: &Value) -> Flow<(Wanted, Vec<Var>)> {
        let len = self.len(sequence)?;
        let Value::Range(Range { start, end, inclusive }) = *index else {
            let index = self.as_var(index.clone())?;
            return Ok((Wanted::One(index), vec![self.arithmetic(Lt, index, len)?]));
        };
        let (start, end) = (start.unwrap_or_else(|| self.usize(0)), end.unwrap_or(len));
        let inside = self.arithmetic(if inclusive { Lt } else { Le }, end, len)?;
        let end = if inclusive { self.against(Add, end, 1)? } else { end };
        Ok((Wanted::Many(start, end), vec![inside, self.arithmetic(Le, start, end)?]))
    }

    fn located(&mut self, sequence: Var, wanted: Wanted) -> Flow<Var> {
        match wanted {
            Wanted::One(index) => self.element(sequence, index),
            Wanted::Many(start, end) => {
                self.arithmetic(Sub, end, start).and_then(|len| self.subslice(sequence, start, len))
            }
        }
    }

    /// The address of `sequence[index]`.
    pub(super) fn index(&mut self, sequence: Var, index: &Value) -> Flow<Var> {
        let (wanted, conditions) = self.locate(sequence, index)?;
        conditions.into_iter().try_for_each(|ok| self.check(ok, INDEX))?;
        self.located(sequence, wanted)
    }

    fn get(&mut self, sequence: Var, index: &Value) -> Flow<Value> {
        let (wanted, conditions) = self.locate(sequence, index)?;
        let inside = conditions[1..]
            .iter()
            .try_fold(conditions[0], |all, ok| self.arithmetic(BitAnd, all, *ok))?;
        self.optional(inside, |this| this.located(sequence, wanted))
    }

    pub(super) fn of_sequence(
        &mut self,
        call: &BuiltIn<'_>,
        sequence: Var,
        arguments: &[Value],
    ) -> Flow<Value> {
        let name = if call.name == "as_mut_slice" {
            "as_slice"
        } else {
            call.name.trim_end_matches("_mut")
        };
        let writes =
            name != call.name || matches!(name, "copy_from_slice" | "fill" | "into_iter" | "swap");
        let sequence = if writes { sequence } else { self.borrow(sequence, false)? };
        let (len, zero) = (self.len(sequence)?, self.usize(0));
        let range = |start, end| Value::Range(Range { start, end, inclusive: false });
        Ok(Value::Var(match (name, arguments) {
            ("len", []) => len,
            ("is_empty", []) => self.arithmetic(Eq, len, zero)?,
            ("as_slice", []) => self.subslice(sequence, zero, len)?,
            ("get", [index]) => return self.get(sequence, index),
            ("first", []) => return self.get(sequence, &Value::Var(zero)),
            ("last", []) => {
                return self
                    .against(Sub, len, 1)
                    .and_then(|last| self.get(sequence, &Value::Var(last)));
            }
            ("iter" | "into_iter", []) => {
                return self.iterator(Value::Var(sequence)).map(Value::Iterator);
            }
            ("chunks_exact" | "windows", [Value::Var(size)]) => {
                return self.chunks(sequence, *size, name == "windows").map(Value::Iterator);
            }
            ("split_at", [Value::Var(middle)]) => {
                let left = self.index(sequence, &range(None, Some(*middle)))?;
                let right = self.located(sequence, Wanted::Many(*middle, len))?;
                self.tuple(&[left, right])
            }
            ("swap", [a, b]) => {
                let (a, b) = (self.index(sequence, a)?, self.index(sequence, b)?);
                return self.swap(a, b);
            }
            ("fill", [Value::Var(value)]) => return self.fill(sequence, |_, _| Ok(*value)),
            ("copy_from_slice", [Value::Var(source)]) => {
                let source = self.peel(*source)?;
                let same = self.len(source).and_then(|other| self.arithmetic(Eq, len, other))?;
                self.check(same, "the slices differ in length")?;
                return self.fill(sequence, |this, index| {
                    this.element(source, index).and_then(|from| this.load(from))
                });
            }
            ("map", [closure]) => {
                let copy = self.load(sequence).map(|array| self.address(array))?;
                return self.tabulate(call.callee.result.clone(), |this, index| {
                    let element = this
                        .index(copy, &Value::Var(index))
                        .and_then(|element| this.load(element))?;
                    this.apply(closure, vec![Value::Var(element)])
                });
            }
            _ => return self.no_method(call, &self.target(sequence)?.0),
        }))
    }

    /// Sets each element to what `value` gives for its index.
    fn fill(
        &mut self,
        sequence: Var,
        value: impl FnOnce(&mut Self, Var) -> Flow<Var>,
    ) -> Flow<Value> {
        let (start, end) = (Some(self.usize(0)), Some(self.len(sequence)?));
        let indices = self.iterator(Value::Range(Range { start, end, inclusive: false }))?;
        self.for_each(&indices, |this, index, _| {
            let (value, element) = (value(this, index)?, this.element(sequence, index)?);
            this.store(element, value)
        })
    }

    /// An array of what `element` gives for each index.
    pub(super) fn tabulate(
        &mut self,
        ty: Option<Ty>,
        element: impl FnOnce(&mut Self, Var) -> Flow<Value>,
    ) -> Flow<Value> {
        let Some(ty @ Ty::Array(..)) = ty else {
            return self.refuse("it gives no array that a device can hold");
        };
        let empty = self.emit(Op::Zero, ty);
        let array = self.temporary(empty, true)?;
        self.fill(array, |this, index| element(this, index).and_then(|value| this.as_var(value)))?;
        self.load(array).map(Value::Var)
    }
}
