//! The rows as a table, as CSV and as JSON. Each line is written as it is made.

use std::io::{self, Write};

use hyperconf::run::report::{self, Cell, Columns, Mean, Purpose, Row};
use hyperconf::run::{RunSummary, Step};
use hyperconf::{Format, Value};

pub fn table(rows: &[Row<'_>], out: &mut dyn Write) -> io::Result<()> {
    report::table(rows, &Columns::new(rows, Purpose::Table))
        .try_for_each(|line| out.write_all(line.as_bytes()))
}

pub fn csv(rows: &[Row<'_>], out: &mut dyn Write) -> io::Result<()> {
    let (columns, mut writer) = (
        Columns::new(rows, Purpose::Csv),
        csv::Writer::from_writer(out),
    );
    write_line(&mut writer, columns.headings())?;
    for row in rows {
        write_line(&mut writer, columns.cells(row, &row.params, None))?;
    }
    writer.flush()
}

pub fn history_csv(rows: &[Row<'_>], out: &mut dyn Write) -> io::Result<()> {
    let (columns, mut writer) = (
        Columns::new(rows, Purpose::History),
        csv::Writer::from_writer(out),
    );
    write_line(&mut writer, columns.headings())?;
    for row in rows {
        let mut settings = row.settings();
        settings.extend(row.params.clone());
        for step in steps(row) {
            write_line(&mut writer, columns.cells(row, &settings, Some(&step?)))?;
        }
    }
    writer.flush()
}

fn steps(row: &Row<'_>) -> impl Iterator<Item = io::Result<Step>> + use<> {
    let (steps, failure) = match row.first().steps() {
        Ok(steps) => (Some(steps), None),
        Err(error) => (None, Some(Err(error))),
    };
    steps
        .into_iter()
        .flatten()
        .chain(failure)
        .map(|step| step.map_err(io::Error::other))
}

fn write_line<'a>(
    writer: &mut csv::Writer<&mut dyn Write>,
    cells: impl Iterator<Item = Cell<'a>>,
) -> io::Result<()> {
    let spelled = |value: &Value| match (value.as_str(), portable(value)) {
        (Some(text), _) => as_text(text),
        (None, value) if value.is_null() => String::new(),
        (None, value) => value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned),
    };
    let text = |cell: Cell<'_>| match cell {
        Cell::Text(text) => as_text(&text),
        Cell::Setting(value) => spelled(value),
        Cell::Changed(values) => as_text(&report::changes_text(values)),
        Cell::Number(value) | Cell::Mean(Mean { value, .. }, _) => spelled(&value.into()),
        Cell::Count(count) => count.to_string(),
        Cell::Empty => String::new(),
    };
    writer
        .write_record(cells.map(text))
        .map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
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

pub fn json(rows: &[Row<'_>], out: &mut dyn Write) -> io::Result<()> {
    write_list(rows.iter().map(|row| Ok(object(row))), out)
}

pub fn history_json(rows: &[Row<'_>], out: &mut dyn Write) -> io::Result<()> {
    let object = |row: &Row<'_>, step: Step| {
        Value::from_iter([
            ("dir", dir(row.first())),
            ("step", step.step.into()),
            ("time", step.time.into()),
            ("metrics", Value::from_iter(step.metrics)),
        ])
    };
    write_list(
        rows.iter()
            .flat_map(|row| steps(row).map(move |step| Ok(object(row, step?)))),
        out,
    )
}

fn dir(run: &RunSummary) -> Value {
    run.dir().display().to_string().into()
}

fn object(row: &Row<'_>) -> Value {
    let mut entries = vec![
        ("dir", dir(row.first())),
        ("state", row.first().state().to_string().into()),
        ("params", Value::from_iter(row.params.clone())),
        ("metrics", Value::from_iter(row.metrics())),
    ];
    entries.extend(
        row.program
            .clone()
            .map(|program| ("program", program.into())),
    );
    entries.extend(
        row.notes
            .iter()
            .map(|(kind, note)| (*kind, note.as_str().into())),
    );
    entries.extend(row.step().map(|step| ("step", step.into())));
    if !row.changed.is_empty() {
        entries.push(("changed", Value::from_iter(row.changed.clone())));
    }
    if let Some(means) = &row.means {
        entries.extend([
            (
                "std",
                means
                    .iter()
                    .filter_map(|(name, mean)| Some((*name, mean.deviation?)))
                    .collect(),
            ),
            ("count", row.runs().len().into()),
            (
                "counts",
                means
                    .iter()
                    .map(|(name, mean)| (*name, mean.count))
                    .collect(),
            ),
            ("dirs", Vec::from_iter(row.runs().map(dir)).into()),
        ]);
    }
    if !row.repeats.is_empty() {
        entries.push((
            "repeats",
            Vec::from_iter(row.repeats.iter().map(|[earlier, _]| dir(earlier))).into(),
        ));
    }
    Value::from_iter(entries)
}

fn write_list(
    objects: impl Iterator<Item = io::Result<Value>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut before = "[";
    for object in objects {
        let (text, _) = Format::Json
            .render(&portable(&object?))
            .map_err(io::Error::other)?;
        write!(out, "{before}\n  {}", text.trim_end().replace('\n', "\n  "))?;
        before = ",";
    }
    writeln!(out, "{}", if before == "[" { "[]" } else { "\n]" })
}

/// JSON has no numbers that are not finite, so they are text.
fn portable(value: &Value) -> Value {
    match (value.as_f64(), value.as_list(), value.entries()) {
        (Some(f64::INFINITY), ..) => "Infinity".into(),
        (Some(f64::NEG_INFINITY), ..) => "-Infinity".into(),
        (Some(number), ..) if number.is_nan() => "NaN".into(),
        (_, Some(items), _) => Vec::from_iter(items.iter().map(portable)).into(),
        (.., Some(entries)) => entries.map(|(key, entry)| (key, portable(entry))).collect(),
        _ => value.clone(),
    }
}
