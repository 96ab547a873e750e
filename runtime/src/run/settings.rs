//! The configs that produced a run's results, and how they differ from one another.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hyperconf_core::schema::VERSION;
use hyperconf_core::{KeyPath, Problem, Result, Trail, Value, clock};
use indexmap::{IndexMap, IndexSet};

use super::author::Author;
use super::metrics::{self, Summary};
use super::snapshot::{SAME_AS, TIME};
use super::stored::{self, SNAPSHOTS, Stored};
use super::{evolution, folder, records};

/// What a listing keeps of one stored config.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub file: PathBuf,
    /// As it was saved.
    pub config: Value,
    /// The run's folder, as it was then and as it is now.
    folders: Vec<String>,
    pub author: Option<Author>,
    /// Its type's history, as [`evolution`] describes it. It is null in a record of version 1.
    pub description: Value,
    /// When it started. It sorts in the order of time.
    pub time: (String, u64),
}

impl Settings {
    pub fn new(stored: &Stored, dir: &Path) -> Result<Self> {
        let (record, now) = (&stored.record, dir.canonicalize().unwrap_or_default());
        let mut folders = Vec::from_iter(
            stored
                .run_dir()
                .into_iter()
                .chain(now.to_str())
                .map(str::to_owned),
        );
        folders.retain(|folder| stored.text.contains(folder.as_str()) && !folder.is_empty());
        let microseconds = record["timestamp"].as_f64().unwrap_or_default() * 1e6;
        Ok(Self {
            file: stored.file.clone(),
            config: stored.plain()?,
            folders,
            author: Author::of_record(record),
            description: record[evolution::KEY].clone(),
            time: (
                record["time"].as_str().unwrap_or_default().to_owned(),
                microseconds as u64,
            ),
        })
    }

    /// `config` with one name in the place of the run's own folder, which differs in every run.
    pub fn without_folder(&self, config: Value) -> Value {
        stored::without_folders(
            config,
            &Vec::from_iter(self.folders.iter().map(String::as_str)),
        )
    }

    /// The config as a type would read it that has gone through these `types`, the newest last.
    pub(super) fn upgraded(&self, types: &[&Value]) -> Value {
        let mut config = self.config.clone();
        types
            .iter()
            .for_each(|description| evolution::upgrade(description, &mut config));
        config
    }

    /// The part of that which can change a result.
    pub(super) fn lasting(&self, types: &[&Value]) -> Value {
        let mut config = self.upgraded(types);
        types
            .last()
            .inspect(|newest| evolution::remove_volatile(newest, &mut config));
        self.without_folder(config)
    }
}

/// The snapshots of the starts that have values in the run's history, or of all starts if it has none.
/// The problem says that one of them is gone.
pub(super) fn behind_results(
    dir: &Path,
    summary: &Summary,
) -> Result<(Vec<Stored>, Option<Problem>)> {
    let present = Vec::from_iter(
        folder::by_number(&dir.join(SNAPSHOTS), "")?
            .into_iter()
            .map(|(number, _)| number),
    );
    let mut starts = summary.starts();
    if starts.remove(&0) {
        starts.append(&mut starts_by_time(dir, summary, &present)?);
    } else if starts.is_empty() {
        starts.extend(&present);
    }
    let gone = starts.iter().find(|start| !present.contains(start)).map(|start| {
        let reason = format!("the snapshot {start} is gone, so the settings behind some of its metrics are not known");
        records::damaged(dir, &reason, "restore it; until then the run is in no mean, and never counts as done")
    });
    starts.retain(|start| present.contains(start));
    if starts.is_empty() {
        starts.insert(present.last().copied().unwrap_or(0));
    }
    let snapshots = starts.into_iter().map(|start| Stored::read(dir, start));
    Ok((snapshots.collect::<Result<_>>()?, gone))
}

/// The starts that may have logged the lines of version 1, which name none.
fn starts_by_time(dir: &Path, summary: &Summary, present: &[u64]) -> Result<BTreeSet<u64>> {
    if present.len() < 2 {
        return Ok(present.iter().copied().collect());
    }
    let mut older = present
        .iter()
        .map(|&number| Stored::read(dir, number))
        .collect::<Result<Vec<_>>>()?;
    older.retain(|snapshot| records::version(&snapshot.record) == 1);
    if older
        .windows(2)
        .all(|pair| has_same_settings(&pair[0], &pair[1]))
    {
        return Ok([older.last().map_or(1, |last| last.number)].into());
    }
    let began = |position: usize| older.get(position)?.record["time"].as_str();
    let mut starts = BTreeSet::new();
    metrics::each_line(dir, summary.bytes, None, &mut |line| {
        if line.start == 0 && summary.keeps(&line) {
            // A snapshot's time is in whole seconds. In the second of a resume, both starts count.
            let time =
                clock::format(Duration::from_secs(line.time as u64), TIME).unwrap_or_default();
            for (position, snapshot) in older.iter().enumerate() {
                let has_begun =
                    position == 0 || began(position).is_none_or(|began| began <= &*time);
                if has_begun && began(position + 1).is_none_or(|ended| &*time <= ended) {
                    starts.insert(snapshot.number);
                }
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok(starts)
}

/// Whether the program that wrote them has found no difference that could change a result.
pub(super) fn has_same_settings(earlier: &Stored, later: &Stored) -> bool {
    let fingerprints = [earlier, later].map(|snapshot| snapshot.record["fingerprint"].as_str());
    later.record[SAME_AS]
        .as_u64()
        .is_some_and(|first| first <= earlier.number)
        || (fingerprints[0].is_some() && fingerprints[0] == fingerprints[1])
}

/// The settings of a config, by their dotted keys.
pub(super) type Flat = IndexMap<String, Value>;

pub(super) fn flatten(config: &Value) -> Flat {
    fn add(section: &Value, at: &Trail<'_>, flat: &mut Flat) {
        for (key, value) in section.pairs() {
            let at = at.key(key.as_str());
            // A struct with no version has version 1.
            if (value.pairs().is_empty() || value.tag().is_some())
                && !(key.is(VERSION) && *value == 1)
            {
                flat.insert(at.path().to_string(), as_setting(value));
            }
            add(value, &at, flat);
        }
    }
    let mut flat = Flat::new();
    add(config, &Trail::ROOT, &mut flat);
    flat
}

/// A tag is a setting too. That of a section stands for it, and any other is spelled with its value.
pub(super) fn as_setting(value: &Value) -> Value {
    match value.tag() {
        Some(tag) if value.is_map() => tag.into(),
        _ if !value.is_map() && value.any(&|part| part.tag().is_some()) => value.to_string().into(),
        _ => value.clone(),
    }
}

/// Each key that differs between these configs, with its values in order. Null stands for a key that one lacks.
pub(super) fn changes(
    configs: impl ExactSizeIterator<Item = Value>,
) -> IndexMap<String, Vec<Value>> {
    if configs.len() < 2 {
        return IndexMap::new();
    }
    let configs = Vec::from_iter(configs.map(|config| flatten(&config)));
    let mut changes = IndexMap::new();
    for key in IndexSet::<&String>::from_iter(configs.iter().flat_map(Flat::keys)) {
        let mut values = Vec::from_iter(configs.iter().map(|config| config.get(key)));
        values.dedup();
        if values.len() > 1 {
            let absent = Value::from(is_version(key).then_some(1));
            changes.insert(
                key.clone(),
                values
                    .iter()
                    .map(|value| value.unwrap_or(&absent).clone())
                    .collect(),
            );
        }
    }
    changes
}

pub(super) fn is_version(key: &str) -> bool {
    key.rsplit('.').next() == Some(VERSION)
}

/// Whether the dotted `key` is `section`, or is inside it.
pub(crate) fn is_within(key: &str, section: &KeyPath) -> bool {
    hyperconf_core::key::parse(key).is_some_and(|keys| keys.starts_with(&section.keys()))
}
