//! From one file to all the files that it is made of: its bases, and Hydra's defaults list.

mod cache;
mod paths;
#[cfg(feature = "python")]
pub(super) mod python;
mod section;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hyperconf_core::format::BASE_KEYS;
use hyperconf_core::merge::{Context, LayerKind};
use hyperconf_core::schema::Convention;
use hyperconf_core::{
    Format, Origin, OriginExt, Problem, ProblemExt, Reader, Schema, Value, ValueExt,
};

pub(super) use self::cache::{Cache, Name};
use self::paths::{base_path, check_chain, folder_of};
use super::stored;
use crate::files::{self, Parsed, Script, Storage, Use, real};
use crate::hydra::{self, Choices, DefaultsLists, Entry, Include, Place};

/// How a JSON file tells an editor where its JSON Schema is.
const EDITOR_SCHEMA: &str = "$schema";
/// The most files in one load. Nested defaults lists could otherwise double at each level.
const MOST_FILES: usize = 10_000;

/// Whether this entry, at the top of a file, is for the loader rather than the config.
pub(crate) fn is_directive(schema: &'static Schema, key: &str, value: &Value) -> bool {
    let section = schema.section();
    section.is_none_or(|it| it.field(key).is_none())
        && match key {
            EDITOR_SCHEMA => section.is_some_and(|it| it.extra().is_none()),
            // Serde would keep the key.
            _ if schema.convention() == Convention::Serde
                && section.is_some_and(|it| it.extra().is_some()) =>
            {
                false
            }
            _ => BASE_KEYS.contains(&key) || hydra::is_directive(key, value),
        }
}

/// One file's own settings, and where in the config they go.
#[derive(Clone)]
pub(super) struct Fragment {
    pub package: Vec<String>,
    pub value: Value,
    pub kind: LayerKind,
    pub script: Option<Arc<Script>>,
    /// Counts the files that were read. A base that is included twice has the same number both times.
    number: usize,
}

pub(super) struct Composer<'a> {
    schema: &'static Schema,
    pub context: &'a Context,
    pub storage: Arc<Storage>,
    pub lists: DefaultsLists,
    pub hydra: hydra::Settings,
    pub reader: Reader<'a>,
    /// The files being read, each included by the one before.
    chain: Vec<PathBuf>,
    /// The bases that have been read, by their real path and their package.
    bases: Vec<(PathBuf, Vec<String>, Vec<Fragment>)>,
    /// The files that the user has named so far, each with its package.
    primaries: Vec<(PathBuf, Vec<String>)>,
    /// For each file that is part of a section: the files that led to it.
    section_chains: Vec<(PathBuf, Vec<PathBuf>)>,
    files_read: usize,
    /// How many files deep the current one is included.
    depth: usize,
    /// Whether the files being read are for one section.
    is_section: bool,
    pub cache: Option<Cache>,
    #[cfg(feature = "python")]
    pub access: python::Access,
}

impl<'a> Composer<'a> {
    pub fn new(
        schema: &'static Schema,
        context: &'a Context,
        storage: Arc<Storage>,
        choices: Choices,
    ) -> Self {
        Self {
            schema,
            context,
            lists: DefaultsLists::new(Arc::clone(&storage), choices),
            storage,
            section_chains: Vec::new(),
            hydra: hydra::Settings {
                is_sweep: context.is_sweep,
                is_started: context.now.is_some() && !context.is_sweep,
                environment: context.environment.clone(),
                ..Default::default()
            },
            reader: Reader::new(&context.limits, context.lenient),
            chain: Vec::new(),
            bases: Vec::new(),
            primaries: Vec::new(),
            files_read: 0,
            depth: 0,
            is_section: false,
            cache: None,
            #[cfg(feature = "python")]
            access: python::Access::default(),
        }
    }

    pub fn read(&mut self, path: &Path, format: Option<Format>) -> Result<Parsed, Problem> {
        let (source, format) = self.storage.open(path, format)?;
        self.parse(source, format)
    }

    pub fn parse(&mut self, source: Origin, format: Option<Format>) -> Result<Parsed, Problem> {
        stored::check(&source, self.schema, &self.storage)?;
        #[cfg(feature = "python")]
        if format == Some(Format::Python) {
            return python::read(
                source,
                &self.access,
                &self.storage,
                self.context,
                &mut self.reader,
            );
        }
        files::parse(source, format, &mut self.reader)
    }

    /// A file's own settings, with nothing more to include.
    pub fn fragment(&mut self, file: Parsed, package: Vec<String>) -> Fragment {
        #[cfg(feature = "python")]
        let file = {
            let mut slips = Vec::new();
            let file = python::without_helpers(file, self.schema, &package, &mut slips);
            let is_lenient = self.context.lenient;
            self.reader.problems.extend(slips.into_iter().map(|slip| {
                if is_lenient {
                    slip.into_warning()
                } else {
                    slip
                }
            }));
            file
        };
        self.files_read += 1;
        Fragment {
            package,
            value: file.value,
            kind: if file.script.is_some() {
                LayerKind::PythonFile
            } else {
                LayerKind::File
            },
            script: file.script,
            number: self.files_read,
        }
    }

    /// The fragments of a file that the user named, lowest first.
    pub fn compose(&mut self, mut file: Parsed) -> Result<Vec<Fragment>, Problem> {
        if file.script.is_some() {
            return Ok(vec![self.fragment(file, Vec::new())]);
        }
        let place = Place::of_primary(&file.source, &self.lists.tree)?;
        self.lists.start_primary();
        if self
            .schema
            .section()
            .is_none_or(|it| it.field(hydra::HYDRA).is_none())
        {
            self.lists.take_search_path(&mut file.value, self.context)?;
        }
        let path = file.source.file().map(Path::to_owned);
        self.chain = Vec::from_iter(path.clone());
        let known = self.files_read;
        let mut fragments = self.expand(file, &place)?;
        // The bases that an earlier file has read are in its layers already.
        fragments.retain(|fragment| fragment.number > known);
        self.primaries
            .extend(path.map(|path| (path, place.package)));
        Ok(fragments)
    }

    fn expand(&mut self, mut file: Parsed, place: &Place) -> Result<Vec<Fragment>, Problem> {
        if file.script.is_some() {
            return Ok(vec![self.fragment(file, place.package.clone())]);
        }
        // A field can have a directive's name only at the top of the config.
        let schema = if place.package.is_empty() {
            self.schema
        } else {
            &Schema::Any
        };
        let mut take = |key: &str| {
            file.value
                .child(key)
                .filter(|it| is_directive(schema, key, it))?;
            file.value.take_key(key)
        };
        let mut bases = Vec::new();
        for named in BASE_KEYS.iter().filter_map(|key| take(key)) {
            match named.as_list() {
                Some(paths) => bases.extend_from_slice(paths),
                None if named.is_null() => {}
                None => bases.push(named),
            }
        }
        let list = take(hydra::DEFAULTS);
        take(EDITOR_SCHEMA);
        let source = file.source.clone();
        let own = self.fragment(file, place.package.clone());
        if list.is_none() && bases.is_empty() && !self.lists.may_append() {
            return Ok(vec![own]);
        }
        // Later files are read first, since they may choose the groups of earlier ones.
        let mut parts = self.defaults(list.as_ref(), &own, place)?;
        while let Some(path) = bases.pop() {
            parts.push(self.base(&path, &source, place)?);
        }
        parts.reverse();
        // A base that two files share counts at its first place, or it would undo what the first has changed.
        let (mut fragments, mut seen) = (parts.concat(), vec![false; self.files_read + 1]);
        fragments.retain(|fragment| !std::mem::replace(&mut seen[fragment.number], true));
        Ok(fragments)
    }

    /// The fragments of each file in a defaults list, from the last file to the first.
    fn defaults(
        &mut self,
        list: Option<&Value>,
        own: &Fragment,
        place: &Place,
    ) -> Result<Vec<Vec<Fragment>>, Problem> {
        let entries = self
            .lists
            .entries(list, place, self.depth == 0, &mut self.hydra)?;
        let (mut parts, mut waiting) = (Vec::new(), Vec::new());
        for entry in entries.iter().rev() {
            parts.push(match entry {
                Entry::Own => vec![own.clone()],
                Entry::Include(entry) if self.lists.waits(entry, place) => {
                    waiting.push((parts.len(), entry));
                    Vec::new()
                }
                Entry::Include(entry) => self.options(entry, place)?,
            });
        }
        // One may refer to another, which is most often above it.
        while let Some((position, entry)) = waiting.pop() {
            parts[position] = self.options(entry, place)?;
        }
        Ok(parts)
    }

    /// The files that one entry of a defaults list stands for, in order.
    fn options(&mut self, entry: &Include, place: &Place) -> Result<Vec<Fragment>, Problem> {
        let (mut chosen, mut parts) = (self.lists.choose(entry, place, self.context)?, Vec::new());
        while let Some(path) = chosen.files.pop() {
            let file = self.read_included(&path, &chosen.origin)?;
            let inner = entry.place_of(&path, &file.source, place)?;
            parts.insert(0, self.expand_included(file, &path, &inner)?);
            self.lists.record(entry, &chosen, &path, inner)?;
        }
        Ok(parts.concat())
    }

    fn base(
        &mut self,
        written: &Value,
        named_by: &Origin,
        place: &Place,
    ) -> Result<Vec<Fragment>, Problem> {
        let path = self.path_of(written, named_by)?;
        let (real, mut place) = (real(&path), place.clone());
        if let Some(known) = self
            .bases
            .iter()
            .find(|it| it.0 == real && it.1 == place.package)
        {
            return Ok(known.2.clone());
        }
        if self
            .primaries
            .iter()
            .any(|(file, package)| *package == place.package && self::real(file) == real)
        {
            return Ok(Vec::new());
        }
        // A group's option may build on the primary file, which has only chosen it. That is no cycle.
        let is_primary =
            !place.group.is_empty() && self.chain.first().is_some_and(|it| self::real(it) == real);
        if is_primary && place.package.is_empty() {
            return Ok(Vec::new());
        }
        let primary = is_primary.then(|| std::mem::take(&mut self.chain[0]));
        let file = self.read_included(&path, &written.origin)?;
        if place.group.is_empty() {
            place.root = folder_of(&file.source).to_owned();
        }
        let fragments = self.expand_included(file, &path, &place)?;
        if let Some(primary) = primary {
            self.chain[0] = primary;
        }
        self.bases.push((real, place.package, fragments.clone()));
        Ok(fragments)
    }

    fn path_of(&self, written: &Value, named_by: &Origin) -> Result<PathBuf, Problem> {
        written.origin.conceal_credentials();
        let path = match written.as_str() {
            None => Err(Problem::invalid(
                "a base must be a path, or a list of paths",
            )),
            Some(text) if text.contains("${") => Err(Problem::unsupported(
                "references in the path of a base are not supported",
            )),
            Some(text) => base_path(text, named_by, self.context),
        };
        path.map_err(|problem| problem.at(&written.origin))
    }

    /// Reads the file at `path`, which was asked for at `wanted`.
    fn read_included(&mut self, path: &Path, wanted: &Origin) -> Result<Parsed, Problem> {
        check_chain(&self.chain, path, self.depth, self.context).map_err(|it| it.at(wanted))?;
        if self.files_read >= MOST_FILES {
            let message =
                format!("the config is made of more files than the limit of {MOST_FILES}");
            return Err(Problem::limit(message).at(wanted));
        }
        self.storage.note(
            path,
            if self.is_section {
                Use::Section
            } else {
                Use::Base
            },
        );
        match self.cached(Name::Included(path.to_owned()), &|it| it.read(path, None)) {
            Err(problem) if problem.origin().is_none() => Err(problem.at(wanted)),
            outcome => outcome,
        }
    }

    fn expand_included(
        &mut self,
        file: Parsed,
        path: &Path,
        place: &Place,
    ) -> Result<Vec<Fragment>, Problem> {
        self.chain.push(path.to_owned());
        self.depth += 1;
        let fragments = self.expand(file, place);
        self.depth -= 1;
        self.chain.pop();
        fragments
    }
}
