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

/// The candidate that `name` is surely a slip of. It is stricter than [`nearest`], since it decides
/// whether a load fails: `bos_token_id` is another setting than `eos_token_id`.
pub fn slip_of<'a>(name: &str, candidates: &[&'a str]) -> Option<&'a str> {
    candidates
        .iter()
        .copied()
        .find(|candidate| is_slip(name, candidate))
}

pub fn is_slip(name: &str, key: &str) -> bool {
    if name.len() > LONGEST_NAME || name.len().abs_diff(key.len()) > 4 {
        return false;
    }
    let [words, meant] = [name, key].map(|text| Vec::from_iter(text.split(['_', '-']).map(fold)));
    let (joined, joined_key) = (words.concat(), meant.concat());
    joined == joined_key
        || match words.len() == meant.len() {
            true => words
                .iter()
                .zip(&meant)
                .all(|(word, meant)| word == meant || is_mistyped(word, meant)),
            false => {
                words.iter().chain(&meant).all(|word| word.len() > 2)
                    && is_mistyped(&joined, &joined_key)
            }
        }
}

/// Settings that belong together differ in a digit, in a letter that stands alone, or in the first letter of a short word.
fn is_mistyped(word: &str, meant: &str) -> bool {
    let digits = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_digit));
    let is_swap = word.len() == meant.len() && strsim::levenshtein(word, meant) == 2;
    let starts_alike = word.chars().next() == meant.chars().next();
    digits(word) == digits(meant)
        && match (
            strsim::osa_distance(word, meant),
            word.len().max(meant.len()),
        ) {
            (1, ..=2) => is_swap,
            (1, ..=4) => is_swap || starts_alike,
            (1, _) => true,
            (2, 9..) => starts_alike,
            _ => false,
        }
}

#[cfg(test)]
mod tests {
    use super::is_slip;

    #[test]
    fn a_sibling_is_no_slip() {
        let pairs = |text: &'static str| text.split(' ').filter_map(|pair| pair.split_once('/'));
        for (name, key) in pairs(
            "api_ky/api_key SEDE/seed rl/lr hiden_siz/hidden_size batchsize/batch_size n_head/n_heads ropethta/rope_theta",
        ) {
            assert!(is_slip(name, key), "{name}");
        }
        for (name, key) in pairs(
            "bos_token_id/eos_token_id top_k/top_p beta1/beta2 encoder_layers/decoder_layers d_kv/d_k \
            kv_lora_rank/q_lora_rank eos_token/eos_token_id min_length/max_length host/cost q_head_dim/head_dim",
        ) {
            assert!(!is_slip(name, key), "{name}");
        }
    }
}
