//! What the readers of all formats share.

use crate::error::Problem;
use crate::key::Trail;
use crate::limits::Limits;
use crate::origin::Origin;
use crate::value::{Key, Map, Value, number};

pub(crate) struct Reader<'a> {
    pub limits: &'a Limits,
    /// Whether a duplicate key is only a warning.
    pub lenient: bool,
    /// Problems that do not stop the reading.
    pub problems: &'a mut Vec<Problem>,
}

impl Reader<'_> {
    /// Checks that a list or a map may open at `at`.
    pub fn enter(&self, at: &Trail<'_>, origin: &Origin) -> Result<(), Problem> {
        if at.depth() < self.limits.nesting {
            Ok(())
        } else {
            Err(Problem::too_deep(self.limits.nesting, origin))
        }
    }

    /// Adds an entry. A duplicate takes the first one's place, as in Python.
    pub fn insert(&mut self, entries: &mut Map, key: Key, value: Value, at: &Trail<'_>) {
        let second = key.origin.clone();
        let (position, replaced) = entries.insert_full(key, value);
        if let (Some(_), Some((first, _))) = (replaced, entries.get_index(position)) {
            let path = at.key(first.as_str()).path();
            let problem = Problem::duplicate_key(path, &first.origin, &second);
            self.problems.push(if self.lenient {
                problem.into_warning().help("this one wins")
            } else {
                problem
            });
        }
    }
}

/// The quotes that word processors put in place of straight ones.
pub(crate) const CURLY_QUOTES: [char; 6] = ['“', '”', '‘', '’', '„', '‚'];

/// Refuses `“0.1”`, which is neither the number nor a quoted text.
pub(crate) fn refuse_curly_number(text: &str, origin: &Origin) -> Result<(), Problem> {
    let inside = text.strip_prefix(CURLY_QUOTES);
    match inside.and_then(|rest| rest.strip_suffix(CURLY_QUOTES)) {
        Some(digits) if number::float::<f64>(digits).is_ok() => {
            let problem = Problem::syntax("this number is in curly quotes", origin);
            Err(problem.help("remove them, or use straight quotes for text"))
        }
        _ => Ok(()),
    }
}

/// Names the pasted character that is the likely cause of a syntax error in `line`.
#[cfg(any(feature = "json", feature = "toml"))]
pub(crate) fn pasted_character(source: &Origin, offset: usize) -> Option<Problem> {
    let rest = source.text().get(offset..)?;
    let culprit = rest.trim_start_matches(' ').chars().next()?;
    let start = offset + rest.find(culprit)?;
    let origin = source.slice(start..start + culprit.len_utf8());
    if CURLY_QUOTES.contains(&culprit) {
        let problem = Problem::syntax("curly quotes are not quotes here", &origin);
        Some(problem.help("use straight quotes for text, and none for a number"))
    } else {
        is_odd_space(culprit).then(|| odd_space(&origin))
    }
}

/// Whether `c` looks like a space, but is none to a parser.
pub(crate) fn is_odd_space(c: char) -> bool {
    (c.is_whitespace() && !c.is_ascii()) || c == '\u{200b}'
}

pub(crate) fn odd_space(origin: &Origin) -> Problem {
    let name = match origin.text() {
        "\u{a0}" | "\u{202f}" | "\u{2007}" => "a non-breaking space",
        _ => "a Unicode space",
    };
    Problem::syntax(
        format!("{name} stands where an ordinary space belongs"),
        origin,
    )
    .help("replace it with an ordinary space")
}
