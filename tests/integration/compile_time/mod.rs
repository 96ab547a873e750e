//! What the compiler refuses, and what it must not.

mod agreement;
mod refused;
mod scratch;
#[path = "../../ui/valid/mod.rs"]
mod valid;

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
