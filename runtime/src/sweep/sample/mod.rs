//! The ways to choose a sweep's points, and to stop them.

pub(super) mod asha;
pub(super) mod grid;
pub(super) mod tpe;
