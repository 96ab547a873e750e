//! The loader's side of Python files: their bases, and their helper variables.

use std::ffi::OsString;
use std::path::PathBuf;

use hyperconf_core::merge::Context;
use hyperconf_core::{
    Format, KeyPath, Origin, Problem, ProblemKind, Reader, Schema, Segment, suggest,
};
use hyperconf_python::{self as python, Host, Opened};

use super::paths::{base_path, check_chain};
use crate::files::{self, Parsed, Storage, Use};

/// What a Python file may reach.
#[derive(Clone, Default)]
pub(crate) struct Access {
    pub packages: Vec<(String, PathBuf)>,
    pub skips_bases: bool,
    pub skips_variables: bool,
}

struct LoaderHost<'a> {
    access: &'a Access,
    storage: &'a Storage,
    context: &'a Context,
}

pub(super) fn read(
    source: Origin,
    access: &Access,
    storage: &Storage,
    context: &Context,
    reader: &mut Reader<'_>,
) -> Result<Parsed, Problem> {
    let python::Script { value, helpers } = python::read(
        &source,
        &LoaderHost {
            access,
            storage,
            context,
        },
        reader,
    )?;
    Ok(Parsed {
        value,
        source,
        helpers: Some(helpers),
    })
}

impl LoaderHost<'_> {
    fn root(&self, package: &str) -> Result<PathBuf, Problem> {
        let packages = &self.access.packages;
        let Some((_, folder)) = packages.iter().rfind(|(name, _)| name == package) else {
            let message = format!("the folder of the package `{package}` is not known");
            let problem = Problem::new(ProblemKind::Reference, message);
            return Err(problem.with_help(format!(
                "give it with `Loader::package`, or to `hyperconf` as `--package {package}=FOLDER`"
            )));
        };
        // Where an installed OpenMMLab package keeps its configs.
        Ok(Some(folder.join(".mim/configs"))
            .filter(|it| self.storage.is_folder(it))
            .unwrap_or_else(|| folder.clone()))
    }
}

impl Host for LoaderHost<'_> {
    fn follows_bases(&self) -> bool {
        !self.access.skips_bases
    }

    fn open(
        &self,
        written: &str,
        named_by: &Origin,
        chain: &[Origin],
        reader: &mut Reader<'_>,
    ) -> Result<Opened, Problem> {
        let (path, package) = match written.split_once("::").filter(|it| !it.0.contains("://")) {
            Some((package, path)) => (self.root(package)?.join(path), Some(package.to_owned())),
            None => (base_path(written, named_by, self.context)?, None),
        };
        let above = Vec::from_iter(chain.iter().filter_map(Origin::file).map(PathBuf::from));
        check_chain(&above, &path, chain.len() - 1, self.context)?;
        self.storage.note(&path, Use::Base);
        let (source, format) = self.storage.open(&path, None)?;
        let data = (format != Some(Format::Python))
            .then(|| files::parse(source.clone(), format, reader))
            .transpose()?;
        Ok(Opened {
            source,
            data: data.map(|it| it.value),
            package,
        })
    }

    fn reads_variables(&self) -> bool {
        !self.access.skips_variables
    }

    fn variable(&self, name: &str) -> Option<OsString> {
        self.context.environment.get(name)
    }
}

/// Takes out the helper variables that `schema` has no place for, so that they are not unknown keys.
pub(super) fn without_helpers(
    mut file: Parsed,
    root: &'static Schema,
    package: &[String],
    context: &Context,
) -> Parsed {
    let Some(helpers) = file.helpers.as_ref().filter(|it| !it.is_empty()) else {
        return file;
    };
    let schema = root
        .at(&KeyPath::default().join(package).0)
        .unwrap_or(&Schema::Any);
    let mut unset = schema.keys();
    if unset.is_empty()
        || schema
            .core()
            .section()
            .is_some_and(|it| it.extra().is_some())
    {
        return file;
    }
    unset.retain(|key| schema.main_key(key) == *key && file.value.child(key).is_none());
    let Some(entries) = file.value.as_map_mut() else {
        return file;
    };
    entries.retain(&mut |key, _| {
        let name = key.as_str();
        let is_spare =
            helpers.contains(name) && schema.at(&[Segment::Key(name.to_owned())]).is_none();
        // `BATCH_SIZE` may be a helper of `batch_size`. But if that is not set, it is a likely typo.
        if is_spare && let Some(help) = suggest::did_you_mean(name, &unset) {
            let message = format!("`{name}` is no setting, and only serves to compute others");
            context.warn(
                Problem::new(ProblemKind::Ignored, message)
                    .at(&key.origin)
                    .with_help(help),
            );
        }
        !is_spare
    });
    file
}
