//! The limits of MLflow's `log-batch`, from its `mlflow.utils.validation`.

use hyperconf_core::{Error, ErrorExt, Problem, ProblemExt, ProblemKind, Result, Trail};

use super::Flat;

const MOST_PARAMETERS: usize = 100;
const LONGEST_KEY: usize = 250;
const LONGEST_VALUE: usize = 6000;
/// A request may have a million bytes. The rest is left for the JSON around the parameters.
const MOST_BYTES: usize = 990_000;
/// The JSON around one key and its value, with room for indentation.
const BYTES_AROUND: usize = 64;

impl Flat {
    /// The keys and [texts](Self::texts), in batches that each fit one `log-batch` request to MLflow.
    ///
    /// # Errors
    ///
    /// Names each key that MLflow would refuse, and each value that it would cut short.
    pub fn mlflow_batches(&self) -> Result<Vec<Vec<(String, String)>>> {
        let (mut batches, mut problems) = (Vec::<Vec<_>>::new(), Vec::new());
        let mut bytes = 0;
        for (key, text) in self.texts() {
            problems.extend(refusal(key, &text));
            let size = json_size(key) + json_size(&text) + BYTES_AROUND;
            bytes += size;
            let is_full = |batch: &Vec<_>| batch.len() == MOST_PARAMETERS || bytes > MOST_BYTES;
            if batches.last().is_none_or(is_full) {
                batches.push(Vec::new());
                bytes = size;
            }
            let last = batches.len() - 1;
            batches[last].push((key.to_owned(), text));
        }
        Error::check(problems).map(|()| batches)
    }
}

/// The problem with a parameter that MLflow would refuse or cut short.
fn refusal(key: &str, text: &str) -> Option<Problem> {
    let refuse = |kind, reason: &str| {
        let problem = Problem::new(kind, format!("MLflow cannot take the parameter `{key}`"));
        Some(problem.for_key(Trail::ROOT.key(key).path()).note(reason))
    };
    for &(part, text, limit) in &[("key", key, LONGEST_KEY), ("value", text, LONGEST_VALUE)] {
        let length = text.chars().count();
        if length > limit {
            let reason = format!("its {part} has {length} characters, and the limit is {limit}");
            return refuse(ProblemKind::Limit, &reason);
        }
    }
    let is_refused = |c: &char| !is_letter_or_digit(*c) && !"_-. :/".contains(*c);
    if let Some(c) = key.chars().find(is_refused) {
        let reason = format!(
            "its key has {c:?}, where only letters, digits, spaces and `_-.:/` are allowed"
        );
        return refuse(ProblemKind::Unwritable, &reason);
    }
    // Keys may become the names of files.
    if key.starts_with("..") || key.split('/').any(|part| matches!(part, "" | "." | "..")) {
        let reason = "its key starts with `..`, or has a part that is empty, `.` or `..`";
        return refuse(ProblemKind::Unwritable, reason);
    }
    None
}

/// As Python's `isalnum`. Rust counts many combining marks as letters, and none of those can start an identifier.
fn is_letter_or_digit(c: char) -> bool {
    // Nor can these letters of Thai, Lao and Japanese.
    let is_letter = unicode_ident::is_xid_start(c) || "\u{e33}\u{eb3}\u{ff9e}\u{ff9f}".contains(c);
    c.is_numeric() || (c.is_alphabetic() && is_letter)
}

/// The most bytes that any JSON writer takes for `text`.
fn json_size(text: &str) -> usize {
    let mut size = 0;
    for c in text.chars() {
        let is_never_escaped = c.is_ascii_alphanumeric() || " .,_-".contains(c);
        let escaped = c.len_utf16() * r"\u0000".len();
        size += if is_never_escaped { 1 } else { escaped };
    }
    size
}
