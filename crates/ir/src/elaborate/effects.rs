//! Whether it matters how often something is evaluated. Rust runs some closures and guards more often
//! than a device would.

use super::{Elaborator, Flow};
use crate::program::{Op, Statement, Var, visit};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Effect {
    None,
    MayFault,
    /// It writes to something that is not its own, or prints.
    Changes,
}

impl Elaborator {
    pub(super) fn watching<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<(T, Effect)> {
        let (start, first) = (self.statements.len(), self.program.variables.len());
        let (result, mut most) = (inside(self)?, Effect::None);
        visit(&self.statements[start..], &mut |statement| {
            let effect = match statement {
                Statement::Let(var) if matches!(self.program.op(*var), Some(Op::Atomic(name, _)) if *name != "load") => {
                    Effect::Changes
                }
                Statement::Store { address, .. }
                    if self.owner(*address).is_none_or(|owner| owner < first) =>
                {
                    Effect::Changes
                }
                Statement::Print(..) => Effect::Changes,
                Statement::Check { .. } => Effect::MayFault,
                _ => Effect::None,
            };
            if effect > most {
                most = effect;
            }
        });
        Ok((result, most))
    }

    /// The variable that `address` lies in, if that is plain to see.
    fn owner(&self, mut address: Var) -> Option<Var> {
        loop {
            address = match *self.program.op(address)? {
                Op::Address(var) => return Some(var),
                Op::FieldAddress(whole, _)
                | Op::Element(whole, _)
                | Op::Sequence(whole, ..)
                | Op::Weaken(whole) => whole,
                _ => return None,
            }
        }
    }
}
