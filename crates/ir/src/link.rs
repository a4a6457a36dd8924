//! Syntax together with what only rustc knows: its types, its constants and whom it calls.

use crate::types::{Kind, Ty};
use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

/// One instance of a body or of a device function.
#[derive(Debug)]
pub struct Function {
    /// An encoded [`syntax::Function`](crate::syntax::Function).
    pub syntax: &'static [u8],
    pub holes: Vec<Hole>,
    /// Differs between any two instances.
    pub instance: TypeId,
    /// The Rust function that this describes.
    pub item: Option<Item>,
    pub standing: Standing,
}

/// The type of a Rust function, and that type's name.
#[derive(Clone, Copy, Debug)]
pub struct Item(pub TypeId, pub &'static str);

impl Item {
    /// Its name up to its own generic arguments.
    pub(crate) fn path(self) -> &'static str {
        let (name, mut depth) = (self.1, 0);
        let opens = |(at, mark): &(usize, char)| {
            depth +=
                i32::from(*mark == '>' && !name[..*at].ends_with('-')) - i32::from(*mark == '<');
            depth == 0
        };
        name.char_indices()
            .rev()
            .find(opens)
            .filter(|(_, mark)| *mark == '<')
            .map_or(name, |(at, _)| &name[..at])
    }
}

/// Whether the description of a trait's method can stand for the method.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Sound,
    /// The type has a method of its own by that name, which rustc prefers where it knows the type.
    Hidden,
    /// The trait's implementation lacks `#[device]`.
    Plain,
}

pub type Describe = fn() -> Function;

/// Prints one line from the bits of its numbers.
#[derive(Clone)]
pub struct Printer(pub Arc<Print>);
type Print = dyn Fn(&mut dyn Iterator<Item = (Kind, u64)>) + Send + Sync;

/// Tells the type of a call's result if the call is the standard one of its name, and else why not.
pub struct Probe(pub Box<dyn Fn() -> Result<Kind, String> + Send>);

#[derive(Debug)]
pub enum Hole {
    /// `None` if it is not a type of the device.
    Type(Option<Ty>),
    /// A word for each of its numbers. The length of a slice comes before its elements.
    Constant(Ty, Vec<u64>),
    Operator(Option<Describe>),
    Call(Callee),
    Printer(Printer),
}

#[derive(Debug, Default)]
pub struct Callee {
    pub device: Option<Describe>,
    /// The function that a path names.
    pub item: Option<Item>,
    /// Whether rustc knew the receiver's type, rather than only its bounds.
    pub concrete: bool,
    /// Whether that type is `Ord`.
    pub ordered: bool,
    pub probe: Option<Probe>,
    /// The type of the result, if it is a type of the device.
    pub result: Option<Ty>,
}

impl fmt::Debug for Printer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Printer")
    }
}

impl fmt::Debug for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Probe")
    }
}

/// How a buffer is given to the items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Element,
    Row,
    Column,
    Atomic,
    /// All of it, to read.
    Whole,
}

/// What a body binds or captures. The bindings come first.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// The item's number, counted from 0 in row-major order.
    Index,
    /// The item's position: a `usize`, or else an array of this many.
    Position(Option<usize>),
    /// The item's work-group: its size along each axis, and whether a position in it is an array.
    Group(Vec<usize>, bool),
    Buffer {
        element: Ty,
        part: Part,
        written: bool,
    },
    /// Passed at each launch.
    Value(Ty),
    /// Compiled in.
    Constant(Ty, Vec<u64>),
}

/// All that is known of a kernel before its launches.
#[derive(Debug)]
pub struct Kernel {
    pub body: Function,
    pub inputs: Vec<Input>,
    /// For each input, the first that is spelled alike and has the same value at every launch.
    pub firsts: Vec<usize>,
    pub task: Task,
    /// The type of the body's values.
    pub result: Ty,
}

/// What becomes of the body's values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Task {
    #[default]
    Each,
    Map,
    /// They are `Option`s.
    Filter,
    Reduce(Reduction),
    InclusiveScan(Reduction),
    ExclusiveScan(Reduction),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reduction {
    Sum,
    Min,
    Max,
    /// The body has a [`combine`](crate::syntax::Function::combine).
    Combine,
}

impl Task {
    pub fn reduction(self) -> Option<Reduction> {
        match self {
            Task::Reduce(by) | Task::InclusiveScan(by) | Task::ExclusiveScan(by) => Some(by),
            _ => None,
        }
    }
}
