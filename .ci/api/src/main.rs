//! Prints the public items in the files of rustdoc's JSON that it is given, each once.

mod paths;

use paths::{PRIVATE, Paths};
use std::collections::BTreeSet;
use std::error::Error;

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

fn main() -> Result<(), Box<dyn Error>> {
    let files: Vec<_> = std::env::args().skip(1).collect();
    let mut paths = Paths::default();
    for file in &files {
        paths.add(&serde_json::from_slice(&std::fs::read(file)?)?);
    }
    let mut lines = BTreeSet::from_iter(paths.aliases.clone());
    for file in &files {
        let api = public_api::Builder::from_rustdoc_json(file).omit_blanket_impls(true).build()?;
        lines.extend(api.items().map(|item| paths.rewrite(&item.to_string())));
    }
    lines.retain(|line| !NOISE.iter().any(|noise| line.contains(noise)) && !is_private_impl(line));
    lines.iter().for_each(|line| println!("{line}"));
    Ok(())
}

/// Whether `line` implements a trait, or is for a type, that users cannot name.
fn is_private_impl(line: &str) -> bool {
    let sides = line.split_once(" for ").filter(|_| line.starts_with("impl"));
    sides.is_some_and(|(left, right)| left.ends_with(PRIVATE) || right.starts_with(PRIVATE))
}
