//! The `hydra` node: Hydra's own settings.
//!
//! References can read them, but only `run.dir` and the job's name have any effect here.
//! Those that would have changed what runs are reported.

use hyperconf_core::format::inline;
use hyperconf_core::merge::{Change, Layer, LayerKind};
use hyperconf_core::{
    KeyPath, Limits, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Reader, Trail, Value,
    ValueExt,
};

use super::{HYDRA, SEARCH_PATH};
use crate::arguments::Assignment;

/// Hydra's built-in sweeper and launcher, which do as ours do.
const BASIC: &str = "basic";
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
    /// About the settings that have no effect here.
    pub problems: Vec<Problem>,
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
        if key.is_empty() || (value.is_map() && matches!(key, "run" | "job")) {
            for (inner, value) in value.pairs() {
                let key = format!("{key}.{}", inner.as_str());
                self.check(key.trim_start_matches('.'), value, &inner.origin);
            }
            return;
        }
        let is_set = |it: &Value| !it.is_null() && !it.is_map() && it.as_list().is_none();
        let matters = match key {
            "mode" => {
                !self.is_sweep
                    && value
                        .as_str()
                        .is_some_and(|it| it.eq_ignore_ascii_case("multirun"))
            }
            "job.chdir" => !value.is_null() && value.as_bool() != Some(false),
            _ => self.matters(key) && value.any(&is_set),
        };
        if matters {
            self.report(&format!("{HYDRA}.{key}"), origin);
        }
    }

    /// Whether Hydra would have run something else with this dotted `key` set.
    fn matters(&self, key: &str) -> bool {
        let is_in = |section: &&str| {
            key.strip_prefix(section)
                .is_some_and(|it| it.is_empty() || it.starts_with('.'))
        };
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
        let key = KeyPath(argument.path[1..].to_vec()).keys().join(".");
        let is_basic = written.contains('/') && argument.value.spelling() == Some(BASIC);
        let is_honoured =
            matches!(&*key, "job.name" | SEARCH_PATH) || (key == "run.dir" && !self.is_started);
        if !is_basic && !is_honoured {
            self.report(written, &argument.key);
        }
        self.values.push((key, argument.to_change(&[], layer)));
        true
    }

    /// Takes in an entry of a defaults list for one of Hydra's groups, such as `hydra/sweeper: optuna`.
    pub(super) fn add_plugin(&mut self, group: &str, option: &str, origin: &Origin) {
        if part(group).is_some_and(|it| self.matters(it)) && !matches!(option, BASIC | "default") {
            self.report(group, origin);
        }
    }

    /// It is an error if a sweep would run other points than were asked for, and otherwise a warning.
    fn report(&mut self, key: &str, origin: &Origin) {
        let help = match part(key) {
            Some("sweeper") => "give the axes as arguments, or in a file with `--sweep`",
            Some("launcher") => "use `--launcher`",
            Some("sweep") => "use `--sweep-dir`",
            Some(SEARCH_PATH) => "only the primary file or an argument can set it",
            Some("run") if self.is_started => {
                "the program chooses the run's folder; name it with `--run-name`"
            }
            _ if key.starts_with("hydra.job.env") => "set the variables before the program starts",
            _ => "of Hydra's own settings, only `hydra.run.dir` is supported",
        };
        let problem = if self.is_sweep && part(key) == Some("sweeper") {
            Problem::unsupported(format!("`{key}` is not supported"))
        } else {
            Problem::new(ProblemKind::Ignored, format!("`{key}` has no effect")).into_warning()
        };
        self.problems.push(problem.at(origin).with_help(help));
    }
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
