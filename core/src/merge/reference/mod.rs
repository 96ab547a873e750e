//! `${...}` references.
//!
//! A reference can stand for a whole section that later layers then edit, so it
//! cannot be resolved on the finished tree. Instead the merge stops where it meets
//! one, and leaves that value's history waiting. Once all else is merged, each
//! waiting history gets its references' values and is merged in turn.

mod evaluate;
mod resolvers;
mod syntax;

use std::time::Duration;

pub use resolvers::Resolver;
pub use syntax::{escape, is_template};

use super::{Action, Change, History, LayerKind, Merger, unset};
use crate::error::{Problem, ProblemKind};
use crate::format::encoding::holds;
use crate::key::{KeyPath, Segment, Trail};
use crate::origin::{Document, Origin};
use crate::schema::{Layout, Schema};
use crate::value::{Key, Node, Value, python};

/// The state of one load's references.
#[derive(Default)]
pub struct References {
    resolvers: Vec<(String, Resolver)>,
    /// Hydra's `run.dir`, if a layer set it.
    run_dir: Option<Change>,
    /// The values that were left without one, because a reference failed.
    pub unresolved: Vec<KeyPath>,
    root: Value,
    slots: Vec<Slot>,
    /// The values being resolved, each waiting for the next.
    chain: Vec<(usize, KeyPath)>,
    depth: usize,
    grown_nodes: usize,
    grown_bytes: usize,
    is_overgrown: bool,
    /// Read once, so that all names made from it agree.
    now: Option<Duration>,
    output_dir: Option<Value>,
}

impl References {
    pub fn new(resolvers: Vec<(String, Resolver)>, run_dir: Option<Change>) -> Self {
        Self {
            resolvers,
            run_dir,
            ..Self::default()
        }
    }
}

enum Slot {
    Waiting(Box<Waiting>),
    Resolving,
    /// It may hold values that are still waiting.
    Merged(Value),
    Failed,
}

struct Waiting {
    schema: &'static Schema,
    history: History,
    path: KeyPath,
    in_secret: bool,
}

/// Why a reference has no value. `None` if that has been reported already.
type Failure = Option<Problem>;

/// The reference being resolved.
struct Site<'a> {
    path: &'a KeyPath,
    origin: &'a Origin,
    /// Whether the value that it is for is itself secret.
    is_secret: bool,
}

impl Site<'_> {
    fn problem(&self, predicate: impl std::fmt::Display) -> Problem {
        Problem::about(ProblemKind::Reference, self.path.clone(), predicate).at(self.origin)
    }

    /// A secret's `text` may be a password that happens to hold `${`, or may be built
    /// from another secret. Only of one plain reference can a message safely tell.
    fn discreetly(&self, text: &str, failure: Failure) -> Failure {
        let is_plain = syntax::is_whole(text) && text.matches("${").count() == 1;
        if !self.is_secret || is_plain {
            return failure;
        }
        self.origin.conceal();
        failure.map(|_| {
            self.problem("has a reference with no value")
                .with_help(r"write `\${` for the text `${`")
        })
    }
}

impl Change {
    /// Whether there may be a reference anywhere in it.
    pub fn mentions_reference(&self) -> bool {
        fn mentions(value: &Value) -> bool {
            match &value.node {
                Node::List(items) => items.iter().any(mentions),
                Node::Map(entries) => entries.values().any(mentions),
                _ => value
                    .spelling()
                    .is_some_and(|text| text.contains("${") || text.contains(r"\???")),
            }
        }
        // A document can spell neither without one of these marks, and is quicker to search than its tree.
        let document = self
            .value
            .origin
            .span()
            .filter(|_| self.layer.kind == LayerKind::File);
        let has_marks = |(it, _): (&Document, _)| holds(&it.text, b'$') || holds(&it.text, b'\\');
        self.layer.has_directives() && document.is_none_or(has_marks) && mentions(&self.value)
    }

    fn is_template(&self) -> bool {
        // Only its type can tell what an argument such as `[${a},b]` is made of.
        let is_template =
            |text: &str| syntax::is_template(text) && (!self.raw || syntax::is_whole(text));
        self.is_here()
            && self.layer.has_directives()
            && self.value.spelling().is_some_and(is_template)
    }

    /// Takes out its change to an enum's `tag`, if that is a template.
    fn take_template_tag(&mut self, tag: &str) -> Option<Self> {
        let value = self
            .value
            .child(tag)
            .filter(|_| self.sets_here() && self.layer.has_directives())?;
        value.spelling().filter(|text| syntax::is_template(text))?;
        let (key, value) = self.value.as_map_mut()?.remove_entry(tag)?;
        Some(Self::set(value, self.layer).under(key))
    }

    fn is_template_tag(&self, tag: Option<&str>) -> bool {
        let is_tag = |key: &Key| Some(key.as_str()) == tag;
        matches!(&self.path[..], [key] if is_tag(key))
            && self.layer.has_directives()
            && self.value.spelling().is_some_and(syntax::is_template)
    }
}

/// The key that chooses a variant, which must be known before the enum can be merged.
fn tag_of(schema: &'static Schema) -> Option<&'static str> {
    match schema {
        Schema::Enum(it) if it.layout != Layout::Untagged => Some(it.tag),
        _ => None,
    }
}

impl Merger<'_> {
    /// Leaves `history` waiting if it has a reference, and gives what holds its place.
    pub(super) fn defer(
        &mut self,
        schema: &'static Schema,
        history: &mut History,
        at: &Trail<'_>,
    ) -> Option<Value> {
        let references = self.references.as_mut()?;
        let tag = tag_of(schema);
        if let Some(tag) = tag {
            let split =
                |mut change: Change| change.take_template_tag(tag).into_iter().chain([change]);
            history.changes = std::mem::take(&mut history.changes)
                .into_iter()
                .flat_map(split)
                .collect();
        }
        let waits = |change: &Change| change.is_template() || change.is_template_tag(tag);
        if !history.changes.iter().any(waits) {
            return None;
        }
        drop_overruled(schema, &mut history.changes);
        let origin = history
            .changes
            .iter()
            .rfind(|it| waits(it))?
            .value
            .origin
            .clone();
        references.slots.push(Slot::Waiting(Box::new(Waiting {
            schema,
            history: std::mem::take(history),
            path: at.path(),
            in_secret: self.in_secret,
        })));
        Some(Value::new(
            Node::Waiting(references.slots.len() - 1),
            origin,
        ))
    }

    /// Resolves every reference in the merged `tree`.
    pub fn resolve(&mut self, tree: Value) -> Value {
        let Some(references) = self.references.as_mut().filter(|it| !it.slots.is_empty()) else {
            return tree;
        };
        references.root = tree.clone();
        self.fill(tree, true).unwrap_or_default()
    }

    /// The state, which only a merger that has it gets this far with.
    fn references(&mut self) -> &mut References {
        self.references.get_or_insert_default()
    }

    /// Merges each value that is waiting in `value`. With `goes_on`, one that fails is left unset.
    fn fill(&mut self, mut value: Value, goes_on: bool) -> Result<Value, Failure> {
        if let Node::Waiting(index) = value.node {
            return match self.force(index) {
                Err(_) if goes_on => Ok(unset(value.origin)),
                merged => self.fill(merged?, goes_on),
            };
        }
        self.references().grown_nodes += usize::from(!goes_on);
        self.references().depth += 1;
        let filled = value.children_mut().try_for_each(|child| {
            *child = self.fill(std::mem::replace(child, unset(Origin::DEFAULT)), goes_on)?;
            Ok(())
        });
        self.references().depth -= 1;
        filled.map(|()| value)
    }

    /// Merges the waiting value of this `index`, once.
    fn force(&mut self, index: usize) -> Result<Value, Failure> {
        let references = self.references();
        let waiting = match std::mem::replace(&mut references.slots[index], Slot::Resolving) {
            Slot::Waiting(waiting) => waiting,
            Slot::Resolving => return Err(Some(cycle(&references.chain, index))),
            Slot::Merged(value) => {
                references.slots[index] = Slot::Merged(value.clone());
                return Ok(value);
            }
            Slot::Failed => {
                references.slots[index] = Slot::Failed;
                return Err(None);
            }
        };
        let Waiting {
            schema,
            mut history,
            path,
            in_secret,
        } = *waiting;
        references.chain.push((index, path.clone()));
        let outcome = history
            .changes
            .iter_mut()
            .try_for_each(|it| self.substitute(it, schema, &path, in_secret));
        self.references().chain.pop();
        if let Err(failure) = outcome {
            self.problems.extend(failure);
            self.references().unresolved.push(path);
            self.references().slots[index] = Slot::Failed;
            return Err(None);
        }
        let outer = std::mem::replace(&mut self.in_secret, in_secret);
        let value = self.merge(schema, history, &Trail::ROOT.along(&path));
        self.in_secret = outer;
        self.references().slots[index] = Slot::Merged(value.clone());
        Ok(value)
    }

    /// Gives `change` the value of its references, if it has any.
    fn substitute(
        &mut self,
        change: &mut Change,
        schema: &'static Schema,
        path: &KeyPath,
        in_secret: bool,
    ) -> Result<(), Failure> {
        if !change.is_template() && !change.is_template_tag(tag_of(schema)) {
            return Ok(());
        }
        let mut path = path.clone();
        path.0.extend(
            change
                .path
                .last()
                .map(|tag| Segment::Key(tag.as_str().to_owned())),
        );
        let origin = change.value.origin.clone();
        let site = Site {
            path: &path,
            origin: &origin,
            is_secret: in_secret || schema.is_secret(),
        };
        let text = change.value.spelling().unwrap_or_default();
        let value = self
            .evaluate(text, &site)
            .map_err(|failure| site.discreetly(text, failure))?;
        // A section may be copied with its secrets, to one that keeps them as such.
        if !schema.holds_secret() {
            site.refuse_secrets(&value)?;
        }
        // A number from a default has no spelling, which a text field would need.
        let value = match value.node {
            Node::Bool(_) | Node::Integer(_) | Node::Float(_)
                if matches!(schema.core(), Schema::Text(_)) =>
            {
                python::str(value.view()).into()
            }
            _ => value,
        };
        let tag = change.value.tag.take().or(value.tag.clone());
        change.value = Value {
            tag,
            ..value.with_origin(&origin)
        };
        change.raw = false;
        change.layer = change.layer.resolved();
        Ok(())
    }
}

/// Drops the templates that a later value replaces, so that a variable which they
/// name need not be set.
fn drop_overruled(schema: &'static Schema, changes: &mut Vec<Change>) {
    let keeps_fields = matches!(schema.core(), Schema::Enum(it) if matches!(it.layout, Layout::Tagged | Layout::OneOf));
    let replaces = |change: &Change| match change.action {
        _ if !change.is_here() || change.is_blank() => false,
        Action::Remove => true,
        Action::Append => false,
        Action::Set | Action::Put if change.is_template() || change.value.is_null() => true,
        Action::Set | Action::Put => {
            !keeps_fields && change.value.as_map().is_none() && !change.is_raw_map()
        }
    };
    let mut earlier = changes.iter().rposition(replaces).unwrap_or(0);
    changes.retain(|change| {
        let is_overruled = earlier > 0 && change.is_template();
        earlier = earlier.saturating_sub(1);
        !is_overruled
    });
}

fn cycle(chain: &[(usize, KeyPath)], index: usize) -> Problem {
    let links = chain.iter().skip_while(|(link, _)| *link != index);
    let links: Vec<_> = links
        .clone()
        .chain(links.take(1))
        .map(|(_, path)| path.to_string())
        .collect();
    Problem::new(
        ProblemKind::Reference,
        format!("references form a cycle: {}", links.join(" -> ")),
    )
}
