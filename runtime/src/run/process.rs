//! The process that wrote a snapshot. A [`Layout`](super::Layout) takes no lock, so only this shows
//! that its run is still going. It works on Linux, on one machine.

use std::fs;

use hyperconf_core::Value;

const KEY: &str = "process";

/// The id of this process, with its start and its machine's, since an id is used again.
fn identity(id: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let mut fields = status.rsplit_once(')')?.1.split_whitespace();
    // A zombie has ended.
    fields.next().filter(|state| *state != "Z")?;
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(format!("{id} {} {}", fields.nth(18)?, boot.trim()))
}

/// This process, for a snapshot's record.
pub(super) fn entry() -> (&'static str, Value) {
    (KEY, identity(&std::process::id().to_string()).into())
}

/// The id of the process in a snapshot's record, if it is still running.
pub(super) fn running(record: &Value) -> Option<u32> {
    let recorded = record[KEY].as_str()?;
    let id: u32 = recorded.split(' ').next()?.parse().ok()?;
    (identity(&id.to_string())? == recorded).then_some(id)
}

/// The path at which this program's own code can be started again, even if it has been rebuilt.
#[cfg(any(unix, feature = "sweep"))]
pub(crate) fn program() -> std::io::Result<std::path::PathBuf> {
    // Linux then adds "(deleted)" to the path, and keeps the old file behind this link.
    let path = std::env::current_exe()?;
    Ok(if path.exists() {
        path
    } else {
        "/proc/self/exe".into()
    })
}
