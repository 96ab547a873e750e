//! Enums whose fields stand beside the tag: `{type: sgd, momentum: 0.9}`.

use super::enumeration::{Choice, Hearing};
use super::{Change, History, Merger, is_unset_by_default};
use crate::error::{Problem, ProblemKind, suggest};
use crate::key::Trail;
use crate::origin::Origin;
use crate::schema::{Enum, Record, Variant};
use crate::value::{Key, Map, Node, Value};

impl Merger<'_> {
    pub(super) fn tagged(
        &mut self,
        enumeration: &'static Enum,
        Hearing {
            mut choice,
            base,
            statements,
        }: Hearing,
        at: &Trail<'_>,
    ) -> Option<(Choice, Map)> {
        let mut base = Some(base).filter(|base| !base.is_empty());
        let mut entries = Vec::new();
        for statement in statements.into_iter().filter(|it| !it.is_void) {
            if let (Some(old), Some(new)) = (&choice, &statement.choice)
                && old.index != new.index
            {
                let dropped = std::mem::take(&mut entries);
                self.switch(enumeration, old, new, base.take(), dropped, at);
            }
            choice = statement.choice.or(choice);
            entries.extend(statement.entries);
        }
        let choice = choice?;
        let contents = self.contents(enumeration, &choice, base, entries, at);
        Some((choice, contents))
    }

    /// Leaves one variant for another, and says which of the user's values go with it.
    fn switch(
        &mut self,
        enumeration: &'static Enum,
        old: &Choice,
        new: &Choice,
        base: Option<Map>,
        entries: Vec<(Key, Change)>,
        at: &Trail<'_>,
    ) {
        if base.is_none() && entries.is_empty() {
            return;
        }
        let given_for_computed = self.given_for_computed.len();
        let dropped = self.contents(enumeration, old, base, entries, at);
        let defaults = self.contents(enumeration, old, None, Vec::new(), at);
        self.given_for_computed.truncate(given_for_computed);
        let (dropped, defaults) = (
            Value::map(dropped, Origin::DEFAULT),
            Value::map(defaults, Origin::DEFAULT),
        );

        let [from, to] = [old, new].map(|choice| enumeration.variants[choice.index].key);
        let predicate =
            format!("changes from `{from}` to `{to}`, which drops values that were set");
        let mut warning = None;
        for (key, value) in dropped.entries().into_iter().flatten() {
            if was_set(value, &defaults[key]) {
                let note = format!("`{}` was {}", at.key(key).path(), value.cited());
                let start =
                    || Problem::about(ProblemKind::Ignored, at.path(), &predicate).at(&new.origin);
                warning = Some(warning.unwrap_or_else(start).note_at(note, &value.origin));
            }
        }
        warning.into_iter().for_each(|it| self.context.warn(it));
    }

    /// The entries that a tagged variant has beside its tag.
    fn contents(
        &mut self,
        enumeration: &'static Enum,
        choice: &Choice,
        mut base: Option<Map>,
        entries: Vec<(Key, Change)>,
        at: &Trail<'_>,
    ) -> Map {
        let variant = &enumeration.variants[choice.index];
        let changes = self.admit(enumeration, choice, entries, at);
        let Some(key) = enumeration.contents_key(variant) else {
            let base = base.map(|base| Value::map(base, choice.origin.clone()));
            let contents = self.merge(&variant.contents, History { base, changes }, at);
            return required_at(contents.into_entries(), &choice.origin);
        };
        let base = base.as_mut().and_then(|base| base.remove(key));
        let value = self.merge(&variant.contents, History { base, changes }, &at.key(key));
        Map::from_iter([(Key::text(key, Origin::CODE), value)])
    }

    /// The changes to the chosen variant's contents, less those that are another's.
    fn admit(
        &mut self,
        enumeration: &'static Enum,
        choice: &Choice,
        entries: Vec<(Key, Change)>,
        at: &Trail<'_>,
    ) -> Vec<Change> {
        let variant = &enumeration.variants[choice.index];
        if variant
            .record()
            .section()
            .is_some_and(|it| it.field(enumeration.tag).is_some())
        {
            self.refuse_shared_key(enumeration.name, enumeration.tag, at);
        }
        let mut changes = Vec::with_capacity(entries.len());
        for (key, change) in entries {
            if let Some(problem) = misplaced(enumeration, variant, &key, &change.value, at) {
                let note = format!("{} is `{}`", at.path().subject(), variant.key);
                self.unknown(problem.note_at(note, &choice.origin));
            } else if enumeration.contents_key(variant).is_some() {
                changes.push(change);
            } else {
                changes.push(change.under(key));
            }
        }
        changes
    }
}

/// Has the error for each missing field point at where its variant was chosen.
fn required_at(mut entries: Map, choice: &Origin) -> Map {
    for value in entries.values_mut().filter(|it| is_unset_by_default(it)) {
        value.origin = choice.clone();
    }
    entries
}

/// Whether a user set any of `value`. Of a config in memory, only the difference tells.
fn was_set(value: &Value, default: &Value) -> bool {
    let mut is_written = false;
    value.walk(&Trail::ROOT, &mut |part, _| {
        is_written |= part.origin.span().is_some() && !matches!(part.node, Node::Unset);
    });
    let is_given = !value.origin.is_default() && !matches!(value.node, Node::Unset);
    is_written || (is_given && value != default)
}

/// The problem with a key that `variant` lacks, where the enum can say more than the variant.
fn misplaced(
    enumeration: &'static Enum,
    variant: &'static Variant,
    key: &Key,
    value: &Value,
    at: &Trail<'_>,
) -> Option<Problem> {
    let name = key.as_str();
    let has_key = |variant: &'static Variant| match variant.record().section() {
        Some(section) => section.field(name).is_some(),
        None => name == Enum::VALUE,
    };
    let section = variant.record().section();
    if has_key(variant) || section.is_some_and(|it| it.extra().is_some()) {
        return None;
    }
    let owners = enumeration.variants.iter().filter(|other| has_key(other));
    let owners: Vec<_> = owners.map(|owner| owner.key).collect();
    let fields = section.map(Record::keyed_fields).unwrap_or_default();
    let keys = fields
        .iter()
        .map(|field| field.key)
        .chain([enumeration.tag]);
    let names_variant = || {
        value
            .spelling()
            .is_some_and(|it| enumeration.find(it).is_some())
    };
    let help = if !owners.is_empty() {
        format!("`{name}` belongs to {}", suggest::choices(owners))
    } else if section.is_none() {
        format!("expected `{}`", Enum::VALUE)
    } else if suggest::nearest(name, keys).map_or_else(names_variant, |it| it == enumeration.tag) {
        format!("did you mean `{}`?", enumeration.tag)
    } else {
        return None;
    };
    Some(
        Problem::unknown_key(at.key(name).path())
            .at(&key.origin)
            .with_help(help),
    )
}
