//! Identifiers for keys.

use std::collections::HashSet;

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return \
    static struct trait true try type typeof unsafe unsized use virtual where while yield";
/// The keywords that `r#` does not free.
const PATH_KEYWORDS: [&str; 4] = ["crate", "self", "super", "Self"];
/// What a type must not hide, as the code uses it or its reader expects it.
const KNOWN_TYPES: &str = "Box Clone Config Debug Default Err From IndexMap Into None Ok Option \
    PartialEq Result Self Some String Value Vec";

/// Checks the name that the user gave the root.
pub fn type_name(name: &str) -> Result<String, &'static str> {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric());
    if !is_word || !name.starts_with(|c: char| c.is_ascii_uppercase()) {
        return Err("it must be letters and digits, and start with a capital, as Train does");
    }
    match KNOWN_TYPES.split(' ').any(|known| known == name) {
        true => Err("the code needs that name for something else"),
        false => Ok(name.to_owned()),
    }
}

/// The lowercase words of `loadHTTPData` or `load-http-data`. The first starts with a letter.
fn words(key: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in key
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|run| !run.is_empty())
    {
        let bytes = run.as_bytes();
        let starts_word = |&at: &usize| {
            let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
            bytes[at].is_ascii_uppercase() && (is_lower(at - 1) || is_lower(at + 1))
        };
        let mut start = 0;
        for end in (1..run.len()).filter(starts_word).chain([run.len()]) {
            words.push(run[start..end].to_ascii_lowercase());
            start = end;
        }
    }
    if words
        .first()
        .is_none_or(|word| word.starts_with(|c: char| c.is_ascii_digit()))
    {
        words.insert(0, "key".to_owned());
    }
    words
}

/// Of a path such as `torch.optim.Adam`, the last part is enough.
fn pascal_case(key: &str) -> String {
    let last = key
        .rsplit('.')
        .find(|part| part.starts_with(|c: char| c.is_ascii_alphabetic()));
    words(last.unwrap_or(key))
        .iter()
        .map(|word| word[..1].to_ascii_uppercase() + &word[1..])
        .collect()
}

/// What to call one item of the list or map at `key`.
pub fn singular(key: &str) -> String {
    match (key.strip_suffix("ies"), key.strip_suffix('s')) {
        (Some(stem), _) => format!("{stem}y"),
        (_, Some(stem)) if !stem.ends_with(['s', 'u', 'i']) && !stem.ends_with("se") => {
            stem.to_owned()
        }
        _ => format!("{key} item"),
    }
}

/// The identifiers that are taken in one place.
pub struct Scope(HashSet<String>);

impl Scope {
    pub fn of_members() -> Self {
        Self(PATH_KEYWORDS.map(str::to_owned).into())
    }

    pub fn of_types(root: &str) -> Self {
        Self(
            KNOWN_TYPES
                .split(' ')
                .chain([root])
                .map(str::to_owned)
                .collect(),
        )
    }

    pub fn type_for(&mut self, key: &str, parent: &str) -> String {
        match pascal_case(key) {
            name if self.0.insert(name.clone()) => name,
            name => self.numbered(format!("{parent}{name}"), ""),
        }
    }

    pub fn field_for(&mut self, key: &str) -> String {
        match self.numbered(words(key).join("_"), "_") {
            name if KEYWORDS.split(' ').any(|keyword| keyword == name) => format!("r#{name}"),
            name => name,
        }
    }

    pub fn variant_for(&mut self, tag: &str) -> String {
        self.numbered(pascal_case(tag), "")
    }

    fn numbered(&mut self, stem: String, separator: &str) -> String {
        let (mut name, mut number) = (stem.clone(), 1);
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{stem}{separator}{number}");
        }
        name
    }
}
