//! What a search remembers of one point.

use std::path::Path;
use std::time::UNIX_EPOCH;

use hyperconf_core::{Value, clock};

use super::draws::DRAWS;
use crate::run::store::records::{decode_number, encode_number};
use crate::run::store::state::State;
use crate::sweep::sample::tpe::Draws;

#[derive(Clone)]
pub(super) struct Trial {
    pub point: usize,
    /// How many trials were created before it.
    pub id: usize,
    /// They are empty if they are lost.
    pub draws: Draws,
    pub started: String,
    /// `None` until it has ended.
    pub end: Option<End>,
}

#[derive(Clone)]
pub(super) struct End {
    pub state: State,
    /// The last step at which it has logged the objective.
    pub step: u64,
    /// The objective's value, unless the trial has failed, has been changed or has not logged it.
    pub value: Option<f64>,
    pub time: String,
}

/// When a file was written, or else the present, as Optuna spells a time.
pub(super) fn time_of(path: &Path) -> String {
    let written = path
        .metadata()
        .and_then(|metadata| metadata.modified())
        .ok();
    let time = written.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    clock::format(time.unwrap_or_else(clock::now), "%FT%T.%f+00:00").unwrap_or_default()
}

impl Trial {
    pub fn encode(&self) -> Value {
        let mut entries = vec![
            ("point", Value::from(self.point)),
            ("id", self.id.into()),
            (DRAWS, self.draws.clone().into()),
            ("started", self.started.as_str().into()),
        ];
        if let Some(end) = &self.end {
            entries.extend([
                ("state", end.state.to_string().into()),
                ("step", end.step.into()),
                ("value", end.value.map(encode_number).into()),
                ("ended", end.time.as_str().into()),
            ]);
        }
        Value::from_iter(entries)
    }

    pub fn decode(line: &Value) -> Option<Self> {
        let end = || {
            Some(End {
                state: State::named(&line["state"])?,
                step: line["step"].as_u64()?,
                value: decode_number(&line["value"]),
                time: line["ended"].as_str()?.to_owned(),
            })
        };
        Some(Self {
            point: line["point"].as_u64()? as usize,
            id: line["id"].as_u64()? as usize,
            draws: line[DRAWS].as_list()?.iter().map(Value::as_f64).collect(),
            started: line["started"].as_str()?.to_owned(),
            end: end(),
        })
    }
}
