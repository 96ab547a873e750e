//! Runs beside one another: what `hyperconf runs` shows. It is public only for that command.

mod columns;
mod curve;
mod means;
mod names;
mod rows;
mod select;
mod table;
mod types;

pub use columns::{Cell, Columns, Purpose};
pub use curve::curve;
use hyperconf_core::Result;
pub use hyperconf_core::printable;
#[cfg(feature = "sweep")]
pub(crate) use rows::metric_names;
pub use rows::{Mean, Row};
pub use table::{changes_text, number, odd_values, shell_word, some_of, table};

use self::names::Names;
use self::select::Filter;
use super::summary::RunSummary;

/// The rows for the `runs` that pass the `rules`. There is one for each run, or with `mean_over`
/// one for each group of finished runs that differ only in those settings.
///
/// `order` is a name to sort by, and whether the highest comes first.
pub fn rows<'a>(
    runs: &'a [RunSummary],
    rules: &[String],
    mean_over: &[String],
    order: Option<(&str, bool)>,
) -> Result<Vec<Row<'a>>> {
    let mut rows = rows::of(runs);
    let names = Names::of(&rows);
    let filters = rules
        .iter()
        .map(|rule| Filter::new(rule, &names))
        .collect::<Result<Vec<_>>>()?;
    let over = mean_over
        .iter()
        .map(|key| names.setting(key))
        .collect::<Result<Vec<_>, _>>()?;
    let order = order
        .map(|(name, is_descending)| names.find_text(name).map(|name| (name, is_descending)))
        .transpose()?;
    if over.is_empty() {
        select::keep(&mut rows, &filters)?;
    } else {
        // A rule on a metric judges the mean. It must not pick the lucky runs first.
        select::keep_candidates(&mut rows, &filters)?;
        rows = means::group(rows, &over);
        select::keep(&mut rows, &filters)?;
    }
    if let Some((name, is_descending)) = order {
        select::sort(&mut rows, &name, is_descending);
    }
    Ok(rows)
}
