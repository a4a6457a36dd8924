//! Whether a body looks at its element of a buffer, and whether it always replaces it. If it replaces
//! it unseen, what the buffer held before, a failure included, does not matter.

use crate::link::{Input, Part};
use crate::program::{Element, Program, Statement, Use, Var};
use crate::words;

/// Notes what the body does with its parts of the buffers. `vars` has a variable for each input.
pub(crate) fn classify_parts(program: &mut Program, inputs: &[Input], vars: &[Var]) {
    let used = program.used();
    let all = inputs.iter().zip(vars.iter().copied()).zip(words::offsets(inputs));
    for (index, ((input, var), word)) in all.enumerate() {
        let Input::Buffer { part, written, .. } = *input else { continue };
        let is_used = used.binary_search(&var).is_ok();
        program.has_rows_or_columns |= is_used && matches!(part, Part::Row | Part::Column);
        if part != Part::Element {
            continue;
        }
        let exits = vec![true; program.results.len()];
        let mut walk = Walk { program, element: var, read: false, exits };
        let (always, read) = (walk.assigned_after(&program.body, false), walk.read);
        program.overwritten.extend((written && always && !read).then_some(index));
        let using = match (written, read) {
            (false, _) => Use::Reads,
            (true, false) => Use::Assigns,
            (true, true) => Use::Updates,
        };
        if is_used && program.elements.iter().all(|known| known.var != var) {
            program.elements.push(Element { var, word, using });
        }
    }
    program.elements.sort_by_key(|element| element.using == Use::Reads);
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
