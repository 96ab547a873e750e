//! Paths: as written, with `~` expanded, or resolved against their file.

use std::ffi::OsString;
use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use super::{Input, Setting};
use crate::format::escape;
use crate::merge::{Environment, expand};
use crate::schema::TextType;
use crate::{InputExt, Node, Origin, OriginExt, ProblemExt, Result, Schema, Value, ValueExt};

#[diagnostic::do_not_recommend]
impl Setting for PathBuf {
    const SCHEMA: &'static Schema = &Schema::Text(TextType::Path);

    fn decode(input: Input<'_>) -> Result<Self> {
        match &input.value.node {
            Node::RawPath(path) => Ok(path.clone()),
            Node::Text(text)
                if text.contains(char::is_control) && is_misread(&input.value.origin) =>
            {
                Err(escape::misread_path(&input.value.origin)
                    .for_key(input.trail.path())
                    .into())
            }
            _ => input.text("a path").map(Self::from),
        }
    }

    fn encode(&self) -> Value {
        Value::from_path(self)
    }

    fn stand_in() -> Option<Self> {
        Some(Self::new())
    }
}

/// In a path's field, even `"data\train"` is plainly a path.
#[diagnostic::do_not_recommend]
impl Setting for OsString {
    const SCHEMA: &'static Schema = PathBuf::SCHEMA;

    fn decode(input: Input<'_>) -> Result<Self> {
        PathBuf::decode(input).map(Self::from)
    }

    fn encode(&self) -> Value {
        Value::from_path(self.as_ref())
    }
}

fn is_misread(origin: &Origin) -> bool {
    let written = origin.text().trim_matches(['"', '\'']);
    escape::has_letter_escape(written) && !origin.is_stored()
}

macro_rules! path_type {
    ($(#[$doc:meta])* $name:ident, $kind:expr) => {
        $(#[$doc])*
        #[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(PathBuf);

        impl $name {
            /// Treats `path` as an argument would be. If the home folder or the
            /// working directory is not known, it stays as it is.
            pub fn new(path: impl AsRef<Path>) -> Self {
                let path = path.as_ref();
                Self(expand($kind, path, None, &Environment::Process).unwrap_or_else(|_| path.to_owned()))
            }
        }

        impl From<&str> for $name {
            fn from(path: &str) -> Self {
                Self::new(path)
            }
        }

        impl From<$name> for PathBuf {
            fn from(path: $name) -> Self {
                path.0
            }
        }

        impl Deref for $name {
            type Target = Path;

            fn deref(&self) -> &Path {
                &self.0
            }
        }

        impl AsRef<Path> for $name {
            fn as_ref(&self) -> &Path {
                &self.0
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Setting for $name {
            // The merge expands the path, since it knows which file set it.
            const SCHEMA: &'static Schema = &Schema::Text($kind);

            fn decode(input: Input<'_>) -> Result<Self> {
                PathBuf::decode(input).map(Self)
            }

            fn encode(&self) -> Value {
                self.0.encode()
            }

            fn stand_in() -> Option<Self> {
                Some(Self(PathBuf::new()))
            }
        }
    };
}

path_type! {
    /// A path whose leading `~` is the home folder. A relative path stays relative.
    ///
    /// ```
    /// use hyperconf::{Config, ExpandedPath};
    ///
    /// #[derive(Config)]
    /// struct Data {
    ///     root: ExpandedPath,
    /// }
    ///
    /// let loader = Data::loader().environment([("HOME", "/home/me")]);
    /// assert!(loader.args(["root=~/coco"]).load()?.root.starts_with("/home/me/coco"));
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// A load fails if the home folder is not known, or if the path starts with `~user`.
    ExpandedPath, TextType::Expanded
}

path_type! {
    /// An absolute path. `~` is the home folder, and a relative path starts at the
    /// folder of the file that set it, or at the working directory if no file did.
    ///
    /// ```
    /// use hyperconf::{Config, ResolvedPath};
    ///
    /// #[derive(Config)]
    /// struct Data {
    ///     root: ResolvedPath,
    /// }
    ///
    /// let data = Data::from_args(["root=coco"])?;
    /// assert_eq!(*data.root, *std::env::current_dir()?.join("coco"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// A load fails in the same cases as for an [`ExpandedPath`], and also if the path is empty or a URL.
    ResolvedPath, TextType::Resolved
}
