//! A folder inside the binary.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use super::Files;

/// What [`embedded!`](crate::embedded) makes: each file's path and bytes, sorted by path.
#[derive(Clone, Copy)]
pub struct Embedded(pub &'static [(&'static str, &'static [u8])]);

impl Files for Embedded {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let file = self.0.iter().find(|(name, _)| Path::new(name) == path);
        Ok(Box::new(file.ok_or(ErrorKind::NotFound)?.1))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let mut names = Vec::new();
        for (path, _) in self.0 {
            if let Ok(Some(below)) = Path::new(path).strip_prefix(folder).map(Path::to_str) {
                names.extend(below.split_inclusive('/').next().map(OsString::from));
            }
        }
        names.dedup();
        if names.is_empty() {
            return Err(ErrorKind::NotFound.into());
        }
        Ok(names)
    }
}
