//! Folds every layer's changes into one tree, guided by the schema.
//!
//! The merge is one pass from the root down. At each value it has that value's whole
//! [`History`]: its default, and each layer's change to it in order. So it can read an enum's
//! tag before the variant's fields, even if the tag comes last in the file.
//!
//! The result has the shape that encoding a typed config gives: every field under
//! its own key, defaults filled in, and `Unset` where a required value is lacking.

mod argument;
mod change;
mod computed;
mod context;
mod directive;
mod enumeration;
mod evolution;
mod fields;
mod include;
mod list;
mod literal;
mod map;
mod one_of;
mod path;
mod record;
mod reference;
mod scalar;
mod serde_variant;
mod shortcut;
mod switch;
mod tagged;
mod trace;
mod undeclared;
mod untagged;
mod untyped;
mod wrapper;

pub use change::{Action, Change, Layer, LayerKind};
pub use computed::GivenForComputed;
pub use context::{
    Context, Conventions, Derivation, Environment, Link, Part, Purpose, Read, Shared, UnknownKey,
};
pub use directive::DELETE;
pub use evolution::{UnmarkedFile, upgrade_saved};
pub use include::Includer;
pub use literal::refers_to_credential;
pub use path::expand;
pub use reference::{
    Call, Failure, Piece, References, Resolver, escape, is_built_in, join, pieces,
};
pub use trace::{Event, Trace};
pub(crate) use undeclared::{one_level_down, slip};
pub(crate) use wrapper::hide;

use crate::value::UNSET;
use crate::{
    Field, Key, Limits, Map, Node, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Record,
    Schema, Trail, Value, ValueExt, error,
};

/// Options, boxes and variants each add a call but no level to the key. Allowing this many
/// calls for each level is enough for real types, and keeps the stack bounded.
const CALLS_PER_LEVEL: usize = 4;

/// What a value was before the layers, and what they do to it.
#[derive(Clone, Default)]
pub struct History {
    /// A default or the current value. With none, the type's own defaults apply.
    pub base: Option<Value>,
    pub changes: Vec<Change>,
}

impl History {
    pub fn of(change: Change) -> Self {
        Self {
            base: None,
            changes: vec![change],
        }
    }

    /// A value that starts as `base`, with no changes yet.
    fn starting_as(base: Option<Value>) -> Self {
        Self {
            base,
            changes: Vec::new(),
        }
    }

    /// A whole value from the program, in place of the defaults.
    pub fn whole(value: Value) -> Self {
        Self::of(Change::set(value, Layer::new(1, LayerKind::WholeConfig)))
    }

    /// As [`Self::whole`], for a value that a program once stored.
    pub fn saved(value: Value) -> Self {
        Self::of(Change::set(
            value,
            Layer::new(1, LayerKind::WholeConfig).saved(),
        ))
    }

    /// Where the value was last touched.
    fn origin(&self) -> Origin {
        let changed = self.changes.last().map(|change| &change.key);
        let origin = changed.or(self.base.as_ref().map(|base| &base.origin));
        origin.cloned().unwrap_or(Origin::DEFAULT)
    }

    /// Whether it is, or has been, a map.
    fn has_entries(&self) -> bool {
        self.base.as_ref().is_some_and(Value::is_map)
            || self.changes.iter().any(Change::has_entries)
    }

    fn is_empty(&self) -> bool {
        self.base.is_none() && self.changes.is_empty()
    }
}

pub struct Merger<'a> {
    context: &'a Context,
    /// The rank at which fields with `env = "NAME"` read their variable, if they do.
    pub variables_rank: Option<usize>,
    /// `None` if `${...}` is only text.
    pub references: Option<References>,
    /// `None` if no section can name a file.
    pub includer: Option<Includer<'a>>,
    files_included: u32,
    /// Whether an untyped `???` stays as it is, rather than being required.
    pub keeps_unset: bool,
    /// Whether the load can do without the current value: it is in a `Deferred`, or the whole load is partial.
    pub is_partial: bool,
    /// Whether a layer is a Python file, over which an untyped argument `None` is null.
    pub has_python_file: bool,
    /// Whether the config follows serde, so that the text in its files has no references.
    pub follows_serde: bool,
    pub trace: Option<Trace>,
    /// The files that may be saved configs, though they were not given as such.
    pub unmarked_files: Vec<UnmarkedFile>,
    in_secret: bool,
    /// Whether the current value is an untagged enum, of which some variant has a secret.
    masks_trace: bool,
    /// Whether the current value is in a serde type that cannot be seen into.
    masks_sections: bool,
    /// The serde field that the current value is in, and its depth.
    serde_field: Option<(&'static Field, usize)>,
    /// How many calls of `merge` are under way.
    calls: usize,
    /// The keys and values that were read, and the fields left to their defaults so far.
    /// A long list of `{}` multiplies those.
    pub values: usize,
    is_overgrown: bool,
    /// Empty lists of changes, to use again. Allocating one for each field took a tenth of a JSON load.
    spare: Vec<Vec<Change>>,
    pub problems: Vec<Problem>,
    /// The values that files gave for computed fields.
    pub given_for_computed: Vec<GivenForComputed>,
    /// The boxed types whose defaults are being made, to stop one that holds itself.
    defaulting: Vec<*const Schema>,
}

impl<'a> Merger<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            variables_rank: None,
            references: None,
            includer: None,
            files_included: 0,
            keeps_unset: false,
            is_partial: false,
            has_python_file: false,
            follows_serde: false,
            trace: None,
            unmarked_files: Vec::new(),
            in_secret: false,
            masks_trace: false,
            masks_sections: false,
            serde_field: None,
            calls: 0,
            values: 0,
            is_overgrown: false,
            spare: Vec::new(),
            problems: Vec::new(),
            given_for_computed: Vec::new(),
            defaulting: Vec::new(),
        }
    }

    // The recursive functions hand their preparation to other functions, to keep their stack
    // frames small. The deepest input must fit a 2 MiB stack in a debug build.
    pub fn merge(
        &mut self,
        schema: &'static Schema,
        mut history: History,
        at: &Trail<'_>,
    ) -> Value {
        if let Some(settled) = self.prepare(schema, &mut history, at) {
            return settled;
        }
        self.calls += 1;
        let value = match schema {
            Schema::Boxed(inner) => self.boxed(inner(), history, at),
            Schema::Optional(inner) => self.optional(inner, history, at),
            Schema::Secret(inner) => self.secret(inner, history, at),
            Schema::Record(record) if record.is_deferred => self.deferred(record, history, at),
            Schema::Record(record) => self.record(record, history, at),
            Schema::Enum(enumeration) => self.enumeration(enumeration, history, at),
            Schema::List(item) => self.list(list::ItemSchemas::Alike(item()), history, at),
            Schema::Tuple(items) => self.list(list::ItemSchemas::Tuple(items), history, at),
            Schema::Map { key, value, .. } => self.map(key, value(), history, at),
            Schema::Any | Schema::Opaque => self.untyped(schema, history, at),
            _ => self.scalar(schema, history, at),
        };
        self.calls -= 1;
        value
    }

    /// Merges and resolves a whole config only to look at it. The context is left as it was.
    pub fn try_out(&mut self, schema: &'static Schema, history: History) -> Value {
        let warnings = self.context.warnings.take();
        let merged = self.merge(schema, history, &Trail::ROOT);
        let merged = self.resolve(schema, merged);
        self.context.warnings.replace(warnings);
        self.context.postponed.take();
        self.context.links.take();
        merged
    }

    /// The steps that are the same for every type. Gives the merged value if they already decide it.
    fn prepare(
        &mut self,
        schema: &'static Schema,
        history: &mut History,
        at: &Trail<'_>,
    ) -> Option<Value> {
        let limit = self.context.limits.nesting;
        let levels = limit.max(Limits::default().nesting).saturating_add(2);
        if at.depth() > limit || self.calls > levels.saturating_mul(CALLS_PER_LEVEL) {
            let problem = Problem::too_deep(limit, &history.origin());
            self.report(problem.for_key(at.path()));
            return Some(unset(history.origin()));
        }
        if let Some(value) = self.take_unchanged(schema, history, at) {
            return Some(value);
        }
        history.apply_puts();
        if self.follows_serde {
            history.take_as_serde(schema);
        }
        self.trace(schema, history, at);
        if let Some(null) = self.without_masked_secret(schema, history, at) {
            return Some(null);
        }
        if let Some(required) = history.apply_unsets(schema) {
            let is_kept = self.keeps_unset && matches!(schema, Schema::Any);
            return Some(if is_kept {
                Value::text(UNSET, required)
            } else {
                unset(required)
            });
        }
        self.refuse_empty_variable(history, at);
        let waiting = self.defer(schema, history, at);
        if waiting.is_some() || schema.is_wrapper() {
            return waiting;
        }
        // An argument that has just been parsed, such as `[${a},b]`, may have references inside. So may a file.
        let has_parsed = self.parse_arguments(schema, history, at);
        if (self.include_in_section(schema, history, at) || has_parsed)
            && let Some(waiting) = self.defer(schema, history, at)
        {
            return Some(waiting);
        }
        self.apply_deletes(schema, history, at);
        if let Some((field, _)) = self.serde_field.filter(|(_, depth)| *depth == at.depth()) {
            self.switch_serde_variants(field, history, at);
        }
        None
    }

    /// Merges changes that a later one has replaced, only to find the mistakes in them.
    fn discard(&mut self, merge: impl FnOnce(&mut Self) -> Value) {
        let count = self.given_for_computed.len();
        merge(self);
        self.given_for_computed.truncate(count);
    }

    fn invalid(&mut self, predicate: &str, origin: &Origin, help: Option<&str>, at: &Trail<'_>) {
        let problem = Problem::about(ProblemKind::InvalidValue, at.path(), predicate);
        self.report(problem.at(origin).maybe_help(help));
    }

    /// Reports a change that a value of this shape cannot take.
    fn refuse(&mut self, change: &Change, shape: &str, at: &Trail<'_>) {
        if let Some(key) = change.path.last() {
            let help = format!("{} is {shape}, with no keys inside", at.path().subject());
            return self.unknown(unknown_key(key, at).with_help(help));
        }
        match change.action {
            Action::Append => {
                let predicate = "is not a list, so `+=` cannot add to it";
                self.invalid(predicate, &change.key, None, at);
            }
            Action::Remove => {
                let help = "only an optional value, a map's key or a list's item can be";
                self.invalid("cannot be removed", &change.key, Some(help), at);
            }
            Action::Set | Action::Put => {
                self.invalid(&format!("must be {shape}"), &change.value.origin, None, at);
            }
        }
    }

    fn report(&mut self, problem: Problem) {
        error::keep(&mut self.problems, problem);
    }

    fn unknown(&mut self, problem: Problem) {
        if self.context.lenient {
            self.context.warn(problem);
        } else {
            self.report(problem);
        }
    }

    /// Whether to search for a suggestion. Only the first problems are printed, and a search
    /// for every problem would make the load quadratic.
    fn can_suggest(&self) -> bool {
        self.problems.len() + self.context.warnings.borrow().len() < 100
    }

    /// Refuses a custom tag that the field's type would ignore, such as `!ENV`.
    fn refuse_tag(&mut self, value: &Value, at: &Trail<'_>) {
        let Some(tag) = value.tag() else { return };
        if self.in_secret {
            return self.invalid(
                "starts with `!`, so it needs quotes",
                &value.origin,
                None,
                at,
            );
        }
        let help = Some("a tag can only name an enum's variant");
        self.invalid(
            &format!("cannot have the tag `{tag}`"),
            &value.origin,
            help,
            at,
        );
    }
}

/// What a type holds before any layer, and before `computed` and `finalize`.
pub fn defaults(schema: &'static Schema) -> Value {
    Merger::new(&Context::default()).merge(schema, History::default(), &Trail::ROOT)
}

/// What a type holds when `value` is all that is set.
pub fn defaults_under(schema: &'static Schema, value: Value) -> Value {
    let history = History::of(Change::set(value, Layer::new(0, LayerKind::Value)));
    Merger::new(&Context::default()).merge(schema, history, &Trail::ROOT)
}

pub fn defaults_of(record: &'static Record) -> Value {
    Merger::new(&Context::default()).record(record, History::default(), &Trail::ROOT)
}

fn unknown_key(key: &Key, at: &Trail<'_>) -> Problem {
    Problem::unknown_key(at.key(key.as_str()).path()).at(&key.origin)
}

fn unset(origin: Origin) -> Value {
    Value::new(Node::Unset, origin)
}

/// Makes the error for each missing entry point at `place`, which is the nearest one that was written.
fn point_missing_at(mut entries: Map, place: &Origin) -> Map {
    for value in entries.values_mut() {
        if value.is_unset() && value.origin.is_default() {
            value.origin = place.clone();
        }
    }
    entries
}
