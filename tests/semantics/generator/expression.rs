//! Random expressions. Each has exactly one right value, so floats use only exact operations.

use crate::body::{Body, INTEGERS, Type, is_float};

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

impl Body {
    pub fn literal(&mut self, ty: Type) -> String {
        if is_float(ty) {
            return format!(
                "({}_{ty})",
                self.pick(&["0.0", "0.5", "-1.0", "3.0", "256.0", "1e10"])
            );
        }
        let magnitude = self.pick(&[0, 1, 2, 3, 7, 16, 100, 127]);
        match self.rng.u8(..6) {
            0 => format!("(!{magnitude}_{ty})"),
            _ => format!("{magnitude}_{ty}"),
        }
    }

    /// A value that is the same for every element.
    pub fn uniform(&mut self, ty: Type) -> String {
        match self.rng.u8(..12) {
            0 | 1 => self.literal(ty),
            2 => format!("(table.len() as {ty})"),
            _ => self.capture(ty),
        }
    }

    /// The index, cast and offset in the ways that an optimiser tries to undo.
    pub fn index(&mut self, ty: Type) -> String {
        let counters = self.locals.iter().filter(|(_, ty, mutable)| !mutable && !is_float(ty));
        let mut names = Vec::from_iter(counters.map(|(name, ..)| name.clone()));
        names.extend(if self.grid { ["i", "r", "c"] } else { ["i"; 3] }.map(String::from));
        let i = self.rng.choice(names).unwrap();
        let cast = match self.rng.u8(..6) {
            0 => format!("({i} as {} as {ty})", self.number_type()),
            _ => format!("({i} as {ty})"),
        };
        match self.rng.u8(..if is_float(ty) { 9 } else { 12 }) {
            0..=3 => cast,
            4 | 5 => format!("({cast} + {})", self.uniform(ty)),
            6 => format!("({cast} - {})", self.uniform(ty)),
            7 => format!("({} - {cast})", self.uniform(ty)),
            8 => {
                let from = self.pick(&INTEGERS);
                format!("({} as {ty})", self.index(from))
            }
            9 => format!("{cast}.{}({})", self.pick(&["min", "max"]), self.uniform(ty)),
            _ => {
                let operator = self.pick(&["*", "&", "^", ">>", "<<", "%", "/"]);
                format!("({cast} {operator} {})", self.uniform(ty))
            }
        }
    }

    /// A comparison of the index with a value that all elements share.
    pub fn index_condition(&mut self) -> String {
        let ty = if self.rng.u8(..3) == 0 { "usize" } else { self.number_type() };
        let mut sides = [self.index(ty), self.uniform(ty)];
        self.rng.shuffle(&mut sides);
        format!("({} {} {})", sides[0], self.pick(&COMPARISONS), sides[1])
    }

    /// A test that alone keeps the rest of the condition from faulting.
    fn guarded_condition(&mut self) -> String {
        let comparison = self.pick(&COMPARISONS);
        if self.rng.bool() {
            let at = if self.rng.bool() { self.capture("usize") } else { self.index("usize") };
            let other = self.uniform(self.table);
            format!("({at} < table.len() && table[{at}] {comparison} {other})")
        } else {
            let ty = self.pick(&INTEGERS);
            let (dividend, divisor, index) = (self.uniform(ty), self.capture(ty), self.index(ty));
            format!("({divisor} > 0 && {index} {comparison} {dividend} / {divisor})")
        }
    }

    pub fn condition(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth == 0 { 7 } else { 12 }) {
            0..=4 => self.index_condition(),
            5 => self.guarded_condition(),
            6 => self.capture("bool"),
            7 => format!("(!{})", self.condition(depth - 1)),
            8 | 9 => {
                let operator = self.pick(&["&&", "&&", "||", "&", "|", "^"]);
                format!("({} {operator} {})", self.condition(depth - 1), self.condition(depth - 1))
            }
            _ => {
                let (ty, comparison) = (self.number_type(), self.pick(&COMPARISONS));
                format!(
                    "({} {comparison} {})",
                    self.value(ty, depth - 1),
                    self.value(ty, depth - 1)
                )
            }
        }
    }

    fn leaf(&mut self, ty: Type) -> String {
        match self.rng.u8(..8) {
            0 | 1 => self.index(ty),
            2 => format!("(x as {ty})"),
            3 => format!("(*y as {ty})"),
            4 | 5 if !self.locals.is_empty() => {
                format!("({} as {ty})", self.locals[self.rng.usize(..self.locals.len())].0)
            }
            _ => self.uniform(ty),
        }
    }

    pub fn look_up(&mut self, depth: u32) -> String {
        match self.rng.u8(..6) {
            0 => "table[i]".to_owned(),
            1 => format!("table[{}]", self.index("usize")),
            4 => {
                let from = self.pick(&INTEGERS);
                format!("table[{} as usize]", self.index(from))
            }
            5 => format!(
                "table[{} * {} + {}]",
                self.index("usize"),
                self.uniform("usize"),
                self.index("usize")
            ),
            2 => format!("table[{}]", self.value("usize", depth)),
            _ => format!("table[{} % table.len()]", self.value("usize", depth)),
        }
    }

    fn method(&mut self, ty: Type, depth: u32) -> String {
        let (name, arguments): (_, &[Type]) = match is_float(ty) {
            true => (self.pick(&["abs", "floor", "ceil", "trunc", "round"]), &[]),
            false => match self.rng.u8(..8) {
                0 => ("clamp", &[ty, ty]),
                1 => (self.pick(&["rotate_left", "wrapping_shr", "wrapping_pow"]), &["u32"]),
                2 => (self.pick(&["div_euclid", "rem_euclid", "wrapping_div"]), &[ty]),
                3 => (self.pick(&["count_ones", "leading_zeros", "wrapping_neg"]), &[]),
                _ => {
                    let names = ["min", "max", "saturating_add", "saturating_sub", "abs_diff"];
                    (self.pick(&names), &[ty])
                }
            },
        };
        let receiver = self.value(ty, depth);
        let arguments: Vec<_> = arguments.iter().map(|ty| self.value(ty, depth)).collect();
        format!("({receiver}.{name}({}) as {ty})", arguments.join(", "))
    }

    /// A value of `ty` that sometimes, or always, leaves the loop instead.
    fn jumping(&mut self, ty: Type, depth: u32) -> String {
        let (condition, jump) = (self.condition(depth), self.jump());
        let text = match self.rng.u8(..5) {
            0 => format!("if {condition} {{ {jump} }} else {{ {} }}", self.jump()),
            1 => format!("{{ {} {jump}; }}", self.statement(0)),
            2 => format!("if {condition} {{ {} }} else {{ {jump}; }}", self.value(ty, depth)),
            _ => format!("if {condition} {{ {jump} }} else {{ {} }}", self.value(ty, depth)),
        };
        format!("({{ let jumped: {ty} = {text}; jumped }})")
    }

    pub fn value(&mut self, ty: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.rng.u8(..19) {
            0 | 1 => self.leaf(ty),
            2..=5 => {
                let operators = ["+", "-", "*", "/", "+", "-", "%", "&", "|", "^", "<<", ">>"];
                let operator = self.pick(&operators[..if is_float(ty) { 4 } else { 12 }]);
                format!("({} {operator} {})", self.value(ty, depth), self.value(ty, depth))
            }
            6 => {
                let from = self.number_type();
                format!("({} as {ty})", self.value(from, depth))
            }
            7 => format!("({} as {ty})", self.look_up(depth)),
            8 => format!("({} as u8 as {ty})", self.condition(depth)),
            9 => {
                let (condition, then) = (self.condition(depth), self.value(ty, depth));
                format!("(if {condition} {{ {then} }} else {{ {} }})", self.value(ty, depth))
            }
            10 => self.scoped(|this| {
                format!("({{ {} {} }})", this.statement(depth), this.value(ty, depth))
            }),
            11 if self.can_jump => self.scoped(|this| this.jumping(ty, depth)),
            14 => self.call(ty, depth),
            15 | 16 => self.through_a_value(ty, depth),
            17 => self.choice(ty, depth),
            18 if self.loops < 2 => self.iteration(ty, depth),
            _ => self.method(ty, depth),
        }
    }
}
