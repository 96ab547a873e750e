//! What differs between two configs.

pub(super) mod overrides;

use std::fmt;

use hyperconf_core::{Key, Result, Schema, Trail, Value, printable};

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
        let mut differences = Vec::new();
        compare(Some(&before), Some(&after), &Trail::ROOT, &mut differences);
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

    /// Each difference, in field order. A list is one value, unless its items are maps that pair up.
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
    /// Names each change that no override can say, such as that of a secret.
    pub fn overrides(&self) -> Result<Vec<String>> {
        overrides::between(self.schema, &self.before, &self.after)
    }
}

fn compare(
    before: Option<&Value>,
    after: Option<&Value>,
    at: &Trail<'_>,
    found: &mut Vec<Difference>,
) {
    let alike = before
        .zip(after)
        .filter(|(before, after)| before.tag == after.tag);
    if let Some((old, new)) = alike.and_then(|(old, new)| old.as_map().zip(new.as_map())) {
        // An added key comes just before the next key that both have.
        let is_added = |(key, _): &&(Key, _)| !old.contains(key.as_str());
        let added_before = |end: usize, found: &mut _| {
            let before = &new.as_slice()[..end];
            let count = before.iter().rev().take_while(is_added).count();
            for (key, value) in &before[end - count..] {
                compare(None, Some(value), &at.key(key.as_str()), found);
            }
        };
        for (key, value) in old {
            let key = key.as_str();
            if let Some(position) = new.position(key) {
                added_before(position, found);
            }
            compare(Some(value), new.get(key), &at.key(key), found);
        }
        return added_before(new.len(), found);
    }
    let has_maps = |items: &[Value]| items.iter().any(|item| item.is_map());
    match alike.and_then(|(old, new)| old.as_list().zip(new.as_list())) {
        Some((old, new)) if old.len() == new.len() && has_maps(old) => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                compare(Some(old), Some(new), &at.index(index), found);
            }
        }
        _ if before == after => {}
        _ => found.push(Difference {
            key: at.path().to_string(),
            before: before.cloned().map(Value::masked),
            after: after.cloned().map(Value::masked),
        }),
    }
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
            .try_for_each(|difference| writeln!(f, "{difference}"))
    }
}

impl fmt::Debug for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.differences.fmt(f)
    }
}
