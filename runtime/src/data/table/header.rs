//! Finding a table's separator and header.

use std::collections::BTreeMap;

use hyperconf_core::error::{Problem, ProblemKind};

use super::TableSettings;
use super::columns::{self, is_same_name};
use super::number::{self, Cell};
use super::records::Records;
use super::source::{Place, Source};
use crate::data::dataset::invalid;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many lines are looked at.
const SAMPLE: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub separator: u8,
    /// Where its record starts.
    pub byte: u64,
}

/// One record of the sample, trimmed, without empty cells at its end.
struct Line {
    byte: u64,
    cells: Vec<String>,
}

/// What the sample looks like with one separator.
struct Reading {
    separator: u8,
    /// How many cells most records have.
    width: usize,
    /// Where the header is, or where the doubt is and why.
    header: Result<u64, (u64, &'static str)>,
    /// Whether the header names an id or a label.
    is_named: bool,
}

pub(super) fn find(source: &Source<'_>, settings: &TableSettings) -> Result<Header, Problem> {
    let mut skipped = settings.header_line.map_or(0, |line| line.get() - 1);
    let head = source.head(skipped.saturating_add(SAMPLE))?;
    let first = head.first().map_or(&[][..], |line| line.trim_ascii_end());
    if head.iter().flatten().any(|&byte| byte == 0) {
        let problem = Problem::new(
            ProblemKind::Syntax,
            format!("`{}` is not text", source.path.display()),
        );
        return Err(problem.with_help(
            "save it as CSV; for UTF-16 with no byte order mark, set `encoding` to `utf-16le`",
        ));
    }
    // Excel's way to name the separator.
    let declared = first
        .strip_prefix(b"sep=")
        .map(|rest| rest.first().copied().unwrap_or(b'\t'));
    skipped = skipped.max(declared.is_some().into()).min(head.len());
    let (start, sample) = (
        head[..skipped].concat().len() as u64,
        head[skipped..].concat(),
    );
    let given = settings
        .separator
        .and_then(|it| u8::try_from(it).ok())
        .or(declared);

    let separators = given.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
    let mut readings: Vec<_> = separators
        .iter()
        .filter_map(|&it| Reading::new(&lines(&sample, it, start), it, settings))
        .collect();
    let widest = readings
        .iter()
        .rev()
        .max_by_key(|it| it.width)
        .map(|it| (it.separator, it.header));
    let Some((separator, outcome)) = widest else {
        return Err(invalid(format!(
            "`{}` has no header",
            source.path.display()
        )));
    };
    // With the wrong separator, a line is one cell.
    let is_one_column = |it: &Reading| it.is_named || readings.iter().all(|it| it.width == 1);
    let viable: Vec<_> = readings
        .iter()
        .map(|it| it.header.is_ok() && (it.width > 1 || is_one_column(it)))
        .collect();
    let mut viable = viable.into_iter();
    readings.retain(|_| viable.next() == Some(true));
    let best = readings.iter().map(|it| (it.is_named, it.width > 1)).max();
    readings.retain(|it| Some((it.is_named, it.width > 1)) == best);

    let at = |byte, separator| source.origin(Place { byte, column: 0 }, separator);
    match (&readings[..], outcome) {
        ([a, b, ..], _) if a.width > 1 => {
            let message = format!(
                "the separator could be {:?} or {:?}",
                char::from(a.separator),
                char::from(b.separator)
            );
            Err(invalid(message)
                .at(&at(a.header.unwrap_or(start), a.separator))
                .with_help("set `separator`"))
        }
        (
            [
                Reading {
                    separator,
                    header: Ok(byte),
                    ..
                },
                ..,
            ],
            _,
        ) => Ok(Header {
            separator: *separator,
            byte: *byte,
        }),
        (_, outcome) => {
            let (byte, reason) = outcome.err().unwrap_or((start, "it has a single column"));
            let problem = invalid("cannot tell which line is the header")
                .at(&at(byte, separator))
                .with_help(reason);
            Err(problem.note(format!(
                "set `header_line`, and `separator` if it is not {:?}",
                char::from(separator)
            )))
        }
    }
}

fn lines(sample: &[u8], separator: u8, start: u64) -> Vec<Line> {
    let mut records = Records::new(sample, separator, start);
    let next = || {
        let record = records.next().ok()??;
        let mut cells: Vec<_> = record
            .cells()
            .map(|cell| String::from_utf8_lossy(cell).trim().to_owned())
            .collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        Some(Line {
            byte: record.byte,
            cells,
        })
    };
    std::iter::from_fn(next).collect()
}

impl Reading {
    fn new(lines: &[Line], separator: u8, settings: &TableSettings) -> Option<Self> {
        let first = lines.first()?;
        let names = columns::id_names(settings)
            .into_iter()
            .chain(columns::label_names(settings));
        let is_named = |line: &Line| {
            names
                .clone()
                .any(|name| line.cells.iter().any(|cell| is_same_name(cell, name)))
        };
        if settings.header_line.is_some() {
            return Some(Self {
                separator,
                width: first.cells.len(),
                header: Ok(first.byte),
                is_named: is_named(first),
            });
        }
        // The last lines are the likeliest to be data, and not a title.
        let mut counts = BTreeMap::<_, usize>::new();
        lines[lines.len() / 2..]
            .iter()
            .for_each(|line| *counts.entry(line.cells.len()).or_default() += 1);
        let (width, _) = counts.into_iter().max_by_key(|&(_, count)| count)?;

        // pandas gives its index, the first column, no name.
        let filled = |line: &Line| {
            1 + line
                .cells
                .iter()
                .skip(1)
                .filter(|cell| !cell.is_empty())
                .count()
        };
        let mut full = lines
            .iter()
            .filter(|line| line.cells.len() >= width && filled(line) >= width.min(2).max(width / 2))
            .peekable();
        let could_be_header = |line: &&Line| {
            let numbers = line
                .cells
                .iter()
                .filter_map(|cell| match number::read(cell, None) {
                    Cell::Number(number, _) => Some(number),
                    _ => None,
                });
            // `id,y,0,1,2` names its columns.
            let numbers: Vec<_> = numbers.collect();
            numbers.is_empty()
                || (is_named(line)
                    && numbers.len() > 1
                    && numbers.windows(2).all(|it| it[1] == it[0] + 1.0))
        };
        let candidates: Vec<_> = std::iter::from_fn(|| full.next_if(could_be_header)).collect();
        let named = candidates.iter().find(|line| is_named(line));
        let header = match (named, &candidates[..]) {
            (Some(line), _) | (None, [line]) => Ok(line.byte),
            (None, []) => Err((
                full.next().unwrap_or(first).byte,
                "this looks like data, with no header above it",
            )),
            (None, [_, second, ..]) => Err((
                second.byte,
                "both this and a line above it could name the columns",
            )),
        };
        // Rows with a missing last cell are not full, and must not pass for a title.
        let is_data = |line: &&Line| filled(line) > 2 && !could_be_header(line);
        let header = header.and_then(|byte| {
            match lines
                .iter()
                .take_while(|line| line.byte < byte)
                .find(is_data)
            {
                Some(line) => Err((line.byte, "this looks like data, but is above the header")),
                None => Ok(byte),
            }
        });
        Some(Self {
            separator,
            width,
            header,
            is_named: named.is_some(),
        })
    }
}
