//! Iterators. Each is a count and a rule for its item at any position, so a chain of adaptors
//! becomes one counted loop, which compilers can unroll and proofs can bound.

use super::calls::BuiltIn;
use super::effects::Effect;
use super::{Elaborator, Flow, Stop, Value};
use crate::link::Reduction;
use crate::program::{Label, Op, Var};
use crate::syntax::Operator::{Add, BitAnd, Div, Ge, Gt, Le, Lt, Mul, Sub};
use crate::types::{BOOL, Kind, Ty, USIZE};
use std::rc::Rc;

#[derive(Clone, Copy)]
pub(super) struct Range {
    pub(super) start: Option<Var>,
    pub(super) end: Option<Var>,
    pub(super) inclusive: bool,
}

pub(super) struct Iter {
    /// Whether it has any items, and if so the position of the last. A count might not fit.
    any: Var,
    last: Var,
    rule: Rule,
}

enum Rule {
    /// From the first on, up to the greatest if it has one.
    Numbers(Var, Option<Var>),
    /// References to the elements of a sequence.
    Elements(Var),
    /// Slices of a sequence, with their length and the distance between their starts.
    Slices(Var, Var, Var),
    Copied(Rc<Iter>),
    Reversed(Rc<Iter>),
    /// From this position of the other on, in these steps.
    Picked(Rc<Iter>, Var, Var),
    Shortened(Rc<Iter>),
    Zipped(Rc<Iter>, Rc<Iter>),
    Numbered(Rc<Iter>),
    Mapped(Rc<Iter>, Value),
    Filtered(Rc<Iter>, Value),
}

impl Iter {
    /// Whether a `map` in it may have more items than it gives.
    fn is_cut_short(&self) -> bool {
        match &self.rule {
            Rule::Shortened(inner) => inner.maps(),
            Rule::Zipped(left, right) => left.maps() || right.maps(),
            _ => self.inner().is_some_and(Iter::is_cut_short),
        }
    }

    fn maps(&self) -> bool {
        match &self.rule {
            Rule::Mapped(..) => true,
            Rule::Zipped(left, right) => left.maps() || right.maps(),
            _ => self.inner().is_some_and(Iter::maps),
        }
    }

    /// What it adapts, if that is one iterator.
    fn inner(&self) -> Option<&Iter> {
        use Rule::*;
        match &self.rule {
            Copied(inner) | Reversed(inner) | Shortened(inner) | Numbered(inner) => Some(inner),
            Picked(inner, ..) | Mapped(inner, _) | Filtered(inner, _) => Some(inner),
            Numbers(..) | Elements(_) | Slices(..) | Zipped(..) => None,
        }
    }

    /// Whether each position has an item.
    fn is_dense(&self) -> bool {
        !matches!(self.rule, Rule::Filtered(..)) && self.inner().is_none_or(Iter::is_dense)
    }
}

impl Elaborator {
    /// Makes an iterator with `count` items.
    fn counted(&mut self, count: Var, rule: Rule) -> Flow<Rc<Iter>> {
        let zero = self.usize(0);
        Ok(Rc::new(Iter {
            any: self.arithmetic(Lt, zero, count)?,
            last: self.against(Sub, count, 1)?,
            rule,
        }))
    }

    /// As `IntoIterator` does.
    pub(super) fn iterator(&mut self, value: Value) -> Flow<Rc<Iter>> {
        match value {
            Value::Iterator(items) => Ok(items),
            Value::Range(Range { start: Some(start), end, inclusive }) => {
                let Some(kind) = self.ty(start).kind().filter(|kind| kind.is_integer()) else {
                    return self.refuse("only a range of integers can be iterated");
                };
                let Some(end) = end else {
                    let (any, last) = (self.truth(true), self.usize(usize::MAX));
                    return Ok(Rc::new(Iter { any, last, rule: Rule::Numbers(start, None) }));
                };
                let any = self.arithmetic(if inclusive { Le } else { Lt }, start, end)?;
                let [span, greatest] = [self.arithmetic(Sub, end, start)?, end]
                    .map(|value| if inclusive { Ok(value) } else { self.against(Sub, value, 1) });
                let last = self
                    .cast(span?, &Ty::Number(kind.unsigned()))
                    .and_then(|last| self.cast(last, &USIZE))?;
                Ok(Rc::new(Iter { any, last, rule: Rule::Numbers(start, Some(greatest?)) }))
            }
            Value::Var(array) if matches!(self.ty(array), Ty::Array(..)) => {
                let address = self.address(array);
                let elements = self.iterator(Value::Var(address))?;
                Ok(Rc::new(Iter { rule: Rule::Copied(elements.clone()), ..*elements }))
            }
            Value::Var(sequence) if self.ty(sequence).peeled().element().is_some() => {
                let sequence = self.peel(sequence)?;
                self.len(sequence).and_then(|len| self.counted(len, Rule::Elements(sequence)))
            }
            _ => self.refuse(
                "a device iterates only over ranges, arrays, slices and columns; use `while`",
            ),
        }
    }

    pub(super) fn chunks(&mut self, sequence: Var, size: Var, overlap: bool) -> Flow<Rc<Iter>> {
        self.against(Gt, size, 0).and_then(|ok| self.check(ok, "the size is zero"))?;
        let (len, one) = (self.len(sequence)?, self.usize(1));
        if !overlap {
            return self
                .arithmetic(Div, len, size)
                .and_then(|count| self.counted(count, Rule::Slices(sequence, size, size)));
        }
        let (any, last) = (self.arithmetic(Le, size, len)?, self.arithmetic(Sub, len, size)?);
        Ok(Rc::new(Iter { any, last, rule: Rule::Slices(sequence, size, one) }))
    }

    /// The item at `position`, which is at most the last. If there is none, this leaves `next`.
    fn item(&mut self, items: &Iter, position: Var, next: Label) -> Flow<Var> {
        match &items.rule {
            Rule::Numbers(start, greatest) => {
                let ty = self.ty(*start);
                let number = self
                    .cast(position, &ty)
                    .and_then(|offset| self.arithmetic(Add, *start, offset))?;
                Ok(greatest
                    .map_or(number, |greatest| self.emit(Op::Within(number, *start, greatest), ty)))
            }
            Rule::Elements(sequence) => self.element(*sequence, position),
            Rule::Slices(sequence, len, distance) => self
                .arithmetic(Mul, position, *distance)
                .and_then(|start| self.subslice(*sequence, start, *len)),
            Rule::Copied(inner) => {
                self.item(inner, position, next).and_then(|item| self.load(item))
            }
            Rule::Reversed(inner) => {
                let position = self.arithmetic(Sub, inner.last, position)?;
                let most = if inner.is_cut_short() { Effect::None } else { Effect::Changes };
                self.item_within(most, inner, position, next)
            }
            Rule::Picked(inner, first, step) => {
                let offset = self.arithmetic(Mul, position, *step)?;
                let position = self.arithmetic(Add, *first, offset)?;
                self.item_within(Effect::None, inner, position, next)
            }
            Rule::Shortened(inner) => self.item(inner, position, next),
            Rule::Zipped(left, right) => {
                // Rust may or may not take one more item from the left.
                let left = self.item_within(Effect::MayFault, left, position, next)?;
                let pair = [left, self.item(right, position, next)?];
                Ok(self.tuple(&pair))
            }
            Rule::Numbered(inner) => {
                self.item(inner, position, next).map(|item| self.tuple(&[position, item]))
            }
            Rule::Mapped(inner, closure) => {
                self.item(inner, position, next).and_then(|item| self.run(closure, &[item]))
            }
            Rule::Filtered(inner, closure) => {
                let item = self.item(inner, position, next)?;
                let address = self.address(item);
                self.run(closure, &[address])
                    .and_then(|kept| self.exit_unless(kept, next))
                    .map(|()| item)
            }
        }
    }

    /// The same, where Rust also makes the items that are passed over.
    fn item_within(&mut self, most: Effect, items: &Iter, position: Var, next: Label) -> Flow<Var> {
        match self.watching(|this| this.item(items, position, next)) {
            Ok((item, effect)) if effect <= most => Ok(item),
            Err(stop) if most == Effect::Changes || matches!(stop, Stop::Refused(_)) => Err(stop),
            _ => self.refuse(
                "Rust would run this `map` for items that are left out too, and it can fault or change something; \
                 put it after `rev`, `skip`, `step_by` and `zip`",
            ),
        }
    }

    /// Runs `inside` for each item. Leaving by the label goes on with the next.
    pub(super) fn for_each(
        &mut self,
        items: &Iter,
        inside: impl FnOnce(&mut Self, Var, Label) -> Flow<()>,
    ) -> Flow<Value> {
        self.block(|this, end| {
            this.exit_unless(items.any, end)?;
            this.count_to(items.last, |this, position, next| {
                this.item(items, position, next).and_then(|item| inside(this, item, next))
            })?;
            Ok(this.unit())
        })
    }

    fn fold(
        &mut self,
        items: &Iter,
        first: Var,
        step: impl FnOnce(&mut Self, Var, Var) -> Flow<Var>,
    ) -> Flow<Value> {
        let total = self.temporary(first, true)?;
        self.for_each(items, |this, item, _| {
            let next = this.load(total).and_then(|so_far| step(this, so_far, item))?;
            this.store(total, next)
        })?;
        self.load(total).map(Value::Var)
    }

    pub(super) fn of_iterator(
        &mut self,
        call: &BuiltIn<'_>,
        receiver: Value,
        arguments: &[Value],
    ) -> Flow<Value> {
        if let ("contains", Value::Range(range), [Value::Var(value)]) =
            (call.name, &receiver, arguments)
        {
            let mut inside = self.truth(true);
            for (operator, bound) in
                [(Ge, range.start), (if range.inclusive { Le } else { Lt }, range.end)]
            {
                if let Some(bound) = bound {
                    inside = self
                        .arithmetic(operator, *value, bound)
                        .and_then(|holds| self.arithmetic(BitAnd, inside, holds))?;
                }
            }
            return Ok(Value::Var(inside));
        }
        let items = self.iterator(receiver)?;
        match (call.name, arguments) {
            ("for_each", [closure]) => {
                self.for_each(&items, |this, item, _| this.run(closure, &[item]).map(drop))
            }
            ("fold", [Value::Var(first), closure]) => {
                let first =
                    call.callee.result.as_ref().map_or(Ok(*first), |ty| self.coerce(*first, ty))?;
                self.fold(&items, first, |this, so_far, item| this.run(closure, &[so_far, item]))
            }
            ("count", []) => {
                let zero = self.usize(0);
                self.fold(&items, zero, |this, so_far, _| this.against(Add, so_far, 1))
            }
            ("sum" | "product", []) => {
                let sum = call.name == "sum";
                if let Some(ty @ Ty::Struct(own)) = &call.callee.result
                    && sum
                    && own.sums_by_field
                {
                    let zero = self.by_parts(Reduction::Sum, ty, &[])?;
                    return self.fold(&items, zero, |this, so_far, item| {
                        let item =
                            this.peeled_value(item).and_then(|item| this.coerce(item, ty))?;
                        this.by_parts(Reduction::Sum, ty, &[so_far, item])
                    });
                }
                let (kind, bits) = match call.callee.result {
                    Some(Ty::Number(kind @ Kind::F32)) => {
                        (kind, if sum { -0.0_f32 } else { 1.0 }.to_bits().into())
                    }
                    Some(Ty::Number(kind @ Kind::F64)) => {
                        (kind, if sum { -0.0_f64 } else { 1.0 }.to_bits())
                    }
                    Some(Ty::Number(kind)) if kind.is_integer() => (kind, (!sum).into()),
                    _ => {
                        return self.refuse(
                            "a device has this only for integers, `f32` and `f64`; use `fold`",
                        );
                    }
                };
                let first = self.emit(Op::Constant(bits), Ty::Number(kind));
                self.fold(&items, first, |this, so_far, item| {
                    this.arithmetic(if sum { Add } else { Mul }, so_far, item)
                })
            }
            ("any" | "all", [closure]) => self.block(|this, end| {
                let all = call.name == "all";
                this.for_each(&items, |this, item, next| {
                    let holds =
                        this.run(closure, &[item]).and_then(|holds| this.coerce(holds, &BOOL))?;
                    let decides = if all { this.emit(Op::Not(holds), BOOL) } else { holds };
                    this.exit_unless(decides, next)?;
                    let verdict = this.truth(!all);
                    this.exit(end, Value::Var(verdict)).map(drop)
                })?;
                Ok(Value::Var(this.truth(all)))
            }),
            ("find" | "position", [closure]) => {
                let finds = call.name == "find";
                let items = if finds {
                    items
                } else {
                    self.adapt(&BuiltIn { name: "enumerate", ..*call }, items, &[])?
                };
                let Some(ty) = &call.callee.result else {
                    return self.refuse("its items are not ones that a device can hold");
                };
                self.block(|this, end| {
                    this.for_each(&items, |this, item, next| {
                        let (found, shown) = if finds {
                            (item, this.address(item))
                        } else {
                            (this.field(item, 0)?, this.field(item, 1)?)
                        };
                        this.run(closure, &[shown])
                            .and_then(|holds| this.exit_unless(holds, next))?;
                        let found = this.some(found);
                        this.exit(end, Value::Var(found)).map(drop)
                    })?;
                    Ok(Value::Var(this.emit(Op::Zero, ty.clone())))
                })
            }
            _ => self.adapt(call, items, arguments).map(Value::Iterator),
        }
    }

    fn adapt(
        &mut self,
        call: &BuiltIn<'_>,
        items: Rc<Iter>,
        arguments: &[Value],
    ) -> Flow<Rc<Iter>> {
        let (mut any, mut last) = (items.any, items.last);
        let rule = match (call.name, arguments) {
            ("into_iter", []) => return Ok(items),
            ("copied" | "cloned", []) => Rule::Copied(items),
            ("map", [closure]) => Rule::Mapped(items, closure.clone()),
            ("filter", [closure]) => Rule::Filtered(items, closure.clone()),
            ("rev", []) => Rule::Reversed(items),
            _ if !items.is_dense() => {
                return self
                    .refuse("after `filter` items cannot be counted off; use `for` and `if`");
            }
            ("enumerate", []) => Rule::Numbered(items),
            ("step_by", [Value::Var(step)]) => {
                self.against(Gt, *step, 0).and_then(|ok| self.check(ok, "the step is zero"))?;
                last = self.arithmetic(Div, last, *step)?;
                Rule::Picked(items, self.usize(0), *step)
            }
            ("skip", [Value::Var(count)]) => {
                any = self
                    .arithmetic(Le, *count, last)
                    .and_then(|left| self.arithmetic(BitAnd, any, left))?;
                last = self.arithmetic(Sub, last, *count)?;
                Rule::Picked(items, *count, self.usize(1))
            }
            ("take", [Value::Var(count)]) => {
                let limit = self.counted(*count, Rule::Numbers(*count, None))?;
                (any, last) = self.shorter(&items, &limit)?;
                Rule::Shortened(items)
            }
            ("zip", [other]) => {
                let other = self.iterator(other.clone())?;
                if !other.is_dense() {
                    return self.adapt(call, other, arguments);
                }
                (any, last) = self.shorter(&items, &other)?;
                Rule::Zipped(items, other)
            }
            _ => {
                return self.refuse(format!(
                    "a device's iterators have no `{}`; use `fold` or `for`",
                    call.name
                ));
            }
        };
        Ok(Rc::new(Iter { any, last, rule }))
    }

    fn shorter(&mut self, a: &Iter, b: &Iter) -> Flow<(Var, Var)> {
        Ok((self.arithmetic(BitAnd, a.any, b.any)?, self.extreme(true, a.last, b.last)?))
    }
}
