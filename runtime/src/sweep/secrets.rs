//! A sweep's secrets, which are handed from process to process and are never written.

use std::process::Command;

use hyperconf_core::format::write;
use hyperconf_core::{Error, Format, Problem, ProblemExt, Result, Trail, Value, ValueExt};

use super::space::Override;
use crate::Config;
use crate::run::handover;
use crate::run::store::records;

/// On Slurm it holds the secrets, since a job has no other input. Only a supervisor sees it.
const VARIABLE: &str = "HYPERCONF_SECRETS";
/// Its value when they are on standard input.
const ON_INPUT: &str = "-";

#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
pub(super) struct Secrets {
    /// The distinct secrets of a grid's points. A point's record holds positions in this list.
    #[config(default)]
    numbered: Vec<Value>,
    /// Those of one point, or those that all points of a search have, by their keys.
    #[config(default)]
    pub named: Vec<(String, Value)>,
    /// The overrides of a search that hold secrets.
    #[config(default)]
    pub overrides: Vec<Override>,
}

impl Secrets {
    pub fn of_point(named: Vec<(String, Value)>) -> Self {
        Self {
            named,
            ..Self::default()
        }
    }

    /// Whether a launcher has started this process.
    pub fn are_handed_over() -> bool {
        std::env::var_os(VARIABLE).is_some()
    }

    /// Those that the launcher has given to this supervisor.
    pub fn inherited() -> Result<Self> {
        match std::env::var(VARIABLE).unwrap_or_default().as_str() {
            ON_INPUT => Self::received(),
            text => Self::parse(text),
        }
    }

    /// Those that the supervisor has given to this point.
    pub fn received() -> Result<Self> {
        Self::parse(handover::receive())
    }

    fn parse(text: &str) -> Result<Self> {
        if text.is_empty() {
            return Ok(Self::default());
        }
        let secrets = records::parse_line(text.as_bytes()).and_then(|value| value.extract().ok());
        // The reader's own problem would quote them.
        secrets.ok_or_else(|| {
            Error::custom("the secrets that were handed to this process are damaged")
        })
    }

    /// Empty if there are none.
    fn text(&self) -> Result<String> {
        match self.numbered.is_empty() && self.named.is_empty() && self.overrides.is_empty() {
            true => Ok(String::new()),
            false => write::document(Format::Json, &self.to_value()?),
        }
    }

    /// Gives them to a supervisor on this machine.
    pub fn pass_to_supervisor(&self, command: &mut Command) -> Result<()> {
        self.send(command.env(VARIABLE, ON_INPUT))
    }

    /// Gives them to a point, whose own children must inherit nothing of them.
    pub fn pass_to_point(&self, command: &mut Command) -> Result<()> {
        self.send(command.env_remove(VARIABLE))
    }

    pub fn pass_to_slurm(&self, sbatch: &mut Command) -> Result<()> {
        sbatch.env(VARIABLE, self.text()?);
        Ok(())
    }

    fn send(&self, command: &mut Command) -> Result<()> {
        let sent = handover::send(self.text()?, command);
        Ok(sent
            .map(drop)
            .map_err(|error| Problem::io("run", command.get_program().as_ref(), error))?)
    }

    /// Adds the secrets of an encoded config, and gives the key and the position of each.
    pub fn learn(&mut self, config: &Value) -> Vec<(String, usize)> {
        let mut positions = Vec::new();
        for (key, secret) in of(config) {
            let known = self.position(&secret);
            positions.push((key, known.unwrap_or(self.numbered.len())));
            if known.is_none() {
                self.numbered.push(secret);
            }
        }
        positions
    }

    fn position(&self, secret: &Value) -> Option<usize> {
        self.numbered.iter().position(|known| known == secret)
    }

    pub fn get(&self, position: u16) -> Option<&Value> {
        self.numbered
            .get(usize::from(position))
            .filter(|secret| !secret.is_null())
    }

    pub fn set(&mut self, position: u16, secret: Value) {
        let position = usize::from(position);
        let length = self.numbered.len().max(position + 1);
        self.numbered.resize(length, None::<bool>.into());
        self.numbered[position] = secret;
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
