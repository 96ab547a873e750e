//! What a stored config remembers of a value that came from a reference.

use hyperconf_core::merge::{self, Link, Piece, Read};
use hyperconf_core::origin::credential::{self, Within};
use hyperconf_core::value::{credentials, python, spell};
use hyperconf_core::{KeyPath, Origin, Trail, Value, key};

use crate::digest::sha256;
use crate::hydra::HYDRA;

#[derive(Clone)]
pub(crate) struct Reference {
    pub(super) key: Vec<String>,
    /// As it was written. `None` if it cannot be resolved again.
    pub(super) text: Option<String>,
    /// One for each `${...}` in the text.
    pub(super) parts: Vec<Part>,
    /// Of its value and of its sources, as they were stored. They show what was edited in a copy.
    pub(super) digests: Option<[String; 2]>,
}

#[derive(Clone)]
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
    pub(in crate::load) fn of(link: &Link) -> Self {
        let is_whole = matches!(merge::pieces(&link.text).as_deref(), Some([_]));
        let mut parts = Vec::new();
        for part in &link.parts {
            let text = (!is_whole).then(|| python::str(part.value.view()));
            let key = || credentials::last_key(&link.key).to_owned();
            parts.push(Part {
                value: text.map(|text| written_text(&text, &key).unwrap_or(text)),
                reads: part.reads.clone(),
            });
        }
        Self {
            key: link.key.keys(),
            text: Some(link.text.clone())
                .filter(|text| credential::find(text, Within::Message).is_empty()),
            parts,
            digests: None,
        }
    }

    pub(super) fn reads(&self) -> impl Iterator<Item = &Read> {
        self.parts.iter().flat_map(|part| &part.reads)
    }

    pub fn reads_folder(&self) -> bool {
        self.reads().any(reads_folder)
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

    /// Adds what is left of it in the `merged` config to `kept`. `is_own` tells the values that it gave.
    pub(in crate::load) fn keep(
        self,
        merged: &Value,
        is_own: &dyn Fn(&Origin) -> bool,
        kept: &mut Vec<Self>,
    ) {
        let Ok(value) = merged.follow(&self.key) else {
            return;
        };
        let (mut has_own, mut has_other) = (false, false);
        value.walk(&Trail::ROOT, &mut |part, _| {
            let is_leaf = part.pairs().is_empty() && part.items().is_empty();
            has_own |= is_leaf && is_own(&part.origin);
            has_other |= is_leaf && !is_own(&part.origin) && is_given(&part.origin);
        });
        match (
            has_own && !self.parts.is_empty(),
            has_other,
            self.copied_key(),
        ) {
            (false, ..) => {}
            (true, false, _) => kept.push(self),
            // A section was copied, and then some of its keys were set. The others still follow.
            (true, true, Some(source)) if value.is_map() => {
                for (key, _) in value.pairs() {
                    let [key, source] = [&self.key[..], source]
                        .map(|keys| [keys, &[key.as_str().to_owned()]].concat());
                    Self::copying(key, source).keep(merged, is_own, kept);
                }
            }
            (true, true, _) => kept.push(Self { text: None, ..self }),
        }
    }

    fn copying(key: Vec<String>, source: Vec<String>) -> Self {
        Self {
            key,
            text: Some(format!("${{{}}}", dotted(&source))),
            parts: vec![Part {
                value: None,
                reads: vec![Read::Key(source)],
            }],
            digests: None,
        }
    }

    /// Its entry in the comments of the stored `config`. `None` if that could show a secret.
    #[cfg(feature = "run")]
    pub(super) fn to_value(&self, config: &Value) -> Option<Value> {
        if config.follow(&self.key).ok()?.any(&Value::is_secret) && !self.is_plain() {
            return None;
        }
        let part = |part: &Part| {
            let reads = Vec::from_iter(part.reads.iter().map(spell_read));
            let value = part.value.as_deref().map(|value| ("value", value.into()));
            Value::from_iter([("reads", Value::from(reads))].into_iter().chain(value))
        };
        Some(Value::from_iter([
            ("key", Value::from(dotted(&self.key))),
            ("text", self.text.as_deref().into()),
            ("parts", Vec::from_iter(self.parts.iter().map(part)).into()),
            ("digests", self.digests_in(config).to_vec().into()),
        ]))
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

/// `seed`, `env:HOME` or `now:`. Only a variable's name and a key of Hydra's are worth keeping.
#[cfg(feature = "run")]
fn spell_read(read: &Read) -> String {
    match read {
        Read::Key(keys) => dotted(keys),
        Read::Call(name, argument) if is_variable(name) || name == HYDRA => {
            format!("{name}:{argument}")
        }
        Read::Call(name, _) => format!("{name}:"),
    }
}

pub(super) fn parse_read(text: &str) -> Option<Read> {
    match text.split_once(':').filter(|(name, _)| !name.contains('"')) {
        Some((name, argument)) => Some(Read::Call(name.to_owned(), argument.to_owned())),
        None => key::parse(text).map(Read::Key),
    }
}
