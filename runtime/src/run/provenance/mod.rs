//! What a result depends on besides its config: the code, the inputs and the machine. `docs/reproducing.md` defines the record.

mod binary;
pub(crate) mod code;
mod git;
pub(crate) mod inputs;
pub(crate) mod machine;
mod patch;
mod private;
pub(crate) mod restoring;

use std::fs::File;
use std::io;
use std::path::Path;

/// The BLAKE3 hash of a file, as `b3sum` gives it. It is fast even in a debug build, which SHA-256 is not.
fn hash_file(path: &Path) -> io::Result<blake3::Hash> {
    Ok(blake3::Hasher::new()
        .update_reader(File::open(path)?)?
        .finalize())
}
