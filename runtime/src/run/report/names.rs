//! What a name in a rule or after `--sort` stands for.

use hyperconf_core::{KeyPath, Problem, ProblemExt, ProblemKind, Value, ValueExt, key, suggest};
use indexmap::IndexSet;

use super::notes;
use super::rows::{self, Member, Row};
use crate::run::settings;

#[derive(Clone, PartialEq)]
pub(super) enum Name {
    Setting(Vec<String>),
    Metric(String),
    State,
    Dir,
    Program,
    /// Its code, its inputs or its parent.
    Note(&'static str),
}

impl Name {
    /// Its value for one run of a `row`, under one of that run's configs.
    pub fn value(
        &self,
        row: &Row<'_>,
        member: &Member<'_>,
        config: Option<&Value>,
    ) -> Option<Value> {
        Some(match self {
            Self::Setting(keys) => settings::as_setting(config?.follow(keys).ok()?),
            Self::Metric(name) => row.metric(name)?.into(),
            Self::State => member.run.state().to_string().into(),
            Self::Dir => member.run.dir().display().to_string().into(),
            Self::Program => row.program.clone()?.into(),
            Self::Note(kind) => row.note(kind).into(),
        })
    }

    /// What it is, and the keys that say so.
    fn qualified(&self) -> (&'static str, Vec<String>) {
        let (kind, start, rest) = match self {
            Self::Setting(keys) => ("the setting", "params", keys.clone()),
            Self::Metric(name) => ("the metric", "metrics", vec![name.clone()]),
            Self::State => ("the run's state", "run", vec!["state".into()]),
            Self::Dir => ("the run's folder", "run", vec!["dir".into()]),
            Self::Program => ("the run's program", "run", vec!["program".into()]),
            Self::Note(kind) => ("what the run's record has", "run", vec![(*kind).into()]),
        };
        (kind, [vec![start.to_owned()], rest].concat())
    }
}

/// The names that some runs have.
pub(super) struct Names<'a> {
    configs: Vec<Value>,
    metrics: IndexSet<&'a str>,
    /// With no run, no name can be checked.
    is_empty: bool,
}

impl<'a> Names<'a> {
    pub fn of(rows: &[Row<'a>]) -> Self {
        let members = rows.iter().flat_map(|row| &row.members);
        Self {
            configs: members.flat_map(|member| member.configs.clone()).collect(),
            metrics: rows::metric_names(rows),
            is_empty: rows.is_empty(),
        }
    }

    pub fn find_text(&self, text: &str) -> Result<Name, Problem> {
        self.find(&keys_of(text))
    }

    pub fn find(&self, keys: &[String]) -> Result<Name, Problem> {
        let written = KeyPath::default().join(keys);
        match &self.meanings(keys)[..] {
            [only] => Ok(only.clone()),
            [] if self.is_empty => Ok(Name::Setting(keys.to_vec())),
            [] => Err(self.unknown("a metric or a setting", &keys.join("."))),
            several => {
                let ways = several
                    .iter()
                    .map(|name| format!("`{}` for {}", self.spell(name), name.qualified().0));
                let problem = Problem::invalid(format!("`{written}` has more than one meaning"));
                Err(problem.with_help(format!("write {}", Vec::from_iter(ways).join(", or "))))
            }
        }
    }

    /// For `--mean-over`, where only a setting, the program or the parent has a meaning.
    pub fn setting(&self, text: &str) -> Result<Name, Problem> {
        let is_setting = |name: &Name| {
            matches!(
                name,
                Name::Setting(_) | Name::Program | Name::Note(notes::PARENT)
            )
        };
        let found = self.meanings(&keys_of(text)).into_iter().find(is_setting);
        found
            .or(self.is_empty.then_some(Name::Program))
            .ok_or_else(|| self.unknown("the setting", text))
    }

    fn meanings(&self, keys: &[String]) -> Vec<Name> {
        let own = own_name(keys).filter(|name| matches!(name, Name::State | Name::Dir));
        let found = [
            self.as_setting(keys),
            self.as_metric(keys),
            own,
            self.as_qualified(keys),
        ];
        found.into_iter().flatten().collect()
    }

    fn as_setting(&self, keys: &[String]) -> Option<Name> {
        let has_it = |config: &Value| {
            keys.iter()
                .try_fold(config, |value, key| value.child(key))
                .is_some()
        };
        (!keys.is_empty() && self.configs.iter().any(has_it)).then(|| Name::Setting(keys.to_vec()))
    }

    fn as_metric(&self, keys: &[String]) -> Option<Name> {
        Some(keys.join("."))
            .filter(|name| self.metrics.contains(name.as_str()))
            .map(Name::Metric)
    }

    /// `run.` can stand before any of these, for a config that has a key `params` or `metrics`.
    fn as_qualified(&self, keys: &[String]) -> Option<Name> {
        let (first, rest) = keys.split_first()?;
        match first.as_str() {
            "params" => self.as_setting(rest),
            "metrics" => self.as_metric(rest),
            "run" => own_name(rest).or_else(|| self.as_qualified(rest)),
            _ => None,
        }
    }

    /// The shortest way to write `name` that can mean nothing else.
    fn spell(&self, name: &Name) -> KeyPath {
        let mut keys = name.qualified().1;
        while self.meanings(&keys).len() > 1 {
            keys.insert(0, "run".to_owned());
        }
        KeyPath::default().join(&keys)
    }

    fn unknown(&self, kind: &str, name: &str) -> Problem {
        let settings = self
            .configs
            .last()
            .map(settings::flatten)
            .unwrap_or_default();
        let known = Vec::from_iter(
            settings
                .keys()
                .map(String::as_str)
                .chain(self.metrics.iter().copied()),
        );
        let problem = Problem::new(
            ProblemKind::UnknownKey,
            format!("no run has {kind} `{name}`"),
        );
        // In a rule, `val/loss` is a division.
        let is_cut = |metric: &&&str| {
            metric
                .strip_prefix(name)
                .is_some_and(|rest| rest.starts_with(['/', '-', ' ', '@']))
        };
        let quoting = self
            .metrics
            .iter()
            .find(is_cut)
            .map(|metric| format!("in a rule, write `[{metric:?}]`"));
        problem.maybe_help(quoting.or_else(|| suggest::did_you_mean(name, &known)))
    }
}

fn own_name(keys: &[String]) -> Option<Name> {
    match keys {
        [key] if key == "state" => Some(Name::State),
        [key] if key == "dir" => Some(Name::Dir),
        [key] if key == "program" => Some(Name::Program),
        [key] => notes::ALL
            .into_iter()
            .find(|kind| kind == key)
            .map(Name::Note),
        _ => None,
    }
}

/// A metric's name need not be a valid key.
fn keys_of(text: &str) -> Vec<String> {
    key::parse(text).unwrap_or_else(|| text.split('.').map(str::to_owned).collect())
}
