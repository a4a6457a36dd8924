//! Refuses a body whose work-groups could race or hang. Their safety rests on this.
//!
//! All items of a group must make the same collective calls in the same order. So the body is walked,
//! until nothing changes, to find each value that can *differ* between them. Control differs from an
//! exit that only some may take to the end of the block that it leaves. A fault is no such exit; see
//! `print/spine.rs`.

mod references;

use crate::elaborate::Refusal;
use crate::program::{Label, Op, Program, Routine, Statement, Var, visit};
use references::References;
use std::collections::{BTreeMap, HashMap};

/// Why something differs, for the message.
#[derive(Clone, Copy)]
struct Cause {
    /// Where the difference starts, and the last variable with a name on its way.
    origin: Var,
    latest: Option<Var>,
}

/// The mutable variables whose contents differ.
type Memory = BTreeMap<Var, Cause>;

pub(crate) fn check(program: &Program) -> Result<(), Refusal> {
    if program.group.is_none() {
        return Ok(());
    }
    let mut walk = Walk {
        program,
        references: References::of(program),
        values: vec![None; program.variables.len()],
        memory: Memory::new(),
        leaving: BTreeMap::new(),
        exits: HashMap::new(),
        rounds: HashMap::new(),
        changed: true,
    };
    while std::mem::take(&mut walk.changed) {
        walk.memory.clear();
        walk.statements(&program.body)?;
    }
    walk.references.check_loops(&program.body)
}

fn refuse<T>(program: &Program, call: Var, problem: String) -> Result<T, Refusal> {
    let site = program.group.as_ref().and_then(|group| group.sites.get(&call));
    Err(Refusal { site: site.cloned().unwrap_or_default(), problem })
}

/// Whether it added any.
fn join(into: &mut BTreeMap<usize, Cause>, from: &BTreeMap<usize, Cause>) -> bool {
    let before = into.len();
    from.iter().for_each(|(key, cause)| _ = into.entry(*key).or_insert(*cause));
    into.len() > before
}

struct Walk<'a> {
    program: &'a Program,
    references: References<'a>,
    /// For each variable that never changes.
    values: Vec<Option<Cause>>,
    memory: Memory,
    /// The enclosing blocks that some items may have left. If there is any, control differs.
    leaving: BTreeMap<Label, Cause>,
    /// What holds at the exits so far of each block.
    exits: HashMap<Label, Memory>,
    /// What a round of each loop leaves to the next.
    rounds: HashMap<*const Statement, (Memory, BTreeMap<Label, Cause>)>,
    changed: bool,
}

impl Walk<'_> {
    fn control(&self) -> Option<Cause> {
        self.leaving.values().next().copied()
    }

    fn of(&self, var: Var) -> Option<Cause> {
        self.values[var].or_else(|| self.memory.get(&var).copied())
    }

    /// Why what lies at `address` differs. Buffers and local memory that a body can load from stay as they are.
    fn behind(&self, address: Var) -> Option<Cause> {
        let mut targets = self.references.reach(address);
        self.of(address).or_else(|| targets.find_map(|var| self.of(var)))
    }

    fn through(&self, var: Var, cause: Cause) -> Cause {
        let is_named = |var: Var| !self.program.variables[var].name.is_empty();
        match (is_named(var), cause.latest) {
            (false, _) => cause,
            (true, None) if !is_described(self.program.op(cause.origin)) => {
                Cause { origin: var, latest: Some(var) }
            }
            (true, _) => Cause { latest: Some(var), ..cause },
        }
    }

    /// Notes that `var` gets a value, which differs if there is a `cause` or control does.
    fn set(&mut self, var: Var, cause: Option<Cause>) {
        let cause = cause.or(self.control()).map(|cause| self.through(var, cause));
        match (self.program.variables[var].mutable, cause) {
            (true, Some(cause)) => _ = self.memory.insert(var, cause),
            (true, None) => _ = self.memory.remove(&var),
            (false, Some(_)) if self.values[var].is_none() => {
                (self.values[var], self.changed) = (cause, true)
            }
            (false, _) => {}
        }
    }

    fn statements(&mut self, statements: &[Statement]) -> Result<(), Refusal> {
        for (position, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Let(var) => self.define(*var, statements[..position].last())?,
                Statement::Store { address, value } => {
                    let cause = self.of(*value).or(self.of(*address));
                    let whole = matches!(self.program.op(*address), Some(Op::Address(_)));
                    for var in Vec::from_iter(self.references.reach(*address)) {
                        self.set(var, cause.or(self.of(var).filter(|_| !whole)));
                    }
                }
                Statement::Block(label, body) => {
                    self.statements(body)?;
                    join(&mut self.memory, &self.exits.remove(label).unwrap_or_default());
                    self.leaving.remove(label);
                }
                Statement::Exit { label, value, unless } => {
                    if let Some((result, value)) = self.program.results[*label].zip(*value) {
                        self.set(result, self.of(value));
                    }
                    if let Some(cause) = unless.and_then(|var| self.of(var)).or(self.control()) {
                        self.leaving.entry(*label).or_insert(cause);
                    }
                    join(self.exits.entry(*label).or_default(), &self.memory);
                    if unless.is_none() {
                        self.memory.clear();
                    }
                }
                Statement::Loop(body) => self.rounds(statement, body)?,
                Statement::For { counter, last, body } => {
                    // As if it were a block, which some items leave in an earlier round.
                    let own = Label::MAX - counter;
                    self.leaving.extend(self.of(*last).map(|cause| (own, cause)));
                    self.set(*counter, None);
                    self.rounds(statement, body)?;
                    self.leaving.remove(&own);
                }
                Statement::Check { .. } | Statement::Print(..) | Statement::Routine(_) => {}
            }
        }
        Ok(())
    }

    fn rounds(&mut self, key: &Statement, body: &[Statement]) -> Result<(), Refusal> {
        let (mut memory, mut leaving) =
            self.rounds.remove(&std::ptr::from_ref(key)).unwrap_or_default();
        join(&mut self.memory, &memory);
        join(&mut self.leaving, &leaving);
        self.statements(body)?;
        self.changed |= join(&mut memory, &self.memory) | join(&mut leaving, &self.leaving);
        self.rounds.insert(key, (memory, leaving));
        Ok(())
    }

    fn define(&mut self, var: Var, before: Option<&Statement>) -> Result<(), Refusal> {
        let here = Some(Cause { origin: var, latest: None });
        let cause = match self.program.op(var) {
            Some(Op::Index | Op::Position(_) | Op::Inside | Op::Member(_) | Op::Atomic(..)) => here,
            Some(Op::Collective(name, operands)) => {
                self.check_call(var, name, operands, before)?;
                here.filter(|_| *name == "prefix_sum")
            }
            // Each item has the same one of its own variables.
            Some(Op::Address(_)) | None => None,
            Some(Op::Load(address)) => self.behind(*address),
            Some(op) => op.operands().into_iter().find_map(|var| self.of(var)),
        };
        self.set(var, cause);
        Ok(())
    }

    fn check_call(
        &self,
        call: Var,
        name: &str,
        operands: &[Var],
        before: Option<&Statement>,
    ) -> Result<(), Refusal> {
        let problem = match (self.control(), name, before) {
            (Some(cause), ..) => Some(format!(
                "all items of a group must make this call together, but whether one gets here depends on {}; \
                 move the call out of the branch or loop, or decide for the whole group with `any`, `all` or `broadcast`",
                self.describe(cause)
            )),
            (_, "broadcast", _) => self.of(operands[1]).map(|cause| {
                let cause = self.describe(cause);
                format!("all items must name the same one, but that depends on {cause}; use `share`, and index it")
            }),
            (_, "tile" | "reduce" | "atomics", Some(Statement::Routine(routine))) => {
                self.misdeed(name, routine)
            }
            _ => None,
        };
        problem.map_or(Ok(()), |problem| refuse(self.program, call, problem))
    }

    /// Any item may run a routine, so it must give the same on each and leave no trace.
    fn misdeed(&self, name: &str, routine: &Routine) -> Option<String> {
        let outer = |var: &Var| *var < routine.first;
        let mut captured = Some(routine.result).filter(outer).and_then(|var| self.of(var));
        let mut problem = None;
        visit(&routine.body, &mut |statement| {
            let op = if let Statement::Let(var) = statement { self.program.op(*var) } else { None };
            problem = problem.or(match (statement, op) {
                (_, Some(Op::Collective(..))) => Some("makes a collective call; make it before"),
                (_, Some(Op::Index | Op::Position(_) | Op::Inside | Op::Member(_))) => {
                    Some("depends on which item runs it, as through `local_index`, and any may")
                }
                (_, Some(Op::Atomic("load", _))) if name == "tile" => None,
                (_, Some(Op::Atomic(..))) => Some("uses an atomic; do that before or after"),
                (Statement::Store { address, .. }, _)
                    if self.references.reach(*address).any(|var| outer(&var)) =>
                {
                    Some("writes to something outside itself; give the value as its result")
                }
                _ => None,
            });
            let read: Vec<_> = match op {
                Some(Op::Address(_)) => Vec::new(),
                Some(&Op::Load(address)) => {
                    self.references.reach(address).chain([address]).collect()
                }
                _ => self.program.reads(statement),
            };
            captured =
                captured.or_else(|| read.into_iter().filter(outer).find_map(|var| self.of(var)));
        });
        let problem = problem.map(|problem| format!("its closure {problem}"));
        problem.or(captured.map(|cause| match name {
            "atomics" => format!("all items must give the same values, but they depend on {}", self.describe(cause)),
            _ => format!(
                "any item may run its closure, which captures {}; use `g.index()`, or `share` that first",
                self.describe(cause)
            ),
        }))
    }

    fn describe(&self, Cause { origin, latest }: Cause) -> String {
        let name = |var: Var| format!("`{}`", self.program.variables[var].name);
        let first = match self.program.op(origin) {
            Some(Op::Atomic(method, _) | Op::Collective(method, _)) => {
                format!("the result of `{method}`")
            }
            Some(Op::Inside) => "the length of its row or column".to_owned(),
            _ if latest.is_some() => name(origin),
            Some(Op::Member(_)) => "`local_index`".to_owned(),
            _ => "the item's position".to_owned(),
        };
        match latest.map(name).filter(|latest| *latest != first) {
            Some(latest) => {
                format!("{latest}, which follows from {first} and so can differ within the group")
            }
            None => format!("{first}, which can differ within the group"),
        }
    }
}

/// Whether a message can tell of it without a variable's name.
fn is_described(op: Option<&Op>) -> bool {
    matches!(op, Some(Op::Atomic(..) | Op::Collective(..) | Op::Inside))
}
