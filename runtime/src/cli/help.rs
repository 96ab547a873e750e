//! `--help`, from the doc comments.

use hyperconf_core::origin::printable;
use hyperconf_core::schema::{Layout, Schema};
use unicode_width::UnicodeWidthStr;

use super::Program;
use super::flags::FLAGS;
use crate::export::{Entry, Section, describe};

pub(super) fn help(
    program: &Program,
    schema: &'static Schema,
    sections: &[Section],
    width: usize,
) -> String {
    let mut page = Page {
        text: String::new(),
        width,
    };
    for paragraph in schema.doc().split_terminator("\n\n") {
        page.wrapped(words(paragraph), 0);
        page.text.push('\n');
    }
    page.wrapped(
        words(&format!("Usage: {} [OPTIONS] [KEY=VALUE]...", program.name)),
        0,
    );
    page.text.push('\n');
    page.wrapped(words(&how_to_set(program)), 0);

    for section in sections {
        let heading = if section.heading.is_empty() {
            "Settings"
        } else {
            &section.heading
        };
        let state = if section.is_off {
            "Unset until one of its keys is."
        } else {
            ""
        };
        let rows: Vec<_> = section
            .entries
            .iter()
            .map(|entry| {
                (
                    format!("{} <{}>", entry.key, describe(entry.schema)),
                    about(entry),
                )
            })
            .collect();
        page.table(
            &format!("{heading}: {} {state}", summary(section.doc)),
            &rows,
        );
        for rule in &section.rules {
            page.text.push_str("  ");
            page.wrapped(words(&format!("Rule: {rule}")), 8);
        }
    }
    if !program.groups.is_empty() {
        let rows: Vec<_> = program
            .groups
            .iter()
            .map(|(group, options)| (group.clone(), words(&options.join(", "))))
            .collect();
        page.table("Groups: pick with GROUP=OPTION.", &rows);
    }
    if !program.presets.is_empty() {
        page.table("Presets: pick with --preset NAME.", &[]);
        page.text.push_str("  ");
        page.wrapped(words(&program.presets.join(", ")), 2);
    }
    let flags = FLAGS
        .iter()
        .filter(|flag| flag.long != "--preset" || !program.presets.is_empty());
    let spelled = |flag: &super::flags::Flag| {
        let short = flag
            .short
            .map_or("    ".to_owned(), |short| format!("{short}, "));
        (
            format!("{short}{} {}", flag.long, flag.value)
                .trim_end()
                .to_owned(),
            words(flag.doc),
        )
    };
    page.table("Options:", &Vec::from_iter(flags.map(spelled)));
    #[cfg(feature = "sweep")]
    page.table(
        "Sweeps:",
        &Vec::from_iter(super::sweep_flags::SWEEP_FLAGS.iter().map(spelled)),
    );
    page.text
}

fn how_to_set(program: &Program) -> String {
    let mut text = "Set a key with KEY=VALUE or --KEY VALUE, append to a list with KEY+=VALUE, and remove with ~KEY.".to_owned();
    if let Some(prefix) = &program.prefix {
        text += &format!(
            " The variable {}_A_B sets the key a.b.",
            prefix.trim_end_matches('_')
        );
    }
    if let Some(file) = &program.file {
        text += &format!(" Without --config, {} is read.", file.display());
    }
    text
}

/// A doc comment's first paragraph.
fn summary(doc: &str) -> &str {
    doc.split("\n\n").next().unwrap_or_default()
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(printable).collect()
}

/// The words of an entry's description. A fact in brackets is one word, to stay on one line.
fn about(entry: &Entry) -> Vec<String> {
    let mut about = words(summary(entry.doc));
    if let Schema::Enum(enumeration) = entry.schema.core() {
        let is_told_here = |variant: &&hyperconf_core::schema::Variant| {
            variant.is_unit() || enumeration.layout == Layout::Untagged
        };
        for variant in enumeration
            .variants
            .iter()
            .filter(is_told_here)
            .filter(|it| !it.record().doc.is_empty())
        {
            about.extend(words(&format!(
                "{}: {}",
                variant.key,
                summary(variant.record().doc)
            )));
        }
    }
    let field = entry.field;
    let default = match (field.and_then(|it| it.formula), &entry.default) {
        (Some(formula), _) => format!("computed: {}", formula.text),
        (None, Some(default)) => format!("default: {}", default.brief()),
        (None, None) => "required".to_owned(),
    };
    let range = field
        .and_then(|it| it.range)
        .or_else(|| entry.schema.wrapped_range());
    let facts = [
        Some(default),
        range.map(|range| format!("range: {}", range.text)),
        field
            .filter(|it| !it.aliases.is_empty())
            .map(|it| format!("also: {}", it.aliases.join(", "))),
        field
            .and_then(|it| it.env)
            .map(|name| format!("env: {name}")),
        field
            .and_then(|it| it.deprecated)
            .map(|advice| format!("deprecated: {advice}")),
    ];
    about.extend(
        facts
            .into_iter()
            .flatten()
            .map(|fact| printable(&format!("[{fact}]"))),
    );
    about
}

struct Page {
    text: String,
    width: usize,
}

impl Page {
    fn column(&self) -> usize {
        self.text.rsplit('\n').next().unwrap_or_default().width()
    }

    /// Goes on from the end of the text, and starts each further line at `indent`.
    fn wrapped(&mut self, words: Vec<String>, indent: usize) {
        let room = self.width - indent;
        let split = |word: String| match word.width() > room {
            true => word
                .split_inclusive([' ', '|'])
                .map(|it| it.trim_end().to_owned())
                .collect(),
            false => vec![word],
        };
        for (position, word) in words.into_iter().flat_map(split).enumerate() {
            let gap = if position == 0 || self.text.ends_with('|') {
                ""
            } else {
                " "
            };
            if self.column() + gap.len() + word.width() <= self.width || self.column() <= indent {
                self.text.push_str(gap);
            } else {
                self.text.truncate(self.text.trim_end_matches(' ').len());
                self.text += &format!("\n{:indent$}", "");
            }
            self.text += &word;
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }

    /// A heading, then two columns. A name too long for the first gets a line of its own.
    fn table(&mut self, heading: &str, rows: &[(String, Vec<String>)]) {
        self.text.push('\n');
        self.wrapped(words(heading), 4);
        let ends = rows.iter().map(|(name, _)| name.width() + 4);
        let second = ends
            .filter(|&end| end <= self.width * 2 / 5)
            .max()
            .unwrap_or(8)
            .max(8);
        for (name, about) in rows {
            self.text.push_str("  ");
            self.wrapped(vec![printable(name)], 4);
            if name.width() + 4 <= second {
                self.text.pop();
            }
            self.text += &" ".repeat(second.saturating_sub(self.column()));
            self.wrapped(about.clone(), second);
        }
    }
}
