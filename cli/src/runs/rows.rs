//! The rows of the report: one for each run, or for each group of runs.

use std::path::Path;

use hyperconf::run::{RunSummary, State};
use hyperconf::{Error, IndexMap, Result, Value};

pub struct Row<'a> {
    /// It is never empty.
    pub runs: Vec<&'a RunSummary>,
    /// The settings that differ between the runs, by their dotted keys.
    pub params: IndexMap<String, &'a Value>,
    pub metrics: IndexMap<&'a str, f64>,
    /// For a group: each metric's standard deviation, if it has two values or more.
    pub spread: Option<IndexMap<&'a str, f64>>,
}

impl<'a> Row<'a> {
    pub fn first(&self) -> &'a RunSummary {
        self.runs[0]
    }

    pub fn setting(&self, key: &str) -> Option<&'a Value> {
        self.params
            .get(key)
            .copied()
            .or_else(|| self.first().settings()?.get(key).ok())
    }
}

fn flatten<'a>(prefix: &str, value: &'a Value, flat: &mut IndexMap<String, &'a Value>) {
    for (key, part) in value
        .entries()
        .into_iter()
        .flatten()
        .filter(|(key, _)| *key != "_version_")
    {
        // A key with a dot is quoted, as in an argument.
        let key = if key.contains('.') {
            format!("{prefix}{key:?}")
        } else {
            format!("{prefix}{key}")
        };
        match part.entries() {
            Some(entries) if entries.len() > 0 => flatten(&(key + "."), part, flat),
            _ => drop(flat.insert(key, part)),
        }
    }
}

pub fn of(runs: &[RunSummary]) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    // For each key: its first value, and how many runs have that.
    let mut firsts = IndexMap::<String, (&Value, usize)>::new();
    for run in runs {
        let mut params = IndexMap::new();
        run.settings()
            .inspect(|settings| flatten("", settings, &mut params));
        for (key, &value) in &params {
            match firsts.get_mut(key) {
                Some((first, count)) => *count += usize::from(*first == value),
                None => drop(firsts.insert(key.clone(), (value, 1))),
            }
        }
        rows.push(Row {
            runs: vec![run],
            params,
            metrics: run.metrics().collect(),
            spread: None,
        });
    }
    let readable = runs.iter().filter(|it| it.settings().is_some()).count();
    rows.iter_mut()
        .for_each(|row| row.params.retain(|key, _| firsts[key].1 < readable));
    rows
}

/// One row for each group of finished runs that differ only in the settings `over`.
pub fn means<'a>(rows: Vec<Row<'a>>, over: &[String]) -> Result<Vec<Row<'a>>> {
    if let Some(key) = over
        .iter()
        .find(|key| !rows.is_empty() && rows.iter().all(|it| it.setting(key).is_none()))
    {
        return Err(Error::custom(format!("no run has the setting `{key}`")));
    }
    let is_under = |key: &str, section: &String| {
        key.strip_prefix(section)
            .is_some_and(|it| it.is_empty() || it.starts_with('.'))
    };
    let mut groups = IndexMap::<_, Row<'a>>::new();
    for mut row in rows
        .into_iter()
        .filter(|it| it.first().state() == State::Finished && it.first().settings().is_some())
    {
        // A path into the run's own folder differs in every run.
        let folder = row.first().dir().canonicalize().ok();
        let is_own_path = |value: &Value| {
            value
                .as_str()
                .zip(folder.as_ref())
                .is_some_and(|(text, folder)| Path::new(text).starts_with(folder))
        };
        row.params
            .retain(|key, value| !over.iter().any(|it| is_under(key, it)) && !is_own_path(value));
        let mut identity = Vec::from_iter(
            row.params
                .iter()
                .map(|(key, value)| format!("{key}={value}")),
        );
        identity.sort();
        let run = row.first();
        groups
            .entry(identity)
            .and_modify(|group| group.runs.push(run))
            .or_insert(row);
    }
    let mut rows = Vec::from_iter(groups.into_values());
    for row in &mut rows {
        let mut all = IndexMap::<_, Vec<f64>>::new();
        row.runs
            .iter()
            .flat_map(|it| it.metrics())
            .for_each(|(name, value)| all.entry(name).or_default().push(value));
        let spread = row.spread.insert(IndexMap::new());
        for (name, values) in all {
            let count = values.len() as f64;
            let mean = values.iter().sum::<f64>() / count;
            let squares: f64 = values.iter().map(|it| (it - mean).powi(2)).sum();
            spread.extend((values.len() > 1).then(|| (name, (squares / (count - 1.0)).sqrt())));
            row.metrics.insert(name, mean);
        }
    }
    Ok(rows)
}
