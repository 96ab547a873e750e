//! `min(m)`, `max(m)` and `last(m)`: one value from a metric's history.

use std::path::Path;

use hyperconf_core::{Result, key};

use super::store::metrics;

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Min,
    Max,
    Last,
}

const CHOICES: [(&str, Choice); 3] = [
    ("min(", Choice::Min),
    ("max(", Choice::Max),
    ("last(", Choice::Last),
];

#[derive(Clone, PartialEq)]
pub(crate) struct Measure {
    choice: Choice,
    pub metric: String,
    /// As it was written, which is also its heading.
    pub text: String,
}

/// The step that `--at` chooses.
pub(crate) enum At {
    Step(u64),
    Measure(Measure),
}

impl Measure {
    /// A bare name is its last value.
    pub fn new(text: &str) -> Self {
        let call = |&(start, choice): &(&str, Choice)| {
            Some((choice, text.strip_prefix(start)?.strip_suffix(')')?.trim()))
        };
        let (choice, metric) = CHOICES
            .iter()
            .find_map(call)
            .unwrap_or((Choice::Last, text));
        // A rule's way to quote a name works here too.
        let quoted = [metric.to_owned(), format!("[{metric}]")]
            .into_iter()
            .filter(|name| name.starts_with("[\"") || name.starts_with("['"));
        let unquoted = quoted
            .filter_map(|name| key::parse(&name)?.pop())
            .next()
            .filter(|_| metric != text);
        Self {
            choice,
            metric: unquoted.unwrap_or(metric.to_owned()),
            text: text.to_owned(),
        }
    }

    pub fn is_bare(&self) -> bool {
        self.metric == self.text
    }

    /// Its step and its value in the run in `dir`. Of equal values the earliest counts, and one that is not finite only if all are so.
    pub fn of(&self, dir: &Path) -> Result<Option<(u64, f64)>> {
        let sign = match self.choice {
            Choice::Min => 1.0,
            Choice::Max => -1.0,
            Choice::Last => return metrics::last(dir, &self.metric),
        };
        let cost = |value: f64| {
            if value.is_finite() {
                sign * value + 0.0
            } else {
                f64::INFINITY
            }
        };
        Ok(metrics::curve(dir, &self.metric)?
            .into_iter()
            .min_by(|a, b| cost(a.1).total_cmp(&cost(b.1))))
    }

    /// A rule with each measure in it quoted as a name, and those measures.
    pub fn in_rule(rule: &str) -> (String, Vec<Self>) {
        let (mut quoted, mut measures, mut rest) = (String::new(), Vec::new(), rule);
        while let Some(first) = rest.chars().next() {
            let is_start = CHOICES.iter().any(|(start, _)| rest.starts_with(start))
                && !quoted.ends_with(|c: char| c.is_alphanumeric() || "_.".contains(c));
            let length = match is_start.then(|| call_length(rest)).flatten() {
                Some(length) => {
                    measures.push(Self::new(&rest[..length]));
                    quoted += &format!("[{:?}]", &rest[..length]);
                    length
                }
                None => {
                    let length = quoted_length(rest).unwrap_or(first.len_utf8());
                    quoted += &rest[..length];
                    length
                }
            };
            rest = &rest[length..];
        }
        (quoted, measures)
    }
}

fn quoted_length(text: &str) -> Option<usize> {
    text.starts_with(['"', '\''])
        .then(|| hyperconf_core::format::inline::quoted_length(text))?
}

/// Up to the bracket that closes the first one. A metric's name may have brackets of its own.
fn call_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let closes = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ')' && depth == 0
    };
    Some(text.find(closes)? + 1)
}
