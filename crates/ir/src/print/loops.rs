//! What a counted loop needs from the C++ compiler.

use crate::program::{Op, Program, Statement, Var, visit};
use crate::syntax::Operator;
use crate::types::Kind;

/// What a collective call counts as. The time that a CPU's driver takes grows with the square of their number.
const COLLECTIVE: usize = 256;

#[derive(PartialEq)]
pub(super) enum Style {
    /// It is short, and of a known length. Unrolled, the arrays that it indexes stay in registers.
    Unrolled,
    /// One round may add to a float that the round before has set, so their order matters.
    CarriesFloats,
    Free,
}

pub(super) fn style(program: &Program, counter: Var, last: Var, body: &[Statement]) -> Style {
    if size_unrolled(program, last, body).is_some() {
        return Style::Unrolled;
    }
    let mut carries = false;
    visit(body, &mut |statement| {
        if let Statement::Store { address, value } = statement {
            let floats = program.ty(*value).any(&|ty| ty.kind().is_some_and(Kind::is_float));
            carries |= floats && !differs_each_round(program, *address, counter, 12);
        }
    });
    if carries { Style::CarriesFloats } else { Style::Free }
}

/// How many statements these come to, if all their loops are unrolled.
pub(super) fn size(program: &Program, statements: &[Statement]) -> Option<usize> {
    let one = |statement: &Statement| match statement {
        Statement::For { last, body, .. } => size_unrolled(program, *last, body),
        Statement::Loop(_) => None,
        other if is_collective(program, other) => Some(COLLECTIVE),
        other => Some(1 + size(program, other.inner())?),
    };
    statements.iter().map(one).sum()
}

pub(super) fn is_collective(program: &Program, statement: &Statement) -> bool {
    matches!(statement, Statement::Let(var) if matches!(program.op(*var), Some(Op::Collective(..))))
}

/// How many statements it would have, if it is to be unrolled.
fn size_unrolled(program: &Program, last: Var, body: &[Statement]) -> Option<usize> {
    let rounds = program.constant(last).filter(|last| *last < 32)? as usize + 1;
    Some(rounds * size(program, body)?).filter(|size| *size <= 4096)
}

/// Whether an address or index is another in each round. Variables are numbered in the order of
/// their declarations, so those after `counter` are the loop's own.
/// It looks only `depth` operations back.
fn differs_each_round(program: &Program, var: Var, counter: Var, depth: u32) -> bool {
    let differs =
        |var| depth > 0 && var >= counter && differs_each_round(program, var, counter, depth - 1);
    let fixed = |var| var < counter || program.constant(var).is_some();
    match program.op(var) {
        Some(Op::Address(own)) => *own > counter,
        Some(
            Op::FieldAddress(inner, _)
            | Op::Weaken(inner)
            | Op::Within(inner, ..)
            | Op::Cast(inner),
        ) => differs(*inner),
        Some(Op::Element(sequence, index)) => differs(*index) || differs(*sequence),
        Some(Op::Binary(Operator::Add | Operator::Sub, a, b)) => {
            fixed(*a) && differs(*b) || fixed(*b) && differs(*a)
        }
        _ => var == counter,
    }
}
