//! The modules of each crate import only from below.
//!
//! The floors are read from the tables of `docs/architecture.md`, so that page stays true.
//! Paths are followed as text, without type checking, and modules named `tests` are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The segments of a path, from the root of its crate.
type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    /// Every path in its `use` items and its code.
    paths: Vec<Segments>,
    /// What each name that it imports stands for.
    imports: BTreeMap<String, Segments>,
}

#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    fn read(name: &str) -> Self {
        let mut read = Self::default();
        read.add_folder(&Path::new("..").join(name).join("src"), &[]);
        read
    }

    fn add_folder(&mut self, folder: &Path, parent: &[String]) {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let module = match path.file_stem().unwrap().to_str().unwrap() {
                "tests" => continue,
                "lib" | "mod" => parent.to_vec(),
                name => child(parent, name),
            };
            if path.is_dir() {
                self.add_folder(&path, &module);
            } else if path.extension().is_some_and(|it| it == "rs") {
                self.add(&module, &std::fs::read_to_string(path).unwrap());
            }
        }
    }

    fn add(&mut self, module: &[String], source: &str) {
        self.scan(module, source.parse().unwrap());
    }

    fn scan(&mut self, module: &[String], code: TokenStream) {
        self.0.entry(module.to_vec()).or_default();
        let tokens = Vec::from_iter(code);
        let mut rest = &tokens[..];
        while let [first, tail @ ..] = rest {
            rest = match (first, tail) {
                (word, [name, TokenTree::Group(body), after @ ..]) if is(word, "mod") => {
                    if !is(name, "tests") {
                        self.scan(&child(module, &name.to_string()), body.stream());
                    }
                    after
                }
                // A `$crate` path belongs to the code that calls the macro.
                (dollar, [_, after @ ..]) if is(dollar, "$") => after,
                (word, _) if is(word, "use") => self.path(module, module.to_vec(), tail, true),
                (TokenTree::Ident(_), _) if after_colons(tail).is_some() => {
                    self.path(module, module.to_vec(), rest, false)
                }
                (TokenTree::Group(group), _) => {
                    self.scan(module, group.stream());
                    tail
                }
                _ => tail,
            };
        }
    }

    /// Records the path or `use` tree that continues `path`, and returns the tokens after it.
    fn path<'t>(
        &mut self,
        module: &[String],
        mut path: Segments,
        tokens: &'t [TokenTree],
        is_use: bool,
    ) -> &'t [TokenTree] {
        let mut rest = tokens;
        match tokens {
            [TokenTree::Group(list), after @ ..] if list.delimiter() == Delimiter::Brace => {
                for item in Vec::from_iter(list.stream()).split(|it| is(it, ",")) {
                    if !item.is_empty() {
                        self.path(module, path.clone(), item, is_use);
                    }
                }
                return after;
            }
            [word, after @ ..] if matches!(word, TokenTree::Ident(_)) || is(word, "*") => {
                match word.to_string().as_str() {
                    "crate" => path.clear(),
                    "super" => path.truncate(path.len() - 1),
                    "self" => {}
                    name => path.push(name.to_owned()),
                }
                match after_colons(after) {
                    Some(next) => return self.path(module, path, next, is_use),
                    None => rest = after,
                }
            }
            _ => {}
        }
        let name = match rest {
            [word, alias, ..] if is(word, "as") => Some(alias.to_string()),
            _ => path.last().cloned(),
        };
        let module = self.0.get_mut(module).unwrap();
        if is_use && let Some(name) = name {
            module.imports.insert(name, path.clone());
        }
        module.paths.push(path);
        rest
    }

    /// The sibling of `user`, or of one of its parents, that `path` leads into. There is
    /// none if it names what one of those parents defines, or another crate.
    fn sibling(&self, user: &[String], path: &[String]) -> Option<Segments> {
        let shared = user.iter().zip(path).take_while(|(a, b)| a == b).count();
        let (parent, name) = (&path[..shared], path.get(shared)?);
        assert_ne!(name, "*", "{user:?} hides its imports behind a `*`");
        if self.0.contains_key(&path[..=shared]) {
            return (shared < user.len()).then(|| child(parent, name));
        }
        let original = self.0[parent].imports.get(name)?;
        // `use quote::quote` names another crate, and must not be followed round and round.
        if original.starts_with(&path[..=shared]) {
            return None;
        }
        self.sibling(user, &[original, &path[shared + 1..]].concat())
    }

    /// Each pair of siblings of which the first imports the second, and the first place where it does.
    fn edges(&self) -> BTreeMap<(String, String), String> {
        let mut edges = BTreeMap::new();
        for (user, module) in &self.0 {
            for path in &module.paths {
                if let Some(to) = self.sibling(user, path) {
                    let place = format!("{} names {}", user.join("::"), path.join("::"));
                    let edge = (user[..to.len()].join("::"), to.join("::"));
                    edges.entry(edge).or_insert(place);
                }
            }
        }
        edges
    }

    /// A line for each import that is part of a cycle.
    fn cycles(&self) -> Vec<String> {
        let edges = self.edges();
        let mut mistakes = Vec::new();
        for ((from, to), place) in &edges {
            let mut reached = BTreeSet::new();
            let mut pending = vec![to];
            while let Some(next) = pending.pop() {
                if reached.insert(next) {
                    pending.extend(edges.keys().filter(|it| it.0 == *next).map(|it| &it.1));
                }
            }
            if reached.contains(from) {
                mistakes.push(format!("{from} and {to} are in a cycle: {place}"));
            }
        }
        mistakes
    }

    /// A line for each way in which the code contradicts a Markdown table of its floors.
    fn against(&self, table: &str) -> Vec<String> {
        let mut floors = BTreeMap::new();
        for (floor, row) in table.lines().filter(|it| it.starts_with('|')).enumerate() {
            let first_column = row.split('|').nth(1).unwrap();
            for name in first_column.split('`').skip(1).step_by(2) {
                floors.insert(name, floor);
            }
        }
        let mut mistakes = Vec::new();
        let listed: BTreeSet<_> = floors.keys().copied().collect();
        let present = self.0.keys().filter_map(|it| Some(it.first()?.as_str()));
        for name in listed.symmetric_difference(&present.collect()) {
            mistakes.push(format!("{name} is in only one of the table and the code"));
        }
        for ((from, to), place) in self.edges() {
            if let (Some(own), Some(other)) = (floors.get(&*from), floors.get(&*to))
                && other >= own
            {
                mistakes.push(format!("{to} is not below {from}: {place}"));
            }
        }
        mistakes
    }

    /// The modules that name a variant of `EnumLayout`.
    fn layout_readers(&self) -> Vec<String> {
        let is_variant = |pair: &[String]| pair[0] == "EnumLayout";
        let mut readers = Vec::new();
        for (name, module) in &self.0 {
            if module.paths.iter().any(|it| it.windows(2).any(is_variant)) {
                readers.push(name.join("::"));
            }
        }
        readers
    }
}

fn child(parent: &[String], name: &str) -> Segments {
    [parent, &[name.to_owned()]].concat()
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// The tokens after a leading `::`.
fn after_colons(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [a, b, rest @ ..] if is(a, ":") && is(b, ":") => Some(rest),
        _ => None,
    }
}

#[test]
fn modules_import_only_from_earlier_rows_of_the_architecture_page() {
    let page = include_str!("../../docs/architecture.md");
    let mut mistakes = BTreeMap::new();
    for name in ["core", "python", "runtime"] {
        let (_, section) = page.split_once(&format!("### `{name}`")).unwrap();
        let table = section.split("\n#").next().unwrap();
        mistakes.insert(name, Crate::read(name).against(table));
    }
    assert!(mistakes.values().all(Vec::is_empty), "{mistakes:#?}");
}

#[test]
fn no_siblings_import_each_other_in_a_cycle() {
    let crates = ["core", "python", "runtime", "macros"];
    let cycles = BTreeMap::from(crates.map(|name| (name, Crate::read(name).cycles())));
    assert!(cycles.values().all(Vec::is_empty), "{cycles:#?}");
}

#[test]
fn the_layouts_of_enums_are_interpreted_in_one_place() {
    assert_eq!(Crate::read("core").layout_readers(), ["schema::layout"]);
    // The registry describes an enum of its own, and so names one layout.
    let mut in_runtime = Crate::read("runtime").layout_readers();
    in_runtime.retain(|module| module != "data::registry");
    assert!(in_runtime.is_empty(), "{in_runtime:#?}");
}

#[test]
fn made_up_mistakes_are_found() {
    let made_up = |low: &str, first: &str| {
        let mut made_up = Crate::default();
        let source = format!(
            "pub use high::High as Top; pub struct Shared;
             mod low {{ {low} }}
             mod high {{
                 use crate::{{Shared, low::{{self, Low}}}};
                 pub use self::second::High;
                 struct Own;
                 mod first {{ {first} }}
                 mod second {{ use super::{{Own, first::First}}; }}
             }}"
        );
        made_up.add(&[], &source);
        made_up
    };
    let table = "| Module |\n|---|\n| `low` | uses no `high` |\n| `high` |";

    let low = "use crate::Shared; // crate::high\n mod tests { use crate::Top; }";
    let sound = made_up(low, "fn f(_: super::Own) { Layout::training() }");
    assert!(sound.cycles().is_empty() && sound.against(table).is_empty());
    assert!(sound.layout_readers().is_empty());
    assert_eq!(
        sound.against("| `low`, `high` |"),
        ["low is not below high: high names low"]
    );
    assert_eq!(
        sound.against("| `gone` |\n| `high` |"),
        ["gone", "low"].map(|it| format!("{it} is in only one of the table and the code"))
    );

    let upward = made_up("fn f() { g(crate::Top::new()) }", "");
    assert_eq!(
        upward.against(table),
        ["high is not below low: low names Top::new"]
    );
    assert_eq!(upward.cycles().len(), 2);

    let nested = made_up(
        "const L: EnumLayout = EnumLayout::OneOf;",
        "use super::High;",
    );
    assert!(nested.against(table).is_empty());
    assert_eq!(
        nested.cycles()[0],
        "high::first and high::second are in a cycle: high::first names high::High"
    );
    assert_eq!(nested.layout_readers(), ["low"]);
}
