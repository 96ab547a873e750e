//! The values that must not be written into code: passwords, and what this machine or this moment has given.

use hyperconf::Value;
use hyperconf_core::origin::credential::is_credential;
use hyperconf_core::{OriginExt, Trail, ValueExt};

/// A shorter value of a variable is in a text by chance.
const SHORTEST_PART: usize = 4;

/// Whether the `value` under `key` has anything private in it.
pub fn is_private(key: &str, value: &Value) -> bool {
    let mut found = false;
    value.walk(&Trail::ROOT.key(key), &mut |part, at| {
        if part.is_map() || part.as_list().is_some() {
            return found |= part
                .origin()
                .text()
                .trim_start_matches(['"', '\''])
                .starts_with("${");
        }
        let (text, written) = (
            part.as_str()
                .map_or_else(|| part.to_string(), str::to_owned),
            part.origin().text(),
        );
        let key = at.path().keys().pop().unwrap_or_default().replace('-', "_");
        // A reference may lead to a variable through any number of others.
        found |= written.contains("${")
            || (part.as_str().is_some() && is_credential(&key, &text))
            || (!written.contains(&text) && is_from_machine(&text, written));
    });
    found
}

/// Whether a Python file has put a variable or the working directory into `text`, where it has `written` something else.
fn is_from_machine(text: &str, written: &str) -> bool {
    let folder = std::env::current_dir().map(Into::into).ok();
    let mut known = std::env::vars_os().map(|(_, value)| value).chain(folder);
    ["getenv", "environ", "{{$"]
        .iter()
        .any(|word| written.contains(word))
        || known.any(|value| {
            value
                .to_str()
                .is_some_and(|value| value.len() >= SHORTEST_PART && text.contains(value))
        })
}
