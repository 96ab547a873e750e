//! From the words of a command line to what it asks for. No other code reads them.

use std::ffi::{OsStr, OsString};
use std::iter::Peekable;

use hyperconf_core::{
    Error, ErrorExt, Medium, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Result, Schema,
    suggest,
};

use super::flags::{Effect, Flag, Group, Topic, is_key};
use crate::arguments;
use crate::cli_builder::Program;
use crate::load::Layers;

/// What stands for the `--` of one of our flags, where clap has a flag of that name.
#[cfg(feature = "clap")]
pub(super) const OWN_PREFIX: &str = "--hyperconf-";
/// Words, each with its number on the command line.
#[cfg(feature = "clap")]
pub(super) type Numbered = [(usize, OsString)];

#[derive(Default)]
pub(super) struct Request {
    pub layers: Layers,
    /// What to print instead of running, with the value of its flag.
    pub topic: Option<(Topic, String)>,
    /// The values of `--set`, each with its number.
    pub set: Vec<(usize, OsString)>,
    #[cfg(feature = "run")]
    pub run: crate::run::by_command::WantedRun,
    #[cfg(feature = "sweep")]
    pub sweep: crate::sweep::request::SweepRequest,
}

/// One argument, split at its first `=`.
struct Word<'a> {
    number: usize,
    whole: &'a OsStr,
    name: String,
    attached: Option<&'a OsStr>,
}

struct Parser<'a> {
    program: &'a Program,
    schema: &'static Schema,
    is_sweep: bool,
    rest: Peekable<std::vec::IntoIter<Word<'a>>>,
    request: Request,
}

impl Request {
    pub fn parse(words: &[OsString], program: &Program, schema: &'static Schema) -> Result<Self> {
        let words = Word::all(words);
        let takes_positional = arguments::marked::has_positional(schema);
        let flags = words
            .iter()
            .position(|word| takes_positional && word.whole == "--")
            .unwrap_or(words.len());
        let is_mode = |word: &Word<'_>| {
            Flag::find(&word.name)
                .is_some_and(|flag| flag.group == Group::Mode && !is_key(&word.name, schema))
        };
        let is_sweep = words[..flags].iter().any(is_mode);
        let mut parser = Parser {
            program,
            schema,
            is_sweep,
            rest: words.into_iter().peekable(),
            request: Self::default(),
        };
        let (mut overrides, mut problems) = (Vec::new(), Vec::new());
        while let Some(word) = parser.rest.next() {
            match if word.number <= flags {
                parser.flag(&word)
            } else {
                Ok(None)
            } {
                Ok(Some(flag)) => problems.extend(parser.apply(flag, &word).err()),
                Ok(None) => overrides.push((word.number, word.whole.to_owned())),
                Err(problem) => problems.push(problem),
            }
        }
        let mut request = parser.request;
        request.layers.overrides =
            arguments::read(&overrides, schema, false, &mut request.layers.mistakes);
        // `--help` works whatever else was typed.
        match request.topic {
            Some((Topic::Help, _)) => Ok(request),
            _ => Error::check(problems).map(|()| request),
        }
    }

    /// Takes our flags out of a command line that clap parses, and gives the other words with their numbers.
    /// `is_unknown` says whether clap refuses a word, after those that are kept so far.
    #[cfg(feature = "clap")]
    pub fn parse_beside_clap(
        words: &[OsString],
        program: &Program,
        schema: &'static Schema,
        is_unknown: &dyn Fn(&Numbered, &OsStr) -> bool,
    ) -> Result<(Self, Vec<(usize, OsString)>)> {
        let rest = Word::all(words).into_iter().peekable();
        let mut parser = Parser {
            program,
            schema,
            is_sweep: true,
            rest,
            request: Self::default(),
        };
        let (mut kept, mut problems, mut for_sweeps) =
            (Vec::<(usize, OsString)>::new(), Vec::new(), None);
        while let Some(word) = parser.rest.next() {
            let name = word.name.replacen(OWN_PREFIX, "--", 1);
            let flag = Flag::find(&name).filter(|flag| {
                flag.is_offered("", program, schema, true)
                    && kept.iter().all(|(_, word)| word != "--")
            });
            // A sweep starts its points with the flags that take an index, whatever clap would make of them.
            match flag.filter(|flag| {
                flag.value().ends_with("INDEX")
                    || name != word.name
                    || is_unknown(&kept, word.whole)
            }) {
                Some(flag) => {
                    for_sweeps = for_sweeps
                        .or((flag.group == Group::Sweep).then(|| word.origin(&word.name)));
                    problems.extend(parser.apply(flag, &Word { name, ..word }).err());
                }
                None => kept.push((word.number, word.whole.to_owned())),
            }
        }
        #[cfg(feature = "sweep")]
        for_sweeps.take_if(|_| parser.request.sweep.is_asked_for());
        let is_no_sweep = |flag: Origin| {
            Problem::syntax(format!("`{}` is for sweeps", flag.text()), &flag)
                .with_help("add `--multirun`")
        };
        problems.extend(for_sweeps.map(is_no_sweep));
        Error::check(problems).map(|()| (parser.request, kept))
    }
}

impl<'a> Parser<'a> {
    /// The flag that a word is, or `None` for an override.
    ///
    /// A word that could be both a flag and a key that the config declares is refused, with the way to write each.
    fn flag(&mut self, word: &Word<'a>) -> Result<Option<&'static Flag>, Problem> {
        let (name, is_key) = (&word.name, is_key(&word.name, self.schema));
        let refusal =
            |message: &str| Problem::syntax(format!("`{name}` {message}"), &word.origin(name));
        let Some(flag) = Flag::find(name)
            .filter(|flag| flag.is_offered(name, self.program, self.schema, self.is_sweep))
        else {
            return match Flag::find(name) {
                _ if is_key => Ok(None),
                Some(flag) if flag.group == Group::Sweep && self.schema.has_keys() => {
                    Err(refusal("is for sweeps").with_help("add `--multirun`"))
                }
                _ => self.mistaken(word).map_or(Ok(None), Err),
            };
        };
        let value = word.attached.or(self
            .rest
            .peek()
            .filter(|next| next.is_plain())
            .map(|next| next.whole));
        let fits = match flag.value() {
            "" => value.is_none(),
            choices if choices.starts_with(char::is_lowercase) => choices
                .split('|')
                .any(|choice| value.is_some_and(|value| value == choice)),
            _ => {
                word.attached.is_some() || self.rest.peek().is_some_and(|next| !next.is_long_flag())
            }
        };
        match flag.group.prefix() {
            Some(prefix) if is_key && fits => {
                let (key, owner) = (name[2..].replace('-', "_"), prefix.trim_matches('-'));
                let help = format!(
                    "write `{key}=...` for the key, or `{prefix}{}` for the flag",
                    &name[2..]
                );
                Err(refusal(&format!(
                    "could be a key of the config or a flag of the {owner}"
                ))
                .with_help(help))
            }
            // An untyped config may have a key of any name, such as `--version 2`.
            _ if !fits
                && flag.group != Group::Common
                && (is_key || ["--version", "--accept"].contains(&&**name)) =>
            {
                Ok(None)
            }
            _ => Ok(Some(flag)),
        }
    }

    /// The problem with a word that looks like a flag, but is neither a flag nor a key.
    fn mistaken(&self, word: &Word<'_>) -> Option<Problem> {
        let (name, origin) = (
            &word.name,
            word.origin(word.whole.to_string_lossy())
                .slice(0..word.name.len()),
        );
        if let Some(instead) = crate::hydra::instead_of_flag(name) {
            return Some(
                Problem::unsupported(format!("`{name}` is not supported"))
                    .at(&origin)
                    .with_help(instead),
            );
        }
        let unknown =
            Problem::new(ProblemKind::UnknownKey, format!("unknown flag `{name}`")).at(&origin);
        if matches!(name.as_bytes(), [b'-', letter] if letter.is_ascii_alphabetic()) {
            return Some(unknown.with_help("`--help` lists them"));
        } else if !name.starts_with("--") || name.contains('.') || !self.schema.has_keys() {
            return None;
        }
        let offered = Flag::all().filter(|flag| {
            flag.group != Group::Optional
                && flag.is_offered(flag.long(), self.program, self.schema, self.is_sweep)
        });
        let known = Vec::from_iter(
            self.schema
                .keys()
                .into_iter()
                .chain(offered.map(Flag::long)),
        );
        // If a key is nearer than any flag, the loader suggests that key.
        let near = suggest::nearest(name, &known).filter(|near| near.starts_with("--"))?;
        Some(unknown.with_help(format!("did you mean `{near}`?")))
    }

    fn next_if(&mut self, fits: fn(&Word<'_>) -> bool) -> Option<&'a OsStr> {
        Some(self.rest.next_if(fits)?.whole)
    }

    fn apply(&mut self, flag: &Flag, word: &Word<'a>) -> Result<(), Problem> {
        let (long, mut origin) = (flag.long(), word.origin(word.whole.to_string_lossy()));
        let value = match (flag.value(), word.attached) {
            ("", Some(_)) if flag.group != Group::Sweep => {
                let help = format!("to set a key of that name, write `{}=...`", &long[2..]);
                return Err(
                    Problem::syntax(format!("`{long}` takes no value"), &origin).with_help(help)
                );
            }
            (_, Some(value)) => Some(value),
            ("", None) => Some("".as_ref()),
            ("[KEY]", None) => self.next_if(|next| next.is_plain()).or(Some("".as_ref())),
            // This value starts with `--`, since it is a flag of `sbatch`.
            _ if word.name.ends_with(".options") => self.next_if(|_| true),
            _ => self.next_if(|next| !next.is_long_flag()),
        };
        let lacks_value = Problem::syntax(format!("`{long}` needs a {}", flag.value()), &origin);
        let value = value.ok_or_else(|| lacks_value.clone())?;
        let text = value.display().to_string();
        if word.attached.is_none() && !text.is_empty() {
            origin = word.origin(format!("{} {text}", word.name));
        }
        let (request, refusal) = (&mut self.request, |message: &str| {
            Err(Problem::syntax(message, &origin))
        });
        match flag.effect {
            Effect::Config | Effect::Saved => request
                .layers
                .files
                .push((value.into(), flag.effect == Effect::Saved)),
            Effect::ConfigPath => request.layers.config_path = Some(value.into()),
            Effect::ConfigName => request.layers.config_name = Some(text),
            Effect::ConfigDir => request.layers.config_dir = Some(value.into()),
            Effect::Preset if request.layers.preset.is_some() => {
                return refusal("only one preset can be picked");
            }
            Effect::Preset => request.layers.preset = Some((text, origin)),
            Effect::Set => request.set.push((word.number, value.to_owned())),
            Effect::Lenient => request.layers.lenient = true,
            Effect::Print(Topic::Completions) if !["bash", "zsh", "fish"].contains(&&*text) => {
                return Err(
                    Problem::invalid("the shell must be `bash`, `zsh` or `fish`").at(&origin),
                );
            }
            Effect::Print(topic) if request.topic.is_some() && topic != Topic::Help => {
                return refusal(&format!("`{long}` cannot go with another flag that exits"));
            }
            Effect::Print(topic) => request.topic = Some((topic, text)),
            #[cfg(feature = "run")]
            Effect::RunName | Effect::Resume
                if request.run.name.is_some() || request.run.resume.is_some() =>
            {
                let problem =
                    Problem::syntax("only one `--resume` or `--run-name` can be given", &origin);
                return Err(problem.with_help("to rename a run, move its folder"));
            }
            #[cfg(feature = "run")]
            Effect::Resume | Effect::StartFrom(_)
                if request.run.resume.is_some() || request.run.earlier.is_some() =>
            {
                return refusal("only one `--resume`, `--from` or `--reproduce` can be given");
            }
            #[cfg(feature = "run")]
            Effect::RunName => request.run.name = Some(text),
            #[cfg(feature = "run")]
            Effect::Resume => request.run.resume = Some(value.into()),
            #[cfg(feature = "run")]
            Effect::StartFrom(relation) => request.run.earlier = Some((relation, value.into())),
            #[cfg(feature = "run")]
            Effect::Accept => match &*text {
                "program" => request.run.accepted.program = true,
                "code" => request.run.accepted.code = true,
                "inputs" => request.run.accepted.inputs = true,
                _ => return refusal("`--accept` needs `program`, `code` or `inputs`"),
            },
            #[cfg(feature = "sweep")]
            Effect::Sweep(mode) => {
                let index = flag
                    .value()
                    .ends_with("INDEX")
                    .then(|| self.rest.next()?.whole.to_str()?.parse().ok());
                let path = Some(value.into()).filter(|_| !flag.value().is_empty());
                if !request
                    .sweep
                    .set_mode(mode, path, index.unwrap_or(Some(0)).ok_or(lacks_value)?)
                {
                    return refusal(&format!(
                        "`{long}` cannot go with another flag that starts a sweep"
                    ));
                }
            }
            #[cfg(feature = "sweep")]
            Effect::Setting if value.to_str().is_none() => {
                return refusal("this argument is not valid Unicode");
            }
            #[cfg(feature = "sweep")]
            Effect::Setting => {
                let more = std::iter::from_fn(|| {
                    Some(
                        self.rest
                            .next_if(|next| long == "--skip-done" && next.is_plain())?
                            .whole,
                    )
                });
                request.sweep.set(
                    &word.name,
                    &Vec::from_iter([value].into_iter().chain(more)),
                    origin,
                );
            }
        }
        Ok(())
    }
}

impl<'a> Word<'a> {
    fn all(words: &'a [OsString]) -> Vec<Self> {
        words
            .iter()
            .zip(1..)
            .map(|(whole, number)| Self::new(number, whole))
            .collect()
    }

    fn new(number: usize, whole: &'a OsStr) -> Self {
        let parts = split(whole);
        let name = parts.map_or(whole, |(name, _)| name).display().to_string();
        Self {
            number,
            whole,
            name,
            attached: parts.map(|(_, value)| value),
        }
    }

    /// An origin that has this argument's number, and quotes `text` in messages.
    fn origin(&self, text: impl Into<String>) -> Origin {
        Origin::whole(Medium::Argument(self.number), text.into())
    }

    fn is_long_flag(&self) -> bool {
        self.name.starts_with("--")
    }

    /// Whether it is neither a flag nor an override.
    fn is_plain(&self) -> bool {
        !self.name.starts_with(['-', '+', '~']) && self.attached.is_none()
    }
}

/// Splits the bytes, since the value may be a path that is not UTF-8.
#[cfg(unix)]
fn split(argument: &OsStr) -> Option<(&OsStr, &OsStr)> {
    use std::os::unix::ffi::OsStrExt;

    let mut parts = argument
        .as_bytes()
        .splitn(2, |&byte| byte == b'=')
        .map(OsStr::from_bytes);
    parts.next().zip(parts.next())
}

/// An argument that is not Unicode stays whole. It is then no flag, and is refused.
#[cfg(not(unix))]
fn split(argument: &OsStr) -> Option<(&OsStr, &OsStr)> {
    let (name, value) = argument.to_str()?.split_once('=')?;
    Some((name.as_ref(), value.as_ref()))
}
