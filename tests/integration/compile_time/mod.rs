//! What the compiler refuses, and what it must not.

mod agreement;
#[path = "../../ui/valid/mod.rs"]
mod valid;

/// The compiler whose words are in the `.stderr` files.
const COMPILER: &str = "rustc 1.95.";

#[test]
fn each_mistake_fails_cargo_check_with_its_message() {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let version = std::process::Command::new(rustc)
        .arg("--version")
        .output()
        .unwrap();
    if !version.stdout.starts_with(COMPILER.as_bytes()) {
        return eprintln!("skipped: the expected messages are those of {COMPILER}x");
    }
    let cases = trybuild::TestCases::new();
    for topic in std::fs::read_dir("ui")
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if !topic.ends_with("valid") {
            cases.compile_fail(topic.join("*.rs"));
        }
    }
}

#[test]
fn the_manual_quotes_one_of_them() {
    let page = include_str!("../../../docs/checks.md");
    let block = |language| {
        page.split(language)
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap()
    };
    let (_, program) = block("```rust,compile_fail\n").split_once('\n').unwrap();
    assert!(include_str!("../../ui/broken_by_defaults/comparison.rs").contains(program));
    let message = include_str!("../../ui/broken_by_defaults/comparison.stderr");
    assert!(message.starts_with(block("```text\n")), "{message}");
}
