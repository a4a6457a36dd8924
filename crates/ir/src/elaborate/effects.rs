//! Whether it matters how often something is evaluated. Rust runs some closures and guards more often
//! than a device would.

use super::{Elaborator, Flow};
use crate::program::{Op, Statement, visit};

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
                Statement::Store { address, .. } if !matches!(self.program.root(*address), Some(Op::Address(owner)) if *owner >= first) => {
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
}
