//! One argument of clap's. As a codec, it reads a file's value with the argument's own parser.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::rc::Rc;

use clap::parser::MatchesError;
use clap::{Arg, ArgAction, ArgMatches, Command};
use hyperconf_core::interop::Spelling;
use hyperconf_core::interop::codec::Codec;
use hyperconf_core::value::NOT_GIVEN;
use hyperconf_core::{Input, InputExt, Result, Schema, Trail, Value, ValueExt, suggest};

use super::word;

/// The notation of a value that an argument's own parser reads.
pub const WORD: &str = "value";

/// Builds a type's command, if it has one.
pub type Builder = Option<fn() -> Command>;
/// A type, the name of one of its fields, and a word.
type ParsedWord = (TypeId, &'static str, OsString);

thread_local! {
    /// Each field needs its type's command, and building that for each would take quadratic time.
    static COMMANDS: RefCell<HashMap<TypeId, Rc<Command>>> = RefCell::default();
    /// What clap has made of the command line's words. A parser may open a file or read a pipe, so it is not called again.
    static PARSED: RefCell<HashMap<ParsedWord, Box<dyn Any>>> = RefCell::default();
}

/// The type that declares an argument, and the subcommand that has it.
pub struct Owner {
    id: TypeId,
    command: Builder,
    subcommand: Option<&'static str>,
}

impl Owner {
    pub fn of<T: 'static>(command: Builder, subcommand: Option<&'static str>) -> Self {
        Self {
            id: TypeId::of::<T>(),
            command,
            subcommand,
        }
    }

    fn argument(&self, id: &str) -> Option<Arg> {
        let (known, build) = (
            COMMANDS.with_borrow(|commands| commands.get(&self.id).cloned()),
            self.command?,
        );
        let whole = known.unwrap_or_else(|| Rc::new(build()));
        COMMANDS.with_borrow_mut(|commands| commands.insert(self.id, Rc::clone(&whole)));
        let command = self
            .subcommand
            .map_or(Some(&*whole), |name| subcommand(&whole, name))?;
        command
            .get_arguments()
            .find(|argument| argument.get_id() == id)
            .map(word::alone)
    }
}

/// The subcommand with this `name`, or for the variant with this name, whatever case clap has given it.
pub(super) fn subcommand<'a>(command: &'a Command, name: &str) -> Option<&'a Command> {
    let find = |spell: fn(&str) -> String| {
        command
            .get_subcommands()
            .find(|inner| spell(inner.get_name()) == spell(name))
    };
    find(str::to_owned).or_else(|| find(suggest::fold))
}

/// A field's type, as clap's derive makes it from an argument's values. They are `None` if it is absent.
pub trait FromValues<T>: Sized {
    fn from_values(values: Option<Vec<T>>) -> Option<Self>;
}

macro_rules! from_values {
    ($($field:ty => $make:expr;)*) => {$(
        impl<T> FromValues<T> for $field {
            fn from_values(values: Option<Vec<T>>) -> Option<Self> {
                Some(values).and_then($make)
            }
        }
    )*};
}
from_values! {
    T => |values| values?.into_iter().next();
    Option<T> => |values| Some(values.into_iter().flatten().next());
    Option<Option<T>> => |values| Some(values.map(|values| values.into_iter().next()));
    Vec<T> => |values| Some(values.unwrap_or_default());
    Option<Vec<T>> => Some;
}

pub struct Argument<T> {
    pub owner: Owner,
    pub id: &'static str,
    pub is_from_global: bool,
    pub spelling: Spelling<T>,
}

impl<T: Clone + Send + Sync + 'static> Argument<T> {
    /// The field as clap has matched it. `None` if it is required and absent.
    pub(super) fn take<F: FromValues<T>>(
        &self,
        matches: &ArgMatches,
    ) -> Result<Option<F>, MatchesError> {
        let values = matches
            .try_get_many::<T>(self.id)?
            .map(|values| Vec::from_iter(values.cloned()));
        for (value, word) in values
            .iter()
            .flatten()
            .zip(matches.try_get_raw(self.id)?.into_iter().flatten())
        {
            let key = (self.owner.id, self.spelling.field.1, word.to_owned());
            PARSED.with_borrow_mut(|parsed| parsed.insert(key, Box::new(value.clone())));
            // It fails only for a mask, which decoding reports.
            let _ = self.remember(value, word, &Trail::ROOT);
        }
        Ok(F::from_values(values))
    }

    /// The field on a command line with no words, encoded. It is unset if the field is required.
    pub fn default<F: FromValues<T>>(
        &self,
        codec: &impl Codec<F>,
        schema: &'static Schema,
    ) -> Value {
        let Some(argument) = self.owner.argument(self.id) else {
            return NOT_GIVEN.clone();
        };
        // A parser of the user's may create a file, so it sees a default only if that is used.
        let is_parsed_later =
            |schema: &'static Schema| matches!(schema.core(), Schema::Notation(WORD));
        let (item, words) = (schema.item(0), argument.get_default_values());
        if let Some(first) = words.first().filter(|_| {
            is_parsed_later(item.unwrap_or(schema)) && argument.get_value_delimiter().is_none()
        }) {
            return item.map_or_else(
                || word::to_value(first),
                |_| Vec::from_iter(words.iter().map(|word| word::to_value(word))).into(),
            );
        }
        let matches = word::bare_command()
            .arg(argument)
            .try_get_matches_from([""; 0]);
        let field = matches.ok().and_then(|matches| self.take(&matches).ok()?);
        field.map_or(NOT_GIVEN.clone(), |field| codec.encode(&field))
    }

    fn remember(&self, value: &T, word: &OsStr, at: &Trail<'_>) -> Result<()> {
        self.spelling
            .remember(value, word::to_value(word), at, &|guess| {
                self.read_back(guess)
            })
    }

    fn read_back(&self, guess: &Value) -> Option<(T, Value)> {
        let word = word::of_value(guess.revealed())?;
        Some((self.parse(&word).ok()??, word::to_value(&word)))
    }

    fn parse(&self, word: &OsStr) -> Result<Option<T>, clap::Error> {
        let key = (self.owner.id, self.spelling.field.1, word.to_owned());
        let known = PARSED.with_borrow(|parsed| parsed.get(&key)?.downcast_ref().cloned());
        let Some(argument) = self.owner.argument(self.id).filter(|_| known.is_none()) else {
            return Ok(known);
        };
        let mut flag = OsString::from("--value=");
        flag.push(word);
        let argument = argument
            .long("value")
            .action(ArgAction::Set)
            .value_delimiter(None)
            .default_value(None);
        let mut matches = word::bare_command()
            .arg(argument)
            .try_get_matches_from([flag])?;
        Ok(matches.try_remove_one(self.id).ok().flatten())
    }
}

impl<T: Clone + Send + Sync + 'static> Codec<T> for Argument<T> {
    fn decode(&self, input: Input<'_>) -> Result<T> {
        let word = word::of_value(input.value().revealed())
            .ok_or_else(|| input.invalid("one word, as on the command line"))?;
        let value = self
            .parse(&word)
            .map_err(|error| word::refusal(&error, &input))?;
        let value = value.ok_or_else(|| input.refuse("can only be given on the command line"))?;
        self.remember(&value, &word, &input.trail)?;
        Ok(value)
    }

    fn encode(&self, value: &T) -> Value {
        self.spelling.encode(value, &|guess| self.read_back(guess))
    }

    fn identify(&self, value: &T) -> Option<Value> {
        self.spelling.identify(value)
    }
}
