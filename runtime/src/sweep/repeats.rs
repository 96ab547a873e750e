//! `--mean-over` in a sweep: the axes that repeat each point.

use hyperconf_core::{Problem, ProblemExt, suggest};

use super::sample::tpe::{Dimension, Draws};
use super::settings::SweepSettings;
use super::space::axis::AxisValues;
use super::space::{Space, is_same_key};
use crate::Config;

#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
pub(super) struct Repeats {
    #[config(default)]
    axes: Vec<RepeatingAxis>,
}

#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
struct RepeatingAxis {
    key: String,
    /// Among the sweep's axes.
    position: usize,
    count: usize,
    /// A search draws a position in a list, and a share of a range.
    is_range: bool,
}

impl Repeats {
    pub fn of(space: &Space, settings: &SweepSettings) -> Result<Self, Problem> {
        let mut axes = Vec::<RepeatingAxis>::new();
        for key in &settings.mean_over {
            let refusal = |reason: &str| {
                Problem::invalid(format!("there is no mean over `{key}`, since {reason}"))
            };
            let Some((position, axis)) = space
                .axes
                .iter()
                .enumerate()
                .find(|(_, axis)| is_same_key(&axis.key, key))
            else {
                let near = suggest::did_you_mean(key, &suggest::borrowed(&space.keys()));
                return Err(refusal("it is no axis")
                    .with_help(near.unwrap_or(format!("give its values, as in `{key}=0,1,2`"))));
            };
            let count = axis
                .values
                .count()
                .and_then(|count| usize::try_from(count).ok());
            let count = count
                .ok_or_else(|| refusal("it has no list or range of values").at(&axis.origin))?;
            if settings
                .zip
                .iter()
                .flatten()
                .any(|zipped| is_same_key(zipped, key))
            {
                return Err(refusal("it is zipped with another axis"));
            } else if matches!(&axis.values, AxisValues::Listed(values) if (1..count).any(|end| values[..end].contains(&values[end])))
            {
                return Err(refusal("it has a value twice").at(&axis.origin));
            } else if settings.prune.is_some() {
                return Err(refusal("`--prune` would stop some runs of each point")
                    .with_help("leave out one of the two flags"));
            } else if axes.iter().all(|known| known.position != position) {
                axes.push(RepeatingAxis {
                    key: axis.key.clone(),
                    position,
                    count,
                    is_range: matches!(axis.values, AxisValues::Range(_)),
                });
            }
        }
        match settings.is_search() && !axes.is_empty() && axes.len() == space.axes.len() {
            true => Err(Problem::invalid(
                "a search needs an axis besides those of `--mean-over`",
            )),
            false => Ok(Self { axes }),
        }
    }

    pub fn keys(&self) -> Vec<&str> {
        self.axes.iter().map(|axis| axis.key.as_str()).collect()
    }

    /// How many runs each point has.
    pub fn count(&self) -> usize {
        self.axes
            .iter()
            .fold(1_usize, |count, axis| count.saturating_mul(axis.count))
            .max(1)
    }

    /// To the sampler, each of its axes has only its first value.
    pub fn hide_in(&self, dimensions: &mut [Dimension]) {
        for axis in &self.axes {
            dimensions
                .get_mut(axis.position)
                .into_iter()
                .for_each(|dimension| *dimension = Dimension::Choice(1));
        }
    }

    /// `draws` as the sampler sees them.
    pub fn hidden(&self, draws: &Draws) -> Draws {
        self.with(draws, &mut |_| 0.0)
    }

    /// `draws` with the values that the search's point `index` has on these axes.
    pub fn of_point(&self, draws: &Draws, mut index: usize) -> Draws {
        self.with(draws, &mut |axis| {
            let (count, choice) = (axis.count.max(1), index);
            index /= count;
            if axis.is_range {
                ((choice % count) as f64 + 0.5) / count as f64
            } else {
                (choice % count) as f64
            }
        })
    }

    fn with(&self, draws: &Draws, draw: &mut dyn FnMut(&RepeatingAxis) -> f64) -> Draws {
        let mut draws = draws.clone();
        for axis in self.axes.iter().rev() {
            draws
                .get_mut(axis.position)
                .into_iter()
                .for_each(|own| *own = Some(draw(axis)));
        }
        draws
    }
}
