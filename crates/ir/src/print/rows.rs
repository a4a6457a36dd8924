//! Items that write long rows, on a CPU.
//!
//! The driver makes vectors of neighbouring items, which would have to scatter their writes. It is
//! faster to run such items one by one, with vectors along each row. The driver makes those of no loop
//! that calls a maths function, so such a call is made ahead, for a strip of rounds at once.

use crate::methods;
use crate::program::{Op, Program, Statement, Var, matching};
use crate::syntax::Operator;
use crate::types::Kind;

/// The functions of `support.hpp` that take vectors.
const OF_VECTORS: &str = "acos acosh asin asinh atan atanh cbrt ceil cos cosh exp exp2 exp_m1 floor ln ln_1p \
    log10 log2 round round_ties_even sin sinh sqrt tan tanh trunc";

/// A loop's one costly call, whose argument no earlier round can change.
pub(super) struct Ahead<'a> {
    pub(super) result: Var,
    pub(super) function: &'static str,
    pub(super) argument: Var,
    /// The checks before the call, and what they and the argument need.
    pub(super) needs: Vec<&'a Statement>,
}

impl Program {
    fn costly<'a>(&self, body: &'a [Statement]) -> Vec<&'a Statement> {
        matching(body, |statement| self.is_costly(statement))
    }

    /// Whether every costly call in a loop can be made ahead.
    pub(super) fn can_run_along_rows(&self) -> bool {
        let stays_scalar = |statement: &Statement| match statement {
            Statement::For { counter, body, .. } => {
                !self.costly(body).is_empty() && self.ahead(*counter, body).is_none()
            }
            other => matches!(other, Statement::Loop(body) if !self.costly(body).is_empty()),
        };
        matching(&self.body, stays_scalar).is_empty()
    }

    pub(super) fn ahead<'a>(&self, counter: Var, body: &'a [Statement]) -> Option<Ahead<'a>> {
        let [&Statement::Let(result)] = self.costly(body)[..] else { return None };
        let Some(Op::Method(function, operands)) = self.op(result) else { return None };
        let (function, &[argument], Some(Kind::F32 | Kind::F64)) =
            (methods::find(OF_VECTORS, function)?, &operands[..], self.ty(result).kind())
        else {
            return None;
        };
        let position = body
            .iter()
            .position(|statement| matches!(statement, Statement::Let(var) if *var == result))?;
        let stores = matching(body, |statement| matches!(statement, Statement::Store { .. }));
        let is_steady = |load: Var| {
            stores.iter().all(|store| matches!(store, Statement::Store { address, .. } if self.are_apart(load, *address, counter)))
        };

        let (mut wanted, mut needs) = (vec![argument], Vec::new());
        for statement in body[..position].iter().rev() {
            match statement {
                Statement::Let(var) if !wanted.contains(var) => continue,
                Statement::Let(var) => match self.op(*var)? {
                    Op::Load(address) if !is_steady(*address) => return None,
                    Op::Atomic(..) => return None,
                    _ => {}
                },
                Statement::Check { .. } => {}
                _ => return None,
            }
            wanted.extend(self.reads(statement));
            needs.insert(0, statement);
        }
        Some(Ahead { result, function, argument, needs })
    }

    /// Whether a store in one round can never be seen by a load in a later one.
    fn are_apart(&self, load: Var, store: Var, counter: Var) -> bool {
        let is_counted = |index: Var| match self.op(index) {
            Some(&Op::Within(sum, ..)) => {
                matches!(self.op(sum), Some(&Op::Binary(Operator::Add, start, step)) if start < counter && step == counter)
            }
            _ => index == counter,
        };
        match (self.op(load), self.op(store)) {
            (Some(first @ &Op::Element(row, index)), Some(second)) if first == second => {
                row < counter && is_counted(index)
            }
            _ => self.root(load).zip(self.root(store)).is_some_and(|(a, b)| a != b),
        }
    }
}
