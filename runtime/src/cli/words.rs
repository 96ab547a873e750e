//! What the ordinary flags and the flags of a sweep share: their form, and taking arguments apart.

use std::ffi::{OsStr, OsString};
use std::iter::Peekable;

use hyperconf_core::{Medium, Origin, Schema, Segment};

/// Arguments, each with its number on the command line.
pub(super) type Numbered = Vec<(usize, OsString)>;

/// The arguments that are still to be read.
pub(super) type Rest = Peekable<std::vec::IntoIter<(usize, OsString)>>;

/// How a flag is written, and what help says of it.
pub(super) struct Flag {
    pub short: Option<&'static str>,
    pub long: &'static str,
    /// What help calls its value. Empty if it takes none.
    pub value: &'static str,
    pub doc: &'static str,
}

pub(super) const fn flag(long: &'static str, value: &'static str, doc: &'static str) -> Flag {
    Flag {
        short: None,
        long,
        value,
        doc,
    }
}

impl Flag {
    pub const fn or(mut self, short: &'static str) -> Self {
        self.short = Some(short);
        self
    }

    pub fn is(&self, name: &str) -> bool {
        self.long == name || self.short == Some(name)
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
        let (name, attached) = match split(&whole) {
            Some((name, value)) => (name, Some(value.to_owned())),
            None => (&*whole, None),
        };
        let name = name.to_string_lossy().into_owned();
        Self {
            number,
            whole,
            name,
            attached,
        }
    }

    /// The value after the `=`, or else the next argument if it `fits`.
    pub fn value(&mut self, rest: &mut Rest, fits: fn(&OsStr) -> bool) -> Option<OsString> {
        match self.attached.take() {
            None => Some(rest.next_if(|(_, next)| fits(next))?.1),
            attached => attached,
        }
    }

    /// This argument's place, shown as `text`.
    pub fn origin(&self, text: &str) -> Origin {
        Origin::whole(Medium::Argument(self.number), text.to_owned())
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

/// Whether the config's type gives `key` a type, as for a field or an alias.
pub(super) fn is_declared(key: &str, schema: &'static Schema) -> bool {
    let found = schema.at(&[Segment::Key(key.to_owned())]);
    !matches!(found, None | Some(Schema::Any))
}
