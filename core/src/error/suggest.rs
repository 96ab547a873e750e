//! Help for a name that is nearly right.

/// Longer names are not typos, and comparing them takes quadratic time.
const LONGEST_NAME: usize = 100;
/// How many choices a message lists.
const MOST_LISTED: usize = 12;

/// The name in lower case and without `-` or `_`, for loose comparison.
pub fn fold(name: &str) -> String {
    let mut folded = String::with_capacity(name.len());
    for c in name.chars().filter(|&c| c != '-' && c != '_') {
        folded.extend(c.to_lowercase());
    }
    folded
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: &[&'a str]) -> Option<&'a str> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let (name, mut best, mut fewest) = (fold(name), None, usize::MAX);
    let tolerance = (name.chars().count() / 3).max(1);
    for &candidate in candidates.iter().filter(|it| it.len() <= LONGEST_NAME) {
        let folded = fold(candidate);
        let (shorter, longer) = match name.len() < folded.len() {
            true => (&name, &folded),
            false => (&folded, &name),
        };
        let edits = strsim::osa_distance(&name, &folded);
        let is_typo = edits <= tolerance && edits < longer.chars().count();
        // Such as `warmup` for `warmup_steps`.
        let is_part = shorter.len() >= 4 && longer.contains(shorter.as_str());
        if (is_typo || is_part) && edits < fewest {
            (best, fewest) = (Some(candidate), edits);
        }
    }
    best
}

pub fn did_you_mean(name: &str, candidates: &[&str]) -> Option<String> {
    nearest(name, candidates).map(|candidate| format!("did you mean `{candidate}`?"))
}

/// Suggests the nearest key, or else lists the keys if they are few.
pub fn for_key(name: &str, keys: &[&str]) -> Option<String> {
    let are_few = (1..=MOST_LISTED).contains(&keys.len());
    did_you_mean(name, keys).or_else(|| are_few.then(|| format!("expected {}", choices(keys))))
}

/// Spells alternatives: "`a`, `b` or `c`".
pub fn choices(names: &[&str]) -> String {
    match names {
        [] => "nothing".to_owned(),
        [only] => format!("`{only}`"),
        [others @ .., last] => format!("`{}` or `{last}`", others.join("`, `")),
    }
}

/// Borrows owned names, for the functions above.
pub fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}
