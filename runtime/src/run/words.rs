//! Names and commands in messages.

use std::ffi::OsStr;

use hyperconf_core::printable;

/// A word as a shell must be given it.
pub fn shell_word(word: &OsStr) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "_-+=./,:".contains(c);
    match word.to_str().filter(|text| printable(text) == *text) {
        Some(text) if !text.is_empty() && text.chars().all(is_safe) => text.to_owned(),
        Some(text) => format!("'{}'", text.replace('\'', r"'\''")),
        // In `$'...'` the shell turns escapes into bytes, so none reaches the terminal raw.
        None => format!("$'{}'", word.as_encoded_bytes().escape_ascii()),
    }
}

/// The first few of `items`, and how many more there are.
pub fn some_of(items: &[String]) -> String {
    let (named, more) = items.split_at(items.len().min(5));
    named.join(", ")
        + &if more.is_empty() {
            String::new()
        } else {
            format!(" and {} more", more.len())
        }
}
