//! Any text, read as a Python config, gives a value or a message.

#![no_main]

use hyperconf::{Config, Format, Limits, Value};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // With low limits, any work that they fail to count stands out as a timeout or as memory.
    let limits = Limits::default().steps(50_000).growth_bytes(1 << 20);
    let loader = Value::loader().limits(limits).environment([("A", "1")]);
    // A base could name any file of the machine.
    let loader = if text.to_lowercase().contains("_base_") && text.contains('/') {
        loader.no_bases()
    } else {
        loader
    };
    let _ = match loader.text(text, Format::Python).load() {
        Ok(config) => config.to_string(),
        Err(error) => error.to_string(),
    };
});
