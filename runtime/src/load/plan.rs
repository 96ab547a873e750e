//! All that a loader was told, and the reading of it into layers.

use std::ffi::OsString;

use hyperconf_core::error::{Error, Problem, Result};
use hyperconf_core::format::encoding;
use hyperconf_core::key::{self, Segment};
use hyperconf_core::limits::Limits;
use hyperconf_core::merge::{
    Action, Change, Context, Environment, History, Layer, LayerKind, References, Resolver,
};
use hyperconf_core::origin::{Medium, Origin};
use hyperconf_core::pipeline::Pipeline;
use hyperconf_core::rules::TextRule;
use hyperconf_core::schema::Schema;
use hyperconf_core::value::{Key, Value};

use super::arguments::{self, Assignment};
use super::compose::{Cache, Choices, Composer, Fragment, Name, is_directive};
use super::environment;
use super::hydra::{self, HYDRA};
use super::source::{Kind, Source, read_map};

#[derive(Clone, Default)]
pub(super) struct Plan {
    /// A preset, or the config being overridden. It stands in for the defaults.
    pub base: Option<Value>,
    pub is_override: bool,
    pub sources: Vec<Source>,
    pub prefixes: Vec<String>,
    /// Each with its number on the command line.
    pub arguments: Vec<(usize, OsString)>,
    pub takes_positional: bool,
    pub rules: Vec<String>,
    pub resolvers: Vec<(String, Resolver)>,
    pub environment: Environment,
    pub limits: Limits,
    pub lenient: bool,
    pub skips_bases: bool,
    pub skips_references: bool,
    pub is_verbatim: bool,
    pub cache: Option<Cache>,
    /// Takes the place of `hydra.run.dir`.
    pub run_dir: Option<Value>,
    /// Whole values under dotted keys, above all other layers.
    pub values: Vec<(String, Value)>,
    #[cfg(feature = "python")]
    pub packages: Vec<(String, std::path::PathBuf)>,
}

/// The layers so far.
struct Stack {
    schema: &'static Schema,
    /// Whether the `hydra` node is set aside.
    knows_hydra: bool,
    changes: Vec<Change>,
    run_dir: Option<Change>,
    /// About the settings of Hydra's that were set aside.
    problems: Vec<Problem>,
    /// That of the last layer. The defaults have 0.
    rank: usize,
}

impl Plan {
    pub fn context(&self) -> Context {
        Context {
            limits: self.limits,
            environment: self.environment.clone(),
            lenient: self.lenient,
            is_sweep: self.cache.is_some(),
            ..Context::default()
        }
    }

    pub fn read<'a>(
        mut self,
        schema: &'static Schema,
        context: &'a Context,
    ) -> Result<Pipeline<'a>> {
        let mut problems = Vec::new();
        let assignments = arguments::read(
            &self.arguments,
            schema,
            self.takes_positional,
            &mut problems,
        );
        let has_files = !self.sources.is_empty() && !self.skips_bases;
        let choices = if has_files {
            Choices::new(&assignments, &self.limits)
        } else {
            Choices::default()
        };
        let mut composer = Composer::new(schema, context, choices);
        composer.cache = self.cache.take();
        #[cfg(feature = "python")]
        {
            let access = &mut composer.access;
            access.packages = std::mem::take(&mut self.packages);
            (access.skips_bases, access.skips_variables) =
                (self.skips_bases, self.skips_references);
        }
        let mut stack = Stack {
            schema,
            knows_hydra: !self.skips_bases && is_directive(schema, HYDRA, &Value::default()),
            changes: Vec::new(),
            run_dir: None,
            problems: Vec::new(),
            rank: 0,
        };
        let mut unreadable = Vec::new();
        for (position, source) in std::mem::take(&mut self.sources).into_iter().enumerate() {
            if let Err(error) = self.read_source(source, position, &mut composer, &mut stack) {
                unreadable.extend(error.into_problems());
            }
        }
        problems.extend(context.errors_among(std::mem::take(&mut composer.problems)));
        if !unreadable.is_empty() {
            return Err(Error::new([unreadable, problems].concat()));
        }
        problems.extend(composer.choices.refuse_unused(&composer.roots));

        let variables_rank = (!self.is_override).then(|| stack.next_rank());
        for prefix in &self.prefixes {
            let rank = stack.next_rank();
            stack.changes.extend(environment::read(
                schema,
                prefix,
                rank,
                context,
                &mut problems,
            ));
        }
        let values = assignments
            .into_iter()
            .enumerate()
            .filter(|(index, _)| !composer.choices.has_taken(*index));
        stack.push_arguments(values.map(|(_, it)| it), LayerKind::Argument, context);
        problems.extend(context.errors_among(std::mem::take(&mut stack.problems)));

        stack.push_values(self.values);
        stack.run_dir = self
            .run_dir
            .map(|it| Change::set(it, Layer::new(0, LayerKind::Value)))
            .or(stack.run_dir);

        let parsed = self.rules.iter().map(|rule| TextRule::parse(rule));
        let rules = parsed
            .filter_map(|it| it.map_err(|problem| problems.push(problem)).ok())
            .collect();
        let references = (!self.skips_references
            && stack.changes.iter().any(Change::mentions_reference))
        .then(|| References::new(self.resolvers, stack.run_dir));
        let (base, changes) = (self.base, stack.changes);
        Ok(Pipeline {
            problems,
            rules,
            variables_rank,
            references,
            keeps_unset: self.skips_references,
            ..Pipeline::new(context, History { base, changes })
        })
    }

    fn read_source(
        &self,
        source: Source,
        position: usize,
        composer: &mut Composer<'_>,
        stack: &mut Stack,
    ) -> Result<()> {
        let context = composer.context;
        let adopt = |text, name| encoding::adopt(text, Medium::text(name), &self.limits);
        let name = || Name::Source(position);
        let document = match source.0 {
            Kind::Failed(error) => return Err(error),
            Kind::File(path, format) => composer.cached(name, |it| it.read(&path, format))?,
            Kind::Text(text, format) => {
                composer.cached(name, |it| it.parse(adopt(text, "text")?, Some(format)))?
            }
            Kind::StandardInput(format) => composer.cached(name, |it| {
                it.parse(
                    encoding::read(std::io::stdin().lock(), Medium::text("stdin"), &self.limits)?,
                    format,
                )
            })?,
            Kind::Overrides(text) if !arguments::is_joined(&text) => {
                read_map(adopt(text, "override")?, &mut composer.reader())?
            }
            Kind::Overrides(text) => {
                let assignments =
                    arguments::read_joined(&Origin::whole(Medium::text("override"), text))?;
                stack.push_arguments(assignments, LayerKind::OverrideString, context);
                return Ok(());
            }
            Kind::Value(value) => {
                stack.push(Vec::new(), value, LayerKind::Value, self.is_override);
                return Ok(());
            }
        };
        if self.skips_bases {
            let Fragment { value, kind, .. } = composer.fragment(document, Vec::new());
            let kind = if self.is_verbatim {
                LayerKind::Value
            } else {
                kind
            };
            stack.push(Vec::new(), value, kind, self.is_override);
            return Ok(());
        }
        for fragment in composer.compose(document)? {
            stack.push_fragment(fragment, self.is_override, context);
        }
        Ok(())
    }
}

impl Stack {
    fn next_rank(&mut self) -> usize {
        self.rank += 1;
        self.rank
    }

    /// Only a `strict` layer is held to the keys that exist.
    fn push(&mut self, package: Vec<String>, mut value: Value, kind: LayerKind, strict: bool) {
        if value.is_blank() && package.is_empty() {
            return;
        } else if value.is_blank() {
            value = Value::map(Default::default(), value.origin);
        }
        let layer = Layer::new(self.next_rank(), kind);
        let path = package
            .into_iter()
            .map(|key| Key::text(key, value.origin.clone()))
            .collect();
        self.changes.push(Change::new(
            path,
            Action::Set,
            value,
            if strict { layer.strict() } else { layer },
        ));
    }

    fn push_values(&mut self, values: Vec<(String, Value)>) {
        let layer = Layer::new(self.next_rank(), LayerKind::WholeConfig);
        for (key, value) in values {
            let path = key::scan(&key)
                .into_iter()
                .flat_map(|(path, _)| path)
                .map(|it| Key::of_segment(it, Origin::CODE));
            self.changes
                .push(Change::new(path.collect(), Action::Set, value, layer));
        }
    }

    fn push_fragment(
        &mut self,
        Fragment {
            package,
            mut value,
            kind,
            ..
        }: Fragment,
        strict: bool,
        context: &Context,
    ) {
        let path = match package.split_first() {
            Some((first, rest)) if self.knows_hydra && first == HYDRA => {
                return self.set_aside(rest, &value, context);
            }
            _ => package,
        };
        let has_node = self.knows_hydra
            && kind == LayerKind::File
            && path.is_empty()
            && value
                .child(HYDRA)
                .is_some_and(|it| is_directive(self.schema, HYDRA, it));
        if has_node && let Some(node) = value.as_map_mut().and_then(|it| it.remove(HYDRA)) {
            self.set_aside(&[], &node, context);
        }
        self.push(path, value, kind, strict);
    }

    /// `node` is at `path` below `hydra`.
    fn set_aside(&mut self, path: &[String], node: &Value, context: &Context) {
        self.problems.extend(hydra::refusals(path, node, context));
        if let Some(folder) = hydra::run_dir(path, node) {
            let layer = Layer::new(self.rank, LayerKind::File);
            self.run_dir = Some(Change::set(folder.clone(), layer));
        }
    }

    fn push_arguments(
        &mut self,
        assignments: impl IntoIterator<Item = Assignment>,
        kind: LayerKind,
        context: &Context,
    ) {
        let layer = Layer::new(self.next_rank(), kind);
        for mut assignment in assignments {
            let key = assignment.key.text();
            if !self.knows_hydra || hydra::part(key).is_none() {
                self.changes.push(assignment.into_change(layer));
            } else if assignment.path[1..] == ["run", "dir"].map(|key| Segment::Key(key.to_owned()))
            {
                assignment.path.clear();
                self.run_dir = Some(assignment.into_change(layer));
            } else if assignment.value.spelling() != Some(hydra::BASIC) || !key.contains('/') {
                self.problems
                    .push(hydra::refusal(key, &assignment.key, context));
            }
        }
    }
}
