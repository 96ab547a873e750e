//! The loader's side of Python files: their bases, and their helper variables.

use std::path::PathBuf;

use hyperconf_core::merge::{Context, Environment};
use hyperconf_core::{
    Format, KeyPath, Origin, Problem, ProblemExt, ProblemKind, Reader, Schema, Segment, Value,
    ValueExt, suggest,
};
use hyperconf_python::{self as python, Base, Host, Opened};

use super::paths::{base_path, check_chain};
use crate::files::{self, Parsed, Script, Storage, Use};

/// What a Python file may reach.
#[derive(Clone, Default)]
pub(crate) struct Access {
    pub packages: Vec<(String, PathBuf)>,
    pub writes_full_paths: bool,
    pub skips_bases: bool,
    pub skips_variables: bool,
}

struct LoaderHost<'a> {
    access: &'a Access,
    storage: &'a Storage,
    context: &'a Context,
    environment: Environment,
}

pub(super) fn read(
    source: Origin,
    access: &Access,
    storage: &Storage,
    context: &Context,
    reader: &mut Reader<'_>,
) -> Result<Parsed, Problem> {
    let mut host = LoaderHost {
        access,
        storage,
        context,
        environment: context.environment.clone(),
    };
    let python::Script {
        value,
        helpers,
        derivations,
        left_out,
    } = python::read(&source, &host, reader)?;
    if let Some((decoys, pairs)) = context.environment.with_decoys() {
        host.environment = decoys;
        let again = python::read(&source, &host, &mut Reader::new(reader.limits, true));
        again
            .iter()
            .try_for_each(|again| refuse_changed_credential(&value, &again.value, &pairs))?;
    }
    Ok(Parsed {
        value,
        source,
        script: Some(
            Script {
                helpers,
                derivations,
                left_out,
            }
            .into(),
        ),
    })
}

/// A credential is masked by its text, which the file may have changed past finding. Such a value is not
/// the same `again`, with a decoy in the place of each credential.
fn refuse_changed_credential(
    value: &Value,
    again: &Value,
    decoys: &[(String, String)],
) -> Result<(), Problem> {
    let with_decoys = |text: &str| {
        decoys
            .iter()
            .fold(text.to_owned(), |text, (credential, decoy)| {
                text.replace(credential, decoy)
            })
    };
    let is_derived = value
        .as_str()
        .zip(again.as_str())
        .is_some_and(|(text, again)| text != again && with_decoys(text) != again);
    let pairs = || value.pairs().iter().zip(again.pairs());
    if is_derived || pairs().any(|(own, other)| own.0.as_str() != other.0.as_str()) {
        let problem =
            Problem::unsupported("this is made from a credential, so it cannot be masked")
                .at(&value.origin);
        return Err(problem.with_help(
            "use the credential whole and as a value, or put this part into a variable of its own",
        ));
    }
    let mut parts = value
        .items()
        .iter()
        .zip(again.items())
        .chain(pairs().map(|(own, other)| (&own.1, &other.1)));
    parts.try_for_each(|(part, again)| refuse_changed_credential(part, again, decoys))
}

impl LoaderHost<'_> {
    fn package(&self, package: &str) -> Result<&PathBuf, Problem> {
        let packages = &self.access.packages;
        let Some((_, folder)) = packages.iter().rfind(|(name, _)| name == package) else {
            let message = format!("the folder of the package `{package}` is not known");
            let problem = Problem::new(ProblemKind::Reference, message);
            return Err(problem.with_help(format!(
                "give it with `Loader::package`, or to `hyperconf` as `--package {package}=FOLDER`"
            )));
        };
        Ok(folder)
    }

    /// The folder of `package::path`.
    fn root(&self, package: &str) -> Result<PathBuf, Problem> {
        let folder = self.package(package)?;
        // Where an installed OpenMMLab package keeps its configs.
        Ok(Some(folder.join(".mim/configs"))
            .filter(|it| self.storage.is_folder(it))
            .unwrap_or_else(|| folder.clone()))
    }

    fn file_of(&self, module: &str, named_by: &Origin) -> Result<PathBuf, Problem> {
        let name = module.trim_start_matches('.');
        let file = |name: &str| name.replace('.', "/") + ".py";
        match (module.len() - name.len(), name.split_once('.')) {
            (0, Some((package, name))) => Ok(self.package(package)?.join(file(name))),
            (dots @ 1.., _) if !name.is_empty() => base_path(
                &("../".repeat(dots - 1) + &file(name)),
                named_by,
                self.context,
            ),
            _ => Err(Problem::invalid(format!(
                "`{module}` is a package, and no config file in one"
            ))),
        }
    }
}

impl Host for LoaderHost<'_> {
    fn follows_bases(&self) -> bool {
        !self.access.skips_bases
    }

    fn open(
        &self,
        base: Base<'_>,
        named_by: &Origin,
        chain: &[Origin],
        reader: &mut Reader<'_>,
    ) -> Result<Opened, Problem> {
        let (path, package) = match base {
            Base::Module(name) => (self.file_of(name, named_by)?, None),
            Base::Path(written) => {
                match written.split_once("::").filter(|it| !it.0.contains("://")) {
                    Some((package, path)) => {
                        (self.root(package)?.join(path), Some(package.to_owned()))
                    }
                    None => (base_path(written, named_by, self.context)?, None),
                }
            }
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

    fn writes_full_paths(&self) -> bool {
        self.access.writes_full_paths
    }

    fn environment(&self) -> Option<Environment> {
        (!self.access.skips_variables).then(|| self.environment.clone())
    }
}

/// Takes out the helper variables that `schema` has no place for, so that they are not unknown keys.
pub(super) fn without_helpers(
    mut file: Parsed,
    root: &'static Schema,
    package: &[String],
    problems: &mut Vec<Problem>,
) -> Parsed {
    let Some(helpers) = file
        .script
        .as_ref()
        .map(|script| &script.helpers)
        .filter(|helpers| !helpers.is_empty())
    else {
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
        if is_spare && let Some(meant) = suggest::slip_of(name, &unset) {
            let message = format!("`{name}` is no setting, and only serves to compute others");
            let problem = Problem::new(ProblemKind::UnknownKey, message).at(&key.origin);
            problems.push(
                problem
                    .note(format!("if that is meant, set `{meant}` too"))
                    .with_help(format!("did you mean `{meant}`?")),
            );
        }
        !is_spare
    });
    file
}
