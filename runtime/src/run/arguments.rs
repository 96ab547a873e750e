//! The program's arguments, with no secret left in them.

use hyperconf_core::origin::{MASK, url};
use hyperconf_core::value::python;
use hyperconf_core::{Schema, Trail, Value};

/// Masks whatever follows the key of a secret, which catches a value that was quoted or
/// later overridden. It also masks the text of each secret in `config` wherever it appears,
/// which catches a secret that was given by a flag with another name.
pub(crate) fn masked(arguments: &[String], schema: &'static Schema, config: &Value) -> Vec<String> {
    let mut keys = Vec::from_iter(schema.secret_keys().iter().map(|it| it.replace('-', "_")));
    // A serde type gives only the mask of a secret, and its schema may not know the key.
    config.walk(&Trail::ROOT, &mut |part, at| {
        if part.spelling() == Some(MASK) {
            keys.extend(at.path().keys().pop().map(|it| it.replace('-', "_")));
        }
    });
    let texts = secret_texts(config);

    let mut masked = Vec::new();
    let (mut follows_key, mut before) = (false, "");
    for argument in arguments {
        let plain = argument.replace('-', "_");
        let key_end = keys.iter().filter_map(|key| end_of_word(&plain, key)).min();
        let value = key_end.and_then(|end| Some(end + argument[end..].find(['=', ':'])? + 1));
        let shown_length = if follows_key { Some(0) } else { value };
        let mut shown = argument[..shown_length.unwrap_or(argument.len())].to_owned();
        if names_file(&shown, before) {
            shown = url::redact(&shown);
        }
        before = argument;
        for text in &texts {
            shown = shown.replace(text, MASK);
        }
        masked.push(shown + shown_length.map_or("", |_| MASK));
        follows_key = key_end.is_some() && value.is_none() && argument.starts_with('-');
    }
    masked
}

/// Whether `argument` names a config file, whose URL may be signed. A URL that is a setting's value is saved anyway.
fn names_file(argument: &str, before: &str) -> bool {
    let is_flag = |it: &str| ["-c", "--config", "--saved", "--sweep"].contains(&it);
    is_flag(before)
        || argument
            .split_once('=')
            .is_some_and(|(key, value)| is_flag(key) || value.starts_with('@'))
}

/// Where `word` first ends in `text`, not counting it as a part of a longer word.
fn end_of_word(text: &str, word: &str) -> Option<usize> {
    let is_inside = |c: char| c.is_alphanumeric() || c == '_';
    let (start, _) = text.match_indices(word).find(|&(start, _)| {
        !text[..start].trim_start_matches('_').ends_with(is_inside)
            && !text[start + word.len()..].starts_with(is_inside)
    })?;
    Some(start + word.len())
}

/// What the secrets of an encoded config hold, the longest first.
pub(crate) fn secret_texts(config: &Value) -> Vec<String> {
    let mut texts = Vec::new();
    gather_texts(config, false, &mut texts);
    texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
    texts
}

/// Collects the texts and numbers that are inside secrets.
fn gather_texts(value: &Value, is_secret: bool, texts: &mut Vec<String>) {
    value.walk(&Trail::ROOT, &mut |part, _| {
        let is_text = part.as_str().is_some_and(|it| !it.is_empty());
        if part.is_secret() {
            gather_texts(part.revealed(), true, texts);
        } else if is_secret && (is_text || part.as_f64().is_some()) {
            texts.push(python::str(part.view()));
        }
    });
}
