//! A run's `metrics.jsonl`, which is only ever appended to. `docs/results.md` defines it.

mod history;
mod line;
mod log;
mod summary;

pub use history::Step;
pub(crate) use history::{at_step, curve, each_value, last, steps};
pub(crate) use line::each_line;
pub(crate) use log::Log;
pub(crate) use summary::Summary;
