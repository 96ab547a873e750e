//! One word of a command line as a value, and having clap parse words that come from a config.

use std::ffi::{OsStr, OsString};

use clap::error::ContextKind;
use clap::{Arg, Command};
use hyperconf_core::{Error, Input, InputExt, Node, ProblemExt, Value, ValueExt, suggest};

/// A number or a `bool` if that is written exactly as `word`, and otherwise text.
pub(super) fn to_value(word: &OsStr) -> Value {
    let text = word.to_str().unwrap_or_default();
    let typed = [
        text.parse::<bool>().ok().map(Value::from),
        text.parse::<i64>().ok().map(Value::from),
        text.parse::<f64>().ok().map(Value::from),
    ];
    let same = typed
        .into_iter()
        .flatten()
        .find(|value| format!("{value}") == text);
    same.unwrap_or_else(|| Value::from_path(word.as_ref()))
}

pub(super) fn of_value(value: &Value) -> Option<OsString> {
    match &value.node {
        Node::RawPath(path) => Some(path.into()),
        Node::Bool(_) | Node::Integer(_) | Node::Float(_) => Some(value.to_string().into()),
        _ => value
            .spelling()
            .filter(|_| !value.is_null())
            .map(OsString::from),
    }
}

/// An argument that parses as `original` does, with none of its ties to others.
pub(super) fn alone(original: &Arg) -> Arg {
    Arg::new(original.get_id().clone())
        .long(format!("flag-{}", original.get_id()))
        .action(original.get_action().clone())
        .value_parser(original.get_value_parser().clone())
        .value_delimiter(original.get_value_delimiter())
        .ignore_case(original.is_ignore_case_set())
        .default_values(original.get_default_values())
}

pub(super) fn bare_command() -> Command {
    Command::new("config")
        .no_binary_name(true)
        .disable_help_flag(true)
}

/// Clap's `error` for the value in `input`, as ours.
pub(super) fn refusal(error: &clap::Error, input: &Input<'_>) -> Error {
    if let Some(clap::error::ContextValue::Strings(names)) = error
        .get(ContextKind::ValidValue)
        .filter(|names| !names.to_string().is_empty())
    {
        let names = suggest::borrowed(names);
        let help = suggest::did_you_mean(input.value().spelling().unwrap_or_default(), &names);
        return input
            .refuse(format!("must be {}", suggest::choices(&names)))
            .maybe_help(help)
            .into();
    }
    let reason = std::error::Error::source(error)
        .map_or_else(|| error.kind().to_string(), ToString::to_string);
    input.refuse("is not valid").with_help(reason).into()
}

/// How a command line names `argument`.
pub(super) fn usage(argument: &Arg) -> String {
    let long = argument.get_long().map(|long| format!("--{long}"));
    let flag = long.or(argument.get_short().map(|short| format!("-{short}")));
    flag.unwrap_or_else(|| format!("<{}>", argument.get_id().as_str().to_uppercase()))
}
