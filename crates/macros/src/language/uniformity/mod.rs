//! Refuses, at compile time, the collective calls that one body plainly makes under control that differs.
//!
//! This has no types and sees into no other function, so it takes whatever it cannot tell to be the same
//! for all items. The compiler's own `uniformity` has the last word.

mod calls;
mod control;
mod knowledge;

use super::Walker;
use super::names::bare;
use knowledge::{Known, Name};
use oneapi_rs_ir::syntax::{Expr, Function, Hole, Label, Local, Pattern};
use proc_macro2::Span;
use std::collections::{BTreeMap, BTreeSet};
use syn::{Error, Result};

/// What a binding or a parameter is, by its spelling.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Seed {
    Group,
    Atomic,
    /// An index or an element, which differs.
    Own,
    /// A row or a column, whose length differs too.
    Sequence,
}

fn bound(pattern: &Pattern, see: &mut impl FnMut(Local)) {
    match pattern {
        Pattern::Bind(local, .., inner) => {
            see(*local);
            bound(inner, see);
        }
        Pattern::Typed(inner, _) | Pattern::Reference(inner) | Pattern::Case(_, inner) => {
            bound(inner, see)
        }
        Pattern::Sequence(first, last) => {
            first.iter().chain(last.iter().flatten()).for_each(|part| bound(part, see))
        }
        Pattern::Struct(fields) => fields.iter().for_each(|(_, field)| bound(field, see)),
        _ => {}
    }
}

impl Walker {
    pub(crate) fn seed(&mut self, pattern: &Pattern, seed: Seed) {
        bound(pattern, &mut |local| self.seeds.push((local, seed)));
    }

    pub(super) fn is_group(&self, expression: &syn::Expr) -> bool {
        self.names
            .find(bare(expression))
            .is_some_and(|local| self.seeds.contains(&(local, Seed::Group)))
    }
}

pub(super) fn check(
    function: &Function,
    seeds: &[(Local, Seed)],
    calls: &BTreeMap<Hole, Span>,
) -> Result<()> {
    if seeds.iter().all(|(_, seed)| *seed != Seed::Group) {
        return Ok(());
    }
    let mut walk = Walk {
        names: &function.locals,
        calls,
        locals: vec![Known::Same; function.locals.len()],
        depths: vec![0; function.locals.len()],
        mutable: BTreeSet::new(),
        loops: 0,
        scopes: Vec::new(),
        sealed: None,
        diverged: false,
        steps: 200_000,
    };
    for (local, seed) in seeds {
        let name = Name::of(format!("`{}`", function.locals[*local]));
        walk.locals[*local] = match seed {
            Seed::Group => Known::Group,
            Seed::Atomic => Known::Atomic(None),
            Seed::Own => Known::Differs(name),
            Seed::Sequence => Known::Ragged(name),
        };
    }
    walk.scope(Goal::Return, None, |walk| walk.value(&function.body)).map(drop)
}

/// Where a jump goes.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// The end of a branch, which no jump names.
    Branch,
    Break(Label),
    Continue(Label),
    Return,
}

/// Something that control is inside of.
struct Scope<'a> {
    goal: Goal,
    /// Why some items may have left it.
    left: Option<Name>,
    /// The variables and the value at the jumps to it so far.
    arrived: Option<(Vec<Known<'a>>, Known<'a>)>,
}

struct Walk<'a> {
    names: &'a [String],
    calls: &'a BTreeMap<Hole, Span>,
    locals: Vec<Known<'a>>,
    mutable: BTreeSet<Local>,
    /// In how many loops each was declared, and how many this is in.
    depths: Vec<usize>,
    loops: usize,
    scopes: Vec<Scope<'a>>,
    /// Inside a closure of `tile` or `reduce`: the call, and which variables are the closure's own.
    sealed: Option<(Span, Vec<Local>)>,
    /// Whether the last expression never ends.
    diverged: bool,
    /// Loops in loops are walked many times. When this runs out, the rest is left to the compiler.
    steps: usize,
}

impl<'a> Walk<'a> {
    fn control(&self) -> Option<Name> {
        self.scopes.iter().find_map(|scope| scope.left.clone())
    }

    /// The call whose closure this is in, if `local` is from outside that.
    fn sealed_from(&self, local: Local) -> Option<Span> {
        self.sealed.as_ref().filter(|(_, own)| !own.contains(&local)).map(|(at, _)| *at)
    }

    fn declare(&mut self, local: Local, known: Known<'a>) {
        (self.locals[local], self.depths[local]) = (known.named(&self.names[local]), self.loops);
        self.sealed.iter_mut().for_each(|(_, own)| own.push(local));
    }

    /// Binds its names, and tells why matching it differs.
    fn bind(&mut self, pattern: &Pattern, known: Known<'a>) -> Option<Name> {
        let mut all = |parts: &mut dyn Iterator<Item = (String, &Pattern)>| {
            let known = self.behind(known.clone());
            parts.fold(None, |cause, (name, part)| cause.or(self.bind(part, known.part(&name))))
        };
        match pattern {
            Pattern::Wild => None,
            Pattern::Sequence(first, last) => {
                let unplaced = last.iter().flatten().map(|part| (String::new(), part));
                all(&mut first
                    .iter()
                    .enumerate()
                    .map(|(index, part)| (index.to_string(), part))
                    .chain(unplaced))
            }
            Pattern::Struct(fields) => {
                all(&mut fields.iter().map(|(name, part)| (name.clone(), part)))
            }
            Pattern::Case(_, inner) => {
                all(&mut [("0".to_owned(), &**inner)].into_iter()).or(self.cause(&known))
            }
            Pattern::Bind(local, mutable, _, inner) => {
                self.mutable.extend(mutable.then_some(*local));
                self.declare(*local, known.clone());
                self.bind(inner, known)
            }
            Pattern::Typed(inner, _) => self.bind(inner, known),
            Pattern::Reference(inner) => self.bind(inner, self.behind(known)),
            Pattern::None | Pattern::Equal(_) | Pattern::Range(..) | Pattern::Or(_) => {
                self.cause(&known)
            }
        }
    }

    fn behind(&self, known: Known<'a>) -> Known<'a> {
        if let Known::Refers(local) = known { self.locals[local].clone() } else { known }
    }

    fn cause(&self, known: &Known<'a>) -> Option<Name> {
        self.behind(known.clone()).cause()
    }

    /// The variable that a place is in, and whether it is all of it.
    fn owner(&self, place: &Expr) -> Option<(Local, bool)> {
        let through = |(local, whole)| match self.locals[local] {
            Known::Refers(other) => (other, whole),
            _ => (local, false),
        };
        match place {
            Expr::At(_, inner) => self.owner(inner),
            Expr::Local(local) => Some((*local, true)),
            Expr::Deref(inner) => self.owner(inner).map(through),
            Expr::Field(base, _) => self.owner(base).map(|(local, _)| through((local, false))),
            Expr::Index(operands, _) => {
                self.owner(&operands.0).map(|(local, _)| through((local, false)))
            }
            _ => None,
        }
    }

    fn assign(&mut self, place: &'a Expr, value: Known<'a>) -> Result<()> {
        let Some((local, whole)) = self.owner(place) else { return self.value(place).map(drop) };
        if let Some(at) = self.sealed_from(local) {
            let problem = format!(
                "this closure writes `{}`, which is outside it; give the value as its result",
                self.names[local]
            );
            return Err(Error::new(at, problem));
        }
        if let Known::Shared(at, depth) | Known::Atomic(Some((at, depth))) = value
            && self.depths[local] < depth
        {
            let problem = format!(
                "what this gives is overwritten in the next round of its loop, and so cannot be kept in `{}`; copy the values that you need",
                self.names[local]
            );
            return Err(Error::new(at, problem));
        }
        let position = if whole { None } else { self.value(place)?.cause() };
        self.locals[local] =
            match (self.control().or(position).or(value.cause().filter(|_| !whole)), whole) {
                (Some(cause), true) => Known::Differs(cause).named(&self.names[local]),
                (Some(cause), false) if self.locals[local].cause().is_none() => {
                    Known::Holds(cause.through(&self.names[local]))
                }
                (None, true) => value.named(&self.names[local]),
                (_, false) => return Ok(()),
            };
        Ok(())
    }

    /// What differs if any of these does.
    fn computed(&mut self, operands: impl IntoIterator<Item = &'a Expr>) -> Result<Known<'a>> {
        let mut cause = None;
        for operand in operands {
            let known = self.value(operand)?;
            cause = cause.or(self.cause(&known));
        }
        Ok(cause.into())
    }

    fn parts(&mut self, all: impl Iterator<Item = (String, &'a Expr)>) -> Result<Known<'a>> {
        all.map(|(name, part)| Ok((name, self.value(part)?)))
            .collect::<Result<_>>()
            .map(Known::Parts)
    }

    fn value(&mut self, expression: &'a Expr) -> Result<Known<'a>> {
        let Some(steps) = self.steps.checked_sub(1) else { return Ok(Known::Same) };
        self.steps = steps;
        Ok(match expression {
            Expr::At(_, inner) => self.value(inner)?,
            Expr::Constant(_) | Expr::Input(_) => Known::Same,
            Expr::Local(local) => {
                let known = self.locals[*local].clone();
                if let Some((at, cause)) = self.sealed_from(*local).zip(known.cause()) {
                    let problem = format!(
                        "any item may run this closure, which captures {cause}; use `index()`, or `share` that first"
                    );
                    return Err(Error::new(at, problem));
                }
                known
            }
            Expr::Neg(operand, _) | Expr::Not(operand, _) | Expr::Cast(operand, _) => {
                self.computed([&**operand])?
            }
            Expr::Binary(_, operands, _) => self.computed([&operands.0, &operands.1])?,
            Expr::Compound(_, operands, ..) => {
                let value = self.computed([&operands.1, &operands.0])?;
                self.assign(&operands.0, value).map(|()| Known::Same)?
            }
            Expr::Assign(operands) => {
                let value = self.value(&operands.1)?;
                self.assign(&operands.0, value).map(|()| Known::Same)?
            }
            Expr::Borrow(place, mutable) => match (self.value(place)?, self.owner(place)) {
                (_, Some((local, true))) if *mutable => Known::Refers(local),
                (known, _) => known,
            },
            Expr::Deref(operand) => self.value(operand).map(|known| self.behind(known))?,
            Expr::Field(base, name) => {
                self.value(base).map(|known| self.behind(known).part(name))?
            }
            Expr::Index(operands, _) => {
                let (base, index) = (self.value(&operands.0)?, self.value(&operands.1)?);
                self.behind(base).indexed(index)
            }
            Expr::Range(start, end, _) => {
                let cause = self.computed(start.iter().chain(end).map(|bound| &**bound))?.cause();
                Known::Items(cause.clone(), Box::new(cause.into()))
            }
            Expr::Tuple(parts) | Expr::Array(parts, _) => {
                self.parts(parts.iter().enumerate().map(|(index, part)| (index.to_string(), part)))?
            }
            Expr::Repeat(element, _) => {
                self.value(element)?.cause().map_or(Known::Same, Known::Holds)
            }
            Expr::Struct(_, fields, rest) => {
                let rest = rest.iter().map(|rest| ("..".to_owned(), &**rest));
                self.parts(fields.iter().map(|(name, field)| (name.clone(), field)).chain(rest))?
            }
            Expr::Assert(condition, _) => self.value(condition).map(|_| Known::Same)?,
            Expr::Print(_, arguments) => self.computed(arguments).map(|_| Known::Same)?,
            Expr::Closure(closure) => Known::Closure(closure),
            Expr::Apply(..) | Expr::Call(..) | Expr::Method(..) | Expr::Library(..) => {
                self.call(expression)?
            }
            _ => self.flow(expression)?,
        })
    }
}
