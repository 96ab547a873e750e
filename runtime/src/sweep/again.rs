//! The overrides that a saved sweep takes: its secrets, and the `removed` keys that the user lets go.

use hyperconf_core::merge::Action;
use hyperconf_core::{KeyPath, Problem, Result, Schema, Value, key};

use super::axis::AxisValues;
use super::caller::Caller;
use super::definition::Sweep;
use super::secrets::Argument;
use super::settings::SweepSettings;
use crate::arguments::Head;
use crate::config::Config;
use crate::run::arguments::Mask;

#[derive(Default)]
pub(super) struct GivenAgain {
    pub arguments: Vec<Argument>,
    pub dropped: Vec<String>,
}

impl GivenAgain {
    pub fn read<T: Config>(caller: &Caller<'_, T>) -> Result<Self> {
        let sweep = Sweep {
            settings: SweepSettings::default(),
            arguments: caller.overrides.to_vec(),
        };
        let (grid, mut given) = (sweep.axes(&caller.loader)?, Self::default());
        for (position, (number, word)) in grid.arguments.iter().enumerate() {
            let text = word.to_string_lossy();
            let refusal = || cannot_change(&text, T::SCHEMA);
            let head = word
                .to_str()
                .and_then(|word| Head::parse(word, false))
                .ok_or_else(refusal)?;
            let (key, (start, value)) = (text[head.key].to_owned(), text.split_at(head.length));
            let axis = grid.axes.iter().find(|axis| axis.argument == position);
            let values = match (head.action, axis.map(|axis| &axis.values)) {
                (Action::Remove, _) if current_key(T::SCHEMA, &key).is_none() => {
                    given.dropped.push(key);
                    continue;
                }
                (Action::Remove, _) | (_, Some(AxisValues::Range(_) | AxisValues::Random(_))) => {
                    return Err(refusal().into());
                }
                (_, Some(AxisValues::Listed(values))) => values.clone(),
                (_, None) => vec![value.to_owned()],
            };
            given.arguments.push(Argument {
                number: *number,
                key,
                start: start.to_owned(),
                values,
            });
        }
        Ok(given)
    }
}

impl Argument {
    /// Whether it can set a secret that the type declares, or one of those with these `keys`.
    pub fn can_set_secret(&self, schema: &'static Schema, keys: &[String]) -> bool {
        let target = key::scan(&self.key).and_then(|(path, _)| schema.at(&path));
        (!keys.is_empty() && target.is_some_and(Schema::is_secret))
            || keys.iter().any(|key| overlap(schema, key, &self.key))
    }

    pub fn refusal(&self, schema: &'static Schema) -> Problem {
        cannot_change(&format!("{}{}", self.start, self.values.join(",")), schema)
    }
}

fn cannot_change(argument: &str, schema: &'static Schema) -> Problem {
    let shown = Mask::closed(schema)
        .assignments(&[argument.to_owned()])
        .concat();
    Problem::invalid(format!("`{shown}` cannot change a saved sweep"))
        .with_help("only its secrets can be given again")
}

/// Whether one of two dotted keys is the other, or is inside it.
fn overlap(schema: &'static Schema, a: &str, b: &str) -> bool {
    let keys = |key| key::parse(&current_key(schema, key)?.replace('-', "_"));
    keys(a)
        .zip(keys(b))
        .is_some_and(|(a, b)| a.iter().zip(&b).all(|(a, b)| a == b))
}

/// Where a dotted key has moved since it was saved. `None` if it was removed.
pub(super) fn current_key(schema: &'static Schema, key: &str) -> Option<String> {
    let keys = key::parse(key).unwrap_or_default();
    let current = schema.current_keys(&keys).ok()?;
    Some(if current == keys {
        key.to_owned()
    } else {
        KeyPath::default().join(&current).to_string()
    })
}

/// The keys of the secrets in a point's `record`, as they are today, each with its position among the sweep's.
pub(super) fn secret_positions(schema: &'static Schema, record: &Value) -> Vec<(String, u16)> {
    let pairs = record["secrets"].pairs().iter();
    pairs
        .filter_map(|(key, position)| {
            Some((current_key(schema, key.as_str())?, position.extract().ok()?))
        })
        .collect()
}
