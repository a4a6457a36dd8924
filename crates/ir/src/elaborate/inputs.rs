//! What comes from the host: bindings, captures and constants.

use super::{Elaborator, Flow};
use crate::link::{Input, Part};
use crate::program::{Op, Var};
use crate::syntax::Operator;
use crate::types::{BOOL, Kind, Ty, USIZE};
use crate::words;
use std::sync::Arc;

/// How many numbers a constant may have.
const MOST_NUMBERS: usize = 1 << 16;

/// Gives each number of a value in turn.
enum Numbers<'a> {
    /// From this word of the launch on.
    Launch(usize),
    Constant(&'a [u64]),
}

impl Elaborator {
    pub(super) fn take_inputs(&mut self, inputs: &[Input], firsts: &[usize]) -> Flow<()> {
        self.inputs.clear();
        let grouped = inputs.iter().any(|input| matches!(input, Input::Group(..)));
        for (index, (input, word)) in inputs.iter().zip(words::offsets(inputs)).enumerate() {
            let same =
                firsts.get(index).filter(|first| **first < index && inputs[**first] == *input);
            let var = match (same, input) {
                (Some(first), _) => self.inputs[*first],
                (_, Input::Index) => self.emit(Op::Index, USIZE),
                (_, Input::Position(None)) => self.emit(Op::Position(0), USIZE),
                (_, Input::Position(Some(count @ 1..=3))) => {
                    self.program.dimensions = *count;
                    let axes =
                        (0..*count).map(|axis| self.emit(Op::Position(axis), USIZE)).collect();
                    self.emit(Op::Make(axes), Ty::Array(Arc::new(USIZE), *count))
                }
                (_, Input::Position(_)) => return self.refuse("an index has 1, 2 or 3 dimensions"),
                (_, Input::Group(size, is_array)) => self.group(size, *is_array)?,
                (_, Input::Buffer { element, part, written }) => {
                    self.part(element, *part, *written, word, grouped)?
                }
                (_, Input::Value(ty))
                    if ty.any(&|ty| matches!(ty, Ty::Slice(_) | Ty::Column(_) | Ty::Recursive)) =>
                {
                    return self.refuse(format!(
                        "it captures a `{ty}`, which refers to the host's memory; upload the elements, and capture the buffer"
                    ));
                }
                (_, Input::Value(ty)) if ty.words() > MOST_NUMBERS => {
                    return self.refuse(format!(
                        "it captures a `{ty}`, which is too many numbers; upload it"
                    ));
                }
                (_, Input::Value(ty)) => {
                    let value = self.assemble(ty, &mut Numbers::Launch(word))?;
                    self.address(value)
                }
                (_, Input::Constant(ty, numbers)) => {
                    let value = self.constant(ty, numbers)?;
                    self.address(value)
                }
            };
            self.inputs.push(var);
        }
        match self.program.group.as_ref().map(|group| group.size.len()) {
            Some(axes @ 2..) if axes != self.program.dimensions => self.refuse(format!(
                "its group has {axes} dimensions, and its index has {}; give the index as many, as in `index [y, x] in [h, w]`",
                self.program.dimensions
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn require_element(&self, element: &Ty) -> Flow<()> {
        if element.is_plain() {
            return Ok(());
        }
        self.refuse(format!(
            "a buffer of `{element}` cannot be used; an element must be numbers, or arrays and structs of them \
             with no padding and no empty field"
        ))
    }

    /// A reference to this item's part of a buffer. The launch sees to it that the part lies inside.
    /// The row or column of an extra item of a group is empty, and `groups.hpp` gives it an element.
    fn part(
        &mut self,
        element: &Ty,
        part: Part,
        written: bool,
        word: usize,
        grouped: bool,
    ) -> Flow<Var> {
        self.require_element(element)?;
        let element = Arc::new(element.clone());
        let element = if part == Part::Atomic { Arc::new(Ty::Cell(element)) } else { element };
        let mutable = written && !matches!(part, Part::Atomic | Part::Whole);
        let (pointer, slice) =
            (Ty::Ref(element.clone(), mutable), Ty::Slice(element.clone()).reference(mutable));
        let start = self.emit(Op::Word(word), pointer.clone());
        let [mut len, stride] = [1, 2].map(|offset| self.emit(Op::Word(word + offset), USIZE));
        let mut index = self.emit(Op::Index, USIZE);
        if grouped && matches!(part, Part::Row | Part::Column) {
            let (inside, zero) = (self.emit(Op::Inside, BOOL), self.usize(0));
            [len, index] = [len, index].map(|own| self.emit(Op::Select(inside, own, zero), USIZE));
        }
        Ok(match part {
            Part::Whole | Part::Atomic => self.emit(Op::Sequence(start, len, None), slice),
            Part::Element => self.emit(Op::Element(start, index), pointer),
            Part::Row => {
                let offset = self.arithmetic(Operator::Mul, index, len)?;
                let first = self.emit(Op::Element(start, offset), pointer);
                self.emit(Op::Sequence(first, len, None), slice)
            }
            Part::Column => {
                let first = self.emit(Op::Element(start, index), pointer);
                self.emit(
                    Op::Sequence(first, len, Some(stride)),
                    Ty::Column(element).reference(mutable),
                )
            }
        })
    }

    pub(super) fn constant(&mut self, ty: &Ty, numbers: &[u64]) -> Flow<Var> {
        if numbers.len() > MOST_NUMBERS {
            return self
                .refuse(format!("a constant `{ty}` has over {MOST_NUMBERS} numbers; upload it"));
        }
        self.assemble(ty, &mut Numbers::Constant(numbers))
    }

    fn take<'a>(&self, numbers: &mut &'a [u64], count: usize) -> Flow<&'a [u64]> {
        numbers
            .split_off(..count)
            .map_or_else(|| self.refuse("a constant is shorter than its type"), Ok)
    }

    fn assemble(&mut self, ty: &Ty, numbers: &mut Numbers<'_>) -> Flow<Var> {
        if ty.layout().0 > 16 * MOST_NUMBERS {
            return self.refuse(format!("a `{ty}` is too large to come from the host; upload it"));
        }
        let op = match (ty, &mut *numbers) {
            (Ty::Number(_) | Ty::Enum(_), Numbers::Launch(word)) => {
                Op::Word(std::mem::replace(word, *word + 1))
            }
            (Ty::Number(_) | Ty::Enum(_), Numbers::Constant(rest)) => {
                Op::Constant(self.take(rest, 1)?[0])
            }
            (Ty::Option(_), Numbers::Constant(rest)) if rest.first() == Some(&0) => {
                self.take(rest, ty.words()).map(|_| Op::Zero)?
            }
            (Ty::Array(..), Numbers::Constant(rest)) if !ty.has_references() => {
                let (table, tables) =
                    ((ty.clone(), self.take(rest, ty.words())?.to_vec()), &mut self.program.tables);
                let index = tables.iter().position(|known| *known == table).unwrap_or(tables.len());
                tables.extend((index == tables.len()).then_some(table));
                Op::Load(self.emit(Op::Table(index), ty.clone().reference(false)))
            }
            (Ty::Ref(to, false), _) => {
                let sized = match (&**to, &mut *numbers) {
                    (Ty::Slice(element), Numbers::Constant(rest)) => {
                        Ty::Array(element.clone(), self.take(rest, 1)?[0] as usize)
                    }
                    (sized, _) => sized.clone(),
                };
                let value = self.assemble(&sized, numbers)?;
                let address = self.address(value);
                return self.coerce(address, ty);
            }
            (Ty::Tuple(_) | Ty::Array(..) | Ty::Option(_) | Ty::Struct(_), _) => Op::Make(
                ty.fields().map(|field| self.assemble(&field, numbers)).collect::<Flow<_>>()?,
            ),
            _ => {
                return self.refuse(format!(
                    "a `{ty}` cannot come from the host; pass the value that it refers to"
                ));
            }
        };
        Ok(self.emit(op, ty.clone()))
    }

    pub(super) fn usize(&mut self, value: usize) -> Var {
        self.integer(value as i128, Kind::U64)
    }
}
