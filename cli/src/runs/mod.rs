//! `hyperconf runs`: results beside their configs.

mod plot;
mod print;

use std::io::{BufWriter, Write, stdout};
use std::process::ExitCode;

use hyperconf::run::{self, report};
use hyperconf::{Error, Result};

use crate::arguments::{Query, RunsFormat};
use crate::output;

pub fn report(query: &Query) -> Result<ExitCode> {
    if query.history && matches!(query.format, Some(RunsFormat::Table)) {
        return Err(Error::custom(
            "`--history` needs `--format csv` or `--format json`",
        ));
    }
    let runs = run::list(&query.dirs)?;
    output::warn(&Vec::from_iter(
        runs.iter().flat_map(|run| run.warnings()).cloned(),
    ));
    let order = query
        .sort
        .as_deref()
        .map(|name| match name.strip_prefix('-') {
            Some(bare) => (bare, true),
            None => (name, query.descending),
        });
    let mut rows = report::rows(&runs, &query.rules, &query.mean_over, order)?;
    report::odd_values(&rows, "")
        .iter()
        .for_each(|line| output::report(&format_args!("warning: {line}"), "\n"));
    rows.truncate(query.top.unwrap_or(usize::MAX));
    let plot = query
        .plot
        .as_ref()
        .map(|metric| plot::draw(&rows, metric))
        .transpose()?;

    let out = &mut BufWriter::new(stdout().lock());
    let written = match (query.history, query.format) {
        (true, Some(RunsFormat::Json)) => print::history_json(&rows, out),
        (true, _) => print::history_csv(&rows, out),
        (false, Some(RunsFormat::Json)) => print::json(&rows, out),
        (false, Some(RunsFormat::Csv)) => print::csv(&rows, out),
        (false, _) => print::table(&rows, out)
            .and_then(|()| plot.map_or(Ok(()), |plot| write!(out, "\n{plot}"))),
    };
    let written = written.and_then(|()| out.flush());
    point_out_repeats(&rows);
    Ok(output::status_of(written, ExitCode::SUCCESS))
}

fn point_out_repeats(rows: &[report::Row<'_>]) {
    let repeats = rows.iter().flat_map(|row| &row.repeats);
    let pairs = Vec::from_iter(repeats.map(|[earlier, later]| {
        format!(
            "{} (repeated by {})",
            earlier.dir().display(),
            later.dir().display()
        )
    }));
    if !pairs.is_empty() {
        let note = format!(
            "note: a run that was repeated counts once, by its latest finished run. Left out: {}",
            report::some_of(&pairs)
        );
        output::report(&report::printable(&note), "\n");
    }
}
