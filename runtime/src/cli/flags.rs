//! The flags that every program has. All other arguments are overrides.

use std::path::PathBuf;

use hyperconf_core::{Error, Origin, Problem, ProblemKind, Result, Schema, Setting, suggest};

use super::version;
use super::words::{self, Flag, Numbered, Rest, Word};
use crate::cli_builder::Program;
use crate::files::Storage;
use crate::load::Loader;

pub(super) enum Effect {
    Config,
    Saved,
    Preset,
    Lenient,
    Explain,
    Completions,
    /// A request that takes no value.
    Ask(Request),
}

type FlagRow = (Effect, Flag);

#[rustfmt::skip]
pub(super) static FLAGS: [FlagRow; 10] = [
    (Effect::Config, Flag("-c, --config FILE",
        "Read this file, or standard input for -. Repeat it to stack files.")),
    (Effect::Preset, Flag("--preset NAME", "Start from a named experiment.")),
    (Effect::Lenient, Flag("--lenient", "Only warn of unknown and duplicate keys.")),
    (Effect::Ask(Request::PrintConfig), Flag("--print-config", "Print the config, and exit.")),
    (Effect::Ask(Request::Check), Flag("--check", "Check the config, and exit.")),
    (Effect::Explain, Flag("--explain [KEY]", "Show each layer that set a value, and which won.")),
    (Effect::Ask(Request::Template), Flag("--template", "Print a commented file of the defaults.")),
    (Effect::Ask(Request::Schema), Flag("--schema", "Print a JSON Schema for editors.")),
    (Effect::Completions, Flag("--completions SHELL", "Print completions for bash, zsh or fish.")),
    (Effect::Ask(Request::Help), Flag("-h, --help", "Print this help.")),
];

pub(super) static SAVED: FlagRow = (
    Effect::Saved,
    Flag(
        "--saved FILE",
        "Read a config that an earlier build saved, as it ran then.",
    ),
);

/// Whether `--saved` is a flag. It yields to a key of its name.
pub(super) fn has_saved(schema: &'static Schema) -> bool {
    !words::is_declared("saved", schema) && (schema.evolves() || !version::may_be_key(schema))
}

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
    /// The files that were given, or else the program's default file.
    pub files: Vec<PathBuf>,
    pub has_default_file: bool,
    /// The positions of those that were given with `--saved`.
    pub saved: Vec<usize>,
    preset: Option<(String, Origin)>,
    pub lenient: bool,
    pub request: Option<Request>,
    pub overrides: Numbered,
    /// What `--version` prints, if it was given. It is among the overrides too, since it
    /// may turn out to be a key.
    pub version: Option<String>,

    /// Whether `--accept program` was given.
    #[cfg(feature = "run")]
    pub accepts_program: bool,
    #[cfg(feature = "run")]
    pub run: super::run_flags::RunFlags,
    #[cfg(feature = "sweep")]
    pub sweep: Option<crate::sweep::request::SweepRequest>,
}

impl Flags {
    pub fn read(
        arguments: Numbered,
        program: &Program,
        storage: &Storage,
        schema: &'static Schema,
    ) -> Result<Self> {
        Self::read_yielding(arguments, program, storage, schema, false)
    }

    /// With `yields`, the flags of a search are left to be keys even if the type does not declare them.
    pub fn read_yielding(
        arguments: Numbered,
        program: &Program,
        storage: &Storage,
        schema: &'static Schema,
        #[cfg_attr(not(feature = "sweep"), expect(unused_variables))] yields: bool,
    ) -> Result<Self> {
        let mut flags = Self::default();
        #[cfg(feature = "run")]
        let arguments =
            super::run_flags::take_accept(arguments, schema, &mut flags.accepts_program);
        #[cfg(feature = "run")]
        let arguments = match program.starts_run {
            true => flags.run.take(arguments, schema)?,
            false => arguments,
        };
        #[cfg(feature = "sweep")]
        let arguments = super::sweep_flags::take(arguments, schema, yields, &mut flags.sweep)?;
        let mut rest = arguments.into_iter().peekable();
        let mut problems = Vec::new();
        let mut asks_version = false;
        while let Some(word) = rest.next().map(Word::new) {
            let saved = (SAVED.1.is(&word.name) && has_saved(schema)).then_some(&SAVED);
            if let Some(row) = FLAGS.iter().find(|it| it.1.is(&word.name)).or(saved) {
                problems.extend(flags.set(row, word, &mut rest).err());
            } else if let Some(problem) = flags.mistaken(&word.name, schema) {
                let origin = word.origin(word.whole.to_string_lossy());
                problems.push(problem.at(&origin.slice(0..word.name.len())));
            } else {
                let has_value = rest.peek().is_some_and(|it| words::is_plain(&it.1));
                asks_version |= word.whole == version::FLAG.0 && !has_value;
                flags.overrides.push((word.number, word.whole));
            }
        }
        #[cfg(feature = "run")]
        if let (Some(_), Some((_, origin))) = (&flags.run.resume, &flags.preset) {
            let problem = Problem::syntax("a preset cannot go with `--resume`", origin);
            problems.push(problem.with_help("the run goes on with its own config"));
        }
        if flags.files.is_empty() {
            flags.has_default_file = true;
            flags.files.extend(program.file.clone());
        }
        // `--help` works whatever else was typed.
        if !matches!(flags.request, Some(Request::Help)) {
            Error::check(problems)?;
            if asks_version {
                flags.version = version::text(program, storage, &flags.files, schema);
            }
        }
        Ok(flags)
    }

    fn set(&mut self, row: &FlagRow, mut word: Word, rest: &mut Rest) -> Result<(), Problem> {
        let (effect, flag) = row;
        let (long, value) = flag.parts();
        let mut origin = word.origin(word.whole.to_string_lossy());
        let is_attached = word.attached.is_some();
        let given = match effect {
            _ if value.is_empty() && is_attached => {
                let help = format!("to set a key of that name, write `{}=...`", &long[2..]);
                let problem = Problem::syntax(format!("`{long}` takes no value"), &origin);
                return Err(problem.with_help(help));
            }
            _ if value.is_empty() => "".into(),
            Effect::Explain => word.value(rest, words::is_plain).unwrap_or_default(),
            _ => word
                .value(rest, words::is_no_long_flag)
                .ok_or_else(|| Problem::syntax(format!("`{long}` needs a {value}"), &origin))?,
        };
        let text = given.display().to_string();
        if !is_attached && !text.is_empty() {
            origin = word.origin(format!("{} {text}", word.name));
        }
        let mut ask = |request| {
            if self.request.is_some() && !matches!(request, Request::Help) {
                let message = format!("`{long}` cannot go with another flag that exits");
                return Err(Problem::syntax(message, &origin));
            }
            self.request = Some(request);
            Ok(())
        };
        match effect {
            Effect::Config => self.files.push(given.into()),
            Effect::Saved => {
                self.saved.push(self.files.len());
                self.files.push(given.into());
            }
            Effect::Preset if self.preset.is_some() => {
                return Err(Problem::syntax("only one preset can be picked", &origin));
            }
            Effect::Preset => self.preset = Some((text, origin)),
            Effect::Lenient => self.lenient = true,
            Effect::Explain => ask(Request::Explain(text))?,
            Effect::Completions => ask(Request::Completions(shell(&text, &origin)?))?,
            Effect::Ask(request) => ask(request.clone())?,
        }
        Ok(())
    }

    /// The problem with an argument that looks like a flag, but is neither a flag nor a key.
    fn mistaken(&self, name: &str, schema: &'static Schema) -> Option<Problem> {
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
        known.extend(FLAGS.iter().map(|(_, flag)| flag.parts().0));
        #[cfg(feature = "run")]
        if self.run.is_offered {
            known.extend(super::run_flags::FLAGS.map(|it| it.parts().0));
        }
        // If a key is nearer than any flag, the loader suggests that key.
        let near = suggest::nearest(name, &known)?;
        let help = format!("did you mean `{near}`?");
        near.starts_with("--").then(|| unknown.with_help(help))
    }

    pub fn add_files<T: Setting>(&self, mut loader: Loader<T>) -> Loader<T> {
        for (position, file) in self.files.iter().enumerate() {
            loader = match file.to_str() {
                _ if self.saved.contains(&position) => loader.saved(file),
                Some("-") => loader.stdin(None),
                _ => loader.file(file),
            };
        }
        loader
    }

    /// The flags that choose the layers, to be read again later.
    #[cfg(feature = "sweep")]
    pub fn of_layers(&self) -> Vec<std::ffi::OsString> {
        let mut words = Vec::new();
        for (position, file) in self
            .files
            .iter()
            .enumerate()
            .filter(|_| !self.has_default_file)
        {
            let flag = if self.saved.contains(&position) {
                "--saved="
            } else {
                "--config="
            };
            words.push([flag.as_ref(), file.as_os_str()].into_iter().collect());
        }
        words.extend(
            self.preset
                .iter()
                .map(|(name, _)| format!("--preset={name}").into()),
        );
        words.extend(self.lenient.then(|| "--lenient".into()));
        words
    }

    /// Adds the files that are on the command line.
    pub fn add_given_files<T: Setting>(&self, loader: Loader<T>) -> Loader<T> {
        if self.has_default_file {
            loader
        } else {
            self.add_files(loader)
        }
    }

    /// Adds the files and the overrides that are on the command line.
    pub fn add_given<T: Setting>(&self, loader: Loader<T>) -> Loader<T> {
        self.add_given_files(loader)
            .numbered_args(self.overrides.clone())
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

fn shell(name: &str, origin: &Origin) -> Result<Shell, Problem> {
    match name {
        "bash" => Ok(Shell::Bash),
        "zsh" => Ok(Shell::Zsh),
        "fish" => Ok(Shell::Fish),
        _ => Err(Problem::invalid("the shell must be `bash`, `zsh` or `fish`").at(origin)),
    }
}
