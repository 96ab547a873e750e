//! `${name:arguments}`: the built-in resolvers, and the program's own.

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use super::evaluate::Found;
use super::{Failure, Site};
use crate::clock;
use crate::error::{Problem, ProblemKind, suggest};
use crate::key::Trail;
use crate::merge::{Change, History, Layer, LayerKind, Merger};
use crate::origin::Origin;
use crate::schema::{Schema, TextType};
use crate::value::{Node, Value, python};

pub type Resolver = Arc<dyn Fn(&[Value]) -> Result<Value, String> + Send + Sync>;

const BUILT_IN: [(&str, &str); 5] = [
    ("env", "${env:NAME} or ${env:NAME,fallback}"),
    ("oc.env", "${oc.env:NAME} or ${oc.env:NAME,fallback}"),
    ("oc.select", "${oc.select:key} or ${oc.select:key,fallback}"),
    ("now", "${now:%Y-%m-%d}"),
    ("hydra", "${hydra:runtime.cwd}"),
];

/// Hydra's own default.
const RUN_DIR: &str = "outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}";

/// An argument as it was written, or else as Python would spell it.
fn text(argument: &Value) -> String {
    argument
        .spelling()
        .map_or_else(|| python::str(argument.view()), str::to_owned)
}

impl Merger<'_> {
    pub(super) fn call(
        &mut self,
        name: &str,
        arguments: &[Value],
        site: &Site<'_>,
    ) -> Result<Value, Failure> {
        let own = &self.references().resolvers;
        if let Some((_, resolver)) = own.iter().rfind(|(own, _)| own == name) {
            let failed = |reason| {
                site.problem(format!("calls `{name}`, which failed"))
                    .maybe_help((!site.is_secret).then_some(reason))
            };
            return Ok(resolver(arguments).map_err(failed)?);
        }
        match (name, arguments) {
            ("env" | "oc.env", [variable, fallback @ ..]) if fallback.len() <= 1 => {
                Ok(self.variable(&text(variable), fallback.first(), site)?)
            }
            ("oc.select", [key, fallback @ ..]) if fallback.len() <= 1 => {
                Ok(match self.find(&text(key), true, site)? {
                    Found::Value(value) => value,
                    Found::Nothing(_) => fallback.first().cloned().into(),
                })
            }
            ("now", [pattern]) => {
                let since_1970 = || {
                    SystemTime::now()
                        .duration_since(UNIX_EPOCH)
                        .unwrap_or_default()
                };
                let now = *self.references().now.get_or_insert_with(since_1970);
                let unknown =
                    |directive| unsupported(format!("`now` does not support `{directive}`"));
                Ok(clock::format(now, &text(pattern)).map_err(unknown)?.into())
            }
            ("hydra", [key]) => self.hydra(&text(key)),
            _ => Err(Some(self.misuse(name, site))),
        }
    }

    fn variable(
        &self,
        name: &str,
        fallback: Option<&Value>,
        site: &Site<'_>,
    ) -> Result<Value, Problem> {
        match (self.context.environment.get(name), fallback) {
            (Some(text), _) => Ok(Value::from_path(text.as_ref())),
            (None, Some(fallback)) if fallback.is_null() => Ok(Value::from_code(Node::Null)),
            (None, Some(fallback)) => Ok(text(fallback).into()),
            (None, None) => Err(site
                .problem(format!(
                    "needs the environment variable `{name}`, which is not set"
                ))
                .with_help(format!(
                    "set it, or give a fallback: `${{env:{name},fallback}}`"
                ))),
        }
    }

    fn hydra(&mut self, key: &str) -> Result<Value, Failure> {
        let absolute = |path: &str| {
            let failed = |error| {
                Problem::new(
                    ProblemKind::Io,
                    format!("cannot resolve `${{hydra:{key}}}`: {error}"),
                )
            };
            std::path::absolute(path)
                .map(|path| Value::from_path(&path))
                .map_err(failed)
        };
        match key {
            "runtime.cwd" => Ok(absolute(".")?),
            "run.dir" => self.run_dir(),
            "runtime.output_dir" => Ok(absolute(&text(&self.run_dir()?))?),
            _ => {
                let help = "only `runtime.cwd`, `runtime.output_dir` and `run.dir` are";
                Err(Some(
                    unsupported(format!("`${{hydra:{key}}}` is not supported")).with_help(help),
                ))
            }
        }
    }

    /// It is merged as a value of its own, so that a cycle through it is found like any other.
    fn run_dir(&mut self) -> Result<Value, Failure> {
        if self.references().output_dir.is_none() {
            let default = || {
                Change::set(
                    Value::text(RUN_DIR, Origin::DEFAULT),
                    Layer::new(0, LayerKind::File),
                )
            };
            let change = self.references().run_dir.take().unwrap_or_else(default);
            let schema = &Schema::Text(TextType::Path);
            let merged = self.merge(
                schema,
                History::of(change),
                &Trail::ROOT.key("hydra").key("run").key("dir"),
            );
            self.references().output_dir = Some(merged);
        }
        let merged = self.references().output_dir.clone().unwrap_or_default();
        let folder = self.complete(merged)?;
        if folder.spelling().is_none() || folder.is_null() {
            let problem = Problem::invalid("`hydra.run.dir` must be a path");
            return Err(Some(problem.at(&folder.origin)));
        }
        Ok(folder)
    }

    fn misuse(&mut self, name: &str, site: &Site<'_>) -> Problem {
        if let Some((_, usage)) = BUILT_IN.iter().find(|(known, _)| *known == name) {
            return site
                .problem(format!("calls `{name}` with the wrong number of arguments"))
                .with_help(format!("write {usage}"));
        }
        let own = self
            .references()
            .resolvers
            .iter()
            .map(|(name, _)| name.as_str());
        let near = suggest::did_you_mean(name, own.chain(BUILT_IN.map(|(name, _)| name)));
        let problem = unsupported(format!("the resolver `{name}` is not supported"));
        problem.with_help(
            near.unwrap_or_else(|| "a program can add it with `Loader::resolver`".to_owned()),
        )
    }
}

fn unsupported(message: String) -> Problem {
    Problem::unsupported(message)
}
