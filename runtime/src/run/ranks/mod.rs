//! The processes of one job, and its attempts.

pub(super) mod attempts;
pub(super) mod environment;
pub(super) mod rendezvous;
