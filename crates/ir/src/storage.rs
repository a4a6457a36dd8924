//! Where large values live. With every call inlined there are many, but few at a time, so one takes
//! over the C++ variable of another that is dead.

use crate::program::{Program, Routine, Statement, Var};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// A value of up to this many bytes is left to registers.
const SMALL: usize = 64;
/// Sharing can keep a value out of registers, so it starts when there are more bytes than this.
const TIGHT: usize = 4096;

/// Sets [`Program::homes`], and returns the large variables that remain.
pub(crate) fn share(program: &mut Program) -> Vec<Var> {
    let large: Vec<_> =
        program.used().into_iter().filter(|var| program.ty(*var).layout().0 > SMALL).collect();
    if bytes(program, &large) <= TIGHT {
        return large;
    }
    let reach = large.iter().map(|var| (*var, BTreeSet::from([*var]))).collect();
    let mut walk = Walk { program, reach, lives: BTreeMap::new(), now: 0 };
    walk.statements(&program.body);
    program.result.into_iter().for_each(|result| walk.need(result, (walk.now + 1, walk.now + 1)));
    let mut lives = Vec::from_iter(walk.lives);
    lives.sort_by_key(|(_, (first, _))| *first);

    // Each with the last time at which it is taken.
    let mut homes = Vec::<(Var, usize)>::new();
    for (var, (first, last)) in lives {
        match homes
            .iter_mut()
            .find(|(home, taken)| *taken < first && program.ty(*home) == program.ty(var))
        {
            Some((home, taken)) => {
                *taken = last;
                program.homes.insert(var, *home);
            }
            None => homes.push((var, last)),
        }
    }
    homes.into_iter().map(|(home, _)| home).collect()
}

fn bytes(program: &Program, vars: &[Var]) -> usize {
    vars.iter().map(|var| program.ty(*var).layout().0).fold(0, usize::saturating_add)
}

struct Walk<'a> {
    program: &'a Program,
    /// The large variables that a variable is, or may refer into.
    reach: HashMap<Var, BTreeSet<Var>>,
    /// The first and the last time at which each is needed. Statements are timed in their order.
    lives: BTreeMap<Var, (usize, usize)>,
    now: usize,
}

impl Walk<'_> {
    fn refers(&self, var: Var) -> bool {
        self.program.ty(var).has_references()
    }

    fn need(&mut self, var: Var, (from, to): (usize, usize)) {
        for large in self.reach.get(&var).into_iter().flatten() {
            let (first, last) = self.lives.entry(*large).or_insert((from, to));
            (*first, *last) = (from.min(*first), to.max(*last));
        }
    }

    fn set(&mut self, var: Var, operands: &[Var]) {
        if self.refers(var) {
            let reached = Vec::from_iter(
                operands.iter().filter_map(|var| self.reach.get(var)).flatten().copied(),
            );
            self.reach.entry(var).or_default().extend(reached);
        }
        self.need(var, (self.now, self.now));
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            self.now += 1;
            let (start, reads) = (self.now, self.program.reads(statement));
            reads.iter().for_each(|var| self.need(*var, (start, start)));
            match statement {
                Statement::Let(var) => self.set(*var, &reads),
                Statement::Exit { label, value: Some(_), .. } => {
                    self.program.results[*label]
                        .into_iter()
                        .for_each(|result| self.set(result, &reads));
                }
                // A reference in memory can turn up anywhere.
                Statement::Store { value, .. } if self.refers(*value) => {
                    self.need(*value, (0, usize::MAX))
                }
                Statement::Block(_, body) => self.statements(body),
                Statement::Loop(body)
                | Statement::For { body, .. }
                | Statement::Routine(Routine { body, .. }) => {
                    self.statements(body);
                    if let Statement::Routine(Routine { parameters, result, .. }) = statement {
                        let ends = parameters.iter().chain([result]);
                        ends.for_each(|var| self.need(*var, (start, self.now)));
                    }
                    // What comes from before a loop must last through every round. What is set inside and
                    // used after it was set in the last round, or rustc would have refused it.
                    for (_, last) in self
                        .lives
                        .values_mut()
                        .filter(|(first, last)| *first < start && *last > start)
                    {
                        *last = self.now.max(*last);
                    }
                }
                _ => {}
            }
        }
    }
}
