//! The flags that every program has. All other arguments are overrides.

use std::ffi::OsString;
use std::path::PathBuf;

use hyperconf_core::{Error, Origin, Problem, ProblemKind, Result, Schema, suggest};

use super::words::{self, Flag, Numbered, Rest, Word, flag};
use crate::cli_builder::Program;

pub(super) enum Action {
    Config,
    Preset,
    Lenient,
    Explain,
    Completions,
    /// A request that takes no value.
    Ask(Request),
}

type Row = (Action, Flag);

#[rustfmt::skip]
pub(super) static FLAGS: [Row; 10] = [
    (Action::Config, flag("--config", "FILE",
        "Read this file, or standard input for -. Repeat it to stack files.").or("-c")),
    (Action::Preset, flag("--preset", "NAME", "Start from a named experiment.")),
    (Action::Lenient, flag("--lenient", "", "Only warn of unknown and duplicate keys.")),
    (Action::Ask(Request::PrintConfig), flag("--print-config", "", "Print the config, and exit.")),
    (Action::Ask(Request::Check), flag("--check", "", "Check the config, and exit.")),
    (Action::Explain, flag("--explain", "[KEY]",
        "Show each layer that set a value, and which won.")),
    (Action::Ask(Request::Template), flag("--template", "",
        "Print a commented file of the defaults.")),
    (Action::Ask(Request::Schema), flag("--schema", "", "Print a JSON Schema for editors.")),
    (Action::Completions, flag("--completions", "SHELL",
        "Print completions for bash, zsh or fish.")),
    (Action::Ask(Request::Help), flag("--help", "", "Print this help.").or("-h")),
];

/// It is not among [`FLAGS`], because it gives way to a key of the same name.
pub(super) static VERSION: Flag = flag("--version", "", "Print the version, and exit.");

/// What to do instead of running.
#[derive(Clone)]
pub(super) enum Request {
    Help,
    Check,
    PrintConfig,
    Explain(String),
    Template,
    Schema,
    Completions(Shell),
}

#[derive(Clone, Copy)]
pub(super) enum Shell {
    Bash,
    Zsh,
    Fish,
}

#[derive(Default)]
pub(super) struct Flags {
    files: Vec<PathBuf>,
    preset: Option<(String, Origin)>,
    pub lenient: bool,
    pub request: Option<Request>,
    pub overrides: Numbered,
    /// Whether one of the overrides is `--version` with no value, and help is not asked for.
    pub asks_version: bool,
}

impl Flags {
    pub fn read(arguments: Numbered, schema: &'static Schema) -> Result<Self> {
        let mut rest = arguments.into_iter().peekable();
        let mut flags = Self::default();
        let mut problems = Vec::new();
        while let Some(word) = rest.next().map(Word::new) {
            if let Some(row) = FLAGS.iter().find(|(_, flag)| flag.is(&word.name)) {
                if let Err(problem) = flags.set(row, word, &mut rest) {
                    problems.push(problem);
                }
            } else if let Some(problem) = mistaken(&word.name, schema) {
                let origin = word.origin(&word.whole.to_string_lossy());
                problems.push(problem.at(&origin.slice(0..word.name.len())));
            } else {
                let has_value = matches!(rest.peek(), Some((_, next)) if words::is_plain(next));
                flags.asks_version |= word.whole == VERSION.long && !has_value;
                flags.overrides.push((word.number, word.whole));
            }
        }
        // Whoever asks for help gets it, whatever else they typed.
        match flags.request {
            Some(Request::Help) => flags.asks_version = false,
            _ => Error::check(problems)?,
        }
        Ok(flags)
    }

    fn set(&mut self, row: &Row, mut word: Word, rest: &mut Rest) -> Result<(), Problem> {
        let (action, Flag { long, value, .. }) = row;
        let mut origin = word.origin(&word.whole.to_string_lossy());
        let is_attached = word.attached.is_some();
        let given = if value.is_empty() && is_attached {
            let help = format!("to set a key of that name, write `{}=...`", &long[2..]);
            let problem = Problem::syntax(format!("`{long}` takes no value"), &origin);
            return Err(problem.with_help(help));
        } else if value.is_empty() {
            OsString::new()
        } else if matches!(action, Action::Explain) {
            word.value(rest, words::is_plain).unwrap_or_default()
        } else {
            let lacking = || Problem::syntax(format!("`{long}` needs a {value}"), &origin);
            let given = word.value(rest, words::is_no_long_flag);
            given.ok_or_else(lacking)?
        };
        let text = given.to_string_lossy().into_owned();
        if !is_attached && !text.is_empty() {
            origin = word.origin(&format!("{} {text}", word.name));
        }
        match action {
            Action::Config => self.files.push(given.into()),
            Action::Preset if self.preset.is_some() => {
                return Err(Problem::syntax("only one preset can be picked", &origin));
            }
            Action::Preset => self.preset = Some((text, origin)),
            Action::Lenient => self.lenient = true,
            Action::Explain => self.ask(Request::Explain(text), long, &origin)?,
            Action::Completions => self.ask(completions(&text, &origin)?, long, &origin)?,
            Action::Ask(request) => self.ask(request.clone(), long, &origin)?,
        }
        Ok(())
    }

    fn ask(&mut self, request: Request, flag: &str, origin: &Origin) -> Result<(), Problem> {
        if self.request.is_some() && !matches!(request, Request::Help) {
            let message = format!("`{flag}` cannot go with another flag that exits");
            return Err(Problem::syntax(message, origin));
        }
        self.request = Some(request);
        Ok(())
    }

    /// The files that were given, or else the program's own.
    pub fn files<'a>(&'a self, program: &'a Program) -> &'a [PathBuf] {
        match self.files.as_slice() {
            [] => program.file.as_slice(),
            files => files,
        }
    }

    /// The position of the chosen preset among the program's. Of two with one name, the last wins.
    pub fn preset(&self, program: &Program) -> Result<Option<usize>, Problem> {
        let Some((name, origin)) = &self.preset else {
            return Ok(None);
        };
        if let Some(index) = program.presets.iter().rposition(|it| it == name) {
            return Ok(Some(index));
        }
        let names = suggest::borrowed(&program.presets);
        let note = match names.len() {
            0 => "this program has none".to_owned(),
            _ => format!("it can be {}", suggest::choices(&names)),
        };
        let problem = Problem::invalid(format!("unknown preset `{name}`")).at(origin);
        let help = suggest::did_you_mean(name, &names);
        Err(problem.note(note).maybe_help(help))
    }
}

fn completions(shell: &str, origin: &Origin) -> Result<Request, Problem> {
    match shell {
        "bash" => Ok(Request::Completions(Shell::Bash)),
        "zsh" => Ok(Request::Completions(Shell::Zsh)),
        "fish" => Ok(Request::Completions(Shell::Fish)),
        _ => Err(Problem::invalid("the shell must be `bash`, `zsh` or `fish`").at(origin)),
    }
}

/// The problem with an argument that looks like a flag, but is neither a flag nor a key.
fn mistaken(name: &str, schema: &'static Schema) -> Option<Problem> {
    let key = name.strip_prefix("--").unwrap_or(name);
    if !name.starts_with('-') || words::is_declared(key, schema) {
        return None;
    }
    if let Some(instead) = crate::hydra::instead_of_flag(name) {
        let problem = Problem::unsupported(format!("`{name}` is not supported"));
        return Some(problem.with_help(instead));
    }
    let unknown = Problem::new(ProblemKind::UnknownKey, format!("unknown flag `{name}`"));
    if matches!(name.as_bytes(), [b'-', letter] if letter.is_ascii_alphabetic()) {
        return Some(unknown.with_help("`--help` lists them"));
    } else if !name.starts_with("--") || name.contains('.') || !schema.has_keys() {
        return None;
    }
    let mut known = schema.keys();
    for (_, flag) in &FLAGS {
        known.push(flag.long);
    }
    // If a key is nearer than any flag, the loader suggests that key.
    let near = suggest::nearest(name, &known)?;
    let help = format!("did you mean `{near}`?");
    near.starts_with("--").then(|| unknown.with_help(help))
}
