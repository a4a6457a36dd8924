//! The words of a launch that its kernels take.

use super::types::Types;
use super::{Plan, Spread};
use crate::link::Task;
use crate::program::{Op, Program};
use crate::types::Ty;
use crate::words;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    pub word: usize,
    /// How many of its low bytes are passed, or `None` if it is an address.
    pub size: Option<usize>,
}

/// The declaration and the size of each parameter, by its word.
pub(super) fn list(
    program: &Program,
    plan: Plan,
    twice: bool,
    types: &mut Types,
) -> BTreeMap<usize, (String, Option<usize>)> {
    let number = |word, name: &str| (word, (format!("u64 {name}"), Some(8)));
    let address = |word, declaration: String| (word, (declaration, None));
    let mut all = BTreeMap::from([number(words::ITEMS, "items")]);
    all.extend(twice.then(|| number(words::PROVED, "proved")));
    all.extend((plan.spread == Some(Spread::Rows)).then(|| number(words::TEAM, "team")));
    if program.flag_words() > 0 {
        all.extend([address(words::SHEET, "u64 *sheet".into()), number(words::FLAGS, "flags")]);
    }

    let (value, folded) = (types.name(&program.value), types.name(program.folded()));
    let stores = plan.fold.is_some() && plan.spread.is_some();
    let (out, stored) = (
        address(words::OUT, format!("{folded} *__restrict out")),
        address(words::STORED, format!("{value} *__restrict stored")),
    );
    match program.task {
        Task::Each => {}
        Task::Map => all.extend([out]),
        Task::Reduce(_) => all.extend([
            out,
            stored,
            number(words::RUN, "run"),
            number(words::CUTS, "cuts"),
            number(words::PIECE, "piece"),
            number(words::PIECES, "pieces"),
            number(words::TEAM, "team"),
        ]),
        task => {
            all.extend([out, address(words::TOTALS, "u64 *totals".into())]);
            all.extend((stores || task == Task::Filter).then_some(stored));
            all.extend((task == Task::Filter).then(|| address(words::KEPT, "u64 *kept".into())));
        }
    }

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
                all.extend([address(*word, format!("{before}{} *{after}w{word}", types.name(to)))]);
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
