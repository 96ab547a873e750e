//! Which of clap's traits a type has. It works as the core's `Abilities` does.

use std::marker::PhantomData;

use clap::{Args, Command, CommandFactory, Subcommand, ValueEnum};
use hyperconf_core::interop::Write;
use hyperconf_core::interop::codec::Own;
use hyperconf_core::schema::Fallback;
use hyperconf_core::{Schema, Value};

use super::argument::Builder;
use super::gather::{FromClap, Place};

pub struct ClapAbilities<T>(PhantomData<T>);

pub trait LackingClap<T> {
    const PARSER: Builder = None;
    const ARGS: Builder = None;
    const SUBCOMMANDS: Builder = None;
    const NAME: Write<T> = None;
    const SCHEMA: Option<&'static Schema> = None;

    /// Its own codec if it has `#[config(clap)]`, and otherwise the `other`.
    fn adopted_or<C>(other: impl FnOnce() -> C) -> C {
        other()
    }

    fn gather_or(other: fn(Place<'_>)) -> fn(Place<'_>) {
        other
    }
}

impl<T> LackingClap<T> for ClapAbilities<T> {}

impl<T: CommandFactory> ClapAbilities<T> {
    pub const PARSER: Builder = Some(T::command);
}

impl<T: Args> ClapAbilities<T> {
    pub const ARGS: Builder = Some(|| T::augment_args(Command::new("program")));
}

impl<T: Subcommand> ClapAbilities<T> {
    pub const SUBCOMMANDS: Builder = Some(|| T::augment_subcommands(Command::new("program")));
}

impl<T: ValueEnum> ClapAbilities<T> {
    pub const NAME: Write<T> = Some(|value| match value.to_possible_value() {
        Some(name) => name.get_name().into(),
        None => hyperconf_core::setting::encode_skipped(),
    });
}

impl<T: FromClap> ClapAbilities<T> {
    pub const SCHEMA: Option<&'static Schema> = Some(T::SCHEMA);

    pub fn adopted_or<C>(_: impl FnOnce() -> C) -> Own {
        Own
    }

    pub fn gather_or(_: fn(Place<'_>)) -> fn(Place<'_>) {
        T::gather
    }
}

pub const fn first_of(builders: [Builder; 3]) -> Builder {
    match builders {
        [Some(first), ..] | [None, Some(first), _] => Some(first),
        [None, None, last] => last,
    }
}

pub const fn default_of_flags(adopted: Option<&Schema>) -> Fallback {
    match adopted {
        Some(_) => Fallback::Inherited,
        None => Fallback::Value(Value::default),
    }
}

/// What a command line needs of a type that clap parses.
#[derive(Clone, Copy)]
pub struct ClapProgram {
    pub(crate) command: fn() -> Command,
    pub(crate) gather: fn(Place<'_>),
}

impl ClapProgram {
    pub const fn of<T: FromClap>(command: Builder) -> Option<Self> {
        match command {
            Some(command) => Some(Self {
                command,
                gather: T::gather,
            }),
            None => None,
        }
    }
}
