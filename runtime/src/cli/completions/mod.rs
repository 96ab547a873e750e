//! `--completions`. Keys and names are only ever data in these scripts, never code.

use hyperconf_core::error::{Problem, suggest};
use hyperconf_core::schema::{Layout, Schema};

use super::Program;
use super::flags::FLAGS;
use crate::export::Section;

#[derive(Clone, Copy)]
pub(super) enum Shell {
    Bash,
    Zsh,
    Fish,
}

const SHELLS: [(&str, Shell); 3] = [
    ("bash", Shell::Bash),
    ("zsh", Shell::Zsh),
    ("fish", Shell::Fish),
];

impl Shell {
    pub fn named(name: &str) -> Result<Self, Problem> {
        let found = SHELLS.iter().find(|(known, _)| *known == name);
        found.map(|(_, shell)| *shell).ok_or_else(|| {
            let shells = suggest::choices(SHELLS.map(|(name, _)| name));
            Problem::invalid(format!("the shell must be {shells}"))
        })
    }

    /// `words` in single quotes, each safe from every kind of expansion.
    fn quoted(self, words: &[impl AsRef<str>]) -> String {
        let escaped = |word: &str| match self {
            Self::Bash | Self::Zsh => word.replace('\'', r"'\''"),
            Self::Fish => word.replace('\\', r"\\").replace('\'', r"\'"),
        };
        let quoted: Vec<_> = words
            .iter()
            .map(|word| format!("'{}'", escaped(word.as_ref())))
            .collect();
        quoted.join(" ")
    }
}

pub(super) fn script(shell: Shell, program: &Program, sections: &[Section]) -> String {
    let entries = sections.iter().flat_map(|it| &it.entries);
    let settable = entries.filter(|it| {
        !it.is_pattern
            && it
                .field
                .is_none_or(|it| it.formula.is_none() && it.deprecated.is_none())
    });
    let (mut keys, mut choices) = (Vec::new(), Vec::new());
    let settings = settable.map(|entry| (&entry.key, values(entry.schema)));
    for (key, values) in settings.chain(
        program
            .groups
            .iter()
            .map(|(group, options)| (group, options.clone())),
    ) {
        keys.push(format!("{key}="));
        choices.extend(values.iter().map(|value| format!("{key}={value}")));
    }
    for words in [&mut keys, &mut choices] {
        words.sort();
        words.dedup();
    }
    let identifier = program
        .name
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let blanks = [
        ("FUNCTION", format!("_hyperconf_{identifier}")),
        ("PROGRAM", shell.quoted(&[&program.name])),
        ("FLAGS", shell.quoted(&flags())),
        ("PRESETS", shell.quoted(&program.presets)),
        ("KEYS", shell.quoted(&keys)),
        ("CHOICES", shell.quoted(&choices)),
    ];
    let template = match shell {
        Shell::Bash => include_str!("script.bash"),
        Shell::Zsh => include_str!("script.zsh"),
        Shell::Fish => include_str!("script.fish"),
    };
    // In one pass, so that a key cannot pass for a blank.
    let fill = |part: &'static str| {
        blanks
            .iter()
            .find(|(blank, _)| *blank == part)
            .map_or(part, |(_, text)| text.as_str())
    };
    template.split("%%").map(fill).collect()
}

fn values(schema: &'static Schema) -> Vec<String> {
    match schema.core() {
        Schema::Bool => vec!["true".to_owned(), "false".to_owned()],
        Schema::Enum(it) => {
            let named = it
                .variants
                .iter()
                .filter(|variant| it.layout != Layout::Untagged || variant.is_unit());
            named.map(|variant| variant.key.to_owned()).collect()
        }
        _ => Vec::new(),
    }
}

fn flags() -> Vec<&'static str> {
    let flags = FLAGS.iter();
    #[cfg(feature = "sweep")]
    let flags = flags.chain(&super::sweep_flags::SWEEP_FLAGS);
    flags
        .map(|flag| flag.long.trim_end_matches("KEY"))
        .collect()
}
