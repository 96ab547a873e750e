//! A sweep's secrets, which reach its points through the environment and are never written.

use hyperconf_core::error::Result;
use hyperconf_core::format::Format;
use hyperconf_core::key::Trail;
use hyperconf_core::value::Value;

use crate::load::Loader;

pub(crate) const VARIABLE: &str = "HYPERCONF_SECRETS";

/// Each different secret once. A point's record says which one each of its keys has.
#[derive(Default)]
pub(crate) struct Secrets(Vec<Value>);

impl Secrets {
    /// Those that the launcher gave this process.
    pub fn inherited() -> Result<Self> {
        let Ok(text) = std::env::var(VARIABLE) else {
            return Ok(Self::default());
        };
        let list = Loader::<Value>::new().raw().text(text, Format::Json).load();
        // The problem would quote the text.
        let list = list
            .map_err(|_| crate::Error::custom(format!("the variable `{VARIABLE}` is damaged")))?;
        Ok(Self(list.into_inner().into_items()))
    }

    pub fn to_text(&self) -> Result<String> {
        Format::Json.write(&self.0.clone().into())
    }

    /// Takes in the secrets of an encoded config, and gives the number of each under its key.
    pub(super) fn learn(&mut self, config: &Value) -> Vec<(String, usize)> {
        let number = |(key, secret): (String, Value)| {
            let known = self.0.iter().position(|it| *it == secret);
            (
                key,
                known.unwrap_or_else(|| {
                    self.0.push(secret);
                    self.0.len() - 1
                }),
            )
        };
        of(config).into_iter().map(number).collect()
    }

    pub(super) fn get(&self, number: usize) -> Option<&Value> {
        self.0.get(number).filter(|it| !it.is_null())
    }

    pub(super) fn set(&mut self, number: usize, secret: Value) {
        self.0
            .resize(self.0.len().max(number + 1), None::<bool>.into());
        self.0[number] = secret;
    }
}

/// The secrets of an encoded config, revealed, each with its key.
pub(super) fn of(config: &Value) -> Vec<(String, Value)> {
    fn reveal(value: &mut Value) {
        while value.is_secret() {
            *value = value.revealed().clone();
        }
        value.children_mut().for_each(reveal);
    }
    let mut found = Vec::new();
    config.walk(&Trail::ROOT, &mut |part, at| {
        found.extend(
            part.is_secret()
                .then(|| (at.path().to_string(), part.clone())),
        )
    });
    found.iter_mut().for_each(|(_, secret)| reveal(secret));
    found
}
