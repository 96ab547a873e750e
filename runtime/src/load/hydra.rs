//! Hydra's own settings: the one that counts here, and those that must not pass in silence.

use hyperconf_core::error::{Problem, ProblemKind};
use hyperconf_core::merge::Context;
use hyperconf_core::origin::Origin;
use hyperconf_core::value::Value;

pub(super) const HYDRA: &str = "hydra";
/// The sweeper and the launcher that Hydra has built in, which do as ours do.
pub(super) const BASIC: &str = "basic";

/// The value of `hydra.run.dir` in `node`, which is at `path` below `hydra`.
pub(super) fn run_dir<'a>(path: &[String], node: &'a Value) -> Option<&'a Value> {
    let keys = ["run", "dir"].map(str::to_owned);
    node.follow(keys.strip_prefix(path)?).ok()
}

/// The settings in a file's `node`, which is at `path` below `hydra`, that would have changed what runs.
pub(super) fn refusals(path: &[String], node: &Value, context: &Context) -> Vec<Problem> {
    let refuse = |part: &str, value: &Value, origin| {
        let matters = match part {
            "mode" => {
                !context.is_sweep
                    && value
                        .as_str()
                        .is_some_and(|it| it.eq_ignore_ascii_case("multirun"))
            }
            "searchpath" => value.as_list().is_some_and(|paths| !paths.is_empty()),
            _ => is_for_sweeps(part) && context.is_sweep && sets_anything(value),
        };
        matters.then(|| refusal(&format!("{HYDRA}.{part}"), origin, context))
    };
    if let Some(part) = path.first() {
        return Vec::from_iter(refuse(part, node, &node.origin));
    }
    let entries = node.as_map().into_iter().flatten();
    entries
        .filter_map(|(key, value)| refuse(key.as_str(), value, &key.origin))
        .collect()
}

fn sets_anything(value: &Value) -> bool {
    value
        .as_map()
        .map_or(!value.is_null(), |it| it.values().any(sets_anything))
}

/// The problem with an entry of a defaults list that picks a plugin for `group`, if it matters.
pub(super) fn plugin_refusal(
    group: &str,
    option: &str,
    origin: &Origin,
    context: &Context,
) -> Option<Problem> {
    (context.is_sweep && is_for_sweeps(part(group)?) && option != BASIC)
        .then(|| refusal(group, origin, context))
}

/// The problem with `key`, which is Hydra's. It is an error where a sweep would run other points than were asked for.
pub(super) fn refusal(key: &str, origin: &Origin, context: &Context) -> Problem {
    let help = match part(key) {
        Some("sweeper") => "give the axes as arguments, or in a file with `--sweep`",
        Some("launcher") => "use `--launcher`",
        Some("sweep") => "use `--sweep-dir`",
        _ => "of Hydra's own settings, only `hydra.run.dir` is supported",
    };
    let problem = if context.is_sweep && part(key) == Some("sweeper") {
        Problem::unsupported(format!("`{key}` is not supported"))
    } else {
        Problem::new(ProblemKind::Ignored, format!("`{key}` has no effect")).into_warning()
    };
    problem.at(origin).with_help(help)
}

/// What follows `hydra` in a key or a group, if it is Hydra's.
pub(super) fn part(key: &str) -> Option<&str> {
    let rest = key.strip_prefix(HYDRA)?.strip_prefix(['.', '/'])?;
    rest.split(['.', '/']).next()
}

fn is_for_sweeps(part: &str) -> bool {
    matches!(part, "sweep" | "sweeper" | "launcher")
}
