//! The `hydra` node: Hydra's own settings, and the resolver `${hydra:...}` that reads them.
//!
//! Only `run.dir` has an effect here. Other settings that would change what runs are reported.

use std::sync::Arc;

use hyperconf_core::merge::{Call, Change, Failure, Layer, LayerKind, Resolver};
use hyperconf_core::value::python;
use hyperconf_core::{Origin, Problem, ProblemKind, Segment, Value};

use super::HYDRA;
use crate::arguments::Assignment;

/// Hydra's built-in sweeper and launcher, which do as ours do.
const BASIC: &str = "basic";
const DEFAULT_RUN_DIR: &str = "outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}";

/// What the layers of one load say under `hydra`.
#[derive(Default)]
pub(crate) struct Settings {
    pub is_sweep: bool,
    pub run_dir: Option<Change>,
    /// About the settings that have no effect here.
    pub problems: Vec<Problem>,
}

impl Settings {
    /// Takes in a file's `node`, which is at `path` below `hydra`.
    pub fn add_file(&mut self, path: &[String], node: &Value) {
        match path.first() {
            Some(part) => self.check(part, node, &node.origin),
            None => {
                for (key, value) in node.pairs() {
                    self.check(key.as_str(), value, &key.origin);
                }
            }
        }
        let run_dir = ["run".to_owned(), "dir".to_owned()];
        if let Some(Ok(folder)) = run_dir.strip_prefix(path).map(|keys| node.follow(keys)) {
            self.run_dir = Some(Change::set(folder.clone(), Layer::new(0, LayerKind::File)));
        }
    }

    fn check(&mut self, part: &str, value: &Value, origin: &Origin) {
        let matters = match part {
            "mode" => {
                !self.is_sweep
                    && value
                        .as_str()
                        .is_some_and(|it| it.eq_ignore_ascii_case("multirun"))
            }
            "searchpath" => !value.items().is_empty(),
            _ => self.is_for_this_sweep(part) && value.any(&|it| !it.is_null() && !it.is_map()),
        };
        if matters {
            self.report(&format!("{HYDRA}.{part}"), origin);
        }
    }

    /// Takes in an argument whose key is Hydra's, and gives back any other.
    pub fn add_argument(&mut self, mut argument: Assignment, layer: Layer) -> Option<Assignment> {
        let key = argument.key.text();
        if part(key).is_none() {
            return Some(argument);
        } else if matches!(&argument.path[1..], [Segment::Key(a), Segment::Key(b)] if a == "run" && b == "dir")
        {
            argument.path.clear();
            self.run_dir = Some(argument.into_change(layer));
        } else if argument.value.spelling() != Some(BASIC) || !key.contains('/') {
            self.report(key, &argument.key);
        }
        None
    }

    /// Takes in an entry of a defaults list that picks a plugin, such as `hydra/sweeper: optuna`.
    pub(super) fn add_plugin(&mut self, group: &str, option: &str, origin: &Origin) {
        if part(group).is_some_and(|it| self.is_for_this_sweep(it)) && option != BASIC {
            self.report(group, origin);
        }
    }

    fn is_for_this_sweep(&self, part: &str) -> bool {
        self.is_sweep && matches!(part, "sweep" | "sweeper" | "launcher")
    }

    /// It is an error if a sweep would run other points than were asked for, and otherwise a warning.
    fn report(&mut self, key: &str, origin: &Origin) {
        let help = match part(key) {
            Some("sweeper") => "give the axes as arguments, or in a file with `--sweep`",
            Some("launcher") => "use `--launcher`",
            Some("sweep") => "use `--sweep-dir`",
            _ => "of Hydra's own settings, only `hydra.run.dir` is supported",
        };
        let problem = if self.is_sweep && part(key) == Some("sweeper") {
            Problem::unsupported(format!("`{key}` is not supported"))
        } else {
            Problem::new(ProblemKind::Ignored, format!("`{key}` has no effect")).into_warning()
        };
        self.problems.push(problem.at(origin).with_help(help));
    }

    pub fn into_resolver(self) -> (String, Resolver) {
        let default = Value::text(DEFAULT_RUN_DIR, Origin::DEFAULT);
        let run_dir = self
            .run_dir
            .unwrap_or(Change::set(default, Layer::new(0, LayerKind::File)));
        (
            HYDRA.to_owned(),
            Arc::new(move |call| resolve(call, &run_dir)),
        )
    }
}

fn resolve(call: &mut Call<'_, '_>, run_dir: &Change) -> Result<Value, Failure> {
    let [key] = call.arguments else {
        return Err(Some(call.misused("${hydra:runtime.cwd}")));
    };
    let key = python::str(key.view());
    let mut run_dir = || match call.resolve("hydra.run.dir", run_dir)? {
        folder if folder.spelling().is_some() && !folder.is_null() => Ok(folder),
        other => Err(Some(
            Problem::invalid("`hydra.run.dir` must be a path").at(&other.origin),
        )),
    };
    let absolute = |path: &str| match std::path::absolute(path) {
        Ok(path) => Ok(Value::from_path(&path)),
        Err(error) => Err(Some(Problem::io(
            "resolve",
            format!("${{hydra:{key}}}").as_ref(),
            error,
        ))),
    };
    match key.as_str() {
        "runtime.cwd" => absolute("."),
        "run.dir" => run_dir(),
        "runtime.output_dir" => absolute(run_dir()?.spelling().unwrap_or_default()),
        _ => {
            let problem = Problem::unsupported(format!("`${{hydra:{key}}}` is not supported"));
            Err(Some(problem.with_help(
                "only `runtime.cwd`, `runtime.output_dir` and `run.dir` are",
            )))
        }
    }
}

/// What follows `hydra` in a key or a group, if it is Hydra's.
pub(super) fn part(key: &str) -> Option<&str> {
    let rest = key.strip_prefix(HYDRA)?.strip_prefix(['.', '/'])?;
    rest.split(['.', '/']).next()
}
