//! The cases of `rename_all`.
//!
//! Keys are stored in users' files, so these spellings can never change. The `heck` crate
//! spells some names otherwise: it drops the underscores of `_target_`, and keeps `A1B` whole.

use super::attributes::Attributes;
use crate::mistakes::advice;

#[derive(Clone, Copy)]
pub enum Case {
    Lower,
    Upper,
    Pascal,
    Camel,
    Snake,
    ScreamingSnake,
    Kebab,
    ScreamingKebab,
}

const CASES: [(&str, Case); 8] = [
    ("lowercase", Case::Lower),
    ("UPPERCASE", Case::Upper),
    ("PascalCase", Case::Pascal),
    ("camelCase", Case::Camel),
    ("snake_case", Case::Snake),
    ("SCREAMING_SNAKE_CASE", Case::ScreamingSnake),
    ("kebab-case", Case::Kebab),
    ("SCREAMING-KEBAB-CASE", Case::ScreamingKebab),
];

impl Case {
    pub fn read(attributes: &Attributes<'_>) -> Option<Self> {
        let written = attributes.text("rename_all")?;
        let name = written.value();
        let case = Self::named(&name);
        if case.is_none() {
            let message = format!(
                "unknown case `{name}`; {}",
                advice(&name, &CASES.map(|(known, _)| known))
            );
            attributes.mistakes.add(&written, &message);
        }
        case
    }

    pub fn named(name: &str) -> Option<Self> {
        CASES
            .iter()
            .find(|(known, _)| *known == name)
            .map(|&(_, case)| case)
    }

    /// Respells a name as serde does. It takes a field's to be in snake case, and each capital of a variant's to start a word.
    pub fn apply_as_serde(self, name: &str, is_variant: bool) -> String {
        let (mut snake, mut pascal) = (String::new(), String::new());
        for (position, letter) in name.char_indices() {
            if is_variant && position > 0 && letter.is_uppercase() {
                snake.push('_');
            }
            snake.push(if is_variant {
                letter.to_ascii_lowercase()
            } else {
                letter
            });
        }
        match is_variant {
            true => pascal += name,
            false => pascal.extend(
                name.split('_')
                    .map(|word| with_initial(word, str::to_ascii_uppercase)),
            ),
        }
        match self {
            Self::Lower if is_variant => name.to_ascii_lowercase(),
            Self::Upper => name.to_ascii_uppercase(),
            Self::Pascal => pascal,
            Self::Camel => with_initial(&pascal, str::to_ascii_lowercase),
            Self::Lower | Self::Snake => snake,
            Self::ScreamingSnake => snake.to_ascii_uppercase(),
            Self::Kebab => snake.replace('_', "-"),
            Self::ScreamingKebab => snake.to_ascii_uppercase().replace('_', "-"),
        }
    }

    /// Respells a field's or a variant's name.
    pub fn apply(self, name: &str) -> String {
        let mut pascal = String::new();
        for word in name.split('_') {
            pascal += &with_initial(word, str::to_uppercase);
        }
        match self {
            Self::Lower => name.to_lowercase(),
            Self::Upper => name.to_uppercase(),
            Self::Pascal => pascal,
            Self::Camel => with_initial(&pascal, str::to_lowercase),
            Self::Snake => separated(name, '_').to_lowercase(),
            Self::ScreamingSnake => separated(name, '_').to_uppercase(),
            Self::Kebab => separated(name, '-').to_lowercase(),
            Self::ScreamingKebab => separated(name, '-').to_uppercase(),
        }
    }
}

fn with_initial(word: &str, change: fn(&str) -> String) -> String {
    let (initial, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
    change(initial) + rest
}

/// Puts `separator` between words, which start after an underscore or at a capital.
/// An acronym is one word: `RMSProp` is `RMS` and `Prop`.
fn separated(name: &str, separator: char) -> String {
    let mut result = String::new();
    let mut previous = '_';
    let mut letters = name.chars();
    while let Some(letter) = letters.next() {
        let continues_acronym =
            previous.is_uppercase() && !letters.clone().next().is_some_and(char::is_lowercase);
        if letter.is_uppercase() && previous != '_' && !continues_acronym {
            result.push(separator);
        }
        result.push(if letter == '_' { separator } else { letter });
        previous = letter;
    }
    result
}

#[cfg(test)]
mod tests {
    use super::Case;

    #[test]
    fn variants_and_fields_are_respelled() {
        for (case, name, key) in [
            (Case::Snake, "AdamW", "adam_w"),
            (Case::Snake, "SGD", "sgd"),
            (Case::Snake, "RMSProp", "rms_prop"),
            (Case::Snake, "Bfloat16", "bfloat16"),
            (Case::Snake, "A1B", "a1_b"),
            (Case::Snake, "Conv2D", "conv2_d"),
            (Case::Snake, "_target_", "_target_"),
            (Case::Kebab, "batch_size", "batch-size"),
            (Case::Camel, "batch_size", "batchSize"),
            (Case::Pascal, "AdamW", "AdamW"),
            (Case::Upper, "batch_size", "BATCH_SIZE"),
            (Case::ScreamingKebab, "CosineDecay", "COSINE-DECAY"),
        ] {
            assert_eq!(case.apply(name), key);
        }
    }
}
