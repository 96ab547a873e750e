//! All that a loader was told, and the reading of it into layers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use hyperconf_core::format::encoding;
use hyperconf_core::merge::{
    Change, Context, Environment, History, LayerKind, Merger, Purpose, References, Resolver,
};
use hyperconf_core::pipeline::Pipeline;
use hyperconf_core::rules::TextRule;
use hyperconf_core::schema::Convention;
use hyperconf_core::{
    Error, ErrorExt, Limits, Medium, Origin, OriginExt, Problem, Result, Schema, Value,
};

use super::compose::{Cache, Composer, Fragment, Name};
use super::environment;
use super::scripts::ScriptLayer;
use super::source::{Kind, Source, read_map};
use super::stack::{Stack, includer};
use super::stored::{Followed, StoredConfig, Surroundings};
use crate::arguments::{self, Assignment};
use crate::files::{Mount, Storage};
use crate::hydra::{self, Choices, DefaultsLists, HYDRA};

/// Finds problems in the merged layers.
pub(super) type Check = Arc<dyn Fn(&Value) -> Vec<Problem> + Send + Sync>;

#[derive(Clone, Default)]
pub(super) struct Plan {
    /// A preset, or the config being overridden. It stands in for the defaults.
    pub base: Option<Value>,
    pub is_override: bool,
    pub sources: Vec<Source>,
    pub prefixes: Vec<String>,
    /// Each with its number on the command line.
    pub arguments: Vec<(usize, OsString)>,
    /// Those that have been read already, and what was wrong with their words.
    pub assignments: Vec<Assignment>,
    pub mistakes: Vec<Problem>,
    /// What clap has parsed, below the files and above them.
    pub defaults: Vec<Assignment>,
    pub variables: Vec<Assignment>,
    pub check: Option<Check>,
    pub takes_positional: bool,
    pub rules: Vec<String>,
    pub resolvers: Vec<(String, Resolver)>,
    pub environment: Environment,
    pub limits: Limits,
    pub lenient: bool,
    pub skips_bases: bool,
    pub skips_references: bool,
    pub is_raw: bool,
    /// Whether an untyped `???` stays as text.
    pub keeps_unset: bool,
    /// Whether what cannot be resolved is left as it was written.
    pub is_partial: bool,
    pub schemes: Vec<(String, Mount)>,
    /// Set if many loads share it.
    pub storage: Option<Arc<Storage>>,
    /// Whether it is a build's check, which leaves some values for the launch.
    pub is_build: bool,
    pub cache: Option<Cache>,
    pub is_sweep: bool,
    /// The folder of the run, or of the sweep's point.
    pub run_dir: Option<PathBuf>,
    /// The time at which the run or the sweep started.
    pub now: Option<Duration>,
    pub purpose: Purpose,
    /// Whether a field's `env` is left unread.
    pub skips_variables: bool,
    #[cfg(feature = "python")]
    pub writes_full_paths: bool,
    pub packages: Vec<(String, PathBuf)>,
    /// More folders with Hydra's groups.
    pub config_dirs: Vec<PathBuf>,
    /// A primary file that was named in a tree, and the top folder of that tree.
    pub tree_root: Option<(PathBuf, PathBuf)>,
}

/// The layers whose values were made from other values before this load.
pub(super) struct Derived {
    #[cfg_attr(not(feature = "run"), expect(dead_code))]
    pub followed: Vec<Followed>,
    pub scripts: Vec<ScriptLayer>,
    check: Option<Check>,
}

impl Derived {
    pub fn check(&self, schema: &'static Schema, merged: &Value) -> Result<()> {
        Error::check(
            self.scripts
                .iter()
                .flat_map(|script| script.problems(schema, merged))
                .chain(self.check.iter().flat_map(|check| check(merged)))
                .collect(),
        )
    }
}

impl Plan {
    pub fn storage(&self) -> Arc<Storage> {
        self.storage
            .clone()
            .unwrap_or_else(|| Arc::new(self.new_storage()))
    }

    pub fn new_storage(&self) -> Storage {
        Storage::new(&self.schemes, self.limits, &self.environment)
    }

    pub fn context(&self) -> Context {
        Context {
            limits: self.limits,
            environment: self.environment.clone(),
            lenient: self.lenient,
            is_sweep: self.is_sweep,
            now: self.now,
            purpose: self.purpose,
            conventions: Some(&hydra::Conventions),
            ..Context::default()
        }
    }

    pub fn read<'a>(
        mut self,
        schema: &'static Schema,
        context: &'a Context,
    ) -> Result<(Pipeline<'a>, Derived)> {
        let mut problems = std::mem::take(&mut self.mistakes);
        let mut assignments = self.take_assignments(schema, &mut problems);
        let mut stack = self.stack(schema, context, &assignments);
        // A preset takes the place of all defaults.
        if self.base.is_none() {
            stack.push_defaults(&self.defaults);
        }
        let mut unreadable = Vec::new();
        for (position, source) in self.sources.iter().enumerate() {
            if let Err(error) = self.read_source(source, position, &mut stack) {
                unreadable.append(&mut error.into_problems());
            }
        }
        problems
            .append(&mut context.errors_among(std::mem::take(&mut stack.composer.reader.problems)));
        if !unreadable.is_empty() {
            return Err(Error::new([unreadable, problems].concat()));
        }
        problems.append(&mut stack.composer.lists.finish());

        let variables_rank =
            (!self.is_override && !self.skips_variables).then(|| stack.next_rank());
        if !self.variables.is_empty() {
            stack.push_arguments(&self.variables, LayerKind::Environment);
        }
        for prefix in &self.prefixes {
            let rank = stack.next_rank();
            stack.changes.append(&mut environment::read(
                schema,
                prefix,
                rank,
                context,
                &mut problems,
            ));
        }
        let choices = Vec::from_iter(
            stack
                .composer
                .lists
                .choices
                .taken()
                .into_iter()
                .map(|index| assignments.remove(index)),
        );
        stack.push_arguments(&assignments, LayerKind::Argument);

        let hydra = std::mem::take(&mut stack.composer.hydra);
        problems.append(&mut context.errors_among(hydra.problems(self.purpose)));

        let mut stored = Vec::new();
        for (value, position, rank) in stack.stored.into_iter().filter(|_| !self.skips_references) {
            let config = StoredConfig::read(value, &stack.composer.storage)?;
            stored.extend(config.has_references().then_some((config, position, rank)));
        }
        let has_includes = !self.skips_bases && stack.changes.iter().any(Change::mentions_include);
        // The files of sections are read during the merge, which must be ready for their references.
        let has_references = !self.skips_references
            && (has_includes
                || !stored.is_empty()
                || stack.changes.iter().any(Change::mentions_reference));
        if has_references {
            let job = hydra::Job {
                settings: hydra,
                primary: self
                    .sources
                    .iter()
                    .find_map(Source::path)
                    .map(Path::to_owned),
                point: self.run_dir.clone(),
                overrides: hydra::overrides(&[choices, assignments].concat(), schema),
                choices: std::mem::take(&mut stack.composer.lists.chosen),
            };
            // The last resolver of a name counts, so a program can replace this one.
            self.resolvers.insert(0, job.into_resolver());
            #[cfg(feature = "python")]
            self.resolvers.insert(0, hydra::eval(self.limits));
        }
        let values = stack.composer.reader.values;
        let new_merger = |includer| {
            let mut merger = Merger::new(context);
            merger.references = has_references.then(|| {
                let mut references = References::new(self.resolvers.clone());
                references.section_resolver = stack.knows_hydra.then_some(HYDRA);
                references
            });
            (merger.variables_rank, merger.values) = (variables_rank, values);
            merger.has_python_file = stack.has_python_file;
            merger.follows_serde = schema.convention() == Convention::Serde;
            merger.keeps_unset = self.keeps_unset || self.skips_references;
            (merger.is_partial, merger.includer) = (self.is_partial, includer);
            merger
        };
        let mut includer = has_includes.then(|| includer(stack.composer));
        let (base, changes) = (self.base, stack.changes);
        let (mut history, mut followed) = (History { base, changes }, Vec::new());
        if !stored.is_empty() {
            let mut trial = new_merger(includer);
            let merged = trial.try_out(schema, history.clone());
            includer = trial.includer;
            let around = Surroundings {
                schema,
                context,
                resolvers: &self.resolvers,
                folder: self.run_dir.as_deref(),
                merged: &merged,
            };
            for (config, position, rank) in stored.into_iter().rev() {
                let mut templates = Vec::new();
                followed.push(Followed::new(
                    config,
                    &around,
                    rank,
                    &mut templates,
                    &mut problems,
                ));
                history.changes.splice(position..position, templates);
            }
        }
        let mut pipeline = Pipeline::new(context, history);
        for rule in &self.rules {
            match TextRule::parse(rule) {
                Ok(rule) => pipeline.rules.push(rule),
                Err(problem) => problems.push(problem),
            }
        }
        pipeline.merger = new_merger(includer);
        pipeline.merger.problems = problems;
        pipeline.merger.unmarked_files = stack.unmarked_files;
        Ok((
            pipeline,
            Derived {
                followed,
                scripts: stack.scripts,
                check: self.check,
            },
        ))
    }

    /// Composes the files only to see their defaults lists. Groups may be left without an option.
    pub fn lists(mut self, schema: &'static Schema) -> DefaultsLists {
        let context = self.context();
        let assignments = self.take_assignments(schema, &mut Vec::new());
        let mut stack = self.stack(schema, &context, &assignments);
        stack.composer.lists.open_groups = Some(Vec::new());
        for (position, source) in self.sources.iter().enumerate() {
            // A pipe cannot be read twice. Any problem comes again in the load itself.
            if source
                .path()
                .is_some_and(|it| stack.composer.storage.can_peek(it))
            {
                let _ = self.read_source(source, position, &mut stack);
            }
        }
        stack.composer.lists
    }

    fn take_assignments(
        &mut self,
        schema: &'static Schema,
        problems: &mut Vec<Problem>,
    ) -> Vec<Assignment> {
        let mut assignments =
            arguments::read(&self.arguments, schema, self.takes_positional, problems);
        assignments.append(&mut self.assignments);
        assignments
    }

    fn stack<'a>(
        &mut self,
        schema: &'static Schema,
        context: &'a Context,
        arguments: &[Assignment],
    ) -> Stack<'a> {
        let can_choose_groups = !self.sources.is_empty() && !self.skips_bases;
        let choices = Choices::new(
            if can_choose_groups { arguments } else { &[] },
            schema,
            &self.limits,
        );
        let mut composer = Composer::new(schema, context, self.storage(), choices);
        composer.lists.open_groups = self.is_build.then(Vec::new);
        composer.lists.search_path = hydra::search_path_among(arguments, &self.limits);
        composer.lists.resolvers = (!self.skips_references).then(|| self.resolvers.clone());
        composer.lists.tree.packages.clone_from(&self.packages);
        composer
            .lists
            .tree
            .search_path
            .clone_from(&self.config_dirs);
        composer.lists.tree.root.clone_from(&self.tree_root);
        composer.cache = self.cache.take();
        #[cfg(feature = "python")]
        {
            composer.access.packages.clone_from(&self.packages);
            composer.access.writes_full_paths = self.writes_full_paths;
            composer.access.skips_bases = self.skips_bases;
            composer.access.skips_variables = self.skips_references;
        }
        Stack {
            schema,
            composer,
            knows_hydra: !self.skips_bases
                && schema.section().is_none_or(|it| it.field(HYDRA).is_none()),
            is_strict: self.is_override,
            has_python_file: false,
            evolves: schema.evolves(),
            is_saved: false,
            unmarked_files: Vec::new(),
            stored: Vec::new(),
            scripts: Vec::new(),
            changes: Vec::new(),
            rank: 0,
        }
    }

    fn read_source(&self, source: &Source, position: usize, stack: &mut Stack<'_>) -> Result<()> {
        stack.is_saved = matches!(source.0, Kind::Saved(_));
        let (composer, name) = (&mut stack.composer, Name::Source(position));
        let adopt = |text, medium| encoding::adopt(text, medium, &self.limits);
        let file = match &source.0 {
            Kind::Failed(error) => return Err(error.clone()),
            Kind::File(path, format) => composer.cached(name, &|it| it.read(path, *format))?,
            Kind::Optional(path) if composer.storage.is_missing(path) => return Ok(()),
            Kind::Optional(path) | Kind::Saved(path) => {
                composer.cached(name, &|it| it.read(path, None))?
            }
            Kind::Text(medium, text, format) => composer.cached(name, &|it| {
                it.parse(adopt(text, medium.clone())?, Some(*format))
            })?,
            Kind::StandardInput(format) => composer.cached(name, &|it| {
                let text =
                    encoding::read(&mut std::io::stdin(), Medium::text("stdin"), &self.limits);
                it.parse(text?, *format)
            })?,
            Kind::Overrides(text) if !arguments::is_joined(text) => {
                read_map(adopt(text, Medium::overrides())?, &mut composer.reader)?
            }
            Kind::Overrides(text) => {
                let source = Origin::whole(Medium::overrides(), text.clone());
                stack.push_arguments(&arguments::read_joined(&source)?, LayerKind::OverrideString);
                return Ok(());
            }
            #[cfg(feature = "run")]
            Kind::Values(values) => {
                stack.push_values(values);
                return Ok(());
            }
            #[cfg(feature = "cli")]
            Kind::Preset(preset) => {
                let rank = stack.next_rank();
                stack
                    .changes
                    .append(&mut preset.changes(stack.schema, rank));
                return Ok(());
            }
            Kind::Value(value) => {
                stack.push(&[], value.clone(), LayerKind::Value);
                return Ok(());
            }
        };
        if self.skips_bases {
            let Fragment { value, kind, .. } = composer.fragment(file, Vec::new());
            stack.push(
                &[],
                value,
                if self.is_raw { LayerKind::Value } else { kind },
            );
            return Ok(());
        }
        let fragments = composer.compose(file)?;
        stack.push_fragments(fragments);
        Ok(())
    }
}
