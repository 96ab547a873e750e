//! Handing secrets to another process of this program, on its standard input.
//!
//! A variable would reach every process that the other one starts, and can be read in `/proc`.

use std::io::{self, Write};
use std::process::Command;
use std::sync::OnceLock;
use std::thread::JoinHandle;

/// What this process was handed. A pipe can be read only once.
static RECEIVED: OnceLock<String> = OnceLock::new();

/// Makes `text` the input of `command`. The thread ends once that has all been written.
pub(crate) fn send(text: String, command: &mut Command) -> io::Result<JoinHandle<()>> {
    let (reader, mut writer) = io::pipe()?;
    command.stdin(reader);
    // The other process reports it if the text does not arrive whole.
    std::thread::Builder::new().spawn(move || drop(writer.write_all(text.as_bytes())))
}

#[cfg(feature = "sweep")]
pub(crate) fn receive() -> &'static str {
    use std::io::{IsTerminal, Read};

    RECEIVED.get_or_init(|| {
        let mut text = String::new();
        if !io::stdin().is_terminal() && io::stdin().read_to_string(&mut text).is_err() {
            text.clear();
        }
        text
    })
}

/// Hands on what this process was handed, to the `command` that is about to replace it.
#[cfg(unix)]
pub(super) fn pass_on(command: &mut Command) -> io::Result<()> {
    /// Every Unix lets a pipe hold this much before anyone reads it.
    const ROOM: usize = 16 * 1024;
    match RECEIVED.get() {
        Some(text) if text.len() > ROOM => {
            Err(io::Error::other("its secrets are too large to hand over"))
        }
        Some(text) => send(text.clone(), command).map(|writer| drop(writer.join())),
        None => Ok(()),
    }
}
