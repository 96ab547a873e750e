//! `hyperconf runs`: results beside their configs.

mod plot;
mod print;
mod rows;
mod select;

use hyperconf::{Result, run};

use crate::arguments::{Query, RunsFormat};
use crate::output;

pub fn report(query: &Query) -> Result<String> {
    let runs = run::list(&query.dirs)?;
    output::warn(&Vec::from_iter(
        runs.iter().flat_map(|it| it.warnings()).cloned(),
    ));
    let mut rows = rows::of(&runs);
    for rule in &query.rules {
        rows = select::filter(rows, rule)?;
    }
    if !query.mean_over.is_empty() {
        rows = rows::means(rows, &query.mean_over)?;
    }
    if let Some(key) = &query.sort {
        let bare = key.strip_prefix('-');
        select::sort(
            &mut rows,
            bare.unwrap_or(key),
            bare.is_some() || query.descending,
        )?;
    }
    print::point_out_odd_values(&rows);
    rows.truncate(query.top.unwrap_or(usize::MAX));
    match (query.format, &query.plot) {
        (_, Some(metric)) => Ok(print::table(&rows) + "\n" + &plot::draw(&rows, metric)?),
        (RunsFormat::Table, _) => Ok(print::table(&rows)),
        (RunsFormat::Csv, _) => print::csv(&rows),
        (RunsFormat::Json, _) => print::json(&rows),
    }
}
