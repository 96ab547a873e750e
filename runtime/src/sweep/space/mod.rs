//! A sweep's overrides and axes, as data that can be saved.

pub(super) mod axis;
mod cast;
pub(super) mod check;
pub(super) mod range;

use std::path::Path;

use hyperconf_core::format::inline;
use hyperconf_core::merge::Action;
use hyperconf_core::{
    Error, ErrorExt, KeyPath, Limits, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Reader,
    Result, Schema, Setting, Trail, Value, ValueExt, key,
};
use indexmap::IndexMap;

use self::axis::{AxisValues, Given, Scope};
use super::settings::SweepSettings;
use crate::Config;
use crate::arguments::{Assignment, FROM_SWEEP_FILE};
use crate::export::spell_argument;
use crate::load::{Layers, Loaded, Loader};
use crate::run::mask::{Mask, closed_keys};

/// An override, or an axis with all its values.
#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
pub(super) struct Override {
    /// Its number on the command line.
    pub number: usize,
    /// With its `+`, if it has one.
    pub key: String,
    pub action: Verb,
    pub kind: Kind,
    /// Each as the text of an argument.
    pub values: Vec<String>,
    /// Whether its values were masked for saving, since they hold a secret.
    #[config(default)]
    pub is_withheld: bool,
}

#[derive(Config, Clone, Copy, PartialEq)]
#[config(crate = crate, no_serde)]
pub(super) enum Verb {
    #[config(default)]
    Set,
    /// A flag that repeats an earlier one.
    Repeat,
    /// A value that clap has parsed. Its text is a list of that one value.
    Parsed,
    Append,
    Remove,
}

#[derive(Config, Clone, Copy, PartialEq)]
#[config(crate = crate, no_serde)]
pub(super) enum Kind {
    #[config(default)]
    Fixed,
    /// An axis that has each of the values. They are saved one by one, since a `glob` could later match others.
    Options,
    /// An axis whose one value is its range or its interval.
    Numbers,
}

impl Override {
    /// It is not yet known to be an axis.
    pub fn of(assignment: &Assignment) -> Self {
        let name = assignment.key.text();
        let typed = assignment.key.document().map_or("", |word| &word.text);
        let signs = &typed[..typed.len() - typed.trim_start_matches('+').len()];
        let text = match assignment.is_parsed {
            true => {
                let mut list = Value::from(vec![assignment.value.clone()]);
                list.reveal();
                spell_argument(&list)
            }
            false => assignment.value.spelling().unwrap_or_default().to_owned(),
        };
        Self {
            number: assignment.key.argument().unwrap_or(FROM_SWEEP_FILE),
            key: format!("{signs}{name}"),
            action: match assignment.action {
                Action::Remove => Verb::Remove,
                Action::Append => Verb::Append,
                _ if assignment.is_repeat => Verb::Repeat,
                _ if assignment.is_parsed => Verb::Parsed,
                _ => Verb::Set,
            },
            kind: Kind::Fixed,
            values: vec![text],
            is_withheld: false,
        }
    }

    pub fn name(&self) -> &str {
        self.key.trim_start_matches('+')
    }

    /// The problem with giving it to a saved sweep.
    pub fn refusal(&self, schema: &'static Schema) -> Problem {
        let shown = self
            .with(&Mask::closed(schema).value(self.name(), &self.values.join(",")))
            .text();
        Problem::invalid(format!("`{shown}` cannot change a saved sweep"))
            .with_help("only its secrets can be given again")
    }

    pub fn with(&self, value: &str) -> Assignment {
        let action = match self.action {
            Verb::Set | Verb::Repeat => Action::Set,
            Verb::Parsed => return self.parsed(value),
            Verb::Append => Action::Append,
            Verb::Remove => Action::Remove,
        };
        Assignment {
            is_repeat: self.action == Verb::Repeat,
            ..Assignment::new(self.number, &self.key, action, value)
        }
    }

    fn parsed(&self, text: &str) -> Assignment {
        let origin = Assignment::new(self.number, &self.key, Action::Set, text)
            .value
            .origin;
        let list = inline::value(
            text,
            &origin,
            &mut Reader::new(&Limits::default(), false),
            &Trail::ROOT,
        );
        // A secret that was withheld is no list.
        let value = list
            .ok()
            .and_then(|list| list.items().first().cloned())
            .unwrap_or_else(|| Value::text(text, origin));
        Assignment::parsed(KeyPath(key::scan(&self.key).unwrap_or_default().0), value)
    }
}

#[derive(Default)]
pub(super) struct Space {
    pub overrides: Vec<Override>,
    /// One for each override that is not fixed.
    pub axes: Vec<Axis>,
}

pub(super) struct Axis {
    pub key: String,
    pub values: AxisValues,
    pub origin: Origin,
}

impl Space {
    /// Finds the axes in a sweep's file and among the `given` overrides.
    pub fn read<T: Setting>(
        settings: &SweepSettings,
        given: &Layers,
        loader: &Loader<T>,
    ) -> Result<Self> {
        let (schema, limit) = (T::SCHEMA, loader.current_limits().points);
        let read = |key: &str, text: &str, origin: &Origin| {
            if let Some((document, _)) = origin.span() {
                document.conceal_after(&[schema.secret_keys(), closed_keys(schema)].concat());
            }
            let target = key::scan(key).and_then(|(path, _)| schema.at(&path));
            if target.is_some_and(Schema::is_secret) {
                // A secret is never split at its commas.
                return Ok(Given::Fixed(text.to_owned()));
            }
            let names = || match (loader.options(key)?, target.map(Schema::core)) {
                (options, Some(Schema::Enum(variants))) if options.is_empty() => {
                    Ok(variants.keys().into_iter().map(str::to_owned).collect())
                }
                (options, _) => Ok(options),
            };
            axis::parse(
                text,
                Scope {
                    names: &names,
                    seed: settings.seed,
                    limit,
                },
            )
            .map_err(|problem| problem.at(origin))
        };
        let (mut space, mut problems) = (Self::default(), given.mistakes.clone());
        // An argument replaces the file's axis for the same key.
        let is_replaced = |key: &str| {
            given
                .overrides
                .iter()
                .any(|other| other.action != Action::Remove && is_same_key(other.key.text(), key))
        };
        for (key, values) in settings.axes.iter().filter(|(key, _)| !is_replaced(key)) {
            let written = Override::of(&Assignment::new(
                FROM_SWEEP_FILE,
                key,
                Action::Set,
                values.as_str().unwrap_or_default(),
            ));
            let found = match (values.as_list(), values.as_str()) {
                _ if key::parse(written.name()).is_none() => Err(Problem::syntax(
                    format!("`{key}` is not a key"),
                    &values.origin,
                )),
                (Some(items), _) => Ok(Given::Swept(AxisValues::Listed(
                    items.iter().map(spell_argument).collect(),
                ))),
                (_, Some(text)) => read(written.name(), text, &values.origin),
                _ => Ok(Given::Fixed(spell_argument(values))),
            };
            problems.extend(
                found
                    .and_then(|found| space.add(written, found, &values.origin))
                    .err(),
            );
        }
        for assignment in &given.overrides {
            let (written, origin) = (Override::of(assignment), whole(&assignment.value.origin));
            if let Some(axis) = space
                .axes
                .iter()
                .find(|axis| is_same_key(&axis.key, written.name()))
            {
                let problem = Problem::new(
                    ProblemKind::DuplicateKey,
                    format!("`{}` is swept, and then set again", written.name()),
                );
                problems.push(problem.at(&origin).note_at("it is swept", &axis.origin));
            }
            let found = match assignment.value.unwritable_parts().pop() {
                Some(problem) => Err(problem.at(&origin)),
                None if assignment.is_parsed => Ok(Given::Fixed(written.values[0].clone())),
                None => read(written.name(), &written.values[0], &origin),
            };
            problems.extend(
                found
                    .and_then(|found| space.add(written, found, &origin))
                    .err(),
            );
        }
        Error::check(problems).map(|()| space)
    }

    pub fn of_saved(overrides: Vec<Override>) -> Result<Self, Problem> {
        let mut space = Self::default();
        for saved in overrides {
            let found = match saved.kind {
                Kind::Fixed => Given::Fixed(saved.values.concat()),
                Kind::Options => Given::Swept(AxisValues::Listed(saved.values.clone())),
                Kind::Numbers => axis::parse(
                    &saved.values.concat(),
                    Scope {
                        names: &|| Ok(Vec::new()),
                        seed: 0,
                        limit: 0,
                    },
                )?,
            };
            space.add(saved, found, &Origin::CODE)?;
        }
        Ok(space)
    }

    fn add(&mut self, mut written: Override, found: Given, origin: &Origin) -> Result<(), Problem> {
        match found {
            Given::Fixed(value) => (written.kind, written.values) = (Kind::Fixed, vec![value]),
            Given::Swept(values) if values.count() == Some(0) => {
                return Err(
                    Problem::invalid(format!("`{}` has no values", written.name())).at(origin),
                );
            }
            Given::Swept(values) => {
                (written.kind, written.values) = match &values {
                    AxisValues::Listed(options) => (Kind::Options, options.clone()),
                    _ => (Kind::Numbers, written.values),
                };
                self.axes.push(Axis {
                    key: written.name().to_owned(),
                    values,
                    origin: origin.clone(),
                });
            }
        }
        self.overrides.push(written);
        Ok(())
    }

    pub fn keys(&self) -> Vec<String> {
        self.axes.iter().map(|axis| axis.key.clone()).collect()
    }

    /// `loader` with the overrides of the point in `dir`. An axis with no value is left out.
    pub fn loader<T: Setting>(
        &self,
        values: &[Option<String>],
        loader: &Loader<T>,
        dir: Option<&Path>,
    ) -> Loader<T> {
        let mut values = values.iter();
        let assignment = |given: &Override| match given.kind {
            Kind::Fixed => Some(given.with(&given.values[0])),
            _ => Some(given.with(values.next()?.as_ref()?)),
        };
        let loader = loader
            .clone()
            .assignments(self.overrides.iter().filter_map(assignment).collect());
        dir.into_iter().fold(loader, Loader::run_dir)
    }

    /// The key and the value of each axis that gave this `outcome`, with its secrets masked.
    pub fn shown<T: Setting>(
        &self,
        values: &[Option<String>],
        outcome: &Result<Loaded<T>>,
    ) -> IndexMap<String, String> {
        let mask = outcome.as_ref().map_or_else(
            |_| Mask::closed(T::SCHEMA),
            |config| Mask::of(T::SCHEMA, &config.encode()),
        );
        let shown = |(axis, value): (&Axis, &Option<String>)| {
            Some((axis.key.clone(), mask.value(&axis.key, value.as_ref()?)))
        };
        self.axes.iter().zip(values).filter_map(shown).collect()
    }
}

pub(super) fn is_same_key(a: &str, b: &str) -> bool {
    let plain = |key: &str| key.trim_start_matches('+').replace('-', "_");
    plain(a) == plain(b)
}

/// All of the argument that `part` is in.
fn whole(part: &Origin) -> Origin {
    part.document().map_or(part.clone(), |argument| {
        Origin::whole(argument.medium.clone(), argument.text.clone())
    })
}
