//! From one file to all the files that it is made of: its bases, and Hydra's defaults list.

mod cache;
mod choices;
mod defaults;
mod entry;
pub(crate) mod files;
#[cfg(feature = "python")]
pub(super) mod scripts;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use hyperconf_core::error::{Problem, ProblemKind};
use hyperconf_core::format::{BASE_KEYS, Format, Reader};
use hyperconf_core::merge::{Context, LayerKind, expand};
use hyperconf_core::origin::Origin;
use hyperconf_core::schema::{Schema, TextType};
use hyperconf_core::value::Value;

pub(super) use self::cache::{Cache, Name};
pub(super) use self::choices::Choices;
use super::hydra::HYDRA;

const DEFAULTS: &str = "defaults";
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
#[derive(Clone)]
pub(crate) struct Parsed {
    pub value: Value,
    pub source: Origin,
    /// For a Python file, whose bases are already in its value: the variables that served to compute others.
    pub helpers: Option<HashSet<String>>,
}

/// One document's own settings, and where in the config they go.
#[derive(Clone)]
pub(super) struct Fragment {
    pub package: Vec<String>,
    pub value: Value,
    pub kind: LayerKind,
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
    /// The files being read, each included by the one before.
    chain: Vec<PathBuf>,
    bases: HashMap<(PathBuf, Vec<String>), Vec<Fragment>>,
    /// For each group and package in the tree at hand: its option, and where it is listed.
    groups: HashMap<(String, Vec<String>), (PathBuf, Origin)>,
    documents: usize,
    /// How many files deep the document at hand is included.
    depth: usize,
    /// The folders of the primary files that have a defaults list.
    pub roots: Vec<PathBuf>,
    pub cache: Option<Cache>,
    #[cfg(feature = "python")]
    pub access: scripts::Access,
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
            cache: None,
            #[cfg(feature = "python")]
            access: scripts::Access::default(),
        }
    }

    pub fn reader(&mut self) -> Reader<'_> {
        Reader {
            limits: &self.context.limits,
            lenient: self.context.lenient,
            problems: &mut self.problems,
        }
    }

    pub fn read(&mut self, path: &Path, format: Option<Format>) -> Result<Parsed, Problem> {
        let (source, format) = files::open(path, format, &self.context.limits)?;
        self.parse(source, format)
    }

    pub fn parse(&mut self, source: Origin, format: Option<Format>) -> Result<Parsed, Problem> {
        #[cfg(feature = "python")]
        if format == Some(Format::Python) {
            return scripts::read(
                source,
                &self.access.clone(),
                self.context,
                &mut self.reader(),
            );
        }
        files::parse(source, format, &mut self.reader())
    }

    /// A document's own settings, with nothing more to include.
    pub fn fragment(&mut self, document: Parsed, package: Vec<String>) -> Fragment {
        #[cfg(feature = "python")]
        let document = {
            let keys = Vec::from_iter(
                package
                    .iter()
                    .cloned()
                    .map(hyperconf_core::key::Segment::Key),
            );
            scripts::without_helpers(
                document,
                self.schema.at(&keys).unwrap_or(&Schema::Any),
                self.context,
            )
        };
        self.documents += 1;
        let kind = if document.helpers.is_some() {
            LayerKind::PythonFile
        } else {
            LayerKind::File
        };
        Fragment {
            package,
            value: document.value,
            kind,
            id: self.documents,
        }
    }

    /// The fragments of a document that the user named, lowest first.
    pub fn compose(&mut self, document: Parsed) -> Result<Vec<Fragment>, Problem> {
        if document.helpers.is_some() {
            return Ok(vec![self.fragment(document, Vec::new())]);
        }
        let package =
            entry::header(&document.source)?.map(|it| entry::place_package(&[], &it, "", ""));
        let place = Place {
            root: folder_of(&document.source).to_owned(),
            group: String::new(),
            package: package.unwrap_or_default(),
        };
        self.groups.clear();
        self.chain = Vec::from_iter(document.source.file().map(Path::to_owned));
        self.expand(document, &place)
    }

    fn expand(&mut self, mut document: Parsed, place: &Place) -> Result<Vec<Fragment>, Problem> {
        if document.helpers.is_some() {
            return Ok(vec![self.fragment(document, place.package.clone())]);
        }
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
            document.value.as_map_mut()?.remove(key)
        };
        let (bases, defaults) = (BASE_KEYS.map(&mut take), take(DEFAULTS));
        take(EDITOR_SCHEMA);
        let source = document.source.clone();
        let own = self.fragment(document, place.package.clone());
        if defaults.is_none() && bases.iter().all(Option::is_none) && !self.choices.may_append() {
            return Ok(vec![own]);
        }
        // Later files come first, as they may choose the groups of earlier ones.
        let mut parts = vec![self.defaults(defaults.as_ref(), own, place)?];
        let named = bases.iter().flatten().filter(|it| !it.is_null());
        let paths: Vec<_> = named
            .flat_map(|it| it.as_list().unwrap_or(std::slice::from_ref(it)))
            .collect();
        for path in paths.into_iter().rev() {
            parts.push(self.base(path, &source, place)?);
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
    ) -> Result<Vec<Fragment>, Problem> {
        let invalid = |message: &str| Problem::invalid(message).at(&written.origin);
        let text = written
            .as_str()
            .ok_or_else(|| invalid("a base must be a path, or a list of paths"))?;
        if text.contains("${") {
            let message = "references in the path of a base are not supported";
            return Err(Problem::unsupported(message).at(&written.origin));
        }
        let path = base_path(text, named_by, self.context).map_err(|it| it.at(&written.origin))?;
        let key = (real(&path), place.package.clone());
        if let Some(fragments) = self.bases.get(&key) {
            return Ok(fragments.clone());
        }
        let fragments = self.include(&path, &written.origin, |document| {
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
        self.bases.insert(key, fragments.clone());
        Ok(fragments)
    }

    /// Reads and expands the file at `path`, which was asked for at `wanted`.
    fn include(
        &mut self,
        path: &Path,
        wanted: &Origin,
        place: impl FnOnce(&Parsed) -> Result<Place, Problem>,
    ) -> Result<Vec<Fragment>, Problem> {
        check_chain(&self.chain, path, self.depth, self.context).map_err(|it| it.at(wanted))?;
        if self.documents >= MOST_FILES {
            let message =
                format!("the config is made of more files than the limit of {MOST_FILES}");
            return Err(Problem::limit(message).at(wanted));
        }
        let located = |problem: Problem| {
            if problem.origin().is_some() {
                problem
            } else {
                problem.at(wanted)
            }
        };
        let document = self
            .cached(|| Name::Included(path.to_owned()), |it| it.read(path, None))
            .map_err(located)?;
        let place = place(&document)?;
        self.chain.push(path.to_owned());
        self.depth += 1;
        let fragments = self.expand(document, &place);
        self.depth -= 1;
        self.chain.pop();
        fragments
    }
}

fn base_path(written: &str, named_by: &Origin, context: &Context) -> Result<PathBuf, Problem> {
    let expanded = expand(
        TextType::Expanded,
        Path::new(written),
        None,
        &context.environment,
    );
    Ok(folder_of(named_by).join(expanded.map_err(|reason| Problem::invalid(reason))?))
}

/// Checks that the last of `chain`, which is `depth` files deep, may include `next`.
fn check_chain(
    chain: &[PathBuf],
    next: &Path,
    depth: usize,
    context: &Context,
) -> Result<(), Problem> {
    // Finding a real path is slow, and a cycle comes back to the same name.
    let is_next = |path: &PathBuf| path.file_name() == next.file_name() && real(path) == real(next);
    if let Some(start) = chain.iter().position(is_next) {
        let links = Vec::from_iter(
            chain[start..]
                .iter()
                .map(PathBuf::as_path)
                .chain([next])
                .map(|path| path.display().to_string()),
        );
        return Err(Problem::new(
            ProblemKind::Reference,
            format!(
                "files include each other in a cycle: {}",
                links.join(" -> ")
            ),
        ));
    }
    match context.limits.bases {
        limit if depth >= limit => Err(Problem::limit(format!(
            "the chain of bases is longer than the limit of {limit}"
        ))),
        _ => Ok(()),
    }
}

fn folder_of(source: &Origin) -> &Path {
    source
        .file()
        .and_then(Path::parent)
        .unwrap_or(Path::new(""))
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Keeps a base's first inclusion, which later ones build on, and its last, which
/// wins. Those between change nothing, and stacked diamonds would double them.
fn without_middle_repeats(fragments: Vec<Fragment>) -> Vec<Fragment> {
    let last: HashMap<_, _> = fragments
        .iter()
        .enumerate()
        .map(|(at, fragment)| (fragment.id, at))
        .collect();
    let mut seen = HashSet::new();
    let kept = fragments
        .into_iter()
        .enumerate()
        .filter(|(at, fragment)| seen.insert(fragment.id) || last[&fragment.id] == *at);
    kept.map(|(_, fragment)| fragment).collect()
}
