//! Sorting what clap has matched into layers: its defaults, its variables, and the flags that were really given.

use std::cell::RefCell;
use std::ffi::OsString;
use std::sync::Arc;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, Subcommand};
use hyperconf_core::interop::codec::Codec;
use hyperconf_core::merge::Action;
use hyperconf_core::origin::credential;
use hyperconf_core::{
    KeyPath, Medium, Origin, OriginExt, Problem, ProblemExt, Record, Schema, Setting, Value,
    ValueExt,
};

use super::argument::{Argument, FromValues, subcommand};
use super::constraints::{Choice, Constrained, Constraints};
use crate::arguments::Assignment;
use crate::load::Layers;

#[diagnostic::on_unimplemented(
    message = "hyperconf cannot see the arguments of `{Self}`",
    label = "this type is parsed by clap too",
    note = "add `#[derive(Config)] #[config(clap)]` to it"
)]
pub trait FromClap: Setting {
    fn gather(place: Place<'_>);
}

#[diagnostic::do_not_recommend]
impl<T: FromClap> FromClap for Box<T> {
    fn gather(place: Place<'_>) {
        T::gather(place);
    }
}

#[derive(Default)]
pub(crate) struct Gathered {
    defaults: Vec<Assignment>,
    variables: Vec<Assignment>,
    flags: Vec<Assignment>,
    /// The choices of subcommands, outermost first.
    choices: Vec<Assignment>,
    /// Where the keys of each chosen subcommand are.
    pub sections: Vec<KeyPath>,
    arguments: Vec<Constrained>,
    subcommands: Vec<Vec<Choice>>,
    /// The fields that repeat a global argument, each with its id.
    copies: Vec<(KeyPath, &'static str)>,
    problems: Vec<Problem>,
}

impl Gathered {
    /// `words` are the arguments that `command` has parsed, each with its number.
    pub fn of(
        gather: fn(Place<'_>),
        command: &Command,
        matches: &ArgMatches,
        words: &[(usize, OsString)],
    ) -> Self {
        let gathered = RefCell::default();
        gather(Place {
            command,
            matches: Some(matches),
            words,
            choices: Vec::new(),
            path: KeyPath::default(),
            record: &Record::EMPTY,
            schema: &Schema::Opaque,
            gathered: &gathered,
        });
        gathered.into_inner()
    }

    /// Puts it below the overrides of `layers`. If there are other layers, the `command` checks what they give.
    /// A sweep saves its overrides, so the variables of a new one go among those.
    pub fn add_to(
        mut self,
        layers: &mut Layers,
        command: Option<fn() -> Command>,
        is_new_sweep: bool,
    ) {
        for (path, id) in self.copies {
            let original = self
                .arguments
                .iter()
                .find(|argument| argument.is_global(id));
            let copy = |original: &Constrained| {
                Assignment::new(
                    0,
                    &path.to_string(),
                    Action::Set,
                    &format!("${{{}}}", original.path),
                )
            };
            self.defaults.extend(original.map(copy));
        }
        if is_new_sweep {
            // A credential stays a variable, so that it is saved as a reference.
            let plain = self.variables.extract_if(.., |variable| {
                !credential::is_in(variable.value.origin.text())
            });
            self.flags.splice(..0, plain);
        }
        if let Some(command) = command {
            let constraints = Constraints {
                command,
                arguments: self.arguments,
                subcommands: self.subcommands,
            };
            for (loser, winner) in constraints.overridden() {
                let flag = self
                    .flags
                    .iter()
                    .find(|flag| flag.path == winner.path.0)
                    .filter(|_| !loser.default.is_unset());
                let reset = flag.map(|flag| {
                    Assignment::parsed(
                        loser.path.clone(),
                        loser.default.clone().with_origin(&flag.value.origin),
                    )
                });
                self.flags.extend(reset);
            }
            layers.check = Some(Arc::new(move |merged| constraints.problems(merged)));
        }
        // Each layer must choose the variants that it sets keys of.
        let chosen = |values: Vec<Assignment>| {
            if values.is_empty() {
                values
            } else {
                [self.choices.clone(), values].concat()
            }
        };
        (layers.defaults, layers.variables) = (chosen(self.defaults), chosen(self.variables));
        layers
            .overrides
            .splice(..0, self.choices.into_iter().chain(self.flags));
        layers.mistakes.append(&mut self.problems);
    }
}

/// A place in the config, and the command whose arguments go there.
#[derive(Clone)]
pub struct Place<'a> {
    command: &'a Command,
    /// There are none in a subcommand that was not typed, which a file may still choose.
    pub(super) matches: Option<&'a ArgMatches>,
    words: &'a [(usize, OsString)],
    choices: Vec<Choice>,
    path: KeyPath,
    record: &'static Record,
    /// That of the last field that was entered.
    schema: &'static Schema,
    gathered: &'a RefCell<Gathered>,
}

impl<'a> Place<'a> {
    pub(super) fn key(&self, key: &str) -> Self {
        Self {
            path: self.path.clone().join(&[key]),
            ..self.clone()
        }
    }

    pub fn record(&self, schema: &'static Schema) -> Option<Self> {
        let Schema::Record(record) = schema else {
            return None;
        };
        Some(Self {
            record,
            ..self.clone()
        })
    }

    pub fn field(&self, index: usize) -> Self {
        let Some(field) = self.record.fields.get(index) else {
            return self.clone();
        };
        let key = (field.has_key() && self.record.wrapped().is_none()).then_some(field.key);
        Self {
            path: self.path.clone().join(key.as_slice()),
            schema: field.schema,
            ..self.clone()
        }
    }

    /// The variant at `index`, which is the subcommand with this `name`.
    pub fn subcommand(&self, schema: &'static Schema, index: usize, name: &str) -> Option<Self> {
        let command = subcommand(self.command, name)?;
        let given = self
            .matches
            .and_then(ArgMatches::subcommand)
            .filter(|(given, _)| *given == command.get_name());
        let matches = given.map(|(_, matches)| matches);
        Self {
            command,
            matches,
            ..self.clone()
        }
        .variant(schema, index, Some(command.get_name()))
    }

    pub fn flattened<T: Subcommand>(&self, schema: &'static Schema, index: usize) -> Option<Self> {
        self.if_typed(&|name| {
            T::has_subcommand(name) && self.command.find_subcommand(name).is_some()
        })
        .variant(schema, index, None)
    }

    pub fn external(&self, schema: &'static Schema, index: usize) -> Option<Self> {
        self.if_typed(&|name| self.command.find_subcommand(name).is_none())
            .variant(schema, index, Some("<external>"))
    }

    /// The same place, with its matches only if the name of their subcommand passes `test`.
    fn if_typed(&self, test: &dyn Fn(&str) -> bool) -> Self {
        let matches = self
            .matches
            .filter(|matches| matches.subcommand_name().is_some_and(test));
        Self {
            matches,
            ..self.clone()
        }
    }

    fn variant(
        mut self,
        schema: &'static Schema,
        index: usize,
        word: Option<&str>,
    ) -> Option<Self> {
        let Schema::Enum(enumeration) = schema else {
            return None;
        };
        let (variant, mut gathered) =
            (enumeration.variants.get(index)?, self.gathered.borrow_mut());
        let is_typed = self.matches.is_some();
        self.choices.push(Choice {
            path: self.path.clone(),
            enumeration,
            key: variant.key,
            word: word.map(str::to_owned),
            is_typed,
        });
        gathered.subcommands.push(self.choices.clone());
        if is_typed && enumeration.names_its_variant() {
            let path = self.path.clone().join(enumeration.written_tag().as_slice());
            let is_own = word.is_some_and(|word| word == self.command.get_name());
            let word = word
                .filter(|_| is_own)
                .or(self.matches.and_then(ArgMatches::subcommand_name))?;
            let origin = Origin::whole(
                Medium::Argument(self.number(&|other| other == word)),
                word.to_owned(),
            );
            gathered
                .choices
                .push(Assignment::parsed(path, Value::text(variant.key, origin)));
        }
        self.path = self.path.join(enumeration.contents_key(variant).as_slice());
        gathered
            .sections
            .extend(is_typed.then(|| self.path.clone()));
        drop(gathered);
        Some(Self {
            record: variant.record(),
            ..self
        })
    }

    /// Gathers a type inside. An optional one stays `None` unless one of its arguments is given.
    pub fn flags(self, gather: fn(Place<'_>), is_optional: bool) {
        let gathered = self.gathered;
        let counts = || {
            let gathered = gathered.borrow();
            (
                gathered.defaults.len(),
                gathered.variables.len() + gathered.flags.len(),
            )
        };
        let (defaults, given) = counts();
        gather(self);
        if is_optional && counts().1 == given {
            gathered.borrow_mut().defaults.truncate(defaults);
        }
    }

    /// Gathers the words of an external subcommand.
    pub fn words(self) {
        let Some((name, matches)) = self.matches.and_then(ArgMatches::subcommand) else {
            return;
        };
        let rest = matches.try_get_raw("").ok().flatten().into_iter().flatten();
        let words = Vec::from_iter(
            [name.as_ref()]
                .into_iter()
                .chain(rest)
                .map(|word| Value::from_path(word.as_ref())),
        );
        let origin = Origin::whole(
            Medium::Argument(self.number(&|word| word == name)),
            name.to_owned(),
        );
        self.gathered.borrow_mut().flags.push(Assignment::parsed(
            self.path,
            Value::from(words).with_origin(&origin),
        ));
    }

    pub fn argument<T: Clone + Send + Sync + 'static, F: FromValues<T>>(
        self,
        own: &Argument<T>,
        codec: &impl Codec<F>,
    ) {
        if let Some(argument) = self.find(own.id).filter(|_| !own.is_from_global) {
            let source = self
                .matches
                .and_then(|matches| matches.value_source(own.id));
            self.gathered.borrow_mut().arguments.push(Constrained {
                choices: self.choices.clone(),
                argument: argument.clone(),
                path: self.path.clone(),
                default: own.default(codec, self.schema),
                is_given: source.is_some_and(|source| source != ValueSource::DefaultValue),
            });
        }
        let Some(matches) = self.matches else {
            return;
        };
        match own.take(matches) {
            // The copy has no parser of its own, so it needs what clap has parsed.
            _ if own.is_from_global => self.gathered.borrow_mut().copies.push((self.path, own.id)),
            Ok(Some(field)) => self.add(own.id, codec.encode(&field)),
            Ok(None) => {}
            Err(error) => {
                let problem = Problem::unsupported(format!(
                    "`{}` cannot be taken from clap: {error}",
                    self.path
                ));
                self.gathered.borrow_mut().problems.push(problem);
            }
        }
    }

    fn find(&self, id: &str) -> Option<&'a Arg> {
        self.command
            .get_arguments()
            .find(|argument| argument.get_id() == id)
    }

    /// Adds the `value` of the argument `id` to the layer that it came from.
    pub(super) fn add(self, id: &str, value: Value) {
        let Some((argument, matches)) = self.find(id).zip(self.matches) else {
            return;
        };
        let raw = Vec::from_iter(
            matches
                .get_raw(id)
                .into_iter()
                .flatten()
                .map(|word| word.to_string_lossy()),
        )
        .join(" ");
        let mut gathered = self.gathered.borrow_mut();
        let (layer, origin) = match (matches.value_source(id), argument.get_env()) {
            (Some(ValueSource::CommandLine), _) => {
                (&mut gathered.flags, self.origin(argument, &raw))
            }
            (Some(ValueSource::EnvVariable), Some(name)) => {
                let (name, text) = (name.to_string_lossy().into_owned(), raw.clone());
                let is_credential = credential::learn(&name, &text);
                let origin = Origin::whole(Medium::Variable(name), text);
                if is_credential {
                    origin.conceal();
                }
                (&mut gathered.variables, origin)
            }
            _ if value.is_unset() => return,
            _ => (&mut gathered.defaults, Origin::DEFAULT),
        };
        layer.push(Assignment::parsed(self.path, value.with_origin(&origin)));
    }

    /// The place of a flag that was given with the values `raw`.
    fn origin(&self, argument: &Arg, raw: &str) -> Origin {
        let (long, short) = (
            argument.get_long().map(|long| format!("--{long}")),
            argument.get_short().map(|short| format!("-{short}")),
        );
        let names_it = |word: &str| match argument.is_positional() {
            true => raw == word || raw.starts_with(&format!("{word} ")),
            false => {
                word.split('=').next() == long.as_deref()
                    || short.as_ref().is_some_and(|short| word.starts_with(short))
            }
        };
        let (number, value) = (
            self.number(&names_it),
            Some(raw).filter(|_| argument.get_action().takes_values()),
        );
        let words = Vec::from_iter(
            [long.as_deref().or(short.as_deref()), value]
                .into_iter()
                .flatten(),
        );
        Origin::whole(Medium::Argument(number), words.join(" "))
    }

    /// The number of the first word that passes `test`.
    fn number(&self, test: &dyn Fn(&str) -> bool) -> usize {
        let found = self
            .words
            .iter()
            .find(|(_, word)| word.to_str().is_some_and(test));
        found
            .or(self.words.first())
            .map_or(1, |&(number, _)| number)
    }
}
