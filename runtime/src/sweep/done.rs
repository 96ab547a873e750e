//! The configs of finished runs, which `--skip-done` leaves out.

use std::collections::HashSet;
use std::path::PathBuf;

use hyperconf_core::{Format, Result, Schema, Value};

use crate::export;
use crate::run::listing;
use crate::run::state::{State, Status};
use crate::run::stored::{self, Stored};

/// Their fingerprints, with today's keys.
pub(super) struct Done(HashSet<String>);

impl Done {
    pub fn read(dirs: &[PathBuf], schema: &'static Schema) -> Result<Self> {
        let fingerprint = |dir: &PathBuf| {
            Status::read(dir)
                .ok()
                .filter(|it| it.0 == State::Finished)?;
            let (config, warnings) = Stored::last(dir).ok()??.upgraded(schema).ok()?;
            // A warning says that a removed field's value was dropped, and the results may depend on that.
            warnings
                .is_empty()
                .then(|| export::fingerprint(schema, &config))
        };
        Ok(Self(
            listing::find(dirs)?
                .iter()
                .filter_map(fingerprint)
                .collect(),
        ))
    }

    /// `config` gives an encoded config.
    pub fn has(&self, schema: &'static Schema, config: &dyn Fn() -> Value) -> bool {
        let saved = || stored::read_back(&export::to_text(schema, config(), Format::Yaml)?, schema);
        !self.0.is_empty()
            && saved().is_ok_and(|it| self.0.contains(&export::fingerprint(schema, &it)))
    }
}
