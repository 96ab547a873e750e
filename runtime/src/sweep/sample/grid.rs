//! How a sweep's axes combine: from the number of a point to its values.

use hyperconf_core::{Problem, ProblemExt, suggest};

use crate::sweep::settings::SweepSettings;
use crate::sweep::space::axis::AxisValues;
use crate::sweep::space::{Axis, Space, is_same_key};

pub(crate) struct Grid {
    pub space: Space,
    /// For each axis, the position of its dimension.
    dimensions: Vec<usize>,
    /// The size of each dimension. The last changes fastest, as in Hydra.
    sizes: Vec<u64>,
    pub count: u64,
    seed: u64,
}

impl Grid {
    /// Zipped axes share one dimension, and so do all the random ones. `limit` is the most points allowed.
    pub fn new(space: Space, settings: &SweepSettings, limit: usize) -> Result<Self, Problem> {
        check_settings(&space, settings)?;
        // For each dimension: the group that shares it, the key of its first axis, and its size.
        let (mut known, mut dimensions) = (Vec::<(Option<usize>, &str, u128)>::new(), Vec::new());
        for Axis {
            key,
            values,
            origin,
        } in &space.axes
        {
            let zip = settings
                .zip
                .iter()
                .position(|keys| keys.iter().any(|zipped| is_same_key(zipped, key)));
            let (group, size) = match (values.count(), settings.samples) {
                (Some(count), _) => (zip, count),
                (None, Some(samples)) => (Some(settings.zip.len()), samples.get().into()),
                (None, None) => {
                    return Err(Problem::invalid("an interval needs a number of samples")
                        .at(origin)
                        .with_help("add `--samples N`"));
                }
            };
            let dimension = group
                .and(known.iter().position(|other| other.0 == group))
                .unwrap_or(known.len());
            match known.get(dimension) {
                Some((_, first, wanted)) if *wanted != size => {
                    return Err(Problem::invalid(format!("`{key}` has {size} values, and is zipped with `{first}`, which has {wanted}")).at(origin));
                }
                Some(_) => {}
                None => known.push((group, key, size)),
            }
            dimensions.push(dimension);
        }
        let count = known
            .iter()
            .map(|dimension| dimension.2)
            .try_fold(1, u128::checked_mul);
        let Some(count) = count.filter(|&count| count <= limit as u128) else {
            let count = count.map_or("countless".to_owned(), |count| count.to_string());
            return Err(Problem::limit(format!(
                "the sweep has {count} points, which is past the limit of {limit}"
            )));
        };
        let sizes = known.iter().map(|dimension| dimension.2 as u64).collect();
        Ok(Self {
            space,
            dimensions,
            sizes,
            count: count as u64,
            seed: settings.seed,
        })
    }

    /// Each axis, with the position of its value at a point.
    pub fn choices(&self, point: u64) -> impl Iterator<Item = (&Axis, u64)> {
        let index = move |&dimension: &usize| {
            point / self.sizes[dimension + 1..].iter().product::<u64>() % self.sizes[dimension]
        };
        self.space
            .axes
            .iter()
            .zip(self.dimensions.iter().map(index))
    }

    /// The value of each axis at a point.
    pub fn values(&self, point: u64) -> Vec<Option<String>> {
        let value = |(axis, index): (&Axis, u64)| match &axis.values {
            AxisValues::Listed(values) => values[index as usize].clone(),
            AxisValues::Range(range) => range.at(index),
            AxisValues::Random(interval) => interval.draw(self.seed, &axis.key, index),
        };
        self.choices(point).map(value).map(Some).collect()
    }
}

/// Checks that `zip` and `samples` have axes to work on.
fn check_settings(space: &Space, settings: &SweepSettings) -> Result<(), Problem> {
    let listed = Vec::from_iter(
        space
            .axes
            .iter()
            .filter(|axis| axis.values.count().is_some())
            .map(|axis| &*axis.key),
    );
    let zipped = settings.zip.concat();
    for (position, key) in zipped.iter().enumerate() {
        if !listed.iter().any(|axis| is_same_key(axis, key)) {
            let problem = Problem::invalid(format!(
                "`{key}` is zipped, but has no list or range of values"
            ));
            return Err(problem.maybe_help(suggest::did_you_mean(key, &listed)));
        } else if zipped[..position]
            .iter()
            .any(|earlier| is_same_key(earlier, key))
        {
            return Err(Problem::invalid(format!("`{key}` is zipped twice")));
        }
    }
    if settings.samples.is_some() && listed.len() == space.axes.len() {
        return Err(Problem::invalid(
            "there are samples to draw, but no `interval` or `log_uniform` to draw from",
        ));
    }
    Ok(())
}
