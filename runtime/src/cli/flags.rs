//! The flags that every program has. All other arguments are overrides.

use std::ffi::OsString;
use std::iter::Peekable;
use std::path::PathBuf;

use hyperconf_core::error::{Error, Problem, ProblemKind, Result, suggest};
use hyperconf_core::key::Segment;
use hyperconf_core::origin::{Medium, Origin};
use hyperconf_core::schema::Schema;

use super::completions::Shell;

pub(super) struct Flag {
    pub short: Option<&'static str>,
    pub long: &'static str,
    pub value: &'static str,
    pub doc: &'static str,
}

pub(super) const fn flag(
    short: Option<&'static str>,
    long: &'static str,
    value: &'static str,
    doc: &'static str,
) -> Flag {
    Flag {
        short,
        long,
        value,
        doc,
    }
}

pub(super) const FLAGS: [Flag; 10] = [
    flag(
        Some("-c"),
        "--config",
        "FILE",
        "Read this file, or standard input for -. Repeat it to stack files.",
    ),
    flag(None, "--preset", "NAME", "Start from a named experiment."),
    flag(
        None,
        "--lenient",
        "",
        "Only warn of unknown and duplicate keys.",
    ),
    flag(None, "--print-config", "", "Print the config, and exit."),
    flag(None, "--check", "", "Check the config, and exit."),
    flag(
        None,
        "--explain",
        "[KEY]",
        "Show each layer that set a value, and which won.",
    ),
    flag(
        None,
        "--template",
        "",
        "Print a commented file of the defaults.",
    ),
    flag(None, "--schema", "", "Print a JSON Schema for editors."),
    flag(
        None,
        "--completions",
        "SHELL",
        "Print completions for bash, zsh or fish.",
    ),
    flag(Some("-h"), "--help", "", "Print this help."),
];

/// Hydra's flags, and what to do instead.
const HYDRAS: [(&[&str], &str); 4] = [
    (
        &[
            "--config-name",
            "-cn",
            "--config-path",
            "-cp",
            "--config-dir",
            "-cd",
        ],
        "give the file itself, with `-c`",
    ),
    (&["--cfg", "--resolve"], "use `--print-config`"),
    (&["--info"], "use `--explain`"),
    (
        &["--multirun", "-m"],
        "build the program with hyperconf's `sweep` feature",
    ),
];

pub(super) enum Request {
    Help,
    Check,
    PrintConfig,
    Explain(String),
    Template,
    Schema,
    Completions(Shell),
}

#[derive(Default)]
pub(super) struct Flags {
    pub files: Vec<PathBuf>,
    pub preset: Option<(String, Origin)>,
    pub lenient: bool,
    /// What to do instead of running.
    pub request: Option<Request>,
    /// Each with its number on the command line.
    pub overrides: Vec<(usize, OsString)>,
}

type Arguments = Peekable<std::vec::IntoIter<(usize, OsString)>>;

impl Flags {
    pub fn read(arguments: Vec<(usize, OsString)>, schema: &'static Schema) -> Result<Self> {
        let mut arguments: Arguments = arguments.into_iter().peekable();
        let (mut flags, mut problems) = (Self::default(), Vec::new());
        while let Some((number, argument)) = arguments.next() {
            let text = argument.to_string_lossy();
            let origin = Origin::whole(Medium::Argument(number), text.to_string());
            let (name, attached) = text
                .split_once('=')
                .map_or((&*text, None), |(name, it)| (name, Some(it)));
            if let Some(flag) = FLAGS
                .iter()
                .find(|flag| flag.long == name || flag.short == Some(name))
            {
                let value = take_value(flag, attached, &mut arguments, &origin);
                problems.extend(
                    value
                        .and_then(|value| flags.set(flag, value, number, &origin))
                        .err(),
                );
            } else if let Some(problem) = mistaken(name, schema) {
                problems.push(problem.at(&origin.slice(0..name.len())));
            } else {
                flags.overrides.push((number, argument));
            }
        }
        // Whoever asks for help gets it, whatever else they typed.
        if !matches!(flags.request, Some(Request::Help)) {
            Error::check(problems)?;
        }
        Ok(flags)
    }

    fn set(
        &mut self,
        flag: &Flag,
        value: OsString,
        number: usize,
        word: &Origin,
    ) -> Result<(), Problem> {
        let text = value.to_string_lossy().into_owned();
        let origin = match text.is_empty() || word.text().contains('=') {
            true => word.clone(),
            false => Origin::whole(Medium::Argument(number), format!("{} {text}", word.text())),
        };
        let request = match flag.long {
            "--config" => {
                self.files.push(value.into());
                return Ok(());
            }
            "--preset" if self.preset.is_some() => {
                return Err(Problem::syntax("only one preset can be picked", &origin));
            }
            "--preset" => {
                self.preset = Some((text, origin));
                return Ok(());
            }
            "--lenient" => {
                self.lenient = true;
                return Ok(());
            }
            "--print-config" => Request::PrintConfig,
            "--check" => Request::Check,
            "--explain" => Request::Explain(text),
            "--template" => Request::Template,
            "--schema" => Request::Schema,
            "--completions" => {
                Request::Completions(Shell::named(&text).map_err(|it| it.at(&origin))?)
            }
            _ => Request::Help,
        };
        if self.request.is_some() && !matches!(request, Request::Help) {
            return Err(Problem::syntax(
                format!("`{}` cannot go with another flag that exits", flag.long),
                &origin,
            ));
        }
        self.request = Some(request);
        Ok(())
    }
}

fn take_value(
    flag: &Flag,
    attached: Option<&str>,
    arguments: &mut Arguments,
    origin: &Origin,
) -> Result<OsString, Problem> {
    let long = flag.long;
    let mut next = |fits: fn(&str) -> bool| {
        arguments
            .next_if(|(_, it)| fits(&it.to_string_lossy()))
            .map(|(_, it)| it)
    };
    match (flag.value, attached) {
        ("", None) => Ok(OsString::new()),
        ("", Some(_)) => Err(Problem::syntax(format!("`{long}` takes no value"), origin)
            .with_help(format!(
                "to set a key of that name, write `{}=...`",
                &long[2..]
            ))),
        (_, Some(attached)) => Ok(attached.into()),
        ("[KEY]", None) => Ok(
            next(|it| !it.starts_with(['-', '+', '~']) && !it.contains('=')).unwrap_or_default(),
        ),
        (value, None) => next(|it| !it.starts_with("--"))
            .ok_or_else(|| Problem::syntax(format!("`{long}` needs a {value}"), origin)),
    }
}

/// The problem with what looks like a flag, but is neither ours nor a key.
fn mistaken(name: &str, schema: &'static Schema) -> Option<Problem> {
    let key = name.strip_prefix("--").unwrap_or(name);
    let is_declared = schema
        .at(&[Segment::Key(key.to_owned())])
        .is_some_and(|it| !matches!(it, Schema::Any));
    if !name.starts_with('-') || is_declared {
        return None;
    }
    if let Some((_, instead)) = HYDRAS.iter().find(|(names, _)| names.contains(&name)) {
        return Some(
            Problem::unsupported(format!("`{name}` is not supported")).with_help(*instead),
        );
    }
    if matches!(name.as_bytes(), [b'-', letter] if letter.is_ascii_alphabetic()) {
        let problem = Problem::new(ProblemKind::UnknownKey, format!("unknown flag `{name}`"));
        return Some(problem.with_help("`--help` lists them"));
    }
    // A key that is nearer than any flag gets its suggestion from the loader.
    let keys = schema.children().into_iter().map(|(key, _)| key);
    let near = suggest::nearest(name, keys.chain(FLAGS.iter().map(|flag| flag.long)))?;
    let is_flag = near.starts_with("--")
        && name.starts_with("--")
        && !name.contains('.')
        && schema.has_keys();
    is_flag.then(|| {
        Problem::new(ProblemKind::UnknownKey, format!("unknown flag `{name}`"))
            .with_help(format!("did you mean `{near}`?"))
    })
}
