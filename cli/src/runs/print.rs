//! The rows as a table, as CSV and as JSON.

use hyperconf::{Error, Format, IndexMap, Result, Value};
use unicode_width::UnicodeWidthStr;

use super::rows::Row;
use crate::output;

/// How many runs a warning names.
const NAMED: usize = 5;

pub fn dir(row: &Row<'_>) -> String {
    row.first().dir().display().to_string()
}

/// A metric, to five digits.
pub fn short(value: f64) -> String {
    format!("{:?}", format!("{value:.4e}").parse().unwrap_or(value))
}

/// JSON has no numbers that are not finite, so they are text.
fn portable(value: &Value) -> Value {
    match (value.as_f64(), value.as_list(), value.entries()) {
        (Some(f64::INFINITY), ..) => "Infinity".into(),
        (Some(f64::NEG_INFINITY), ..) => "-Infinity".into(),
        (Some(number), ..) if number.is_nan() => "NaN".into(),
        (_, Some(items), _) => Vec::from_iter(items.iter().map(portable)).into(),
        (.., Some(entries)) => entries.map(|(key, it)| (key, portable(it))).collect(),
        _ => value.clone(),
    }
}

pub fn printable(text: &str) -> String {
    let shown = |c: char| {
        if output::is_hidden(c) {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    if text.contains(output::is_hidden) {
        text.chars().map(shown).collect()
    } else {
        text.to_owned()
    }
}

pub fn point_out_odd_values(rows: &[Row<'_>]) {
    for name in metric_names(rows) {
        let odd = Vec::from_iter(
            rows.iter()
                .filter(|it| it.metrics.get(name).is_some_and(|it| !it.is_finite()))
                .map(dir),
        );
        if !odd.is_empty() {
            let more = if odd.len() > NAMED {
                format!(" and {} more", odd.len() - NAMED)
            } else {
                String::new()
            };
            let message = format!(
                "warning: `{name}` is NaN or infinite in {}{more}",
                odd[..odd.len().min(NAMED)].join(", ")
            );
            output::report(&printable(&message), "\n");
        }
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    IndexMap::<_, _>::from_iter(names.map(|it| (it, ())))
        .into_keys()
        .collect()
}

fn metric_names<'a>(rows: &[Row<'a>]) -> Vec<&'a str> {
    distinct(rows.iter().flat_map(|it| it.metrics.keys().copied()))
}

enum Cell<'a> {
    Text(String),
    Setting(&'a Value),
    Metric(f64),
    Count(usize),
    Empty,
}

/// The headings, and then a line for each row.
fn grid<'a>(rows: &[Row<'a>]) -> Vec<Vec<Cell<'a>>> {
    let (params, metrics) = (
        distinct(
            rows.iter()
                .flat_map(|it| it.params.keys().map(String::as_str)),
        ),
        metric_names(rows),
    );
    let are_groups = rows.iter().any(|it| it.spread.is_some());
    let start = if are_groups {
        &["count"][..]
    } else {
        &["dir", "state"]
    };
    let mut headings = Vec::from_iter(start.iter().chain(&params).map(ToString::to_string));
    for name in &metrics {
        let is_taken = headings.iter().any(|it| it == name);
        headings.push(if is_taken {
            format!("metrics.{name}")
        } else {
            name.to_string()
        });
        headings.extend(are_groups.then(|| format!("{name} std")));
    }
    let mut lines = vec![Vec::from_iter(headings.into_iter().map(Cell::Text))];
    for row in rows {
        let mut line = match are_groups {
            true => vec![Cell::Count(row.runs.len())],
            false => vec![
                Cell::Text(dir(row)),
                Cell::Text(row.first().state().to_string()),
            ],
        };
        line.extend(params.iter().map(|key| {
            row.params
                .get(*key)
                .map_or(Cell::Empty, |it| Cell::Setting(it))
        }));
        for name in &metrics {
            let columns = [Some(&row.metrics), row.spread.as_ref()]
                .into_iter()
                .flatten();
            line.extend(columns.map(|it| it.get(name).copied().map_or(Cell::Empty, Cell::Metric)));
        }
        lines.push(line);
    }
    lines
}

pub fn table(rows: &[Row<'_>]) -> String {
    let text = |cell: Cell<'_>| match cell {
        Cell::Text(text) => printable(&text),
        Cell::Setting(value) => printable(&value.to_string()),
        Cell::Metric(value) => short(value),
        Cell::Count(count) => count.to_string(),
        Cell::Empty => String::new(),
    };
    let lines = Vec::from_iter(
        grid(rows)
            .into_iter()
            .map(|line| Vec::from_iter(line.into_iter().map(text))),
    );
    let width = |column: usize| {
        lines
            .iter()
            .map(|line| line[column].width())
            .max()
            .unwrap_or(0)
    };
    let widths = Vec::from_iter((0..lines[0].len()).map(width));
    let mut table = String::new();
    for line in &lines {
        let padded = line
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - cell.width())));
        table.extend([String::from_iter(padded).trim_end(), "\n"]);
    }
    table
}

/// A spreadsheet would run `=A1` as a formula, and read `010` as a number. An apostrophe keeps them text.
fn as_text(text: &str) -> String {
    let is_number = text.trim().parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = text
        .trim_start_matches(' ')
        .starts_with(['=', '+', '-', '@', '\t', '\r', '\n']);
    if is_number || is_formula {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

pub fn csv(rows: &[Row<'_>]) -> Result<String> {
    let spelled = |value: Value| value.as_str().map_or_else(|| value.to_string(), as_text);
    let text = |cell: Cell<'_>| match cell {
        Cell::Text(text) => as_text(&text),
        Cell::Setting(value) => spelled(portable(value)),
        Cell::Metric(value) => spelled(portable(&value.into())),
        Cell::Count(count) => count.to_string(),
        Cell::Empty => String::new(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for line in grid(rows) {
        writer
            .write_record(line.into_iter().map(text))
            .map_err(Error::custom)?;
    }
    String::from_utf8(writer.into_inner().map_err(Error::custom)?).map_err(Error::custom)
}

pub fn json(rows: &[Row<'_>]) -> Result<String> {
    let object = |row: &Row<'_>| {
        let mut entries = vec![
            ("dir", dir(row).into()),
            ("state", row.first().state().to_string().into()),
            (
                "params",
                row.params
                    .iter()
                    .map(|(key, value)| (key.as_str(), (*value).clone()))
                    .collect(),
            ),
            ("metrics", Value::from_iter(row.metrics.clone())),
        ];
        if let Some(spread) = &row.spread {
            let dirs = Vec::from_iter(row.runs.iter().map(|it| it.dir().display().to_string()));
            entries.extend([
                ("std", Value::from_iter(spread.clone())),
                ("count", dirs.len().into()),
                ("dirs", dirs.into()),
            ]);
        }
        portable(&Value::from_iter(entries))
    };
    output::render(
        &Vec::from_iter(rows.iter().map(object)).into(),
        Format::Json,
    )
}
