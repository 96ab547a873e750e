//! A run's files: its snapshots, its state, its owner and its metrics.

pub(crate) mod author;
pub(crate) mod claim;
pub(super) mod evolution;
pub(crate) mod folder;
pub(crate) mod metrics;
pub(super) mod older;
pub(super) mod parent;
pub(crate) mod records;
pub(super) mod snapshot;
pub(crate) mod state;
pub(crate) mod stored;
