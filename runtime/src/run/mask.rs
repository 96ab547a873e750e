//! The program's arguments, with no secret left in them.

use hyperconf_core::origin::credential::Within;
use hyperconf_core::origin::{MASK, url, without_credentials};
use hyperconf_core::value::credentials::last_key;
use hyperconf_core::value::python;
use hyperconf_core::{Schema, Trail, Value, ValueExt};

/// What tells a secret in an argument.
///
/// Whatever follows the key of a secret is masked, which catches a value that was quoted or later
/// overridden. So is the text of a secret, which catches one that was given under another name.
#[derive(Clone)]
pub(crate) struct Mask {
    schema: &'static Schema,
    keys: Vec<String>,
    /// The longest is first.
    texts: Vec<String>,
}

impl Mask {
    /// For the arguments that gave this encoded `config`.
    pub fn of(schema: &'static Schema, config: &Value) -> Self {
        let keys = schema
            .secret_keys()
            .into_iter()
            .map(str::to_owned)
            .collect();
        let mut mask = Self {
            schema,
            keys,
            texts: Vec::new(),
        };
        mask.learn(config);
        mask
    }

    /// Adds the secrets of another config. The schema does not know all those of a serde type.
    pub fn learn(&mut self, config: &Value) {
        config.walk(&Trail::ROOT, &mut |part, at| {
            if part.is_secret() {
                self.keys.push(last_key(&at.path()).to_owned());
                gather_texts(part.revealed(), &mut self.texts);
            }
        });
        for list in [&mut self.keys, &mut self.texts] {
            list.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
            list.dedup();
        }
    }

    /// The secrets themselves.
    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    /// The keys that secrets stand under.
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    pub fn arguments(&self, arguments: &[String]) -> Vec<String> {
        self.apply(arguments, &self.texts)
    }

    fn apply(&self, arguments: &[String], texts: &[String]) -> Vec<String> {
        let mut keys = Vec::from_iter(self.keys.iter().map(|key| key.replace('-', "_")));
        keys.extend(overruled_serde_keys(arguments, self.schema));
        let mut masked = Vec::new();
        let (mut follows_key, mut before) = (false, "");
        for argument in arguments {
            let plain = argument.replace('-', "_");
            let key_end = keys.iter().filter_map(|key| end_of_word(&plain, key)).min();
            let value = key_end.and_then(|end| Some(end + argument[end..].find(['=', ':'])? + 1));
            let shown_length = if follows_key { Some(0) } else { value };
            let mut shown = argument[..shown_length.unwrap_or(argument.len())].to_owned();
            if names_file(&shown, before) {
                shown = url::redact(&shown);
            }
            before = argument;
            for text in texts {
                shown = shown.replace(text, MASK);
            }
            let shown = without_credentials(&shown, Within::Value);
            masked.push(shown + shown_length.map_or("", |_| MASK));
            follows_key = key_end.is_some() && value.is_none() && argument.starts_with('-');
        }
        masked
    }
}

#[cfg(feature = "sweep")]
impl Mask {
    /// For arguments that gave no config. All of a serde field that may hide a secret counts as one.
    pub fn closed(schema: &'static Schema) -> Self {
        let mut mask = Self::of(schema, &Value::default());
        mask.keys
            .extend(closed_keys(schema).into_iter().map(str::to_owned));
        mask
    }

    /// Masks the value of an override. Only in a map or a list can a secret stand under another name than its key.
    pub fn value(&self, key: &str, value: &str) -> String {
        let may_hold_one =
            value.contains(['{', '[']) || self.texts.iter().any(|secret| secret == value);
        let masked = self
            .apply(
                &[format!("{key}={value}")],
                if may_hold_one { &self.texts } else { &[] },
            )
            .concat();
        masked
            .strip_prefix(&format!("{key}="))
            .unwrap_or(MASK)
            .to_owned()
    }

    /// The same mask, for a command line that has these overrides.
    pub fn among(mut self, keys: impl Iterator<Item = String>) -> Self {
        self.keys.append(&mut overruled_serde_keys(
            &Vec::from_iter(keys),
            self.schema,
        ));
        self
    }

    /// Whether the text of a file may hold a secret.
    pub fn may_be_in(&self, text: &str) -> bool {
        let closed = closed_keys(self.schema);
        let signs = self
            .keys
            .iter()
            .chain(&self.texts)
            .map(String::as_str)
            .chain(closed);
        let plain = text.replace('-', "_");
        signs
            .into_iter()
            .any(|sign| plain.contains(&sign.replace('-', "_")))
            || without_credentials(text, Within::Value) != text
    }
}

/// The keys of the serde fields that may hide a secret.
pub(crate) fn closed_keys(schema: &'static Schema) -> Vec<&'static str> {
    let mut keys = Vec::new();
    schema.reaches(&mut |inner| {
        for field in inner.own_fields() {
            if field
                .schema
                .serde_field()
                .unwrap_or(field)
                .serde_shape()
                .may_hide_secrets
            {
                keys.append(&mut field.spellings());
            }
        }
        false
    });
    keys
}

/// Those that several arguments set. If one replaces another, the config does not show the first one's secrets.
fn overruled_serde_keys(arguments: &[String], schema: &'static Schema) -> Vec<String> {
    let is_replaced = |key: &String| {
        let mut naming = arguments.iter().filter_map(|argument| {
            let argument = argument.replace('-', "_");
            Some(argument[end_of_word(&argument, key)?..].starts_with('.'))
        });
        naming.next().is_some() && naming.any(|sets_inner_key| !sets_inner_key)
    };
    let keys = closed_keys(schema)
        .into_iter()
        .map(|key| key.replace('-', "_"));
    keys.filter(is_replaced).collect()
}

/// Whether `argument` names a config file, whose URL may be signed. A URL that is a setting's value is saved anyway.
fn names_file(argument: &str, before: &str) -> bool {
    let is_flag = |it: &str| ["-c", "--config", "--saved", "--sweep"].contains(&it);
    is_flag(before)
        || argument
            .split_once('=')
            .is_some_and(|(key, value)| is_flag(key) || value.starts_with('@'))
}

/// Where `word` first ends in `text`, not counting it as a part of a longer word.
fn end_of_word(text: &str, word: &str) -> Option<usize> {
    let is_inside = |c: char| c.is_alphanumeric() || c == '_';
    let (start, _) = text.match_indices(word).find(|&(start, _)| {
        !text[..start].trim_start_matches('_').ends_with(is_inside)
            && !text[start + word.len()..].starts_with(is_inside)
    })?;
    Some(start + word.len())
}

/// Collects the texts and numbers that are inside a secret.
fn gather_texts(secret: &Value, texts: &mut Vec<String>) {
    secret.walk(&Trail::ROOT, &mut |part, _| {
        if part.is_secret() {
            gather_texts(part.revealed(), texts);
        } else if part.as_str().is_some_and(|text| !text.is_empty()) || part.as_f64().is_some() {
            texts.push(python::str(part.view()));
        }
    });
}
