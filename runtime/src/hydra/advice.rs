//! What to tell a user who writes something that only Hydra understands.

use hyperconf_core::merge::{self, LayerKind, UnknownKey};
use hyperconf_core::{OriginExt, ValueExt, suggest};

use super::{CONVERT, DEFAULTS, PARTIAL, RECURSIVE};

/// Knows the keys of Hydra's that no struct declares.
pub(crate) struct Conventions;

impl merge::Conventions for Conventions {
    fn ignores(&self, it: &UnknownKey<'_>) -> bool {
        it.layer.has_directives()
            && match it.key.as_str() {
                PARTIAL | RECURSIVE => it.value.as_bool().is_some(),
                CONVERT => it.value.as_str().is_some(),
                _ => false,
            }
    }

    fn help(&self, it: &UnknownKey<'_>, suggestion: Option<String>) -> Option<String> {
        let is_in_file = it.layer.kind == LayerKind::File;
        let is_at_top = is_in_file && it.depth == 0;
        let help = match it.key.as_str() {
            "_target_" => "declare it as a field, or as an enum's `tag`",
            "cfg-options" | "cfg_options" if !is_in_file => {
                "leave the flag out, and give each setting as KEY=VALUE"
            }
            "_args_" => "Hydra's `instantiate` is not supported",
            DEFAULTS if is_at_top => "a defaults list has a `-` before each entry",
            _ if suggestion.is_some() => return suggestion,
            _ if is_in_file && is_package(it) => {
                "a group's files go under its name; for the top, start this one with `# @package _global_`"
            }
            name if is_at_top => return suggest::did_you_mean(name, &[DEFAULTS]),
            _ => return None,
        };
        Some(help.to_owned())
    }
}

/// Whether the key comes from a group's name. Such a key is in no file, so its origin is its value's.
fn is_package(UnknownKey { key, value, .. }: &UnknownKey<'_>) -> bool {
    let is_written = key.is(key.origin.text().trim_matches(['"', '\'']));
    !is_written && key.origin.is_same_place(&value.origin) && value.is_map()
}

/// What to use in place of one of Hydra's flags.
#[cfg(feature = "cli")]
pub(crate) fn instead_of_flag(name: &str) -> Option<&'static str> {
    Some(match name {
        "--cfg" | "--resolve" => "use `--print-config`",
        "--info" => "use `--explain`",
        "--multirun" | "-m" => "build the program with hyperconf's `sweep` feature",
        _ => return None,
    })
}
