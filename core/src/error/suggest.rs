//! Help for a name that is nearly right.

/// Longer names are not typos, and comparing them takes quadratic time.
const LONGEST_NAME: usize = 100;
/// How many choices a message lists.
const MOST_LISTED: usize = 12;

/// A name without what people vary: letter case, `-` and `_`.
pub(crate) fn fold(name: &str) -> String {
    let letters = name.chars().filter(|c| !matches!(c, '-' | '_'));
    letters.flat_map(char::to_lowercase).collect()
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let name = fold(name);
    let tolerance = (name.chars().count() / 3).max(1);
    let distance = |candidate: &str| {
        let candidate = fold(candidate);
        let (shorter, longer) = if name.len() < candidate.len() {
            (&name, &candidate)
        } else {
            (&candidate, &name)
        };
        match strsim::osa_distance(&name, &candidate) {
            edits if edits <= tolerance && edits < longer.chars().count() => Some(edits),
            // `warmup` for `warmup_steps`: a match, though a worse one than any typo.
            edits if shorter.len() >= 4 && longer.contains(shorter) => Some(edits),
            _ => None,
        }
    };
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_NAME)
        .filter_map(|candidate| Some((distance(candidate)?, candidate)))
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, candidate)| candidate)
}

pub fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    nearest(name, candidates).map(|candidate| format!("did you mean `{candidate}`?"))
}

/// Suggests the nearest key, or else lists the keys if they are few.
pub fn for_key(name: &str, keys: &[&str]) -> Option<String> {
    did_you_mean(name, keys.iter().copied()).or_else(|| {
        let few = (1..=MOST_LISTED).contains(&keys.len());
        few.then(|| format!("expected {}", choices(keys.iter().copied())))
    })
}

/// Spells alternatives: "`a`, `b` or `c`".
pub fn choices<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match names.as_slice() {
        [] => "nothing".to_owned(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}
