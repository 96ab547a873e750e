//! What a search keeps in order to load a new point later, in another process.

use std::path::{Path, PathBuf};

use hyperconf_core::{Format, OriginExt, Problem, ProblemExt, ProblemKind, Result, Schema};

use crate::Config;
use crate::files::Storage;
use crate::run::mask::Mask;
use crate::run::store::records::{self, JsonRecord};
use crate::sweep::older;
use crate::sweep::sample::tpe::Draws;
use crate::sweep::settings::{Pruning, SavedLayers};
use crate::sweep::space::{Kind, Override, Verb, is_same_key};

pub(super) const RECORD: &str = "search.json";

#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
pub(in crate::sweep) struct SavedSearch {
    pub seed: u64,
    pub prune: Option<Pruning>,
    pub prune_after: Option<u64>,
    /// The time for `${now}`, in microseconds.
    pub now: u64,
    pub layers: SavedLayers,
    /// Clap's defaults, which may depend on the flags and the subcommand that were given.
    #[config(default)]
    pub defaults: Vec<Override>,
    pub overrides: Vec<Override>,
    /// The keys of the secrets in its configs.
    pub secrets: Vec<String>,
    /// A search of version 1 has none.
    #[config(default)]
    pub witnesses: Vec<Witness>,
    /// The text of each config file, so that an edit changes no later point.
    pub files: Vec<(PathBuf, String)>,
}

/// A config as it loaded when the search started. There is one for every option of every axis.
#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
pub(in crate::sweep) struct Witness {
    pub draws: Draws,
    /// As it is saved.
    pub config: String,
}

impl SavedSearch {
    pub(super) fn axes(&self) -> impl Iterator<Item = &Override> {
        self.overrides
            .iter()
            .filter(|given| given.kind != Kind::Fixed)
    }

    pub(super) fn withheld(&self) -> impl Iterator<Item = &Override> {
        self.overrides.iter().filter(|given| given.is_withheld)
    }

    /// The keys under which a secret may be given again.
    pub fn keys_of_secrets(&self) -> Vec<String> {
        self.withheld()
            .map(|given| given.name().to_owned())
            .chain(self.secrets.clone())
            .collect()
    }

    /// Masks the overrides that hold a secret, and gives them as they were. `closed` is for the options that no witness has.
    pub(super) fn withhold(&mut self, mask: &Mask, closed: &Mask) -> Vec<Override> {
        let mask = &mask
            .clone()
            .among(self.overrides.iter().map(|given| given.key.clone()));
        let (mut withheld, mut axis) = (Vec::new(), 0);
        for given in &mut self.overrides {
            let shown = |(position, value): (usize, &String)| {
                let has_loaded = given.kind != Kind::Options
                    || self
                        .witnesses
                        .iter()
                        .any(|witness| witness.draws[axis] == Some(position as f64));
                let shown = if has_loaded { mask } else { closed }.value(given.name(), value);
                // The number keeps the options distinct.
                if shown == *value || given.action == Verb::Remove {
                    value.clone()
                } else {
                    format!("{shown} ({position})")
                }
            };
            let values = Vec::from_iter(given.values.iter().enumerate().map(shown));
            axis += usize::from(given.kind != Kind::Fixed);
            if values != given.values && given.kind != Kind::Numbers {
                withheld.push(given.clone());
                (given.values, given.is_withheld) = (values, true);
            }
        }
        withheld
    }

    /// Its overrides, with those that were withheld taken from the `given` ones. The rest of those go last.
    pub(super) fn restore(
        &self,
        given: &[Override],
        schema: &'static Schema,
    ) -> Result<Vec<Override>, Problem> {
        let (mut given, mut restored) = (given.to_vec(), Vec::new());
        for saved in &self.overrides {
            let position = given
                .iter()
                .position(|other| saved.is_withheld && is_same_key(&other.key, &saved.key));
            match position.map(|position| given.remove(position)) {
                Some(found)
                    if (found.kind, found.values.len()) == (saved.kind, saved.values.len()) =>
                {
                    restored.push(found)
                }
                None if !saved.is_withheld => restored.push(saved.clone()),
                Some(found) if saved.kind == Kind::Fixed => return Err(found.refusal(schema)),
                // The secret may be in a variable or a file now.
                None if saved.kind == Kind::Fixed => {}
                _ => {
                    let problem = Problem::new(
                        ProblemKind::Missing,
                        format!(
                            "the axis `{}` was not saved, since it holds secrets",
                            saved.name()
                        ),
                    );
                    return Err(problem.with_help(format!(
                        "give `{}=...` again, with all its values in their order",
                        saved.key
                    )));
                }
            }
        }
        let axis = given.iter().find(|given| given.kind != Kind::Fixed);
        axis.map_or(Ok([restored, given.clone()].concat()), |axis| {
            Err(axis.refusal(schema))
        })
    }

    /// Copies the files that `storage` has read. One that may hold a secret is read again instead.
    pub fn copy_files(&mut self, storage: &Storage, mask: &Mask) {
        for (path, _) in storage.uses() {
            if path.is_file()
                && self.files.iter().all(|(copied, _)| *copied != path)
                && let Ok((source, _)) = storage.open(&path, Some(Format::Yaml))
                && !mask.may_be_in(source.text())
            {
                self.files.push((path, source.text().to_owned()));
            }
        }
    }

    pub fn write(&self, dir: &Path) -> Result<()> {
        records::write(&dir.join(RECORD), [("search", self.to_value()?)])
    }

    pub fn read(dir: &Path, schema: &'static Schema) -> Result<Self> {
        let (path, way_out) = (dir.join(RECORD), "restore it, or start a new search");
        let record = JsonRecord::read(&path, way_out)?
            .ok_or_else(|| records::damaged(&path, "it is missing", way_out))?;
        let mut search = record.value["search"].clone();
        if records::version(&record.value) == 1 {
            older::upgrade_search(&mut search, schema);
        }
        let saved = search
            .extract::<Self>()
            .ok()
            .filter(|saved| saved.axes().next().is_some());
        Ok(saved.ok_or_else(|| record.lacks("search"))?)
    }
}
