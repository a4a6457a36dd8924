//! Whether a body replaces its element of a buffer without looking at it. What the buffer held
//! before, a failure included, then does not matter.

use crate::program::{Program, Statement, Var};

/// `element` is the reference to it.
pub(crate) fn overwrites(program: &Program, element: Var) -> bool {
    let mut walk = Walk { program, element, read: false, exits: vec![true; program.results.len()] };
    walk.assigned_after(&program.body, false) && !walk.read
}

struct Walk<'a> {
    program: &'a Program,
    element: Var,
    read: bool,
    /// For each block, whether the element is assigned at every exit so far.
    exits: Vec<bool>,
}

impl Walk<'_> {
    /// It counts as assigned wherever control cannot reach.
    fn assigned_after(&mut self, statements: &[Statement], mut assigned: bool) -> bool {
        for statement in statements {
            match statement {
                Statement::Store { address, .. } if *address == self.element => assigned = true,
                _ => {
                    self.read |= !assigned && self.program.reads(statement).contains(&self.element)
                }
            }
            match statement {
                Statement::Block(label, body) => {
                    assigned = self.assigned_after(body, assigned) && self.exits[*label];
                }
                Statement::Exit { label, unless, .. } => {
                    self.exits[*label] &= assigned;
                    assigned |= unless.is_none();
                }
                Statement::For { body, .. } => _ = self.assigned_after(body, assigned),
                Statement::Loop(body) => {
                    self.assigned_after(body, assigned);
                    assigned = true;
                }
                _ => {}
            }
        }
        assigned
    }
}
