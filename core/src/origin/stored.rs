//! Recognises the configs that runs and sweeps have stored.

use std::path::Path;

/// The config of a snapshot, or of a sweep's point.
pub const CONFIG: &str = "config.yaml";
/// The file beside it in a snapshot.
pub const SNAPSHOT_RECORD: &str = "record.json";
/// The file beside it in a point's folder.
pub const POINT_RECORD: &str = "point.json";

/// Whether `path` is such a config. `is_beside` tells if there is a file of a given name in its folder.
pub fn is_stored(path: &Path, is_beside: &dyn Fn(&str) -> bool) -> bool {
    path.ends_with(CONFIG) && (is_beside(SNAPSHOT_RECORD) || is_beside(POINT_RECORD))
}
