//! What is known while one body is generated.
//!
//! Every body binds the index `i`, the written element `y` and the value `x`. It may index `table`,
//! and captures `c0`, `c1` and so on.

use fastrand::Rng;

/// A number type, by its name.
pub type Type = &'static str;

pub const INTEGERS: [Type; 10] =
    ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "isize", "usize"];

pub fn is_float(ty: Type) -> bool {
    ty.starts_with('f')
}

pub struct Body {
    pub rng: Rng,
    /// The types of `*y`, of `x` and of the table's elements.
    pub written: Type,
    pub zipped: Type,
    pub table: Type,
    pub captures: Vec<Type>,
    /// The variables in scope, and whether each is mutable.
    pub locals: Vec<(String, Type, bool)>,
    /// How many loops enclose what is being generated.
    pub loops: u32,
    /// Whether a loop may run hundreds of times, which rules out long buffers.
    pub loops_long: bool,
    names: u32,
}

impl Body {
    pub fn new(number: u64) -> Self {
        let mut body = Self {
            rng: Rng::with_seed(number),
            written: "",
            zipped: "",
            table: "",
            captures: Vec::new(),
            locals: Vec::new(),
            loops: 0,
            loops_long: false,
            names: 0,
        };
        [body.written, body.zipped, body.table] = [(); 3].map(|()| body.number_type());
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

    pub fn declare(&mut self, ty: Type, mutable: bool) -> String {
        self.names += 1;
        let name = format!("v{}", self.names);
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
}
