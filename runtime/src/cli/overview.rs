//! The settings, config groups and flags that help and completions list.

use std::path::PathBuf;

use hyperconf_core::{Setting, merge};

use super::flags::{FLAGS, SAVED, has_saved};
use super::version;
use super::words::Flag;
use crate::cli_builder::{Cli, Program};
use crate::export::{self, Section};
use crate::load::Loader;

pub(super) struct Overview<'a> {
    pub program: &'a Program,
    pub doc: &'static str,
    pub sections: Vec<Section>,
    /// Each config group, with its options.
    pub groups: Vec<(String, Vec<String>)>,
    /// The flags, under their headings.
    pub flags: Vec<(&'static str, Vec<Flag>)>,
}

impl<'a> Overview<'a> {
    /// The values in `files` are shown as the defaults, since those are what a user gets.
    pub fn new<T: Setting>(cli: &'a Cli<T>, files: &[PathBuf]) -> Self {
        let loader = files.iter().fold(cli.loader.clone(), Loader::file);
        let storage = loader.storage();
        // Standard input and pipes are not read, so that help never waits.
        let is_readable = !files.is_empty() && files.iter().all(|file| storage.can_peek(file));
        let defaults = match is_readable.then(|| loader.load()) {
            Some(Ok(loaded)) => loaded.encode(),
            _ => merge::defaults(T::SCHEMA),
        };
        let mut groups = Vec::new();
        for file in files {
            groups.append(&mut crate::hydra::groups(&storage, T::SCHEMA, file));
        }
        let mut options = Vec::from_iter(FLAGS.iter().map(|it| it.1));
        if T::SCHEMA.evolves() && has_saved(T::SCHEMA) {
            options.insert(1, SAVED.1);
        }
        let is_key = defaults.child(version::KEY).is_some();
        if !is_key && version::text(&cli.program, &storage, files, T::SCHEMA).is_some() {
            options.push(version::FLAG);
        }
        Self {
            program: &cli.program,
            doc: T::SCHEMA.doc(),
            sections: export::outline(T::SCHEMA, &defaults),
            groups,
            flags: [
                ("Options:", options),
                #[cfg(feature = "run")]
                (
                    "Runs:",
                    super::run_flags::listed(T::SCHEMA)
                        .into_iter()
                        .filter(|_| cli.program.starts_run)
                        .collect(),
                ),
                #[cfg(feature = "sweep")]
                ("Sweeps:", super::sweep_flags::listed()),
            ]
            .into_iter()
            .filter(|(_, flags)| !flags.is_empty())
            .collect(),
        }
    }
}
