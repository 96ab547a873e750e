//! Recognises the configs that runs and sweeps have stored.

use std::path::Path;

/// The config of a snapshot, or of a sweep's point.
pub const CONFIG: &str = "config.yaml";
/// The file beside it in a snapshot.
pub const SNAPSHOT_RECORD: &str = "record.json";
/// The file beside it in a point's folder.
pub const POINT_RECORD: &str = "point.json";

/// What the first line of such a config says, before the version of its format.
pub const HEADING: &str = "# hyperconf stored config, version ";

/// Its last line.
pub const END: &str = "# end of the stored config";

/// The version of the format as it is written, if `text` says that it is a stored config.
pub fn version(text: &str) -> Option<&str> {
    // Whoever keeps a copy may write a comment of their own above it.
    let mut comments = text
        .lines()
        .map(str::trim)
        .take_while(|line| line.is_empty() || line.starts_with('#') || *line == "---");
    // One whose first line is deleted or cut short still has its references, and still is not whole.
    let is_damaged =
        || text.trim_end().ends_with(END) || (text.len() > 2 && HEADING.starts_with(text));
    comments
        .find_map(|line| line.strip_prefix(HEADING))
        .or_else(|| is_damaged().then_some("2"))
}

/// Whether `path` is where such a config is stored, which is all that marks one of version 1.
/// `is_beside` tells if there is a file of a given name in its folder.
pub fn is_in_place(path: &Path, is_beside: &dyn Fn(&str) -> bool) -> bool {
    path.ends_with(CONFIG) && (is_beside(SNAPSHOT_RECORD) || is_beside(POINT_RECORD))
}
