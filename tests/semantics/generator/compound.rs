//! Random numbers that come by way of calls, structs, patterns and iterators.

use crate::body::{Body, INTEGERS, Part, Type};

impl Body {
    /// The parameter of a function or closure, and what follows its parameters.
    fn callee(&mut self, from: Type, ty: Type, depth: u32) -> (String, String) {
        let mut parameter = String::new();
        let inside = self.called(ty, |this| {
            parameter = format!("{}: {from}", this.declare(from, false));
            format!("-> {ty} {{ {} {} }}", this.statement(depth), this.value(ty, depth))
        });
        (parameter, inside)
    }

    pub fn call(&mut self, ty: Type, depth: u32) -> String {
        let (from, name) = (self.number_type(), self.name());
        let argument = self.value(from, depth);
        if self.rng.u8(..3) == 0 {
            let (parameter, inside) = self.callee(from, ty, depth);
            return format!(
                "({{ let argument = {argument}; let mut {name} = |{parameter}| {inside}; {name}(argument) }})"
            );
        }
        let locals = std::mem::take(&mut self.locals);
        let (parameter, inside) = self.callee(from, ty, depth);
        self.locals = locals;
        let part = match self.part {
            Part::Row => "&mut [u32]",
            Part::Column => "&mut Column<u32>",
            Part::Atomic(_) => "&Atomic<u32>",
        };
        let used = self
            .captures
            .iter()
            .enumerate()
            .filter(|(index, _)| inside.contains(&format!("c{index}")));
        let (declared, passed): (String, String) =
            used.map(|(index, ty)| (format!("c{index}: {ty}, "), format!("c{index}, "))).unzip();
        let Self { written, zipped, table, .. } = self;
        let shared = format!(
            "[i, r, c]: [usize; 3], x: {zipped}, y: &mut {written}, z: {part}, table: &[{table}]"
        );
        self.functions +=
            &format!("#[device] fn {name}({parameter}, {declared}{shared}) {inside}\n");
        format!("{name}({argument}, {passed}[i, r, c], x, y, z, &table[..])")
    }

    /// A number that is put into something larger, and taken out again.
    pub fn through_a_value(&mut self, ty: Type, depth: u32) -> String {
        let (other, name) = (self.number_type(), self.name());
        let (a, b, c) = (self.value(ty, depth), self.value(ty, depth), self.value(other, 0));
        let (condition, at) = (self.condition(0), self.index("usize"));
        let at = format!("{at}{}", self.pick(&["", " % 2", " % 2", " & 3"]));
        let text = match self.rng.u8(..11) {
            // Large enough to share their storage.
            9 | 10 => format!(
                "let mut {name} = [{a}; 200]; let copy = {name}; {name}[{at}] = {b}; let (own, other) = ({name}, [{a}; 200]); \
                 (if {condition} {{ &own }} else {{ &copy }})[1] - other[{at}]"
            ),
            0 => format!("[{a}, {b}][{at}]"),
            1 => format!("let mut {name} = [{a}; 3]; {name}[{at}] = {b}; {name}[1]"),
            2 => format!("(if {condition} {{ ({a}, {c}) }} else {{ ({b}, {c}) }}).0"),
            3 => format!("(Pair {{ a: {a}, b: {c} }} + Pair {{ b: {c}, a: {b} }}).flipped().b"),
            4 => format!(
                "let mut {name} = Pair {{ a: {a}, b: {c} }}; if {condition} {{ {name}.a = {b} }}; {name}.a"
            ),
            5 => format!(
                "let mut {name} = ({a}, {b}); *(if {condition} {{ &mut {name}.0 }} else {{ &mut {name}.1 }}) += {a}; {name}.0"
            ),
            6 => format!("{condition}.then_some({a}).unwrap_or({b})"),
            7 => format!("(Pair {{ a: {a}, b: {c} }} == Pair {{ a: {b}, b: {c} }}) as u8 as {ty}"),
            _ => format!("match table.get({at}) {{ Some(&found) => found as {ty}, None => {a} }}"),
        };
        format!("({{ {text} }})")
    }

    /// A `match`, or a method that gives an `Option`.
    pub fn choice(&mut self, ty: Type, depth: u32) -> String {
        let of = self.pick(&INTEGERS);
        let (value, otherwise) = (self.value(of, depth), self.value(ty, depth));
        let (value, pattern) = match self.rng.bool() {
            true => (
                value,
                format!(
                    "NAME @ ({})",
                    self.pick(&["0..=9", "1 | 16 | 100", "..7", "64..", "2..17 | 99"])
                ),
            ),
            false => {
                let method = self.pick(&["add", "sub", "mul", "div", "rem"]);
                (
                    format!("{value}.checked_{method}({})", self.value(of, 0)),
                    "Some(NAME)".to_owned(),
                )
            }
        };
        let arm = self.scoped(|this| {
            let pattern = pattern.replace("NAME", &this.declare(of, false));
            let guard = if this.rng.bool() {
                format!("if {}", this.index_condition())
            } else {
                String::new()
            };
            format!("{pattern} {guard} => {}", this.value(ty, depth))
        });
        format!("(match {value} {{ {arm}, _ => {otherwise} }})")
    }

    /// A fold over a few elements of the table.
    pub fn iteration(&mut self, ty: Type, depth: u32) -> String {
        let (start, count, first) = (self.index("usize"), self.uniform("usize"), self.value(ty, 0));
        let mut items = match self.rng.u8(..4) {
            0 => format!("table[{start}..{start} + {count} % 5].iter()"),
            1 => format!("table[{start}..].iter().take({count} % 5)"),
            2 => format!("table.iter().skip({start}).take(3)"),
            _ => format!("table[..={start} % 7].iter()"),
        };
        for _ in 0..self.rng.u8(..3) {
            items += self.pick(&[".rev()", ".step_by(2)", ".skip(1)"]);
        }
        let (counted, pattern) =
            self.pick(&[(".enumerate()", "(PLACE, &ITEM)"), (".zip(3_usize..)", "(&ITEM, PLACE)")]);
        let step = self.looping(|this| {
            this.called(ty, |this| {
                let (total, place, item) = (
                    this.declare(ty, false),
                    this.declare("usize", false),
                    this.declare(this.table, false),
                );
                let pattern = pattern.replace("PLACE", &place).replace("ITEM", &item);
                format!(
                    "|{total}: {ty}, {pattern}| {total} + {total} + ({item} as {ty}) - {}",
                    this.value(ty, depth)
                )
            })
        });
        format!("{items}{counted}.fold({first}, {step})")
    }
}
