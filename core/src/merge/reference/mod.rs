//! `${...}` references.
//!
//! A reference can stand for a whole section that later layers then edit, so references cannot
//! be resolved on the finished tree. Instead, the merge sets aside the history of each value that
//! has one. When all else is merged, it resolves those references and merges those histories.

mod evaluate;
mod omegaconf;
mod resolvers;
mod syntax;

use std::time::Duration;

pub use resolvers::{Call, Resolver, is_built_in};
pub use syntax::{Piece, escape, is_template, join, pieces};

use super::{Action, Change, History, LayerKind, Link, Merger, Read, unset};
use crate::format::encoding::holds;
use crate::origin::Document;
use crate::value::python;
use crate::{
    Field, Key, KeyPath, Map, Node, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Schema,
    Segment, Trail, Value, ValueExt,
};

/// The state of one load's references.
#[derive(Default)]
pub struct References {
    resolvers: Vec<(String, Resolver)>,
    /// The resolver that also answers for `${name.key}`, if the config has no such `name`.
    pub section_resolver: Option<&'static str>,
    /// The keys that have no value because a reference failed.
    pub unresolved: Vec<KeyPath>,
    root: Value,
    /// The type of `root`, if references may use old keys.
    evolved: Option<&'static Schema>,
    slots: Vec<Slot>,
    /// The values being resolved, each waiting for the next.
    chain: Vec<(usize, KeyPath)>,
    depth: usize,
    /// The longest `chain` and the greatest `depth` since the current value began to be resolved.
    reach: (usize, usize),
    grown_nodes: usize,
    grown_bytes: usize,
    is_overgrown: bool,
    /// Read once, so that all names made from it agree.
    now: Option<Duration>,
    /// The values outside the config that resolvers have asked for, by their keys.
    outside: Map,
    /// What the current reference has read so far.
    reads: Vec<Read>,
}

impl References {
    pub fn new(resolvers: Vec<(String, Resolver)>) -> Self {
        Self {
            resolvers,
            ..Self::default()
        }
    }
}

enum Slot {
    Waiting(Box<Waiting>),
    Resolving,
    /// It may hold values that are still waiting. With it is how much it added to the chain and
    /// the depth, which counts again for each value that refers to it. Otherwise the limit on
    /// those would depend on the order of the keys.
    Merged(Value, (usize, usize)),
    /// With its problem, if that has not been reported: a value that needs it must report it then.
    Failed(Failure),
}

struct Waiting {
    schema: &'static Schema,
    history: History,
    path: KeyPath,
    in_secret: bool,
    serde_field: Option<(&'static Field, usize)>,
    /// Whether the load can do without it.
    is_partial: bool,
}

/// Why a reference has no value. `None` if that has been reported already.
pub type Failure = Option<Problem>;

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

    /// Hides the reason for a failure in a secret, unless `text` is one plain reference. It may be a
    /// password that happens to hold `${`, or be built from another secret.
    fn without_secrets(&self, text: &str, failure: Failure) -> Failure {
        let is_plain = syntax::is_whole(text) && text.matches("${").count() == 1;
        if !self.is_secret || is_plain {
            return failure;
        }
        self.origin.conceal();
        failure.map(|reason| {
            let problem = self
                .problem("has a reference with no value")
                .with_help(r"write `\${` for the text `${`");
            if reason.is_for_launch() {
                problem.for_launch()
            } else {
                problem
            }
        })
    }
}

impl Change {
    /// Whether there may be a reference anywhere in it.
    pub fn mentions_reference(&self) -> bool {
        let has_reference = |value: &Value| {
            let text = value.spelling().unwrap_or_default();
            text.contains("${") || text.contains(r"\???")
        };
        // Searching a file's text is quicker than searching its tree. A backslash may escape a `$`.
        let has_marks = |it: &Document| holds(&it.text, b'$') || holds(&it.text, b'\\');
        let file = self
            .value
            .origin
            .document()
            .filter(|_| self.layer.kind == LayerKind::File);
        self.layer.has_directives() && file.is_none_or(has_marks) && self.value.any(&has_reference)
    }

    fn is_template(&self) -> bool {
        // An argument such as `[${a},b]` must be parsed first.
        let is_template =
            |text: &str| syntax::is_template(text) && (!self.is_unparsed || syntax::is_whole(text));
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
        Schema::Enum(it) if it.names_its_variant() && !it.is_named_by_key() => Some(it.tag),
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
            for mut change in std::mem::take(&mut history.changes) {
                history.changes.extend(change.take_template_tag(tag));
                history.changes.push(change);
            }
        }
        let waits = |change: &Change| change.is_template() || change.is_template_tag(tag);
        if !history.changes.iter().any(waits) {
            return None;
        }
        drop_overruled(schema, &mut history.changes);
        let last = history.changes.iter().rfind(|it| waits(it))?;
        let origin = last.value.origin.clone();
        let limit = self.context.limits.references();
        if references.slots.len() >= limit {
            if !std::mem::replace(&mut references.is_overgrown, true) {
                let message = format!("the config has more than the limit of {limit} references");
                self.problems.push(Problem::limit(message).at(&origin));
                references.unresolved.push(KeyPath::default());
            }
            return Some(unset(origin));
        }
        references.slots.push(Slot::Waiting(Box::new(Waiting {
            schema,
            history: std::mem::take(history),
            path: at.path(),
            in_secret: self.in_secret,
            serde_field: self.serde_field,
            is_partial: self.is_partial || schema.is_deferred(),
        })));
        let placeholder = Node::Waiting(references.slots.len() - 1);
        Some(Value::new(placeholder, origin))
    }

    /// Resolves every reference in the merged `tree`.
    pub fn resolve(&mut self, schema: &'static Schema, tree: Value) -> Value {
        let Some(references) = self.references.as_mut().filter(|it| !it.slots.is_empty()) else {
            return tree;
        };
        references.root = tree.clone();
        references.evolved = schema.evolves().then_some(schema);
        self.fill(tree, true).unwrap_or_default()
    }

    /// The state of the references. It is always there by the time that one is resolved.
    fn references(&mut self) -> &mut References {
        self.references.get_or_insert_default()
    }

    /// Merges each value that is waiting in `value`. With `goes_on`, one that fails is left unset.
    fn fill(&mut self, mut value: Value, goes_on: bool) -> Result<Value, Failure> {
        if let Node::Waiting(index) = value.node {
            return match self.force(index) {
                Err(failure) if goes_on => {
                    let is_postponed =
                        matches!(self.references().slots[index], Slot::Failed(Some(_)));
                    self.problems.extend(
                        failure
                            .filter(|_| !is_postponed)
                            .map(|it| it.at(&value.origin)),
                    );
                    Ok(unset(value.origin))
                }
                merged => self.fill(merged?, goes_on),
            };
        }
        self.references().grown_nodes += usize::from(!goes_on);
        self.references().depth += 1;
        let mut outcome = Ok(());
        value.each_child(&mut |child| {
            if outcome.is_ok() {
                let waiting = std::mem::replace(child, unset(Origin::DEFAULT));
                outcome = self.fill(waiting, goes_on).map(|filled| *child = filled);
            }
        });
        self.references().depth -= 1;
        outcome.map(|()| value)
    }

    /// Merges the waiting value of this `index`, once.
    fn force(&mut self, index: usize) -> Result<Value, Failure> {
        let references = self.references();
        let waiting = match std::mem::replace(&mut references.slots[index], Slot::Resolving) {
            Slot::Waiting(waiting) => waiting,
            Slot::Resolving => return Err(Some(cycle(&references.chain, index))),
            Slot::Merged(value, cost) => {
                references.slots[index] = Slot::Merged(value.clone(), cost);
                self.go_deeper(cost)?;
                return Ok(value);
            }
            Slot::Failed(failure) => {
                references.slots[index] = Slot::Failed(failure.clone());
                return Err(failure);
            }
        };
        let Waiting {
            schema,
            mut history,
            path,
            in_secret,
            serde_field,
            is_partial,
        } = *waiting;
        let written = history
            .changes
            .iter()
            .rfind(|it| is_partial && it.value.spelling().is_some_and(syntax::is_template))
            .map(|it| it.value.clone());
        let start = (references.chain.len(), references.depth);
        let outer_reach = std::mem::replace(&mut references.reach, start);
        references.chain.push((index, path.clone()));
        let was_partial = std::mem::replace(&mut self.is_partial, is_partial);
        let outcome = history
            .changes
            .iter_mut()
            .try_for_each(|it| self.substitute(it, schema, &path, in_secret));
        self.is_partial = was_partial;
        let references = self.references();
        references.chain.pop();
        let (links, depth) = references.reach;
        references.reach = (outer_reach.0.max(links), outer_reach.1.max(depth));
        if let Err(failure) = outcome {
            return Err(self.fail(index, path, failure, written));
        }
        let outer = (self.in_secret, self.is_partial, self.serde_field);
        (self.in_secret, self.is_partial, self.serde_field) = (in_secret, is_partial, serde_field);
        let value = self.merge(schema, history, &Trail::ROOT.along(&path));
        (self.in_secret, self.is_partial, self.serde_field) = outer;
        self.references().slots[index] =
            Slot::Merged(value.clone(), (links - start.0, depth - start.1));
        Ok(value)
    }

    /// Reports a value's `failure`. If the load can do without it, there is what was `written`, and it is postponed.
    fn fail(
        &mut self,
        index: usize,
        path: KeyPath,
        failure: Failure,
        written: Option<Value>,
    ) -> Failure {
        let unreported = match (failure, written) {
            (Some(problem), Some(written)) if problem.kind() != ProblemKind::Limit => {
                let own = match problem.path() == &path {
                    true => problem.clone(),
                    false => Problem::about(
                        ProblemKind::Reference,
                        path,
                        "needs a value that cannot be resolved",
                    )
                    .at(&written.origin)
                    .note(problem.message()),
                };
                self.context.postponed.borrow_mut().push((own, written));
                Some(problem)
            }
            (failure, _) => {
                self.problems.extend(failure);
                self.references().unresolved.push(path);
                None
            }
        };
        self.references().slots[index] = Slot::Failed(unreported.clone());
        unreported
    }

    /// Checks the limit on references, with this much more chain and depth than there is now.
    fn go_deeper(&mut self, (links, depth): (usize, usize)) -> Result<(), Problem> {
        let (limit, references) = (self.context.limits.nesting, self.references());
        let (links, depth) = (references.chain.len() + links, references.depth + depth);
        references.reach = (references.reach.0.max(links), references.reach.1.max(depth));
        if links > limit || depth >= limit.saturating_mul(2) {
            return Err(Problem::limit(format!(
                "references nest deeper than the limit of {limit} levels"
            )));
        }
        Ok(())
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
        if let Some(tag) = change.path.last() {
            path.0.push(Segment::Key(tag.as_str().to_owned()));
        }
        let origin = change.value.origin.clone();
        let site = Site {
            path: &path,
            origin: &origin,
            is_secret: in_secret || schema.is_secret(),
        };
        let text = change.value.spelling().unwrap_or_default();
        let (outer_reads, mut parts) = (std::mem::take(&mut self.references().reads), Vec::new());
        let outcome = self.evaluate_parts(text, &site, Some(&mut parts));
        self.references().reads = outer_reads;
        let value = outcome.map_err(|failure| site.without_secrets(text, failure))?;
        self.context.links.borrow_mut().push(Link {
            key: path.clone(),
            text: text.to_owned(),
            origin: origin.clone(),
            parts,
        });
        // A section with secrets may be copied to one that has secret fields too.
        if !schema.holds_secret() {
            site.refuse_secrets(&value)?;
        }
        // A text field needs text, and a number from a default has none.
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
        change.is_unparsed = false;
        change.layer = change.layer.resolved();
        Ok(())
    }
}

/// Drops the templates that a later value replaces, so that a variable which they
/// name need not be set.
fn drop_overruled(schema: &'static Schema, changes: &mut Vec<Change>) {
    let keeps_fields = schema.as_enum().is_some() && schema.has_keys();
    let replaces = |change: &Change| match change.action {
        _ if !change.is_here() || change.is_blank() => false,
        Action::Remove => true,
        Action::Append => false,
        Action::Set | Action::Put if change.is_template() || change.value.is_null() => true,
        Action::Set | Action::Put => {
            !keeps_fields && !change.value.is_map() && !change.is_unparsed_map()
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
    let start = chain.iter().position(|link| link.0 == index).unwrap_or(0);
    let mut links = Vec::from_iter(chain[start..].iter().map(|link| link.1.to_string()));
    links.extend(links.first().cloned());
    let message = format!("references form a cycle: {}", links.join(" -> "));
    Problem::new(ProblemKind::Reference, message)
}
