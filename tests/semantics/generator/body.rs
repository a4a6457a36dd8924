//! What is known while one body is generated.
//!
//! Every body binds the index `i`, its position `[r, c]` in a grid, the written element `y`, the value
//! `x`, and `z`, which is a [`Part`] of a buffer of `u32`. It may index `table`, and captures `c0`, `c1`
//! and so on. Its functions take all of these.

use fastrand::Rng;

/// A number type, by its name.
pub type Type = &'static str;

pub const INTEGERS: [Type; 10] =
    ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "isize", "usize"];

pub fn is_float(ty: Type) -> bool {
    ty.starts_with('f')
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Row,
    Column,
    /// With the one method by which it is changed, so that the order of the items does not matter.
    Atomic(&'static str),
}

pub struct Body {
    pub rng: Rng,
    pub part: Part,
    /// Whether the items are launched as a grid. If not, `r` is `i` and `c` is 0.
    pub grid: bool,
    /// The text of its device functions.
    pub functions: String,
    /// The types of `*y`, of `x` and of the table's elements.
    pub written: Type,
    pub zipped: Type,
    pub table: Type,
    pub captures: Vec<Type>,
    /// The variables in scope, and whether each is mutable.
    pub locals: Vec<(String, Type, bool)>,
    /// Those that are the same for all items of a group.
    pub agreed: Vec<String>,
    /// How many loops enclose what is being generated, and whether it can leave the innermost.
    pub loops: u32,
    pub can_jump: bool,
    /// The type that `return` takes here, unless that is the body's.
    pub returns: Option<Type>,
    /// Whether a loop may run hundreds of times, which rules out long buffers.
    pub loops_long: bool,
    names: u32,
}

impl Body {
    pub fn new(number: u64) -> Self {
        let mut body = Self {
            rng: Rng::with_seed(number),
            part: Part::Row,
            grid: false,
            functions: String::new(),
            can_jump: false,
            returns: None,
            written: "",
            zipped: "",
            table: "",
            captures: Vec::new(),
            locals: Vec::new(),
            agreed: Vec::new(),
            loops: 0,
            loops_long: false,
            names: 0,
        };
        [body.written, body.zipped, body.table] = [(); 3].map(|()| body.number_type());
        let change = body.pick(&["fetch_add", "fetch_max", "fetch_min", "fetch_xor"]);
        body.part = body.pick(&[Part::Row, Part::Column, Part::Atomic(change)]);
        body.grid = body.rng.u8(..3) == 0;
        body
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn number_type(&mut self) -> Type {
        if self.rng.u8(..6) == 0 { self.pick(&["f32", "f64"]) } else { self.pick(&INTEGERS) }
    }

    /// A captured value: often one that the body has used before.
    pub fn capture(&mut self, ty: Type) -> String {
        let known = self.captures.iter().rposition(|known| *known == ty);
        let index = known.filter(|_| self.rng.u8(..3) == 0).unwrap_or_else(|| {
            self.captures.push(ty);
            self.captures.len() - 1
        });
        format!("c{index}")
    }

    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    pub fn declare(&mut self, ty: Type, mutable: bool) -> String {
        let name = self.name();
        self.locals.push((name.clone(), ty, mutable));
        name
    }

    /// Generates something whose variables end with it.
    pub fn scoped(&mut self, inside: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.locals.len();
        let text = inside(self);
        self.locals.truncate(outer);
        text
    }

    /// Generates the inside of a loop.
    pub fn looping(&mut self, inside: impl FnOnce(&mut Self) -> String) -> String {
        let outer = std::mem::replace(&mut self.can_jump, true);
        self.loops += 1;
        let text = self.scoped(inside);
        (self.loops, self.can_jump) = (self.loops - 1, outer);
        text
    }

    /// Generates the inside of a function or closure that gives a `ty`.
    pub fn called(&mut self, ty: Type, inside: impl FnOnce(&mut Self) -> String) -> String {
        let outer = (std::mem::take(&mut self.can_jump), self.returns.replace(ty));
        let text = self.scoped(inside);
        (self.can_jump, self.returns) = outer;
        text
    }
}
