//! A table's file with its header read, which can read a cell or report a problem with it.

use hyperconf_core::{Origin, Problem, ProblemExt};

use super::columns::{self, Role};
use super::header::{self, Header};
use super::settings::TableSettings;
use super::text_file::{CellPosition, Records, TextFile};

pub(super) struct CsvFile<'a> {
    text: TextFile<'a>,
    pub header: Header,
    pub settings: &'a TableSettings,
    pub names: Vec<String>,
    pub roles: Vec<Role>,
}

impl<'a> CsvFile<'a> {
    pub fn new(text: TextFile<'a>, settings: &'a TableSettings) -> Result<Self, Problem> {
        let mut file = Self {
            header: header::find(&text, settings)?,
            text,
            settings,
            names: Vec::new(),
            roles: Vec::new(),
        };
        let byte = file.header.byte;
        let cells = file.rows()?.cells;
        for (column, cell) in cells.iter().enumerate() {
            let name = file.text(cell, CellPosition { byte, column })?;
            let words: Vec<_> = name.split_whitespace().collect();
            file.names.push(words.join(" "));
        }
        let origin = |column| file.origin(CellPosition { byte, column });
        file.roles = columns::roles(&file.names, settings, &origin)?;
        Ok(file)
    }

    /// The records, with the header as the current one.
    pub fn rows(&self) -> Result<Records<'_>, Problem> {
        let Header { separator, byte } = self.header;
        let mut records = self.text.records(separator, byte..u64::MAX)?;
        records.advance()?;
        Ok(records)
    }

    pub fn origin(&self, at: CellPosition) -> Origin {
        self.text.origin(at, self.header.separator)
    }

    #[cold]
    pub fn refuse(&self, at: CellPosition, predicate: &str) -> Problem {
        let origin = self.origin(at);
        let row = origin.line().unwrap_or(1);
        let column = match self.names.get(at.column) {
            Some(name) if !name.is_empty() => format!("`{name}`"),
            _ => (at.column + 1).to_string(),
        };
        Problem::invalid(format!("row {row}, column {column} {predicate}")).at(&origin)
    }

    /// A cell's text, without spaces around it, quotes that follow a space, or Excel's `="007"`.
    pub fn text<'t>(&self, cell: &'t [u8], at: CellPosition) -> Result<&'t str, Problem> {
        let Ok(text) = std::str::from_utf8(cell).map(str::trim) else {
            let help = "save it as UTF-8, or set `encoding`, such as to `windows-1252`";
            return Err(Problem::syntax("the text is not UTF-8", &self.origin(at)).with_help(help));
        };
        let opened = text.strip_prefix('=').unwrap_or(text).strip_prefix('"');
        Ok(opened.and_then(|it| it.strip_suffix('"')).unwrap_or(text))
    }

    /// The text of an id or a label, which must be one line and not empty.
    pub fn word<'t>(&self, cell: &'t [u8], at: CellPosition) -> Result<&'t str, Problem> {
        let text = self.text(cell, at)?;
        if text.is_empty() {
            return Err(self.refuse(at, "is empty"));
        } else if text.contains(['\n', '\r']) {
            let problem = self.refuse(at, "has a line break");
            return Err(problem.with_help("is a quote not closed?"));
        }
        Ok(text)
    }
}
