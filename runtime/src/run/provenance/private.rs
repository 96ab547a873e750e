//! Finding a secret in a file's text.

use hyperconf_core::origin::credential::{self, is_credential};
use hyperconf_core::origin::url;

use crate::run::mask::Mask;

/// How the tokens of some well-known services start.
#[rustfmt::skip]
const TOKEN_PREFIXES: [&str; 11] = ["hf_", "sk-", "ghp_", "gho_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA", "ASIA", "AIza"];
/// In these files a value with no quotes is an expression.
const CODE: [&str; 9] = ["rs", "py", "c", "cc", "cpp", "h", "hpp", "cu", "js"];
/// A shorter text is in some file by chance.
const SHORTEST: usize = 4;

/// The `mask` knows the secrets of the config.
pub(super) fn holds_secret(file: &str, text: &str, mask: &Mask) -> bool {
    let name = file.rsplit('/').next().unwrap_or(file);
    let is_code = name
        .rsplit_once('.')
        .is_some_and(|(_, ending)| CODE.contains(&ending));
    name.starts_with(".env")
        || text.contains("PRIVATE KEY-----")
        || credential::is_in(text)
        || mask
            .texts()
            .iter()
            .any(|secret| secret.len() >= SHORTEST && text.contains(secret))
        || text
            .split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c))
            .any(is_token)
        || text
            .split(|c: char| c.is_whitespace() || "\"'<>".contains(c))
            .any(|word| !url::credentials(word)[0].is_empty())
        || text
            .lines()
            .any(|line| assigns_credential(line, is_code, mask.keys()))
}

fn is_token(word: &str) -> bool {
    let rest = TOKEN_PREFIXES
        .iter()
        .find_map(|prefix| word.trim_start_matches('-').strip_prefix(prefix));
    rest.is_some_and(|rest| {
        rest.len() >= 16 && rest.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
    })
}

/// Whether it has something like `password: hunter2` or `const API_KEY: &str = "..."`.
fn assigns_credential(line: &str, is_code: bool, keys: &[String]) -> bool {
    let is_quote = |c| c == '"' || c == '\'';
    line.match_indices(['=', ':']).any(|(position, _)| {
        let (before, rest) = (
            line[..position].trim_end_matches([' ', '"', '\'']),
            &line[position + 1..],
        );
        let name = before
            .rsplit(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
            .next()
            .unwrap_or_default();
        let value = match is_code {
            true => rest
                .split('"')
                .nth(1)
                .filter(|_| {
                    !rest
                        .split('"')
                        .next()
                        .is_some_and(|between| between.contains(';'))
                })
                .or(rest.trim_start().strip_prefix('\''))
                .and_then(|quoted| quoted.split(is_quote).next()),
            false => rest
                .split_whitespace()
                .next()
                .map(|word| word.trim_matches(|c| is_quote(c) || c == ',')),
        };
        let is_literal = |value: &&str| {
            value.len() >= SHORTEST
                && !value.starts_with(['$', '{', '*', '?'])
                && !value.contains(' ')
        };
        let name = name.trim_start_matches('-').replace('-', "_");
        // Its value may be an old one, or be spelled otherwise, or stand on the next line.
        let is_of_config = keys.iter().any(|key| key.replace('-', "_") == name)
            && value.map_or(!is_code, |value| {
                value != "null" && !value.starts_with("${")
            });
        is_of_config
            || value
                .filter(is_literal)
                .is_some_and(|value| is_credential(&name, value))
    })
}

/// A `Cargo.lock` without the logins in its addresses.
pub(super) fn without_logins(lock: &str) -> String {
    let without_login = |word: &str| {
        let [login, _] = url::credentials(word);
        [&word[..login.start], &word[login.end..]].concat()
    };
    lock.split_inclusive(['"', ' '])
        .map(without_login)
        .collect()
}
