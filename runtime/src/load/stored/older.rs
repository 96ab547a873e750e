//! Version 1 of the stored config, which has no comments. The record beside it may have its checksum,
//! and for each reference the key or the resolver that it read, but not its text.

use std::path::PathBuf;

use hyperconf_core::merge::{self, Piece, Read};
use hyperconf_core::origin::stored::{POINT_RECORD, SNAPSHOT_RECORD};
use hyperconf_core::origin::url;
use hyperconf_core::{Origin, OriginExt, Value, ValueExt, key};

use super::reference::{Part, Reference, parse_read};
use crate::digest::sha256;
use crate::files::{Storage, real};
use crate::hydra::HYDRA;

const FOLDER: &str = "hydra:runtime.output_dir";

/// The record beside the file at `origin`, or an empty map.
fn record(origin: &Origin, storage: &Storage) -> Value {
    let Some(file) = origin
        .file()
        .filter(|_| storage.is_stored(origin, false))
        .map(real)
    else {
        return Value::default();
    };
    let mut record = storage.peek(&url::parent(&file).join(SNAPSHOT_RECORD));
    if record.pairs().is_empty() {
        record = storage.peek(&url::parent(&file).join(POINT_RECORD));
    }
    record
}

pub(super) fn has_changed(source: &Origin, storage: &Storage) -> bool {
    let differs = |stored: &str| stored != sha256(&source.text().replace("\r\n", "\n"));
    record(source, storage)["sha256"]
        .as_str()
        .is_some_and(differs)
}

/// The folder of the run, and the references of its stored `config`.
pub(super) fn references(config: &Value, storage: &Storage) -> (Option<PathBuf>, Vec<Reference>) {
    let record = record(&config.origin, storage);
    let folder = record["run_dir"].as_str();
    let mut references = Vec::new();
    for link in record["references"].items() {
        let key = link[0].as_str().and_then(key::parse);
        let Some((key, read)) = key.zip(link[1].as_str().and_then(parse_read)) else {
            continue;
        };
        let text = config.follow(&key).ok().and_then(Value::as_str);
        let relocated = text
            .zip(folder)
            .and_then(|(text, folder)| relocating(&key, text, folder));
        // A path in the folder has followed it, whichever key it was made from.
        let is_covered = |source: &[String]| {
            let source = config.follow(source).ok().and_then(Value::as_str);
            relocated.is_some()
                && source
                    .zip(folder)
                    .is_some_and(|(text, folder)| text.contains(folder))
        };
        let can_be_stale = match &read {
            Read::Key(source) => !is_covered(source),
            Read::Call(name, _) => name == "now",
        };
        if can_be_stale {
            let parts = vec![Part {
                value: None,
                reads: vec![read],
            }];
            references.push(Reference {
                key,
                text: None,
                parts,
                digests: None,
            });
        }
        references.extend(relocated);
    }
    (folder.map(PathBuf::from), references)
}

/// A reference that gives the `written` text with the run's folder in the place of `folder`.
fn relocating(key: &[String], written: &str, folder: &str) -> Option<Reference> {
    let plain = merge::pieces(written)?;
    let mut text = String::new();
    for piece in &plain {
        let Piece::Text(piece) = piece else {
            return None;
        };
        text += piece;
    }
    let (mut pieces, mut parts) = (Vec::new(), Vec::new());
    for (position, between) in text.split(folder).enumerate() {
        if position > 0 {
            let reads = vec![Read::Call(
                HYDRA.to_owned(),
                "runtime.output_dir".to_owned(),
            )];
            let value = Some(merge::escape(folder).unwrap_or(folder.to_owned()));
            parts.push(Part { value, reads });
            pieces.push(Piece::Reference(FOLDER));
        }
        pieces.push(Piece::Text(between.to_owned()));
    }
    (!parts.is_empty()).then(|| Reference {
        key: key.to_vec(),
        text: Some(merge::join(&pieces)),
        parts,
        digests: None,
    })
}
