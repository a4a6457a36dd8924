//! Random statements, and the shapes of whole bodies.

use crate::body::{Body, INTEGERS, is_float};

impl Body {
    /// A driver treats a kernel that is nothing but a test or a loop in ways of its own, so most
    /// bodies are just that.
    pub fn whole(&mut self) -> String {
        match self.rng.u8(..10) {
            0..=2 => format!("if {} {{ {} }};", self.index_condition(), self.write(0)),
            3 => format!("if {} {{ {} }};", self.condition(2), self.write(1)),
            4 => {
                let (outer, inner) = (self.condition(0), self.condition(0));
                format!("if {outer} {{ if {inner} {{ {} }} }};", self.write(1))
            }
            5 => format!("if {} {{ {} }};", self.condition(1), self.block(2)),
            6 | 7 => self.for_loop(2),
            _ => self.statement(3) + &self.statement(3) + &self.write(2),
        }
    }

    pub fn jump(&mut self) -> &'static str {
        self.pick(&["break", "continue"])
    }

    fn assignment(&mut self, place: &str, ty: &'static str, depth: u32) -> String {
        let operators = ["=", "=", "+=", "-=", "*=", "^=", "|=", "/=", "%=", ">>="];
        let operator = self.pick(&operators[..if is_float(ty) { 5 } else { 10 }]);
        format!("{place} {operator} {};", self.value(ty, depth))
    }

    fn write(&mut self, depth: u32) -> String {
        self.assignment("*y", self.written, depth)
    }

    /// Statements, of which the last has an effect that can be seen.
    fn block(&mut self, depth: u32) -> String {
        self.scoped(|this| {
            let count = this.rng.u8(..3);
            let first: String = (0..count).map(|_| this.statement(depth)).collect();
            first + &this.write(depth)
        })
    }

    /// A loop whose bounds depend on the index. Only an outermost one runs more than a few times.
    fn for_loop(&mut self, depth: u32) -> String {
        let long = self.loops == 0 && self.rng.bool();
        self.loops_long |= long;
        let ty = self.pick(if long { &INTEGERS[..2] } else { &INTEGERS });
        let mut ends = [self.index(ty), self.uniform(ty)];
        self.rng.shuffle(&mut ends);
        let [start, mut end] = ends;
        if !long {
            end = format!("{end}.min({start}.saturating_add({}))", self.rng.u8(1..5));
        }
        let mut range = format!("{start}{}{end}", self.pick(&["..", "..", "..="]));
        if self.rng.u8(..4) == 0 {
            range = format!("({range}).rev()");
        }
        self.scoped(|this| {
            let counter = this.declare(ty, false);
            this.loops += 1;
            let inside = this.block(depth - 1);
            this.loops -= 1;
            format!("for {counter} in {range} {{ {inside} }};")
        })
    }

    pub fn statement(&mut self, depth: u32) -> String {
        let variable = self.locals.iter().rfind(|(_, _, mutable)| *mutable).cloned();
        match (self.rng.u8(..if depth == 0 { 6 } else { 11 }), variable) {
            (0 | 1, _) => {
                let ty = self.number_type();
                let value = self.value(ty, depth);
                format!("let mut {}: {ty} = {value};", self.declare(ty, true))
            }
            (2 | 3, Some((name, ty, _))) => self.assignment(&name, ty, depth),
            (4, _) if self.loops > 0 => format!("if {} {{ {}; }};", self.condition(0), self.jump()),
            (6 | 7, _) => format!("if {} {{ {} }};", self.condition(1), self.block(depth - 1)),
            (8, _) => {
                let (condition, then) = (self.condition(1), self.block(depth - 1));
                format!("if {condition} {{ {then} }} else {{ {} }};", self.block(depth - 1))
            }
            (9 | 10, _) if self.loops < 2 => self.for_loop(depth),
            _ => self.write(depth),
        }
    }
}
