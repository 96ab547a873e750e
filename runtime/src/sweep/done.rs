//! The finished runs that `--skip-done` takes in the place of points.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hyperconf_core::{Result, Schema, Setting, Value};
use indexmap::IndexMap;

use crate::load::{Loaded, with_templates};
use crate::run::provenance::inputs::Digests;
use crate::run::store::author::Author;
use crate::run::store::{folder, stored};
use crate::run::{self, RunSummary, State};
use crate::{Config, export};

/// A point that a sweep has left out, and the run that has its results.
#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
pub(super) struct DonePoint {
    /// Absolute.
    pub dir: PathBuf,
    pub axes: IndexMap<String, String>,
}

/// The folder of the latest run with each fingerprint. That has today's keys and the inputs' digests, and leaves out the run's own folder.
pub(super) struct Done(HashMap<String, PathBuf>, Digests);

impl Done {
    /// `own_runs` is the program's folder of runs.
    pub fn read(
        dirs: &[PathBuf],
        schema: &'static Schema,
        author: &Author,
        own_runs: Option<PathBuf>,
    ) -> Result<Self> {
        let mut runs = run::list(dirs)?;
        runs.sort_by_cached_key(|run| {
            run.all_settings()
                .last()
                .map(|settings| settings.time.clone())
        });
        let mut done = HashMap::new();
        for run in &runs {
            if let Some(config) = config_throughout(run, schema, author) {
                done.insert(
                    export::fingerprint(schema, &config),
                    folder::absolute(run.dir())?,
                );
            }
        }
        Ok(Self(
            done,
            Digests {
                runs: own_runs,
                ..Digests::default()
            },
        ))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The run that equals a `config` which was loaded for the folder `dir`.
    pub fn find<T: Setting>(&mut self, config: &Loaded<T>, dir: &Path) -> Option<&Path> {
        let (schema, references) = (T::SCHEMA, &config.references);
        let inputs = self.1.of(schema, &config.encode()).ok()?;
        let config = with_templates(
            stored::read_back(schema, config.encode()).ok()?,
            references,
            &[],
        );
        let config =
            stored::without_folders(inputs.in_place_of_paths(config), dir.to_str().as_slice());
        self.0
            .get(&export::fingerprint(schema, &config))
            .map(PathBuf::as_path)
    }
}

/// The one config with which this program has run it to its end.
fn config_throughout(run: &RunSummary, schema: &'static Schema, author: &Author) -> Option<Value> {
    let last = run
        .all_settings()
        .last()
        .filter(|last| last.author.as_ref().is_none_or(|writer| writer.is(author)))?;
    if run.state() != State::Finished || !run.has_one_config() || run.parent.is_some() {
        return None;
    }
    let (config, warnings) = stored::upgraded(
        last.inputs
            .in_place_of_paths(last.with_templates(&[]).config),
        schema,
    )
    .ok()?;
    // A warning says that a removed field's value was dropped, and the results may depend on that.
    warnings.is_empty().then(|| last.without_folder(config))
}
