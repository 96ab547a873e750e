//! The references of a load, as the next stored config keeps them.

use hyperconf_core::merge::{self, Derivation, Link, Piece, Read};
use hyperconf_core::origin::credential::{self, Within};
use hyperconf_core::value::{credentials, python};
use hyperconf_core::{Origin, OriginExt, Schema, Trail, Value, ValueExt};

use super::follow::Followed;
use super::reference::{
    Part, Reference, dotted, is_given, is_variable, reads_folder, written_text,
};
use crate::hydra::HYDRA;
use crate::load::scripts::ScriptLayer;

impl Reference {
    fn of(link: &Link) -> Self {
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

    pub fn reads_folder(&self) -> bool {
        self.reads().any(reads_folder)
    }

    /// Adds what is left of it in the `merged` config to `kept`. `is_own` tells the values that it gave.
    fn keep(self, merged: &Value, is_own: &dyn Fn(&Origin) -> bool, kept: &mut Vec<Self>) {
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

    /// A value that a Python file has computed. Only a copy can be made again.
    fn derived(derivations: &[Derivation]) -> Self {
        let key = derivations[0].key.clone();
        if let [only] = derivations
            && only.is_copy
        {
            return Self::copying(key, only.source.clone());
        }
        let mut reads = Vec::from_iter(
            derivations
                .iter()
                .map(|derivation| Read::Key(derivation.source.clone())),
        );
        reads.dedup();
        Self {
            key,
            text: None,
            parts: vec![Part { value: None, reads }],
            digests: None,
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
}

/// `seed`, `env:HOME` or `now:`. Only a variable's name and a key of Hydra's are worth keeping.
fn spell_read(read: &Read) -> String {
    match read {
        Read::Key(keys) => dotted(keys),
        Read::Call(name, argument) if is_variable(name) || name == HYDRA => {
            format!("{name}:{argument}")
        }
        Read::Call(name, _) => format!("{name}:"),
    }
}

/// The references behind the values of a `merged` config: those that its load has resolved, and
/// those of the stored configs and the Python files among its layers.
pub(in crate::load) fn references(
    schema: &'static Schema,
    merged: &Value,
    links: &[Link],
    followed: &[Followed],
    scripts: &[ScriptLayer],
) -> Vec<Reference> {
    let mut kept = Vec::new();
    for script in scripts {
        let derivations = script.standing(schema, merged);
        kept.extend(
            derivations
                .chunk_by(|a, b| a.key == b.key)
                .map(Reference::derived),
        );
    }
    for link in links {
        if !followed.iter().any(|stored| stored.holds(&link.origin)) {
            Reference::of(link).keep(
                merged,
                &|origin| origin.is_same_place(&link.origin),
                &mut kept,
            );
        }
    }
    followed
        .iter()
        .for_each(|stored| stored.keep(merged, links, &mut kept));
    kept
}

impl Followed {
    fn holds(&self, origin: &Origin) -> bool {
        self.stored.holds(origin)
    }

    /// Adds the references that still hold in the `merged` config to `kept`.
    fn keep(&self, merged: &Value, links: &[Link], kept: &mut Vec<Reference>) {
        for one in &self.standing {
            let mut reference = one.reference.clone();
            let is_its_link =
                |link: &&Link| one.is_followed && link.origin.is_same_place(&one.origin);
            if let Some(link) = links.iter().rfind(is_its_link) {
                let mut resolved = Reference::of(link).parts.into_iter();
                for (part, cause) in reference.parts.iter_mut().zip(&one.causes) {
                    // The credentials in a part that stays are resolved again too.
                    let credentials = part.value.as_deref().map_or(0, references_in);
                    match cause {
                        Some(_) => *part = resolved.next().unwrap_or(part.clone()),
                        None => resolved.by_ref().take(credentials).for_each(drop),
                    }
                }
            }
            reference.keep(merged, &|origin| self.holds(origin), kept);
        }
    }
}

fn references_in(text: &str) -> usize {
    let pieces = merge::pieces(text).unwrap_or_default();
    pieces
        .iter()
        .filter(|piece| matches!(piece, Piece::Reference(_)))
        .count()
}

/// `config` with the text of a reference in the place of each name or path that it has made from the time, or from one of
/// the `varying` keys. Runs that differ only in such texts have the same settings.
pub(crate) fn with_templates(
    mut config: Value,
    references: &[Reference],
    varying: &[Vec<String>],
) -> Value {
    let (mut varying, mut left) = (varying.to_vec(), Vec::from_iter(references));
    let is_known =
        |read: &Read| matches!(read, Read::Key(_)) || is_time(read) || reads_folder(read);
    loop {
        let varies = |read: &Read| {
            is_time(read)
                || matches!(read, Read::Key(keys) if varying.iter().any(|other| keys.starts_with(other)))
        };
        let Some(position) = left
            .iter()
            .position(|reference| reference.reads().any(varies) && reference.reads().all(is_known))
        else {
            return config;
        };
        let Reference { key, text, .. } = left.swap_remove(position);
        if let Some(text) = text.as_deref().filter(|_| {
            config
                .follow(key)
                .is_ok_and(|value| value.as_str().is_some())
        }) && config.insert(&dotted(key), text).is_ok()
        {
            varying.push(key.clone());
        }
    }
}

fn is_time(read: &Read) -> bool {
    matches!(read, Read::Call(name, _) if name == "now")
}
