//! The collective calls of a body, with the branches and loops around them: its *spine*.
//!
//! An item that faults cannot leave, as its group would wait for it. So it is marked `dead`, and skips
//! each *stretch* of other statements, computing nothing. Where a stretch decides which call comes next,
//! the living items tell it. Before that call the group votes, and stops if any item is dead.

use super::statements::Printer;
use crate::program::{Label, Op, Program, Routine, Statement, Var, can_fault, matching, visit};
use std::collections::HashMap;

/// Stands for a point at which the items meet next: a call, a loop's start or end, or an agreement.
type Meeting = usize;

enum Part<'a> {
    Stretch(Stretch<'a>),
    Call(Option<&'a Routine>, Var, &'static str),
    /// A block or loop with calls in it.
    Compound(&'a Statement, Vec<Part<'a>>),
}

struct Stretch<'a> {
    statements: &'a [Statement],
    number: usize,
    /// The enclosing blocks that it can leave, and whether it can reach its own end.
    exits: Vec<Label>,
    ends: bool,
    /// Whether those lead to different meetings.
    decides: bool,
}

struct Planner<'a> {
    program: &'a Program,
    /// What comes after each enclosing block.
    after: HashMap<Label, Meeting>,
    count: usize,
}

impl<'a> Planner<'a> {
    fn fresh(&mut self) -> Meeting {
        self.count += 1;
        self.count
    }

    /// Also gives the first meeting. `next` follows the statements.
    fn plan(
        &mut self,
        mut statements: &'a [Statement],
        mut next: Meeting,
    ) -> (Vec<Part<'a>>, Meeting) {
        let (program, mut parts) = (self.program, Vec::new());
        let meets = |statement: &Statement| {
            !matching(std::slice::from_ref(statement), |inner| program.collective(inner).is_some())
                .is_empty()
        };
        while let Some((last, mut rest)) = statements.split_last() {
            let part;
            (part, next) = match (last, program.collective(last)) {
                (Statement::Let(var), Some(name)) => {
                    let routine = if let Some(Statement::Routine(own)) = rest.last() {
                        Some(own)
                    } else {
                        None
                    };
                    rest = &rest[..rest.len() - usize::from(routine.is_some())];
                    (Part::Call(routine, *var, name), self.fresh())
                }
                _ if !meets(last) => {
                    let stretch;
                    (rest, stretch) =
                        statements.split_at(rest.iter().rposition(meets).map_or(0, |at| at + 1));
                    self.stretch(stretch, next)
                }
                (Statement::Block(label, body), _) => {
                    self.after.insert(*label, next);
                    let (parts, first) = self.plan(body, next);
                    (Part::Compound(last, parts), first)
                }
                _ => {
                    let end = self.fresh();
                    (Part::Compound(last, self.plan(last.inner(), end).0), self.fresh())
                }
            };
            parts.push(part);
            statements = rest;
        }
        parts.reverse();
        (parts, next)
    }

    fn stretch(&mut self, statements: &'a [Statement], next: Meeting) -> (Part<'a>, Meeting) {
        let mut exits = Vec::new();
        visit(statements, &mut |statement| match statement {
            Statement::Exit { label, .. }
                if self.after.contains_key(label) && !exits.contains(label) =>
            {
                exits.push(*label)
            }
            _ => {}
        });
        let ends = exits.is_empty()
            || !matches!(
                statements.last(),
                Some(Statement::Exit { unless: None, .. } | Statement::Loop(_))
            );
        let mut meetings = exits.iter().map(|label| self.after[label]).chain(ends.then_some(next));
        let first = meetings.next().unwrap_or(next);
        let (decides, number) = (meetings.any(|other| other != first), self.fresh());
        (
            Part::Stretch(Stretch { statements, number, exits, ends, decides }),
            if decides { number } else { first },
        )
    }
}

/// What is known at a point of the spine.
#[derive(Clone, Copy)]
struct State {
    /// An item may have faulted since the last vote.
    risky: bool,
    /// The group has passed a barrier in this round of the innermost loop, or there is no loop. So no
    /// item still reads what a call gave in an earlier round.
    fenced: bool,
}

impl Printer<'_> {
    pub(super) fn spine(&mut self) {
        let mut planner = Planner { program: self.program, after: HashMap::new(), count: 0 };
        let (parts, _) = planner.plan(&self.program.body, 0);
        self.line(format_args!("bool dead = false;"));
        self.line(format_args!("u64 way;"));
        if self.parts(&parts, State { risky: false, fenced: true }).risky {
            self.stop_if("dead");
        }
    }

    fn stop_if(&mut self, condition: &str) {
        let stop = self.on_fault.1.clone();
        self.line(format_args!("if ({condition}) {stop}"));
    }

    fn parts(&mut self, parts: &[Part<'_>], mut state: State) -> State {
        for (position, part) in parts.iter().enumerate() {
            match part {
                Part::Stretch(stretch) => {
                    let may_be_dead = state.risky;
                    state.risky |= can_fault(stretch.statements, self.assumes);
                    match state.risky {
                        true => self.skippable(stretch, may_be_dead),
                        false => self.statements(stretch.statements, None),
                    }
                }
                Part::Call(routine, var, name) => {
                    state = self.call((*routine, *var, name), &parts[position + 1..], state)
                }
                Part::Compound(statement, parts) => state = self.compound(statement, parts, state),
            }
        }
        state
    }

    fn skippable(&mut self, stretch: &Stretch<'_>, may_be_dead: bool) {
        let Stretch { statements, number, exits, ends, decides } = stretch;
        let skip =
            if *ends || *decides { format!("skip{number}") } else { format!("end{}", exits[0]) };
        if *decides {
            self.line(format_args!("way = 0;"));
            self.detour = (exits.clone(), skip.clone());
        }
        if may_be_dead {
            self.line(format_args!("if (dead) goto {skip};"));
        }
        let stop = std::mem::replace(&mut self.on_fault.1, format!("dead = true; goto {skip};"));
        self.statements(statements, None);
        (self.on_fault.1, self.detour) = (stop, Default::default());
        self.line(format_args!("skip{number}:;"));
        if *decides {
            self.stop_if("!group::agree(dead, way)");
            (1..).zip(exits).for_each(|(way, label)| {
                self.line(format_args!("if (way == {way}) goto end{label};"))
            });
        }
    }

    fn compound(&mut self, statement: &Statement, parts: &[Part<'_>], before: State) -> State {
        let after =
            State { risky: before.risky || can_fault(statement.inner(), self.assumes), ..before };
        let inside = |this: &mut Self, state| {
            this.depth += 1;
            this.parts(parts, state);
            this.depth -= 1;
        };
        let round = |this: &mut Self| inside(this, State { fenced: false, ..after });
        match statement {
            Statement::Block(label, _) => {
                inside(self, before);
                self.line(format_args!("end{label}:;"));
            }
            Statement::For { counter, last, body } => {
                match (before.risky, self.program.constant(*last)) {
                    (true, Some(value)) => {
                        self.line(format_args!("{} = {value}ul;", self.name(*last)))
                    }
                    (true, None) => {
                        self.stop_if(&format!("!group::agree(dead, {})", self.name(*last)))
                    }
                    _ => {}
                }
                self.counted(*counter, *last, body, round);
            }
            _ => self.forever(round),
        }
        after
    }

    fn call(
        &mut self,
        (routine, var, name): (Option<&Routine>, Var, &str),
        later: &[Part<'_>],
        State { risky, fenced }: State,
    ) -> State {
        let stores = self.program.storage(var, self.target).is_some();
        let waits = name == "barrier" || stores && !fenced;
        self.meet(risky, waits);
        if name == "barrier" {
            return State { risky: false, fenced: true };
        }
        let operands = self.program.op(var).map(Op::operands).unwrap_or_default();
        let all = stores.then(|| format!("&local{var}.all")).into_iter();
        let all =
            Vec::from_iter(all.chain(operands.into_iter().map(|var| self.name(var)))).join(", ");
        self.begin(format_args!("{} = group::{name}({all}", self.name(var)));
        if let Some(routine) = routine {
            self.begin(format_args!(", "));
            self.lambda(routine, ("INLINE", "dead = true; "), |_| {});
        }
        self.end(");");

        let faults = routine.is_some_and(|routine| can_fault(&routine.body, self.assumes));
        let publishes = self.program.ty(var).has_references() && !self.is_published_by(later);
        self.meet(faults, publishes);
        State { risky: false, fenced: fenced || risky || waits || faults || publishes }
    }

    /// A vote is a barrier too.
    fn meet(&mut self, votes: bool, waits: bool) {
        if votes {
            self.stop_if("group::vote(dead)");
        } else if waits {
            self.line(format_args!("group::barrier();"));
        }
    }

    /// Whether the barrier of the next call comes before any item looks at local memory.
    fn is_published_by(&self, later: &[Part<'_>]) -> bool {
        let program = self.program;
        let is_blind = |statements: &[Statement]| {
            let looks = |statement: &Statement| match statement {
                Statement::Let(var) => match program.op(*var) {
                    Some(Op::Load(address)) => program.root(*address).is_none(),
                    op => matches!(op, Some(Op::Atomic(..))),
                },
                _ => false,
            };
            matching(statements, looks).is_empty()
        };
        match later {
            [Part::Stretch(between), rest @ ..] => {
                between.exits.is_empty()
                    && is_blind(between.statements)
                    && self.is_published_by(rest)
            }
            [Part::Call(routine, var, _), ..] => {
                program.ty(*var).has_references()
                    && routine.is_none_or(|routine| is_blind(&routine.body))
            }
            _ => false,
        }
    }
}
