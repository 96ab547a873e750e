//! The `hydra` node: Hydra's own settings.
//!
//! References can read them, but only `run.dir` and the job's name have any effect here.
//! Those that would have changed what a program does are refused.

use std::ffi::OsString;

use hyperconf_core::format::inline;
use hyperconf_core::merge::{Action, Change, Environment, Layer, LayerKind, Purpose};
use hyperconf_core::{
    KeyPath, Limits, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Reader, Trail, Value,
    ValueExt,
};

use super::{HYDRA, SEARCH_PATH};
use crate::arguments::Assignment;

/// Hydra's built-in sweeper and launcher, which do as ours do.
const BASIC: &str = "basic";
const ENV_SET: &str = "job.env_set";
/// The settings that we honour, and those that only change what Hydra prints and logs.
const HARMLESS: [&str; 10] = [
    "run.dir",
    "job.name",
    "job.config",
    "job_logging",
    "hydra_logging",
    "verbose",
    "help",
    "hydra_help",
    "output_subdir",
    "overrides",
];

/// What the layers of one load say under `hydra`.
#[derive(Default)]
pub(crate) struct Settings {
    pub is_sweep: bool,
    /// Whether `start` chooses the run's folder.
    pub is_started: bool,
    /// Each value under its dotted key. Of two with one key, the later counts.
    pub values: Vec<(String, Change)>,
    /// The settings that have no effect here, each with its dotted key below `hydra`.
    pub unmet: Vec<(String, Origin)>,
    pub environment: Environment,
}

impl Settings {
    /// Takes in a file's `node`, which is at `path` below `hydra`.
    pub fn add_file(&mut self, path: &[String], node: &Value) {
        node.walk(
            &Trail::ROOT.along(&KeyPath::default().join(path)),
            &mut |value, at| {
                let change = Change::set(value.clone(), Layer::new(0, LayerKind::File));
                self.values.push((at.path().keys().join("."), change));
            },
        );
        self.check(&path.join("."), node, &node.origin);
    }

    fn check(&mut self, key: &str, value: &Value, origin: &Origin) {
        if key.is_empty() || (value.is_map() && matches!(key, "run" | "job" | ENV_SET)) {
            for (inner, value) in value.pairs() {
                let key = format!("{key}.{}", inner.as_str());
                self.check(key.trim_start_matches('.'), value, &inner.origin);
            }
            return;
        }
        // A later layer may take a setting back.
        if !value.is_map() {
            self.unmet.retain(|(earlier, _)| !is_in(earlier, key));
        }
        let is_set = |part: &Value| !part.is_null() && !part.is_map() && part.as_list().is_none();
        let matters = match (
            key,
            key.strip_prefix(ENV_SET)
                .and_then(|rest| rest.strip_prefix('.')),
        ) {
            ("mode", _) => {
                !self.is_sweep
                    && value
                        .as_str()
                        .is_some_and(|mode| mode.eq_ignore_ascii_case("multirun"))
            }
            ("job.chdir", _) => !value.is_null() && value.as_bool() != Some(false),
            (_, Some(variable)) => {
                let wanted = value
                    .spelling()
                    .map_or_else(|| value.to_string(), str::to_owned);
                let is_met = |set: OsString| set == *wanted || wanted.contains("${");
                !value.is_null() && !self.environment.get(variable).is_some_and(is_met)
            }
            _ => self.matters(key) && value.any(&is_set),
        };
        if matters {
            self.unmet.push((key.to_owned(), origin.clone()));
        }
    }

    /// Whether Hydra would have run something else with this dotted `key` set.
    fn matters(&self, key: &str) -> bool {
        let is_in = |section: &&str| is_in(key, section);
        match ["sweep", "sweeper", "launcher"].iter().any(is_in) {
            true => self.is_sweep,
            false => !HARMLESS.iter().any(is_in),
        }
    }

    /// Takes in an argument if its key is Hydra's, and says whether it is.
    pub fn add_argument(&mut self, argument: &Assignment, layer: Layer) -> bool {
        let written = argument.key.text();
        if part(written).is_none() {
            return false;
        }
        let key = written[HYDRA.len() + 1..].replace('/', ".");
        let is_basic = written.contains('/') && argument.value.spelling() == Some(BASIC);
        let is_honoured =
            matches!(&*key, "job.name" | SEARCH_PATH) || (key == "run.dir" && !self.is_started);
        if argument.action == Action::Remove || is_basic {
            self.unmet.retain(|(earlier, _)| !is_in(earlier, &key));
        } else if matches!(&*key, "mode" | "job.chdir") || is_in(&key, ENV_SET) {
            self.check(&key, &argument.value, &argument.key);
        } else if !is_honoured {
            self.unmet.push((key.clone(), argument.key.clone()));
        }
        self.values.push((key, argument.to_change(&[], layer)));
        true
    }

    /// Takes in an entry of a defaults list for one of Hydra's groups, such as `hydra/sweeper: optuna`.
    pub(super) fn add_plugin(&mut self, group: &str, option: &str, origin: &Origin) {
        if let Some(key) =
            part(group).filter(|key| self.matters(key) && !matches!(option, BASIC | "default"))
        {
            self.unmet.push((key.to_owned(), origin.clone()));
        }
    }

    /// One for each setting that has no effect. It is an error if Hydra would have run something else.
    pub fn problems(&self, purpose: Purpose) -> Vec<Problem> {
        let problem = |(key, origin): &(String, Origin)| {
            let section = key.split('.').next().unwrap_or_default();
            let is_argument = origin.argument().is_some();
            let (changes_work, help) = match (section, key.as_str()) {
                ("sweeper", _) => (
                    self.is_sweep || is_argument,
                    "give the axes as arguments, or in a file with `--sweep`",
                ),
                ("launcher", _) => (is_argument, "use `--launcher`"),
                ("sweep", _) => (is_argument, "use `--sweep-dir`"),
                // Only a command line can start several runs.
                ("mode", _) => (
                    purpose.starts_work(),
                    "use `--multirun`, or give `hydra.mode=RUN`",
                ),
                ("callbacks", _) => (
                    true,
                    "do their work in the program, and leave them out or give `~hydra.callbacks`",
                ),
                (SEARCH_PATH, _) => (false, "only the primary file or an argument can set it"),
                (_, "run.dir") => (
                    true,
                    "the program chooses the run's folder; name it with `--run-name`",
                ),
                (_, "job.chdir") => (
                    true,
                    "the working directory never changes; if no path relies on that, give `hydra.job.chdir=false`",
                ),
                _ if is_in(key, ENV_SET) => (
                    true,
                    "set the variable to this value before the program starts, or give `~hydra.job.env_set`",
                ),
                _ => (
                    false,
                    "of Hydra's own settings, only `hydra.run.dir` is supported",
                ),
            };
            // A variable's value may be a secret.
            if is_in(key, ENV_SET) {
                self.values
                    .iter()
                    .filter(|(other, _)| other.starts_with(ENV_SET) && other != ENV_SET)
                    .for_each(|(_, change)| change.value().origin.conceal());
            }
            match changes_work && purpose != Purpose::Display {
                true => Problem::unsupported(format!("`{HYDRA}.{key}` is not supported")),
                false => Problem::new(
                    ProblemKind::Ignored,
                    format!("`{HYDRA}.{key}` has no effect"),
                )
                .into_warning(),
            }
            .at(origin)
            .with_help(help)
        };
        self.unmet.iter().map(problem).collect()
    }
}

/// Whether the dotted `key` is `section`, or below it.
fn is_in(key: &str, section: &str) -> bool {
    key.strip_prefix(section)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The value of the last argument `hydra.searchpath`.
pub(crate) fn search_path_among(arguments: &[Assignment], limits: &Limits) -> Option<Value> {
    let value = &arguments
        .iter()
        .rfind(|it| part(it.key.text()) == Some(SEARCH_PATH))?
        .value;
    let parsed = inline::value(
        value.spelling()?,
        &value.origin,
        &mut Reader::new(limits, false),
        &Trail::ROOT,
    );
    Some(parsed.unwrap_or_else(|_| value.clone()))
}

/// What follows `hydra` in a key or a group, if it is Hydra's.
pub(super) fn part(key: &str) -> Option<&str> {
    let rest = key.strip_prefix(HYDRA)?.strip_prefix(['.', '/'])?;
    rest.split(['.', '/']).next()
}
