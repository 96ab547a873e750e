//! The rows as a table of Markdown or LaTeX, with each mean beside its deviation.

use std::io::{self, Write};

use hyperconf::run::report::{self, Cell, Columns, Mean, Purpose, Row};

/// How a language writes each kind of cell.
struct Language {
    text: fn(&str) -> String,
    number: fn(&str) -> String,
    plus_minus: &'static str,
}

const MARKDOWN: Language = Language {
    text: markdown_text,
    number: str::to_owned,
    plus_minus: " ± ",
};
const LATEX: Language = Language {
    text: latex_text,
    number: latex_number,
    plus_minus: r" $\pm$ ",
};

pub fn markdown(rows: &[Row<'_>], out: &mut dyn Write) -> io::Result<()> {
    let columns = Columns::new(rows, Purpose::Paper);
    for (position, cells) in MARKDOWN.lines(rows, &columns).enumerate() {
        writeln!(out, "| {} |", cells.join(" | "))?;
        if position == 0 {
            writeln!(out, "|{}", "---|".repeat(cells.len()))?;
        }
    }
    Ok(())
}

/// It needs no package.
pub fn latex(rows: &[Row<'_>], out: &mut dyn Write) -> io::Result<()> {
    let columns = Columns::new(rows, Purpose::Paper);
    writeln!(
        out,
        "\\begin{{tabular}}{{{}}}\n\\hline",
        "l".repeat(columns.headings().count())
    )?;
    for (position, cells) in LATEX.lines(rows, &columns).enumerate() {
        writeln!(
            out,
            "{} \\\\{}",
            cells.join(" & "),
            if position == 0 { "\n\\hline" } else { "" }
        )?;
    }
    writeln!(out, "\\hline\n\\end{{tabular}}")
}

impl Language {
    fn lines<'a>(
        &'a self,
        rows: &'a [Row<'_>],
        columns: &'a Columns<'_>,
    ) -> impl Iterator<Item = Vec<String>> {
        let lines = rows.iter().map(|row| {
            columns
                .cells(row, &row.params, None)
                .map(|cell| self.cell(cell))
                .collect()
        });
        [columns.headings().map(|cell| self.cell(cell)).collect()]
            .into_iter()
            .chain(lines)
    }

    fn cell(&self, cell: Cell<'_>) -> String {
        let text = |text: &str| (self.text)(&report::printable(text));
        let number = |digits: String| {
            if digits.parse::<f64>().is_ok_and(f64::is_finite) {
                (self.number)(&digits)
            } else {
                text(&digits)
            }
        };
        match cell {
            Cell::Text(own) => text(&own),
            Cell::Setting(value) => value
                .as_str()
                .map_or_else(|| number(value.to_string()), text),
            Cell::Changed(values) => text(&report::changes_text(values)),
            Cell::Number(value) => number(report::number(value)),
            Cell::Mean(mean, is_of_some) => {
                let count = if is_of_some {
                    format!(" (n = {})", mean.count)
                } else {
                    String::new()
                };
                Vec::from_iter(rounded(mean).into_iter().map(number)).join(self.plus_minus) + &count
            }
            Cell::Count(count) => count.to_string(),
            Cell::Empty => String::new(),
        }
    }
}

/// The mean and its deviation, both to the second digit of the deviation.
fn rounded(mean: Mean) -> Vec<String> {
    let decimals = mean
        .deviation
        .map(|deviation| 1.0 - deviation.log10().floor())
        .filter(|decimals| (-4.0..=7.0).contains(decimals));
    let spell = |value: f64| {
        decimals.map_or_else(
            || report::number(value),
            |decimals| format!("{value:.*}", decimals as usize),
        )
    };
    [mean.value]
        .into_iter()
        .chain(mean.deviation)
        .map(spell)
        .collect()
}

fn markdown_text(text: &str) -> String {
    let (mut escaped, characters) = (String::new(), Vec::from_iter(text.chars()));
    for (position, &c) in characters.iter().enumerate() {
        // Inside a word, an underscore starts no emphasis.
        let is_inside = position > 0
            && characters[position - 1].is_alphanumeric()
            && characters
                .get(position + 1)
                .is_some_and(|next| next.is_alphanumeric());
        if "\\`*[]<>|~&$^@".contains(c) || (c == '_' && !is_inside) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

fn latex_text(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            '\\' => escaped += r"\textbackslash{}",
            '~' => escaped += r"\textasciitilde{}",
            '^' => escaped += r"\textasciicircum{}",
            '<' => escaped += r"\textless{}",
            '>' => escaped += r"\textgreater{}",
            '|' => escaped += r"\textbar{}",
            '"' => escaped += r#"\texttt{"}"#,
            '`' => escaped += r"\textasciigrave{}",
            '\'' => escaped += r"\textquotesingle{}",
            // The end of the line before would take these for its own.
            '[' | '*' => escaped.extend(['{', c, '}']),
            // Two would join into a dash.
            '-' if escaped.ends_with('-') => escaped += "{}-",
            _ => escaped.push(c),
        }
    }
    escaped
}

fn latex_number(digits: &str) -> String {
    match digits
        .split_once('e')
        .and_then(|(mantissa, exponent)| Some((mantissa, exponent.parse::<i32>().ok()?)))
    {
        Some((mantissa, exponent)) => format!(r"${mantissa} \times 10^{{{exponent}}}$"),
        None if digits.starts_with('-') => format!("${digits}$"),
        None => digits.to_owned(),
    }
}
