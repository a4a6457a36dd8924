//! What each reference may lead to, at any time.

use super::refuse;
use crate::elaborate::Refusal;
use crate::program::{Op, Program, Statement, Var, visit};
use std::collections::BTreeSet;

pub(super) struct References<'a> {
    program: &'a Program,
    /// For each variable, the variables into which its references may point. A buffer, a table or local
    /// memory counts as the variable that first refers to it.
    targets: Vec<BTreeSet<Var>>,
}

impl<'a> References<'a> {
    pub(super) fn of(program: &'a Program) -> Self {
        let (mut this, mut changed) =
            (Self { program, targets: vec![BTreeSet::new(); program.variables.len()] }, true);
        while std::mem::take(&mut changed) {
            visit(&program.body, &mut |statement| changed |= this.follow(statement));
        }
        this
    }

    /// Whether it told anything new.
    fn follow(&mut self, statement: &Statement) -> bool {
        let program = self.program;
        let (holders, targets): (Vec<_>, Vec<_>) = match *statement {
            Statement::Let(var) if program.ty(var).has_references() => (
                vec![var],
                match program.op(var) {
                    Some(&Op::Address(own)) => vec![own],
                    Some(Op::Word(_) | Op::Table(_) | Op::Collective(..)) => vec![var],
                    Some(&Op::Load(from)) => {
                        self.reach(from).flat_map(|var| self.reach(var)).collect()
                    }
                    _ => program
                        .reads(statement)
                        .into_iter()
                        .flat_map(|var| self.reach(var))
                        .collect(),
                },
            ),
            Statement::Store { address, value } => {
                (self.reach(address).collect(), self.reach(value).collect())
            }
            Statement::Exit { label, value: Some(value), .. } => {
                (Vec::from_iter(program.results[label]), self.reach(value).collect())
            }
            _ => return false,
        };
        let pairs =
            holders.iter().flat_map(|holder| targets.iter().map(move |target| (*holder, *target)));
        pairs.filter(|(holder, target)| self.targets[*holder].insert(*target)).count() > 0
    }

    pub(super) fn reach(&self, var: Var) -> impl Iterator<Item = Var> {
        self.targets[var].iter().copied()
    }

    /// A call in a loop uses its local memory again in the next round, so nothing outside that loop may
    /// refer to it.
    pub(super) fn check_loops(&self, body: &[Statement]) -> Result<(), Refusal> {
        self.confine(body, &mut self.calls_in_one_round(body))
    }

    /// The collective calls of these statements that are in no loop of theirs.
    fn calls_in_one_round(&self, statements: &[Statement]) -> Vec<Var> {
        let calls = |statement: &Statement| match statement {
            Statement::Let(var) if self.program.collective(statement).is_some() => vec![*var],
            Statement::Block(_, body) => self.calls_in_one_round(body),
            _ => Vec::new(),
        };
        statements.iter().flat_map(calls).collect()
    }

    /// `open` are the calls whose results may be used here.
    fn confine(&self, statements: &[Statement], open: &mut Vec<Var>) -> Result<(), Refusal> {
        for statement in statements {
            let declared = if let Statement::Let(var) = statement { Some(*var) } else { None };
            let mentioned = self.program.reads(statement).into_iter().chain(declared);
            let mut held = mentioned.flat_map(|var| self.reach(var));
            let has_ended = |var: &Var| {
                matches!(self.program.op(*var), Some(Op::Collective(..)))
                    && self.program.ty(*var).has_references()
                    && !open.contains(var)
            };
            if let Some(call) = held.find(has_ended) {
                let problem = "what it gives is overwritten in the next round of its loop, and so cannot be kept \
                               outside that loop; copy the values that you need";
                return refuse(self.program, call, problem.to_owned());
            }
            let before = open.len();
            if let Statement::Loop(body) | Statement::For { body, .. } = statement {
                open.extend(self.calls_in_one_round(body));
            }
            self.confine(statement.inner(), open)?;
            open.truncate(before);
        }
        Ok(())
    }
}
