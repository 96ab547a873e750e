//! From one file to all the files that it is made of: its bases, and Hydra's defaults list.

mod choices;
mod defaults;
mod entry;
pub(crate) mod files;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

pub(super) use self::choices::Choices;
use crate::error::{Problem, ProblemKind};
use crate::format::Reader;
use crate::merge::{Context, expand};
use crate::origin::Origin;
use crate::schema::{Schema, TextType};
use crate::value::Value;

const BASE_KEYS: [&str; 2] = ["_base_", "_BASE_"];
const DEFAULTS: &str = "defaults";
pub(super) const HYDRA: &str = "hydra";
/// How a JSON file tells an editor where its JSON Schema is.
const EDITOR_SCHEMA: &str = "$schema";
/// The most files in one load. Nested defaults lists could otherwise double at each level.
const MOST_FILES: usize = 10_000;

/// Whether this entry, at the top of a file, is for the loader rather than the config.
pub(crate) fn is_directive(schema: &'static Schema, key: &str, value: &Value) -> bool {
    let section = schema.section();
    section.is_none_or(|it| it.field(key).is_none())
        && match key {
            DEFAULTS => value.as_list().is_some(),
            HYDRA => value.as_map().is_some(),
            EDITOR_SCHEMA => section.is_some_and(|it| it.extra().is_none()),
            _ => BASE_KEYS.contains(&key),
        }
}

/// A file or a text, parsed.
pub(crate) struct Document {
    pub value: Value,
    pub source: Origin,
}

/// One document's own settings, and where in the config they go.
#[derive(Clone)]
pub(super) struct Sheet {
    pub package: Vec<String>,
    pub value: Value,
    /// The same for each time that one base is included.
    id: usize,
}

/// Where a document stands in a tree of configs.
#[derive(Clone)]
struct Place {
    /// The folder of the tree's primary file.
    root: PathBuf,
    /// The folder below it that holds the document, as `server/db`.
    group: String,
    package: Vec<String>,
}

pub(super) struct Composer<'a> {
    schema: &'static Schema,
    pub context: &'a Context,
    pub choices: Choices,
    /// What was wrong with the documents, short of being unreadable.
    pub problems: Vec<Problem>,
    /// The files being read, each included by the one before: as named, and in full.
    chain: Vec<(PathBuf, PathBuf)>,
    bases: HashMap<(PathBuf, Vec<String>), Vec<Sheet>>,
    /// For each group and package in the tree at hand: its option, and where it is listed.
    groups: HashMap<(String, Vec<String>), (PathBuf, Origin)>,
    documents: usize,
    /// How many files deep the document at hand is included.
    depth: usize,
    /// The folders of the primary files that have a defaults list.
    pub roots: Vec<PathBuf>,
}

impl<'a> Composer<'a> {
    pub fn new(schema: &'static Schema, context: &'a Context, choices: Choices) -> Self {
        Self {
            schema,
            context,
            choices,
            problems: Vec::new(),
            chain: Vec::new(),
            bases: HashMap::new(),
            groups: HashMap::new(),
            documents: 0,
            depth: 0,
            roots: Vec::new(),
        }
    }

    pub fn reader(&mut self) -> Reader<'_> {
        Reader {
            limits: &self.context.limits,
            lenient: self.context.lenient,
            problems: &mut self.problems,
        }
    }

    /// The sheets of a document that the user named, lowest first.
    pub fn compose(&mut self, document: Document) -> Result<Vec<Sheet>, Problem> {
        let package =
            entry::header(&document.source)?.map(|it| entry::place_package(&[], &it, "", ""));
        let place = Place {
            root: folder_of(&document.source).to_owned(),
            group: String::new(),
            package: package.unwrap_or_default(),
        };
        self.groups.clear();
        self.chain = Vec::from_iter(document.source.file().map(link));
        self.expand(document, &place)
    }

    fn expand(&mut self, mut document: Document, place: &Place) -> Result<Vec<Sheet>, Problem> {
        // Only the root's own fields can claim a directive's key.
        let schema = if place.package.is_empty() {
            self.schema
        } else {
            &Schema::Any
        };
        let mut take = |key: &str| {
            document
                .value
                .child(key)
                .filter(|value| is_directive(schema, key, value))?;
            document.value.as_map_mut()?.shift_remove(key)
        };
        let (bases, defaults) = (BASE_KEYS.map(&mut take), take(DEFAULTS));
        take(EDITOR_SCHEMA);
        self.documents += 1;
        let own = Sheet {
            package: place.package.clone(),
            value: document.value,
            id: self.documents,
        };
        // Later files come first, as they may choose the groups of earlier ones.
        let mut parts = vec![self.defaults(defaults.as_ref(), own, place)?];
        let named = bases.iter().flatten().filter(|it| !it.is_null());
        let paths: Vec<_> = named
            .flat_map(|it| it.as_list().unwrap_or(std::slice::from_ref(it)))
            .collect();
        for path in paths.into_iter().rev() {
            parts.push(self.base(path, &document.source, place)?);
        }
        Ok(without_middle_repeats(
            parts.into_iter().rev().flatten().collect(),
        ))
    }

    fn base(
        &mut self,
        written: &Value,
        named_by: &Origin,
        place: &Place,
    ) -> Result<Vec<Sheet>, Problem> {
        let invalid =
            |message: &str| Problem::new(ProblemKind::InvalidValue, message).at(&written.origin);
        let text = written
            .as_str()
            .ok_or_else(|| invalid("a base must be a path, or a list of paths"))?;
        if text.contains("${") {
            let message = "references in the path of a base are not supported";
            return Err(Problem::new(ProblemKind::Unsupported, message).at(&written.origin));
        }
        let expanded = expand(
            TextType::Expanded,
            Path::new(text),
            None,
            &self.context.environment,
        );
        let path = folder_of(named_by).join(expanded.map_err(|reason| invalid(&reason))?);
        let key = (link(&path).1, place.package.clone());
        if let Some(sheets) = self.bases.get(&key) {
            return Ok(sheets.clone());
        }
        let sheets = self.include(&path, &written.origin, |document| {
            let is_in_group = !place.group.is_empty();
            let root = if is_in_group {
                &place.root
            } else {
                folder_of(&document.source)
            };
            Ok(Place {
                root: root.to_owned(),
                ..place.clone()
            })
        })?;
        self.bases.insert(key, sheets.clone());
        Ok(sheets)
    }

    /// Reads and expands the file at `path`, which was asked for at `wanted`.
    fn include(
        &mut self,
        path: &Path,
        wanted: &Origin,
        place: impl FnOnce(&Document) -> Result<Place, Problem>,
    ) -> Result<Vec<Sheet>, Problem> {
        let (named, full) = link(path);
        if let Some(start) = self.chain.iter().position(|(_, other)| *other == full) {
            let links = self.chain[start..]
                .iter()
                .map(|(named, _)| named)
                .chain([&named]);
            let links: Vec<_> = links.map(|it| it.display().to_string()).collect();
            let message = format!(
                "files include each other in a cycle: {}",
                links.join(" -> ")
            );
            return Err(Problem::new(ProblemKind::Reference, message).at(wanted));
        }
        let limit = self.context.limits.bases;
        if self.depth >= limit || self.documents >= MOST_FILES {
            let message = match self.depth >= limit {
                true => format!("the chain of bases is longer than the limit of {limit}"),
                false => format!("the config is made of more files than the limit of {MOST_FILES}"),
            };
            return Err(Problem::new(ProblemKind::Limit, message).at(wanted));
        }
        let located = |problem: Problem| {
            if problem.origin().is_some() {
                problem
            } else {
                problem.at(wanted)
            }
        };
        let document = files::read(path, None, &mut self.reader()).map_err(located)?;
        let place = place(&document)?;
        self.chain.push((named, full));
        self.depth += 1;
        let sheets = self.expand(document, &place);
        self.depth -= 1;
        self.chain.pop();
        sheets
    }
}

fn folder_of(source: &Origin) -> &Path {
    source
        .file()
        .and_then(Path::parent)
        .unwrap_or(Path::new(""))
}

fn link(path: &Path) -> (PathBuf, PathBuf) {
    (
        path.to_owned(),
        path.canonicalize().unwrap_or_else(|_| path.to_owned()),
    )
}

/// Keeps a base's first inclusion, which later ones build on, and its last, which
/// wins. Those between change nothing, and stacked diamonds would double them.
fn without_middle_repeats(sheets: Vec<Sheet>) -> Vec<Sheet> {
    let last: HashMap<_, _> = sheets
        .iter()
        .enumerate()
        .map(|(at, sheet)| (sheet.id, at))
        .collect();
    let mut seen = HashSet::new();
    let kept = sheets
        .into_iter()
        .enumerate()
        .filter(|(at, sheet)| seen.insert(sheet.id) || last[&sheet.id] == *at);
    kept.map(|(_, sheet)| sheet).collect()
}
