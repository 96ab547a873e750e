//! The rows of a report: one for each run, or for each group of runs.

use hyperconf_core::Value;
use indexmap::{IndexMap, IndexSet};

use super::types::Types;
use crate::run::settings::{self, Flat};
use crate::run::store::author::Author;
use crate::run::summary::RunSummary;

/// A run, as the newest type would see it.
pub(super) struct Member<'a> {
    pub run: &'a RunSummary,
    /// Its folder, or its number in a sweep.
    pub name: String,
    /// Each config behind its results, oldest first.
    pub configs: Vec<Value>,
    /// The types that the last of them has gone through.
    pub types: Vec<&'a Value>,
}

/// One metric of a group.
#[derive(Clone, Copy)]
pub struct Mean {
    pub value: f64,
    /// The sample standard deviation, if there are two values or more.
    pub deviation: Option<f64>,
    /// How many runs have the metric.
    pub count: usize,
}

pub struct Row<'a> {
    /// It is never empty.
    pub(super) members: Vec<Member<'a>>,
    pub(super) state: String,
    /// The program that wrote it, if several have written the runs.
    pub program: Option<String>,
    /// Its parent, its inputs and its code, where those set it apart.
    pub notes: Vec<(&'static str, String)>,
    /// The settings that differ between the runs, by their dotted keys.
    pub params: Flat,
    pub changed: IndexMap<String, Vec<Value>>,
    /// For a group.
    pub means: Option<IndexMap<&'a str, Mean>>,
    /// The runs that a group leaves out, each with the later run that repeats it.
    pub repeats: Vec<[&'a RunSummary; 2]>,
}

impl<'a> Row<'a> {
    /// For a sweep's point. Its settings are the values of its axes, as they were typed.
    #[cfg(feature = "sweep")]
    pub(crate) fn of_point(
        run: &'a RunSummary,
        name: String,
        state: String,
        axes: Flat,
        changed: IndexMap<String, Vec<Value>>,
    ) -> Self {
        let members = vec![Member {
            run,
            name,
            configs: Vec::new(),
            types: Vec::new(),
        }];
        Self {
            members,
            state,
            program: None,
            notes: Vec::new(),
            params: axes,
            changed,
            means: None,
            repeats: Vec::new(),
        }
    }

    pub fn runs(&self) -> impl ExactSizeIterator<Item = &'a RunSummary> {
        self.members.iter().map(|member| member.run)
    }

    pub fn first(&self) -> &'a RunSummary {
        self.members[0].run
    }

    pub fn note(&self, kind: &str) -> Option<&str> {
        Some(&self.notes.iter().find(|(own, _)| *own == kind)?.1)
    }

    /// The step that its values are from, if one has been chosen and it is one run.
    pub fn step(&self) -> Option<u64> {
        self.first().step.filter(|_| self.means.is_none())
    }

    pub fn metric(&self, name: &str) -> Option<f64> {
        match &self.means {
            Some(means) => Some(means.get(name)?.value),
            None => self.first().metric(name),
        }
    }

    pub fn metrics(&self) -> Vec<(&'a str, f64)> {
        match &self.means {
            Some(means) => means
                .iter()
                .map(|(name, mean)| (*name, mean.value))
                .collect(),
            None => self.first().metrics().collect(),
        }
    }

    /// Every setting of its first run, and not only those that differ.
    pub fn settings(&self) -> Flat {
        self.members[0]
            .configs
            .last()
            .map(settings::flatten)
            .unwrap_or_default()
    }
}

/// The name of every metric that one of the `rows` has.
pub(crate) fn metric_names<'a>(rows: &[Row<'a>]) -> IndexSet<&'a str> {
    let runs = rows.iter().flat_map(Row::runs);
    runs.flat_map(RunSummary::metrics)
        .map(|(name, _)| name)
        .collect()
}

impl Mean {
    pub(crate) fn of(values: &[f64]) -> Self {
        let count = values.len();
        let value = values.iter().sum::<f64>() / count as f64;
        let squares: f64 = values.iter().map(|other| (other - value).powi(2)).sum();
        Self {
            value,
            deviation: (count > 1).then(|| (squares / (count - 1) as f64).sqrt()),
            count,
        }
    }
}

pub(super) fn of(runs: &[RunSummary]) -> Vec<Row<'_>> {
    let types = Types::of(runs.iter().flat_map(RunSummary::all_settings));
    let mut rows = Vec::from_iter(runs.iter().map(|run| row(run, &types)));
    name_programs(&mut rows);

    // For each key: its first value, and how many runs have that.
    let mut firsts = IndexMap::<String, (Value, usize)>::new();
    for (key, value) in rows.iter().flat_map(Row::settings) {
        let (first, count) = firsts.entry(key).or_insert((value.clone(), 0));
        *count += usize::from(*first == value);
    }
    let readable = runs.iter().filter(|run| run.settings().is_some()).count();
    for row in &mut rows {
        row.params = row.settings();
        row.params
            .retain(|key, _| firsts[key].1 < readable || row.changed.contains_key(key));
        let has_version =
            |key: &&String| settings::is_version(key) && !row.params.contains_key(*key);
        let unversioned = Vec::from_iter(
            firsts
                .keys()
                .filter(has_version)
                .filter(|key| firsts[*key].1 < readable),
        );
        if row.first().settings().is_some() {
            row.params
                .extend(unversioned.into_iter().map(|key| (key.clone(), 1.into())));
        }
        row.params.shrink_to_fit();
    }
    rows
}

fn row<'a>(run: &'a RunSummary, types: &Types<'a>) -> Row<'a> {
    let (mut configs, mut lasting) = (Vec::new(), Vec::new());
    for settings in run.all_settings() {
        let types = types.since(settings);
        configs.push(settings.upgraded(&types));
        lasting.push(settings.lasting(&types));
    }
    Row {
        members: vec![Member {
            run,
            name: run.dir().display().to_string(),
            configs,
            types: run
                .all_settings()
                .last()
                .map_or(Vec::new(), |last| types.since(last)),
        }],
        state: run.state().to_string(),
        program: None,
        notes: Vec::new(),
        params: Flat::new(),
        changed: settings::changes(lasting.into_iter()),
        means: None,
        repeats: Vec::new(),
    }
}

fn name_programs(rows: &mut [Row<'_>]) {
    fn author<'a>(row: &Row<'a>) -> Option<&'a Author> {
        row.first().all_settings().last()?.author.as_ref()
    }
    let mut distinct = Vec::<&Author>::new();
    for author in rows.iter().filter_map(author) {
        if !distinct.iter().any(|known| known.is(author)) {
            distinct.push(author);
        }
    }
    for row in rows.iter_mut().filter(|_| distinct.len() > 1) {
        let known = author(row).and_then(|own| distinct.iter().find(|known| known.is(own)));
        row.program = known.map(|known| known.name_among(distinct.iter().copied()));
    }
}
