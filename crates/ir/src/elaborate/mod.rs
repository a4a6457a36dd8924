//! From syntax to a [`Program`].
//!
//! Functions, closures and iterators are inlined, so each value's type follows from its operands'.
//! Nothing is taken on trust from the macros: an operation whose types do not fit is refused, only a
//! mutable reference can be stored through, and every index is checked.

mod atomics;
mod blocks;
mod calls;
mod control;
mod effects;
mod expressions;
mod folds;
mod groups;
mod inputs;
mod iterators;
mod memory;
mod numbers;
mod operators;
mod options;
mod patterns;
mod sequences;

use crate::link::{self, Hole, Kernel, Task};
use crate::program::{Label, Program, Statement, Var};
use crate::syntax::{self, Site};
use crate::types::{Kind, Ty};
use crate::{overwrite, prune, storage, uniformity};
use std::any::TypeId;
use std::collections::HashMap;
use std::rc::Rc;

/// How many operations a kernel may have, with its calls inlined.
const MOST_OPERATIONS: usize = 200_000;
/// How deep blocks may nest. Proofs recurse on them, on the caller's stack.
const MOST_NESTED: usize = 1024;
/// How deep calls may nest.
const MOST_CALLS: usize = 64;
/// How many bytes an item's arrays and large structs may take. A CPU keeps those of 16 items on
/// one stack, and a GPU reserves them for every item that could run at once.
const MOST_PRIVATE: usize = 64 << 10;
/// How many bytes a value may take that is reduced, scanned or filtered. A group holds at least 32.
pub const MOST_FOLDED: usize = 1 << 10;

/// Why a body cannot run, with what to write instead.
#[derive(Debug)]
pub struct Refusal {
    /// Empty if it concerns the whole body.
    pub site: Site,
    pub problem: String,
}

/// Why an expression gives no value.
enum Stop {
    /// Control does not get past it, so what follows is left out.
    Diverged,
    Refused(Refusal),
}

type Flow<T> = Result<T, Stop>;

/// What an expression gives. Only variables exist on the device.
#[derive(Clone)]
enum Value {
    Var(Var),
    Closure(Rc<(syntax::Closure, Frame)>),
    Range(iterators::Range),
    Iterator(Rc<iterators::Iter>),
}

struct Linked {
    syntax: syntax::Function,
    link: link::Function,
}

/// One inlined call.
#[derive(Clone)]
struct Frame {
    function: Rc<Linked>,
    locals: Vec<Option<Value>>,
    /// For each enclosing label, the blocks that `break` and `continue` leave.
    labels: Vec<(syntax::Label, Label, Option<Label>)>,
    /// The block that `return` leaves, and the declared type of its value.
    exit: (Label, Option<syntax::Hole>),
}

struct Elaborator {
    program: Program,
    /// Those of the innermost block so far.
    statements: Vec<Statement>,
    /// For each block, whether anything leaves it.
    left: Vec<bool>,
    /// How many blocks are being written.
    open: usize,
    frame: Frame,
    site: Site,
    /// The functions that are being inlined.
    calls: Vec<TypeId>,
    /// For each input, its value if it is bound, and its address if it is captured.
    inputs: Vec<Var>,
    /// Whether a position in a group is an array.
    group_is_array: bool,
    /// What mutable variables are known to hold here.
    held: HashMap<Var, Var>,
    /// By the address of what describes them.
    functions: HashMap<usize, Rc<Linked>>,
    /// The verdicts of the probes that have run.
    probed: HashMap<(TypeId, syntax::Hole), Kind>,
}

/// Inlines, types and validates a kernel. It recurses on expressions, so give it a large stack.
///
/// # Errors
/// The first thing in the body that a device cannot run.
pub fn elaborate(kernel: Kernel) -> Result<Program, Refusal> {
    let Kernel { body, inputs, firsts, task, result } = kernel;
    let function = Linked::new(body)?;
    let mut this = Elaborator {
        program: Program { task, value: result.clone(), dimensions: 1, ..Program::default() },
        statements: Vec::new(),
        left: Vec::new(),
        open: 0,
        frame: Frame::new(&function),
        site: Site::default(),
        calls: Vec::new(),
        inputs: Vec::new(),
        group_is_array: false,
        held: HashMap::new(),
        functions: HashMap::new(),
        probed: HashMap::new(),
    };
    let outcome = this.operator(task, &result, &inputs, &firsts).and_then(|()| {
        this.take_inputs(&inputs, &firsts)?;
        let bound = this.inputs.iter().take(function.syntax.parameters.len());
        let value = this.inline(&function, bound.map(|var| Value::Var(*var)).collect())?;
        let value = this.as_var(value)?;
        (task != Task::Each).then(|| this.coerce(value, &result)).transpose()
    });
    let Elaborator { mut program, statements, inputs: vars, .. } = this;
    program.body = statements;
    program.result = match outcome {
        Ok(result) => result,
        Err(Stop::Diverged) => None,
        Err(Stop::Refused(refusal)) => return Err(refusal),
    };
    uniformity::check(&program)?;
    prune::prune(&mut program);
    let large = storage::share(&mut program);
    let routines = if task.reduction().is_some() { 2 } else { 0 };
    program.operator = program.body.drain(..routines).collect();
    overwrite::classify_parts(&mut program, &inputs, &vars);
    check_private_memory(&program, &large)?;
    Ok(program)
}

fn check_private_memory(program: &Program, large: &[Var]) -> Result<(), Refusal> {
    // A member of a group works on copies of its elements.
    let elements = program.elements.iter().filter(|_| program.group.is_some());
    let types = large.iter().map(|var| program.ty(*var));
    let types = types.chain(elements.map(|element| program.ty(element.var).peeled()));
    let bytes = types.clone().map(|ty| ty.layout().0).fold(0, usize::saturating_add);
    match types.max_by_key(|ty| ty.layout().0) {
        Some(largest) if bytes > MOST_PRIVATE => Err(Refusal {
            site: Site::default(),
            problem: format!(
                "each item would hold {bytes} bytes in arrays and their copies, such as a `{largest}`, and {MOST_PRIVATE} is the limit; \
                 pass arrays by reference, or give each item a row of a buffer with `rows_mut`"
            ),
        }),
        _ => Ok(()),
    }
}

impl Linked {
    fn new(link: link::Function) -> Result<Rc<Self>, Refusal> {
        let syntax = syntax::Function::from_bytes(link.syntax).map_err(|error| Refusal {
            site: Site::default(),
            problem: format!("its description cannot be read ({error}); rebuild the program"),
        })?;
        Ok(Rc::new(Self { syntax, link }))
    }

    fn hole(&self, hole: syntax::Hole) -> Option<&Hole> {
        self.link.holes.get(hole)
    }
}

impl Frame {
    fn new(function: &Rc<Linked>) -> Self {
        let locals = vec![None; function.syntax.locals.len()];
        Self { function: function.clone(), locals, labels: Vec::new(), exit: (0, None) }
    }
}

impl Elaborator {
    fn refuse<T>(&self, problem: impl Into<String>) -> Flow<T> {
        Err(Stop::Refused(Refusal { site: self.site.clone(), problem: problem.into() }))
    }

    /// Runs `inside` with `site` as the expression to blame.
    fn at<T>(&mut self, site: &Site, inside: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let outer = std::mem::replace(&mut self.site, site.clone());
        let result = match self.program.variables.len() > MOST_OPERATIONS {
            true => self.refuse(format!(
                "with its calls inlined it has over {MOST_OPERATIONS} operations; call each function from a loop \
                 rather than from many places, or split the kernel"
            )),
            false => inside(self),
        };
        self.site = outer;
        result
    }

    fn ty(&self, var: Var) -> Ty {
        self.program.ty(var).clone()
    }

    fn declared(&self, hole: syntax::Hole) -> Option<Ty> {
        if let Some(Hole::Type(ty)) = self.frame.function.hole(hole) { ty.clone() } else { None }
    }

    fn type_in(&self, hole: syntax::Hole) -> Flow<Ty> {
        self.declared(hole)
            .map_or_else(|| self.refuse("its type is not one that a device can hold"), Ok)
    }

    fn as_var(&self, value: Value) -> Flow<Var> {
        match value {
            Value::Var(var) => Ok(var),
            _ => self.refuse(
                "a closure, range or iterator can be named, passed and used, but not stored or chosen by a branch; \
                 move the branch inside it, or choose its numbers",
            ),
        }
    }
}
