//! The limits of MLflow's `log-batch`, from its `mlflow.utils.validation`.

use hyperconf_core::{Error, Problem, ProblemKind, Result, Trail};

use super::Flat;

const MOST_PARAMETERS: usize = 100;
const LONGEST_KEY: usize = 250;
const LONGEST_VALUE: usize = 6000;
/// A request may have a million bytes. The rest is left for its envelope.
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
            problems.extend(fault(key, &text).map(|(kind, reason)| {
                let problem =
                    Problem::new(kind, format!("MLflow cannot take the parameter `{key}`"));
                problem.for_key(Trail::ROOT.key(key).path()).note(reason)
            }));
            let size = json_size(key) + json_size(&text) + BYTES_AROUND;
            bytes += size;
            match batches.last_mut() {
                Some(batch) if batch.len() < MOST_PARAMETERS && bytes <= MOST_BYTES => {
                    batch.push((key.to_owned(), text))
                }
                _ => {
                    batches.push(vec![(key.to_owned(), text)]);
                    bytes = size;
                }
            }
        }
        Error::check(problems).map(|()| batches)
    }
}

fn fault(key: &str, text: &str) -> Option<(ProblemKind, String)> {
    for (part, text, limit) in [("key", key, LONGEST_KEY), ("value", text, LONGEST_VALUE)] {
        let length = text.chars().count();
        if length > limit {
            return Some((
                ProblemKind::Limit,
                format!("its {part} has {length} characters, and the limit is {limit}"),
            ));
        }
    }
    let reason = match key
        .chars()
        .find(|&c| !c.is_alphanumeric() && !"_-. :/".contains(c))
    {
        Some(c) => {
            format!("its key has {c:?}, where only letters, digits, spaces and `_-.:/` are allowed")
        }
        // Keys may become the names of files.
        None if key.starts_with("..")
            || key.split('/').any(|part| matches!(part, "" | "." | "..")) =>
        {
            "its key starts with `..`, or has a part that is empty, `.` or `..`".to_owned()
        }
        None => return None,
    };
    Some((ProblemKind::Unwritable, reason))
}

/// The most bytes that any JSON writer takes for `text`.
fn json_size(text: &str) -> usize {
    let is_never_escaped = |unit| {
        u8::try_from(unit).is_ok_and(|it| it.is_ascii_alphanumeric() || b" .,_-".contains(&it))
    };
    text.encode_utf16()
        .map(|unit| {
            if is_never_escaped(unit) {
                1
            } else {
                r"\u0000".len()
            }
        })
        .sum()
}
