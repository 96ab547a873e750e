//! A metric's curve for a plot, in memory that does not grow with its steps.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use hyperconf_core::Result;

use super::rows::{Mean, Row};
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

/// The steps and the finite values of a row. A group has the means of its runs, over the steps that they have all reached.
pub fn curve(row: &Row<'_>, metric: &str) -> Result<Vec<(f64, Mean)>> {
    let mut all = row
        .runs()
        .map(|run| Spans::read(run.dir(), metric))
        .collect::<Result<Vec<_>>>()?;
    all.retain(|spans| !spans.sums.is_empty());
    let shift = all.iter().map(|spans| spans.shift).max().unwrap_or(0);
    let points = |mut spans: Spans| {
        (spans.shift..shift).for_each(|_| spans.widen());
        Vec::from_iter(
            spans
                .sums
                .values()
                .map(|[steps, values, count]| ((steps / count).round(), values / count)),
        )
    };
    let curves = Vec::from_iter(all.into_iter().map(points));
    let mut steps = Vec::from_iter(curves.iter().flatten().map(|&(step, _)| step));
    steps.sort_by(f64::total_cmp);
    steps.dedup();
    let mean = |step| {
        let values = curves
            .iter()
            .map(|curve| value_at(curve, step))
            .collect::<Option<Vec<_>>>()?;
        Some((step, Mean::of(&values)))
    };
    Ok(steps.into_iter().filter_map(mean).collect())
}

/// Between two of its steps, a curve is a straight line. So runs that log at different steps have a mean.
fn value_at(curve: &[(f64, f64)], step: f64) -> Option<f64> {
    let next = curve.partition_point(|&(other, _)| other < step);
    let (end, last) = *curve.get(next)?;
    if end == step {
        return Some(last);
    }
    let (start, first) = curve[next.checked_sub(1)?];
    Some(first + (last - first) * (step - start) / (end - start))
}
