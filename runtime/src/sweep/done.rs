//! The configs of finished runs, which `--skip-done` leaves out.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use hyperconf_core::{Format, Result, Schema, Value, key};

use crate::export;
use crate::run::state::{State, Status};
use crate::run::stored::{self, Stored};
use crate::run::{listing, restore};

/// Their fingerprints, with today's keys. Values made from a run's folder differ in every run,
/// so each fingerprint leaves them out, and is listed under their keys.
pub(super) struct Done(HashMap<Vec<String>, HashSet<String>>);

impl Done {
    pub fn read(dirs: &[PathBuf], schema: &'static Schema) -> Result<Self> {
        let finished = |dir: &PathBuf| {
            Status::read(dir)
                .ok()
                .filter(|it| it.0 == State::Finished)?;
            let stored = Stored::last(dir).ok()??;
            let (config, warnings) = stored.upgraded(schema).ok()?;
            // A warning says that a removed field's value was dropped, and the results may depend on that.
            warnings.is_empty().then_some((stored, config))
        };
        let mut done = HashMap::<_, HashSet<_>>::new();
        for (stored, config) in listing::find(dirs)?.iter().filter_map(finished) {
            let keys = Vec::from_iter(
                restore::relocated(&stored, schema)
                    .into_iter()
                    .map(|it| it.0),
            );
            let fingerprint = fingerprint_without(&keys, schema, config);
            done.entry(keys).or_default().insert(fingerprint);
        }
        Ok(Self(done))
    }

    /// `config` gives an encoded config.
    pub fn has(&self, schema: &'static Schema, config: &dyn Fn() -> Value) -> bool {
        let saved = || stored::read_back(&export::to_text(schema, config(), Format::Yaml)?, schema);
        let is_done = |saved: Value| {
            self.0.iter().any(|(keys, done)| {
                done.contains(&fingerprint_without(keys, schema, saved.clone()))
            })
        };
        !self.0.is_empty() && saved().is_ok_and(is_done)
    }
}

fn fingerprint_without(keys: &[String], schema: &'static Schema, mut config: Value) -> String {
    for key in keys {
        let path = key::scan(key).unwrap_or_default().0;
        if let Some(value) = config.at_mut(&path) {
            *value = "".into();
        }
    }
    export::fingerprint(schema, &config)
}
