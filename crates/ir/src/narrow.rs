//! Indices in 32 bits. A GPU takes two to four instructions for each operation on a `usize`.
//!
//! The sums and products that a body makes of its position and its launch's words get one fact between
//! them: that all lie in `0..2^31`. Where that is proved, they are computed as `int`s that cannot
//! overflow, as they would be in CUDA.

use crate::program::{Op, Program, Statement, Var, visit};
use crate::prove;
use crate::syntax::Operator;
use crate::types::Kind;
use std::collections::BTreeSet;

impl Program {
    /// Adds that fact, if there is such arithmetic.
    pub fn allow_narrow_indices(&mut self) {
        let (relevant, mut narrow) = (prove::relevant_variables(self), BTreeSet::new());
        // These are small whatever the launch. A long loop is left its own counter to step addresses by.
        let (mut small, mut gains) = (BTreeSet::<Var>::new(), false);
        visit(&self.body, &mut |statement| match *statement {
            Statement::For { counter, last, .. } => {
                small.extend(self.constant(last).filter(|last| *last < 32).map(|_| counter))
            }
            Statement::Let(var)
                if self.ty(var).kind() == Some(Kind::U64) && !self.variables[var].mutable =>
            {
                let is_small = |var: &Var| small.contains(var) || narrow.contains(var);
                match self.op(var) {
                    Some(Op::Constant(bits)) => {
                        small.extend((*bits <= i32::MAX as u64).then_some(var))
                    }
                    Some(Op::Member(_)) => _ = small.insert(var),
                    Some(Op::Index) => _ = narrow.insert(var),
                    _ if !relevant.contains(&var) => {}
                    Some(Op::Word(_) | Op::Position(_) | Op::Group(_)) => _ = narrow.insert(var),
                    Some(Op::Within(value, ..)) if is_small(value) => _ = small.insert(var),
                    Some(Op::Binary(Operator::Add | Operator::Sub | Operator::Mul, a, b))
                        if is_small(a) && is_small(b) =>
                    {
                        gains = narrow.insert(var);
                    }
                    _ => {}
                }
            }
            _ => {}
        });
        if gains {
            self.narrow = Some((self.facts, narrow));
            self.facts += 1;
        }
    }

    /// The fact by which `var` fits in 31 bits, if it has one.
    pub(crate) fn narrowing(&self, var: Var) -> Option<usize> {
        self.narrow.as_ref().filter(|(_, all)| all.contains(&var)).map(|(fact, _)| *fact)
    }
}
