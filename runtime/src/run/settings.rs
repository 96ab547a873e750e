//! The configs that produced a run's results, and how they differ from one another.

use std::path::{Path, PathBuf};

use hyperconf_core::schema::VERSION;
use hyperconf_core::{Problem, Result, Trail, Value, ValueExt};
use indexmap::{IndexMap, IndexSet};

use super::provenance::inputs::Inputs;
use super::store::author::Author;
use super::store::metrics::Summary;
use super::store::snapshot::{STATE_BEFORE, has_same_settings};
use super::store::state::State;
use super::store::stored::{self, SNAPSHOTS, Stored};
use super::store::{evolution, folder, older, records};
use crate::load::{Reference, references_in_text, with_templates};

/// What a listing keeps of one stored config.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub file: PathBuf,
    /// As it was saved.
    pub config: Value,
    /// The run's folder, as it was then and as it is now.
    folders: Vec<String>,
    references: Vec<Reference>,
    pub author: Option<Author>,
    pub inputs: Inputs,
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
            references: references_in_text(&stored.text),
            author: Author::of_record(record),
            inputs: Inputs::of_record(record),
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

    /// The same settings, with the references in the place of the texts that come from the time or from the `varying` keys.
    pub fn with_templates(&self, varying: &[Vec<String>]) -> Self {
        Self {
            config: with_templates(self.config.clone(), &self.references, varying),
            ..self.clone()
        }
    }

    /// The config as a type would read it that has gone through these `types`, the newest last.
    pub(super) fn upgraded(&self, types: &[&Value]) -> Value {
        let mut config = self.config.clone();
        types
            .iter()
            .for_each(|description| evolution::upgrade(description, &mut config));
        config
    }

    /// The part of that which can change a result, with each input as its digest.
    pub(super) fn lasting(&self, types: &[&Value]) -> Value {
        let mut config = self.inputs.in_place_of_paths(self.config.clone());
        types
            .iter()
            .for_each(|description| evolution::upgrade(description, &mut config));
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
        starts.append(&mut older::starts_by_time(dir, summary, &present)?);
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

/// How the run ended under the settings of the snapshot `last`, if a later start with other settings has logged nothing.
pub(super) fn state_under(last: &Stored, dir: &Path) -> Result<Option<State>> {
    for (number, _) in folder::by_number(&dir.join(SNAPSHOTS), "")?
        .into_iter()
        .filter(|(number, _)| *number > last.number)
    {
        if let Some(later) = Stored::read(dir, number)
            .ok()
            .filter(|later| !has_same_settings(last, later))
        {
            return Ok(State::named(&later.record[STATE_BEFORE]));
        }
    }
    Ok(None)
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
