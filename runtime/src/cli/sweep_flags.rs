//! The flags of a sweep. They are flags only once a sweep is asked for, so they take no key from a program.

use std::ffi::OsString;
use std::path::PathBuf;

use hyperconf_core::error::{Error, Problem, Result};
use hyperconf_core::key::Segment;
use hyperconf_core::origin::{Medium, Origin};
use hyperconf_core::schema::Schema;

use super::flags::{Flag, flag};
use crate::sweep::supervisor::{AS_POINT, RUN_POINT};

/// The first four ask for a sweep. The rest are keys of its settings.
pub(super) const SWEEP_FLAGS: [Flag; 15] = [
    flag(
        Some("-m"),
        "--multirun",
        "",
        "Run once for each combination: KEY=A,B, range(A,B,STEP), glob(*), interval(A,B) or log_uniform(A,B).",
    ),
    flag(None, "--sweep", "FILE", "Run the sweep in this file."),
    flag(
        None,
        "--resume-sweep",
        "DIR",
        "Run the points of a saved sweep that have not succeeded.",
    ),
    flag(
        None,
        RUN_POINT,
        "DIR INDEX",
        "Run one point of a saved sweep.",
    ),
    flag(None, "--zip", "KEY,KEY", "Advance these axes together."),
    flag(
        None,
        "--samples",
        "N",
        "Draw this many times from the intervals.",
    ),
    flag(None, "--sweep-seed", "N", "Seed those draws."),
    flag(
        None,
        "--skip-broken",
        "",
        "Leave out the points that break a rule.",
    ),
    flag(None, "--dry-run", "", "Print the points, and exit."),
    flag(
        None,
        "--sweep-dir",
        "DIR",
        "Save the sweep here, and not under multirun/.",
    ),
    flag(None, "--jobs", "N", "Run this many points at a time."),
    flag(None, "--gpus", "ID,ID", "Give each job one of these GPUs."),
    flag(None, "--launcher", "local|slurm", "Where the points run."),
    flag(
        None,
        "--slurm.KEY",
        "VALUE",
        "Set partition, account, time, memory, cpus, gpus, throttle, max_array_size or options.",
    ),
    flag(
        None,
        "--print-script",
        "",
        "Save the sweep, and print its Slurm script without submitting it.",
    ),
];
const MODES: usize = 4;

pub(super) enum Mode {
    /// A new sweep, from this file too.
    New(Option<PathBuf>),
    Resume(PathBuf),
    RunPoint(PathBuf, usize),
    /// This process is the point.
    AsPoint(PathBuf, usize),
}

pub(super) type Numbered = Vec<(usize, OsString)>;

pub(super) struct SweepFlags {
    pub mode: Mode,
    /// Arguments for the sweep's settings.
    pub settings: Numbered,
}

fn name_of(argument: &OsString) -> String {
    argument
        .to_string_lossy()
        .split('=')
        .next()
        .unwrap_or_default()
        .to_owned()
}

/// The flag that `name` is. Each can also be written with `--sweep-`.
fn setting_flag(name: &str) -> Option<&'static Flag> {
    let name = name.replace('_', "-");
    let name = if name.starts_with("--slurm.") || name.starts_with("--sweep-slurm.") {
        "--slurm.KEY"
    } else {
        &name
    };
    SWEEP_FLAGS[MODES..]
        .iter()
        .find(|flag| flag.long == name || name.strip_prefix("--sweep-") == Some(&flag.long[2..]))
}

impl SweepFlags {
    /// Takes its flags out of `arguments`, if they ask for a sweep.
    pub fn take(arguments: &mut Numbered, schema: &'static Schema) -> Result<Option<Self>> {
        let is_key = |name: &str| {
            let first = name
                .trim_start_matches('-')
                .split('.')
                .next()
                .unwrap_or_default();
            name.starts_with("--")
                && schema
                    .at(&[Segment::Key(first.to_owned())])
                    .is_some_and(|it| !matches!(it, Schema::Any))
        };
        let is_mode = |name: &str| {
            name == "-m"
                || name == AS_POINT
                || (SWEEP_FLAGS[..MODES].iter().any(|it| it.long == name) && !is_key(name))
        };
        let is_sweep = arguments.iter().any(|(_, it)| is_mode(&name_of(it)));
        let (mut mode, mut settings, mut problems) = (None, Vec::new(), Vec::new());
        let mut rest = std::mem::take(arguments).into_iter().peekable();
        while let Some((number, argument)) = rest.next() {
            let (name, text) = (name_of(&argument), argument.to_string_lossy().into_owned());
            let refuse = |message: &str| {
                Problem::syntax(
                    format!("`{name}` {message}"),
                    &Origin::whole(Medium::Argument(number), name.clone()),
                )
            };
            let mut attached = text.split_once('=').map(|(_, value)| OsString::from(value));
            let mut value = || {
                attached.take().or_else(|| {
                    Some(
                        rest.next_if(|(_, it)| {
                            !it.to_string_lossy().starts_with("--") || name.ends_with("options")
                        })?
                        .1,
                    )
                })
            };
            match setting_flag(&name) {
                _ if is_mode(&name) => match (mode.take(), read_mode(&name, &mut value)) {
                    (None | Some(Mode::New(None)), Some(new @ Mode::New(_)))
                    | (None, Some(new))
                    | (Some(new @ Mode::New(_)), Some(Mode::New(None))) => mode = Some(new),
                    (_, Some(_)) => {
                        problems.push(refuse("cannot go with another flag that starts a sweep"))
                    }
                    (_, None) => problems.push(refuse("lacks its value").with_help("see `--help`")),
                },
                Some(_) if !is_sweep && schema.has_keys() && !is_key(&name) => {
                    problems.push(refuse("is for sweeps").with_help("add `--multirun`"))
                }
                Some(_) if is_sweep && is_key(&name) => {
                    let help = format!(
                        "write `{0}=...` for the key, or `--sweep-{0}` for the flag",
                        &name[2..]
                    );
                    problems.push(
                        refuse("could be a key of the config or a flag of the sweep")
                            .with_help(help),
                    );
                }
                Some(flag) if is_sweep => match (flag.long, (!flag.value.is_empty()).then(value)) {
                    (_, None) => settings.push((number, argument)),
                    (_, Some(None)) => problems.push(refuse("lacks its value")),
                    ("--zip", Some(Some(keys))) => {
                        settings.push((number, format!("{name}+=[[{}]]", keys.display()).into()))
                    }
                    (_, Some(Some(value))) if name.ends_with(".options") => {
                        settings.push((number, format!("{name}+='{}'", value.display()).into()))
                    }
                    (_, Some(Some(value))) => settings.push((
                        number,
                        OsString::from_iter([format!("{name}=").into(), value]),
                    )),
                },
                _ => arguments.push((number, argument)),
            }
        }
        Error::check(problems).map(|()| mode.map(|mode| Self { mode, settings }))
    }
}

fn read_mode(name: &str, value: &mut dyn FnMut() -> Option<OsString>) -> Option<Mode> {
    Some(match name {
        "--sweep" => Mode::New(Some(value()?.into())),
        "--resume-sweep" => Mode::Resume(value()?.into()),
        RUN_POINT => Mode::RunPoint(value()?.into(), value()?.to_str()?.parse().ok()?),
        AS_POINT => Mode::AsPoint(value()?.into(), value()?.to_str()?.parse().ok()?),
        _ => Mode::New(None),
    })
}
