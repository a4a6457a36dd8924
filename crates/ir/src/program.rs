//! A kernel body with every call inlined, every value typed and every check written out.
//!
//! Each operation has a variable of its own, which it alone sets unless the variable is `mutable`.
//! Control only moves forwards, to the end of an enclosing block, or round a loop.

use crate::link::{Printer, Task};
use crate::syntax::{Operator, Site};
use crate::types::{Kind, Ty};
use std::collections::{BTreeSet, HashMap};

/// An index into `Program::variables`.
pub type Var = usize;
/// An index into `Program::results`.
pub type Label = usize;
/// Something that may be proved of a launch: that a check passes, or that operands are small.
pub type Fact = usize;

#[derive(Debug, Default)]
pub struct Program {
    pub task: Task,
    /// The type of the body's values.
    pub value: Ty,
    pub(crate) variables: Vec<Variable>,
    pub(crate) body: Vec<Statement>,
    /// The value of the body, if its task takes one and it can end.
    pub(crate) result: Option<Var>,
    /// For a reduction or a scan, two [`Routine`]s: the identity, and the combining of two values.
    pub(crate) operator: Vec<Statement>,
    pub group: Option<Group>,
    /// For each block, the variable that its exits set.
    pub(crate) results: Vec<Option<Var>>,
    /// Constants in the device's memory: arrays, with their numbers.
    pub(crate) tables: Vec<(Ty, Vec<u64>)>,
    pub(crate) facts: usize,
    /// A fact, and the variables that it says lie in `0..2^31`; see `narrow.rs`.
    pub(crate) narrow: Option<(Fact, BTreeSet<Var>)>,
    /// For some large variables, another whose storage they use.
    pub(crate) homes: HashMap<Var, Var>,
    /// How many positions an item has.
    pub dimensions: usize,
    pub hazards: Vec<Hazard>,
    /// For each `println!`, the kinds of its numbers.
    pub printers: Vec<(Printer, Vec<Kind>)>,
    /// The inputs whose elements are all assigned, unless an item faults, and not read before that.
    pub overwritten: Vec<usize>,
    /// Those that the body uses; the written come first.
    pub(crate) elements: Vec<Element>,
    pub(crate) has_rows_or_columns: bool,
}

/// The work-groups that a body binds.
#[derive(Debug)]
pub struct Group {
    /// Along each axis. With one axis, a group is a run of items whatever their shape.
    pub size: Vec<usize>,
    /// That no group has extra items, past the shape.
    pub(crate) whole: Fact,
    /// Where each collective call is written.
    pub(crate) sites: HashMap<Var, Site>,
}

/// The reference to an item's element of a buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Element {
    pub(crate) var: Var,
    /// That of the buffer's address.
    pub(crate) word: usize,
    pub(crate) using: Use,
}

/// What a body does with its element. `packs.hpp` has the same names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Use {
    Reads,
    /// It never looks at the old value, though it may leave it.
    Assigns,
    Updates,
}

/// An expression at which Rust would panic, and why.
#[derive(Clone, Debug, PartialEq)]
pub struct Hazard {
    pub site: Site,
    pub problem: String,
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub(crate) ty: Ty,
    /// `None` for the result of a block, the counter of a loop and most mutable variables.
    pub(crate) op: Option<Op>,
    pub(crate) mutable: bool,
    /// What the user calls it, for readers of the printed code.
    pub(crate) name: String,
}

/// Nothing here is checked: the statements before it have seen to that.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Op {
    Constant(u64),
    /// Zero in all its numbers.
    Zero,
    /// This word of the launch.
    Word(usize),
    Index,
    Position(usize),
    /// Whether the item lies inside the shape.
    Inside,
    /// Its position in its group, and its group's position, along an axis.
    Member(usize),
    Group(usize),
    /// A reference to a table.
    Table(usize),

    Neg(Var),
    Not(Var),
    Binary(Operator, Var, Var),
    /// `/` or `%` of integers. The fact is that both lie in `0..2^31`.
    Divide(Operator, Var, Var, Fact),
    Cast(Var),
    /// A function of `support.hpp`.
    Method(&'static str, Vec<Var>),
    Select(Var, Var, Var),
    /// The first, which is known to lie between the other two.
    Within(Var, Var, Var),

    Make(Vec<Var>),
    Repeat(Var),
    Field(Var, usize),

    Address(Var),
    FieldAddress(Var, usize),
    /// The address of an element of an array, slice or column.
    Element(Var, Var),
    /// From a first element, a length and, for a column, a stride.
    Sequence(Var, Var, Option<Var>),
    Len(Var),
    /// The same reference, as a type that allows no more.
    Weaken(Var),
    Load(Var),
    /// A function of `atomics.hpp`, on the cell that comes first.
    Atomic(&'static str, Vec<Var>),
    /// A function of `groups.hpp`, which the whole group calls together. `tile`, `atomics` and `reduce`
    /// take the routine that is the statement before. A reference that it gives is to local memory.
    Collective(&'static str, Vec<Var>),
}

/// A closure that code of the headers calls, as often as it likes.
#[derive(Debug)]
pub(crate) struct Routine {
    /// The variables from this one on are its own.
    pub(crate) first: Var,
    pub(crate) parameters: Vec<Var>,
    pub(crate) body: Vec<Statement>,
    pub(crate) result: Var,
}

#[derive(Debug)]
pub(crate) enum Statement {
    /// Runs the variable's operation.
    Let(Var),
    Store {
        address: Var,
        value: Var,
    },
    Block(Label, Vec<Statement>),
    /// Leaves a block, always or else if `unless` is false.
    Exit {
        label: Label,
        value: Option<Var>,
        unless: Option<Var>,
    },
    Loop(Vec<Statement>),
    /// Counts from 0 up to and including `last`.
    For {
        counter: Var,
        last: Var,
        body: Vec<Statement>,
    },
    /// Stops the item with a fault unless `ok`.
    Check {
        ok: Var,
        hazard: usize,
        fact: Fact,
    },
    Print(usize, Vec<Var>),
    Routine(Routine),
}

impl Op {
    pub(crate) fn operands(&self) -> Vec<Var> {
        use Op::*;
        match self {
            Constant(_) | Zero | Word(_) | Index | Position(_) | Table(_) => Vec::new(),
            Inside | Member(_) | Group(_) => Vec::new(),
            Neg(a) | Not(a) | Cast(a) | Repeat(a) | Field(a, _) | Address(a) | Len(a) => vec![*a],
            FieldAddress(a, _) | Weaken(a) | Load(a) => vec![*a],
            Binary(_, a, b) | Divide(_, a, b, _) | Element(a, b) => vec![*a, *b],
            Select(a, b, c) | Within(a, b, c) => vec![*a, *b, *c],
            Sequence(a, b, c) => [*a, *b].into_iter().chain(*c).collect(),
            Method(_, all) | Make(all) | Atomic(_, all) | Collective(_, all) => all.clone(),
        }
    }
}

impl Statement {
    pub(crate) fn inner(&self) -> &[Statement] {
        match self {
            Self::Block(_, body) | Self::Loop(body) | Self::For { body, .. } => body,
            Self::Routine(routine) => &routine.body,
            _ => &[],
        }
    }
}

/// Shows `see` every statement, at any depth, in order.
pub(crate) fn visit<'a>(statements: &'a [Statement], see: &mut impl FnMut(&'a Statement)) {
    for statement in statements {
        see(statement);
        visit(statement.inner(), see);
    }
}

/// The statements, at any depth, that pass `test`.
pub(crate) fn matching(
    statements: &[Statement],
    test: impl Fn(&Statement) -> bool,
) -> Vec<&Statement> {
    let mut found = Vec::new();
    visit(statements, &mut |statement| found.extend(test(statement).then_some(statement)));
    found
}

/// Whether these have a check that is not among the `facts` that hold.
pub(crate) fn can_fault(statements: &[Statement], facts: &[bool]) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Check { fact, .. } => facts.get(*fact) != Some(&true),
        other => can_fault(other.inner(), facts),
    })
}

impl Group {
    pub fn items(&self) -> usize {
        self.size.iter().product()
    }
}

impl Program {
    pub(crate) fn ty(&self, var: Var) -> &Ty {
        &self.variables[var].ty
    }

    pub(crate) fn op(&self, var: Var) -> Option<&Op> {
        self.variables[var].op.as_ref()
    }

    /// The value of an integer or `bool`, if it is a constant.
    pub(crate) fn constant(&self, var: Var) -> Option<i128> {
        match (self.op(var)?, self.ty(var).kind()?) {
            (Op::Constant(bits), kind) if !kind.is_float() => Some(kind.integer(*bits)),
            _ => None,
        }
    }

    /// The variables that `statement` itself reads.
    pub(crate) fn reads(&self, statement: &Statement) -> Vec<Var> {
        match statement {
            Statement::Let(var) => self.op(*var).map(Op::operands).unwrap_or_default(),
            Statement::Store { address, value } => vec![*address, *value],
            Statement::Exit { value, unless, .. } => value.iter().chain(unless).copied().collect(),
            Statement::For { last: var, .. } | Statement::Check { ok: var, .. } => vec![*var],
            Statement::Print(_, values) => values.clone(),
            Statement::Routine(routine) => vec![routine.result],
            Statement::Block(..) | Statement::Loop(_) => Vec::new(),
        }
    }

    /// Whether it calls a function that takes many times as long as an addition.
    pub(crate) fn is_costly(&self, statement: &Statement) -> bool {
        const CHEAP: &str = "abs clamp copysign from_bits max min mul_add signum";
        let &Statement::Let(var) = statement else { return false };
        matches!(self.op(var), Some(Op::Method(name, _)) if crate::methods::find(CHEAP, name).is_none())
            && self.ty(var).kind().is_some_and(Kind::is_float)
    }

    /// The buffer or variable that an address lies in, if that is plain to see.
    pub(crate) fn root(&self, mut address: Var) -> Option<&Op> {
        loop {
            address = match self.op(address)? {
                root @ (Op::Word(_) | Op::Address(_) | Op::Table(_)) => return Some(root),
                Op::FieldAddress(whole, _)
                | Op::Element(whole, _)
                | Op::Sequence(whole, ..)
                | Op::Weaken(whole) => *whole,
                _ => return None,
            }
        }
    }

    /// Every variable that the kernel mentions, in order.
    pub(crate) fn used(&self) -> Vec<Var> {
        self.used_in(self.body.iter().chain(&self.operator), self.result)
    }

    pub(crate) fn used_in<'a>(
        &self,
        statements: impl IntoIterator<Item = &'a Statement>,
        result: Option<Var>,
    ) -> Vec<Var> {
        let mut used = Vec::from_iter(result);
        for statement in statements {
            visit(std::slice::from_ref(statement), &mut |statement| {
                used.extend(self.reads(statement));
                match statement {
                    Statement::Let(var) | Statement::For { counter: var, .. } => used.push(*var),
                    Statement::Block(label, _) => used.extend(self.results[*label]),
                    Statement::Routine(routine) => used.extend(&routine.parameters),
                    _ => {}
                }
            });
        }
        used.sort_unstable();
        used.dedup();
        used
    }

    /// The name of the collective call that `statement` is.
    pub(crate) fn collective(&self, statement: &Statement) -> Option<&'static str> {
        let Statement::Let(var) = statement else { return None };
        if let Some(Op::Collective(name, _)) = self.op(*var) { Some(name) } else { None }
    }

    /// Whether any value has this kind of number in it.
    pub fn uses(&self, kind: Kind) -> bool {
        self.used().into_iter().any(|var| self.ty(var).any(&|ty| *ty == Ty::Number(kind)))
    }

    /// Whether a launch of which these facts hold can neither fault nor print.
    pub fn is_silent_given(&self, facts: &[bool]) -> bool {
        self.printers.is_empty() && !can_fault(&self.body, facts) && !can_fault(&self.operator, &[])
    }

    /// How many words the kernel reports in: one for each hazard, and then any printed lines.
    pub fn flag_words(&self) -> usize {
        self.hazards.len() + if self.printers.is_empty() { 0 } else { 1 + crate::words::LOG }
    }
}
