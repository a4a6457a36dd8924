//! Random statements, and the shapes of whole bodies.

use crate::body::{Body, INTEGERS, Part, is_float};

impl Body {
    /// A driver treats a kernel that is nothing but a test or a loop in ways of its own, so most
    /// bodies are just that.
    pub fn whole(&mut self) -> String {
        match self.rng.u8(..16) {
            10..=13 => self.guarded_look_ups(),
            14 | 15 => self.change_part(1) + &self.statement(2),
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

    /// Checks that a proof may remove, under the conditions that it would use.
    fn guarded_look_ups(&mut self) -> String {
        let (written, other) = (self.written, self.look_up(0));
        let (first, second) = (self.index_condition(), self.condition(1));
        let (ty, shift) = (self.pick(&INTEGERS), self.pick(&["+", "-"]));
        let at = format!("({} {shift} {})", self.index(ty), self.uniform(ty));
        let look_up = format!("*y = table[{at} as usize] as {written};");
        match self.rng.u8(..6) {
            0 => format!("*y = table[i {shift} {}] as {written};", self.uniform("usize")),
            1 => format!("if {first} {{ {look_up} }} else {{ *y = {other} as {written}; }};"),
            2 => format!("if {first} && {second} {{ *y = {other} as {written}; }};"),
            3 => {
                format!("if {at} {} table.len() as {ty} {{ {look_up} }};", self.pick(&["<", "<="]))
            }
            4 => format!(
                "if {at} >= {} && {at} < {} {{ {look_up} }};",
                self.uniform(ty),
                self.uniform(ty)
            ),
            _ => look_up,
        }
    }

    fn change_part(&mut self, depth: u32) -> String {
        let (value, at) = (self.value("u32", depth), self.value("usize", depth));
        let at = format!("{at}{}", self.pick(&["", " % 3", " % z.len()", " % z.len()"]));
        let change = match (self.part, self.rng.u8(..6)) {
            (Part::Atomic(method), _) => format!("z[at].{method}(value)"),
            (_, 4 | 5) => {
                let from = self.pick(&["z[k]", "z[k / 2]", "z[at]", "table[k]", "sum"]);
                let step =
                    format!("let v = ({from} as f32 * 0.7).floor(); sum += v; z[k] ^= sum as u32");
                format!("let mut sum = value as f32; for k in 0..z.len() {{ {step} }}")
            }
            (_, 0) => "z.swap(at, 0)".to_owned(),
            (_, 1) => "for (k, own) in z.iter_mut().enumerate().skip(at) { *own ^= value << k }"
                .to_owned(),
            (Part::Row, 2) => "z[..=at].fill(value)".to_owned(),
            _ => "z[at] = z[at] * 3 + value".to_owned(),
        };
        format!("{{ let value: u32 = {value}; let at: usize = {at}; {change}; }};")
    }

    /// A `while` or a `loop` of a few rounds.
    fn open_loop(&mut self, depth: u32) -> String {
        let (left, count, condition) = (self.name(), self.value("u8", 0), self.condition(0));
        let inside = self.looping(|this| this.block(depth - 1));
        let head = match self.rng.bool() {
            true => format!("while {left} > 0 && {condition} {{"),
            false => format!("loop {{ if {left} == 0 {{ break }};"),
        };
        format!("let mut {left} = {count} % 4; {head} {left} -= 1; {inside} }};")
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
        match self.rng.u8(..8) {
            0 | 1 => range = format!("({range}).rev()"),
            2 => range = format!("({range}).step_by({} % 4)", self.uniform("usize")),
            _ => {}
        }
        self.scoped(|this| {
            let counter = this.declare(ty, false);
            let inside = this.looping(|this| this.block(depth - 1));
            format!("for {counter} in {range} {{ {inside} }};")
        })
    }

    pub fn statement(&mut self, depth: u32) -> String {
        let variable = self.locals.iter().rfind(|(_, _, mutable)| *mutable).cloned();
        match (self.rng.u8(..if depth == 0 { 6 } else { 14 }), variable) {
            (0 | 1, _) => {
                let ty = self.number_type();
                let value = self.value(ty, depth);
                format!("let mut {}: {ty} = {value};", self.declare(ty, true))
            }
            (2 | 3, Some((name, ty, _))) => self.assignment(&name, ty, depth),
            (4, _) if self.can_jump => format!("if {} {{ {}; }};", self.condition(0), self.jump()),
            (5, _) if self.returns.is_some() => {
                format!(
                    "if {} {{ return {}; }};",
                    self.condition(0),
                    self.value(self.returns.unwrap(), 0)
                )
            }
            (11 | 12, _) => self.change_part(depth - 1),
            (13, _) if self.loops < 2 => self.open_loop(depth),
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
