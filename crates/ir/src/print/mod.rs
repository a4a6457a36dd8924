//! From a [`Program`] to SYCL C++ that needs no header but its own.

mod gpu;
mod loops;
mod rows;
mod statements;
mod types;

use crate::program::{Element, Op, Program, Statement, visit};
use crate::types::{Kind, Ty};
use crate::words;
use std::collections::BTreeMap;
use std::fmt::Write;
use types::Types;

/// What the source includes, by name.
pub const HEADERS: [(&str, &str); 6] = [
    ("oneapi_rs_atomics.hpp", include_str!("atomics.hpp")),
    ("oneapi_rs_numbers.hpp", include_str!("numbers.hpp")),
    ("oneapi_rs_packs.hpp", include_str!("packs.hpp")),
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
/// The most that a GPU moves at once.
pub const ALIGNMENT: usize = 16;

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
    /// One for this many neighbours in the row; see `gpu.rs`.
    Packs(usize),
    /// As `Grid`, but one for this many neighbours along the slowest axis, and a group is a tile.
    Tiles(usize),
    /// A reduction in which a work-item takes a chunk.
    Chunks,
    /// A reduction in which each work-item of a group gives a partial result.
    Lanes,
    /// A reduction in which a work-group shares a chunk.
    Groups,
}

/// The kind of device, and what of a launch matters to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Processor {
    Cpu {
        /// Each item writes a row that fills a vector.
        long_rows: bool,
    },
    Gpu {
        /// Every buffer starts at a multiple of [`ALIGNMENT`] bytes.
        aligned: bool,
        /// The device can launch the items as a grid.
        tiles: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub reduction: Option<(Reduction, Kind)>,
    pub processor: Processor,
    /// The optimiser adds up a loop's floats in another order than the source has.
    pub reorders_float_loops: bool,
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
    /// Whether the launches that set [`words::PROVED`] have the kernel `sure`, which is wrong for others.
    pub apart: bool,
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
        use Processor::*;
        match (target.reduction, target.processor) {
            (None, Cpu { long_rows: true }) if self.can_run_along_rows() => Spread::Rows,
            (None, Cpu { .. }) if self.dimensions > 1 => Spread::Grid,
            (None, Cpu { .. }) => Spread::Linear,
            (None, Gpu { tiles, .. }) => self.spread_on_a_gpu(tiles),
            (Some(_), Cpu { .. }) if self.is_light() => Spread::Chunks,
            (Some(_), Cpu { .. }) => Spread::Lanes,
            (Some(_), Gpu { .. }) => Spread::Groups,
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
    let body = statements::body(program, assumes, target, spread, &mut types);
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
    let elements = if matches!(spread, Spread::Packs(_)) { &program.elements[..] } else { &[] };
    let (mut places, mut packs) = (String::new(), String::new());
    for Element { var, word, using } in elements {
        let ty = types.name(program.ty(*var).peeled());
        _ = write!(places, ", place<{ty}> element{word}");
        _ = write!(packs, ", pack<{using:?}, {ty}>(w{word})");
    }
    let run = match (target.reduction, spread) {
        (None, Spread::Packs(_)) => {
            format!(
                "for_packs<{twice}>({shape}, {}, body{packs})",
                if twice { "proved" } else { "1" }
            )
        }
        (None, Spread::Tiles(2..)) => format!("for_stacks<false>({shape}, body)"),
        (Some((operator, _)), Spread::Lanes) => {
            format!("reduce_lanes<{operator:?}>({shape}, partial, steps, {body_of})")
        }
        (Some((operator, _)), _) => format!("reduce<{operator:?}>({shape}, partial, {body_of})"),
        (None, _) => format!("for_each({shape}, {body_of})"),
    };

    let mut text = settings(program, target, spread);
    let header = if elements.is_empty() { "shapes" } else { "packs" };
    let kernel = |name: &str, run: &str| {
        format!(
            "\nKERNEL void {name}({}) {{\n  \
             auto body = [&](auto proved, item at{places}) INLINE -> {result} {{\n{body}  }};\n  {run};\n}}\n",
            list.join(", ")
        )
    };
    _ = write!(text, "#include \"oneapi_rs_{header}.hpp\"\n\n{}{tables}", types.definitions);
    text += &kernel("first", &run);
    // In one kernel, the checks' registers would let fewer work-items run at once.
    let apart = twice && matches!(spread, Spread::Tiles(2..));
    if apart {
        text += &kernel("sure", &format!("for_stacks<true>({shape}, body)"));
    }
    if let Some((operator, kind)) = target.reduction {
        _ = write!(
            text,
            "\nKERNEL void rest({kind} *__restrict partial, u64 items, const {kind} *__restrict values) {{\n  \
             reduce<{operator:?}>(shape<1>{{items}}, partial, [&](item at) {{ return values[at.index]; }});\n}}\n"
        );
    }
    let parameters =
        parameters.into_iter().map(|(word, (_, size))| Parameter { word, size }).collect();
    Source { text, parameters, spread, apart }
}

/// The macros that the headers use.
fn settings(program: &Program, target: Target, spread: Spread) -> String {
    let is_grid = matches!(spread, Spread::Grid | Spread::Tiles(_));
    let settings = [
        ("CHUNK", CHUNK),
        ("GROUP", if spread == Spread::Groups { GPU_GROUP } else { 1 }),
        ("LANES", LANES),
        ("GRID", if is_grid { program.dimensions } else { 1 }),
        ("PACK", if let Spread::Packs(len) | Spread::Tiles(len) = spread { len } else { 1 }),
        ("LOG", words::LOG),
        ("CPU", matches!(target.processor, Processor::Cpu { .. }).into()),
        (
            "ALIGNED",
            matches!(
                (spread, target.processor),
                (Spread::Packs(_), Processor::Gpu { aligned: true, .. })
            )
            .into(),
        ),
    ];
    settings.map(|(name, value)| format!("#define {name} {value}\n")).concat()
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
    if program.flag_words() > 0 {
        all.extend([
            (words::SHEET, ("u64 *sheet".to_owned(), None)),
            number(words::FLAGS, "flags"),
        ]);
    }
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
