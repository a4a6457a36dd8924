//! What is certain at one point of a body, whichever way it was reached.

use super::Translator;
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub(super) struct Flow {
    /// Every way here passes a `break` or `continue`, so what follows never runs. rustc lets such
    /// an expression have any type, and C++ would find none.
    pub(super) jumped: bool,
    /// The buffers whose element has been assigned.
    pub(super) assigned: BTreeSet<usize>,
}

impl Translator {
    /// Translates a part that may be skipped, and also returns the flow at its end.
    pub(super) fn maybe<T>(&mut self, part: impl FnOnce(&mut Self) -> T) -> (T, Flow) {
        let before = self.flow.clone();
        let result = part(self);
        (result, std::mem::replace(&mut self.flow, before))
    }

    /// Translates two parts of which exactly one runs.
    pub(super) fn either<T>(
        &mut self,
        first: impl FnOnce(&mut Self) -> T,
        second: impl FnOnce(&mut Self) -> T,
    ) -> [T; 2] {
        let (first, other) = self.maybe(first);
        let second = second(self);
        self.flow.jumped &= other.jumped;
        self.flow.assigned.retain(|buffer| other.assigned.contains(buffer));
        [first, second]
    }

    /// Notes that the body looks at its element of a buffer.
    pub(super) fn read_element(&mut self, buffer: usize) {
        self.buffers[buffer].read |= !self.flow.assigned.contains(&buffer);
    }

    /// The C++ that calls `function`. If an operand has jumped, they are only evaluated.
    pub(super) fn call(&self, function: &str, operands: &[&str]) -> String {
        format!("{}({})", if self.flow.jumped { "discard" } else { function }, operands.join(", "))
    }
}
