//! The values of one axis, in Hydra's spellings.

use hyperconf_core::error::{Problem, ProblemKind, suggest};
use hyperconf_core::format::inline;
use hyperconf_core::origin::Origin;
use hyperconf_core::value::number;

use super::range::{Interval, Range};

const FUNCTIONS: [&str; 7] = [
    "choice",
    "range",
    "glob",
    "interval",
    "log_uniform",
    "tag",
    "int",
];

pub(super) enum Values {
    /// Each as the text of an argument.
    Listed(Vec<String>),
    Range(Range),
    Random(Interval),
}

/// Reads the value of an argument. `None` if it is just one value. `options` gives what `glob` picks among.
pub(super) fn parse(
    text: &str,
    origin: &Origin,
    options: &dyn Fn() -> Vec<String>,
) -> Result<Option<Values>, Problem> {
    let items = split(text);
    let values = match (&items[..], call(text)) {
        (_, Some(call)) => call.values(options, 0),
        ([_], None) => return Ok(None),
        _ => listed(&items),
    };
    values.map(Some).map_err(|problem| problem.at(origin))
}

fn invalid(message: impl Into<String>) -> Problem {
    Problem::new(ProblemKind::Syntax, message)
}

/// The parts between commas, but for commas in quotes or brackets.
fn split(mut text: &str) -> Vec<&str> {
    let mut items = Vec::new();
    loop {
        let length = inline::item_length(text);
        items.push(text[..length].trim());
        match text.get(length + 1..) {
            Some(rest) => text = rest.trim_start(),
            None => return items,
        }
    }
}

fn listed(items: &[&str]) -> Result<Values, Problem> {
    if items.iter().any(|item| item.is_empty()) {
        return Err(
            invalid("a value of the axis is missing").with_help("for empty text, write `''`")
        );
    } else if items.iter().any(|item| call(item).is_some()) {
        return Err(invalid("a function must be the whole axis")
            .with_help("put the value in quotes if it is text"));
    }
    Ok(Values::Listed(
        items.iter().map(|&item| item.to_owned()).collect(),
    ))
}

struct Call<'a> {
    name: &'a str,
    arguments: Vec<&'a str>,
}

/// The call that all of `text` is.
fn call(text: &str) -> Option<Call<'_>> {
    let (name, rest) = text.trim().split_once('(')?;
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let inside = rest
        .strip_suffix(')')
        .filter(|inside| is_name && inline::length_until(rest, b")") == inside.len())?;
    Some(Call {
        name,
        arguments: split(inside),
    })
}

impl<'a> Call<'a> {
    /// The arguments for these parameters, given in order or by name.
    fn bind<const N: usize>(&self, parameters: [&str; N]) -> Option<[Option<&'a str>; N]> {
        let mut bound = [None; N];
        for (position, argument) in self.arguments.iter().enumerate() {
            let named = argument.split_once('=').and_then(|(name, value)| {
                Some((
                    parameters.iter().position(|it| *it == name.trim())?,
                    value.trim(),
                ))
            });
            let (position, value) = named.unwrap_or((position, argument));
            if bound.get_mut(position)?.replace(value).is_some() {
                return None;
            }
        }
        Some(bound)
    }

    fn values(&self, options: &dyn Fn() -> Vec<String>, depth: usize) -> Result<Values, Problem> {
        let misused = |usage: &str| {
            invalid(format!("`{}` cannot take these arguments", self.name))
                .with_help(format!("write {usage}"))
        };
        let inner = |text| match call(text)
            .filter(|_| depth < 2)
            .map(|it| it.values(options, depth + 1))
            .transpose()?
        {
            Some(Values::Random(interval)) => Ok(interval),
            _ => Err(misused(
                "`tag(log, interval(1e-5, 1e-2))` or `int(interval(1, 9))`",
            )),
        };
        let interval = match (self.name, &self.arguments[..]) {
            ("choice", items) => return listed(items),
            ("range", _) => {
                let range = match self.bind(["start", "stop", "step"]) {
                    Some([Some(start), Some(stop), step]) => {
                        Range::new([start, stop, step.unwrap_or("1")])
                    }
                    Some([Some(stop), None, step] | [None, Some(stop), step]) => {
                        Range::new(["0", stop, step.unwrap_or("1")])
                    }
                    _ => None,
                };
                return range.map(Values::Range).ok_or_else(|| {
                    misused("`range(start, stop, step)`, with a step that is not zero")
                });
            }
            ("glob", _) => {
                let Some([Some(include), exclude]) = self.bind(["include", "exclude"]) else {
                    return Err(misused("`glob(*, exclude=debug*)`"));
                };
                return glob(include, exclude.unwrap_or_default(), options());
            }
            ("interval" | "log_uniform", _) => match self
                .bind(["start", "end"])
                .map(|it| it.map(|it| number::float::<f64>(it?).ok()))
            {
                Some([Some(low), Some(high)]) if low < high && (high - low).is_finite() => {
                    Interval {
                        low,
                        high,
                        is_logarithmic: self.name != "interval",
                        is_whole: false,
                    }
                }
                _ => return Err(misused("two numbers, the lower first")),
            },
            ("tag", ["log", text]) => Interval {
                is_logarithmic: true,
                ..inner(text)?
            },
            ("int", [text]) => Interval {
                is_whole: true,
                ..inner(text)?
            },
            ("tag" | "int", _) => inner("")?,
            (name, _) => {
                let help = suggest::did_you_mean(name, FUNCTIONS)
                    .unwrap_or_else(|| "put the value in quotes if it is text".to_owned());
                let problem = Problem::unsupported(format!("a sweep has no function `{name}`"));
                return Err(problem
                    .with_help(help)
                    .note(format!("it has {}", suggest::choices(FUNCTIONS))));
            }
        };
        if interval.is_logarithmic && interval.low <= 0.0 {
            return Err(invalid("a logarithmic interval must start above zero"));
        } else if interval.is_whole && interval.low.fract() != 0.0 {
            return Err(invalid("an interval of integers must start at an integer"));
        }
        Ok(Values::Random(interval))
    }
}

fn glob(include: &str, exclude: &str, mut options: Vec<String>) -> Result<Values, Problem> {
    let any_matches = |patterns: &str, name: &str| {
        let patterns = patterns
            .strip_prefix('[')
            .and_then(|it| it.strip_suffix(']'))
            .unwrap_or(patterns);
        split(patterns)
            .iter()
            .any(|pattern| matches(pattern.trim_matches(['\'', '"']), name))
    };
    let known = suggest::choices(options.iter().map(String::as_str));
    options.retain(|name| any_matches(include, name) && !any_matches(exclude, name));
    match options.is_empty() {
        true => Err(invalid("`glob` matches nothing").with_help(format!(
            "it picks among a group's options or an enum's variants: here, {known}"
        ))),
        false => Ok(Values::Listed(options)),
    }
}

/// `*` is any text, and `?` any one character.
fn matches(pattern: &str, name: &str) -> bool {
    let name: Vec<_> = name.chars().collect();
    // Which beginnings of the name, by length, the pattern so far matches.
    let mut reached = Vec::from_iter((0..=name.len()).map(|length| length == 0));
    for wanted in pattern.chars() {
        let step = |length: usize| match wanted {
            '*' => reached[..=length].contains(&true),
            _ => length > 0 && reached[length - 1] && (wanted == '?' || wanted == name[length - 1]),
        };
        reached = (0..=name.len()).map(step).collect();
    }
    reached[name.len()]
}
