//! Cutting text into records.

use std::io::{self, BufRead};

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// Stands between the cells of a record that had quotes, since no text holds it.
const UNQUOTED_SEPARATOR: u8 = 0;

/// The records that have something in them.
///
/// A line with no quote in it is a record as it stands. Only the others go through
/// the CSV parser, which takes as long as all else that is done with a row.
pub(super) struct Records<R> {
    text: R,
    parser: Reader,
    separator: u8,
    byte: u64,
    cells: Vec<u8>,
}

/// One record's cells, without their quotes.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// Where in the file's text it was sought.
    pub byte: u64,
    pub cells: &'a [u8],
    /// What stands between the cells.
    pub separator: u8,
}

impl<'a> Record<'a> {
    pub fn cells(self) -> impl Iterator<Item = &'a [u8]> {
        self.cells.split(move |&byte| byte == self.separator)
    }

    fn is_empty(self) -> bool {
        let has_content = |byte: &u8| byte.is_ascii_graphic() && *byte != self.separator;
        !self.cells.iter().any(has_content)
            && self
                .cells()
                .all(|cell| String::from_utf8_lossy(cell).trim().is_empty())
    }
}

impl<R: BufRead> Records<R> {
    /// `text` starts at the byte `start` of the file's.
    pub fn new(text: R, separator: u8, start: u64) -> Self {
        Self {
            text,
            parser: ReaderBuilder::new().delimiter(separator).build(),
            separator,
            byte: start,
            cells: Vec::new(),
        }
    }

    pub fn next(&mut self) -> io::Result<Option<Record<'_>>> {
        loop {
            let byte = self.byte;
            self.cells.clear();
            let buffer = self.text.fill_buf()?;
            let separator = match memchr::memchr3(b'\n', b'\r', b'"', buffer) {
                _ if buffer.is_empty() => return Ok(None),
                Some(end) if buffer[end] != b'"' => {
                    self.cells.extend_from_slice(&buffer[..end]);
                    self.consume(end + 1);
                    self.separator
                }
                _ => self.parse().map(|()| UNQUOTED_SEPARATOR)?,
            };
            if !(Record {
                byte,
                cells: &self.cells,
                separator,
            })
            .is_empty()
            {
                return Ok(Some(Record {
                    byte,
                    cells: &self.cells,
                    separator,
                }));
            }
        }
    }

    fn parse(&mut self) -> io::Result<()> {
        let mut part = [0; 256];
        loop {
            let (outcome, read, written) = self.parser.read_field(self.text.fill_buf()?, &mut part);
            self.consume(read);
            self.cells.extend_from_slice(&part[..written]);
            match outcome {
                ReadFieldResult::Field { record_end: true } | ReadFieldResult::End => return Ok(()),
                ReadFieldResult::Field { .. } => self.cells.push(UNQUOTED_SEPARATOR),
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
            }
        }
    }

    fn consume(&mut self, bytes: usize) {
        self.text.consume(bytes);
        self.byte += bytes as u64;
    }
}
