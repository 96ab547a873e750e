//! The cases of `rename_all`.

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
        let found = CASES.iter().find(|(known, _)| *known == name);
        if found.is_none() {
            let advice = advice(&name, CASES.map(|(known, _)| known));
            attributes
                .mistakes
                .add(&written, format!("unknown case `{name}`; {advice}"));
        }
        found.map(|&(_, case)| case)
    }

    /// Respells a field's or a variant's name.
    pub fn apply(self, name: &str) -> String {
        let joined = |separator| words(name).join(separator);
        let pascal = || {
            name.split('_')
                .map(|word| with_initial(word, str::to_uppercase))
                .collect::<String>()
        };
        match self {
            Self::Lower => name.to_lowercase(),
            Self::Upper => name.to_uppercase(),
            Self::Pascal => pascal(),
            Self::Camel => with_initial(&pascal(), str::to_lowercase),
            Self::Snake => joined("_").to_lowercase(),
            Self::ScreamingSnake => joined("_").to_uppercase(),
            Self::Kebab => joined("-").to_lowercase(),
            Self::ScreamingKebab => joined("-").to_uppercase(),
        }
    }
}

fn with_initial(word: &str, change: fn(&str) -> String) -> String {
    let (initial, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
    change(initial) + rest
}

/// Splits at underscores and capitals. An acronym is one word: `RMSProp` is `RMS`, `Prop`.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split('_') {
        let letters: Vec<_> = part.chars().collect();
        let mut word = String::new();
        for (at, letter) in letters.iter().enumerate() {
            let starts_word = |previous: &char| {
                !previous.is_uppercase()
                    || letters.get(at + 1).is_some_and(|next| next.is_lowercase())
            };
            if letter.is_uppercase() && letters[..at].last().is_some_and(starts_word) {
                words.push(std::mem::take(&mut word));
            }
            word.push(*letter);
        }
        words.push(word);
    }
    words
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
