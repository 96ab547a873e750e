//! Saving over a file that holds a real secret, which would leave only its mask.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use hyperconf_core::format::encoding;
use hyperconf_core::origin::MASK;
use hyperconf_core::value::UNSET;
use hyperconf_core::{
    Error, ErrorExt, Format, FormatExt, Limits, Medium, OriginExt, Problem, ProblemExt,
    ProblemKind, Reader, Result, Schema, Trail, Value, ValueExt, merge,
};

use crate::atomic_write::write_atomically;
use crate::files;

/// Writes the `text` of `config`, unless the file has a secret that would be lost.
pub(crate) fn write_config(
    schema: &'static Schema,
    config: &Value,
    path: &Path,
    text: &str,
) -> Result<()> {
    // A pipe cannot be read back.
    if path.is_file() {
        refuse_losing_secrets(schema, config, path, &|| Ok(Box::new(File::open(path)?)))?;
    }
    write_atomically(path, text)
}

/// `open` gives what is at `path` now.
pub(crate) fn refuse_losing_secrets<'a>(
    schema: &'static Schema,
    config: &Value,
    path: &Path,
    open: &dyn Fn() -> io::Result<Box<dyn Read + 'a>>,
) -> Result<()> {
    if !schema.holds_secret() && !config.any(&Value::is_secret) {
        return Ok(());
    }
    let (limits, medium) = (Limits::default(), Medium::File(path.to_owned()));
    let source = match open() {
        Ok(mut file) => encoding::read(&mut file, medium, &limits),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        Err(error) => return Err(Problem::io("look for secrets in", path, error).into()),
    };
    let refusal = |what: String| {
        Problem::new(ProblemKind::Unwritable, format!("`{}` is not replaced, since {what}", path.display()))
            .with_help("a secret is saved only as a mask; save to another file, or move the secret to a variable")
    };
    let parsed = source.clone().and_then(|source| {
        files::parse(
            source,
            Format::of(path).ok(),
            &mut Reader::new(&limits, true),
        )
    });
    let Ok(written) = parsed.map(|file| file.value) else {
        let mentions = |key: &&str| {
            source
                .as_ref()
                .map_or(true, |source| source.text().contains(key))
        };
        return match schema.secret_keys().into_iter().find(mentions) {
            Some(key) => Err(refusal(format!(
                "it cannot be read, and may hold the secret `{key}`"
            ))
            .into()),
            None => Ok(()),
        };
    };
    // The merge finds secrets under aliases and old keys, and the config those in serde types.
    let mut secrets = Vec::new();
    merge::defaults_under(schema, written.clone()).walk(&Trail::ROOT, &mut |part, at| {
        secrets.extend(
            part.is_secret()
                .then(|| (at.path(), part.revealed().clone())),
        );
    });
    config.walk(&Trail::ROOT, &mut |part, at| {
        if part.is_secret() && secrets.iter().all(|(known, _)| *known != at.path()) {
            secrets.extend(
                written
                    .follow(&at.path().keys())
                    .ok()
                    .map(|found| (at.path(), found.clone())),
            );
        }
    });
    let is_real = |part: &Value| {
        let is_placeholder = |text: &str| {
            ["", MASK, UNSET].contains(&text) || (text.starts_with("${") && text.ends_with('}'))
        };
        part.origin.is_written()
            && !part.is_null()
            && part.spelling().is_some_and(|text| !is_placeholder(text))
    };
    let mut problems = Vec::new();
    for (key, secret) in secrets
        .into_iter()
        .filter(|(_, secret)| secret.any(&is_real))
    {
        problems.push(
            refusal(format!(
                "the secret `{key}` at {} would be lost",
                secret.origin
            ))
            .for_key(key),
        );
    }
    Error::check(problems)
}
