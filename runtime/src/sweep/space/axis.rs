//! Reading the values of one axis, in Hydra's syntax.

use hyperconf_core::format::inline;
use hyperconf_core::value::number;
use hyperconf_core::{Problem, ProblemExt, ProblemKind, suggest};

use super::cast::{self, CASTS};
use super::range::{DecimalRange, Interval};
use crate::export::spell_argument;
use wildmatch::WildMatch;

#[rustfmt::skip]
const FUNCTIONS: [&str; 12] = [
    "choice", "range", "glob", "interval", "log_uniform", "tag", "sort", "shuffle", "int", "float", "str", "bool",
];
/// How many calls can be inside one another.
const DEEPEST: usize = 8;
const QUOTE_IT: &str = "put the value in quotes if it is text";

pub(crate) enum AxisValues {
    /// Each as the text of an argument.
    Listed(Vec<String>),
    Range(DecimalRange),
    Random(Interval),
}

/// The value of an argument: a single one, or an axis.
pub(crate) enum Given {
    Fixed(String),
    Swept(AxisValues),
}

/// What the functions need besides their arguments.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    /// Gives the names that `glob` picks among.
    pub names: &'a dyn Fn() -> Result<Vec<String>, Problem>,
    pub seed: u64,
    /// The most values that a range can be listed as.
    pub limit: usize,
}

pub(crate) fn parse(text: &str, scope: Scope<'_>) -> Result<Given, Problem> {
    given(&split(text), scope, 0)
}

/// `depth` is how many calls these `items` are inside.
fn given(items: &[&str], scope: Scope<'_>, depth: usize) -> Result<Given, Problem> {
    match (items, items.first().and_then(|it| call(it))) {
        _ if depth > DEEPEST => Err(invalid("the functions nest too deeply")),
        ([_], Some(call)) => call.values(scope, depth + 1),
        ([item], None) => value(item).map(Given::Fixed),
        _ => listed(items, scope, depth).map(Given::Swept),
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

fn inside_brackets(text: &str) -> Option<&str> {
    text.strip_prefix('[')?.strip_suffix(']')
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

fn listed(items: &[&str], scope: Scope<'_>, depth: usize) -> Result<AxisValues, Problem> {
    if items.contains(&"") {
        let problem = invalid("a value of the axis is missing");
        return Err(problem.with_help("for empty text, write `''`"));
    }
    let single = |item: &&str| match given(&[item], scope, depth)? {
        Given::Fixed(value) => Ok(value),
        Given::Swept(_) => Err(invalid("a function must be the whole axis").with_help(QUOTE_IT)),
    };
    items
        .iter()
        .map(single)
        .collect::<Result<_, _>>()
        .map(AxisValues::Listed)
}

impl AxisValues {
    /// `None` for an interval.
    pub fn count(&self) -> Option<u128> {
        match self {
            Self::Listed(items) => Some(items.len() as u128),
            Self::Range(range) => Some(range.count),
            Self::Random(_) => None,
        }
    }

    /// Each value, for the function `name`, which cannot take an interval.
    fn into_list(self, name: &str, limit: usize) -> Result<Vec<String>, Problem> {
        match self {
            Self::Listed(items) => Ok(items),
            Self::Range(range) if range.count <= limit as u128 => {
                Ok((0..range.count as u64).map(|it| range.at(it)).collect())
            }
            Self::Range(_) => Err(Problem::limit(format!(
                "the range has more values than the limit of {limit}"
            ))),
            Self::Random(_) => Err(invalid(format!("`{name}` cannot take an interval"))),
        }
    }
}

struct Call<'a> {
    name: &'a str,
    arguments: Vec<&'a str>,
}

/// The `options` that match one of the patterns to `include`, and none to `exclude`.
fn glob(
    include: &[&str],
    exclude: &[&str],
    mut options: Vec<String>,
) -> Result<Vec<String>, Problem> {
    let any_matches = |patterns: &[&str], name: &str| {
        patterns
            .iter()
            .any(|pattern| WildMatch::new(pattern.trim_matches(['\'', '"'])).matches(name))
    };
    let known = suggest::choices(&suggest::borrowed(&options));
    options.retain(|name| any_matches(include, name) && !any_matches(exclude, name));
    let help = format!("it picks among a group's options or an enum's variants: here, {known}");
    if options.is_empty() {
        Err(invalid("`glob` matches nothing").with_help(help))
    } else {
        Ok(options)
    }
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

    /// As in Hydra, a cast of a range is a cast of its bounds and its step.
    fn range(&self, cast_to: Option<&str>) -> Result<Given, Problem> {
        let misused = || self.misused("`range(start, stop, step)`, with a step that is not zero");
        let [start, stop, step] = self.bind(["start", "stop", "step"]).ok_or_else(misused)?;
        // A single bound is where the range stops.
        let bounds = [
            stop.and(start).unwrap_or("0"),
            stop.or(start).ok_or_else(misused)?,
            step.unwrap_or("1"),
        ];
        let [start, stop, step] =
            bounds.map(|it| cast_to.map_or(Ok(it.to_owned()), |to| cast::cast(to, it)));
        let range = DecimalRange::new([&start?, &stop?, &step?]).ok_or_else(misused)?;
        Ok(Given::Swept(AxisValues::Range(range)))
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

    /// The arguments, without a leading `name=` that is one of these.
    fn unnamed(&self, names: &[&str]) -> Vec<&'a str> {
        let bare = |text: &'a str| {
            text.split_once('=')
                .filter(|it| names.contains(&it.0.trim()))
                .map_or(text, |it| it.1.trim())
        };
        self.arguments.iter().copied().map(bare).collect()
    }

    fn values(&self, scope: Scope<'_>, depth: usize) -> Result<Given, Problem> {
        let interval = match self.name {
            "choice" => return listed(&self.arguments, scope, depth).map(Given::Swept),
            "range" => return self.range(None),
            "glob" => {
                let Some([Some(include), exclude]) = self.bind(["include", "exclude"]) else {
                    return Err(self.misused("`glob(*, exclude=debug*)`"));
                };
                let [include, exclude] = [include, exclude.unwrap_or_default()]
                    .map(|it| split(inside_brackets(it).unwrap_or(it)));
                return Ok(Given::Swept(AxisValues::Listed(glob(
                    &include,
                    &exclude,
                    (scope.names)()?,
                )?)));
            }
            "sort" | "shuffle" => return self.reordered(scope, depth),
            "interval" | "log_uniform" => self
                .interval()
                .ok_or_else(|| self.misused("two numbers, the lower first"))?,
            // Tags are for Hydra's other sweepers, and only `log` has a meaning here.
            "tag" => {
                let arguments = self.unnamed(&["sweep"]);
                let (tags, sweep) = arguments.split_at(arguments.len() - 1);
                match given(sweep, scope, depth)? {
                    Given::Swept(AxisValues::Random(it)) if tags.contains(&"log") => Interval {
                        is_logarithmic: true,
                        ..it
                    },
                    Given::Fixed(_) => return Err(self.misused("`tag(log, interval(1e-5, 1e-2))`")),
                    swept => return Ok(swept),
                }
            }
            name if CASTS.contains(&name) => {
                let arguments = self.unnamed(&["value"]);
                if let ([only], "int" | "float") = (&arguments[..], name)
                    && let Some(range) = call(only).filter(|it| it.name == "range")
                {
                    return range.range(Some(name));
                }
                match given(&arguments, scope, depth)? {
                    Given::Fixed(value) => return cast::cast(name, &value).map(Given::Fixed),
                    Given::Swept(AxisValues::Random(it)) if matches!(name, "int" | "float") => {
                        Interval {
                            is_whole: name == "int",
                            ..it
                        }
                    }
                    Given::Swept(values) => {
                        let items = values
                            .into_list(name, scope.limit)?
                            .iter()
                            .map(|it| cast::cast(name, it))
                            .collect::<Result<_, _>>();
                        return Ok(Given::Swept(AxisValues::Listed(items?)));
                    }
                }
            }
            name => {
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
        Ok(Given::Swept(AxisValues::Random(interval)))
    }

    /// `sort` or `shuffle`, of an axis or of one list.
    fn reordered(&self, scope: Scope<'_>, depth: usize) -> Result<Given, Problem> {
        let mut arguments = self.unnamed(&["sweep", "list"]);
        let option = |text: &str| {
            text.strip_prefix("reverse")?
                .trim_start()
                .strip_prefix('=')?
                .trim()
                .to_lowercase()
                .parse()
                .ok()
        };
        let reverse: Option<bool> = arguments
            .last()
            .and_then(|it| option(it))
            .filter(|_| self.name == "sort");
        arguments.truncate(arguments.len() - usize::from(reverse.is_some()));
        let reorder = |mut items: Vec<String>| {
            if self.name == "sort" {
                return cast::sorted(items, reverse == Some(true));
            }
            items.sort_by_cached_key(|it| {
                hmac_sha256::Hash::hash(format!("{} {it}", scope.seed).as_bytes())
            });
            Ok(items)
        };
        Ok(match given(&arguments, scope, depth)? {
            Given::Swept(values) => Given::Swept(AxisValues::Listed(reorder(
                values.into_list(self.name, scope.limit)?,
            )?)),
            Given::Fixed(value) => match inside_brackets(&value) {
                Some(list) => Given::Fixed(format!(
                    "[{}]",
                    reorder(split(list).into_iter().map(str::to_owned).collect())?.join(",")
                )),
                None => Given::Fixed(value),
            },
        })
    }
}
