//! This process: its machine, its identity there, and the job that it is a part of.

use std::fs;

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|text| !text.is_empty())
}

/// How often Slurm has started this job again, and how often this node's `torchrun` has started its workers again.
pub(super) fn attempt() -> [u32; 2] {
    ["SLURM_RESTART_COUNT", "TORCHELASTIC_RESTART_COUNT"].map(|name| {
        variable(name)
            .and_then(|count| count.parse().ok())
            .unwrap_or(0)
    })
}

/// `torchrun` says "none" where it was given no id.
pub(super) fn torch_id() -> Option<String> {
    variable("TORCHELASTIC_RUN_ID").filter(|id| id != "none")
}

pub(super) fn host() -> String {
    #[cfg(unix)]
    return rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned();
    #[cfg(not(unix))]
    variable("COMPUTERNAME").unwrap_or_default()
}

/// It is the same for two processes only if they see each other's ids. A name alone would not tell containers or boots apart.
pub(super) fn machine() -> String {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    format!(
        "{} {} {}",
        host(),
        boot.trim(),
        fs::read_link("/proc/self/ns/pid")
            .unwrap_or_default()
            .display()
    )
}

/// When a process of this machine started, since an id is used again. `None` if it has ended, or if this is not Linux.
pub(super) fn birth(id: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let mut fields = status.rsplit_once(')')?.1.split_whitespace();
    // A zombie has ended.
    fields.next().filter(|state| *state != "Z")?;
    fields.nth(18)?.parse().ok()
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
