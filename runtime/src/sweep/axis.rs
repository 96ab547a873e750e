//! Reading the values of one axis, in Hydra's syntax.

use hyperconf_core::format::inline;
use hyperconf_core::value::number;
use hyperconf_core::{Problem, ProblemKind, suggest};

use super::range::{DecimalRange, Interval};
use crate::export::spell_argument;

#[rustfmt::skip]
const FUNCTIONS: [&str; 7] = ["choice", "range", "glob", "interval", "log_uniform", "tag", "int"];
const QUOTE_IT: &str = "put the value in quotes if it is text";

pub(super) enum AxisValues {
    /// Each as the text of an argument.
    Listed(Vec<String>),
    Range(DecimalRange),
    Random(Interval),
}

/// The value of an argument: a single one, or an axis.
pub(super) enum Given {
    Fixed(String),
    Swept(AxisValues),
}

/// Gives the names that `glob` picks among.
type GlobNames<'a> = &'a dyn Fn() -> Vec<String>;

pub(super) fn parse(text: &str, names: GlobNames<'_>) -> Result<Given, Problem> {
    match (&split(text)[..], call(text)) {
        (_, Some(call)) => call.values(names, 0).map(Given::Swept),
        ([_], None) => value(text).map(Given::Fixed),
        (items, None) => listed(items).map(Given::Swept),
    }
}

fn invalid(message: impl Into<String>) -> Problem {
    Problem::new(ProblemKind::Syntax, message)
}

/// Replaces each `\,` and `\\` by `__`, which keeps all positions in `text`.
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
    // In `'90s,'80s` the quotes pair up, but they are apostrophes and hide the comma.
    let is_half_quoted = ['\'', '"'].into_iter().any(|quote| {
        let parts = item.strip_prefix(quote).and_then(|it| it.split_once(quote));
        parts.is_some_and(|(inside, after)| {
            inside.contains(',')
                && after.starts_with(char::is_alphanumeric)
                && !item.trim_end().ends_with(quote)
        })
    });
    let is_call = matches!(item.split_once('('), Some((name, _)) if FUNCTIONS.contains(&name));
    let has_comma = hide_escapes(item).contains(',');
    if (is_open && is_call) || ((is_open || is_half_quoted) && has_comma) {
        let problem = invalid("a quote or a bracket is not closed");
        return Err(problem.with_help("close it, or put each value in quotes"));
    }
    // Inside quotes or brackets, a comma needs no escape, so `\,` is left as it is.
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

fn listed(items: &[&str]) -> Result<AxisValues, Problem> {
    if items.contains(&"") {
        let problem = invalid("a value of the axis is missing");
        return Err(problem.with_help("for empty text, write `''`"));
    } else if items.iter().any(|item| call(item).is_some()) {
        return Err(invalid("a function must be the whole axis").with_help(QUOTE_IT));
    }
    let values: Result<_, _> = items.iter().map(|item| value(item)).collect();
    values.map(AxisValues::Listed)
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
    /// Matches the arguments to these parameters, by position or by name.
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

    fn range(&self) -> Option<DecimalRange> {
        let [start, stop, step] = self.bind(["start", "stop", "step"])?;
        // A single bound is where the range stops.
        let first = stop.and(start).unwrap_or("0");
        DecimalRange::new([first, stop.or(start)?, step.unwrap_or("1")])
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
    fn values(&self, names: GlobNames<'_>, depth: usize) -> Result<AxisValues, Problem> {
        let misnested =
            || self.misused("`tag(log, interval(1e-5, 1e-2))` or `int(interval(1, 9))`");
        let inner = |text| {
            let call = call(text).filter(|_| depth < 2).ok_or_else(misnested)?;
            match call.values(names, depth + 1)? {
                AxisValues::Random(interval) => Ok(interval),
                _ => Err(misnested()),
            }
        };
        let interval = match (self.name, &self.arguments[..]) {
            ("choice", items) => return listed(items),
            ("range", _) => {
                let usage = "`range(start, stop, step)`, with a step that is not zero";
                let range = self.range().ok_or_else(|| self.misused(usage))?;
                return Ok(AxisValues::Range(range));
            }
            ("glob", _) => {
                let Some([Some(include), exclude]) = self.bind(["include", "exclude"]) else {
                    return Err(self.misused("`glob(*, exclude=debug*)`"));
                };
                return glob(include, exclude.unwrap_or_default(), names());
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
        Ok(AxisValues::Random(interval))
    }
}

fn glob(include: &str, exclude: &str, mut options: Vec<String>) -> Result<AxisValues, Problem> {
    let any_matches = |patterns: &str, name: &str| {
        let list = patterns
            .strip_prefix('[')
            .and_then(|it| it.strip_suffix(']'));
        let mut patterns = split(list.unwrap_or(patterns)).into_iter();
        patterns.any(|pattern| matches(pattern.trim_matches(['\'', '"']), name))
    };
    let known = suggest::choices(&suggest::borrowed(&options));
    options.retain(|name| any_matches(include, name) && !any_matches(exclude, name));
    if options.is_empty() {
        let help = format!("it picks among a group's options or an enum's variants: here, {known}");
        return Err(invalid("`glob` matches nothing").with_help(help));
    }
    Ok(AxisValues::Listed(options))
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
