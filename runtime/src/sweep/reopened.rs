//! A saved sweep, with what may be given to it again: its secrets, and the `removed` keys that the user lets go.

use std::collections::HashMap;

use hyperconf_core::{
    KeyPath, Origin, OriginExt, Problem, ProblemExt, Result, Schema, Value, ValueExt, key,
};
use indexmap::{IndexMap, IndexSet};

use super::caller::Caller;
use super::folder::SweepFolder;
use super::points::CHOICES;
use super::search::SavedSearch;
use super::search::Search;
use super::secrets::{self, Secrets};
use super::settings::SweepSettings;
use super::space::{Kind, Override, Space, Verb, is_same_key};
use crate::config::Config;
use crate::load::Loader;
use crate::run::store::stored::{self, Stored};

pub(super) struct Reopened<T> {
    pub folder: SweepFolder,
    /// Whether the folder's record must be saved again.
    pub has_changed: bool,
    pub search: Option<Search<T>>,
    /// The layers of this command line, without its overrides.
    layers: Loader<T>,
    overrides: Vec<Override>,
    /// The secrets that this command line has given, by their keys and positions.
    given: HashMap<String, Vec<u16>>,
}

impl<T: Config> Reopened<T> {
    /// The points are saved, so this refuses any override and any file that could not give a secret.
    pub fn new(mut folder: SweepFolder, caller: &Caller<'_, T>) -> Result<Self> {
        let mut overrides =
            Space::read(&SweepSettings::default(), caller.layers, &caller.loader)?.overrides;
        let is_dropped = |given: &mut Override| {
            given.action == Verb::Remove && current_key(T::SCHEMA, &given.key).is_none()
        };
        let dropped = Vec::from_iter(
            overrides
                .extract_if(.., is_dropped)
                .map(|given| given.key)
                .filter(|key| !folder.dropped.contains(key)),
        );
        let has_changed = !dropped.is_empty();
        folder.dropped.extend(dropped);

        let saved = folder
            .is_search
            .then(|| SavedSearch::read(&folder.dir, T::SCHEMA))
            .transpose()?;
        let new_layer = folder
            .layers
            .as_ref()
            .and_then(|saved| saved.first_missing(caller.layers));
        let mut secrets =
            IndexSet::<String>::from_iter(saved.iter().flat_map(SavedSearch::keys_of_secrets));
        for index in (0..folder.count)
            .filter(|_| saved.is_none() && (new_layer.is_some() || !overrides.is_empty()))
        {
            secrets.extend(
                secret_positions(T::SCHEMA, &folder.record(index))
                    .into_iter()
                    .map(|(key, _)| key),
            );
        }
        if let Some(name) = new_layer.filter(|_| secrets.is_empty()) {
            let problem = Problem::invalid(format!("`{name}` cannot change a saved sweep"));
            return Err(problem
                .with_help("to run with other settings, start a new sweep")
                .into());
        }
        let can_give_secret = |given: &&Override| {
            let key = current_key(T::SCHEMA, given.name()).unwrap_or_default();
            let is_declared = key::scan(&key)
                .and_then(|(path, _)| T::SCHEMA.at(&path))
                .is_some_and(Schema::is_secret);
            let is_axis = given.kind == Kind::Options
                && saved.is_none()
                && folder.keys.iter().any(|axis| is_same_key(axis, &key));
            let is_possible = given.action != Verb::Remove && given.kind != Kind::Numbers;
            is_possible
                && secrets
                    .iter()
                    .any(|secret| is_declared || is_axis || key::overlap(secret, &key))
        };
        overrides
            .iter()
            .find(|given| !can_give_secret(given))
            .map_or(Ok(()), |given| Err(given.refusal(T::SCHEMA)))?;
        let search = saved
            .map(|saved| Search::open(saved, &mut folder, &overrides, caller))
            .transpose()?;
        Ok(Self {
            folder,
            has_changed,
            search,
            layers: caller.loader.clone(),
            overrides,
            given: HashMap::new(),
        })
    }

    /// In a search, this picks the point if it has no folder, and records how it stands.
    pub fn advance(&mut self, index: usize) -> Result<()> {
        self.search
            .as_mut()
            .map_or(Ok(()), |search| search.advance(&self.folder, index))
    }

    /// Checks that a point loads, and gives its secrets.
    pub fn check(&mut self, index: usize) -> Result<Secrets> {
        let stored = self.folder.stored(index, T::SCHEMA)?;
        let secrets = Secrets::of_point(match &self.search {
            Some(search) => search.secrets_of(&self.folder, &stored)?,
            None => self.secrets_of(&stored)?,
        });
        self.folder
            .load(index, &self.folder.additions(secrets.clone()), &self.layers)?;
        Ok(secrets)
    }

    /// Those that were not inherited are read from the layers, and kept for the other points.
    fn secrets_of(&mut self, stored: &Stored) -> Result<Vec<(String, Value)>> {
        let positions = secret_positions(T::SCHEMA, &stored.record);
        if positions.values().any(|&position| {
            !self.overrides.is_empty() || self.folder.secrets.get(position).is_none()
        }) {
            for (key, secret) in secrets::of(&self.with_layers(stored)?) {
                positions
                    .get(&key)
                    .map(|&position| self.keep(key, position, secret))
                    .transpose()?;
            }
        }
        let known = |(key, position)| {
            Some((
                key,
                self.folder
                    .secrets
                    .get(position)?
                    .clone()
                    .with_origin(&Origin::CODE),
            ))
        };
        Ok(positions.into_iter().filter_map(known).collect())
    }

    fn keep(&mut self, key: String, position: u16, secret: Value) -> Result<(), Problem> {
        let (secrets, others) = (
            &mut self.folder.secrets,
            self.given.entry(key.clone()).or_default(),
        );
        if others
            .iter()
            .any(|&other| other != position && secrets.get(other) == Some(&secret))
        {
            let problem = Problem::invalid(format!(
                "the points have different secrets in `{key}`, and would now get the same"
            ));
            return Err(problem.with_help("give the axis again as it was, or run each point with `--run-point DIR INDEX` and its own secret"));
        } else if !others.contains(&position) {
            others.push(position);
        }
        secrets.set(position, secret);
        Ok(())
    }

    /// The point's config under this command line, encoded. Of an axis, it gets the value that it had.
    fn with_layers(&self, stored: &Stored) -> Result<Value> {
        let chosen = |given: &Override| {
            let choice = stored.record[CHOICES]
                .pairs()
                .iter()
                .find(|(key, _)| is_same_key(key.as_str(), &given.key));
            let position = if given.kind == Kind::Fixed {
                Some(0)
            } else {
                choice.and_then(|(_, choice)| choice.as_u64())
            };
            position
                .and_then(|position| given.values.get(position as usize))
                .map(|value| given.with(value))
                .ok_or_else(|| given.refusal(T::SCHEMA))
        };
        let assignments = self
            .overrides
            .iter()
            .map(chosen)
            .collect::<Result<_, _>>()?;
        let config = self
            .layers
            .clone()
            .file_first(&stored.file)
            .assignments(assignments)
            .load()?
            .encode();
        let (before, after) = (
            stored.upgraded(T::SCHEMA)?.0,
            stored::read_back(T::SCHEMA, config.clone())?,
        );
        let is_changed = |key: String| before.get(&key).ok() != after.get(&key).ok();
        let changing = self
            .overrides
            .iter()
            .find(|given| is_changed(given.name().replace('-', "_")));
        changing.map_or(Ok(config), |given| Err(given.refusal(T::SCHEMA).into()))
    }
}

/// Where a dotted key has moved since it was saved. `None` if it was removed.
fn current_key(schema: &'static Schema, key: &str) -> Option<String> {
    let keys = key::parse(key).unwrap_or_default();
    let current = schema.current_keys(&keys).ok()?;
    Some(if current == keys {
        key.to_owned()
    } else {
        KeyPath::default().join(&current).to_string()
    })
}

/// The keys of the secrets in a point's `record`, as they are today, each with its position among the sweep's.
fn secret_positions(schema: &'static Schema, record: &Value) -> IndexMap<String, u16> {
    let pairs = record["secrets"].pairs().iter();
    pairs
        .filter_map(|(key, position)| {
            Some((current_key(schema, key.as_str())?, position.extract().ok()?))
        })
        .collect()
}
