//! What a point asks of Slurm. Each type admits only text that is safe in a `#SBATCH` line.

use std::num::NonZero;
use std::time::Duration;

use hyperconf_core::error::Result;
use hyperconf_core::setting::{Input, Setting};
use hyperconf_core::value::Value;

use crate::Config;

#[derive(Config, Clone, PartialEq)]
#[config(crate = crate, no_serde)]
#[config(restrict(options.iter().all(|it| it.0.starts_with("--")), "each is a long option, such as `--qos=high`"))]
pub(crate) struct Slurm {
    partition: Option<Word>,
    account: Option<Word>,
    time: Option<TimeLimit>,
    /// For each node.
    memory: Option<Memory>,
    cpus: Option<NonZero<u32>>,
    gpus: Option<NonZero<u32>>,
    /// The most points that run at once.
    pub(super) throttle: Option<NonZero<u32>>,
    /// In place of the cluster's own.
    pub(super) max_array_size: Option<NonZero<usize>>,
    #[config(default)]
    options: Vec<Word>,
}

impl Slurm {
    /// As options of `sbatch`.
    pub(super) fn options(&self) -> impl Iterator<Item = String> {
        let typed = [
            self.partition
                .as_ref()
                .map(|it| format!("--partition={}", it.0)),
            self.account
                .as_ref()
                .map(|it| format!("--account={}", it.0)),
            self.time
                .map(|it| format!("--time={}", it.0.as_secs().div_ceil(60))),
            self.memory.as_ref().map(|it| format!("--mem={}", it.0)),
            self.cpus.map(|it| format!("--cpus-per-task={it}")),
            // Unlike `--gpus`, every cluster with GPUs takes this.
            self.gpus.map(|it| format!("--gres=gpu:{it}")),
        ];
        typed
            .into_iter()
            .flatten()
            .chain(self.options.iter().map(|it| it.0.clone()))
    }
}

#[derive(Clone, PartialEq)]
struct Word(String);

impl Setting for Word {
    fn decode(input: Input<'_>) -> Result<Self> {
        let text: String = input.read()?;
        let is_safe = !text.is_empty()
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-+.,:=/@%&|[]".contains(c));
        is_safe
            .then_some(Self(text))
            .ok_or_else(|| input.invalid("one word of letters, digits and `_-+.,:=/@%&|[]`"))
    }

    fn encode(&self) -> Value {
        self.0.encode()
    }
}

#[derive(Clone, PartialEq)]
struct Memory(String);

impl Setting for Memory {
    fn decode(input: Input<'_>) -> Result<Self> {
        let text = input
            .value()
            .spelling()
            .unwrap_or_default()
            .to_ascii_uppercase();
        let size = text.trim_end_matches("IB").trim_end_matches('B');
        let is_size = size
            .strip_suffix(['K', 'M', 'G', 'T'])
            .is_some_and(|digits| digits.parse::<u32>().is_ok());
        is_size
            .then(|| Self(size.to_owned()))
            .ok_or_else(|| input.invalid("a whole number with a unit, such as `16G`"))
    }

    fn encode(&self) -> Value {
        self.0.encode()
    }
}

#[derive(Clone, Copy, PartialEq)]
struct TimeLimit(Duration);

/// A bare number is refused, since it is minutes to Slurm and seconds to a `Duration`. So is `1:30`.
impl Setting for TimeLimit {
    fn decode(input: Input<'_>) -> Result<Self> {
        let text = input.value().as_str().unwrap_or_default();
        let parts = text
            .split(['-', ':'])
            .map(|part| part.parse::<u32>().ok().map(u64::from));
        let seconds = match parts.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[hours, minutes, seconds]) if !text.contains('-') => {
                (hours * 60 + minutes) * 60 + seconds
            }
            Some(&[days, hours, minutes, seconds])
                if text.find('-') < text.find(':') && text.contains('-') =>
            {
                ((days * 24 + hours) * 60 + minutes) * 60 + seconds
            }
            _ if text.ends_with(char::is_alphabetic) => input.read::<Duration>()?.as_secs(),
            _ => 0,
        };
        (seconds > 0)
            .then_some(Self(Duration::from_secs(seconds)))
            .ok_or_else(|| input.invalid("a time such as `90m`, `01:30:00` or `2-00:00:00`"))
    }

    fn encode(&self) -> Value {
        self.0.encode()
    }
}
