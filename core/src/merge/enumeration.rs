//! Enums that name their variant: which one each layer chooses.

use super::{Change, History, Merger, unset};
use crate::error::suggest;
use crate::key::Trail;
use crate::origin::Origin;
use crate::schema::{Enum, Layout, Schema, TextType};
use crate::value::{Key, Map, Node, Value};

/// A variant, and where it was chosen.
#[derive(Clone)]
pub(super) struct Choice {
    pub index: usize,
    pub origin: Origin,
}

/// What one layer says of an enum.
#[derive(Default)]
pub(super) struct Statement {
    rank: usize,
    pub choice: Option<Choice>,
    /// Whether it named a variant that does not exist, so its keys cannot be judged.
    pub is_void: bool,
    /// Where it gave `???` for the tag.
    demand: Option<Origin>,
    pub entries: Vec<(Key, Change)>,
}

/// What an enum was, and what the layers say of it.
pub(super) struct Hearing {
    pub choice: Option<Choice>,
    /// Its entries but for the tag.
    pub base: Map,
    pub statements: Vec<Statement>,
}

impl Merger<'_> {
    pub(super) fn enumeration(
        &mut self,
        enumeration: &'static Enum,
        history: History,
        at: &Trail<'_>,
    ) -> Value {
        if enumeration.layout == Layout::Untagged {
            return self.untagged(enumeration, history, at);
        }
        let origin = history.origin();
        let hearing = match self.hear_all(enumeration, history, at) {
            Ok(hearing) => hearing,
            Err(demand) => return unset(demand),
        };
        let merged = match enumeration.layout {
            Layout::OneOf => self.one_of(enumeration, hearing, at),
            _ => self.tagged(enumeration, hearing, at),
        };
        assemble(enumeration, merged, origin)
    }

    /// Sorts the changes by layer. Fails with the place of a `???` for the tag that nothing answers.
    fn hear_all(
        &mut self,
        enumeration: &'static Enum,
        history: History,
        at: &Trail<'_>,
    ) -> Result<Hearing, Origin> {
        let (choice, base) = split_base(enumeration, history.base);
        let mut statements: Vec<Statement> = Vec::new();
        for change in history.changes {
            let rank = change.layer.rank;
            let earlier = statements.pop_if(|last| last.rank == rank);
            let mut statement = earlier.unwrap_or(Statement {
                rank,
                ..Statement::default()
            });
            self.hear(enumeration, change, &mut statement, at);
            statements.push(statement);
        }
        let ranked = statements
            .iter()
            .filter_map(|it| Some((it.rank, it.choice.as_ref()?)));
        let mut is_chosen = false;
        for (rank, choice) in choice.iter().map(|it| (0, it)).chain(ranked) {
            is_chosen |= !choice.origin.is_default();
            let name = enumeration.variants[choice.index].key;
            let tag = at.key(enumeration.tag);
            let at = if enumeration.layout == Layout::Names {
                at
            } else {
                &tag
            };
            self.note_event(rank, name, &choice.origin, at);
        }
        match statements.iter().find_map(|it| it.demand.clone()) {
            Some(demand) if !is_chosen => Err(demand),
            _ => Ok(Hearing {
                choice,
                base,
                statements,
            }),
        }
    }

    /// Adds `change` to what its layer says.
    fn hear(
        &mut self,
        enumeration: &'static Enum,
        mut change: Change,
        statement: &mut Statement,
        at: &Trail<'_>,
    ) {
        if change.sets_here()
            && let Some(tag) = change.value.tag.take()
        {
            let name = Value::text(&tag[1..], change.value.origin.clone());
            self.choose(enumeration, &name, statement, at);
            let chosen = statement
                .choice
                .as_ref()
                .map(|it| &enumeration.variants[it.index]);
            if let Some(key) = chosen.and_then(|variant| enumeration.contents_key(variant)) {
                let key = Key::text(key, change.key.clone());
                change = change.under(key);
            } else if !change.has_entries() && !change.value.is_blank() {
                return self.refuse(&change, "a section of keys", at);
            }
        }
        if change.has_entries() {
            for (key, change) in change.into_entries() {
                if key.as_str() != enumeration.tag {
                    statement.entries.push((key, change));
                    continue;
                }
                let at = at.key(enumeration.tag);
                let name = self.merge(&Schema::Text(TextType::String), History::of(change), &at);
                match name.node {
                    Node::Unset => {
                        statement.demand = Some(name.origin).filter(|it| !it.is_default())
                    }
                    _ => self.choose(enumeration, &name, statement, &at),
                }
            }
        } else if !change.sets_here() {
            self.refuse(&change, "a variant", at);
        } else if !change.value.is_blank() || enumeration.layout == Layout::Names {
            self.choose(enumeration, &change.value, statement, at);
        }
    }

    fn choose(
        &mut self,
        enumeration: &'static Enum,
        name: &Value,
        statement: &mut Statement,
        at: &Trail<'_>,
    ) {
        let text = name.spelling().map_or_else(|| name.brief(), str::to_owned);
        let origin = name.origin.clone();
        statement.choice = enumeration
            .named_by(name)
            .or_else(|| enumeration.find(&text))
            .map(|index| Choice { index, origin });
        statement.is_void = statement.choice.is_none();
        if statement.is_void {
            let predicate = format!("must be {}", suggest::choices(enumeration.keys()));
            let help = suggest::did_you_mean(&text, enumeration.keys());
            self.invalid(&predicate, &name.origin, help.as_deref(), at);
        }
    }
}

fn assemble(enumeration: &Enum, merged: Option<(Choice, Map)>, origin: Origin) -> Value {
    let Some((choice, contents)) = merged else {
        return unset(origin);
    };
    let name = Value::text(enumeration.variants[choice.index].key, choice.origin);
    if enumeration.layout == Layout::Names {
        return name;
    }
    let tag = (Key::text(enumeration.tag, Origin::CODE), name);
    let others = contents
        .into_iter()
        .filter(|(key, _)| key.as_str() != enumeration.tag);
    Value::map(std::iter::once(tag).chain(others).collect(), origin)
}

/// The variant of a default or current value, and its other entries.
fn split_base(enumeration: &Enum, base: Option<Value>) -> (Option<Choice>, Map) {
    let Some(base) = base else {
        let origin = Origin::DEFAULT;
        return (
            enumeration.default.map(|index| Choice { index, origin }),
            Map::default(),
        );
    };
    let name = base.child(enumeration.tag).unwrap_or(&base);
    let index = name.spelling().and_then(|it| enumeration.find_exactly(it));
    let origin = name.origin.clone();
    let mut entries = base.into_entries();
    entries.remove(enumeration.tag);
    (index.map(|index| Choice { index, origin }), entries)
}
