//! Every flag, in one table.

use hyperconf_core::{Schema, Segment};

use crate::arguments::marked;
use crate::cli_builder::Program;

pub(super) struct Flag {
    pub group: Group,
    pub effect: Effect,
    /// How it is written, such as `-c, --config FILE`. A value in lower case lists all that it can be.
    pub usage: &'static str,
    /// It is empty for a flag that only hyperconf writes, or only Hydra's launch scripts.
    pub help: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "sweep"), allow(dead_code))]
pub(super) enum Group {
    /// Every program has it.
    Common,
    /// A program has it unless its config declares that key.
    Optional,
    /// A program has it under `start`. It can also be written with `--run-` in the place of `--`.
    Run,
    /// It asks for a sweep, unless the config declares that key.
    Mode,
    /// It is a flag only in a sweep. It can also be written with `--sweep-` in the place of `--`.
    Sweep,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Config,
    Saved,
    ConfigPath,
    ConfigName,
    ConfigDir,
    Preset,
    Lenient,
    /// It gives an override, where clap parses the other words.
    Set,
    Print(Topic),
    #[cfg(feature = "run")]
    RunName,
    #[cfg(feature = "run")]
    Resume,
    #[cfg(feature = "run")]
    Accept,
    #[cfg(feature = "run")]
    StartFrom(crate::run::by_command::Relation),
    #[cfg(feature = "sweep")]
    Sweep(crate::sweep::request::Mode),
    /// It overrides the sweep's setting of its name.
    #[cfg(feature = "sweep")]
    Setting,
}

/// What to print instead of running.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    Help,
    Version,
    Check,
    Config,
    Explanation,
    Template,
    Schema,
    Completions,
}

const fn flag(group: Group, effect: Effect, usage: &'static str, help: &'static str) -> Flag {
    Flag {
        group,
        effect,
        usage,
        help,
    }
}

#[cfg(feature = "sweep")]
const fn mode(mode: crate::sweep::request::Mode, usage: &'static str, help: &'static str) -> Flag {
    flag(Group::Mode, Effect::Sweep(mode), usage, help)
}

#[cfg(feature = "sweep")]
const fn setting(usage: &'static str, help: &'static str) -> Flag {
    flag(Group::Sweep, Effect::Setting, usage, help)
}

#[rustfmt::skip]
const FLAGS: &[&[Flag]] = {
    use {Effect::{Config, Lenient, Preset, Print, Saved, Set}, Group::{Common, Optional}};
    #[cfg(feature = "run")]
    use crate::run::by_command::Relation;
    #[cfg(feature = "sweep")]
    use crate::sweep::request::Mode;
    &[
        &[
            flag(Common, Config, "-c, --config FILE", "Read this file, or standard input for -. Repeat it to stack files."),
            flag(Optional, Saved, "--saved FILE", "Read a config that an earlier build saved, as it ran then."),
            flag(Optional, Effect::ConfigPath, "-cp, --config-path DIR", ""),
            flag(Optional, Effect::ConfigName, "-cn, --config-name NAME", ""),
            flag(Optional, Effect::ConfigDir, "-cd, --config-dir DIR", ""),
            flag(Common, Set, "--set KEY=VALUE", "Set a key that --print-config shows. In a sweep, give an axis."),
            flag(Common, Preset, "--preset NAME", "Start from a named experiment."),
            flag(Common, Lenient, "--lenient", "Only warn of unknown and duplicate keys."),
            flag(Common, Print(Topic::Config), "--print-config", "Print the config, and exit."),
            flag(Common, Print(Topic::Check), "--check", "Check the config, and exit."),
            flag(Common, Print(Topic::Explanation), "--explain [KEY]", "Show each layer that set a value, and which won."),
            flag(Common, Print(Topic::Template), "--template", "Print a commented file of the defaults."),
            flag(Common, Print(Topic::Schema), "--schema", "Print a JSON Schema for editors."),
            flag(Common, Print(Topic::Completions), "--completions SHELL", "Print completions for bash, zsh or fish."),
            flag(Common, Print(Topic::Help), "-h, --help", "Print this help."),
            flag(Optional, Print(Topic::Version), "--version", "Print the version, and exit."),
        ],
        #[cfg(feature = "run")]
        &[
            flag(Group::Run, Effect::RunName, "--run-name NAME", "Name the run's folder."),
            flag(Group::Run, Effect::Resume, "--resume DIR", "Go on with this run and its own config. Files and overrides change it."),
            flag(Group::Run, Effect::StartFrom(Relation::Fork), "--from DIR", "Start a new run from this run's config and checkpoints."),
            flag(Group::Run, Effect::StartFrom(Relation::Reproduction), "--reproduce DIR", "Repeat this run, or say what differs: code, inputs or settings."),
            flag(Group::Run, Effect::Accept, "--accept program|code|inputs", "Go on although the program's name, its code or its inputs differ from the run's."),
        ],
        #[cfg(feature = "sweep")]
        &[
            mode(Mode::New, "-m, --multirun", "Run once for each combination: KEY=A,B, range(A,B,STEP), glob(*), interval(A,B) or log_uniform(A,B)."),
            mode(Mode::New, "--sweep FILE", "Run the sweep in this file."),
            mode(Mode::Resume, "--resume-sweep DIR", "Run the points of a saved sweep that have not succeeded."),
            mode(Mode::RunPoint, "--run-point DIR INDEX", "Run one point of a saved sweep."),
            mode(Mode::AsPoint, "--as-point DIR INDEX", ""),
            setting("--zip KEY,KEY", "Advance these axes together."),
            setting("--samples N", "Draw this many times from the intervals."),
            setting("--sweep-seed N", "Seed those draws."),
            setting("--skip-broken", "Leave out the points that break a rule."),
            setting("--dry-run", "Print the points, and exit."),
            setting("--sweep-dir DIR", "Save the sweep here, and not under multirun/."),
            setting("--jobs N", "Run this many points at a time."),
            setting("--gpus ID,ID", "Give each job one of these GPUs."),
            setting("--launcher local|slurm", "Where the points run."),
            setting("--slurm.KEY VALUE", "Set partition, account, time, memory, cpus, gpus, throttle, max_array_size or options."),
            setting("--print-script", "Save the sweep, and print its Slurm script without submitting it."),
            setting("--minimize METRIC", "Name the best point by a metric's last value, or by min(METRIC) or max(METRIC). With --samples, search for it."),
            setting("--maximize METRIC", "The same, where higher is better."),
            setting("--mean-over KEY,KEY", "Repeat each point along these axes, and go by the mean."),
            setting("--prune asha", "Stop a search's poor points early."),
            setting("--prune-after STEP", "Stop none before this step."),
            setting("--skip-done DIR", "Leave out the points that equal a finished run in this folder."),
        ],
    ]
};

impl Flag {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        FLAGS.iter().copied().flatten()
    }

    /// The flag that a word with this `name` could be.
    pub fn find(name: &str) -> Option<&'static Self> {
        let dashed = name
            .split_once('.')
            .map_or(name.to_owned(), |(section, _)| format!("{section}.KEY"))
            .replace('_', "-");
        Self::all().find(|flag| {
            let second = flag
                .group
                .prefix()
                .map(|prefix| dashed.replacen(prefix, "--", 1));
            let is_loose = second
                .is_some_and(|second| [&second, &dashed].iter().any(|name| *name == flag.long()));
            is_loose
                || flag.long() == name
                || flag
                    .usage
                    .split_once(", ")
                    .is_some_and(|(short, _)| short == name)
        })
    }

    pub fn long(&self) -> &'static str {
        self.parts().0
    }

    /// The name of its value, which is empty if it takes none.
    pub fn value(&self) -> &'static str {
        self.parts().1
    }

    fn parts(&self) -> (&'static str, &'static str) {
        let long = self
            .usage
            .split_once(", ")
            .map_or(self.usage, |(_, long)| long);
        long.split_once(' ').unwrap_or((long, ""))
    }

    /// Whether this program has it, if it is written as `name`. `is_sweep` says that a sweep was asked for.
    pub fn is_offered(
        &self,
        name: &str,
        program: &Program,
        schema: &'static Schema,
        is_sweep: bool,
    ) -> bool {
        match (self.group, self.effect) {
            (_, Effect::Set) => program.is_parsed_by_clap(),
            (_, Effect::Print(Topic::Help | Topic::Version | Topic::Completions))
                if program.is_parsed_by_clap() =>
            {
                false
            }
            // The program's own short flag wins.
            _ if !name.starts_with("--") && is_key(name, schema) => false,
            (Group::Optional | Group::Mode, _) if is_key(name, schema) => false,
            #[cfg(feature = "run")]
            (_, Effect::StartFrom(_)) if is_key(name, schema) => false,
            (_, Effect::Print(Topic::Version)) => program.version.is_some(),
            // A type that has never changed and takes any key has no use for it.
            (_, Effect::Saved) => {
                schema.evolves()
                    || schema
                        .core()
                        .section()
                        .is_some_and(|section| section.extra_values().is_none())
            }
            (Group::Run, _) => program.runs.is_some() || (is_sweep && self.long() == "--accept"),
            (Group::Sweep, _) => is_sweep,
            _ => true,
        }
    }
}

impl Group {
    /// What can stand for the `--` of its flags, so that they are not taken for keys.
    pub fn prefix(self) -> Option<&'static str> {
        match self {
            Self::Run => Some("--run-"),
            Self::Sweep => Some("--sweep-"),
            _ => None,
        }
    }
}

/// Whether `name` is a field's short flag, or is `--key` or `--key.inner` for a field of the config, an alias, or another key with a known type.
pub(super) fn is_key(name: &str, schema: &'static Schema) -> bool {
    if !marked::with_short(name, schema).is_empty() {
        return true;
    }
    let key = name
        .strip_prefix("--")
        .and_then(|keys| keys.split('.').next());
    key.is_some_and(|key| {
        !matches!(
            schema.at(&[Segment::Key(key.to_owned())]),
            None | Some(Schema::Any)
        )
    })
}
