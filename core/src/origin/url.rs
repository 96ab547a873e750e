//! Config paths that are URLs, such as `gs://bucket/train.yaml`.

use std::ops::Range;
use std::path::{Path, PathBuf};

const SEPARATOR: &str = "://";

/// The scheme of `path` and the rest of it, if it is a URL.
pub fn split(path: &Path) -> Option<(&str, &str)> {
    split_text(path.to_str()?)
}

fn split_text(text: &str) -> Option<(&str, &str)> {
    // Most paths have no colon, and looking for one character is far quicker.
    text.find(':').and_then(|_| text.split_once(SEPARATOR))
}

/// The folder that holds `path`. `Path::parent` would cut `app://a.yaml` down to `app:`.
pub fn parent(path: &Path) -> &Path {
    match path.to_str().filter(|text| split_text(text).is_some()) {
        Some(url) => Path::new(url.trim_end_matches(|c| !std::path::is_separator(c))),
        None => path.parent().unwrap_or(Path::new("")),
    }
}

/// Where `written` leads from `folder`.
pub fn join(folder: &Path, written: &Path) -> PathBuf {
    match split(written) {
        Some(_) => written.to_owned(),
        None => folder.join(written),
    }
}

/// The parts of a URL in `text` that may be credentials: `user:password@`, and `?query`.
pub fn credentials(text: &str) -> [Range<usize>; 2] {
    let Some((before, rest)) = split_text(text) else {
        return Default::default();
    };
    let start = text.len() - rest.len();
    // In the name of an object or of an embedded file, `@` and `?` are ordinary characters.
    let is_web = before.ends_with("https") || before.ends_with("http");
    let query = rest.find('?').filter(|_| is_web).unwrap_or(rest.len());
    let host = rest[..query].split('/').next().unwrap_or_default();
    let login = match host.rfind('@') {
        Some(at) if is_web || host[..at].contains(':') => at + 1,
        _ => 0,
    };
    [start..start + login, start + query..text.len()]
}

/// `text` without the credentials of a URL in it.
pub fn redact(text: &str) -> String {
    let [login, query] = credentials(text);
    match login.is_empty() && query.is_empty() {
        true => text.to_owned(),
        false => [&text[..login.start], &text[login.end..query.start]].concat(),
    }
}

/// `path` as it is named in origins and messages.
pub fn shown(path: &Path) -> PathBuf {
    path.to_str()
        .map_or_else(|| path.to_owned(), |text| redact(text).into())
}
