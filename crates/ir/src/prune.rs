//! Removes what cannot matter: checks that no launch fails, and values that nothing uses.

use crate::program::{Op, Program, Statement};
use crate::prove::{self, Verdict};

pub(crate) fn prune(program: &mut Program) {
    let verdicts = prove::verdicts(program, None);
    let mut needed = vec![false; program.variables.len()];
    program.result.into_iter().for_each(|result| needed[result] = true);
    let (body, all) = (std::mem::take(&mut program.body), std::mem::take(&mut program.hazards));
    let mut pruner = Pruner { program, verdicts, needed, hazards: Vec::new() };
    let body = pruner.keep(body);
    program.hazards = pruner.hazards.into_iter().map(|hazard| all[hazard].clone()).collect();
    program.body = body;
}

struct Pruner<'a> {
    program: &'a Program,
    verdicts: Vec<Verdict>,
    needed: Vec<bool>,
    /// The former numbers of those that remain.
    hazards: Vec<usize>,
}

impl Pruner<'_> {
    /// Goes backwards, as a variable is set before it is used.
    fn keep(&mut self, statements: Vec<Statement>) -> Vec<Statement> {
        let mut kept = Vec::new();
        for mut statement in statements.into_iter().rev() {
            match &mut statement {
                Statement::Let(var)
                    if !self.needed[*var]
                        && !matches!(
                            self.program.op(*var),
                            Some(Op::Atomic(..) | Op::Collective(..))
                        ) =>
                {
                    continue;
                }
                Statement::Check { fact, .. } if self.verdicts[*fact] != Verdict::Unknown => {
                    continue;
                }
                Statement::Check { hazard, .. } => {
                    let known = self.hazards.iter().position(|known| known == hazard);
                    *hazard = known.unwrap_or_else(|| {
                        self.hazards.push(*hazard);
                        self.hazards.len() - 1
                    });
                }
                Statement::Block(_, body) | Statement::Loop(body) | Statement::For { body, .. } => {
                    *body = self.keep(std::mem::take(body));
                }
                Statement::Routine(routine) => {
                    self.needed[routine.result] = true;
                    routine.body = self.keep(std::mem::take(&mut routine.body));
                }
                _ => {}
            }
            self.program.reads(&statement).into_iter().for_each(|var| self.needed[var] = true);
            kept.push(statement);
        }
        kept.reverse();
        kept
    }
}
