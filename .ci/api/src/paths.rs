//! The paths by which users name items. Rustdoc tells where an item is defined, which may be a
//! private module, and picks among re-exports by their order in the source.

use rustdoc_types::{Crate, Id, ItemEnum, ItemKind};
use std::collections::{BTreeMap, BTreeSet};

/// Stands for an item that users cannot name, such as the supertrait that seals a trait.
pub const PRIVATE: &str = "{private}";
/// What the names of this project's crates start with.
const OURS: &str = "oneapi_rs";

#[derive(Default)]
pub struct Paths {
    /// The main public path of an item, by each of its paths, that of its definition included.
    main: BTreeMap<String, String>,
    modules: BTreeSet<String>,
    /// One line for each public path that is not its item's main one.
    pub aliases: Vec<String>,
}

impl Paths {
    /// Learns the items of one crate. An item's main path is its shortest outside the prelude.
    pub fn add(&mut self, docs: &Crate) {
        let mut found = BTreeMap::new();
        walk(docs, docs.root, docs.paths[&docs.root].path.join("::"), &mut found);
        for (id, mut paths) in found {
            paths.sort_by_key(|path| {
                (path.contains("::prelude"), path.matches("::").count(), path.clone())
            });
            let (main, summary) = (paths[0].clone(), &docs.paths[&id]);
            let kind = summary.kind;
            if kind == ItemKind::Module {
                self.modules.insert(main.clone());
            }
            self.aliases.extend(
                paths[1..].iter().map(|alias| format!("pub use {alias} = {main} ({kind:?})")),
            );
            self.main.entry(summary.path.join("::")).or_insert(main.clone());
            self.main.extend(paths.into_iter().map(|path| (path, main.clone())));
        }
    }

    /// `line` with each of this project's paths replaced by the main one, or by [`PRIVATE`].
    pub fn rewrite(&self, mut line: &str) -> String {
        let mut rewritten = String::new();
        while let Some(start) = line.find(OURS) {
            let (before, rest) = line.split_at(start);
            let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
            let path = rest[..end.unwrap_or(rest.len())].trim_end_matches(':');
            rewritten += before;
            rewritten += &self.public(path).unwrap_or_else(|| PRIVATE.to_owned());
            line = &rest[path.len()..];
        }
        rewritten + line
    }

    /// `path` is that of an item, or of a member such as a method or a variant's field.
    fn public(&self, path: &str) -> Option<String> {
        if let Some(main) = self.main.get(path) {
            return Some(main.clone());
        }
        let (owner, member) = path.rsplit_once("::")?;
        let owner = self.public(owner).filter(|owner| !self.modules.contains(owner))?;
        Some(format!("{owner}::{member}"))
    }
}

/// Notes that `path` names the item `id`, and does so for all that is in it if it is a module.
fn walk(docs: &Crate, id: Id, path: String, found: &mut BTreeMap<Id, Vec<String>>) {
    if let Some(ItemEnum::Module(module)) = docs.index.get(&id).map(|item| &item.inner) {
        for child in module.items.iter().filter_map(|id| docs.index.get(id)) {
            let (id, name) = match &child.inner {
                ItemEnum::Use(import) => {
                    assert!(!import.is_glob, "{path} re-exports a glob; name its items");
                    (import.id, Some(&import.name))
                }
                _ => (Some(child.id), child.name.as_ref()),
            };
            if let Some((id, name)) = id.zip(name) {
                walk(docs, id, format!("{path}::{name}"), found);
            }
        }
    }
    found.entry(id).or_default().push(path);
}
