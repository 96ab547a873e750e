//! The flags of a sweep. Most are flags only once a sweep is asked for, so that a program
//! can have keys with the same names.

use std::ffi::OsString;

use hyperconf_core::{Error, Problem, Result, Schema};

use super::flags::{Flags, Request};
use super::words::{self, Flag, Numbered, Rest, Word, flag};
use crate::sweep::request::{Mode, SweepRequest};
use crate::sweep::{AS_POINT, RUN_POINT};

#[derive(Clone, Copy)]
enum ModeKind {
    Multirun,
    File,
    Resume,
    RunPoint,
    AsPoint,
}

/// The flags that ask for a sweep.
#[rustfmt::skip]
static MODES: [(ModeKind, Flag); 4] = [
    (ModeKind::Multirun, flag("--multirun", "", "Run once for each combination: \
        KEY=A,B, range(A,B,STEP), glob(*), interval(A,B) or log_uniform(A,B).").or("-m")),
    (ModeKind::File, flag("--sweep", "FILE", "Run the sweep in this file.")),
    (ModeKind::Resume, flag("--resume-sweep", "DIR",
        "Run the points of a saved sweep that have not succeeded.")),
    (ModeKind::RunPoint, flag(RUN_POINT, "DIR INDEX", "Run one point of a saved sweep.")),
];

/// The flags that are overrides of the sweep's settings.
#[rustfmt::skip]
static SETTINGS: [Flag; 11] = [
    flag("--zip", "KEY,KEY", "Advance these axes together."),
    flag("--samples", "N", "Draw this many times from the intervals."),
    flag("--sweep-seed", "N", "Seed those draws."),
    flag("--skip-broken", "", "Leave out the points that break a rule."),
    flag("--dry-run", "", "Print the points, and exit."),
    flag("--sweep-dir", "DIR", "Save the sweep here, and not under multirun/."),
    flag("--jobs", "N", "Run this many points at a time."),
    flag("--gpus", "ID,ID", "Give each job one of these GPUs."),
    flag("--launcher", "local|slurm", "Where the points run."),
    flag("--slurm.KEY", "VALUE",
        "Set partition, account, time, memory, cpus, gpus, throttle, max_array_size or options."),
    flag("--print-script", "", "Save the sweep, and print its Slurm script without submitting it."),
];

/// The flags that help lists.
pub(super) fn listed() -> Vec<&'static Flag> {
    let modes = MODES.iter().map(|(_, flag)| flag);
    modes.chain(&SETTINGS).collect()
}

/// Separates the sweep that `arguments` ask for, if any, from the other arguments.
pub(super) fn take(
    arguments: Numbered,
    schema: &'static Schema,
) -> Result<(Option<SweepRequest>, Numbered)> {
    if arguments.iter().any(|(_, it)| it == "--help" || it == "-h") {
        return Ok((None, arguments));
    }
    let mut words = arguments.iter().cloned().map(Word::new);
    let is_sweep = words.any(|word| mode_flag(&word.name, schema).is_some());
    let mut mode = None;
    let (mut settings, mut others, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    let mut rest = arguments.into_iter().peekable();
    while let Some(mut word) = rest.next().map(Word::new) {
        let name = word.name.clone();
        let origin = word.origin(&name);
        let refusal = |message| Problem::syntax(format!("`{name}` {message}"), &origin);
        match (mode_flag(&name, schema), setting_flag(&name)) {
            (Some(kind), _) => match (&mode, read_mode(kind, &mut word, &mut rest)) {
                (_, None) => problems.push(refusal("lacks its value").with_help("see `--help`")),
                // `--multirun` and `--sweep` go together, in either order.
                (Some(Mode::New(_)), Some(Mode::New(None))) => {}
                (None, new) | (Some(Mode::New(None)), new @ Some(Mode::New(_))) => mode = new,
                _ => problems.push(refusal("cannot go with another flag that starts a sweep")),
            },
            (_, Some(_)) if is_sweep && is_key(&name, schema) => {
                let key = &name[2..];
                let help =
                    format!("write `{key}=...` for the key, or `--sweep-{key}` for the flag");
                let problem = refusal("could be a key of the config or a flag of the sweep");
                problems.push(problem.with_help(help));
            }
            (_, Some(flag)) if is_sweep => match read_setting(flag, &mut word, &mut rest) {
                Some(setting) => settings.push((word.number, setting)),
                None => problems.push(refusal("lacks its value")),
            },
            (_, Some(_)) if schema.has_keys() && !is_key(&name, schema) => {
                problems.push(refusal("is for sweeps").with_help("add `--multirun`"));
            }
            _ => others.push((word.number, word.whole)),
        }
    }
    Error::check(problems)?;
    Ok((mode.map(|mode| SweepRequest { mode, settings }), others))
}

/// Whether `--check` is given. No other flag that exits goes with a sweep.
pub(super) fn only_checks(sweep: &SweepRequest, flags: &Flags) -> Result<bool, Problem> {
    match (&flags.request, &sweep.mode) {
        (None, _) => Ok(false),
        (Some(Request::Check), Mode::New(_)) => Ok(true),
        (Some(_), _) => Err(Problem::invalid("this flag is for a single config")
            .with_help("to see a sweep's points, use `--dry-run`")),
    }
}

/// Whether `name` is `--key` or `--key.inner` for a key of the config.
fn is_key(name: &str, schema: &'static Schema) -> bool {
    let first = name.trim_start_matches('-').split('.').next();
    name.starts_with("--") && first.is_some_and(|key| words::is_declared(key, schema))
}

fn mode_flag(name: &str, schema: &'static Schema) -> Option<ModeKind> {
    if name == AS_POINT {
        return Some(ModeKind::AsPoint);
    }
    let (kind, _) = MODES.iter().find(|(_, flag)| flag.is(name))?;
    (!is_key(name, schema)).then_some(*kind)
}

/// Each of these flags can also be written with `--sweep-`.
fn setting_flag(name: &str) -> Option<&'static Flag> {
    let mut name = name.replace('_', "-");
    if name.starts_with("--slurm.") || name.starts_with("--sweep-slurm.") {
        name = "--slurm.KEY".to_owned();
    }
    let bare = name.replacen("--sweep-", "--", 1);
    SETTINGS
        .iter()
        .find(|flag| flag.is(&name) || flag.is(&bare))
}

/// `None` if the flag lacks a value.
fn read_mode(kind: ModeKind, word: &mut Word, rest: &mut Rest) -> Option<Mode> {
    let mut value = || word.value(rest, words::is_no_long_flag);
    Some(match kind {
        ModeKind::Multirun => Mode::New(None),
        ModeKind::File => Mode::New(Some(value()?.into())),
        ModeKind::Resume => Mode::Resume(value()?.into()),
        ModeKind::RunPoint => Mode::RunPoint(value()?.into(), value()?.to_str()?.parse().ok()?),
        ModeKind::AsPoint => Mode::AsPoint(value()?.into(), value()?.to_str()?.parse().ok()?),
    })
}

/// The flag and its value as one override. `None` if it lacks a value.
fn read_setting(flag: &Flag, word: &mut Word, rest: &mut Rest) -> Option<OsString> {
    let (before, value, after) = if flag.value.is_empty() {
        return Some(word.whole.clone());
    } else if flag.is("--zip") {
        ("+=[[", word.value(rest, words::is_no_long_flag)?, "]]")
    } else if word.name.ends_with(".options") {
        // The value is itself a flag, of `sbatch`.
        ("+='", word.value(rest, |_| true)?, "'")
    } else {
        ("=", word.value(rest, words::is_no_long_flag)?, "")
    };
    let parts = [word.name.as_ref(), before.as_ref(), &*value, after.as_ref()];
    Some(OsString::from_iter(parts))
}
