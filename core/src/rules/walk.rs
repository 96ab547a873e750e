//! The current place in a config, while derived code runs `computed`, `finalize` and the rules.

use std::fmt::Display;

use super::{Guard, Inspection, broken};
use crate::origin::MASK;
use crate::schema::{Form, Rule};
use crate::{KeyPath, Problem, ProblemExt, ProblemKind, Record, Schema, Trail, Value, ValueExt};

/// Encodes the struct or enum being visited, for a message.
type Encode<'a> = &'a dyn Fn() -> Value;

#[derive(Clone, Copy)]
pub struct Walk<'a> {
    inspection: &'a Inspection<'a>,
    trail: Trail<'a>,
    /// The struct or variant being visited.
    record: &'static Record,
    /// Its rules, or those of the enum being visited.
    rules: &'static [Rule],
    /// The depth of the struct or enum being visited; a variant may stand one deeper.
    depth: usize,
    finalizers: usize,
    is_secret: bool,
    /// Whether the `finalize` of a parent could not run. If so, the values here are not final.
    is_unsettled: bool,
}

impl<'a> Walk<'a> {
    pub(super) fn new(inspection: &'a Inspection<'a>, at: &Trail<'a>) -> Self {
        Self {
            inspection,
            trail: *at,
            record: &Record::EMPTY,
            rules: &[],
            depth: at.depth(),
            finalizers: 0,
            is_secret: false,
            is_unsettled: false,
        }
    }

    /// Enters a struct or an enum.
    #[inline]
    pub fn enter(mut self, schema: &'static Schema) -> Self {
        let has_finalize;
        (self.record, self.rules, has_finalize) = match schema {
            Schema::Record(record) => (record, record.rules, record.has_finalize),
            Schema::Enum(it) => (&Record::EMPTY, it.rules, it.has_finalize),
            _ => return self,
        };
        self.depth = self.trail.depth();
        if has_finalize {
            self.finalizers += 1;
            let most = &self.inspection.finalizers;
            most.set(most.get().max(self.finalizers));
            self.is_unsettled |= self.is_invalid();
        }
        self
    }

    /// Goes on into a variant of the enum being visited.
    #[inline]
    pub fn variant(&self, schema: &'static Schema, index: usize) -> Walk<'_> {
        let mut walk = *self;
        if let Schema::Enum(enumeration) = schema
            && let Some(variant) = enumeration.variants.get(index)
        {
            (walk.record, walk.rules) = (variant.record(), variant.record().rules);
            if let Some(key) = enumeration.contents_key(variant) {
                walk.trail = self.trail.key(key);
            }
        }
        walk
    }

    #[inline]
    pub fn field(&self, index: usize) -> Walk<'_> {
        match (self.record.form, self.record.fields.get(index)) {
            (Form::Named, Some(field)) if field.has_key() => self.at(self.trail.key(field.key)),
            (Form::Tuple, _) => self.item(index),
            _ => *self,
        }
    }

    #[inline]
    pub(crate) fn item(&self, index: usize) -> Walk<'_> {
        self.at(self.trail.index(index))
    }

    #[inline]
    pub(crate) fn entry<'b>(&'b self, key: &'b dyn Fn() -> String) -> Walk<'b> {
        self.at(self.trail.deferred(key))
    }

    #[inline]
    fn at<'b>(&'b self, trail: Trail<'b>) -> Walk<'b> {
        Walk { trail, ..*self }
    }

    pub(crate) fn in_secret(mut self) -> Self {
        self.is_secret = true;
        self
    }

    fn is_invalid(&self) -> bool {
        self.inspection.has_invalid() && self.inspection.is_invalid(&self.trail.path())
    }

    /// Whether the value here is the one that the user will get. Only then is it checked.
    pub(super) fn is_final(&self) -> bool {
        !self.is_unsettled && !self.is_invalid()
    }

    fn operands(&self, rule: &Rule) -> Vec<KeyPath> {
        let mut paths = Vec::new();
        for names in rule.operands {
            let mut keys = Vec::new();
            self.record.locate(names, &mut keys);
            let path = self.trail.path().join(&keys);
            if paths.last() != Some(&path) {
                paths.push(path);
            }
        }
        paths
    }

    fn can_evaluate(&self, rule: &Rule) -> bool {
        let is_invalid = |path: &KeyPath| self.inspection.is_invalid(path);
        !self.inspection.has_invalid()
            || !(self.is_unsettled || self.operands(rule).iter().any(is_invalid))
    }

    fn report_with_operands(&self, problem: Problem, rule: &Rule, encode: Encode<'_>) {
        let encoded = encode();
        let operands = self.operands(rule);
        let cite = |index: usize| {
            let below = operands[index].0.get(self.depth..).unwrap_or_default();
            let (value, found) = encoded.nearest(below);
            found.then(|| self.shown(value.cited()))
        };
        self.inspection.report_about(problem, &operands, &cite);
    }

    /// Reports that the value here breaks a rule. `value` is its text, for a note.
    pub(super) fn report_value(&self, predicate: String, value: Option<String>) {
        let path = self.trail.path();
        let problem = Problem::about(ProblemKind::BrokenRule, path.clone(), predicate);
        let cite = |_| Some(self.shown(value.clone()?));
        self.inspection.report_about(problem, &[path], &cite);
    }

    fn shown(&self, value: String) -> String {
        if self.is_secret { MASK.into() } else { value }
    }

    /// Checks a `restrict` rule.
    #[inline]
    pub fn rule(&self, index: usize, encode: Encode<'_>, holds: &dyn Fn(&Guard) -> Option<bool>) {
        let Some(rule) = self.rules.get(index).filter(|rule| self.can_evaluate(rule)) else {
            return;
        };
        let outcome = Guard::run(holds);
        if outcome != Ok(true) {
            self.report_with_operands(broken(rule.text, rule.why, outcome.err()), rule, encode);
        }
    }

    /// Evaluates a computed field.
    pub fn compute<T>(
        &self,
        index: usize,
        encode: Encode<'_>,
        value: &dyn Fn(&Guard) -> Option<T>,
    ) -> Option<T> {
        let formula = self.record.fields.get(index)?.formula?;
        let outcome = self.can_evaluate(formula).then(|| Guard::run(value));
        if let Some(Ok(value)) = outcome {
            return Some(value);
        }
        let path = self.field(index).trail.path();
        if let Some(Err(fault)) = outcome {
            let (text, fault) = (formula.text, fault.predicate());
            let predicate = format!("cannot be computed: `{text}` {fault}");
            let problem = Problem::about(ProblemKind::BrokenRule, path.clone(), predicate);
            self.report_with_operands(problem, formula, encode);
        }
        self.inspection.invalid.borrow_mut().push(path);
        None
    }

    /// Runs a `finalize` function.
    pub fn finalize<T>(&self, value: &mut T, finalize: impl FnOnce(&mut T)) {
        if !self.inspection.skips_finalize.get() && !self.is_unsettled {
            finalize(value);
        }
    }

    /// Runs a `validate` function.
    pub fn validate<T, E: Display>(&self, value: &T, validate: impl FnOnce(&T) -> Result<(), E>) {
        if self.is_final()
            && let Err(reason) = validate(value)
        {
            let reason = self.shown(reason.to_string());
            self.report_value(format!("is not valid: {reason}"), None);
        }
    }

    /// Checks that an `extra` field holds no key that a declared field has.
    pub fn extra(&self, extra: &Value) {
        for (key, _) in extra.pairs() {
            let key = key.as_str();
            if self.record.field(key).is_some() {
                let predicate = "is a field, so it cannot be an extra key too".to_owned();
                self.at(self.trail.key(key)).report_value(predicate, None);
            }
        }
    }
}
