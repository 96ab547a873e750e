//! A table's file: its text, and the places in it that messages point at.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use hyperconf_core::error::{Problem, ProblemKind};
use hyperconf_core::origin::{Medium, Origin};

use super::records::Records;
use crate::data::dataset::invalid;

const BUFFER: usize = 1 << 16;

/// The file is read again for each purpose, so that it is never in memory whole.
pub(super) struct Source<'a> {
    pub path: &'a Path,
    encoding: Option<&'static Encoding>,
}

/// Where a cell is: the byte of the decoded text at which its record was sought, and its column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub byte: u64,
    pub column: usize,
}

impl<'a> Source<'a> {
    pub fn new(path: &'a Path, encoding: Option<&str>) -> Result<Self, Problem> {
        let named = |name: &str| {
            Encoding::for_label(name.as_bytes())
                .ok_or_else(|| invalid(format!("there is no encoding `{name}`")))
        };
        let source = Self {
            path,
            encoding: encoding.map(named).transpose()?,
        };
        match path
            .metadata()
            .map_err(|error| source.unreadable(error))?
            .is_file()
        {
            true => Ok(source),
            false => Err(Problem::new(
                ProblemKind::Io,
                format!("`{}` is not a regular file", path.display()),
            )),
        }
    }

    pub fn unreadable(&self, error: io::Error) -> Problem {
        hyperconf_core::format::encoding::unreadable(&Medium::File(self.path.to_owned()), error)
    }

    /// The text, in UTF-8 unless the file was meant to be that and is not.
    fn text(&self) -> io::Result<impl BufRead + use<>> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder
            .encoding(self.encoding)
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true);
        Ok(BufReader::with_capacity(
            BUFFER,
            decoder.build(File::open(self.path)?),
        ))
    }

    /// The first lines, each with its line break.
    pub fn head(&self, lines: usize) -> Result<Vec<Vec<u8>>, Problem> {
        let head = self
            .text()
            .and_then(|text| Lines(text.bytes().peekable()).take(lines).collect());
        head.map_err(|error| self.unreadable(error))
    }

    /// The records from the byte `start` on.
    pub fn records(
        &self,
        separator: u8,
        start: u64,
    ) -> Result<Records<impl BufRead + use<>>, Problem> {
        let skipped = self.text().and_then(|mut text| {
            io::copy(&mut text.by_ref().take(start), &mut io::sink()).map(|_| text)
        });
        Ok(Records::new(
            skipped.map_err(|error| self.unreadable(error))?,
            separator,
            start,
        ))
    }

    /// The cell at `place`. Lines are counted only now, since few files need it.
    pub fn origin(&self, place: Place, separator: u8) -> Origin {
        let lines = self
            .text()
            .into_iter()
            .flat_map(|text| Lines(text.bytes().peekable()).map_while(Result::ok));
        let mut end = 0;
        let mut numbered = lines.enumerate().skip_while(|(_, line)| {
            let content = line
                .iter()
                .take_while(|byte| !b"\r\n".contains(byte))
                .count() as u64;
            let is_before = content == 0 || end + content <= place.byte;
            end += line.len() as u64;
            is_before
        });
        let (before, line) = numbered.next().unwrap_or_default();
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_end_matches(['\r', '\n']);
        let mut is_quoted = false;
        let mut cells = line.split(|c| {
            is_quoted ^= c == '"';
            c == char::from(separator) && !is_quoted
        });
        let start = before
            + cells
                .by_ref()
                .take(place.column)
                .map(|cell| cell.len() + 1)
                .sum::<usize>();
        let span = start..start + cells.next().map_or(0, str::len);
        // Empty lines stand in for those before, to give this one its number.
        Origin::whole(
            Medium::File(self.path.to_owned()),
            "\n".repeat(before) + line,
        )
        .slice(span)
    }
}

/// Lines that end in `\n`, `\r\n` or `\r`.
struct Lines<R: Read>(std::iter::Peekable<io::Bytes<R>>);

impl<R: Read> Iterator for Lines<R> {
    type Item = io::Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut line = Vec::new();
        while let Some(byte) = self.0.next() {
            let Ok(byte) = byte else {
                return Some(byte.map(|_| line));
            };
            line.push(byte);
            if byte == b'\n' || (byte == b'\r' && !matches!(self.0.peek(), Some(Ok(b'\n')))) {
                break;
            }
        }
        (!line.is_empty()).then_some(Ok(line))
    }
}
