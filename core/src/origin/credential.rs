//! The values of the variables that are named as credentials, such as `HF_TOKEN`.
//!
//! Such a value can land in a plain `String`, which cannot remember where it came from. So the
//! process keeps a list of those that it has read, and whatever writes a value looks there.

use std::ops::Range;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

/// A text of this length is not in a value by chance. A shorter one, such as `postgres`, may be.
pub const UNMISTAKABLE: usize = 12;

struct Credential {
    variable: String,
    text: String,
    /// The last keys of the plain values that it has landed in.
    keys: Vec<String>,
}

/// The longest is first, since one may be a part of another.
static KNOWN: RwLock<Vec<Credential>> = RwLock::new(Vec::new());

fn known() -> RwLockReadGuard<'static, Vec<Credential>> {
    KNOWN.read().unwrap_or_else(PoisonError::into_inner)
}

/// Whether the process has read any credential.
pub fn are_any() -> bool {
    !known().is_empty()
}

/// Remembers the value of a variable if it is a credential, and says whether it is.
pub fn learn(variable: &str, text: &str) -> bool {
    let text = text.trim();
    if !is_credential(variable, text) {
        return false;
    }
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    // Of two variables with one value, the one that was read last is the likelier source.
    if let Some(same) = known.iter_mut().find(|other| other.text == text) {
        variable.clone_into(&mut same.variable);
        return true;
    }
    let position = known.partition_point(|other| other.text.len() > text.len());
    let credential = Credential {
        variable: variable.to_owned(),
        text: text.to_owned(),
        keys: Vec::new(),
    };
    known.insert(position, credential);
    true
}

/// Notes that the plain value `text` is under `key`. `came_from` tells whether a credential in
/// it came from its variable, given the variable's name and its value.
pub fn note_landing(key: &str, text: &str, came_from: &dyn Fn(&str, &str) -> bool) {
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    for credential in known.iter_mut() {
        if !credential.keys.iter().any(|other| other == key)
            && !credential.places_in(text).is_empty()
            && came_from(&credential.variable, &credential.text)
        {
            credential.keys.push(key.to_owned());
        }
    }
}

/// What is known of the text that is searched. A short credential counts only where it has landed.
#[derive(Clone, Copy)]
pub enum Within<'a> {
    Message,
    /// A value whose key is not known.
    Value,
    /// The value under this last key.
    Key(&'a str),
}

/// Where `text` has credentials, in order, each with its variable.
pub fn find(text: &str, within: Within<'_>) -> Vec<(Range<usize>, String)> {
    let mut found = Vec::<(Range<usize>, String)>::new();
    for credential in known().iter() {
        let has_landed = match within {
            Within::Message => false,
            Within::Value => !credential.keys.is_empty(),
            Within::Key(key) => credential.keys.iter().any(|other| other == key),
        };
        if has_landed || credential.text.len() >= UNMISTAKABLE {
            for place in credential.places_in(text) {
                let next = found.partition_point(|(other, _)| other.end <= place.start);
                if found
                    .get(next)
                    .is_none_or(|(other, _)| place.end <= other.start)
                {
                    found.insert(next, (place, credential.variable.clone()));
                }
            }
        }
    }
    found
}

/// Whether `text` has any credential in it, even one that has landed nowhere.
pub fn is_in(text: &str) -> bool {
    let has = |credential: &Credential| !credential.places_in(text).is_empty();
    known().iter().any(has)
}

impl Credential {
    /// A short one must be a whole word.
    fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        for (start, _) in text.match_indices(&self.text) {
            let end = start + self.text.len();
            let is_inside_word = text[..start].ends_with(char::is_alphanumeric)
                || text[end..].starts_with(char::is_alphanumeric);
            if self.text.len() >= UNMISTAKABLE || !is_inside_word {
                places.push(start..end);
            }
        }
        places
    }
}

const PASSWORDS: [&str; 5] = ["PASSWORD", "PASSWD", "PASSPHRASE", "SECRET", "APIKEY"];
/// Before `TOKEN`, these words name a tokenizer's setting.
#[rustfmt::skip]
const OF_TOKENIZERS: [&str; 15] = [
    "PAD", "EOS", "BOS", "UNK", "CLS", "SEP", "MASK", "START", "END", "STOP", "SPECIAL", "IMAGE",
    "MAX", "MIN", "PER",
];
/// Before `KEY`, `PASS` or `PWD`, these words name a credential.
#[rustfmt::skip]
const OF_ACCESS: [&str; 12] = [
    "API", "ACCESS", "SECRET", "PRIVATE", "AUTH", "ACCOUNT", "LICENSE", "ENCRYPTION", "DB", "MYSQL",
    "SMTP", "USER",
];
/// These name a credential only if the value looks like one, since `SORT_KEY` is none.
const DOUBTFUL: [&str; 7] = [
    "TOKEN",
    "KEY",
    "PAT",
    "PASS",
    "CREDENTIAL",
    "CREDENTIALS",
    "AUTH",
];
/// As the last word, these name something about a credential.
const DESCRIPTIONS: [&str; 7] = ["FILE", "PATH", "DIR", "NAME", "ID", "URL", "SOCK"];

/// Whether `text` is a credential, by the name of the `variable` or key that holds it.
pub fn is_credential(variable: &str, text: &str) -> bool {
    let name = variable.to_uppercase();
    let words = Vec::from_iter(name.split('_').filter(|word| !word.is_empty()).rev());
    let (last, before) = (words.first().unwrap_or(&""), words.get(1).unwrap_or(&""));
    let is_switch = [
        "", "true", "false", "null", "none", "yes", "no", "on", "off",
    ]
    .iter()
    .any(|word| text.eq_ignore_ascii_case(word));
    if is_switch || (text.len() < 4 && text.parse::<f64>().is_ok()) {
        return false;
    }
    let is_password = |word: &&str| PASSWORDS.iter().any(|ending| word.ends_with(ending));
    let looks_like_one = text.len() >= 16
        && text.contains(|c: char| c.is_ascii_digit())
        && !text.contains(char::is_whitespace)
        && !text.starts_with(['/', '~', '.'])
        && text.parse::<f64>().is_err();
    match *last {
        "TOKEN" => !OF_TOKENIZERS.contains(before) && !text.starts_with(['<', '[']),
        "KEY" | "PASS" | "PWD" if OF_ACCESS.contains(before) => true,
        _ if is_password(last) => true,
        _ if words.iter().any(is_password) && text.parse::<f64>().is_err() => {
            !DESCRIPTIONS.contains(last)
        }
        _ => {
            looks_like_one
                && !DESCRIPTIONS.contains(last)
                && words
                    .iter()
                    .any(|word| is_password(word) || DOUBTFUL.contains(word))
        }
    }
}
