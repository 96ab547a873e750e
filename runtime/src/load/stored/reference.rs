//! What a stored config remembers of a value that came from a reference.

use hyperconf_core::merge::{self, Piece, Read};
use hyperconf_core::origin::credential::{self, Within};
use hyperconf_core::value::spell;
use hyperconf_core::{KeyPath, Origin, OriginExt, Value, ValueExt, key};

use crate::digest::sha256;
use crate::hydra::HYDRA;

#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub(super) key: Vec<String>,
    /// As it was written. `None` if it cannot be resolved again.
    pub(super) text: Option<String>,
    /// One for each `${...}` in the text.
    pub(super) parts: Vec<Part>,
    /// Of its value and of its sources, as they were stored. They show what was edited in a copy.
    pub(super) digests: Option<[String; 2]>,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    /// What it came to, as a file would have that. `None` if it is the whole value.
    pub value: Option<String>,
    pub reads: Vec<Read>,
}

/// What to write in a file for it to mean `text`, if not `text` itself. A credential becomes a
/// reference to its variable. `key` gives the last key of the value.
pub(crate) fn written_text(text: &str, key: &dyn Fn() -> String) -> Option<String> {
    if !credential::is_in(text) {
        return merge::escape(text);
    }
    let mut calls = Vec::new();
    for (place, variable) in credential::find(text, Within::Key(&key())) {
        calls.push((place, format!("env:{variable}")));
    }
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (place, call) in &calls {
        pieces.push(Piece::Text(text[start..place.start].to_owned()));
        pieces.push(Piece::Reference(call));
        start = place.end;
    }
    pieces.push(Piece::Text(text[start..].to_owned()));
    Some(merge::join(&pieces)).filter(|written| written != text)
}

pub(super) fn reads_folder(read: &Read) -> bool {
    matches!(read, Read::Call(name, key) if name == HYDRA && ["run.dir", "runtime.output_dir"].contains(&&**key))
}

pub(super) fn dotted(keys: &[String]) -> String {
    KeyPath::default().join(keys).to_string()
}

/// A short hash of values that a stored config has.
fn digest<'a>(values: impl Iterator<Item = Option<&'a Value>>) -> String {
    let mut text = String::new();
    for value in values {
        // Writing to a string cannot fail.
        let _ = value.map(|value| spell::flow(&mut text, value, true));
        text.push('\n');
    }
    sha256(&text)[..8].to_owned()
}

impl Reference {
    pub(super) fn reads(&self) -> impl Iterator<Item = &Read> {
        self.parts.iter().flat_map(|part| &part.reads)
    }

    /// Whether it is one `${...}` with no other in it and no fallback, which can hold no secret.
    pub(super) fn is_plain(&self) -> bool {
        let is_plain = |text: &str| {
            text.starts_with("${")
                && text.ends_with('}')
                && !text[2..].contains(['$', ',', '{', '['])
        };
        let is_safe = |read: &Read| match read {
            Read::Call(name, _) => is_variable(name),
            Read::Key(_) => true,
        };
        self.text.as_deref().is_some_and(is_plain) && self.reads().all(is_safe)
    }

    /// The key that it copies whole, if that is all that it does.
    pub(super) fn copied_key(&self) -> Option<&[String]> {
        match self.reads().next() {
            Some(Read::Key(keys)) if self.is_plain() => Some(keys),
            _ => None,
        }
    }

    /// Its [`digests`](Self::digests) in this stored `config`.
    pub(super) fn digests_in(&self, config: &Value) -> [String; 2] {
        let sources = self.reads().filter_map(|read| match read {
            Read::Key(keys) => Some(config.follow(keys).ok()),
            Read::Call(..) => None,
        });
        let own = [config.follow(&self.key).ok()];
        [digest(own.into_iter()), digest(sources)]
    }

    pub(super) fn from_value(entry: &Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let mut parts = Vec::new();
        for part in entry["parts"].as_list()? {
            let reads = part["reads"].as_list()?.iter();
            parts.push(Part {
                value: text(&part["value"]),
                reads: reads
                    .map(|read| parse_read(read.as_str()?))
                    .collect::<Option<_>>()?,
            });
        }
        Some(Self {
            key: key::parse(entry["key"].as_str()?)?,
            text: text(&entry["text"]),
            parts,
            digests: Some([text(&entry["digests"][0])?, text(&entry["digests"][1])?]),
        })
    }
}

/// Whether a layer has set the value at `origin`.
pub(super) fn is_given(origin: &Origin) -> bool {
    !origin.is_default() && !origin.is_added() && !origin.is_computed()
}

pub(super) fn is_variable(resolver: &str) -> bool {
    matches!(resolver, "env" | "oc.env")
}

pub(super) fn parse_read(text: &str) -> Option<Read> {
    match text.split_once(':').filter(|(name, _)| !name.contains('"')) {
        Some((name, argument)) => Some(Read::Call(name.to_owned(), argument.to_owned())),
        None => key::parse(text).map(Read::Key),
    }
}
