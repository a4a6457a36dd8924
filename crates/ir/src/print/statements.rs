//! The C++ of a body. Its variables are all declared first, so that a `goto` can leave any block.

use super::loops::{self, Style};
use super::rows::Ahead;
use super::types::{Types, braces, literal, member, suffix};
use super::{Plan, Processor, Spread, Target};
use crate::program::{Fact, Label, Op, Program, Routine, Statement, Var, matching};
use crate::syntax::Operator;
use crate::types::{Kind, Ty};
use std::collections::BTreeMap;
use std::fmt::Write;

pub(super) struct Printer<'a> {
    pub(super) program: &'a Program,
    pub(super) assumes: &'a [bool],
    pub(super) target: Target,
    plan: Plan,
    pub(super) types: &'a mut Types,
    text: String,
    pub(super) depth: usize,
    /// Who is reported for a failed check, and the statements that follow.
    pub(super) on_fault: (&'static str, String),
    /// The blocks that are left by way of a group's agreement, and the label of that; see `spine.rs`.
    pub(super) detour: (Vec<Label>, String),
}

fn function(operator: Operator) -> &'static str {
    use Operator::*;
    match operator {
        Add => "add",
        Sub => "sub",
        Mul => "mul",
        Div => "divide",
        Rem => "modulo",
        BitAnd => "bit_and",
        BitOr => "bit_or",
        BitXor => "bit_xor",
        Shl => "shl",
        Shr => "shr",
        Eq => "eq",
        Ne => "ne",
        Lt => "lt",
        Le => "le",
        Gt => "gt",
        Ge => "ge",
    }
}

impl<'a> Printer<'a> {
    pub(super) fn new(
        program: &'a Program,
        assumes: &'a [bool],
        (target, plan): (Target, Plan),
        types: &'a mut Types,
    ) -> Self {
        let none = if program.operator.is_empty() { "{}" } else { "identity()" };
        let (text, on_fault) = (String::new(), ("at", format!("return {none};")));
        Self {
            program,
            assumes,
            target,
            plan,
            types,
            text,
            depth: 2,
            on_fault,
            detour: Default::default(),
        }
    }

    /// The inside of the body's lambda.
    pub(super) fn body(mut self) -> String {
        let Program { body, result, group, .. } = self.program;
        self.declare(self.program.used_in(body, *result));
        if group.is_some() {
            self.keep_apart();
            self.spine()
        } else {
            self.statements(body, None)
        }
        let result = result.map_or("{}".to_owned(), |result| self.name(result));
        self.line(format_args!("return {result};"));
        self.text
    }

    /// The lambda of one of the operator's routines. A fault in it belongs to no item.
    pub(super) fn operator(mut self, statement: &Statement, attribute: &str) -> String {
        if let Statement::Routine(routine) = statement {
            (self.depth, self.on_fault.0) = (1, "no_item");
            self.lambda(routine, (attribute, ""), |this| {
                this.declare(this.program.used_in([statement], None))
            });
        }
        self.text
    }

    /// After a fault it runs `note`, and gives its first parameter if that will do, so that no made-up
    /// value goes into later calls. It ends without a new line.
    pub(super) fn lambda(
        &mut self,
        routine: &Routine,
        (attribute, note): (&str, &str),
        start: impl FnOnce(&mut Self),
    ) {
        let Routine { parameters, body, result, .. } = routine;
        let list = parameters.iter().enumerate();
        let list =
            list.map(|(index, var)| format!("{} p{index}", self.types.name(self.program.ty(*var))));
        let (list, ty) =
            (Vec::from_iter(list).join(", "), self.types.name(self.program.ty(*result)));
        _ = writeln!(self.text, "[&]({list}) {attribute} -> {ty} {{");
        let value = if parameters.len() == 2 { "p0" } else { "{}" };
        let outer = std::mem::replace(&mut self.on_fault.1, format!("{note}return {value};"));
        self.depth += 1;
        start(self);
        for (index, var) in parameters.iter().enumerate() {
            self.line(format_args!("{} = p{index};", self.name(*var)));
        }
        self.statements(body, None);
        self.line(format_args!("return {};", self.name(*result)));
        (self.depth, self.on_fault.1) = (self.depth - 1, outer);
        self.begin(format_args!("}}"));
    }

    fn keep_apart(&mut self) {
        let addressed =
            self.program.used().into_iter().filter_map(|var| match self.program.op(var) {
                Some(Op::Address(whole)) if self.target.merges_variables => Some(self.name(*whole)),
                _ => None,
            });
        for name in std::collections::BTreeSet::from_iter(addressed) {
            self.line(format_args!("const apart {name}_apart{{&{name}}};"));
        }
    }

    fn declare(&mut self, used: Vec<Var>) {
        let home = |var| self.program.homes.get(&var).copied().unwrap_or(var);
        let mut declarations = BTreeMap::<_, Vec<_>>::new();
        for var in std::collections::BTreeSet::from_iter(used.into_iter().map(home)) {
            declarations
                .entry(self.types.name(self.program.ty(var)))
                .or_default()
                .push(self.name(var));
            if self.has_twin(var) {
                declarations.entry("i32".to_owned()).or_default().push(format!("n{var}"));
            }
        }
        for (ty, names) in declarations {
            let ty = if ty.ends_with('*') { format!("same<{ty}>") } else { ty };
            self.line(format_args!("{ty} {};", names.join(", ")));
        }
    }

    pub(super) fn begin(&mut self, text: std::fmt::Arguments<'_>) {
        _ = write!(self.text, "{:margin$}{text}", "", margin = 2 * self.depth.min(20));
    }

    pub(super) fn end(&mut self, text: &str) {
        _ = writeln!(self.text, "{text}");
    }

    pub(super) fn line(&mut self, text: std::fmt::Arguments<'_>) {
        self.begin(text);
        self.end("");
    }

    pub(super) fn name(&self, var: Var) -> String {
        let var = self.program.homes.get(&var).copied().unwrap_or(var);
        format!("v{var}{}", suffix(&self.program.variables[var].name))
    }

    pub(super) fn list(&self, vars: &[Var]) -> String {
        vars.iter().map(|var| self.name(*var)).collect::<Vec<_>>().join(", ")
    }

    fn indented(&mut self, statements: &[Statement], block: Option<Label>) {
        self.depth += 1;
        self.statements(statements, block);
        self.depth -= 1;
    }

    /// `block` is the one that ends with the last of them.
    pub(super) fn statements(&mut self, statements: &[Statement], block: Option<Label>) {
        for (position, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Let(var) => {
                    let (name, value) = (self.name(*var), self.value(*var));
                    let value = self.by_twins(*var, value);
                    let value =
                        if self.may_be_tabled(*var) { format!("unknown({value})") } else { value };
                    self.line(format_args!("{name} = {value};"));
                }
                Statement::Store { address, value } => {
                    self.line(format_args!("*{} = {};", self.name(*address), self.name(*value)));
                    if let Some(word) = self.packed(*address) {
                        self.line(format_args!("*element{word}.assigned = true;"));
                    }
                }
                Statement::Block(label, body) => {
                    self.indented(body, Some(*label));
                    self.line(format_args!("end{label}:;"));
                }
                Statement::Exit { label, unless: Some(condition), .. } => {
                    self.line(format_args!(
                        "if (!{}) {}",
                        self.name(*condition),
                        self.jump(*label)
                    ));
                }
                Statement::Exit { label, value, .. } => {
                    if let Some((result, value)) = self.program.results[*label].zip(*value) {
                        self.line(format_args!("{} = {};", self.name(result), self.name(value)));
                    }
                    if block != Some(*label) || position + 1 < statements.len() {
                        self.line(format_args!("{}", self.jump(*label)));
                    }
                }
                Statement::Loop(body) => self.forever(|this| this.indented(body, None)),
                Statement::For { counter, last, body } => {
                    self.counted(*counter, *last, body, |this| this.indented(body, None))
                }
                Statement::Check { ok, hazard, fact } => {
                    let (fails, (who, then)) = (self.fails(*ok, *fact), self.on_fault.clone());
                    self.line(format_args!(
                        "if ({fails}) {{ report(sheet + flags + {hazard}, {who}); {then} }}"
                    ));
                }
                // It is printed with the call that takes it.
                Statement::Routine(_) => {}
                Statement::Print(printer, values) => {
                    let (log, values) = (self.program.hazards.len(), self.list(values));
                    let comma = if values.is_empty() { "" } else { ", " };
                    self.line(format_args!(
                        "print(sheet + flags + {log}, u64({printer}){comma}{values});"
                    ));
                }
            }
        }
    }

    fn jump(&self, label: Label) -> String {
        match self.detour.0.iter().position(|way| *way == label) {
            Some(way) => format!("{{ way = {}; goto {}; }}", way + 1, self.detour.1),
            None => format!("goto end{label};"),
        }
    }

    pub(super) fn forever(&mut self, round: impl FnOnce(&mut Self)) {
        self.line(format_args!("for (u32 round = 0;; ++round) {{"));
        self.line(format_args!("  if (never(items, round)) return {{}};"));
        round(self);
        self.line(format_args!("}}"));
    }

    pub(super) fn counted(
        &mut self,
        counter: Var,
        last: Var,
        body: &[Statement],
        round: impl FnOnce(&mut Self),
    ) {
        let style = loops::style(self.program, counter, last, body);
        let step = if style == Style::CarriesFloats && self.target.reorders_float_loops {
            "one(items)"
        } else {
            "1"
        };
        let ahead = (self.plan.spread == Some(Spread::Rows) && style != Style::Unrolled)
            .then(|| self.program.ahead(counter, body));
        let unrolled = style == Style::Unrolled
            || self.target.has_warps && loops::works_through_a_tile(self.program, last, body);
        let (counter, last) = (self.name(counter), self.name(last));
        if let Some(ahead) = ahead.flatten() {
            return self.in_strips([&counter, &last, step], body, ahead);
        }
        if unrolled {
            self.line(format_args!("#pragma unroll"));
        } else if !matching(body, |inner| loops::is_collective(self.program, inner)).is_empty() {
            self.line(format_args!("#pragma unroll 1"));
        } else if matches!(self.target.processor, Processor::Gpu { .. })
            && self.program.waits_for_reads(body)
        {
            self.line(format_args!("#pragma unroll 8"));
        }
        self.line(format_args!("for ({counter} = 0;; {counter} += {step}) {{"));
        round(self);
        self.line(format_args!("  if ({counter} == {last}) break;"));
        self.line(format_args!("}}"));
    }

    /// Each strip's rounds run twice: as far as the argument, and then whole. A check that fails ends
    /// the first run, and faults in the second.
    fn in_strips(
        &mut self,
        [counter, last, step]: [&str; 3],
        body: &[Statement],
        ahead: Ahead<'_>,
    ) {
        let Ahead { result, function, argument, needs } = ahead;
        let ty = self.types.name(self.program.ty(result));
        self.line(format_args!("for (u64 start = 0;; start += STRIP) {{"));
        self.depth += 1;
        self.line(format_args!("const u64 rounds = rust::min({last} - start, STRIP - 1) + 1;"));
        self.line(format_args!("strip<{ty}> calls(rounds);"));
        self.line(format_args!("for (u64 round = 0; round != rounds; ++round) {{"));
        self.line(format_args!("  {counter} = start + round;"));
        for statement in needs {
            match statement {
                Statement::Check { ok, fact, .. } => {
                    self.line(format_args!("  if ({}) break;", self.fails(*ok, *fact)))
                }
                other => self.indented(std::slice::from_ref(other), None),
            }
        }
        self.line(format_args!("  calls.at[round] = {};", self.name(argument)));
        self.line(format_args!("}}"));
        self.line(format_args!(
            "calls.apply(rounds, [](auto all) {{ return rust::{function}(all); }});"
        ));
        self.line(format_args!("for (u64 round = 0; round != rounds; round += {step}) {{"));
        self.line(format_args!("  {counter} = start + round;"));
        for statement in body {
            match statement {
                Statement::Let(var) if *var == result => {
                    self.line(format_args!("  {} = calls.at[round];", self.name(result)))
                }
                other => self.indented(std::slice::from_ref(other), None),
            }
        }
        self.line(format_args!("}}"));
        self.line(format_args!("if ({last} - start < STRIP) break;"));
        self.depth -= 1;
        self.line(format_args!("}}"));
    }

    /// The word of the buffer whose element `var` refers to, if that may be a copy.
    fn packed(&self, var: Var) -> Option<usize> {
        let element = self.program.elements.iter().find(|element| element.var == var)?;
        self.plan.copies_elements().then_some(element.word)
    }

    /// Whether to tell of a buffer's alignment, at the price of no longer being known to only read it.
    fn moves_several_at_once(&self, element: &Ty) -> bool {
        let (size, alignment) = element.layout();
        matches!(self.target.processor, Processor::Gpu { aligned: true, .. })
            && (size > alignment || self.plan.has_packs())
    }

    /// Whether `var` has a twin of 32 bits, which is right in the launches of which that is proved.
    fn has_twin(&self, var: Var) -> bool {
        self.program.narrowing(var).is_some_and(|fact| self.assumes[fact])
    }

    /// Sets the twin of `var`, if it has one, and returns its `value` by way of the twins.
    fn by_twins(&mut self, var: Var, value: String) -> String {
        let narrow = |var: Var| {
            if self.has_twin(var) { format!("n{var}") } else { format!("i32({})", self.name(var)) }
        };
        let is_small = |var: Var| {
            self.has_twin(var)
                || self.program.constant(var).is_some_and(|value| i32::try_from(value).is_ok())
        };
        let twin = match self.program.op(var) {
            Some(&Op::Binary(operator, a, b)) if self.has_twin(var) => {
                format!("narrow_{}({}, {})", function(operator), narrow(a), narrow(b))
            }
            _ if self.has_twin(var) => format!("narrow_word({value})"),
            Some(&Op::Binary(operator, a, b))
                if self.program.ty(var).kind() == Some(Kind::Bool)
                    && [a, b].into_iter().all(is_small)
                    && [a, b].into_iter().any(|var| self.has_twin(var)) =>
            {
                return format!(
                    "proved ? {}({}, {}) : {value}",
                    function(operator),
                    narrow(a),
                    narrow(b)
                );
            }
            _ => return value,
        };
        self.line(format_args!("if (proved) n{var} = {twin};"));
        format!("proved ? u64(n{var}) : {value}")
    }

    /// Whether the optimiser might find the float `var` in a table.
    fn may_be_tabled(&self, var: Var) -> bool {
        let is_float = |ty: &Ty| ty.kind().is_some_and(Kind::is_float);
        matches!(self.program.op(var), Some(Op::Load(_) | Op::Field(..)))
            && is_float(self.program.ty(var))
            && self.program.tables.iter().any(|(ty, _)| ty.any(&is_float))
    }

    fn fails(&self, ok: Var, fact: Fact) -> String {
        format!("{}!{}", if self.assumes[fact] { "!proved && " } else { "" }, self.name(ok))
    }

    fn value(&mut self, var: Var) -> String {
        let (program, ty) = (self.program, self.program.ty(var));
        let Some(op) = program.op(var) else { return "{}".to_owned() };
        if let Some(word) = self.packed(var) {
            return format!("element{word}.address");
        }
        let (all, name) = (self.list(&op.operands()), self.types.name(ty));
        match op {
            Op::Constant(bits) => literal(ty.kind().unwrap_or(Kind::U64), *bits),
            Op::Zero => ty.kind().map_or("{}".to_owned(), |kind| literal(kind, 0)),
            Op::Word(word) if ty.kind().is_some() => format!("from_bits<{name}>(w{word})"),
            Op::Word(word) if self.moves_several_at_once(ty.peeled()) => {
                format!("aligned(w{word})")
            }
            Op::Word(word) => format!("unqualified(w{word})"),
            Op::Index => "at.index".to_owned(),
            Op::Position(axis) => format!("at.position[{axis}]"),
            Op::Inside => "at.inside".to_owned(),
            Op::Member(axis) => format!("at.local[{axis}]"),
            Op::Group(axis) => format!("at.group[{axis}]"),
            Op::Collective(..) => unreachable!("the spine prints these, with their barriers"),
            Op::Table(table) => format!("unqualified(&table{table})"),
            Op::Neg(_) => format!("neg({all})"),
            Op::Not(_) => format!("bit_not({all})"),
            Op::Divide(operator, _, divisor, fact) if self.assumes[*fact] => {
                let small =
                    if program.constant(*divisor).is_some() { "narrowly" } else { "quickly" };
                format!("proved ? {0}_{small}({all}) : {0}({all})", function(*operator))
            }
            Op::Binary(operator, ..) | Op::Divide(operator, ..) => {
                format!("{}({all})", function(*operator))
            }
            Op::Cast(_) => format!("cast<{name}>({all})"),
            Op::Method("from_bits", _) => format!("from_bits<{name}>({all})"),
            Op::Method(method, _) => format!("rust::{method}({all})"),
            Op::Atomic(method, _) => format!("atomic::{method}({all})"),
            Op::Select(condition, a, b) => {
                format!("{} ? {} : {}", self.name(*condition), self.name(*a), self.name(*b))
            }
            Op::Within(value, ..) | Op::Weaken(value) => self.name(*value),
            Op::Make(fields) => {
                braces(ty, &fields.iter().map(|field| self.name(*field)).collect::<Vec<_>>())
            }
            Op::Repeat(_) => format!("repeated{{{all}}}"),
            Op::Field(whole, index) => format!("{all}.{}", member(program.ty(*whole), *index)),
            Op::Address(_) => format!("&{all}"),
            Op::FieldAddress(whole, index) => {
                format!("&{all}->{}", member(program.ty(*whole).peeled(), *index))
            }
            // The elements of a buffer follow its first, even if they are arrays.
            Op::Element(first, index) if matches!(program.op(*first), Some(Op::Word(_))) => {
                format!("{} + {}", self.name(*first), self.name(*index))
            }
            Op::Element(..) => format!("element({all})"),
            Op::Sequence(..) => format!("{{{all}}}"),
            Op::Len(_) => format!("{all}.len"),
            Op::Load(_) => format!("*{all}"),
        }
    }
}
