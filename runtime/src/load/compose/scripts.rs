//! The loader's side of Python files: their bases, and their helper variables.

use std::ffi::OsString;
use std::path::PathBuf;

use hyperconf_core::error::{Problem, ProblemKind, suggest};
use hyperconf_core::format::{Format, Reader};
use hyperconf_core::key::Segment;
use hyperconf_core::merge::Context;
use hyperconf_core::origin::Origin;
use hyperconf_core::schema::Schema;
use hyperconf_python::{self as python, Host, Opened};

use super::{Parsed, base_path, check_chain, files};

/// What a Python file may reach.
#[derive(Clone, Default)]
pub(crate) struct Access {
    pub packages: Vec<(String, PathBuf)>,
    pub skips_bases: bool,
    pub skips_variables: bool,
}

struct Machine<'a> {
    access: &'a Access,
    context: &'a Context,
}

pub(super) fn read(
    source: Origin,
    access: &Access,
    context: &Context,
    reader: &mut Reader<'_>,
) -> Result<Parsed, Problem> {
    let python::Script { value, helpers } =
        python::read(&source, &Machine { access, context }, reader)?;
    Ok(Parsed {
        value,
        source,
        helpers: Some(helpers),
    })
}

impl Machine<'_> {
    fn root(&self, package: &str) -> Result<PathBuf, Problem> {
        let Some((_, folder)) = self
            .access
            .packages
            .iter()
            .rfind(|(name, _)| name == package)
        else {
            let problem = Problem::new(
                ProblemKind::Reference,
                format!("the folder of the package `{package}` is not known"),
            );
            return Err(problem.with_help(format!(
                "give it with `Loader::package`, or to `hyperconf` as `--package {package}=FOLDER`"
            )));
        };
        // Where an installed OpenMMLab package keeps its configs.
        Ok(Some(folder.join(".mim/configs"))
            .filter(|it| it.is_dir())
            .unwrap_or_else(|| folder.clone()))
    }
}

impl Host for Machine<'_> {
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
        let (path, package) = match written.split_once("::") {
            Some((package, path)) => (self.root(package)?.join(path), Some(package.to_owned())),
            None => (base_path(written, named_by, self.context)?, None),
        };
        let above = Vec::from_iter(chain.iter().filter_map(Origin::file).map(PathBuf::from));
        check_chain(&above, &path, chain.len() - 1, self.context)?;
        let (source, format) = files::open(&path, None, reader.limits)?;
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
    mut document: Parsed,
    schema: &'static Schema,
    context: &Context,
) -> Parsed {
    let Some(helpers) = document.helpers.as_ref().filter(|it| !it.is_empty()) else {
        return document;
    };
    let keys = Vec::from_iter(schema.children().into_iter().map(|(key, _)| key));
    let keeps_all = keys.is_empty()
        || schema
            .core()
            .section()
            .is_some_and(|it| it.extra().is_some());
    if keeps_all {
        return document;
    }
    let is_spare = |name: &str| {
        helpers.contains(name) && schema.at(&[Segment::Key(name.to_owned())]).is_none()
    };
    let unset = Vec::from_iter(
        keys.iter()
            .copied()
            .filter(|key| document.value.child(key).is_none()),
    );
    let Some(entries) = document.value.as_map_mut() else {
        return document;
    };
    entries.retain(|key, _| {
        let name = key.as_str();
        // `BATCH_SIZE` may well be a helper of `batch_size`, but only if that is set.
        if let Some(help) = is_spare(name)
            .then(|| suggest::did_you_mean(name, unset.iter().copied()))
            .flatten()
        {
            let problem = Problem::new(
                ProblemKind::Ignored,
                format!("`{name}` is no setting, and only serves to compute others"),
            );
            context.warn(problem.at(&key.origin).with_help(help));
        }
        !is_spare(name)
    });
    document
}
