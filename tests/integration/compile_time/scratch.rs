//! Projects that the tests write and hand to Cargo.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Writes a project that depends on hyperconf, with these `features`, and with `targets` added to its manifest.
pub fn project(name: &str, features: &[&str], targets: &str) -> PathBuf {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(project.join("src")).unwrap();
    let manifest = format!(
        "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false\n[dependencies]\n\
         hyperconf = {{ path = {:?}, default-features = false, features = {features:?} }}\n{targets}",
        workspace.join("runtime"),
    );
    std::fs::write(project.join("Cargo.toml"), manifest).unwrap();
    std::fs::copy(workspace.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();
    project
}

/// A Cargo command in that project. It uses the workspace's target folder, where the
/// dependencies are built already.
pub fn cargo(project: &Path, command: &str) -> Command {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or(env!("CARGO").into()));
    cargo.args([command, "--quiet", "--offline", "--color=never"]);
    cargo.env("CARGO_TARGET_DIR", target).current_dir(project);
    cargo
}
