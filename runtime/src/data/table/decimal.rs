//! Reading a file's numbers, and working out its decimal mark from all of them.

use hyperconf_core::{Problem, ProblemExt};

use super::columns::{Role, matching};
use super::csv_file::CsvFile;
use super::number::{self, Cell, MarkEvidence};
use super::settings::DecimalMark::{self, Comma, Point};
use super::text_file::CellPosition;

#[derive(Default)]
pub(super) struct NumberReader {
    /// The decimal mark, if a setting or an earlier pass has fixed it.
    mark: Option<DecimalMark>,
    /// For each mark, the first cell that can only be read with it.
    certain: [Option<CellPosition>; 2],
    /// For each mark, the first cell that was read with it but could group thousands instead.
    ambiguous: [Option<CellPosition>; 2],
    has_grouping: bool,
    /// For each column: whether it has a fraction or an exponent, and its first integer that `f32` cannot hold.
    exactness: Vec<(bool, Option<CellPosition>)>,
}

impl NumberReader {
    pub fn new(mark: Option<DecimalMark>, columns: usize) -> Self {
        Self {
            mark,
            exactness: vec![(false, None); columns],
            ..Self::default()
        }
    }

    /// Reads a cell, and remembers what it shows about the decimal mark.
    pub fn cell(&mut self, text: &str, at: CellPosition) -> Cell {
        let cell = number::read(text, self.mark);
        let first = match cell {
            Cell::Number(_, MarkEvidence::Decimal(mark)) => &mut self.certain[mark as usize],
            Cell::Number(_, MarkEvidence::Ambiguous(mark)) => &mut self.ambiguous[mark as usize],
            Cell::Number(_, MarkEvidence::Grouped(mark)) => {
                self.has_grouping = true;
                &mut self.certain[mark as usize]
            }
            _ => return cell,
        };
        first.get_or_insert(at);
        cell
    }

    /// A cell's number, or `None` if it is missing. It is rounded through `f64`, as in pandas.
    pub fn number(
        &mut self,
        file: &CsvFile<'_>,
        cell: &[u8],
        at: CellPosition,
    ) -> Result<Option<f32>, Problem> {
        let text = file.text(cell, at)?;
        // A plain number shows nothing new once the mark is known to be a point.
        let has_points = self.mark == Some(Point) || self.certain[Point as usize].is_some();
        if let Ok(number) = text.parse::<f64>()
            && (number as f32).is_finite()
            && (has_points || !text.contains('.'))
        {
            return Ok(Some(self.narrowed(number, text, at)));
        }
        match self.cell(text, at) {
            Cell::Number(number, _) if (number as f32).is_finite() => {
                Ok(Some(self.narrowed(number, text, at)))
            }
            Cell::Number(..) => Err(file.refuse(at, "is too large for `f32`")),
            Cell::Missing => Ok(None),
            Cell::Other => Err(file
                .refuse(at, "is not a number")
                .with_help("if the column is no feature, name it in `drop`, `id` or `label`")),
        }
    }

    #[inline]
    fn narrowed(&mut self, number: f64, text: &str, at: CellPosition) -> f32 {
        let narrow = number as f32;
        if let Some((is_measured @ false, rounded)) = self.exactness.get_mut(at.column) {
            *is_measured = number.fract() != 0.0 || text.contains(['e', 'E']);
            if f64::from(narrow) != number {
                rounded.get_or_insert(at);
            }
        }
        narrow
    }

    /// Refuses a feature that has only integers, of which some were rounded. Ids or times would run together.
    pub fn refuse_rounded(&self, file: &CsvFile<'_>) -> Result<(), Problem> {
        let is_allowed = |column: usize| {
            file.roles[column] != Role::Feature
                || file
                    .settings
                    .rounded
                    .iter()
                    .any(|name| matching(&file.names, name).contains(&column))
        };
        let mut rounded = self.exactness.iter().filter_map(|&(is_measured, at)| {
            at.filter(|at| !is_measured && !is_allowed(at.column))
        });
        rounded.next().map_or(Ok(()), |at| {
            let help = "if the column is an id or a time, name it in `id` or `drop`; if it may be rounded, name it in `rounded`";
            Err(file.refuse(at, "is an integer that `f32` cannot hold").with_help(help))
        })
    }

    /// Checks that the cells agree on a mark. Returns it if some must be read again with it.
    pub fn finish(&self, file: &CsvFile<'_>) -> Result<Option<DecimalMark>, Problem> {
        let mark = match self.certain {
            [Some(a), Some(b)] => {
                let problem =
                    file.refuse(a.max(b), "has another decimal mark than an earlier cell");
                return Err(problem.note_at("the other mark is here", &file.origin(a.min(b))));
            }
            [Some(_), None] => Some(Point),
            [None, Some(_)] => Some(Comma),
            // Where commas separate the cells, `1.234` has a decimal point.
            [None, None] => (file.header.separator == b',').then_some(Point),
        };
        let in_doubt = match mark {
            Some(mark) => self.ambiguous[mark.other() as usize],
            None => self.ambiguous.into_iter().flatten().min(),
        };
        match in_doubt {
            None => Ok(None),
            Some(_) if self.has_grouping => Ok(mark),
            Some(at) => Err(file
                .refuse(at, "could have a decimal mark or a thousands separator")
                .with_help("set `decimal` to `point` or `comma`")),
        }
    }
}
