//! A saved sweep, with the secrets that its points need.

use std::collections::HashMap;
use std::ffi::OsString;

use hyperconf_core::origin::stored::POINT_RECORD;
use hyperconf_core::{Origin, Problem, Result, Value};

use super::again::{GivenAgain, secret_positions};
use super::caller::Caller;
use super::folder::SweepFolder;
use super::grid::is_same_key;
use super::points::CHOICES;
use super::search::Search;
use super::secrets::{self, Argument, Secrets};
use crate::config::Config;
use crate::load::Loader;
use crate::run::records::Record;
use crate::run::stored::{self, Stored};

pub(super) struct Reopened<T> {
    pub folder: SweepFolder,
    pub search: Option<Search<T>>,
    /// The layers of this command line, without its overrides.
    layers: Loader<T>,
    arguments: Vec<Argument>,
    /// The secrets that this command line has given, by their keys and positions.
    given: HashMap<String, Vec<u16>>,
}

impl<T: Config> Reopened<T> {
    pub fn new(mut folder: SweepFolder, again: GivenAgain, caller: &Caller<'_, T>) -> Result<Self> {
        for key in again.dropped {
            if !folder.dropped.contains(&key) {
                folder.dropped.push(key);
            }
        }
        let search = Search::open(&mut folder, &again.arguments, caller)?;
        let reopened = Self {
            folder,
            search,
            layers: caller.loader.clone(),
            arguments: again.arguments,
            given: HashMap::new(),
        };
        reopened.refuse_what_is_ignored(caller)?;
        Ok(reopened)
    }

    /// The points are saved, so an argument or a file can only give their secrets.
    fn refuse_what_is_ignored(&self, caller: &Caller<'_, T>) -> Result<(), Problem> {
        let is_new = |flag: &String| {
            flag != "--lenient"
                && self
                    .folder
                    .layers
                    .as_ref()
                    .is_some_and(|saved| !saved.contains(flag))
        };
        let new_layer = caller.masked_flags().into_iter().find(is_new);
        if new_layer.is_none() && self.arguments.is_empty() {
            return Ok(());
        }
        let keys = self
            .search
            .as_ref()
            .map_or_else(|| self.keys_of_secrets(), Search::keys_of_secrets);
        if let Some(flag) = new_layer.filter(|_| keys.is_empty()) {
            let problem = Problem::invalid(format!("`{flag}` cannot change a saved sweep"));
            return Err(problem.with_help("to run with other settings, start a new sweep"));
        }
        let is_axis = |argument: &Argument| {
            argument.values.len() > 1
                && self
                    .folder
                    .keys
                    .iter()
                    .any(|key| is_same_key(key, &argument.key))
        };
        let is_needed = |argument: &&Argument| {
            !keys.is_empty()
                && (argument.can_set_secret(T::SCHEMA, &keys)
                    || (self.search.is_none() && is_axis(argument)))
        };
        self.arguments
            .iter()
            .find(|argument| !is_needed(argument))
            .map_or(Ok(()), |argument| Err(argument.refusal(T::SCHEMA)))
    }

    fn keys_of_secrets(&self) -> Vec<String> {
        let mut keys = Vec::new();
        for index in 0..self.folder.count {
            if let Ok(Some(record)) = Record::read(&self.folder.point(index).join(POINT_RECORD), "")
            {
                keys.extend(
                    secret_positions(T::SCHEMA, &record.value)
                        .into_iter()
                        .map(|(key, _)| key),
                );
                keys.sort();
                keys.dedup();
            }
        }
        keys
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
        let is_needed = |(_, position): &(_, u16)| {
            !self.arguments.is_empty() || self.folder.secrets.get(*position).is_none()
        };
        if positions.iter().any(is_needed) {
            for (key, secret) in secrets::of(&self.with_layers(stored)?) {
                if let Some(&(_, position)) = positions.iter().find(|(other, _)| *other == key) {
                    self.keep(key, position, secret)?;
                }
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
        let mut words = Vec::new();
        for argument in &self.arguments {
            let mut choices = stored.record[CHOICES].pairs().iter();
            let choice = choices
                .find(|(key, _)| is_same_key(key.as_str(), &argument.key))
                .and_then(|(_, choice)| choice.as_u64());
            let position = if argument.values.len() == 1 {
                Some(0)
            } else {
                choice
            };
            let value = position
                .and_then(|position| argument.values.get(position as usize))
                .ok_or_else(|| argument.refusal(T::SCHEMA))?;
            words.push((
                argument.number,
                OsString::from(argument.start.clone() + value),
            ));
        }
        let config = self
            .layers
            .clone()
            .file_first(&stored.file)
            .numbered_args(words)
            .load()?
            .encode();
        let (before, after) = (
            stored.upgraded(T::SCHEMA)?.0,
            stored::read_back(T::SCHEMA, config.clone())?,
        );
        let changes_more = |argument: &&Argument| {
            let key = argument.key.replace('-', "_");
            before.get(&key).ok() != after.get(&key).ok()
        };
        match self.arguments.iter().find(changes_more) {
            Some(argument) => Err(argument.refusal(T::SCHEMA).into()),
            None => Ok(config),
        }
    }
}
