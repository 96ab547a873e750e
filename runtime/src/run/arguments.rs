//! The program's arguments, with no secret left in them.

use hyperconf_core::key::Trail;
use hyperconf_core::origin::MASK;
use hyperconf_core::schema::Schema;
use hyperconf_core::value::{Value, python};

/// Masks what follows the key of a secret, and each secret's own text wherever it stands.
/// The first finds a secret that was overruled or quoted; the second one given by another flag.
pub(crate) fn masked(
    arguments: impl Iterator<Item = String>,
    schema: &'static Schema,
    config: &Value,
) -> Vec<String> {
    let keys: Vec<_> = schema
        .secret_keys()
        .iter()
        .map(|key| key.replace('-', "_"))
        .collect();
    let mut texts = Vec::new();
    gather_texts(config, false, &mut texts);
    texts.sort_by_key(|text| std::cmp::Reverse(text.len()));

    let mut follows_key = false;
    let mask = |argument: String| {
        let after_key = keys
            .iter()
            .filter_map(|key| after_word(&argument.replace('-', "_"), key))
            .min();
        let value = after_key.and_then(|end| Some(end + argument[end..].find(['=', ':'])? + 1));
        let is_bare_flag = after_key.is_some() && value.is_none() && argument.starts_with('-');
        if std::mem::replace(&mut follows_key, is_bare_flag) {
            return MASK.to_owned();
        }
        let shown = &argument[..value.unwrap_or(argument.len())];
        let shown = texts
            .iter()
            .fold(shown.to_owned(), |shown, text| shown.replace(text, MASK));
        shown + if value.is_some() { MASK } else { "" }
    };
    arguments.map(mask).collect()
}

/// Where `word` first ends in `text`, not counting it as the end of a longer word.
fn after_word(text: &str, word: &str) -> Option<usize> {
    let mut starts = text.match_indices(word).map(|(start, _)| start);
    let is_inside = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = |&start: &usize| {
        !text[..start].trim_start_matches('_').ends_with(is_inside)
            && !text[start + word.len()..].starts_with(is_inside)
    };
    starts.find(is_whole).map(|start| start + word.len())
}

fn gather_texts(value: &Value, is_secret: bool, texts: &mut Vec<String>) {
    value.walk(&Trail::ROOT, &mut |part, _| {
        if part.is_secret() {
            gather_texts(part.revealed(), true, texts);
        } else if is_secret
            && (part.as_str().is_some_and(|it| !it.is_empty()) || part.as_f64().is_some())
        {
            texts.push(python::str(part.view()));
        }
    });
}
