//! Random bodies for work-groups: collective calls, under control that is the same for the whole group.

use crate::body::{Body, INTEGERS, Type};

impl Body {
    /// A value that all items of a group have, as the validator can tell.
    fn agreed(&mut self, ty: Type) -> String {
        match self.rng.u8(..6) {
            0 | 1 if !self.agreed.is_empty() => {
                format!("({} as {ty})", self.rng.choice(&self.agreed).unwrap())
            }
            2 => format!("((table[{} as usize % 3] as {ty}))", self.agreed("u8")),
            3 => format!("(own_group as {ty})"),
            _ => self.uniform(ty),
        }
    }

    fn agreed_condition(&mut self) -> String {
        match self.rng.u8(..5) {
            0 => format!("g.{}({})", self.pick(&["any", "all"]), self.condition(1)),
            1 => format!(
                "({} {} {})",
                self.agreed_condition(),
                self.pick(&["&&", "||"]),
                self.agreed_condition()
            ),
            _ => format!("({} % 3 != 0)", self.agreed("u8")),
        }
    }

    /// Declares the result of a call, or something read from it.
    fn collective(&mut self) -> String {
        let choice = self.rng.u8(..10);
        // Floats would be added in another order, and their zeros are equal.
        let ty = if choice < 5 { self.pick(&INTEGERS) } else { self.number_type() };
        let (value, at) = (self.value(ty, 2), self.value("usize", 1));
        let at =
            format!("{at}{}", self.pick(&[" % all.len()", " % all.len()", " % all.len()", " % 9"]));
        let negated = if ty.starts_with('f') && self.rng.bool() { "-" } else { "" };
        let (call, is_agreed) = match choice {
            0 | 1 => (format!("g.{}({value})", self.pick(&["sum", "min", "max"])), true),
            2 => (format!("g.prefix_sum({value})"), false),
            3 => {
                let odd = self.agreed(ty);
                (
                    format!(
                        "g.reduce((1 | {odd}, {value}), |a, b| (a.0 * b.0, a.1 * b.0 + b.1)).1"
                    ),
                    true,
                )
            }
            4 => {
                let (first, step) = (self.agreed("u32"), self.value("u32", 1));
                let count = format!(
                    "let all = g.atomics([{first}; 5]); all[{at}].fetch_add({step}); g.barrier();"
                );
                (format!("{{ {count} all[i % 5].load() as {ty} }}"), false)
            }
            5 => (format!("g.broadcast({value}, {} % 3)", self.agreed("usize")), true),
            6 => {
                let (len, from) = (self.pick(&[1, 9, 50, 130]), self.agreed("usize"));
                let element =
                    format!("table[(k + {from}) {}] as {ty}", self.pick(&["% 4", "% table.len()"]));
                (format!("{{ let all = g.tile({len}, |k| {element}); all[{at}] }}"), false)
            }
            7 => (format!("{{ let own = {negated}{value}; g.barrier(); own }}"), false),
            _ => (format!("{{ let all = g.share({value}); {negated}all[{at}] }}"), false),
        };
        let name = self.declare(ty, false);
        self.agreed.extend(is_agreed.then(|| name.clone()));
        format!("let {name}: {ty} = {call}; *y += {name} as {};", self.written)
    }

    /// `looping` tells whether it is in a loop of the whole group's.
    pub fn together(&mut self, depth: u32, looping: bool) -> String {
        let outer = self.agreed.len();
        let text = self.scoped(|this| {
            (0..this.rng.u8(2..5)).map(|_| this.together_once(depth, looping)).collect()
        });
        self.agreed.truncate(outer);
        text
    }

    fn together_once(&mut self, depth: u32, looping: bool) -> String {
        match self.rng.u8(..if depth == 0 { 8 } else { 13 }) {
            0..=3 => self.collective(),
            4 | 5 => self.statement(1),
            6 if looping => format!("if {} {{ {} }};", self.agreed_condition(), self.jump()),
            6 | 7 => format!("*y += {};", self.value(self.written, 1)),
            8 => format!(
                "if {} {{ {} }};",
                self.agreed_condition(),
                self.together(depth - 1, looping)
            ),
            9 => {
                let (condition, then) =
                    (self.agreed_condition(), self.together(depth - 1, looping));
                format!(
                    "if {condition} {{ {then} }} else {{ {} }};",
                    self.together(depth - 1, looping)
                )
            }
            choice => {
                let (count, round) = (self.agreed("u8"), self.name());
                self.agreed.push(round.clone());
                let inside = self.together(depth - 1, true);
                self.agreed.pop();
                match choice {
                    10 => format!(
                        "let mut {round} = {count} % 4; while {round} > 0 {{ {round} -= 1; {inside} }};"
                    ),
                    _ => format!("for {round} in 0..{count} % 4 {{ {inside} }};"),
                }
            }
        }
    }
}
