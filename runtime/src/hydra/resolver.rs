//! `${hydra:...}`, which reads Hydra's settings and what it knows of the job.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hyperconf_core::merge::{Call, Change, Failure, Layer, LayerKind, Resolver};
use hyperconf_core::origin::credential;
use hyperconf_core::value::python;
use hyperconf_core::{
    KeyPath, Origin, OriginExt, Problem, ProblemExt, Schema, Value, ValueExt, sort,
};

use super::HYDRA;
use super::settings::{self, Settings};
use crate::arguments::Assignment;

const DEFAULT_RUN_DIR: &str = "outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}";
const KEYS: &str = "those that a file sets under `hydra` are, and `run.dir`, `job.name`, `job.config_name`, \
    `job.num`, `job.override_dirname`, `runtime.cwd`, `runtime.output_dir` and `runtime.choices.GROUP`";

/// What Hydra would know of one load.
pub(crate) struct Job {
    pub settings: Settings,
    /// The first file that the user named.
    pub primary: Option<PathBuf>,
    /// The folder of a sweep's point, whose name is its number.
    pub point: Option<PathBuf>,
    /// The key and the text of each argument that is not Hydra's own, and holds no secret.
    pub overrides: Vec<(String, String)>,
    /// Each group of the defaults lists, with its option.
    pub choices: Vec<(String, Value)>,
}

impl Job {
    pub fn into_resolver(self) -> (String, Resolver) {
        let resolver: Resolver = Arc::new(move |call| match call.arguments {
            [key] => self.resolve(&python::str(key.view()), call),
            _ => Err(Some(call.misused("${hydra:runtime.cwd}"))),
        });
        (HYDRA.to_owned(), resolver)
    }

    fn resolve(&self, key: &str, call: &mut Call<'_, '_>) -> Result<Value, Failure> {
        let stem = |path: &Path| Value::from_path(path.file_stem().unwrap_or_default().as_ref());
        let absolute = |path: &str| match std::path::absolute(path) {
            Ok(path) => Ok(Value::from_path(&path)),
            Err(error) => Err(Problem::io(
                "resolve",
                format!("${{hydra:{key}}}").as_ref(),
                error,
            )),
        };
        let found = match (key, self.setting(key), &self.point) {
            ("run.dir", _, Some(folder)) => Some(Value::from_path(folder)),
            ("run.dir", ..) => Some(self.run_dir(call)?),
            ("runtime.cwd", ..) => Some(absolute(".")?),
            ("runtime.output_dir", ..) => Some(absolute(&python::str(
                self.resolve("run.dir", call)?.view(),
            ))?),
            (_, Some(change), _) if change.value().spelling().is_some() => {
                Some(call.resolve(&format!("{HYDRA}.{key}"), change)?)
            }
            ("runtime.choices", ..) => Some(self.choices.iter().cloned().collect()),
            ("job.name", ..) => std::env::args_os().next().map(|it| stem(it.as_ref())),
            ("job.config_name", ..) => self.primary.as_deref().map(stem),
            ("job.override_dirname", ..) => Some(self.override_dirname().into()),
            // A sweep is checked before its points have their numbers.
            ("job.num" | "job.id", _, point) if self.settings.is_sweep => {
                let number = point.as_deref().map_or(0.into(), stem);
                Some(Value::plain(python::str(number.view()), Origin::CODE))
            }
            _ => {
                let group = key.strip_prefix("runtime.choices.");
                self.choices
                    .iter()
                    .find(|it| Some(&*it.0) == group)
                    .map(|it| it.1.clone())
            }
        };
        let unknown = || Problem::unsupported(format!("`${{hydra:{key}}}` is not supported"));
        found.ok_or_else(|| {
            Some(match key {
                "job.num" | "job.id" => unknown().with_help("it has a value only in a sweep"),
                _ => unknown().with_help(KEYS),
            })
        })
    }

    fn setting(&self, key: &str) -> Option<&Change> {
        Some(&self.settings.values.iter().rfind(|it| it.0 == key)?.1)
    }

    fn run_dir(&self, call: &mut Call<'_, '_>) -> Result<Value, Failure> {
        let default = Value::text(DEFAULT_RUN_DIR, Origin::DEFAULT);
        let default = Change::set(default, Layer::new(0, LayerKind::File));
        let folder = call.resolve("hydra.run.dir", self.setting("run.dir").unwrap_or(&default))?;
        if folder.spelling().is_none() || folder.is_null() {
            return Err(Some(
                Problem::invalid("`hydra.run.dir` must be a path").at(&folder.origin),
            ));
        }
        Ok(folder)
    }

    /// The arguments, sorted and joined as `hydra.job.config.override_dirname` says.
    fn override_dirname(&self) -> String {
        let option = |name| {
            Some(
                self.setting(&format!("job.config.override_dirname.{name}"))?
                    .value(),
            )
        };
        let separator = |name, default| option(name).and_then(Value::spelling).unwrap_or(default);
        let excluded = option("exclude_keys").map_or(&[][..], Value::items);
        let mut texts = Vec::new();
        for (key, text) in &self.overrides {
            if excluded.iter().all(|it| it.spelling() != Some(key)) {
                texts.push(text.as_str());
            }
        }
        sort::by(&mut texts, &Ord::cmp);
        texts
            .join(separator("item_sep", ","))
            .replace('=', separator("kv_sep", "="))
    }
}

/// The [`Job::overrides`] for these arguments. A secret must not end up in the name of a folder.
pub(crate) fn overrides(
    arguments: &[Assignment],
    schema: &'static Schema,
) -> Vec<(String, String)> {
    let secret_keys = if arguments.is_empty() {
        Vec::new()
    } else {
        schema.secret_keys()
    };
    let mut overrides = Vec::new();
    for argument in arguments {
        let (key, text) = (argument.key.text(), argument.text());
        let plain = text.replace('-', "_");
        if settings::part(key).is_none()
            && !hides_secrets(schema, argument)
            && !credential::is_in(&text)
            && !secret_keys
                .iter()
                .any(|it| plain.contains(&it.replace('-', "_")))
        {
            overrides.push((key.to_owned(), text));
        }
    }
    overrides
}

/// Whether an argument gives text to a serde type that cannot be seen into.
fn hides_secrets(schema: &'static Schema, argument: &Assignment) -> bool {
    let keys = KeyPath(argument.path.clone()).keys();
    let is_closed = |depth: usize| {
        let fields = schema
            .at(&argument.path[..depth])
            .map(|parent| parent.fields_called(&keys[depth]));
        fields
            .unwrap_or_default()
            .iter()
            .any(|field| field.serde_shape().may_hide_secrets)
    };
    argument.value.as_str().is_some() && (0..keys.len()).any(is_closed)
}
