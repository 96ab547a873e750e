//! Identifiers for keys.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return \
    static struct trait true try type typeof unsafe unsized use virtual where while yield";
/// Keywords that cannot be identifiers even with `r#`.
const PATH_KEYWORDS: [&str; 4] = ["crate", "self", "super", "Self"];
/// Names that a generated type must not shadow.
const KNOWN_TYPES: &str = "Box Clone Config Debug Default Deferred Err From IndexMap Into None Ok Option \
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

/// The key in ASCII and starting with a letter, so that it makes an identifier in any letter case.
fn ascii_words(key: &str) -> String {
    let words = key.replace(|c: char| !c.is_ascii_alphanumeric(), " ");
    match words.trim_start().starts_with(char::is_alphabetic) {
        true => words,
        false => format!("key {words}"),
    }
}

/// For a path such as `torch.optim.Adam`, only the last part is used.
fn pascal_case(key: &str) -> String {
    let is_name = |part: &&str| part.starts_with(|c: char| c.is_ascii_alphabetic());
    ascii_words(key.rsplit('.').find(is_name).unwrap_or(key)).to_upper_camel_case()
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
        let taken = KNOWN_TYPES.split(' ').chain([root]);
        Self(taken.map(str::to_owned).collect())
    }

    pub fn type_for(&mut self, key: &str, parent: &str) -> String {
        match pascal_case(key) {
            name if self.0.insert(name.clone()) => name,
            name => self.numbered(format!("{parent}{name}"), ""),
        }
    }

    pub fn field_for(&mut self, key: &str) -> String {
        match self.numbered(ascii_words(key).to_snake_case(), "_") {
            name if KEYWORDS.split(' ').any(|keyword| keyword == name) => format!("r#{name}"),
            name => name,
        }
    }

    pub fn variant_for(&mut self, tag: &str) -> String {
        // Of `nn.Linear` and `lora.Linear`, the second is named with its module.
        let with_module = tag
            .rsplit_once('.')
            .map(|(module, _)| pascal_case(module) + &pascal_case(tag));
        self.numbered(
            with_module
                .filter(|_| self.0.contains(&pascal_case(tag)))
                .unwrap_or_else(|| pascal_case(tag)),
            "",
        )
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
