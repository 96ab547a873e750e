//! Enums that name their variant: finding which variant each layer chooses.

use super::evolution::mark_as_saved;
use super::{Change, History, Layer, Merger, unset};
use crate::schema::TextType;
use crate::{
    Enum, Key, Map, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Schema, Trail, Value,
    ValueExt, Variant, suggest,
};

/// A variant, and where it was chosen.
#[derive(Clone)]
pub(super) struct Choice {
    pub variant: &'static Variant,
    pub origin: Origin,
    /// Whether only its name was given, and not a whole section.
    pub is_by_name: bool,
    /// The layer that chose it, if that is a saved config.
    saved: Option<Layer>,
}

impl Choice {
    pub fn is(&self, variant: &Variant) -> bool {
        self.variant.key == variant.key
    }

    /// A saved config that has only a variant's name was saved before any of its fields.
    pub fn mark_contents(&self, changes: &mut Vec<Change>) {
        if let Some(layer) = self.saved {
            mark_as_saved(&self.variant.contents, changes, layer, &self.origin);
        }
    }
}

/// What one layer does to an enum.
#[derive(Default)]
pub(super) struct EnumChange {
    source: Option<Layer>,
    pub choice: Option<Choice>,
    /// Whether it names a variant that does not exist. Its keys cannot be checked then.
    pub is_unknown: bool,
    has_section: bool,
    /// Where it gives `???` for the tag.
    required_at: Option<Origin>,
    /// Its changes to all keys but the tag.
    pub entries: Vec<(Key, Change)>,
}

/// An enum's history, with the choices of variant set apart from the other keys.
pub(super) struct EnumHistory {
    /// The variant before any layer.
    pub choice: Option<Choice>,
    /// The other entries before any layer.
    pub base: Map,
    pub layers: Vec<EnumChange>,
}

impl Merger<'_> {
    pub(super) fn enumeration(
        &mut self,
        enumeration: &'static Enum,
        history: History,
        at: &Trail<'_>,
    ) -> Value {
        if !enumeration.names_its_variant() {
            return self.untagged(enumeration, history, at);
        }
        let origin = history.origin();
        let merged = match self.split_by_layer(enumeration, history, at) {
            Err(required_at) => return unset(required_at),
            Ok(history) if enumeration.keeps_other_variants() => {
                self.one_of(enumeration, history, at)
            }
            Ok(history) => self.tagged(enumeration, history, at),
        };
        let Some((choice, mut entries)) = merged else {
            return unset(origin);
        };
        if let Some(tag) = enumeration.written_tag() {
            entries.remove(tag);
        }
        enumeration.with_name(
            Value::text(choice.variant.key, choice.origin),
            entries,
            origin,
        )
    }

    /// Fails with the place of a `???` for the tag, if no layer chooses a variant.
    fn split_by_layer(
        &mut self,
        enumeration: &'static Enum,
        history: History,
        at: &Trail<'_>,
    ) -> Result<EnumHistory, Origin> {
        let mut split = before_layers(enumeration, history.base);
        for change in history.changes {
            let earlier = split
                .layers
                .pop_if(|last| last.source.is_some_and(|it| it.is(change.layer)));
            let mut layer = earlier.unwrap_or_default();
            layer.source = Some(change.layer);
            let saved = Some(change.layer).filter(|it| it.is_saved);
            layer.has_section |= change.gives_section(enumeration.tag);
            self.add_to_layer(enumeration, change, &mut layer, at);
            if let Some(choice) = &mut layer.choice {
                (choice.saved, choice.is_by_name) = (saved, !layer.has_section);
            }
            split.layers.push(layer);
        }
        let tag = enumeration.written_tag().map_or(*at, |tag| at.key(tag));
        let mut is_chosen = false;
        let mut note = |rank, choice: &Option<Choice>| {
            if let Some(Choice {
                variant, origin, ..
            }) = choice
            {
                is_chosen |= !origin.is_default();
                self.note_event(rank, variant.key, origin, &tag);
            }
        };
        note(0, &split.choice);
        split
            .layers
            .iter()
            .for_each(|it| note(it.source.map_or(0, |it| it.rank), &it.choice));
        match split.layers.iter().find_map(|it| it.required_at.clone()) {
            Some(origin) if !is_chosen => Err(origin),
            _ => Ok(split),
        }
    }

    fn add_to_layer(
        &mut self,
        enumeration: &'static Enum,
        mut change: Change,
        layer: &mut EnumChange,
        at: &Trail<'_>,
    ) {
        if change.sets_here()
            && let Some(yaml_tag) = change.value.tag.take()
        {
            let name = Value::text(&yaml_tag[1..], change.value.origin.clone());
            self.choose(enumeration, &name, layer, at);
            let chosen = layer.choice.as_ref();
            if let Some(key) = chosen.and_then(|it| enumeration.contents_key(it.variant)) {
                let key = Key::text(key, change.key.clone());
                change = change.under(key);
            } else if !change.has_entries() && !change.value.is_blank() {
                return self.refuse(&change, "a section of keys", at);
            }
        }
        if !change.has_entries() {
            if !change.sets_here() {
                self.refuse(&change, "a variant", at);
            } else if !change.value.is_blank() || enumeration.is_only_names() {
                self.choose(enumeration, &change.value, layer, at);
            }
            return;
        }
        for (key, change) in change.into_entries() {
            if enumeration.is_named_by_key() {
                self.choose_by_key(enumeration, key, change, layer, at);
                continue;
            } else if !key.is(enumeration.tag) {
                layer.entries.push((key, change));
                continue;
            }
            let at = at.key(enumeration.tag);
            let name = self.merge(&Schema::Text(TextType::String), History::of(change), &at);
            if name.is_unset() {
                layer.required_at = Some(name.origin).filter(|it| !it.is_default());
            } else {
                self.choose(enumeration, &name, layer, &at);
            }
        }
    }

    /// Takes in the entry `{sgd: ...}`, whose key names the variant.
    fn choose_by_key(
        &mut self,
        enumeration: &'static Enum,
        key: Key,
        change: Change,
        layer: &mut EnumChange,
        at: &Trail<'_>,
    ) {
        let earlier = layer.choice.take();
        self.choose(enumeration, &key.to_value(), layer, at);
        let Some(choice) = &layer.choice else { return };
        if let Some(earlier) = earlier.filter(|earlier| !earlier.is(choice.variant)) {
            let (first, second) = (earlier.variant.key, choice.variant.key);
            let problem = Problem::about(
                ProblemKind::UnknownKey,
                at.key(key.as_str()).path(),
                "is under a variant that is not chosen",
            );
            let note = format!("{} is `{first}`", at.path().subject());
            self.report(
                problem
                    .at(&key.origin)
                    .note_at(note, &earlier.origin)
                    .with_help(format!("give only one of `{first}` and `{second}`")),
            );
            layer.choice = Some(earlier);
        } else if let Some(own) = enumeration.contents_key(choice.variant) {
            layer.has_section |= change.is_here();
            layer.entries.push((Key::text(own, key.origin), change));
        } else if !change.sets_here() || !change.value.is_null() {
            self.refuse(&change, "null", &at.key(key.as_str()));
        }
    }

    fn choose(
        &mut self,
        enumeration: &'static Enum,
        name: &Value,
        layer: &mut EnumChange,
        at: &Trail<'_>,
    ) {
        let text = name.spelling().map_or_else(|| name.brief(), str::to_owned);
        let index = match enumeration.other {
            // An argument was written for this program, so an unknown name there is a mistake.
            Some(other) if !name.origin.is_from_shell() => {
                enumeration.find_exactly(&text).or(Some(other))
            }
            _ => enumeration
                .named_by(name)
                .or_else(|| enumeration.find(&text)),
        };
        layer.choice = choice(enumeration, index, &name.origin);
        layer.is_unknown = index.is_none();
        if layer.is_unknown {
            let predicate = format!("must be {}", suggest::choices(&enumeration.keys()));
            let help = suggest::did_you_mean(&text, &enumeration.keys());
            self.invalid(&predicate, &name.origin, help.as_deref(), at);
        }
    }
}

fn choice(enumeration: &Enum, index: Option<usize>, origin: &Origin) -> Option<Choice> {
    let (variant, origin) = (&enumeration.variants[index?], origin.clone());
    Some(Choice {
        variant,
        origin,
        is_by_name: false,
        saved: None,
    })
}

fn before_layers(enumeration: &Enum, base: Option<Value>) -> EnumHistory {
    let choice = match base.as_ref().map(|base| enumeration.name_in(base)) {
        None => choice(enumeration, enumeration.default, &Origin::DEFAULT),
        Some(name) => {
            let index = name.spelling().and_then(|it| enumeration.find_exactly(it));
            choice(enumeration, index, &name.origin)
        }
    };
    let mut base = base.map(Value::into_entries).unwrap_or_default();
    if let Some(tag) = enumeration.written_tag() {
        base.remove(tag);
    }
    let layers = Vec::new();
    EnumHistory {
        choice,
        base,
        layers,
    }
}
