//! What becomes of a stored config's references when something that they read has changed.
//!
//! The layers are merged once with the stored values alone, which shows what has changed. A reference
//! that is out of date is then put back above its value, with only its stale parts left to resolve.
//! So a value whose sources are the same stays exactly as it was stored.

use std::path::Path;

use hyperconf_core::merge::{
    self, Action, Change, Context, DELETE, Layer, LayerKind, Piece, Purpose, Read, Resolver,
};
use hyperconf_core::origin::MASK;
use hyperconf_core::schema::VERSION;
use hyperconf_core::{
    KeyPath, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Schema, Trail, Value, ValueExt,
};

use super::file::StoredConfig;
use super::reference::{Reference, dotted, is_given, is_variable, reads_folder};
use crate::arguments::path_of;
use crate::hydra::HYDRA;

/// The load that a stored config is read in.
pub(in crate::load) struct Surroundings<'a> {
    pub schema: &'static Schema,
    pub context: &'a Context,
    pub resolvers: &'a [(String, Resolver)],
    pub folder: Option<&'a Path>,
    /// All the layers, with the stored values in the place of their references.
    pub merged: &'a Value,
}

/// Why a part of a reference is out of date.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::load) enum Cause {
    /// The run's folder is another one, or a secret is needed again.
    Place,
    /// This key, or the time or a variable, is not what it was.
    Source(String),
}

/// A reference whose value no other layer has replaced.
pub(in crate::load) struct Standing {
    /// With today's keys.
    pub reference: Reference,
    pub origin: Origin,
    /// For each of its parts.
    pub causes: Vec<Option<Cause>>,
    /// Whether it copies a section, and each key that has changed in that is given in the copy too.
    is_mended: bool,
    pub is_followed: bool,
}

/// The references of a stored config in one load.
#[cfg_attr(not(feature = "run"), expect(dead_code))]
pub(in crate::load) struct Followed {
    pub stored: StoredConfig,
    pub standing: Vec<Standing>,
}

impl Followed {
    /// Adds a change of this `rank` for each reference that follows its sources, and a problem for each that is stale.
    pub fn new(
        stored: StoredConfig,
        around: &Surroundings<'_>,
        rank: usize,
        changes: &mut Vec<Change>,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let mut standing = Vec::new();
        for reference in &stored.references {
            standing.extend(Standing::new(reference, &stored, around));
        }
        spread_causes(&mut standing);
        for one in &mut standing {
            let Some(cause) = one.causes.iter().flatten().max().filter(|_| !one.is_mended) else {
                continue;
            };
            let key = &one.reference.key;
            let must_stay = around.context.purpose == Purpose::Resume
                && *cause != Cause::Place
                && !is_volatile(around.schema, key);
            match one.template(around).filter(|_| !must_stay) {
                Some(text) => {
                    let path = path_of(&KeyPath::default().join(key).0, &one.origin);
                    let value = Value::text(text, one.origin.clone());
                    changes.push(Change::new(
                        path,
                        Action::Set,
                        value,
                        Layer::new(rank, LayerKind::Argument),
                    ));
                    one.is_followed = true;
                }
                None => problems.push(one.stale(cause, around.context.purpose)),
            }
        }
        Self { stored, standing }
    }
}

/// A reference to a value that is out of date is out of date too.
fn spread_causes(standing: &mut [Standing]) {
    let mut waiting = Vec::from_iter(0..standing.len());
    while let Some(index) = waiting.pop() {
        let source = &standing[index];
        let Some(cause) = source
            .causes
            .iter()
            .flatten()
            .max()
            .filter(|_| !source.is_mended)
            .cloned()
        else {
            continue;
        };
        let key = source.reference.key.clone();
        let reads_it = |read: &Read| matches!(read, Read::Key(keys) if keys.iter().zip(&key).all(|(a, b)| a == b));
        for (position, other) in standing.iter_mut().enumerate() {
            for (part, known) in other.reference.parts.iter().zip(&mut other.causes) {
                if known.as_ref() < Some(&cause) && part.reads.iter().any(reads_it) {
                    (*known, other.is_mended) = (Some(cause.clone()), false);
                    waiting.push(position);
                }
            }
        }
    }
}

impl Standing {
    fn new(
        reference: &Reference,
        stored: &StoredConfig,
        around: &Surroundings<'_>,
    ) -> Option<Self> {
        let written = stored.value.follow(&reference.key).ok()?;
        let [is_edited, is_source_edited] = match &reference.digests {
            Some(digests) => {
                let found = reference.digests_in(&stored.value);
                [0, 1].map(|index| digests[index] != found[index])
            }
            None => [false; 2],
        };
        let key = current_key(&reference.key, written, around)?;
        let value = around.merged.follow(&key).ok()?;
        let is_section = value.is_map() || value.as_list().is_some();
        let is_replaced = !value.any(&|part| stored.holds(&part.origin));
        if is_replaced || (is_edited && !is_section) {
            return None;
        }

        let mut current = Reference {
            key,
            digests: None,
            ..reference.clone()
        };
        let is_relative = |text: &String| text.contains("${.") && current.key != reference.key;
        let is_migrated = reference.reads().any(|read| matches!(read, Read::Key(_)))
            && is_migrated(&reference.key, stored, around.schema);
        current
            .text
            .take_if(|text| is_edited || is_migrated || is_relative(text));

        let (mut causes, mut changed) = (Vec::new(), Vec::new());
        for part in &mut current.parts {
            let mut cause = None;
            let has_key = part.reads.iter().any(|read| matches!(read, Read::Key(_)));
            for read in &mut part.reads {
                cause = cause.max(match read {
                    Read::Key(source) => {
                        let before = stored.value.follow(source).ok();
                        *source = around.schema.current_keys(source).unwrap_or(source.clone());
                        let known = changed.len();
                        let now = around.merged.follow(source).ok();
                        add_changes(now, before, stored, &Trail::ROOT, &mut changed);
                        (is_source_edited || changed.len() > known)
                            .then(|| Cause::Source(format!("`{}`", dotted(source))))
                    }
                    call => outside_cause(call, has_key, stored, around),
                });
            }
            let needs_secret =
                written.spelling() == Some(MASK) && around.context.purpose.starts_work();
            let is_at_hand = |read: &Read| match read {
                Read::Call(_, variable) => around.context.environment.get(variable).is_some(),
                Read::Key(_) => true,
            };
            if needs_secret {
                cause = part.reads.iter().all(is_at_hand).then_some(Cause::Place);
            }
            causes.push(cause);
        }
        let is_set_too = |path: &KeyPath| {
            let origin = &value.nearest(&path.0).0.origin;
            !path.0.is_empty() && is_given(origin) && !stored.holds(origin)
        };
        Some(Self {
            is_mended: current.copied_key().is_some()
                && !changed.is_empty()
                && !is_source_edited
                && changed.iter().all(is_set_too),
            reference: current,
            origin: written.origin.clone(),
            causes,
            is_followed: false,
        })
    }

    /// Its text, with what they came to in the place of the parts that are up to date.
    fn template(&self, around: &Surroundings<'_>) -> Option<String> {
        let mut parts = self.reference.parts.iter().zip(&self.causes);
        let mut pieces = Vec::new();
        for piece in merge::pieces(self.reference.text.as_deref()?)? {
            if let Piece::Reference(_) = piece {
                let (part, cause) = parts.next()?;
                if cause.is_none() {
                    pieces.append(&mut merge::pieces(part.value.as_deref()?)?);
                    continue;
                } else if !part.reads.iter().all(|read| can_repeat(read, around)) {
                    return None;
                }
            }
            pieces.push(piece);
        }
        Some(merge::join(&pieces))
    }

    fn stale(&self, cause: &Cause, purpose: Purpose) -> Problem {
        let from = self
            .reference
            .text
            .as_ref()
            .map_or("other values".to_owned(), |text| format!("`{text}`"));
        let changed = match cause {
            Cause::Place => "the run's folder",
            Cause::Source(source) => source,
        };
        let reason = match purpose {
            Purpose::Resume => "a run keeps its values on resuming",
            _ => "the stored config does not have all that is needed to make it again",
        };
        let key = KeyPath::default().join(&self.reference.key);
        let help = format!("give `{key}=...` too, with its new value or its old one");
        Problem::about(
            ProblemKind::Reference,
            key,
            format!("came from {from}, and {changed} has changed"),
        )
        .at(&self.origin)
        .note(reason)
        .with_help(help)
    }
}

/// Where the `written` value is in the merged config. A migration may have moved it.
fn current_key(key: &[String], written: &Value, around: &Surroundings<'_>) -> Option<Vec<String>> {
    let key = around.schema.current_keys(key).ok()?;
    let mut found = around.merged.follow(&key).is_ok().then_some(key);
    if found.is_none() {
        around.merged.walk(&Trail::ROOT, &mut |part, at| {
            if found.is_none() && part.origin.is_same_place(&written.origin) {
                found = Some(at.path().keys());
            }
        });
    }
    found
}

/// Whether a struct above `key` is of a later version than was stored, so that its value may mean something else.
fn is_migrated(key: &[String], stored: &StoredConfig, schema: &'static Schema) -> bool {
    (0..key.len()).any(|depth| {
        let section = schema
            .at(&KeyPath::default().join(&key[..depth]).0)
            .and_then(|schema| schema.core().section());
        let written = stored
            .value
            .follow(&key[..depth])
            .ok()
            .and_then(|section| section[VERSION].as_u64());
        section
            .and_then(|section| section.version())
            .is_some_and(|version| u64::from(version) > written.unwrap_or(1))
    })
}

fn is_volatile(schema: &'static Schema, key: &[String]) -> bool {
    (0..key.len()).any(|depth| {
        let parent = schema.at(&KeyPath::default().join(&key[..depth]).0);
        parent.is_some_and(|parent| {
            parent
                .fields_called(&key[depth])
                .iter()
                .any(|field| field.volatile)
        })
    })
}

/// Adds the path of each part of a source that another layer has changed from what was stored `before`.
fn add_changes(
    now: Option<&Value>,
    before: Option<&Value>,
    stored: &StoredConfig,
    at: &Trail<'_>,
    changed: &mut Vec<KeyPath>,
) {
    let is_set = |part: &Value| is_given(&part.origin) && !stored.holds(&part.origin);
    match (now, before) {
        (Some(now), _) if now.is_secret() || !now.any(&is_set) => {}
        (Some(now), Some(before)) if now.is_map() && before.is_map() => {
            for (key, part) in now.pairs() {
                add_changes(
                    Some(part),
                    before.child(key.as_str()),
                    stored,
                    &at.key(key.as_str()),
                    changed,
                );
            }
            for (key, _) in before
                .pairs()
                .iter()
                .filter(|(key, _)| !key.is(DELETE) && !key.is(VERSION))
            {
                changed.extend(
                    now.child(key.as_str())
                        .is_none()
                        .then(|| at.key(key.as_str()).path()),
                );
            }
        }
        (Some(now), Some(before)) if now.means_the_same(before) => {}
        (None, None) => {}
        _ => changed.push(at.path()),
    }
}

/// Whether what a resolver gives is out of date. `has_key` says that its part reads a key too.
fn outside_cause(
    read: &Read,
    has_key: bool,
    stored: &StoredConfig,
    around: &Surroundings<'_>,
) -> Option<Cause> {
    let (purpose, Read::Call(name, argument)) = (around.context.purpose, read) else {
        return None;
    };
    if reads_folder(read) {
        let has_moved = purpose == Purpose::Resume && around.folder != stored.folder.as_deref();
        return (purpose == Purpose::Launch || has_moved).then_some(Cause::Place);
    }
    let source = match name.as_str() {
        "now" => "the time".to_owned(),
        HYDRA if argument.starts_with("sweep.") => "the sweep".to_owned(),
        _ if !can_repeat(read, around) => return None,
        HYDRA => format!("`hydra.{argument}`"),
        _ if is_variable(name) && around.context.environment.get(argument).is_some() => {
            format!("`{argument}`")
        }
        _ if merge::is_built_in(name) || has_key => return None,
        _ => format!("what `{name}` gives"),
    };
    (purpose == Purpose::Launch).then_some(Cause::Source(source))
}

/// Whether a resolver can answer in this load. Hydra's settings and the chosen groups are not stored.
fn can_repeat(read: &Read, around: &Surroundings<'_>) -> bool {
    match read {
        Read::Key(_) => true,
        Read::Call(name, key) if name == HYDRA => {
            reads_folder(read)
                || ["runtime.cwd", "job.override_dirname"].contains(&&**key)
                || (around.context.is_sweep && ["job.num", "job.id"].contains(&&**key))
        }
        Read::Call(name, _) => {
            merge::is_built_in(name) || around.resolvers.iter().any(|(known, _)| known == name)
        }
    }
}
