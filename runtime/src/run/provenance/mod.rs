//! What a result depends on besides its config: the code, the inputs and the machine. `docs/reproducing.md` defines the record.

mod binary;
pub(crate) mod code;
mod git;
pub(crate) mod inputs;
pub(crate) mod machine;
mod patch;
mod private;
pub(crate) mod restoring;

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::time::Duration;

/// The BLAKE3 hash of a file, as `b3sum` gives it. It is fast even in a debug build, which SHA-256 is not.
fn hash_file(path: &Path) -> io::Result<blake3::Hash> {
    Ok(blake3::Hasher::new()
        .update_reader(File::open(path)?)?
        .finalize())
}

/// The file's inode, and when anything about it last changed.
fn last_change(metadata: &Metadata) -> (u64, Duration) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let nanoseconds = Duration::from_nanos(metadata.ctime_nsec().unsigned_abs());
        (
            metadata.ino(),
            Duration::from_secs(metadata.ctime().unsigned_abs()) + nanoseconds,
        )
    }
    #[cfg(not(unix))]
    (
        0,
        metadata
            .modified()
            .ok()
            .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
            .unwrap_or_default(),
    )
}
