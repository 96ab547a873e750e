//! A table's file as decoded text: its lines, its records, and positions in it.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use csv::ByteRecord;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use hyperconf_core::{Medium, Origin, OriginExt, Problem, ProblemExt, ProblemKind};

/// The file is opened again for each use, so that it is never in memory as a whole.
pub(super) struct TextFile<'a> {
    pub path: &'a Path,
    encoding: Option<&'static Encoding>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CellPosition {
    /// Where its record starts in the decoded text. Line breaks before the record may be included.
    pub byte: u64,
    pub column: usize,
}

impl<'a> TextFile<'a> {
    pub fn new(path: &'a Path, encoding: Option<&str>) -> Result<Self, Problem> {
        let named = |name: &str| {
            Encoding::for_label(name.as_bytes())
                .ok_or_else(|| Problem::invalid(format!("there is no encoding `{name}`")))
        };
        let encoding = encoding.map(named).transpose()?;
        let file = Self { path, encoding };
        if !path.metadata().map_err(|it| file.unreadable(it))?.is_file() {
            let message = format!("`{}` is not a regular file", path.display());
            return Err(Problem::new(ProblemKind::Io, message));
        }
        Ok(file)
    }

    fn unreadable(&self, error: io::Error) -> Problem {
        hyperconf_core::format::encoding::unreadable(&Medium::File(self.path.to_owned()), error)
    }

    /// Part of the text, as UTF-8. Invalid UTF-8 passes through, to be reported at its cell.
    fn open(&self, range: Range<u64>) -> io::Result<Box<dyn Read>> {
        let mut text = DecodeReaderBytesBuilder::new()
            .encoding(self.encoding)
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true)
            .build(File::open(self.path)?)
            .take(range.end);
        io::copy(&mut text.by_ref().take(range.start), &mut io::sink())?;
        Ok(Box::new(text))
    }

    /// Calls `visit` with each line, including its `\n`, `\r\n` or `\r`, until it returns false.
    pub fn each_line(&self, mut visit: impl FnMut(&[u8]) -> bool) -> Result<(), Problem> {
        let text = self.open(0..u64::MAX).map_err(|it| self.unreadable(it))?;
        let mut bytes = BufReader::new(text).bytes().peekable();
        let mut line = Vec::new();
        while let Some(byte) = bytes.next() {
            line.push(byte.map_err(|it| self.unreadable(it))?);
            match (line.last(), bytes.peek()) {
                (Some(b'\r'), Some(Ok(b'\n'))) => {}
                (Some(b'\r' | b'\n'), _) | (_, None) if !visit(&line) => break,
                (Some(b'\r' | b'\n'), _) => line.clear(),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn records(&self, separator: u8, range: Range<u64>) -> Result<Records<'_>, Problem> {
        let start = range.start;
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(self.open(range).map_err(|it| self.unreadable(it))?);
        Ok(Records {
            file: self,
            reader,
            start,
            cells: ByteRecord::new(),
        })
    }

    /// Finds a cell for a message. The CSV library's line numbers would miss a lone `\r`.
    pub fn origin(&self, at: CellPosition, separator: u8) -> Origin {
        let (mut lines_before, mut offset, mut line) = (0, 0, String::new());
        // If the file can no longer be read, the message only lacks its excerpt.
        let _ = self.each_line(|bytes| {
            let length = bytes.iter().take_while(|it| !b"\r\n".contains(it)).count();
            if length > 0 && offset + length as u64 > at.byte {
                line = String::from_utf8_lossy(&bytes[..length]).into_owned();
                return false;
            }
            offset += bytes.len() as u64;
            lines_before += 1;
            true
        });
        let mut is_quoted = false;
        let mut cells = line.split(|c| {
            is_quoted ^= c == '"';
            c == char::from(separator) && !is_quoted
        });
        let mut start = lines_before;
        for cell in cells.by_ref().take(at.column) {
            start += cell.len() + 1;
        }
        let end = start + cells.next().map_or(0, str::len);
        // Empty lines replace the earlier ones, so that this one keeps its number.
        let text = "\n".repeat(lines_before) + &line;
        Origin::whole(Medium::File(self.path.to_owned()), text).slice(start..end)
    }
}

/// The records that are not blank.
pub(super) struct Records<'a> {
    file: &'a TextFile<'a>,
    reader: csv::Reader<Box<dyn Read>>,
    start: u64,
    /// The cells of the current record.
    pub cells: ByteRecord,
}

impl Records<'_> {
    /// Moves to the next record, and returns where it starts.
    pub fn advance(&mut self) -> Result<Option<u64>, Problem> {
        let is_blank = |cell: &[u8]| String::from_utf8_lossy(cell).trim().is_empty();
        loop {
            let byte = self.start + self.reader.position().byte();
            match self.reader.read_byte_record(&mut self.cells) {
                Err(error) => return Err(self.file.unreadable(error.into())),
                Ok(false) => return Ok(None),
                Ok(true) if self.cells.iter().all(is_blank) => {}
                Ok(true) => return Ok(Some(byte)),
            }
        }
    }
}
