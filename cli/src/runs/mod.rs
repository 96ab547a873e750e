//! `hyperconf runs`: results beside their configs.

mod curves;
mod figure;
mod paper;
mod plot;
mod print;

use std::io::{BufWriter, Write, stdout};
use std::process::ExitCode;

use hyperconf::run::{self, report};
use hyperconf::{Error, Result};

use self::curves::Curves;
use crate::arguments::{Query, RunsFormat};
use crate::output;

pub fn report(query: &Query) -> Result<ExitCode> {
    if query.history
        && !matches!(
            query.format,
            None | Some(RunsFormat::Csv | RunsFormat::Json)
        )
    {
        return Err(Error::custom(
            "`--history` needs `--format csv` or `--format json`",
        ));
    }
    let is_table = matches!(query.format, None | Some(RunsFormat::Table));
    if query.plot.is_some() && query.output.is_none() && !is_table {
        return Err(Error::custom(
            "with this format, `--plot` needs `--output FILE.svg`",
        ));
    } else if query.output.as_ref().is_some_and(|file| {
        !file
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("svg"))
    }) {
        return Err(Error::custom(
            "`--output` writes SVG, so its file must end in `.svg`",
        ));
    }
    let mut runs = run::list(&query.dirs)?;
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
    let (mut rows, note) = report::rows(
        &mut runs,
        &report::Query {
            rules: &query.rules,
            mean_over: &query.mean_over,
            order,
            at: query.at.as_deref(),
        },
    )?;
    report::odd_values(&rows, "")
        .iter()
        .for_each(|line| output::report(&format_args!("warning: {line}"), "\n"));
    rows.truncate(query.top.unwrap_or(usize::MAX));
    let plot = match (&query.plot, &query.output) {
        (Some(metric), Some(file)) => figure::save(
            &Curves::of(&rows, metric, figure::COLOURS.len(), query.log_scale)?,
            file,
        )
        .map(|()| None)?,
        (Some(metric), None) => Some(plot::draw(&Curves::of(
            &rows,
            metric,
            plot::MARKS.len(),
            query.log_scale,
        )?)),
        (None, _) => None,
    };

    let out = &mut BufWriter::new(stdout().lock());
    let written = match (query.history, query.format) {
        (true, Some(RunsFormat::Json)) => print::history_json(&rows, out),
        (true, _) => print::history_csv(&rows, out),
        (false, Some(RunsFormat::Json)) => print::json(&rows, out),
        (false, Some(RunsFormat::Csv)) => print::csv(&rows, out),
        (false, Some(RunsFormat::Markdown)) => paper::markdown(&rows, out),
        (false, Some(RunsFormat::Latex)) => paper::latex(&rows, out),
        (false, _) => print::table(&rows, out)
            .and_then(|()| plot.map_or(Ok(()), |plot| write!(out, "\n{plot}"))),
    };
    let written = written.and_then(|()| out.flush());
    point_out_repeats(&rows);
    if let Some(note) = note.filter(|_| {
        !query.history && !matches!(query.format, Some(RunsFormat::Csv | RunsFormat::Json))
    }) {
        let note = format!("note: {note}");
        output::report(&report::printable(&note), "\n");
    }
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
