//! A table's file, with its header read.

use hyperconf_core::error::Problem;
use hyperconf_core::origin::Origin;

use super::columns::{self, Role};
use super::header::{self, Header};
use super::marks::Marks;
use super::number::{self, Cell};
use super::records::Record;
use super::source::{Place, Source};
use super::{DecimalMark, TableSettings};
use crate::data::dataset::invalid;

pub(super) struct Sheet<'a> {
    source: Source<'a>,
    pub header: Header,
    pub settings: &'a TableSettings,
    /// The decimal mark, if it is settled.
    pub mark: Option<DecimalMark>,
    pub names: Vec<String>,
    pub roles: Vec<Role>,
}

impl<'a> Sheet<'a> {
    pub fn new(source: Source<'a>, settings: &'a TableSettings) -> Result<Self, Problem> {
        let header = header::find(&source, settings)?;
        let mut records = source.records(header.separator, header.byte)?;
        let record = records.next().map_err(|error| source.unreadable(error))?;
        let place = |column| Place {
            byte: header.byte,
            column,
        };
        let mut sheet = Self {
            source,
            header,
            settings,
            mark: settings.decimal,
            names: Vec::new(),
            roles: Vec::new(),
        };
        for (column, cell) in record.into_iter().flat_map(Record::cells).enumerate() {
            let words: Vec<_> = sheet
                .text(cell, place(column))?
                .split_whitespace()
                .collect();
            sheet.names.push(words.join(" "));
        }
        sheet.roles = columns::roles(&sheet.names, settings, |column| sheet.at(place(column)))?;
        Ok(sheet)
    }

    pub fn each_row(
        &self,
        mut visit: impl FnMut(Record<'_>) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let mut records = self
            .source
            .records(self.header.separator, self.header.byte)?;
        let unreadable = |error| self.source.unreadable(error);
        records.next().map_err(unreadable)?;
        while let Some(record) = records.next().map_err(unreadable)? {
            visit(record)?;
        }
        Ok(())
    }

    pub fn at(&self, place: Place) -> Origin {
        self.source.origin(place, self.header.separator)
    }

    #[cold]
    pub fn refuse(&self, place: Place, predicate: &str) -> Problem {
        let origin = self.at(place);
        let column = match self.names.get(place.column).filter(|name| !name.is_empty()) {
            Some(name) => format!("`{name}`"),
            None => (place.column + 1).to_string(),
        };
        invalid(format!(
            "row {}, column {column} {predicate}",
            origin.line().unwrap_or(1)
        ))
        .at(&origin)
    }

    /// A cell without the spaces around it, quotes that follow a space, or Excel's `="007"`.
    pub fn text<'t>(&self, cell: &'t [u8], place: Place) -> Result<&'t str, Problem> {
        let text = std::str::from_utf8(cell).map_err(|_| {
            Problem::syntax("the text is not UTF-8", &self.at(place))
                .with_help("save it as UTF-8, or set `encoding`, such as to `windows-1252`")
        })?;
        if [cell.first(), cell.last()]
            .into_iter()
            .flatten()
            .all(u8::is_ascii_alphanumeric)
        {
            return Ok(text);
        }
        let text = text.trim();
        let quoted = text
            .strip_prefix('=')
            .unwrap_or(text)
            .strip_prefix('"')
            .and_then(|it| it.strip_suffix('"'));
        Ok(quoted.unwrap_or(text))
    }

    /// A cell's number, unless it is missing. It is read through `f64`, as pandas does, so that parties round alike.
    pub fn number(
        &self,
        cell: &[u8],
        place: Place,
        marks: &mut Marks,
    ) -> Result<Option<f32>, Problem> {
        let text = self.text(cell, place)?;
        let has_points = self.mark.or(marks.known()) == Some(DecimalMark::Point);
        let plain = has_points.then(|| text.parse::<f64>().ok()).flatten();
        if let Some(number) = plain.map(|it| it as f32).filter(|it| it.is_finite()) {
            return Ok(Some(number));
        }
        match number::read(text, self.mark) {
            Cell::Number(number, clue) if (number as f32).is_finite() => {
                marks.note(clue, place);
                Ok(Some(number as f32))
            }
            Cell::Number(..) => Err(self.refuse(place, "is too large for `f32`")),
            Cell::Missing => Ok(None),
            Cell::Other => Err(self
                .refuse(place, "is not a number")
                .with_help("if the column is no feature, name it in `drop`, `id` or `label`")),
        }
    }
}
