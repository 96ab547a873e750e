//! `--help`, from the doc comments.

use hyperconf_core::{Schema, ValueExt, printable};
use textwrap::core::Word;
use textwrap::wrap_algorithms::wrap_first_fit;
use unicode_width::UnicodeWidthStr;

use super::overview::{Flags, Overview};
use crate::cli_builder::Program;
use crate::export::{Entry, Section, describe};

const HOW_TO_SET: &str = "Set a key with KEY=VALUE or --KEY VALUE, \
    append to a list with KEY+=VALUE, and remove with ~KEY.";

/// Pieces of text that are each kept on one line if they fit. Each ends with a space.
type Words = Vec<String>;

pub(super) fn help(overview: &Overview<'_>, width: usize) -> String {
    let program = overview.program;
    let text = String::new();
    let mut page = Page { text, width };
    for paragraph in overview.doc.split_terminator("\n\n") {
        page.paragraph(paragraph);
    }
    let positional = String::from_iter(overview.positional.iter().map(|key| format!(" [{key}]")));
    page.paragraph(&format!(
        "Usage: {} [OPTIONS]{positional} [KEY=VALUE]...",
        program.name
    ));

    let mut how = HOW_TO_SET.to_owned();
    if let Some(prefix) = &program.prefix {
        let prefix = prefix.trim_end_matches('_');
        how += &format!(" The variable {prefix}_A_B sets the key a.b.");
    }
    if let Some(file) = &program.file {
        how += &format!(" Without --config, {} is read.", file.display());
    }
    page.wrap("", 0, &words(&how));

    for section in &overview.sections {
        page.section(section);
    }
    let mut rows = Vec::new();
    for (group, options) in &overview.groups {
        rows.push((printable(group), words(&options.join(", "))));
    }
    if !rows.is_empty() {
        page.table("Groups: pick with GROUP=OPTION.", &rows);
    }
    page.text + &flags(&overview.flags, program, width)
}

/// The presets, and our flags under their headings.
pub(super) fn flags(flags: &Flags, program: &Program, width: usize) -> String {
    let mut page = Page {
        text: String::new(),
        width,
    };
    if !program.presets.is_empty() {
        page.table("Presets: pick with --preset NAME.", &[]);
        page.wrap("  ", 2, &words(&program.presets.join(", ")));
    }
    for (heading, flags) in flags {
        let mut rows = Vec::new();
        for (usage, flag) in flags {
            // The long names line up, whether or not a short one stands before them.
            let indent = if usage.starts_with("--") { "    " } else { "" };
            if flag.long() != "--preset" || !program.presets.is_empty() {
                rows.push((format!("{indent}{usage}"), words(flag.help)));
            }
        }
        page.table(heading, &rows);
    }
    page.text
}

/// A doc comment's first paragraph.
fn summary(doc: &str) -> &str {
    doc.split_once("\n\n").map_or(doc, |(first, _)| first)
}

fn words(text: &str) -> Words {
    let words = text.split_whitespace();
    words.map(|word| printable(word) + " ").collect()
}

/// Describes an entry: its doc comment, those of its variants, and facts such as `[default: 1]`.
fn about(entry: &Entry) -> Words {
    let mut text = summary(entry.doc).to_owned();
    if let Schema::Enum(enumeration) = entry.schema.core() {
        for variant in enumeration.variants {
            // A named variant with fields is described in a section of its own.
            let is_told_here = variant.is_unit() || !enumeration.names_its_variant();
            let doc = variant.record().doc;
            if is_told_here && !doc.is_empty() {
                text += &format!(" {}: {}", variant.key, summary(doc));
            }
        }
    }
    let mut about = words(&text);
    let mut add = |label: &str, fact: &str| about.push(printable(&format!("[{label}{fact}] ")));
    let field = entry.field;
    match (field.and_then(|it| it.formula), &entry.default) {
        (Some(formula), _) => add("computed: ", formula.text),
        (None, Some(default)) if default.is_unset() => {}
        (None, Some(default)) => add("default: ", &default.brief()),
        (None, None) => add("required", ""),
    }
    let range = field.and_then(|it| it.range);
    if let Some(range) = range.or(entry.schema.wrapped_range()) {
        add("range: ", range.text);
    }
    if let Some(field) = field.filter(|it| !it.aliases.is_empty()) {
        add("also: ", &field.aliases.join(", "));
    }
    if let Some(letter) = field.and_then(|field| field.short) {
        add("short: ", &format!("-{letter}"));
    }
    if let Some(name) = field.and_then(|it| it.env) {
        add("env: ", name);
    }
    if let Some(advice) = field.and_then(|it| it.deprecated) {
        add("deprecated: ", advice);
    }
    about
}

struct Page {
    text: String,
    width: usize,
}

impl Page {
    fn paragraph(&mut self, text: &str) {
        self.wrap("", 0, &words(text));
        self.text.push('\n');
    }

    /// Adds lines. The first starts with `start`, and the others with `indent` spaces.
    fn wrap(&mut self, start: &str, indent: usize, words: &[String]) {
        let room = self.width - indent;
        let mut pieces = Vec::new();
        for word in words {
            // A word that fits on no line is broken after a space or a `|`.
            let is_long = word.trim_end().width() > room;
            for piece in word.split_inclusive(|c| is_long && matches!(c, ' ' | '|')) {
                pieces.push(Word::from(piece));
            }
        }
        let widths = [(self.width - start.width()) as f64, room as f64];
        let mut line = start.to_owned();
        for fitted in wrap_first_fit(&pieces, &widths) {
            for piece in fitted {
                line = line + piece.word + piece.whitespace;
            }
            self.text += line.trim_end();
            self.text.push('\n');
            line = " ".repeat(indent);
        }
    }

    fn section(&mut self, section: &Section) {
        let mut heading = match section.heading.as_str() {
            "" => format!("Settings: {}", summary(section.doc)),
            name => format!("{name}: {}", summary(section.doc)),
        };
        if section.is_off {
            heading += " Unset until one of its keys is.";
        }
        let mut rows = Vec::new();
        for entry in &section.entries {
            let name = format!("{} <{}>", entry.key, describe(entry.schema));
            rows.push((printable(&name), about(entry)));
        }
        self.table(&heading, &rows);
        for rule in &section.rules {
            self.wrap("  ", 8, &words(&format!("Rule: {rule}")));
        }
    }

    /// A heading, then two columns. A name too long for the first gets a line of its own.
    fn table(&mut self, heading: &str, rows: &[(String, Words)]) {
        self.text.push('\n');
        self.wrap("", 4, &words(heading));
        let mut column = 8;
        for (name, _) in rows {
            if name.width() + 4 <= self.width * 2 / 5 {
                column = column.max(name.width() + 4);
            }
        }
        for (name, about) in rows {
            let mut start = format!("  {name}");
            if name.width() + 4 > column {
                self.wrap("  ", 4, std::slice::from_ref(name));
                start.clear();
            }
            start += &" ".repeat(column - start.width());
            self.wrap(&start, column, about);
        }
    }
}
