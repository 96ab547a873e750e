//! The flags of a sweep. Most are flags only once a sweep is asked for, so that a program
//! can have keys with the same names.

use std::ffi::OsString;
use std::path::PathBuf;

use hyperconf_core::{Error, Problem, Result, Schema, Value};

use super::version;
use super::words::{self, Flag, Numbered, Rest, Word};
use crate::export::spell_argument;
use crate::sweep::program::{AS_POINT, RUN_POINT};
use crate::sweep::request::SweepMode::{self, AsPoint, New, Resume, RunPoint};
use crate::sweep::request::SweepRequest;

/// The flags that ask for a sweep. [`read_mode`] reads their values.
#[rustfmt::skip]
const MODES: &[Flag] = &[
    Flag("-m, --multirun", "Run once for each combination: \
        KEY=A,B, range(A,B,STEP), glob(*), interval(A,B) or log_uniform(A,B)."),
    Flag("--sweep FILE", "Run the sweep in this file."),
    Flag("--resume-sweep DIR", "Run the points of a saved sweep that have not succeeded."),
    Flag("--run-point DIR INDEX", "Run one point of a saved sweep."),
];

/// The flags that are overrides of the sweep's settings.
#[rustfmt::skip]
const SETTINGS: &[Flag] = &[
    Flag("--zip KEY,KEY", "Advance these axes together."),
    Flag("--samples N", "Draw this many times from the intervals."),
    Flag("--sweep-seed N", "Seed those draws."),
    Flag("--skip-broken", "Leave out the points that break a rule."),
    Flag("--dry-run", "Print the points, and exit."),
    Flag("--sweep-dir DIR", "Save the sweep here, and not under multirun/."),
    Flag("--jobs N", "Run this many points at a time."),
    Flag("--gpus ID,ID", "Give each job one of these GPUs."),
    Flag("--launcher local|slurm", "Where the points run."),
    Flag("--slurm.KEY VALUE",
        "Set partition, account, time, memory, cpus, gpus, throttle, max_array_size or options."),
    Flag("--print-script", "Save the sweep, and print its Slurm script without submitting it."),
];

/// More of those. Programs may have had keys of these names first, so a key wins without a word.
#[rustfmt::skip]
const YIELDING: &[Flag] = &[
    Flag("--minimize METRIC", "Name the best point by this metric. With --samples, search for it."),
    Flag("--maximize METRIC", "The same, where higher is better."),
    Flag("--prune asha", "Stop a search's poor points early."),
    Flag("--prune-after STEP", "Stop none before this step."),
    Flag("--skip-done DIR", "Leave out the points that equal a finished run in this folder."),
];

/// The name of that flag, if `argument` is one of [`YIELDING`] and could be a key that the type does not declare.
pub(super) fn yielding(argument: &OsString, schema: &'static Schema) -> Option<String> {
    let name = Word::new((0, argument.clone())).name.replace('_', "-");
    let key = name.strip_prefix("--")?;
    (is_yielding(&name) && version::may_be_key(schema) && !words::is_declared(key, schema))
        .then(|| key.to_owned())
}

fn is_yielding(name: &str) -> bool {
    YIELDING.iter().any(|it| it.is(&name.replace('_', "-")))
}

/// The flags that help lists.
pub(super) fn listed() -> Vec<Flag> {
    [MODES, SETTINGS, YIELDING].concat()
}

/// Reads the flags of a sweep into `sweep`, and returns the other arguments.
pub(super) fn take(
    arguments: Numbered,
    schema: &'static Schema,
    yields: bool,
    sweep: &mut Option<SweepRequest>,
) -> Result<Numbered> {
    if words::asks_for_help(&arguments) {
        return Ok(arguments);
    }
    // Whether `name` is `--key` or `--key.inner` for a key of the config.
    let is_key = |name: &str| {
        let first = name.trim_start_matches('-').split('.').next();
        name.starts_with("--") && first.is_some_and(|key| words::is_declared(key, schema))
    };
    let is_mode =
        |name: &str| name == AS_POINT || (MODES.iter().any(|it| it.is(name)) && !is_key(name));
    let mut words = arguments.iter().cloned().map(Word::new);
    let is_sweep = words.any(|word| is_mode(&word.name));
    let mut mode = None;
    let (mut settings, mut others, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    let mut rest = arguments.into_iter().peekable();
    while let Some(mut word) = rest.next().map(Word::new) {
        let name = word.name.clone();
        let origin = word.origin(&name);
        let refusal = |message| Problem::syntax(format!("`{name}` {message}"), &origin);
        match setting_flag(&name).filter(|_| !(is_yielding(&name) && (yields || is_key(&name)))) {
            _ if is_mode(&name) => match (&mode, read_mode(&name, &mut word, &mut rest)) {
                (_, None) => problems.push(refusal("lacks its value").with_help("see `--help`")),
                // `--multirun` and `--sweep` go together, in either order.
                (Some(New(_)), Some(New(None))) => {}
                (None, new) | (Some(New(None)), new @ Some(New(_))) => mode = new,
                _ => problems.push(refusal("cannot go with another flag that starts a sweep")),
            },
            Some(_) if is_sweep && is_key(&name) => {
                let key = &name[2..];
                let help =
                    format!("write `{key}=...` for the key, or `--sweep-{key}` for the flag");
                let problem = refusal("could be a key of the config or a flag of the sweep");
                problems.push(problem.with_help(help));
            }
            Some(flag) if is_sweep && flag.is("--skip-done") => {
                let first = word.value(&mut rest, words::is_no_long_flag);
                problems.extend(first.is_none().then(|| refusal("lacks its value")));
                let more = std::iter::from_fn(|| word.value(&mut rest, words::is_plain));
                let dirs = Vec::from_iter(
                    first
                        .into_iter()
                        .chain(more)
                        .map(|it| Value::from_path(it.as_ref())),
                );
                settings.push((
                    word.number,
                    format!("--skip-done+={}", spell_argument(&dirs.into())).into(),
                ));
            }
            Some(flag) if is_sweep => match read_setting(flag, &mut word, &mut rest) {
                Some(setting) => settings.push((word.number, setting)),
                None => problems.push(refusal("lacks its value")),
            },
            Some(_) if schema.has_keys() && !is_key(&name) => {
                problems.push(refusal("is for sweeps").with_help("add `--multirun`"));
            }
            _ => others.push((word.number, word.whole)),
        }
    }
    *sweep = mode.map(|mode| SweepRequest { mode, settings });
    Error::check(problems).map(|()| others)
}

/// Finds one of [`SETTINGS`]. Each can also be written with `--sweep-` in place of `--`.
fn setting_flag(name: &str) -> Option<Flag> {
    let name = name.replace('_', "-");
    let mut bare = name.replacen("--sweep-", "--", 1);
    if bare.starts_with("--slurm.") {
        bare = "--slurm.KEY".to_owned();
    }
    let found = SETTINGS
        .iter()
        .chain(YIELDING)
        .find(|it| it.is(&name) || it.is(&bare));
    found.copied()
}

/// Returns `None` if the flag lacks a value.
fn read_mode(name: &str, word: &mut Word, rest: &mut Rest) -> Option<SweepMode> {
    let mut value = || word.value(rest, words::is_no_long_flag).map(PathBuf::from);
    Some(match name {
        "--sweep" => New(Some(value()?)),
        "--resume-sweep" => Resume(value()?),
        RUN_POINT => RunPoint(value()?, value()?.to_str()?.parse().ok()?),
        AS_POINT => AsPoint(value()?, value()?.to_str()?.parse().ok()?),
        // `--multirun` has no value.
        _ => New(None),
    })
}

/// Joins the flag and its value into one override. Returns `None` if it lacks a value.
fn read_setting(flag: Flag, word: &mut Word, rest: &mut Rest) -> Option<OsString> {
    let (before, value, after) = match flag.parts() {
        (_, "") => return Some(word.whole.clone()),
        ("--zip", _) => ("+=[[", word.value(rest, words::is_no_long_flag)?, "]]"),
        // This value starts with `--`, since it is a flag of `sbatch`.
        _ if word.name.ends_with(".options") => ("+='", word.value(rest, |_| true)?, "'"),
        _ => ("=", word.value(rest, words::is_no_long_flag)?, ""),
    };
    let parts = [word.name.as_ref(), before.as_ref(), &*value, after.as_ref()];
    Some(OsString::from_iter(parts))
}
