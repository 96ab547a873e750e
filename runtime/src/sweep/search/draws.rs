//! A search's axes as the sampler sees them.

use hyperconf_core::Value;

use crate::sweep::older;
use crate::sweep::sample::tpe::{Dimension, Draws};
use crate::sweep::space::axis::AxisValues;
use crate::sweep::space::{Axis, Space};

/// The key under which a point's record has its draws.
pub(super) const DRAWS: &str = "draws";

impl Space {
    pub(super) fn dimensions(&self) -> Vec<Dimension> {
        let dimension = |axis: &Axis| match &axis.values {
            AxisValues::Listed(options) => Dimension::Choice(options.len()),
            _ => Dimension::Share,
        };
        self.axes.iter().map(dimension).collect()
    }

    /// The value of each axis, as the text of an argument.
    pub(super) fn values(&self, draws: &Draws) -> Vec<Option<String>> {
        let text = |(axis, draw): (&Axis, &Option<f64>)| match &axis.values {
            AxisValues::Listed(options) => options.get((*draw)? as usize).cloned(),
            AxisValues::Range(range) => Some(range.at(((*draw)? * range.count as f64) as u64)),
            AxisValues::Random(interval) => Some(interval.at((*draw)?)),
        };
        self.axes.iter().zip(draws).map(text).collect()
    }

    /// The draws in a point's record.
    pub(super) fn recorded(&self, record: &Value) -> Option<Draws> {
        let draws = record[DRAWS]
            .extract::<Draws>()
            .ok()
            .filter(|draws| draws.len() == self.axes.len())?;
        Some(
            self.axes
                .iter()
                .zip(draws)
                .map(|(axis, draw)| Some(older::draw(record, axis, draw?)))
                .collect(),
        )
    }

    /// Whether `draws` are the first, or have an option of some axis that none of the `known` ones has.
    pub(super) fn has_new_option<'a>(
        &self,
        draws: &Draws,
        known: impl Iterator<Item = &'a Draws> + Clone,
    ) -> bool {
        let is_new = |(position, axis): (usize, &Axis)| {
            matches!(axis.values, AxisValues::Listed(_))
                && known
                    .clone()
                    .all(|other| other.get(position) != draws.get(position))
        };
        known.clone().next().is_none() || self.axes.iter().enumerate().any(is_new)
    }
}
