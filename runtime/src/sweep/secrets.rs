//! A sweep's secrets, which reach its points through the environment and are never written.

use std::process::Command;

use hyperconf_core::{Error, Format, Result, Trail, Value};

use crate::load::Loader;

const VARIABLE: &str = "HYPERCONF_SECRETS";

/// The distinct secrets of all the points. A point's record holds positions in this list.
#[derive(Default)]
pub(super) struct Secrets(Vec<Value>);

impl Secrets {
    /// The secrets that the launcher passed to this process.
    pub fn inherited() -> Result<Self> {
        let Ok(text) = std::env::var(VARIABLE) else {
            return Ok(Self::default());
        };
        let list = Loader::<Value>::new().raw().text(text, Format::Json).load();
        // The loader's own problem would quote the secrets.
        let damaged = |_| Error::custom(format!("the variable `{VARIABLE}` is damaged"));
        Ok(Self(list.map_err(damaged)?.into_inner().into_items()))
    }

    /// Makes a child process inherit them.
    pub fn pass_to(&self, command: &mut Command) -> Result<()> {
        command.env(VARIABLE, Format::Json.write(&self.0.clone().into())?);
        Ok(())
    }

    /// Adds the secrets of an encoded config, and gives the key and the position of each.
    pub fn learn(&mut self, config: &Value) -> Vec<(String, usize)> {
        let mut positions = Vec::new();
        for (key, secret) in of(config) {
            let known = self.0.iter().position(|it| *it == secret);
            positions.push((key, known.unwrap_or(self.0.len())));
            if known.is_none() {
                self.0.push(secret);
            }
        }
        positions
    }

    pub fn get(&self, position: u16) -> Option<&Value> {
        self.0.get(usize::from(position)).filter(|it| !it.is_null())
    }

    pub fn set(&mut self, position: u16, secret: Value) {
        let position = usize::from(position);
        let length = self.0.len().max(position + 1);
        self.0.resize(length, None::<bool>.into());
        self.0[position] = secret;
    }
}

/// The secrets of an encoded config, revealed, each with its key.
pub(super) fn of(config: &Value) -> Vec<(String, Value)> {
    let mut found = Vec::new();
    config.walk(&Trail::ROOT, &mut |part, at| {
        if part.is_secret() {
            let mut secret = part.clone();
            secret.reveal();
            found.push((at.path().to_string(), secret));
        }
    });
    found
}
