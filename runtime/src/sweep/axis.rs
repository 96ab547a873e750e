//! The values of one axis, in Hydra's spellings.

use hyperconf_core::format::inline;
use hyperconf_core::value::number;
use hyperconf_core::{Problem, ProblemKind, suggest};

use super::range::{Interval, Range};
use crate::export::spell_argument;

#[rustfmt::skip]
const FUNCTIONS: [&str; 7] = ["choice", "range", "glob", "interval", "log_uniform", "tag", "int"];
const QUOTE_IT: &str = "put the value in quotes if it is text";

pub(super) enum Values {
    /// Each as the text of an argument.
    Listed(Vec<String>),
    Range(Range),
    Random(Interval),
}

/// What the value of an argument turns out to be.
pub(super) enum Given {
    Fixed(String),
    Swept(Values),
}

/// Gives the names that `glob` picks among.
type Choices<'a> = &'a dyn Fn() -> Vec<String>;

pub(super) fn parse(text: &str, choices: Choices<'_>) -> Result<Given, Problem> {
    match (&split(text)[..], call(text)) {
        (_, Some(call)) => call.values(choices, 0).map(Given::Swept),
        ([_], None) => value(text).map(Given::Fixed),
        (items, None) => listed(items).map(Given::Swept),
    }
}

fn invalid(message: impl Into<String>) -> Problem {
    Problem::new(ProblemKind::Syntax, message)
}

/// `text` with `_` in place of each character of `\,` and `\\`.
fn hide_escapes(text: &str) -> String {
    text.replace(r"\\", "__").replace(r"\,", "__")
}

/// Splits at the commas that are not escaped, and are outside quotes and brackets.
fn split(text: &str) -> Vec<&str> {
    let hidden = hide_escapes(text);
    let mut items = Vec::new();
    let mut start = 0;
    loop {
        let end = start + inline::item_length(&hidden[start..]);
        items.push(text[start..end].trim());
        match text.get(end + 1..) {
            Some(rest) => start = text.len() - rest.trim_start().len(),
            None => return items,
        }
    }
}

/// One value of an axis, as the text of an argument.
fn value(item: &str) -> Result<String, Problem> {
    // The comma that is added here ends the item, unless a quote or a bracket is still open.
    let is_open = inline::item_length(&format!("{item},")) > item.len();
    let quote = item.chars().next().filter(|c| matches!(c, '\'' | '"'));
    let is_half_quoted = quote.is_some_and(|quote| !item.trim_end().ends_with(quote));
    let is_call = matches!(item.split_once('('), Some((name, _)) if FUNCTIONS.contains(&name));
    let has_comma = hide_escapes(item).contains(',');
    if (is_open && is_call) || ((is_open || is_half_quoted) && has_comma) {
        let problem = invalid("a quote or a bracket is not closed");
        return Err(problem.with_help("close it, or put each value in quotes"));
    }
    // An escape inside quotes or brackets is not the sweep's to read.
    let is_escaped = item.contains(r"\,") && (is_open || inline::item_length(item) < item.len());
    if !is_escaped {
        return Ok(item.to_owned());
    }
    // As in Hydra, the value is text. It is quoted, so that its comma makes no list.
    let mut text = String::new();
    let mut chars = item.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = chars.next_if(|next| c == '\\' && r"\,()[]{}:= ".contains(*next));
        text.push(escaped.unwrap_or(c));
    }
    Ok(spell_argument(&text.into()))
}

fn listed(items: &[&str]) -> Result<Values, Problem> {
    if items.contains(&"") {
        let problem = invalid("a value of the axis is missing");
        return Err(problem.with_help("for empty text, write `''`"));
    } else if items.iter().any(|item| call(item).is_some()) {
        return Err(invalid("a function must be the whole axis").with_help(QUOTE_IT));
    }
    let values: Result<_, _> = items.iter().map(|item| value(item)).collect();
    values.map(Values::Listed)
}

struct Call<'a> {
    name: &'a str,
    arguments: Vec<&'a str>,
}

/// Reads `text` as a call, if all of it is one.
fn call(text: &str) -> Option<Call<'_>> {
    let (name, rest) = text.trim().split_once('(')?;
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let inside = rest.strip_suffix(')')?;
    let is_whole = inline::length_until(rest, b")") == inside.len();
    let arguments = split(inside);
    (is_name && is_whole).then_some(Call { name, arguments })
}

impl<'a> Call<'a> {
    /// The arguments for these parameters, given in order or by name.
    fn bind<const N: usize>(&self, parameters: [&str; N]) -> Option<[Option<&'a str>; N]> {
        let mut bound = [None; N];
        for (position, argument) in self.arguments.iter().enumerate() {
            let named = argument.split_once('=').and_then(|(name, value)| {
                let position = parameters.iter().position(|it| *it == name.trim())?;
                Some((position, value.trim()))
            });
            let (position, value) = named.unwrap_or((position, argument));
            if bound.get_mut(position)?.replace(value).is_some() {
                return None;
            }
        }
        Some(bound)
    }

    fn misused(&self, usage: &str) -> Problem {
        let problem = invalid(format!("`{}` cannot take these arguments", self.name));
        problem.with_help(format!("write {usage}"))
    }

    fn range(&self) -> Option<Range> {
        match self.bind(["start", "stop", "step"])? {
            [Some(start), Some(stop), step] => Range::new([start, stop, step.unwrap_or("1")]),
            [start, stop, step] => Range::new(["0", start.or(stop)?, step.unwrap_or("1")]),
        }
    }

    fn interval(&self) -> Option<Interval> {
        let [low, high] = self.bind(["start", "end"])?;
        let low = number::float::<f64>(low?).ok()?;
        let high = number::float::<f64>(high?).ok()?;
        (low < high && (high - low).is_finite()).then_some(Interval {
            low,
            high,
            is_logarithmic: self.name == "log_uniform",
            is_whole: false,
        })
    }

    /// `depth` is how many calls this one is inside.
    fn values(&self, choices: Choices<'_>, depth: usize) -> Result<Values, Problem> {
        let misnested =
            || self.misused("`tag(log, interval(1e-5, 1e-2))` or `int(interval(1, 9))`");
        let inner = |text| {
            let call = call(text).filter(|_| depth < 2).ok_or_else(misnested)?;
            match call.values(choices, depth + 1)? {
                Values::Random(interval) => Ok(interval),
                _ => Err(misnested()),
            }
        };
        let interval = match (self.name, &self.arguments[..]) {
            ("choice", items) => return listed(items),
            ("range", _) => {
                let usage = "`range(start, stop, step)`, with a step that is not zero";
                let range = self.range().ok_or_else(|| self.misused(usage))?;
                return Ok(Values::Range(range));
            }
            ("glob", _) => {
                let Some([Some(include), exclude]) = self.bind(["include", "exclude"]) else {
                    return Err(self.misused("`glob(*, exclude=debug*)`"));
                };
                return glob(include, exclude.unwrap_or_default(), choices());
            }
            ("interval" | "log_uniform", _) => {
                let usage = "two numbers, the lower first";
                self.interval().ok_or_else(|| self.misused(usage))?
            }
            ("tag", ["log", text]) => Interval {
                is_logarithmic: true,
                ..inner(text)?
            },
            ("int", [text]) => Interval {
                is_whole: true,
                ..inner(text)?
            },
            ("tag" | "int", _) => return Err(misnested()),
            (name, _) => {
                let problem = Problem::unsupported(format!("a sweep has no function `{name}`"));
                let problem = problem.note(format!("it has {}", suggest::choices(&FUNCTIONS)));
                let near = suggest::did_you_mean(name, &FUNCTIONS);
                return Err(problem.with_help(QUOTE_IT).maybe_help(near));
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
        let list = patterns
            .strip_prefix('[')
            .and_then(|it| it.strip_suffix(']'));
        let mut patterns = split(list.unwrap_or(patterns)).into_iter();
        patterns.any(|pattern| matches(pattern.trim_matches(['\'', '"']), name))
    };
    let known = suggest::choices(&suggest::borrowed(&options));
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
    // `reached[n]` says whether the pattern so far matches the first `n` characters of the name.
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
