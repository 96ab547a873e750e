//! `${name:arguments}`: the built-in resolvers, and the program's own.

use std::sync::Arc;

use super::evaluate::Found;
use super::{Failure, Site};
use crate::merge::{Change, History, Merger, Read};
use crate::origin::credential;
use crate::schema::TextType;
use crate::value::python;
use crate::{
    Key, KeyPath, Node, Origin, OriginExt, Problem, ProblemExt, Schema, Trail, Value, ValueExt,
    clock, key, suggest,
};

pub type Resolver = Arc<dyn Fn(&mut Call<'_, '_>) -> Result<Value, Failure> + Send + Sync>;

/// One call of a resolver that is not built in.
pub struct Call<'a, 'm> {
    name: &'a str,
    pub arguments: &'a [Value],
    site: &'a Site<'a>,
    merger: &'a mut Merger<'m>,
}

impl Call<'_, '_> {
    /// The problem that the resolver gave this error. Only its first line is shown.
    pub fn failed(&self, error: &dyn std::fmt::Display) -> Problem {
        let text = error.to_string();
        let reason = text.trim_start_matches("error: ").lines().next();
        let problem = self
            .site
            .problem(format!("calls `{}`, which failed", self.name));
        problem.maybe_help(reason.filter(|_| !self.site.is_secret))
    }

    pub fn misused(&self, usage: &str) -> Problem {
        misused(self.name, usage, self.site)
    }

    /// Resolves a text that is outside the config, under the dotted `key`. It is merged like any
    /// other value, and only once, so a cycle through it is found.
    pub fn resolve(&mut self, key: &str, change: &Change) -> Result<Value, Failure> {
        let known = self.merger.references().outside.get(key).cloned();
        let merged = known.unwrap_or_else(|| {
            let path = KeyPath::default().join(&key::parse(key).unwrap_or_default());
            let (schema, history) = (&Schema::Text(TextType::Path), History::of(change.clone()));
            self.merger
                .merge(schema, history, &Trail::ROOT.along(&path))
        });
        self.merger
            .references()
            .outside
            .insert(Key::text(key, Origin::CODE), merged.clone());
        self.merger.complete(merged)
    }
}

fn misused(name: &str, usage: &str, site: &Site<'_>) -> Problem {
    let problem = site.problem(format!("calls `{name}` with the wrong number of arguments"));
    problem.with_help(format!("write {usage}"))
}

const BUILT_IN: [(&str, &str); 9] = [
    ("env", "${env:NAME} or ${env:NAME,fallback}"),
    ("oc.env", "${oc.env:NAME} or ${oc.env:NAME,fallback}"),
    ("oc.select", "${oc.select:key} or ${oc.select:key,fallback}"),
    ("oc.decode", "${oc.decode:'[1, 2]'}"),
    ("oc.create", "${oc.create:{a: 1}}"),
    ("oc.dict.keys", "${oc.dict.keys:key}"),
    ("oc.dict.values", "${oc.dict.values:key}"),
    (
        "oc.deprecated",
        "${oc.deprecated:key} or ${oc.deprecated:key,'message'}",
    ),
    ("now", "${now:%Y-%m-%d}"),
];

/// An argument as it was written, or else as Python would spell it.
fn text(argument: &Value) -> String {
    argument
        .spelling()
        .map_or_else(|| python::str(argument.view()), str::to_owned)
}

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|(known, _)| *known == name)
}

/// A credential is masked by its text, which a resolver may have changed past finding.
fn refuse_changed_credential(
    name: &str,
    arguments: &[Value],
    result: Value,
    site: &Site<'_>,
) -> Result<Value, Problem> {
    let has_credential = |part: &Value| part.spelling().is_some_and(credential::is_in);
    let is_changed = arguments.iter().any(|given| given.any(&has_credential))
        && result.any(&|part| part.as_str().is_some())
        && !result.any(&has_credential);
    if is_changed && !site.is_secret {
        let predicate = format!("is made from a credential by `{name}`, so it cannot be masked");
        return Err(site.problem(predicate).with_help("make it a `Secret`"));
    }
    Ok(result)
}

impl Merger<'_> {
    pub(super) fn call(
        &mut self,
        name: &str,
        arguments: &[Value],
        site: &Site<'_>,
    ) -> Result<Value, Failure> {
        let first = arguments.first().map(text).unwrap_or_default();
        let read = Read::Call(name.to_owned(), first);
        self.references().reads.push(read);
        let own = &self.references().resolvers;
        if let Some((_, resolver)) = own.iter().rfind(|(own, _)| own == name) {
            let (resolver, merger) = (Arc::clone(resolver), self);
            let value = resolver(&mut Call {
                name,
                arguments,
                site,
                merger,
            })?;
            return Ok(refuse_changed_credential(name, arguments, value, site)?);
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
            ("oc.decode", [text]) => self.decode(text, site),
            ("oc.create", [value]) => Ok(self.create(value, site)?),
            ("oc.dict.keys" | "oc.dict.values", [key]) => {
                self.listed(&text(key), name == "oc.dict.keys", site)
            }
            ("oc.deprecated", [key, message @ ..]) if message.len() <= 1 => {
                self.deprecated(&text(key), message.first(), site)
            }
            ("now", [pattern]) => {
                let now = self.context.now.unwrap_or_else(clock::now);
                let now = *self.references().now.get_or_insert(now);
                let unknown = |directive| {
                    Problem::unsupported(format!("`now` does not support `{directive}`"))
                };
                Ok(clock::format(now, &text(pattern)).map_err(unknown)?.into())
            }

            _ => Err(Some(self.refuse_call(name, site))),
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
            (None, None) => {
                let predicate =
                    format!("needs the environment variable `{name}`, which is not set");
                let help = format!("set it, or give a fallback: `${{env:{name},fallback}}`");
                Err(site.problem(predicate).with_help(help).for_launch())
            }
        }
    }

    fn refuse_call(&mut self, name: &str, site: &Site<'_>) -> Problem {
        let mut names = Vec::from_iter(self.references().resolvers.iter().map(|it| it.0.as_str()));
        for (known, usage) in &BUILT_IN {
            if *known == name {
                return misused(name, usage, site);
            }
            names.push(known);
        }
        Problem::unsupported(format!("the resolver `{name}` is not supported"))
            .with_help(match name {
                "eval" => "it needs hyperconf's feature `python`; a build script has its own, under `[build-dependencies]`",
                _ => "a program can add it with `Loader::resolver`",
            })
            .maybe_help(suggest::did_you_mean(name, &names))
    }
}
