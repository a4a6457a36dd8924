//! How a failure follows the data.
//!
//! Whether a command fails is known only once it has ended, and by then others have been submitted
//! on its results. So each command lists its *inputs*: the commands that last wrote what it reads.
//! When it is retired, or its result is wanted, that list gives way to the failures found in it.

use super::failure::{Failure, Mark};
use crate::sync::lock;
use smallvec::SmallVec;
use std::sync::{Arc, Mutex, OnceLock};

/// Above this many marks, those with one queue and message are merged, and then the oldest folded.
const DISTINCT_MARKS: usize = 32;

pub(crate) type Inputs<Command> = SmallVec<[Input<Command>; 3]>;

pub(crate) struct Input<Command> {
    pub(crate) producer: Arc<Command>,
    /// Whether its results are overwritten unread. They survive only if that fails.
    pub(crate) overwritten: bool,
}

pub(super) struct Lineage<Command> {
    inputs: Mutex<Inputs<Command>>,
    marks: OnceLock<Vec<Mark>>,
}

/// A command, as this file needs it.
pub(super) trait Traced: Sized {
    fn lineage(&self) -> &Lineage<Self>;

    /// Blocks until the command is concluded.
    fn failure(&self) -> Option<&Arc<Failure>>;

    /// The failures on which the command's results depend, its own last. Blocks until it has ended.
    fn marks(&self) -> &[Mark] {
        // Inputs first, and by a loop: a chain can be as long as all queues' backlogs.
        self.failure();
        let mut path = Vec::from_iter(self.lineage().untraced_input());
        while let Some(command) = path.last() {
            match command.lineage().untraced_input() {
                Some(input) => path.push(input),
                None => {
                    command.lineage().trace(command.failure());
                    path.pop();
                    if path.is_empty() {
                        path.extend(self.lineage().untraced_input());
                    }
                }
            }
        }
        self.lineage().trace(self.failure())
    }
}

impl<Command: Traced> Lineage<Command> {
    pub(super) fn new(mut inputs: Inputs<Command>) -> Self {
        inputs.retain(|input| !Self::marks_of(input).is_some_and(Vec::is_empty));
        Self { inputs: Mutex::new(inputs), marks: OnceLock::new() }
    }

    /// `None` until it has been traced.
    fn marks_of(input: &Input<Command>) -> Option<&Vec<Mark>> {
        input.producer.lineage().marks.get()
    }

    fn untraced_input(&self) -> Option<Arc<Command>> {
        let inputs = lock(&self.inputs);
        Some(inputs.iter().find(|input| Self::marks_of(input).is_none())?.producer.clone())
    }

    /// The inputs must have been traced.
    fn trace(&self, own: Option<&Arc<Failure>>) -> &[Mark] {
        self.marks.get_or_init(|| {
            let (inputs, own) = (std::mem::take(&mut *lock(&self.inputs)), own.map(Mark::of));
            let surviving = inputs.iter().filter(|input| !input.overwritten || own.is_some());
            let inherited = surviving.filter_map(Self::marks_of).flatten();
            let mut marks = merged(inherited.chain(&own).filter(|mark| !mark.is_reported()), false);
            if marks.len() > DISTINCT_MARKS {
                marks = merged(marks.iter(), true);
            }
            if marks.len() > DISTINCT_MARKS {
                let newer = marks.split_off(marks.len() + 1 - DISTINCT_MARKS);
                marks = Mark::folded(&marks).into_iter().chain(newer).collect();
            }
            marks
        })
    }
}

fn merged<'a>(marks: impl Iterator<Item = &'a Mark>, alike: bool) -> Vec<Mark> {
    let mut kept = Vec::<Mark>::new();
    for mark in marks {
        if !kept.iter_mut().any(|known| known.absorb(mark, alike)) {
            kept.push(mark.clone());
        }
    }
    kept
}
