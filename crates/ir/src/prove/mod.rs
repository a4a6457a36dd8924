//! Finds the checks that one launch cannot fail. Memory safety rests on this.
//!
//! The host knows the shape, the lengths and the captured values, so it walks the body once with a
//! range for each integer. A loop needs no second pass: its counter has a known range, and whatever
//! else it changes is in memory, from which any value may come.

mod interval;
mod positions;
mod values;

use crate::program::{Op, Program, Statement, Var, visit};
use crate::types::Kind;
use crate::words;
use interval::Interval;
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Proved,
    /// No item gets there.
    Unreached,
    Unknown,
}

fn verdict(proved: bool) -> Verdict {
    if proved { Verdict::Proved } else { Verdict::Unknown }
}

/// The verdict on each fact, for the launch with these words or else for every launch.
pub fn verdicts(program: &Program, launch: Option<&[u64]>) -> Vec<Verdict> {
    let mut prover = Prover {
        program,
        launch,
        ranges: vec![Interval::ALL; program.variables.len()],
        lengths: vec![Interval::of(Kind::U64); program.variables.len()],
        implied: HashMap::new(),
        exits: vec![None; program.results.len()],
        verdicts: vec![Verdict::Unreached; program.facts],
    };
    if let Some(group) = &program.group {
        prover.verdicts[group.whole] = verdict(prover.has_whole_groups());
    }
    prover.walk(&program.body, Path::new());
    prover.verdicts
}

/// The variables on which the verdicts depend. There are none if the body has no facts.
pub(crate) fn relevant_variables(program: &Program) -> BTreeSet<Var> {
    let (mut wanted, mut any_fact) = (Vec::new(), false);
    visit(&program.body, &mut |statement| match statement {
        Statement::Let(var) if !matches!(program.op(*var), Some(Op::Divide(..))) => {}
        Statement::Store { .. } | Statement::Print(..) | Statement::Routine(_) => {}
        _ => {
            any_fact |= matches!(statement, Statement::Let(_) | Statement::Check { .. });
            wanted.extend(program.reads(statement));
        }
    });
    let mut found = BTreeSet::new();
    while let Some(var) = wanted.pop().filter(|_| any_fact) {
        if !program.ty(var).kind().is_some_and(Kind::is_float) && found.insert(var) {
            wanted.extend(program.op(var).map(Op::operands).unwrap_or_default());
        }
    }
    found
}

/// The words on which the verdicts depend.
pub fn relevant_words(program: &Program) -> Vec<usize> {
    let variables = relevant_variables(program);
    let shape = [words::ITEMS].into_iter().chain(words::EXTENTS..words::STARTS + 3);
    let inputs = variables.iter().filter_map(|var| match program.op(*var) {
        Some(Op::Word(word)) => program.ty(*var).kind().map(|_| *word),
        _ => None,
    });
    shape.filter(|_| !variables.is_empty() || program.group.is_some()).chain(inputs).collect()
}

/// What the conditions on the way to a point say of some variables.
type Path = Vec<(Var, Interval)>;

/// What holds on both ways. `None` is a way that nothing takes.
fn join(a: Option<Path>, b: Option<Path>) -> Option<Path> {
    let (Some(a), Some(b)) = (&a, &b) else { return a.or(b) };
    let both = |(var, range): &(Var, Interval)| {
        Some((*var, range.hull(b.iter().find(|(other, _)| other == var)?.1)))
    };
    Some(a.iter().filter_map(both).collect())
}

struct Prover<'a> {
    program: &'a Program,
    launch: Option<&'a [u64]>,
    /// For each variable, a range that holds every integer in it or behind it.
    ranges: Vec<Interval>,
    /// For each reference to a sequence.
    lengths: Vec<Interval>,
    /// For a `bool` that a block gives, what is known if it is false and if it is true.
    implied: HashMap<Var, [Option<Path>; 2]>,
    /// What is known at all the exits so far of each block.
    exits: Vec<Option<Path>>,
    verdicts: Vec<Verdict>,
}

impl Prover<'_> {
    /// Returns what is known after the statements, if control gets there.
    fn walk(&mut self, statements: &[Statement], mut path: Path) -> Option<Path> {
        for statement in statements {
            match statement {
                Statement::Let(var) => {
                    self.define(*var, &path);
                    let small =
                        |var| self.range(var, &path).lies_in(Interval::new(0, i32::MAX.into()));
                    if let Some(Op::Divide(_, a, b, fact)) = self.program.op(*var) {
                        self.verdicts[*fact] = verdict(small(*a) && small(*b));
                    } else if let Some(fact) = self.program.narrowing(*var) {
                        self.verdicts[fact] =
                            verdict(self.verdicts[fact] != Verdict::Unknown && small(*var));
                    }
                }
                Statement::Check { ok, fact, .. } => {
                    self.verdicts[*fact] = verdict(self.assume(*ok, false, path.clone()).is_none());
                    if self.verdicts[*fact] == Verdict::Unknown {
                        path = self.assume(*ok, true, path)?;
                    }
                }
                Statement::Block(label, body) => {
                    if let Some(result) = self.program.results[*label] {
                        (self.ranges[result], self.lengths[result]) =
                            (Interval::EMPTY, Interval::EMPTY);
                    }
                    let end = self.walk(body, path);
                    path = join(end, self.exits[*label].take())?;
                }
                Statement::Exit { label, value, unless: None } => {
                    if let Some((result, value)) = self.program.results[*label].zip(*value) {
                        self.give(result, value, &path);
                    }
                    self.exits[*label] = join(self.exits[*label].take(), Some(path));
                    return None;
                }
                Statement::Exit { label, unless: Some(condition), .. } => {
                    let leaving = self.assume(*condition, false, path.clone());
                    self.exits[*label] = join(self.exits[*label].take(), leaving);
                    path = self.assume(*condition, true, path)?;
                }
                Statement::Loop(body) => return self.walk(body, path).and(None),
                Statement::For { counter, last, body } => {
                    self.ranges[*counter] = Interval::new(0, self.range(*last, &path).high);
                    self.walk(body, path.clone());
                }
                Statement::Routine(routine) => _ = self.walk(&routine.body, path.clone()),
                Statement::Store { .. } | Statement::Print(..) => {}
            }
        }
        Some(path)
    }

    /// Notes that a block may give `value`.
    fn give(&mut self, result: Var, value: Var, path: &Path) {
        self.ranges[result] = self.ranges[result].hull(self.range(value, path));
        self.lengths[result] = self.lengths[result].hull(self.lengths[value]);
        if self.program.ty(result).kind() == Some(Kind::Bool) {
            let ways = [false, true].map(|truth| self.assume(value, truth, path.clone()));
            for (known, way) in self.implied.entry(result).or_default().iter_mut().zip(ways) {
                *known = join(known.take(), way);
            }
        }
    }
}
