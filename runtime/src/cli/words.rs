//! Taking arguments apart, for both the ordinary flags and those of a sweep.

use std::ffi::{OsStr, OsString};
use std::iter::Peekable;

use hyperconf_core::{Medium, Origin, Schema, Segment};

/// Arguments, each with its number on the command line.
pub(super) type Numbered = Vec<(usize, OsString)>;

/// The arguments that are still to be read.
pub(super) type Rest = Peekable<std::vec::IntoIter<(usize, OsString)>>;

/// How a flag is written, such as `-c, --config FILE`, and what help says of it.
#[derive(Clone, Copy)]
pub(super) struct Flag(pub &'static str, pub &'static str);

impl Flag {
    /// Its long name, and the name of its value, which is empty if it takes none.
    pub fn parts(self) -> (&'static str, &'static str) {
        let long = self.0.split_once(", ").map_or(self.0, |(_, long)| long);
        long.split_once(' ').unwrap_or((long, ""))
    }

    pub fn is(self, name: &str) -> bool {
        self.parts().0 == name || self.0.split_once(", ").is_some_and(|it| it.0 == name)
    }
}

/// One argument, split at its first `=`.
pub(super) struct Word {
    pub number: usize,
    pub whole: OsString,
    pub name: String,
    pub attached: Option<OsString>,
}

impl Word {
    pub fn new((number, whole): (usize, OsString)) -> Self {
        let parts = split(&whole);
        Self {
            number,
            name: parts.map_or(&*whole, |it| it.0).display().to_string(),
            attached: parts.map(|it| it.1.to_owned()),
            whole,
        }
    }

    /// The value after the `=`, or else the next argument if it `fits`.
    pub fn value(&mut self, rest: &mut Rest, fits: fn(&OsStr) -> bool) -> Option<OsString> {
        let next = || Some(rest.next_if(|(_, next)| fits(next))?.1);
        self.attached.take().or_else(next)
    }

    /// An origin that has this argument's number, and quotes `text` in messages.
    pub fn origin(&self, text: impl Into<String>) -> Origin {
        Origin::whole(Medium::Argument(self.number), text.into())
    }
}

/// Splits the bytes, since the value may be a path that is not UTF-8.
#[cfg(unix)]
fn split(argument: &OsStr) -> Option<(&OsStr, &OsStr)> {
    use std::os::unix::ffi::OsStrExt;

    let mut parts = argument.as_bytes().splitn(2, |&byte| byte == b'=');
    let name = OsStr::from_bytes(parts.next()?);
    Some((name, OsStr::from_bytes(parts.next()?)))
}

/// An argument that is not Unicode stays whole. It is then no flag, and is refused.
#[cfg(not(unix))]
fn split(argument: &OsStr) -> Option<(&OsStr, &OsStr)> {
    let (name, value) = argument.to_str()?.split_once('=')?;
    Some((name.as_ref(), value.as_ref()))
}

pub(super) fn is_no_long_flag(argument: &OsStr) -> bool {
    !argument.as_encoded_bytes().starts_with(b"--")
}

/// Whether the argument is neither a flag nor an override.
pub(super) fn is_plain(argument: &OsStr) -> bool {
    let bytes = argument.as_encoded_bytes();
    !matches!(bytes.first(), Some(b'-' | b'+' | b'~')) && !bytes.contains(&b'=')
}

/// Whether `key` is a field of the config, an alias, or another key with a known type.
pub(super) fn is_declared(key: &str, schema: &'static Schema) -> bool {
    let found = schema.at(&[Segment::Key(key.to_owned())]);
    !matches!(found, None | Some(Schema::Any))
}

#[cfg(feature = "run")]
pub(super) fn asks_for_help(arguments: &Numbered) -> bool {
    arguments.iter().any(|(_, it)| it == "--help" || it == "-h")
}
