//! A whole source: its settings and types, and the kernels that hand the body to the headers.

use super::statements::Printer;
use super::types::{self, Types};
use super::{Fold, LANES, Parameter, Plan, Processor, Role, Source, Spread, Target, parameters};
use crate::link::{Reduction, Task};
use crate::program::{Element, Program};
use crate::words;
use std::fmt::Write;

/// Besides that of its calls, a group takes at most this much local memory; see `groups.hpp`.
const SPARE_LOCAL: usize = 16;

struct Writer<'a> {
    program: &'a Program,
    assumes: &'a [bool],
    target: Target,
    plan: Plan,
    types: Types,
    /// The C++ of the launch's shape.
    shape: String,
    twice: bool,
}

/// The source has the body twice if it `assumes` any fact: with all its checks, and for the launches
/// that set [`words::PROVED`].
pub fn source(program: &Program, assumes: &[bool], target: Target) -> Source {
    let (plan, twice, mut types) =
        (program.plan(target), assumes.contains(&true), Types::default());
    let parameters = parameters::list(program, plan, twice, &mut types);
    let words = |first: usize| {
        let axes = (first..first + program.dimensions).filter(|word| parameters.contains_key(word));
        axes.map(|word| format!("w{word}")).collect::<Vec<_>>().join(", ")
    };
    let (extents, starts) = (words(words::EXTENTS), words(words::STARTS));
    let shape = format!("shape<{}>{{items, {{{extents}}}, {{{starts}}}}}", program.dimensions);
    let mut writer = Writer { program, assumes, target, plan, types, shape, twice };

    let list: Vec<_> = parameters.values().map(|(declaration, _)| declaration.as_str()).collect();
    let (list, roles) = (list.join(", "), writer.roles());
    let kernels = String::from_iter(roles.iter().map(|role| writer.kernel(*role, &list)));
    let text = writer.preamble() + &kernels;
    let sizes = program.used().into_iter().filter_map(|var| program.storage(var, target));
    let sizes = sizes
        .map(|(ty, len)| ty.layout().0.saturating_mul(len.max(1)).saturating_add(15) / 16 * 16);
    let variables = program.used().into_iter().map(|var| program.ty(var).layout().0);
    let copies = (1 + usize::from(twice)) * plan.pack();
    Source {
        private_memory: variables.fold(0, usize::saturating_add).saturating_mul(copies),
        text,
        kernels: roles,
        parameters: parameters.iter().map(|(&word, &(_, size))| Parameter { word, size }).collect(),
        plan,
        local_memory: sizes.fold(SPARE_LOCAL, usize::saturating_add),
    }
}

impl Writer<'_> {
    fn roles(&self) -> Vec<Role> {
        let Plan { spread, fold } = self.plan;
        let reduces = matches!(self.program.task, Task::Reduce(_));
        let waits = fold.is_none() || reduces || self.target.looks_back;
        // In one kernel, the checks' registers would let fewer work-items run at once.
        let apart =
            self.twice && matches!(spread, Some(Spread::Tiles(2..) | Spread::Groups { .. }));
        let all = [
            (Role::First, true),
            (Role::Sure, apart),
            (Role::Rest, reduces || fold.and(spread).is_some()),
            (Role::Middle, !waits),
            (Role::Last, !waits),
        ];
        all.into_iter().filter_map(|(role, exists)| exists.then_some(role)).collect()
    }

    /// How many dimensions the launch of the body has.
    fn grid(&self) -> usize {
        match (self.plan.spread, &self.program.group) {
            (_, Some(group)) => group.size.len(),
            (Some(Spread::Grid | Spread::Tiles(_)), _) => self.program.dimensions,
            _ => 1,
        }
    }

    /// The macros that the headers use.
    fn settings(&self) -> Vec<(&'static str, usize)> {
        let Self { program, target, plan, .. } = self;
        let aligned = matches!(target.processor, Processor::Gpu { aligned: true, .. });
        let has_barriers = program.group.is_some() || matches!(plan.fold, Some(Fold::Warps { .. }));
        let mut all = vec![
            ("GRID", self.grid()),
            ("PACK", plan.pack()),
            ("LOG", words::LOG),
            ("CPU", matches!(target.processor, Processor::Cpu { .. }).into()),
            ("EXACT", target.exact_range.into()),
            ("VEILED", (target.loses_negations && has_barriers).into()),
            ("ALIGNED", (aligned && (plan.copies_elements() || plan.fold.is_some())).into()),
        ];
        if let Some(group) = &program.group {
            all.extend(
                ["SIZE_X", "SIZE_Y", "SIZE_Z"]
                    .into_iter()
                    .zip(group.size.iter().rev().copied().chain([1, 1])),
            );
            all.extend(target.merges_variables.then_some(("KEPT_APART", 1)));
            all.push(("IN_A_ROW", (plan.spread == Some(Spread::Groups { in_a_row: true })).into()));
        }
        if let Some(fold) = plan.fold {
            let (tile, group) = fold.tile();
            all.extend([
                ("GROUP", group),
                ("TILE", tile),
                ("LANES", LANES),
                ("ORDERED", (program.task.reduction() == Some(Reduction::Combine)).into()),
                ("LOOKS_BACK", target.looks_back.into()),
            ]);
        }
        all
    }

    fn preamble(&mut self) -> String {
        let program = self.program;
        let mut text = String::from_iter(
            self.settings().iter().map(|(name, value)| format!("#define {name} {value}\n")),
        );
        let own = match (program.task, self.plan.has_packs()) {
            (Task::Each | Task::Map, false) => "shapes",
            (Task::Each | Task::Map, true) => "packs",
            (Task::Reduce(_), _) => "reduce",
            _ => "scan",
        };
        for header in [own].into_iter().chain(program.group.as_ref().map(|_| "groups")) {
            _ = writeln!(text, "#include \"oneapi_rs_{header}.hpp\"");
        }
        let mut rest = String::new();
        for (index, (ty, bits)) in program.tables.iter().enumerate() {
            let value = types::constant(ty, &mut bits.iter().copied());
            _ = writeln!(rest, "static constexpr {} table{index} = {value};", self.types.name(ty));
        }
        if program.task != Task::Each {
            let (name, (size, _)) = (self.types.name(&program.value), program.value.layout());
            _ = writeln!(rest, "static_assert(sizeof({name}) == {size});");
        }
        format!("{text}\n{}{rest}", self.types.definitions)
    }

    fn printer<'a>(&'a mut self, assumes: &'a [bool]) -> Printer<'a> {
        Printer::new(self.program, assumes, (self.target, self.plan), &mut self.types)
    }

    fn kernel(&mut self, role: Role, parameters: &str) -> String {
        let (program, runs_body) = (self.program, matches!(role, Role::First | Role::Sure));
        let nothing = vec![false; self.assumes.len()];
        let attribute = if program.has_short_operator() { "INLINE" } else { "" };
        let mut inside = String::new();
        for (name, routine) in ["identity", "combine"].into_iter().zip(&program.operator) {
            _ = writeln!(
                inside,
                "  auto {name} = {};",
                self.printer(&nothing).operator(routine, attribute)
            );
        }
        let (mut places, mut copies) = (String::new(), String::new());
        if runs_body {
            let holder = if program.group.is_some() { "own" } else { "pack" };
            for Element { var, word, using } in
                program.elements.iter().filter(|_| self.plan.copies_elements())
            {
                let ty = self.types.name(program.ty(*var).peeled());
                _ = write!(places, ", place<{ty}> element{word}");
                _ = write!(copies, ", {holder}<{using:?}, {ty}>(w{word})");
            }
            for var in program.used() {
                if let Some((ty, len)) = program.storage(var, self.target) {
                    _ = writeln!(
                        inside,
                        "  static local<{}, {len}> local{var};",
                        self.types.name(ty)
                    );
                }
            }
            // What a group must do about faults is settled as the body is printed.
            let assumes = if program.group.is_some() && role == Role::First {
                &nothing
            } else {
                self.assumes
            };
            let (result, body) = (self.types.name(&program.value), self.printer(assumes).body());
            let at = if program.group.is_some() { "member" } else { "item" };
            _ = writeln!(
                inside,
                "  auto body = [&](auto proved, {at} at{places}) INLINE -> {result} {{\n{body}  }};"
            );
        }
        let spread = self.plan.spread.filter(|_| runs_body);
        let heading = match (spread, self.plan.fold) {
            (Some(Spread::Groups { .. }), _) => "GROUP_KERNEL".to_owned(),
            (None, Some(Fold::Warps { .. })) => "FOLD_KERNEL".to_owned(),
            (None, Some(Fold::Lanes | Fold::Pieces)) if runs_body => "KERNEL(1)".to_owned(),
            (None | Some(Spread::Rows), _) => "SCALAR_KERNEL".to_owned(),
            _ => format!("KERNEL({})", self.grid()),
        };
        // With a large value, 2026.2's CPU driver takes minutes to make vectors of work-items.
        let is_large = matches!(self.target.processor, Processor::Cpu { .. })
            && self.program.group.is_none()
            && self.program.value.layout().0 > 256;
        if heading == "SCALAR_KERNEL" || is_large {
            inside += "  stay_scalar(items);\n";
        }
        let run = match spread {
            Some(spread) => self.spread(spread, role, &copies),
            None => self.fold(role, &copies),
        };
        format!("\n{heading} void {}({parameters}) {{\n{inside}  {run};\n}}\n", role.name())
    }

    fn proved(&self) -> &'static str {
        if self.twice { "proved" } else { "1" }
    }

    /// The call that runs the body for each item. `copies` are those of its elements.
    fn spread(&mut self, spread: Spread, role: Role, copies: &str) -> String {
        let (Self { program, shape, twice, .. }, proved) = (&*self, self.proved());
        let to = if program.task == Task::Map { "out" } else { "stored" };
        let (body, result) = match spread {
            _ if program.task == Task::Each => ("body".to_owned(), String::new()),
            Spread::Packs(_) => ("assigning(body)".to_owned(), format!(", pack_to({to})")),
            Spread::Groups { .. } => ("assigning(body)".to_owned(), format!(", own_to({to})")),
            _ => (format!("storing({to}, body)"), String::new()),
        };
        let sure = role == Role::Sure;
        match (spread, &program.group) {
            (_, Some(group)) => {
                let whole = sure && self.assumes[group.whole];
                format!("for_groups<{sure}, {whole}>({shape}, {body}{result}{copies})")
            }
            (Spread::Packs(_), _) => {
                format!("for_packs<{twice}>({shape}, {proved}, {body}{result}{copies})")
            }
            (Spread::Tiles(2..), _) => format!("for_stacks<{sure}>({shape}, {body})"),
            _ => {
                let body = if *twice {
                    format!("either(proved, {body})")
                } else {
                    format!("checked({body})")
                };
                match spread {
                    Spread::Rows => format!("for_runs({shape}, team, {body})"),
                    _ => format!("for_each({shape}, {body})"),
                }
            }
        }
    }

    fn fold(&self, role: Role, copies: &str) -> String {
        let Self { program, shape, twice, .. } = self;
        let values = match role {
            Role::First => format!("values_of<{twice}>({shape}, {}, body{copies})", self.proved()),
            _ => "values_in(stored)".to_owned(),
        };
        let by = "fold{identity, combine}";
        match (program.task, role) {
            (Task::Reduce(_), _) => {
                let way = match (self.plan.fold, role) {
                    (Some(Fold::Lanes), Role::First) => "_lanes",
                    (Some(Fold::Pieces), Role::First) => "_pieces",
                    _ => "",
                };
                format!(
                    "reduce{way}(runs{{items, run, cuts, piece, pieces, team}}, out, {by}, {values})"
                )
            }
            (Task::Filter, Role::Middle) => {
                "scan_totals(items, totals, counting(), kept)".to_owned()
            }
            (Task::Filter, Role::Last) => "gather_tiles(items, out, totals, stored)".to_owned(),
            (Task::Filter, _) => format!("filter(items, out, totals, kept, {values})"),
            (_, Role::Middle) => format!("scan_totals(items, totals, {by})"),
            (_, Role::Last) => format!("offset_tiles(items, out, totals, {by})"),
            (task, _) => {
                let inclusive = matches!(task, Task::InclusiveScan(_));
                format!("scan<{inclusive}>(items, out, totals, {by}, {values})")
            }
        }
    }
}
