//! Prints the public items in the files of rustdoc's JSON that it is given, each once.

use std::collections::BTreeSet;

/// The compiler's own traits, and methods that the line of their trait implies.
const NOISE: [&str; 7] = [
    "marker::Freeze",
    "marker::UnsafeUnpin",
    "marker::StructuralPartialEq",
    "::fmt(",
    "::clone(",
    "::eq(",
    "::hash<",
];

fn main() -> Result<(), public_api::Error> {
    let mut lines = BTreeSet::new();
    for file in std::env::args().skip(1) {
        let api = public_api::Builder::from_rustdoc_json(file).omit_blanket_impls(true).build()?;
        lines.extend(api.items().map(ToString::to_string));
    }
    lines.retain(|line| !NOISE.iter().any(|noise| line.contains(noise)));
    lines.iter().for_each(|line| println!("{line}"));
    Ok(())
}
