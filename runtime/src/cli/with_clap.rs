//! A command line that clap parses. A word is one of our flags only if clap would refuse it, so no line that works changes.

use std::ffi::{OsStr, OsString};
use std::ops::ControlFlow;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, Command, value_parser};
use hyperconf_core::{KeyPath, Problem, ProblemExt, ProblemKind, Result, Schema, key};

use super::flags::Flag;
use super::request::{Numbered, OWN_PREFIX, Request};
use super::{help, overview, terminal};
use crate::arguments;
use crate::clap_type::{ClapProgram, Gathered};
use crate::cli_builder::{Cli, Program};
use crate::config::Config;

/// A flag with no effect. It stands where ours stood, so that the words around them do not join one argument.
const GAP: &str = "hyperconf";

/// Gives the request, or the text to print. If the call `may_exit`, clap prints its own errors and exits.
pub(super) fn request<T: Config>(
    cli: &Cli<T>,
    clap: ClapProgram,
    words: &[OsString],
    may_exit: bool,
) -> Result<ControlFlow<String, Request>> {
    let (program, command) = (&cli.program, (clap.command)());
    let is_unknown = |kept: &Numbered, word: &OsStr| {
        let (command, mut line) = line(without_parsers((clap.command)()), kept);
        line.push(word.to_owned());
        command
            .try_get_matches_from(line)
            .is_err_and(|error| error.kind() == ErrorKind::UnknownArgument)
    };
    let (mut request, kept) = Request::parse_beside_clap(words, program, T::SCHEMA, &is_unknown)?;
    let has_layers = kept.len() < words.len()
        || program.file.is_some()
        || program.prefix.is_some()
        || cli.loader.has_layers();
    let (mut command, line) = line(command, &kept);
    let mut lenient = command.clone().ignore_errors(true);
    let matches = match command.try_get_matches_from_mut(&line) {
        Ok(matches) => matches,
        // A file or a snapshot may have what the command line lacks.
        Err(error) if has_layers && is_incomplete(&error) => {
            let matches = lenient.try_get_matches_from_mut(&line);
            command = lenient;
            matches.map_err(|error| refusal(&error))?
        }
        Err(error) => {
            let is_swallowed = !is_unknown(&[], format!("--{GAP}").as_ref());
            return answer(&error, program, T::SCHEMA, may_exit, &|flag| {
                usage(flag, &command, is_swallowed)
            })
            .map(ControlFlow::Break);
        }
    };
    let gathered = Gathered::of(clap.gather, &command, &matches, &kept);
    let set = Vec::from_iter(
        request
            .set
            .iter()
            .map(|(number, word)| (*number, in_subcommand(word, &gathered.sections, T::SCHEMA))),
    );
    request.layers.overrides =
        arguments::read(&set, T::SCHEMA, false, &mut request.layers.mistakes);
    #[cfg(feature = "sweep")]
    let is_new_sweep = request.sweep.is_new();
    #[cfg(not(feature = "sweep"))]
    let is_new_sweep = false;
    gathered.add_to(
        &mut request.layers,
        has_layers.then_some(clap.command),
        is_new_sweep,
    );
    Ok(ControlFlow::Continue(request))
}

/// The command line for clap, with the program's name, and the command that takes it.
fn line(command: Command, kept: &Numbered) -> (Command, Vec<OsString>) {
    let mut line = vec![std::env::args_os().next().unwrap_or_default()];
    let (mut last, mut follows_flag) = (0, false);
    for (number, word) in kept {
        let is_flag = word.as_encoded_bytes().starts_with(b"-");
        if *number > last + 1 && follows_flag && !is_flag {
            line.push(format!("--{GAP}").into());
        }
        line.push(word.clone());
        (last, follows_flag) = (*number, follows_flag || is_flag);
    }
    match line.len() > kept.len() + 1 {
        true => (
            command.arg(
                Arg::new(GAP)
                    .long(GAP)
                    .action(ArgAction::Count)
                    .global(true)
                    .hide(true),
            ),
            line,
        ),
        false => (command, line),
    }
}

/// The same command, for a trial. A parser may open a file or read a pipe, which must happen once.
fn without_parsers(command: Command) -> Command {
    let plain = |argument: Arg| match argument.get_action().takes_values() {
        true => argument.value_parser(value_parser!(OsString)),
        false => argument,
    };
    command.mut_args(plain).mut_subcommands(without_parsers)
}

/// Whether all that is wrong with a command line is that it lacks something.
fn is_incomplete(error: &clap::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::MissingRequiredArgument
            | ErrorKind::MissingSubcommand
            | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
    )
}

fn refusal(error: &clap::Error) -> Problem {
    let text = error.to_string();
    Problem::new(
        ProblemKind::Syntax,
        text.strip_prefix("error: ").unwrap_or(&text).trim_end(),
    )
}

/// Gives clap's help with our flags after it, or its version, or its error.
fn answer(
    error: &clap::Error,
    program: &Program,
    schema: &'static Schema,
    may_exit: bool,
    usage: &dyn Fn(&Flag) -> String,
) -> Result<String> {
    let own = match may_exit {
        true => {
            terminal::print_for_clap(error, error.kind() != ErrorKind::DisplayHelp);
            String::new()
        }
        false if error.use_stderr() => Err(refusal(error))?,
        false => error.to_string(),
    };
    if error.kind() != ErrorKind::DisplayHelp {
        return Ok(own);
    }
    let mut flags = overview::flags(program, schema, usage);
    flags
        .iter_mut()
        .take(1)
        .for_each(|(heading, _)| *heading = "Config:");
    Ok(own + &help::flags(&flags, program, terminal::width()))
}

/// How a flag must be written so that clap does not take it. It `is_swallowed` if an argument takes any word.
fn usage(flag: &Flag, command: &Command, is_swallowed: bool) -> String {
    let (short, long) = flag.usage.split_once(", ").unwrap_or(("", flag.usage));
    let long = match has_flag(command, flag.long()) {
        _ if is_swallowed => return long.replacen("--", OWN_PREFIX, 1),
        true => long.replacen("--", flag.group.prefix().unwrap_or(OWN_PREFIX), 1),
        false => long.to_owned(),
    };
    if short.is_empty() || has_flag(command, short) {
        long
    } else {
        format!("{short}, {long}")
    }
}

fn has_flag(command: &Command, name: &str) -> bool {
    let is_named = |argument: &Arg| {
        let mut longs = argument
            .get_long()
            .into_iter()
            .chain(argument.get_all_aliases().unwrap_or_default());
        longs.any(|long| name.strip_prefix("--") == Some(long))
            || argument
                .get_short()
                .is_some_and(|short| name == format!("-{short}"))
    };
    command.get_arguments().any(is_named)
        || command.get_subcommands().any(|inner| has_flag(inner, name))
}

/// Puts a subcommand's section before the key of an override, if only that section has the key.
fn in_subcommand(word: &OsStr, sections: &[KeyPath], schema: &'static Schema) -> OsString {
    let text = word.to_str().unwrap_or_default();
    let (signs, rest) = text.split_at(text.len() - text.trim_start_matches(['+', '~']).len());
    let first = key::scan(rest).and_then(|(path, _)| path.into_iter().next());
    let has_it = |section: &KeyPath| {
        first.iter().any(|first| {
            schema
                .at(&[&section.0[..], std::slice::from_ref(first)].concat())
                .is_some()
        })
    };
    match sections
        .iter()
        .rfind(|section| has_it(section))
        .filter(|_| !has_it(&KeyPath::default()))
    {
        Some(section) => format!("{signs}{section}.{rest}").into(),
        None => word.to_owned(),
    }
}
