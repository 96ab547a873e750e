//! All the files that one load can reach: the disk, and the program's schemes.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hyperconf_core::format::encoding;
use hyperconf_core::merge::Environment;
use hyperconf_core::origin::{stored, url};
use hyperconf_core::{
    Format, FormatExt, Limits, Medium, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Reader,
    Value, sort,
};

use super::Files;
use super::parse::parse;

/// Makes a scheme's files for one load, which may come after its limits and variables are set.
pub(crate) type Mount = Arc<dyn Fn(&Limits, &Environment) -> Arc<dyn Files> + Send + Sync>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub path: PathBuf,
    pub is_folder: bool,
}

/// What a load did with a path.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    /// It read it, or looked whether it is there.
    Seen,
    /// It included it as a base or as a group's option.
    Base,
    Section,
}

type Memory<T> = Mutex<Vec<(PathBuf, T)>>;

pub(crate) struct Storage {
    schemes: Vec<(String, Arc<dyn Files>)>,
    /// The empty path, so that any path on the disk can be joined to it.
    disk: PathBuf,
    limits: Limits,
    // A scheme may be slow, so each of its files and folders is asked for once.
    // `None` is a file that does not exist.
    texts: Memory<Result<Option<Origin>, Problem>>,
    listings: Memory<Result<Vec<Entry>, Problem>>,
    /// The text to read for some files, whatever they hold now.
    pub copies: Vec<(PathBuf, String)>,
    /// Kept only for a check of many files.
    uses: Option<Memory<Use>>,
}

impl Storage {
    pub fn new(mounts: &[(String, Mount)], limits: Limits, environment: &Environment) -> Self {
        let mut schemes = Vec::new();
        for (name, mount) in mounts {
            schemes.push((name.clone(), mount(&limits, environment)));
        }
        Self {
            schemes,
            disk: PathBuf::new(),
            limits,
            texts: Mutex::default(),
            listings: Mutex::default(),
            copies: Vec::new(),
            uses: None,
        }
    }

    pub fn keeping_uses(mut self) -> Self {
        self.uses = Some(Mutex::default());
        self
    }

    pub fn note(&self, path: &Path, how: Use) {
        if let Some(uses) = &self.uses {
            lock(uses).push((path.to_owned(), how));
        }
    }

    pub fn uses(&self) -> Vec<(PathBuf, Use)> {
        self.uses
            .as_ref()
            .map(|it| lock(it).clone())
            .unwrap_or_default()
    }

    /// A file's text, and its format if that can be told.
    pub fn open(
        &self,
        path: &Path,
        format: Option<Format>,
    ) -> Result<(Origin, Option<Format>), Problem> {
        let (shown, is_url) = (url::shown(path), url::split(path).is_some());
        let format = match format.map_or_else(|| Format::of(&shown), Ok) {
            Err(problem) if is_url => return self.locate(path).and(Err(problem)),
            Err(problem) if path.is_file() => return Err(problem),
            // A pipe, such as the shell's `<(...)`, has no extension to go by.
            format => format.ok(),
        };
        match self.text(path) {
            Ok(Some(text)) => Ok((text, format)),
            Ok(None) => Err(encoding::unreadable(
                &Medium::File(shown),
                ErrorKind::NotFound.into(),
            )),
            Err(_) if !is_url && path.is_dir() => Err(Problem::new(
                ProblemKind::Io,
                format!("`{}` is a folder, not a file", path.display()),
            )),
            Err(problem) => Err(problem),
        }
    }

    fn text(&self, path: &Path) -> Result<Option<Origin>, Problem> {
        self.remembered(&self.texts, path, &|| {
            let (files, inner) = self.locate(path)?;
            let medium = Medium::File(url::shown(&without_dots(path)?));
            if let Some(text) = self.copy_of(path) {
                return encoding::adopt(text, medium, &self.limits).map(Some);
            }
            match files.open(&inner) {
                Ok(mut file) => encoding::read(&mut file, medium, &self.limits).map(Some),
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                    Err(encoding::too_large(&medium, &self.limits))
                }
                Err(error) => Err(encoding::unreadable(&medium, error)),
            }
        })
    }

    fn copy_of(&self, path: &Path) -> Option<&str> {
        Some(&self.copies.iter().find(|it| it.0 == path)?.1)
    }

    /// What is in `folder`, sorted.
    pub fn list(&self, folder: &Path) -> Result<Vec<Entry>, Problem> {
        self.remembered(&self.listings, folder, &|| {
            let (files, inner) = self.locate(folder)?;
            let failed = |error| Problem::io("read the folder", &url::shown(folder), error);
            let mut entries = Vec::new();
            for name in files.list(&inner).map_err(failed)? {
                let is_folder = name.as_encoded_bytes().ends_with(b"/");
                if let Some(name) = Path::new(&name).file_name() {
                    entries.push(Entry {
                        path: folder.join(name),
                        is_folder,
                    });
                }
            }
            sort::by(&mut entries, &Ord::cmp);
            Ok(entries)
        })
    }

    /// As [`list`](Self::list), but a folder that does not exist is empty.
    pub fn contents(&self, folder: &Path) -> Result<Vec<Entry>, Problem> {
        self.list(folder)
            .or_else(|problem| match problem.io_kind() {
                Some(ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Vec::new()),
                _ => Err(problem),
            })
    }

    fn remembered<T: Clone>(&self, memory: &Memory<T>, path: &Path, fetch: &dyn Fn() -> T) -> T {
        if url::split(path).is_none() {
            self.note(path, Use::Seen);
            return fetch();
        }
        let mut memory = lock(memory);
        if let Some((_, known)) = memory.iter().find(|(known, _)| known == path) {
            return known.clone();
        }
        let fetched = fetch();
        memory.push((path.to_owned(), fetched.clone()));
        fetched
    }

    /// The files that serve `path`, and its path among them.
    fn locate(&self, path: &Path) -> Result<(&dyn Files, PathBuf), Problem> {
        let plain = without_dots(path)?;
        let Some((scheme, inner)) = url::split(&plain) else {
            return Ok((&self.disk, plain));
        };
        let served = self
            .schemes
            .iter()
            .rfind(|(name, _)| name.eq_ignore_ascii_case(scheme));
        let (_, files) = served.ok_or_else(|| {
            let message = format!("`{}` is a URL, and this program does not read `{scheme}://`", url::shown(path).display());
            let help = "it can add a scheme with `Loader::scheme`, or `gs://`, `s3://` and `https://` with `Loader::remote` and the feature `remote`";
            Problem::unsupported(message).with_help(help).for_launch()
        })?;
        Ok((&**files, inner.into()))
    }

    /// Whether `path` is a file. `None` if a scheme fails to tell; opening it then gives the reason.
    pub fn is_file(&self, path: &Path) -> Option<bool> {
        if url::split(path).is_none() {
            self.note(path, Use::Seen);
            return Some(path.is_file() || self.copy_of(path).is_some());
        }
        match self.list(url::parent(path)) {
            Ok(entries) => Some(entries.iter().any(|it| it.path == path && !it.is_folder)),
            Err(_) => self.text(path).ok().map(|it| it.is_some()),
        }
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        match url::split(path) {
            Some(_) => self.list(path).is_ok_and(|it| !it.is_empty()),
            None => path.is_dir(),
        }
    }

    /// Also true if a scheme fails to tell.
    pub fn may_be_folder(&self, path: &Path) -> bool {
        self.is_folder(path) || (self.locate(path).is_ok() && self.contents(path).is_err())
    }

    /// Whether there is certainly nothing at `path`, not even a broken link.
    pub fn is_missing(&self, path: &Path) -> bool {
        self.note(path, Use::Seen);
        match url::split(path) {
            Some(_) => matches!(self.text(path), Ok(None)),
            None if self.copy_of(path).is_some() => false,
            None => path
                .symlink_metadata()
                .is_err_and(|it| it.kind() == ErrorKind::NotFound),
        }
    }

    /// Whether `source` is the config of a run's snapshot or of a sweep's point, or a copy of one.
    /// With `follows_links`, it asks the disk even about a file of another name.
    pub fn is_stored(&self, source: &Origin, follows_links: bool) -> bool {
        let text = source.document().map_or("", |document| &document.text);
        stored::version(text).is_some()
            || source.file().is_some_and(|file| match url::split(file) {
                Some(_) => stored::is_in_place(file, &|name| {
                    self.is_file(&url::parent(file).join(name)) == Some(true)
                }),
                None => (follows_links || file.ends_with(stored::CONFIG)) && source.is_stored(),
            })
    }

    /// What one file holds without its bases, or an empty map if it cannot be read.
    pub fn peek(&self, file: &Path) -> Value {
        let mut reader = Reader::new(&self.limits, true);
        // Reading a pipe would use it up.
        let opened = self
            .can_peek(file)
            .then(|| self.open(file, None).ok())
            .flatten();
        let parsed = opened.and_then(|(source, format)| parse(source, format, &mut reader).ok());
        parsed.map(|it| it.value).unwrap_or_default()
    }

    /// Whether `file` can be read twice, as a pipe cannot.
    pub fn can_peek(&self, file: &Path) -> bool {
        url::split(file).is_some() || file.is_file()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The one name of a file, by which two paths can be compared.
pub(crate) fn real(path: &Path) -> PathBuf {
    match url::split(path) {
        Some(_) => without_dots(path).ok(),
        None => path.canonicalize().ok(),
    }
    .unwrap_or_else(|| path.to_owned())
}

/// A URL with its `.` and `..` applied. A path on the disk stays as it is, since it may have links.
fn without_dots(path: &Path) -> Result<PathBuf, Problem> {
    let Some((scheme, rest)) = url::split(path) else {
        return Ok(path.to_owned());
    };
    let [_, query] = url::credentials(path.to_str().unwrap_or_default());
    let (rest, query) = rest.split_at(rest.len() - query.len());
    let mut parts = Vec::new();
    for part in rest.split(std::path::is_separator) {
        match part {
            "" | "." => {}
            ".." if parts.pop().is_some() => {}
            ".." => {
                let message = format!(
                    "`{}` leads out of what `{scheme}://` serves",
                    url::shown(path).display()
                );
                return Err(Problem::new(ProblemKind::Io, message));
            }
            name => parts.push(name),
        }
    }
    Ok(format!("{scheme}://{}{query}", parts.join("/")).into())
}
