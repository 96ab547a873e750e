//! Finding a table's separator and header, by trying each separator on the first lines.

use std::ops::Range;

use csv::ByteRecord;
use hyperconf_core::{Problem, ProblemExt, ProblemKind};

use super::columns;
use super::number::{self, Cell};
use super::settings::TableSettings;
use super::text_file::{CellPosition, TextFile};

const SEPARATORS: [u8; 4] = *b",;\t|";
const SAMPLE_LINES: usize = 200;
/// A wrong separator makes a whole line one cell. Cells longer than this are not examined.
const LONGEST_CELL: usize = 1000;

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub separator: u8,
    /// Where its record starts.
    pub byte: u64,
}

/// How the sample reads with one separator.
struct SeparatorTrial {
    separator: u8,
    /// How many cells most records have.
    width: usize,
    /// Where the header starts, or else the record that leaves it in doubt.
    byte: u64,
    doubt: Option<&'static str>,
    names_id_or_label: bool,
}

/// What the search needs to know of a record. Its cells are not kept, since they may be many.
struct RecordSummary {
    byte: u64,
    /// How many cells it has, up to the last that is not empty.
    width: usize,
    /// How many cells are not empty. The first always counts, since pandas leaves its index unnamed.
    filled: usize,
    could_be_header: bool,
    names_id_or_label: bool,
}

pub(super) fn find(file: &TextFile<'_>, settings: &TableSettings) -> Result<Header, Problem> {
    let (sample, declared) = sample(file, settings)?;
    let given = settings.separator.and_then(|it| u8::try_from(it).ok());
    let given = given.or(declared);
    let mut trials = Vec::new();
    for &separator in given.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref) {
        let mut records = file.records(separator, sample.clone())?;
        let mut summaries = Vec::new();
        while let Some(byte) = records.advance()? {
            summaries.push(RecordSummary::new(&records.cells, byte, settings));
            if settings.header_line.is_some() {
                break;
            }
        }
        trials.extend(SeparatorTrial::new(&summaries, separator));
    }
    let Some(widest) = trials.iter().rev().max_by_key(|it| it.width) else {
        let message = format!("`{}` has no header", file.path.display());
        return Err(Problem::invalid(message));
    };
    // A wrong separator makes each line one cell, so a single column needs other evidence.
    let rank = |it: &SeparatorTrial| (it.names_id_or_label, it.width > 1);
    let mut viable: Vec<_> = trials.iter().filter(|it| it.doubt.is_none()).collect();
    viable.retain(|it| it.width > 1 || it.names_id_or_label || widest.width == 1);
    let best = viable.iter().map(|it| rank(it)).max();
    viable.retain(|it| Some(rank(it)) == best);

    let origin = |byte, separator| file.origin(CellPosition { byte, column: 0 }, separator);
    match viable[..] {
        [a, b, ..] if a.width > 1 => {
            let [first, second] = [a.separator, b.separator].map(char::from);
            let problem =
                Problem::invalid(format!("the separator could be {first:?} or {second:?}"));
            Err(problem
                .at(&origin(a.byte, a.separator))
                .with_help("set `separator`"))
        }
        [
            &SeparatorTrial {
                separator, byte, ..
            },
            ..,
        ] => Ok(Header { separator, byte }),
        // The widest would be viable if it had no doubt.
        [] => Err(Problem::invalid("cannot tell which line is the header")
            .at(&origin(widest.byte, widest.separator))
            .maybe_help(widest.doubt.map(str::to_owned))
            .note(format!(
                "set `header_line`, and `separator` if it is not {:?}",
                char::from(widest.separator)
            ))),
    }
}

/// The bytes to search for the header, and the separator that Excel's `sep=` line declares.
fn sample(
    file: &TextFile<'_>,
    settings: &TableSettings,
) -> Result<(Range<u64>, Option<u8>), Problem> {
    let skipped = settings.header_line.map_or(0, |line| line.get() - 1);
    let (mut sample, mut declared) = (0..0, None);
    let (mut lines, mut is_binary) = (0, false);
    file.each_line(|line| {
        lines += 1;
        sample.end += line.len() as u64;
        is_binary = line.contains(&0);
        if let (1, Some(rest)) = (lines, line.trim_ascii_end().strip_prefix(b"sep=")) {
            declared = Some(rest.first().copied().unwrap_or(b'\t'));
            sample.start = sample.end;
        } else if lines <= skipped {
            sample.start = sample.end;
        }
        !is_binary && lines < skipped.saturating_add(SAMPLE_LINES)
    })?;
    if is_binary {
        let message = format!("`{}` is not text", file.path.display());
        return Err(Problem::new(ProblemKind::Syntax, message).with_help(
            "save it as CSV; for UTF-16 with no byte order mark, set `encoding` to `utf-16le`",
        ));
    }
    Ok((sample, declared))
}

impl RecordSummary {
    fn new(cells: &ByteRecord, byte: u64, settings: &TableSettings) -> Self {
        let is_given = settings.header_line.is_some();
        let (mut width, mut filled, mut names_id_or_label) = (0, 1, false);
        // The only numbers that a header may have are those that count up, as in `id,y,0,1,2`.
        let (mut numbers, mut last, mut counts_up) = (0, 0.0, true);
        let wanted = [columns::id_names(settings), columns::label_names(settings)].concat();
        for (column, cell) in cells.iter().enumerate() {
            let cell = String::from_utf8_lossy(cell);
            let cell = cell.trim();
            if !cell.is_empty() {
                width = column + 1;
                filled += usize::from(column > 0);
            }
            if (counts_up || is_given) && cell.len() <= LONGEST_CELL {
                for name in &wanted {
                    names_id_or_label |= columns::is_same_name(cell, name)
                        || (column == 0 && columns::is_commented(cell, name));
                }
                if let Cell::Number(number, _) = number::read(cell, None) {
                    counts_up = numbers == 0 || number == last + 1.0;
                    (numbers, last) = (numbers + 1, number);
                }
            }
        }
        let numbers_are_names = names_id_or_label && numbers > 1 && counts_up;
        Self {
            byte,
            width,
            filled: if is_given { width } else { filled },
            could_be_header: is_given || numbers == 0 || numbers_are_names,
            names_id_or_label,
        }
    }
}

impl SeparatorTrial {
    fn new(records: &[RecordSummary], separator: u8) -> Option<Self> {
        // The later records are the likeliest to be data, and not a title.
        let later = &records[records.len() / 2..];
        let count = |width| later.iter().filter(|it| it.width == width).count();
        let (_, width) = later.iter().map(|it| (count(it.width), it.width)).max()?;

        let is_full =
            |it: &&RecordSummary| it.width >= width && it.filled >= width.min(2).max(width / 2);
        let full: Vec<_> = records.iter().filter(is_full).collect();
        let candidates = &full[..full.iter().take_while(|it| it.could_be_header).count()];
        let named = candidates.iter().find(|it| it.names_id_or_label);
        let (byte, doubt) = match (named, candidates) {
            (Some(header), _) | (None, [header]) => {
                // A row whose last cell is empty is not full, but must not pass for a title.
                let mut above = records.iter().take_while(|it| it.byte < header.byte);
                match above.find(|it| it.filled > 2 && !it.could_be_header) {
                    Some(data) => (
                        data.byte,
                        Some("this looks like data, but is above the header"),
                    ),
                    None => (header.byte, None),
                }
            }
            (None, []) => (
                full.first().map_or(records[0].byte, |it| it.byte),
                Some("this looks like data, with no header above it"),
            ),
            (None, [_, second, ..]) => (
                second.byte,
                Some("both this and a line above it could name the columns"),
            ),
        };
        Some(Self {
            separator,
            width,
            byte,
            doubt,
            names_id_or_label: named.is_some(),
        })
    }
}
