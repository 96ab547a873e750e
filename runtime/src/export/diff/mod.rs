//! What differs between two configs.

pub(super) mod overrides;

use std::fmt;

use hyperconf_core::{Error, ErrorExt, Map, Result, Schema, Trail, Value, ValueExt, printable};

use self::overrides::Overrides;
use super::shape::{Shape, without_versions};

/// What changes from one config to another. Made by [`Config::diff`](crate::Config::diff).
///
/// It prints a line for each difference, in field order: `~ lr: 0.1 -> 0.2`,
/// `+ weights.b: 2.0` or `- weights.a: 1.0`. Secrets stay masked.
#[derive(Clone)]
pub struct Diff {
    schema: &'static Schema,
    before: Value,
    after: Value,
    differences: Vec<Difference>,
}

/// One value that was changed, added or removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    key: String,
    before: Option<Value>,
    after: Option<Value>,
}

impl Diff {
    pub(crate) fn new(schema: &'static Schema, before: Value, after: Value) -> Self {
        let [before, after] = [before, after].map(|it| without_versions(schema, it));
        let mut differences = Vec::new();
        let both = [Some(&before), Some(&after)];
        compare(both, &Trail::ROOT, &mut differences);
        Self {
            schema,
            before,
            after,
            differences,
        }
    }

    /// Whether the two configs are equal.
    pub fn is_empty(&self) -> bool {
        self.differences.is_empty()
    }

    /// Each difference, in field order. Two lists are compared item by item only if they have
    /// the same length and the first holds a map.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }

    /// The shortest list of overrides that turns the first config into the second.
    ///
    /// Each is one argument; joined with commas, they suit
    /// [`override_with`](crate::Config::override_with). Computed values, and the
    /// defaults that a new variant or section brings, need none.
    ///
    /// # Errors
    ///
    /// Names each change that no override can express, such as that of a secret.
    pub fn overrides(&self) -> Result<Vec<String>> {
        let (shape, mut found) = (Shape::of(self.schema), Overrides::default());
        found.change(shape, &self.before, &self.after, &Trail::ROOT);
        Error::check(found.problems).map(|()| found.overrides)
    }
}

#[cfg(feature = "run")]
impl Diff {
    /// The differences in `frozen` fields.
    pub(crate) fn frozen(&self) -> Vec<&Difference> {
        let [before, after] =
            [&self.before, &self.after].map(|config| super::without_frozen(self.schema, config));
        let others = Self::new(self.schema, before, after).differences;
        self.differences
            .iter()
            .filter(|difference| !others.contains(difference))
            .collect()
    }

    /// The differences that matter to a run's results.
    pub(crate) fn without_volatile(&self) -> Self {
        let [before, after] =
            [&self.before, &self.after].map(|it| super::without_volatile(self.schema, it));
        Self::new(self.schema, before, after)
    }
}

/// Adds the differences between two values to `found`. A missing value was added or removed.
fn compare([before, after]: [Option<&Value>; 2], at: &Trail<'_>, found: &mut Vec<Difference>) {
    if let (Some(before), Some(after)) = (before, after)
        && before.tag == after.tag
    {
        if let (Some(old), Some(new)) = (before.as_map(), after.as_map()) {
            return compare_maps(old, new, at, found);
        }
        let (old, new) = (before.items(), after.items());
        if old.len() == new.len() && old.iter().any(Value::is_map) {
            for (index, old) in old.iter().enumerate() {
                compare([Some(old), new.get(index)], &at.index(index), found);
            }
            return;
        }
    }
    if before != after {
        found.push(Difference {
            key: at.path().to_string(),
            before: before.cloned().map(Value::masked),
            after: after.cloned().map(Value::masked),
        });
    }
}

fn compare_maps(old: &Map, new: &Map, at: &Trail<'_>, found: &mut Vec<Difference>) {
    // An added key is listed just before the next key that both maps have.
    let added_before = |end: usize, found: &mut _| {
        let earlier = &new.as_slice()[..end];
        let shared = earlier.iter().rposition(|it| old.contains(it.0.as_str()));
        for (key, value) in &earlier[shared.map_or(0, |position| position + 1)..] {
            compare([None, Some(value)], &at.key(key.as_str()), found);
        }
    };
    for (key, value) in old {
        let key = key.as_str();
        if let Some(position) = new.position(key) {
            added_before(position, found);
        }
        compare([Some(value), new.get(key)], &at.key(key), found);
    }
    added_before(new.len(), found);
}

impl Difference {
    /// The dotted key. It is empty for the whole config.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The value in the first config, unless it was added.
    pub fn before(&self) -> Option<&Value> {
        self.before.as_ref()
    }

    /// The value in the second config, unless it was removed.
    pub fn after(&self) -> Option<&Value> {
        self.after.as_ref()
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = match self.key() {
            "" => String::new(),
            key => printable(key) + ": ",
        };
        match (&self.before, &self.after) {
            (Some(before), Some(after)) => write!(f, "~ {key}{before} -> {after}"),
            (Some(before), None) => write!(f, "- {key}{before}"),
            (None, Some(after)) => write!(f, "+ {key}{after}"),
            (None, None) => Ok(()),
        }
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.differences
            .iter()
            .try_for_each(|it| writeln!(f, "{it}"))
    }
}

impl fmt::Debug for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.differences.fmt(f)
    }
}
