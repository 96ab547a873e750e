//! Flags that are flattened from a type with no `#[config(clap)]`, such as another crate's `--verbose`.
//!
//! They are stored as a section with the words of each argument, under its id.

use clap::{ArgGroup, ArgMatches, Args, Command};
use hyperconf_core::interop::codec::Codec;
use hyperconf_core::interop::{Spelling, only_masks};
use hyperconf_core::{
    Input, InputExt, OriginExt, Problem, ProblemExt, Result, Value, ValueExt, suggest,
};

use super::gather::Place;
use super::word;

pub struct ForeignFlags<T>(pub Spelling<T>);

fn command<T: Args>() -> Command {
    T::augment_args(Command::new("flags"))
}

/// The id and the words of each argument of `command` that has any.
fn words(command: &Command, matches: &ArgMatches) -> Vec<(String, Value)> {
    let entry = |argument: &clap::Arg| {
        let id = argument.get_id().as_str();
        let words = Vec::from_iter(matches.try_get_raw(id).ok()??.map(word::to_value));
        Some((
            id.to_owned(),
            if words.len() == 1 {
                words[0].clone()
            } else {
                words.into()
            },
        ))
    };
    command.get_arguments().filter_map(entry).collect()
}

pub fn gather_foreign<T: Args>(place: Place<'_>) {
    for (id, words) in place
        .matches
        .iter()
        .flat_map(|matches| words(&command::<T>(), matches))
    {
        place.key(&id).add(&id, words);
    }
}

impl<T: Args> ForeignFlags<T> {
    /// Gives the flags, and the words that they were read from.
    fn read(input: Input<'_>) -> Result<(T, Value)> {
        let (original, given) = (
            command::<T>(),
            input
                .value()
                .as_map()
                .ok_or_else(|| input.invalid("a section of keys"))?,
        );
        let ids = Vec::from_iter(
            original
                .get_arguments()
                .map(|argument| argument.get_id().as_str()),
        );
        let groups = original
            .get_groups()
            .map(|group| ArgGroup::new(group.get_id().clone()).multiple(true));
        let mut command = word::bare_command()
            .args(original.get_arguments().map(word::alone))
            .groups(groups);
        for (key, value) in given {
            let (id, entry) = (key.as_str(), input.entry(key.as_str(), value));
            if !ids.contains(&id) {
                Err(Problem::unknown_key(entry.trail.path())
                    .at(&key.origin)
                    .maybe_help(suggest::for_key(id, &ids)))?;
            }
            let value = value.revealed();
            let items = value
                .as_list()
                .unwrap_or(std::slice::from_ref(value))
                .iter()
                .filter(|item| !item.is_null());
            let words = items
                .map(word::of_value)
                .collect::<Option<Vec<_>>>()
                .ok_or_else(|| entry.invalid("a word or a list of words"))?;
            command = command.mut_arg(id, |argument| {
                argument.value_delimiter(None).default_values(words)
            });
        }
        let refusal = |error| word::refusal(&error, &input);
        let matches = command.try_get_matches_from([""; 0]).map_err(refusal)?;
        let value = T::from_arg_matches(&matches).map_err(refusal)?;
        Ok((value, Value::from_iter(words(&original, &matches))))
    }
}

impl<T: Args> Codec<T> for ForeignFlags<T> {
    fn decode(&self, input: Input<'_>) -> Result<T> {
        let (value, mut source) = Self::read(input)?;
        for hidden in command::<T>()
            .get_arguments()
            .filter(|argument| argument.is_hide_env_values_set())
        {
            let id = hidden.get_id().as_str();
            let Some(words) = source.as_map_mut().and_then(|map| map.get_mut(id)) else {
                continue;
            };
            let given = &input.value()[id];
            only_masks(given, &input.trail.key(id)).map_or(Ok(()), Err)?;
            given.origin.conceal();
            *words = words.clone().into_secret();
        }
        let read = |tree: &Value| Self::read(input.with(tree)).ok();
        self.0.remember(&value, source, &input.trail, &read)?;
        Ok(value)
    }

    fn encode(&self, value: &T) -> Value {
        self.0.encode(value, &|_| None)
    }
}
