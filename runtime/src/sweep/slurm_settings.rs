//! The resources that a point requests from Slurm. Each type accepts
//! only text that is safe in a `#SBATCH` line.

use std::num::NonZero;
use std::time::Duration;

use hyperconf_core::{Input, Result, Setting, Value, ValueExt};

use crate::Config;

#[derive(Config, Clone, PartialEq)]
#[config(crate = crate, no_serde)]
#[config(restrict(options.iter().all(|it| it.0.starts_with("--")), "each is a long option, such as `--qos=high`"))]
pub(super) struct SlurmSettings {
    partition: Option<SafeWord>,
    account: Option<SafeWord>,
    time: Option<TimeLimit>,
    /// For each node.
    memory: Option<Memory>,
    cpus: Option<NonZero<u32>>,
    gpus: Option<NonZero<u32>>,
    /// The most points that run at once.
    pub(super) throttle: Option<NonZero<u32>>,
    /// Replaces the limit that the cluster reports.
    pub(super) max_array_size: Option<NonZero<usize>>,
    #[config(default)]
    options: Vec<SafeWord>,
}

impl SlurmSettings {
    /// As options of `sbatch`.
    pub(super) fn options(&self) -> Vec<String> {
        let text = |word: &Option<SafeWord>| word.clone().map(|it| it.0);
        let minutes = self.time.map(|it| it.0.as_secs().div_ceil(60));
        let mut options = Vec::new();
        options.extend(text(&self.partition).map(|it| format!("--partition={it}")));
        options.extend(text(&self.account).map(|it| format!("--account={it}")));
        options.extend(minutes.map(|it| format!("--time={it}")));
        options.extend(self.memory.iter().map(|it| format!("--mem={}", it.0)));
        options.extend(self.cpus.map(|it| format!("--cpus-per-task={it}")));
        // Every cluster with GPUs accepts `--gres`, and only some accept `--gpus`.
        options.extend(self.gpus.map(|it| format!("--gres=gpu:{it}")));
        options.extend(self.options.iter().map(|it| it.0.clone()));
        options
    }
}

#[derive(Clone, PartialEq)]
struct SafeWord(String);

impl Setting for SafeWord {
    fn decode(input: Input<'_>) -> Result<Self> {
        let text: String = input.read()?;
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "_-+.,:=/@%&|[]".contains(c);
        if text.is_empty() || !text.chars().all(is_safe) {
            return Err(input.invalid("one word of letters, digits and `_-+.,:=/@%&|[]`"));
        }
        Ok(Self(text))
    }

    fn encode(&self) -> Value {
        self.0.encode()
    }
}

#[derive(Clone, PartialEq)]
struct Memory(String);

impl Setting for Memory {
    fn decode(input: Input<'_>) -> Result<Self> {
        let text = input.value().spelling().unwrap_or_default();
        let text = text.to_ascii_uppercase();
        let size = text.trim_end_matches("IB").trim_end_matches('B');
        match size.strip_suffix(['K', 'M', 'G', 'T']) {
            Some(digits) if digits.parse::<u32>().is_ok() => Ok(Self(size.to_owned())),
            _ => Err(input.invalid("a whole number with a unit, such as `16G`")),
        }
    }

    fn encode(&self) -> Value {
        self.0.encode()
    }
}

#[derive(Clone, Copy, PartialEq)]
struct TimeLimit(Duration);

/// A bare number is refused, since Slurm reads it as minutes and a `Duration` as seconds.
/// `1:30` is refused too, since Slurm does not read it as hours and minutes.
impl Setting for TimeLimit {
    fn decode(input: Input<'_>) -> Result<Self> {
        let text = input.value().as_str().unwrap_or_default();
        let (days, clock) = text.split_once('-').unwrap_or(("0", text));
        let parts = [days].into_iter().chain(clock.split(':'));
        let number = |part: &str| part.parse::<u32>().ok().map(u64::from);
        let seconds = match parts.map(number).collect::<Option<Vec<_>>>().as_deref() {
            Some([days, hours, minutes, seconds]) => {
                ((days * 24 + hours) * 60 + minutes) * 60 + seconds
            }
            _ if text.ends_with(char::is_alphabetic) => input.read::<Duration>()?.as_secs(),
            _ => 0,
        };
        match seconds {
            0 => Err(input.invalid("a time such as `90m`, `01:30:00` or `2-00:00:00`")),
            _ => Ok(Self(Duration::from_secs(seconds))),
        }
    }

    fn encode(&self) -> Value {
        self.0.encode()
    }
}
