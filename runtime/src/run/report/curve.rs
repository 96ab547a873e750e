//! A metric's curve for a plot, in memory that does not grow with its steps.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use hyperconf_core::Result;

use super::rows::Row;
use crate::run::store::metrics;

const MOST_POINTS: usize = 4096;

/// The means of the steps and of the values in each span of `1 << shift` steps.
#[derive(Default)]
struct Spans {
    shift: u32,
    /// The sum of the steps, that of the values, and their count.
    sums: BTreeMap<u64, [f64; 3]>,
}

impl Spans {
    fn add(&mut self, span: u64, sums: [f64; 3]) {
        let known = self.sums.entry(span).or_default();
        // A single step may be logged again, and its last value counts.
        let kept = if self.shift == 0 { [0.0; 3] } else { *known };
        *known = std::array::from_fn(|index| kept[index] + sums[index]);
    }

    fn widen(&mut self) {
        self.shift += 1;
        for (span, sums) in std::mem::take(&mut self.sums) {
            self.add(span >> 1, sums);
        }
    }

    fn read(dir: &Path, metric: &str) -> Result<Self> {
        let mut spans = Self::default();
        metrics::each_value(dir, metric, &mut |step, value| {
            if value.is_finite() {
                spans.add(step >> spans.shift, [step as f64, value, 1.0]);
            }
            while spans.sums.len() > MOST_POINTS {
                spans.widen();
            }
            ControlFlow::Continue(())
        })?;
        Ok(spans)
    }
}

/// The steps and the finite values of a row. Those of a group are the means of its runs.
pub fn curve(row: &Row<'_>, metric: &str) -> Result<Vec<(f64, f64)>> {
    let mut all = row
        .runs()
        .map(|run| Spans::read(run.dir(), metric))
        .collect::<Result<Vec<_>>>()?;
    let shift = all.iter().map(|spans| spans.shift).max().unwrap_or(0);
    let mut means = BTreeMap::<u64, Vec<(f64, f64)>>::new();
    for spans in &mut all {
        (spans.shift..shift).for_each(|_| spans.widen());
        for (span, [steps, values, count]) in &spans.sums {
            means
                .entry(*span)
                .or_default()
                .push((steps / count, values / count));
        }
    }
    let mean = |points: Vec<(f64, f64)>| {
        let count = points.len() as f64;
        let (steps, values) = points.iter().fold((0.0, 0.0), |sums, point| {
            (sums.0 + point.0, sums.1 + point.1)
        });
        ((steps / count).round(), values / count)
    };
    Ok(means.into_values().map(mean).collect())
}
