//! The settings, config groups and flags that help and completions list.

use hyperconf_core::{Schema, Setting, merge};

use super::flags::{Effect, Flag, Group, is_key};
use crate::arguments::marked;
use crate::cli_builder::{Cli, Program};
use crate::export::{self, Section};
use crate::load::{Layers, Loader};

pub(super) type Flags = Vec<(&'static str, Vec<(String, &'static Flag)>)>;

pub(super) struct Overview<'a> {
    pub program: &'a Program,
    pub doc: &'static str,
    pub sections: Vec<Section>,
    /// Each config group, with its options.
    pub groups: Vec<(String, Vec<String>)>,
    /// The flags under their headings, each as it must be written for this config.
    pub flags: Flags,
    /// The keys that take the values with no key, in order.
    pub positional: Vec<String>,
}

impl<'a> Overview<'a> {
    /// The values in the files are shown as the defaults, since those are what a user gets.
    pub fn new<T: Setting>(cli: &'a Cli<T>, given: &Layers) -> Self {
        let mut files = Vec::from_iter(given.files.iter().map(|(file, _)| file));
        files.extend(cli.program.file.as_ref().filter(|_| !given.has_files()));
        let loader = files
            .iter()
            .fold(cli.loader.clone().tree_of(given), Loader::file);
        let storage = loader.storage();
        // Standard input and pipes are not read, so that help never waits.
        let is_readable = (!files.is_empty() || given.has_files())
            && files.iter().all(|file| storage.can_peek(file));
        let groups = loader.survey().groups;
        let defaults = match is_readable.then(|| loader.load()) {
            Some(Ok(loaded)) => loaded.encode(),
            _ => merge::defaults(T::SCHEMA),
        };
        Self {
            program: &cli.program,
            doc: T::SCHEMA.doc(),
            sections: export::outline(T::SCHEMA, &defaults),
            groups,
            flags: flags(&cli.program, T::SCHEMA, &|flag| usage(flag, T::SCHEMA)),
            positional: marked::fields(T::SCHEMA, |field| field.positional)
                .iter()
                .map(|(path, _)| path.to_string())
                .collect(),
        }
    }
}

/// How a flag must be written so that it is not taken for a key.
fn usage(flag: &Flag, schema: &'static Schema) -> String {
    match (
        flag.group.prefix().filter(|_| is_key(flag.long(), schema)),
        flag.usage.split_once(", "),
    ) {
        (Some(prefix), _) => flag.usage.replacen("--", prefix, 1),
        (_, Some((short, long))) if is_key(short, schema) => long.to_owned(),
        _ => flag.usage.to_owned(),
    }
}

pub(super) fn flags(
    program: &Program,
    schema: &'static Schema,
    usage: &dyn Fn(&Flag) -> String,
) -> Flags {
    let mut headed = [
        ("Options:", Vec::new()),
        ("Runs:", Vec::new()),
        ("Sweeps:", Vec::new()),
    ];
    for flag in Flag::all()
        .filter(|flag| !flag.help.is_empty() && (flag.effect != Effect::Saved || schema.evolves()))
    {
        let usage = usage(flag);
        let position = match flag.group {
            Group::Common | Group::Optional => 0,
            Group::Run => 1,
            Group::Mode | Group::Sweep => 2,
        };
        let name = if program.is_parsed_by_clap() {
            ""
        } else {
            usage.split([',', ' ']).next().unwrap_or_default()
        };
        headed[position].1.extend(
            flag.is_offered(name, program, schema, position == 2)
                .then_some((usage, flag)),
        );
    }
    headed
        .into_iter()
        .filter(|(_, flags)| !flags.is_empty())
        .collect()
}
