//! What clap demands of a command line, checked on the config, where files have given values too.
//!
//! Clap does not tell most ties between arguments. So it is shown a line that names each argument which has a value.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use hyperconf_core::{Enum, KeyPath, OriginExt, Problem, ProblemExt, ProblemKind, Value, ValueExt};

use super::word;

/// A variant that is a subcommand.
#[derive(Clone)]
pub(super) struct Choice {
    pub path: KeyPath,
    pub enumeration: &'static Enum,
    pub key: &'static str,
    /// Its word on a command line. A flattened enum has none.
    pub word: Option<String>,
    pub is_typed: bool,
}

impl Choice {
    fn is_made(&self, merged: &Value) -> bool {
        let (value, is_there) = merged.nearest(&self.path.0);
        let variant = self.enumeration.variant_of(value);
        is_there
            && (!self.enumeration.names_its_variant()
                || variant.is_some_and(|variant| variant.key == self.key))
    }
}

/// An argument, and its place in the config.
pub(super) struct Constrained {
    /// The subcommands that lead to it.
    pub choices: Vec<Choice>,
    pub argument: Arg,
    pub path: KeyPath,
    pub default: Value,
    /// Whether clap has it from the command line or a variable.
    pub is_given: bool,
}

impl Constrained {
    pub fn is_global(&self, id: &str) -> bool {
        self.argument.is_global_set() && self.argument.get_id() == id
    }

    fn depth(&self) -> usize {
        words_of(&self.choices).count()
    }

    /// Its value in the `merged` layers, if one of them has given it one.
    fn value<'a>(&self, merged: &'a Value) -> Option<&'a Value> {
        let (value, is_there) = merged.nearest(&self.path.0);
        let is_off =
            !self.argument.get_action().takes_values() && value.means_the_same(&self.default);
        let is_empty = value.revealed().is_null()
            || (value.as_list().is_some_and(<[_]>::is_empty) && *value == self.default);
        (is_there && !value.origin.is_default() && (self.is_given || !is_off) && !is_empty)
            .then_some(value)
    }

    /// The same, but a file that only repeats the default, as a saved one does, has not set it.
    fn set_value<'a>(&self, merged: &'a Value) -> Option<&'a Value> {
        self.value(merged)
            .filter(|value| self.is_given || !value.means_the_same(&self.default))
    }

    fn flag(&self) -> String {
        format!("--{}", long(&self.argument))
    }

    /// Whether a `text` of clap's about the trial, such as `<--a|--b <B>>`, names it.
    fn is_named_in(&self, text: &str) -> bool {
        text.split(|c| " <>[]|=,".contains(c))
            .any(|word| word == self.flag())
    }

    fn problem(&self, kind: ProblemKind, predicate: impl Into<String>) -> Problem {
        Problem::about(kind, self.path.clone(), predicate.into())
    }

    /// The problem with a list that has not as many items as the argument takes values.
    fn miscounted(&self, merged: &Value) -> Option<Problem> {
        let (value, range) = (self.set_value(merged)?, self.argument.get_num_args()?);
        let (count, least, most) = (
            value.as_list()?.len(),
            range.min_values(),
            range.max_values(),
        );
        let fits = match self.argument.get_action() {
            ArgAction::Append => {
                count >= least && (least < most || count.is_multiple_of(least.max(1)))
            }
            _ => (least..=most).contains(&count),
        };
        let problem = self.problem(
            ProblemKind::InvalidValue,
            format!("has {count} items, and its flag takes {range}"),
        );
        (!fits && count > 0 && self.argument.get_value_delimiter().is_none())
            .then(|| problem.at(&value.origin))
    }

    /// Clap reads the variables of a subcommand only if it is typed.
    fn unread_variable(&self, merged: &Value) -> Option<Problem> {
        let name = self
            .argument
            .get_env()
            .filter(|name| std::env::var_os(name).is_some())?;
        let (is_typed, origin) = (
            self.choices.last()?.is_typed,
            &merged.nearest(&self.path.0).0.origin,
        );
        let problem = self.problem(
            ProblemKind::Ignored,
            format!("would ignore the variable `{}`", name.display()),
        );
        let words = Vec::from_iter(words_of(&self.choices)).join(" ");
        (!is_typed && !origin.is_stored() && origin.argument().is_none())
            .then(|| problem.with_help(format!("add `{words}` to the command line")))
    }
}

fn words_of(choices: &[Choice]) -> impl Iterator<Item = &str> {
    choices.iter().filter_map(|choice| choice.word.as_deref())
}

fn long(argument: &Arg) -> String {
    format!(
        "argument-{}",
        argument
            .get_id()
            .as_str()
            .replace(|c| " <>[]|=,".contains(c), "-")
    )
}

/// The same ties, between flags that each take one word.
fn for_trial(command: Command) -> Command {
    let plain = |argument: Arg| {
        let long = long(&argument);
        argument
            .long(long)
            .index(None)
            .last(false)
            .trailing_var_arg(false)
            .action(ArgAction::Set)
            .num_args(1)
            .value_name(None)
            .value_hint(None)
            .value_delimiter(None)
            .value_parser(value_parser!(OsString))
            .env(None)
    };
    let waives = command.is_subcommand_negates_reqs_set()
        || command.is_args_conflicts_with_subcommands_set();
    command
        .mut_args(plain)
        .mut_subcommands(for_trial)
        .multicall(false)
        .no_binary_name(true)
        .subcommand_required(false)
        .arg_required_else_help(false)
        .args_conflicts_with_subcommands(false)
        .subcommand_negates_reqs(waives)
}

/// A line that clap is shown, with the subcommands that are `chosen`.
struct Trial<'a> {
    command: Command,
    chosen: &'a [Choice],
}

impl Trial<'_> {
    fn parse(
        &mut self,
        given: &[(&Constrained, Option<&Value>)],
    ) -> Result<ArgMatches, clap::Error> {
        let mut line = Vec::new();
        for (depth, subcommand) in words_of(self.chosen).map(Some).chain([None]).enumerate() {
            for (argument, value) in given
                .iter()
                .filter(|(argument, _)| argument.depth() == depth)
            {
                let mut flag = OsString::from(argument.flag() + "=");
                flag.push(value.and_then(word::of_value).unwrap_or_default());
                line.push(flag);
            }
            line.extend(subcommand.map(OsString::from));
        }
        self.command.try_get_matches_from_mut(line)
    }

    /// The words that `argument` has in `matches`.
    fn words(matches: &ArgMatches, argument: &Constrained) -> Option<Vec<OsString>> {
        let own =
            (0..argument.depth()).try_fold(matches, |matches, _| Some(matches.subcommand()?.1))?;
        Some(
            own.try_get_raw(argument.argument.get_id().as_str())
                .ok()??
                .map(OsString::from)
                .collect(),
        )
    }

    /// Whether one of the `later` arguments overrides the `first`.
    fn overrides(&mut self, first: &Constrained, later: &[&Constrained]) -> bool {
        let mark = Value::from("\0");
        let given = Vec::from_iter(
            [(first, Some(&mark))]
                .into_iter()
                .chain(later.iter().map(|&other| (other, None))),
        );
        let matches = self.parse(&given).ok();
        matches
            .is_some_and(|matches| Self::words(&matches, first).is_none_or(|words| words != ["\0"]))
    }
}

/// All that a type's command demands.
pub(super) struct Constraints {
    pub command: fn() -> Command,
    /// Those of every subcommand.
    pub arguments: Vec<Constrained>,
    /// The ways to each subcommand, outermost first.
    pub subcommands: Vec<Vec<Choice>>,
}

impl Constraints {
    /// The way to the subcommand whose choices all pass `test`, and the arguments on that way.
    fn along(&self, test: &dyn Fn(&Choice) -> bool) -> (&[Choice], Vec<&Constrained>) {
        let chosen = self
            .subcommands
            .iter()
            .rfind(|choices| choices.iter().all(test));
        let arguments = self
            .arguments
            .iter()
            .filter(|argument| argument.choices.iter().all(test));
        (chosen.map_or(&[], |choices| choices), arguments.collect())
    }

    fn trial<'a>(&self, chosen: &'a [Choice], is_lenient: bool) -> Trial<'a> {
        Trial {
            command: for_trial((self.command)()).ignore_errors(is_lenient),
            chosen,
        }
    }

    /// Each argument that a given one overrides, as `--no-amp` does `--amp`, with that one.
    pub fn overridden(&self) -> Vec<(&Constrained, &Constrained)> {
        let (chosen, arguments) = self.along(&|choice| choice.is_typed);
        let (given, others): (Vec<_>, Vec<_>) = arguments
            .into_iter()
            .partition(|argument| argument.is_given);
        let mut trial = self.trial(chosen, true);
        let with_winner = |other| {
            let later =
                Some(&given).filter(|given| !given.is_empty() && trial.overrides(other, given))?;
            Some((
                other,
                *later
                    .iter()
                    .find(|&&winner| trial.overrides(other, &[winner]))?,
            ))
        };
        others.into_iter().filter_map(with_winner).collect()
    }

    pub fn problems(&self, merged: &Value) -> Vec<Problem> {
        let (chosen, arguments) = self.along(&|choice| choice.is_made(merged));
        let set = Vec::from_iter(
            arguments
                .iter()
                .map(|&argument| (argument, argument.set_value(merged)))
                .filter(|(_, value)| value.is_some()),
        );
        let is_stored = |value: &Value| value.origin.is_stored();
        let mut stored = set.clone();
        stored.retain(|(_, value)| value.is_some_and(is_stored));
        let mut problems = self.refusals(chosen, &arguments, &set, merged);
        // A stored config was checked when it was made, and no longer shows which of its values were defaults.
        if merged.any(&is_stored) {
            let known = self.refusals(chosen, &arguments, &stored, merged);
            problems.retain(|problem| {
                known
                    .iter()
                    .all(|known| known.message() != problem.message())
            });
        }
        for argument in &arguments {
            problems.extend(
                argument
                    .miscounted(merged)
                    .or_else(|| argument.unread_variable(merged)),
            );
        }
        problems.extend(self.stale_defaults(chosen, &arguments, &set, merged));
        problems
    }

    /// What clap says of a line with the arguments that are `set`.
    fn refusals(
        &self,
        chosen: &[Choice],
        arguments: &[&Constrained],
        set: &[(&Constrained, Option<&Value>)],
        merged: &Value,
    ) -> Vec<Problem> {
        let conflict = |first: &Constrained, second: Option<&Constrained>| {
            let origin = |argument: &Constrained| &merged.nearest(&argument.path.0).0.origin;
            let other = second.map_or("any other argument".to_owned(), |second| {
                format!("`{}`", second.path)
            });
            let problem = first
                .problem(ProblemKind::BrokenRule, format!("cannot go with {other}"))
                .at(origin(first));
            second.into_iter().fold(problem, |problem, second| {
                problem.note_at(format!("{other} is set"), origin(second))
            })
        };
        let error = match self.trial(chosen, false).parse(set) {
            Err(error) => error,
            Ok(matches) => {
                let mut trial = self.trial(chosen, true);
                let is_lost = |argument| Trial::words(&matches, argument).is_none();
                let mut with_winner = |first: &Constrained| {
                    let winner = set.iter().find(|(other, _)| {
                        other.path != first.path && trial.overrides(first, &[other])
                    })?;
                    Some(conflict(first, Some(winner.0)))
                };
                return set
                    .iter()
                    .filter(|(argument, _)| is_lost(argument))
                    .filter_map(|(argument, _)| with_winner(argument))
                    .collect();
            }
        };
        let texts = |kind| match error.get(kind) {
            Some(clap::error::ContextValue::Strings(texts)) => texts.clone(),
            other => Vec::from_iter(other.map(ToString::to_string)),
        };
        let named = |text: &String| {
            Vec::from_iter(
                arguments
                    .iter()
                    .copied()
                    .filter(|argument| argument.is_named_in(text)),
            )
        };
        let first = |kind| {
            texts(kind)
                .iter()
                .flat_map(named)
                .find(|argument| argument.set_value(merged).is_some())
        };
        let missing = |named: Vec<&Constrained>| {
            let first = named.first().filter(|_| {
                named
                    .iter()
                    .all(|argument| argument.value(merged).is_none())
            })?;
            let usages =
                Vec::from_iter(named.iter().map(|argument| word::usage(&argument.argument)))
                    .join("` or `");
            Some(
                first
                    .problem(ProblemKind::Missing, "is required, but missing")
                    .with_help(format!("give `{usages}`, or set it in a file")),
            )
        };
        match error.kind() {
            ErrorKind::MissingRequiredArgument => texts(ContextKind::InvalidArg)
                .iter()
                .map(named)
                .filter_map(missing)
                .collect(),
            ErrorKind::ArgumentConflict => Vec::from_iter(
                first(ContextKind::InvalidArg)
                    .map(|argument| conflict(argument, first(ContextKind::PriorArg))),
            ),
            _ => Vec::new(),
        }
    }

    /// The defaults that clap chose from the command line alone, and that the other layers would change.
    fn stale_defaults(
        &self,
        chosen: &[Choice],
        arguments: &[&Constrained],
        set: &[(&Constrained, Option<&Value>)],
        merged: &Value,
    ) -> Vec<Problem> {
        let (mut trial, mut given) = (self.trial(chosen, true), set.to_vec());
        given.retain(|(argument, _)| argument.is_given);
        let (Ok(before), Ok(after)) = (trial.parse(&given), trial.parse(set)) else {
            return Vec::new();
        };
        let stale = |argument: &&Constrained| {
            let (value, is_there) = merged.nearest(&argument.path.0);
            let words = Trial::words(&after, argument);
            let is_stale =
                is_there && value.origin.is_default() && words != Trial::words(&before, argument);
            let help = "clap works it out from the command line alone; set it too";
            is_stale.then(|| {
                argument
                    .problem(
                        ProblemKind::Missing,
                        "has a default that depends on a value from elsewhere",
                    )
                    .with_help(help)
            })
        };
        arguments.iter().filter_map(stale).collect()
    }
}
