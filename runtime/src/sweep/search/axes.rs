//! A search's axes: from draws to arguments.

use std::ffi::OsString;

use hyperconf_core::{KeyPath, Problem, ProblemKind, Result, Schema, Value, key};

use super::saved::SavedSearch;
use super::tpe::{Dimension, Draws};
use crate::arguments::FROM_SWEEP_FILE;
use crate::run::records;
use crate::run::settings::is_within;
use crate::sweep::axis::{self, AxisValues, Given, Scope};
use crate::sweep::grid::is_same_key;
use crate::sweep::secrets::Argument;

/// The key under which a point's record has its draws.
pub(super) const DRAWS: &str = "draws";

pub(super) struct Axes {
    pub saved: SavedSearch,
    /// As `saved` has them, but with the secrets that are known. So are the `values`.
    arguments: Vec<(usize, String)>,
    pub values: Vec<AxisValues>,
    pub dimensions: Vec<Dimension>,
}

impl Axes {
    pub fn new(saved: SavedSearch) -> Result<Self> {
        let mut values = Vec::new();
        for axis in &saved.axes {
            values.push(
                match axis::parse(
                    &axis.text,
                    Scope {
                        names: &Vec::new,
                        seed: saved.seed,
                        limit: 0,
                    },
                )? {
                    Given::Swept(values) => values,
                    Given::Fixed(_) => AxisValues::Listed(axis.options.clone()),
                },
            );
        }
        let dimension = |values: &AxisValues| match values {
            AxisValues::Listed(options) => Dimension::Choice(options.len()),
            _ => Dimension::Share,
        };
        Ok(Self {
            dimensions: values.iter().map(dimension).collect(),
            arguments: saved.arguments.clone(),
            values,
            saved,
        })
    }

    /// Puts back the arguments that were withheld for their secrets. The others of those `given` go last.
    pub fn restore(&mut self, given: &[Argument], schema: &'static Schema) -> Result<(), Problem> {
        let mut given = Vec::from_iter(given);
        for (position, key) in &self.saved.withheld {
            let found = given
                .iter()
                .position(|argument| is_same_key(&argument.key, key))
                .map(|found| given.remove(found));
            let axis = self
                .saved
                .axes
                .iter()
                .position(|axis| axis.argument == *position);
            match (axis, found) {
                (Some(axis), Some(found))
                    if found.values.len() == self.saved.axes[axis].options.len() =>
                {
                    self.values[axis] = AxisValues::Listed(found.values.clone());
                }
                (Some(_), _) => {
                    let problem = Problem::new(
                        ProblemKind::Missing,
                        format!("the axis `{key}` was not saved, since it holds secrets"),
                    );
                    return Err(problem.with_help(format!(
                        "give `{key}=...` again, with all its values in their order"
                    )));
                }
                (None, Some(found)) if found.values.len() == 1 => {
                    self.arguments[*position].1 = found.start.clone() + &found.values[0]
                }
                (None, Some(found)) => return Err(found.refusal(schema)),
                // The secret may be in a variable or a file now.
                (None, None) => {}
            }
        }
        for argument in given {
            match &argument.values[..] {
                [value] if argument.can_set_secret(schema, &self.saved.secrets) => self
                    .arguments
                    .push((argument.number, argument.start.clone() + value)),
                _ => return Err(argument.refusal(schema)),
            }
        }
        Ok(())
    }

    /// Takes `removed` keys out of the saved files and arguments.
    pub fn drop_keys(&mut self, keys: &[String]) -> Result<(), Problem> {
        for key in keys {
            let section = KeyPath::default().join(&key::parse(key).unwrap_or_default());
            if let Some(axis) = self
                .saved
                .axes
                .iter()
                .find(|axis| is_within(&axis.key, &section))
            {
                let problem = Problem::invalid(format!(
                    "the search cannot go on without its axis `{}`",
                    axis.key
                ));
                return Err(problem.with_help("start a new search"));
            }
            self.arguments.push((FROM_SWEEP_FILE, format!("~{key}")));
        }
        Ok(())
    }

    /// The draws in a point's record.
    pub fn recorded(&self, record: &Value) -> Option<Draws> {
        let draws = record[DRAWS]
            .extract::<Draws>()
            .ok()
            .filter(|draws| draws.len() == self.values.len())?;
        let upgrade = |(draw, values): (Option<f64>, &AxisValues)| match values {
            AxisValues::Random(interval) if records::version(record) == 1 => {
                Some(interval.upgrade(draw?))
            }
            _ => draw,
        };
        Some(draws.into_iter().zip(&self.values).map(upgrade).collect())
    }

    /// The value of each axis, as the text of an argument.
    pub fn texts(&self, draws: &Draws) -> Vec<Option<String>> {
        let text = |(values, draw): (&AxisValues, &Option<f64>)| match values {
            AxisValues::Listed(options) => options.get((*draw)? as usize).cloned(),
            AxisValues::Range(range) => Some(range.at(((*draw)? * range.count as f64) as u64)),
            AxisValues::Random(interval) => Some(interval.at((*draw)?)),
        };
        self.values.iter().zip(draws).map(text).collect()
    }

    /// `key=value` for each axis that has an effect, with its secrets.
    pub fn overrides(&self, draws: &Draws) -> Vec<String> {
        let pairs = self.saved.axes.iter().zip(self.texts(draws));
        pairs
            .filter_map(|(axis, text)| Some(format!("{}={}", axis.key, text?)))
            .collect()
    }

    pub fn arguments(&self, draws: &Draws) -> Vec<(usize, OsString)> {
        let mut arguments = self.arguments.clone();
        for (axis, text) in self.saved.axes.iter().zip(self.texts(draws)) {
            let argument = &mut arguments[axis.argument].1;
            *argument = text.map_or(String::new(), |text| format!("{argument}{text}"));
        }
        arguments
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(|(number, text)| (number, text.into()))
            .collect()
    }

    /// Clears the draws of the axes whose keys pass `test`, and says whether there were any.
    pub fn clear(&self, draws: &mut Draws, test: &dyn Fn(&[String]) -> bool) -> bool {
        let mut has_cleared = false;
        for (axis, draw) in self.saved.axes.iter().zip(draws) {
            if key::parse(axis.key.trim_start_matches('+')).is_some_and(|keys| test(&keys)) {
                has_cleared |= draw.take().is_some();
            }
        }
        has_cleared
    }
}
