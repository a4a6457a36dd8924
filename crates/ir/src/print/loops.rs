//! What a counted loop needs from the C++ compiler.

use crate::program::{Op, Program, Statement, Var, matching, visit};
use crate::syntax::Operator;
use crate::types::Kind;

/// What a collective call counts as. The time that a CPU's driver takes grows with the square of their number.
const COLLECTIVE: usize = 256;

/// How many statements an unrolled loop may come to.
const MOST_UNROLLED: usize = 4096;
/// The same for one that works through a group's local memory on an NVIDIA GPU. Most statements are
/// addresses, which all become constants, and the reads of one round then overlap the work of another.
const MOST_UNROLLED_IN_A_TILE: usize = 8 * MOST_UNROLLED;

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
    size_of_rounds(program, last, body).filter(|size| *size <= MOST_UNROLLED)
}

fn size_of_rounds(program: &Program, last: Var, body: &[Statement]) -> Option<usize> {
    let rounds = program.constant(last).filter(|last| *last < 32)? as usize + 1;
    Some(rounds * size(program, body)?)
}

/// Whether a loop of a group is plain arithmetic on local and private memory, and short enough to unroll.
pub(super) fn works_through_a_tile(program: &Program, last: Var, body: &[Statement]) -> bool {
    let root_of_load = |statement: &Statement| match *statement {
        Statement::Let(var) => match program.op(var)? {
            Op::Load(address) => Some(program.root(*address)),
            _ => None,
        },
        _ => None,
    };
    let is_slow = |statement: &Statement| {
        program.is_costly(statement)
            || is_collective(program, statement)
            || matches!(root_of_load(statement), Some(Some(Op::Word(_))))
    };
    program.group.is_some()
        && size_of_rounds(program, last, body).is_some_and(|size| size <= MOST_UNROLLED_IN_A_TILE)
        && matching(body, is_slow).is_empty()
        && !matching(body, |statement| matches!(root_of_load(statement), Some(None))).is_empty()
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
