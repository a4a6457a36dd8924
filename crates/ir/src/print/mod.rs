//! From a [`Program`] to SYCL C++ that needs no header but its own.

mod loops;
mod rows;
mod statements;
mod types;

use crate::program::{Op, Program, Statement, visit};
use crate::types::{Kind, Ty};
use crate::words;
use std::collections::BTreeMap;
use std::fmt::Write;
use types::Types;

/// What the source includes, by name.
pub const HEADERS: [(&str, &str); 5] = [
    ("oneapi_rs_atomics.hpp", include_str!("atomics.hpp")),
    ("oneapi_rs_numbers.hpp", include_str!("numbers.hpp")),
    ("oneapi_rs_shapes.hpp", include_str!("shapes.hpp")),
    ("oneapi_rs_support.hpp", include_str!("support.hpp")),
    ("oneapi_rs_values.hpp", include_str!("values.hpp")),
];

/// How many values one work-group of a reduction combines.
pub const CHUNK: usize = 4096;
/// The work-group size of a reduction on a GPU.
pub const GPU_GROUP: usize = 256;
/// The work-group size of [`Spread::Lanes`].
pub const LANES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Sum,
    Min,
    Max,
}

/// How the items are spread over work-items. `shapes.hpp` has each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spread {
    /// One for each, in a row.
    Linear,
    /// One for each, in as many dimensions as their positions have.
    Grid,
    /// As `Linear`, in groups too small for a vector of items; see `rows.rs`.
    Rows,
    /// A reduction in which a work-item takes a chunk.
    Chunks,
    /// A reduction in which each work-item of a group gives a partial result.
    Lanes,
    /// A reduction in which a work-group shares a chunk.
    Groups,
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub reduction: Option<(Reduction, Kind)>,
    pub cpu: bool,
    /// Each item writes a row that fills a vector.
    pub long_rows: bool,
    /// The optimiser adds up a loop's floats in another order than the source has.
    pub reorders_float_loops: bool,
    /// The compiler names the work-item's ids as DPC++ 2025 does.
    pub old_built_ins: bool,
}

/// A word of the launch that the kernel `first` takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    pub word: usize,
    /// How many of its low bytes are passed, or `None` if it is an address.
    pub size: Option<usize>,
}

#[derive(Debug)]
pub struct Source {
    /// It has the kernel `first`. A reduction's kernel `rest` combines partial results further.
    pub text: String,
    pub parameters: Vec<Parameter>,
    pub spread: Spread,
}

impl Program {
    /// Whether it is so little work that memory sets its speed.
    fn is_light(&self) -> bool {
        let mut work = 0;
        visit(&self.body, &mut |statement| {
            work += match statement {
                Statement::Let(var) => match self.op(*var) {
                    Some(op) if op.is_costly() => 100,
                    Some(Op::Method(..) | Op::Binary(..) | Op::Cast(_)) => 1,
                    Some(Op::Divide(..) | Op::Atomic(..)) => 100,
                    Some(Op::Position(_)) if self.dimensions > 1 => 100,
                    _ => 0,
                },
                Statement::Loop(_) | Statement::For { .. } | Statement::Check { .. } => 100,
                _ => 0,
            }
        });
        work <= 8
    }

    fn spread(&self, target: Target) -> Spread {
        match (target.reduction, target.cpu) {
            (None, true) if target.long_rows && self.can_run_along_rows() => Spread::Rows,
            (None, true) if self.dimensions > 1 => Spread::Grid,
            (None, _) => Spread::Linear,
            (Some(_), true) if self.is_light() => Spread::Chunks,
            (Some(_), true) => Spread::Lanes,
            (Some(_), false) => Spread::Groups,
        }
    }
}

/// The kernel has the body twice if it `assumes` any fact: with all its checks, and for the launches
/// that set [`words::PROVED`].
pub fn source(program: &Program, assumes: &[bool], target: Target) -> Source {
    let (spread, twice) = (program.spread(target), assumes.contains(&true));
    let mut types = Types::default();
    let parameters = parameters(program, target, spread, twice, &mut types);
    let list: Vec<_> = parameters.values().map(|(declaration, _)| declaration.as_str()).collect();
    let result = target.reduction.map_or("unit".to_owned(), |(_, kind)| kind.to_string());
    let body = statements::body(program, assumes, target, spread == Spread::Rows, &mut types);
    let tables: String = (program.tables.iter().enumerate())
        .map(|(index, (ty, bits))| {
            let value = types::constant(ty, &mut bits.iter().copied());
            format!("static constexpr {} table{index} = {value};\n", types.name(ty))
        })
        .collect();

    let words = |first: usize| {
        let axes = (first..first + program.dimensions).filter(|word| parameters.contains_key(word));
        axes.map(|word| format!("w{word}")).collect::<Vec<_>>().join(", ")
    };
    let shape = format!(
        "shape<{}>{{items, {{{}}}, {{{}}}}}",
        program.dimensions,
        words(words::EXTENTS),
        words(words::STARTS)
    );
    let body_of = if twice { "either(proved, body)" } else { "checked(body)" };
    let run = match (target.reduction, spread) {
        (Some((operator, _)), Spread::Lanes) => {
            format!("reduce_lanes<{operator:?}>({shape}, partial, steps, {body_of})")
        }
        (Some((operator, _)), _) => format!("reduce<{operator:?}>({shape}, partial, {body_of})"),
        (None, _) => format!("for_each({shape}, {body_of})"),
    };

    let grid = if spread == Spread::Grid { program.dimensions } else { 1 };
    let group = if spread == Spread::Groups { GPU_GROUP } else { 1 };
    let mut text = String::new();
    let settings =
        [("CHUNK", CHUNK), ("GROUP", group), ("LANES", LANES), ("GRID", grid), ("LOG", words::LOG)];
    for (name, value) in settings
        .into_iter()
        .chain([("CPU", target.cpu.into()), ("OLD_BUILT_INS", target.old_built_ins.into())])
    {
        _ = writeln!(text, "#define {name} {value}");
    }
    _ = write!(
        text,
        "#include \"oneapi_rs_shapes.hpp\"\n\n{}{tables}\nKERNEL void first({}) {{\n  \
         auto body = [&](auto proved, item at) INLINE -> {result} {{\n{body}  }};\n  {run};\n}}\n",
        types.definitions,
        list.join(", ")
    );
    if let Some((operator, kind)) = target.reduction {
        _ = write!(
            text,
            "\nKERNEL void rest({kind} *__restrict partial, u64 items, const {kind} *__restrict values) {{\n  \
             reduce<{operator:?}>(shape<1>{{items}}, partial, [&](item at) {{ return values[at.index]; }});\n}}\n"
        );
    }
    let parameters =
        parameters.into_iter().map(|(word, (_, size))| Parameter { word, size }).collect();
    Source { text, parameters, spread }
}

/// The declaration and the size of each parameter, by its word.
fn parameters(
    program: &Program,
    target: Target,
    spread: Spread,
    twice: bool,
    types: &mut Types,
) -> BTreeMap<usize, (String, Option<usize>)> {
    let number = |word, name: &str| (word, (format!("u64 {name}"), Some(8)));
    let mut all = BTreeMap::from([number(words::ITEMS, "items")]);
    all.extend(twice.then(|| number(words::PROVED, "proved")));
    all.extend((program.flag_words() > 0).then(|| (words::FLAGS, ("u64 *flags".to_owned(), None))));
    all.extend(
        target
            .reduction
            .map(|(_, kind)| (words::PARTIAL, (format!("{kind} *__restrict partial"), None))),
    );
    all.extend((spread == Spread::Lanes).then(|| number(words::STEPS, "steps")));
    let axes = |first| {
        (first..first + program.dimensions).map(move |word| number(word, &format!("w{word}")))
    };
    all.extend(axes(words::EXTENTS).filter(|_| program.dimensions > 1));
    for var in program.used() {
        match (program.op(var), program.ty(var)) {
            (Some(Op::Position(_)), _) => all.extend(axes(words::STARTS)),
            (Some(Op::Word(word)), Ty::Ref(to, mutable)) => {
                let (before, after) = match **to {
                    Ty::Cell(_) => ("", ""),
                    _ => (if *mutable { "" } else { "const " }, "__restrict "),
                };
                all.insert(*word, (format!("{before}{} *{after}w{word}", types.name(to)), None));
            }
            // On NVIDIA GPUs, a negative 8-bit parameter can differ from the same number in memory.
            (Some(Op::Word(word)), ty) => {
                let size = ty.layout().0.max(4);
                all.insert(*word, (format!("u{} w{word}", 8 * size), Some(size)));
            }
            _ => {}
        }
    }
    all
}
