//! Runs beside one another: what `hyperconf runs` shows. It is public only for that command.

mod columns;
mod curve;
mod means;
mod names;
pub(crate) mod notes;
mod rows;
mod select;
mod table;
mod types;

pub use columns::{Cell, Columns, Purpose};
pub use curve::curve;
pub use hyperconf_core::printable;
use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result, suggest};
use indexmap::IndexSet;
pub use rows::{Mean, Row};
pub use table::{changes_text, number, odd_values, table};
#[cfg(feature = "sweep")]
pub(crate) use {rows::metric_names, table::aligned};

use self::names::{Name, Names};
use self::select::Filter;
use super::measure::{At, Measure};
use super::summary::RunSummary;
pub use super::words::{shell_word, some_of};

/// Which runs to show, and how.
pub struct Query<'a> {
    pub rules: &'a [String],
    /// With any of these, there is one row for each group of finished runs that differ only in them.
    pub mean_over: &'a [String],
    /// A name to sort by, and whether the highest comes first.
    pub order: Option<(&'a str, bool)>,
    /// A step, or the measure that chooses one.
    pub at: Option<&'a str>,
}

/// The rows, and a note on which of a metric's values they have.
pub fn rows<'a>(
    runs: &'a mut [RunSummary],
    query: &Query<'_>,
) -> Result<(Vec<Row<'a>>, Option<String>)> {
    let (rules, measures): (Vec<_>, Vec<_>) = query
        .rules
        .iter()
        .map(|rule| Measure::in_rule(rule))
        .unzip();
    let mut measures = measures.concat();
    measures.extend(
        query
            .order
            .map(|(name, _)| Measure::new(name))
            .filter(|measure| !measure.is_bare()),
    );
    let at = query.at.map(|at| {
        at.parse()
            .map_or_else(|_| At::Measure(Measure::new(at)), At::Step)
    });
    let chooser = if let Some(At::Measure(measure)) = &at {
        Some(measure)
    } else {
        None
    };
    measures
        .iter()
        .chain(chooser)
        .try_for_each(|measure| check(measure, runs))?;
    let all_names = |runs: &[RunSummary]| {
        IndexSet::<String>::from_iter(
            runs.iter()
                .filter(|_| at.is_some())
                .flat_map(RunSummary::metrics)
                .map(|(name, _)| name.to_owned()),
        )
    };
    let logged = all_names(runs);
    runs.iter_mut()
        .try_for_each(|run| run.measure(&measures, at.as_ref()))?;
    let elsewhere = Vec::from_iter(
        logged
            .difference(&all_names(runs))
            .map(|name| format!("`{name}`")),
    );

    let mut rows = rows::of(runs);
    notes::add(&mut rows);
    let names = Names::of(&rows);
    let filters = rules
        .iter()
        .map(|rule| Filter::new(rule, &names))
        .collect::<Result<Vec<_>>>()?;
    let over = query
        .mean_over
        .iter()
        .map(|key| names.setting(key))
        .collect::<Result<Vec<_>, _>>()?;
    let order = query
        .order
        .map(|(name, is_descending)| names.find_text(name).map(|name| (name, is_descending)))
        .transpose()?;
    if !over.is_empty() {
        // A rule on a metric judges the mean. It must not pick the lucky runs first.
        select::keep_candidates(&mut rows, &filters)?;
        rows = means::group(rows, &over);
    }
    select::keep(&mut rows, &filters)?;
    if let Some((name, is_descending)) = &order {
        select::sort(&mut rows, name, *is_descending);
    }
    let bare = |name: &Name| match name {
        Name::Metric(name)
            if at.is_none() && measures.iter().all(|measure| measure.text != *name) =>
        {
            Some(name.clone())
        }
        _ => None,
    };
    let named = order
        .iter()
        .map(|(name, _)| name)
        .chain(filters.iter().flat_map(Filter::metrics));
    let by_last = named.filter_map(bare).next().map(|metric| format!("`{metric}` is each run's last value. For its best one, write 'min({metric})' or 'max({metric})'."));
    let lacking = (!elsewhere.is_empty()).then(|| {
        format!(
            "no run has logged {} at the step of `--at`",
            some_of(&elsewhere)
        )
    });
    Ok((rows, by_last.or(lacking)))
}

fn check(measure: &Measure, runs: &[RunSummary]) -> Result<(), Problem> {
    if runs.is_empty()
        || runs.iter().any(|run| {
            run.metric(&measure.metric)
                .or(run.metric(&measure.text))
                .is_some()
        })
    {
        return Ok(());
    }
    let known = Vec::from_iter(
        runs.iter()
            .rev()
            .take(100)
            .flat_map(RunSummary::metrics)
            .map(|(name, _)| name),
    );
    let problem = Problem::new(
        ProblemKind::UnknownKey,
        format!("no run has the metric `{}`", measure.metric),
    );
    Err(problem.maybe_help(suggest::did_you_mean(&measure.metric, &known)))
}
