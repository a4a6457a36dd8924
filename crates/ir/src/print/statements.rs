//! The C++ of a body. Its variables are all declared first, so that a `goto` can leave any block.

use super::loops::{self, Style};
use super::rows::Ahead;
use super::types::{Types, braces, literal, member, suffix};
use super::{Processor, Spread, Target};
use crate::program::{Fact, Label, Op, Program, Statement, Var};
use crate::syntax::Operator;
use crate::types::{Kind, Ty};
use std::collections::BTreeMap;
use std::fmt::Write;

pub(super) fn body(
    program: &Program,
    assumes: &[bool],
    target: Target,
    spread: Spread,
    types: &mut Types,
) -> String {
    let mut printer =
        Printer { program, assumes, target, spread, types, text: String::new(), depth: 2 };
    let mut declarations = BTreeMap::<_, Vec<_>>::new();
    for var in program.used().into_iter().filter(|var| !program.homes.contains_key(var)) {
        declarations
            .entry(printer.types.name(program.ty(var)))
            .or_default()
            .push(printer.name(var));
        if printer.has_twin(var) {
            declarations.entry("i32".to_owned()).or_default().push(format!("n{var}"));
        }
    }
    for (ty, names) in declarations {
        let ty = if ty.ends_with('*') { format!("same<{ty}>") } else { ty };
        printer.line(format_args!("{ty} {};", names.join(", ")));
    }
    printer.statements(&program.body, None);
    let result = program.result.map_or("{}".to_owned(), |result| printer.name(result));
    printer.line(format_args!("return {result};"));
    printer.text
}

struct Printer<'a> {
    program: &'a Program,
    assumes: &'a [bool],
    target: Target,
    spread: Spread,
    types: &'a mut Types,
    text: String,
    depth: usize,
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

impl Printer<'_> {
    fn line(&mut self, text: std::fmt::Arguments<'_>) {
        _ = writeln!(self.text, "{:margin$}{text}", "", margin = 2 * self.depth.min(20));
    }

    fn name(&self, var: Var) -> String {
        let var = self.program.homes.get(&var).copied().unwrap_or(var);
        format!("v{var}{}", suffix(&self.program.variables[var].name))
    }

    fn list(&self, vars: &[Var]) -> String {
        vars.iter().map(|var| self.name(*var)).collect::<Vec<_>>().join(", ")
    }

    fn indented(&mut self, statements: &[Statement], block: Option<Label>) {
        self.depth += 1;
        self.statements(statements, block);
        self.depth -= 1;
    }

    /// `block` is the one that ends with the last of them.
    fn statements(&mut self, statements: &[Statement], block: Option<Label>) {
        for (position, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Let(var) => {
                    let (name, value) = (self.name(*var), self.value(*var));
                    let value = self.by_twins(*var, value);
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
                    self.line(format_args!("if (!{}) goto end{label};", self.name(*condition)));
                }
                Statement::Exit { label, value, .. } => {
                    if let Some((result, value)) = self.program.results[*label].zip(*value) {
                        self.line(format_args!("{} = {};", self.name(result), self.name(value)));
                    }
                    if block != Some(*label) || position + 1 < statements.len() {
                        self.line(format_args!("goto end{label};"));
                    }
                }
                Statement::Loop(body) => {
                    self.line(format_args!("for (u32 round = 0;; ++round) {{"));
                    self.line(format_args!("  if (never(items, round)) return {{}};"));
                    self.indented(body, None);
                    self.line(format_args!("}}"));
                }
                Statement::For { counter, last, body } => self.counted(*counter, *last, body),
                Statement::Check { ok, hazard, fact } => {
                    let fails = self.fails(*ok, *fact);
                    self.line(format_args!(
                        "if ({fails}) return report(sheet + flags + {hazard}, at);"
                    ));
                }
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

    fn counted(&mut self, counter: Var, last: Var, body: &[Statement]) {
        let style = loops::style(self.program, counter, last, body);
        let step = if style == Style::CarriesFloats && self.target.reorders_float_loops {
            "one(items)"
        } else {
            "1"
        };
        let ahead = (self.spread == Spread::Rows && style != Style::Unrolled)
            .then(|| self.program.ahead(counter, body));
        let (counter, last) = (self.name(counter), self.name(last));
        if let Some(ahead) = ahead.flatten() {
            return self.in_strips([&counter, &last, step], body, ahead);
        }
        if style == Style::Unrolled {
            self.line(format_args!("#pragma unroll"));
        } else if matches!(self.target.processor, Processor::Gpu { .. })
            && self.program.waits_for_reads(body)
        {
            self.line(format_args!("#pragma unroll 8"));
        }
        self.line(format_args!("for ({counter} = 0;; {counter} += {step}) {{"));
        self.indented(body, None);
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

    /// The word of the buffer whose element `var` refers to, if that may be a pack's copy.
    fn packed(&self, var: Var) -> Option<usize> {
        let element = self.program.elements.iter().find(|element| element.var == var)?;
        matches!(self.spread, Spread::Packs(_)).then_some(element.word)
    }

    /// Whether to tell of a buffer's alignment, at the price of no longer being known to only read it.
    fn moves_several_at_once(&self, element: &Ty) -> bool {
        let (size, alignment) = element.layout();
        matches!(self.target.processor, Processor::Gpu { aligned: true, .. })
            && (size > alignment || matches!(self.spread, Spread::Packs(_)))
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
            Op::Zero => "{}".to_owned(),
            Op::Word(word) if ty.kind().is_some() => format!("from_bits<{name}>(w{word})"),
            Op::Word(word) if self.moves_several_at_once(ty.peeled()) => {
                format!("aligned(w{word})")
            }
            Op::Word(word) => format!("unqualified(w{word})"),
            Op::Index => "at.index".to_owned(),
            Op::Position(axis) => format!("at.position[{axis}]"),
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
            Op::Repeat(_) => format!("{name}::repeat({all})"),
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
